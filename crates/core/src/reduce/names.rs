//! Passes on names and declarations.

use cranelift_entity::SecondaryMap;
use regscope_ir::order::SortedSet;
use regscope_ir::{Function, Inst, Op, Operand, Program, Reg, Type, Unit, Var};
use rustc_hash::{FxHashMap, FxHashSet};

use super::draft::Draft;
use super::passes::Sites;

/// How many other values each value tries to become, so that the tries stay linear in the size.
const MERGE_PARTNERS: usize = 3;

/// In the order of first mention.
fn mentioned(function: &Function) -> Vec<Var> {
    let mut seen = SecondaryMap::<Var, bool>::new();
    let vars = function.body.iter().flat_map(Inst::operands).filter_map(Operand::var);
    vars.filter(|&var| !std::mem::replace(&mut seen[var], true)).collect()
}

fn registers_used(program: &Program) -> SortedSet<Reg> {
    let of =
        |it: &Function| mentioned(it).into_iter().filter_map(|var| it.vars[var].register).collect::<Vec<_>>();
    program.functions.iter().flat_map(of).collect()
}

pub fn shorten_arrays(draft: &mut Draft, sites: &mut Sites) {
    let arrays = draft.functions().flat_map(|function| function.arrays.values());
    let lengths: SortedSet<_> = arrays.map(|array| (array.name.clone(), array.len)).collect();
    for (name, len) in lengths.into_vec() {
        let Some(shorter) = sites.below(len) else { continue };
        let arrays = draft.functions().flat_map(|function| function.arrays.values_mut());
        arrays.filter(|array| array.name == name).for_each(|array| array.len = shorter);
    }
}

/// Replaces a value by an earlier one everywhere.
pub fn merge_values(draft: &mut Draft, sites: &mut Sites) {
    for function in draft.functions() {
        let vars = mentioned(function);
        let mut merged = SecondaryMap::<Var, Option<Var>>::new();
        for (position, &var) in vars.iter().enumerate() {
            for &earlier in vars[..position].iter().take(MERGE_PARTNERS) {
                merged[var] = sites.take().then_some(earlier).or(merged[var]);
            }
        }
        for operand in function.body.iter_mut().flat_map(Inst::operands_mut) {
            *operand = operand.var().and_then(|var| merged[var]).map_or(*operand, Operand::Var);
        }
    }
}

pub fn drop_annotations(draft: &mut Draft, sites: &mut Sites) {
    for function in draft.functions() {
        for var in mentioned(function) {
            let info = &mut function.vars[var];
            if (info.class.is_some() || info.ty == Type::F32) && sites.take() {
                (info.class, info.ty) = (None, Type::I32);
            }
        }
    }
}

/// `a` to `z`, then `a_1`: no target's registers are spelled so.
fn short_name(number: usize) -> String {
    let letter = char::from(b'a' + (number % 26) as u8);
    if number < 26 { letter.to_string() } else { format!("{letter}_{}", number / 26) }
}

pub fn rename_values(draft: &mut Draft, sites: &mut Sites) {
    for function in draft.functions().filter(|_| sites.take()) {
        let mut vars = mentioned(function);
        vars.retain(|&var| function.vars[var].register.is_none());
        for (number, var) in vars.into_iter().enumerate() {
            function.vars[var].name = short_name(number);
        }
    }
}

/// Textures become `t0`, `t1`…, functions `f0`, arrays `table0`, and the rest `u0`.
pub fn rename_symbols(draft: &mut Draft, sites: &mut Sites) {
    let mut stems = Vec::new();
    for program in &draft.programs {
        let arrays = program.functions.iter().flat_map(|function| function.arrays.values());
        stems.extend(arrays.map(|array| (array.name.clone(), "table")));
        stems.extend(program.instructions().filter_map(|inst| match inst.op {
            Op::Call(name) => Some((program.symbols[name].clone(), "f")),
            Op::Resource(opcode, name) => {
                let is_texture = matches!(opcode.info().unit, Unit::Texture | Unit::Query);
                Some((program.symbols[name].clone(), if is_texture { "t" } else { "u" }))
            }
            _ => None,
        }));
    }
    let mut taken: FxHashSet<String> = stems.iter().map(|(name, _)| name.clone()).collect();
    for (old, stem) in sites.among(stems).into_vec() {
        let is_free = |name: &String| *name == old || !taken.contains(name);
        let new = (0..).map(|number| format!("{stem}{number}")).find(is_free).unwrap_or_default();
        for Program { functions, symbols, .. } in &mut draft.programs {
            let arrays = functions.iter_mut().flat_map(|function| function.arrays.values_mut());
            let names = symbols.values_mut().chain(arrays.map(|array| &mut array.name));
            names.filter(|name| **name == old).for_each(|name| name.clone_from(&new));
        }
        taken.insert(new);
    }
}

/// Closes the gaps between the registers in use. Their order stays, and so tuples stay whole.
pub fn renumber_registers(draft: &mut Draft, sites: &mut Sites) {
    for program in &mut draft.programs {
        let used = registers_used(program);
        for file in (0..draft.target.files.len()).filter(|_| !used.is_empty() && sites.take()) {
            let is_of_file = |reg: Reg| draft.target.locate(reg).0 == file;
            let lowest = program.registers.iter().filter(|(reg, _)| is_of_file(*reg));
            let moved: FxHashMap<_, _> = used.iter().filter(|reg| is_of_file(**reg)).zip(lowest).collect();
            for var in program.functions.iter_mut().flat_map(|function| function.vars.values_mut()) {
                if let Some((reg, name)) = var.register.and_then(|reg| moved.get(&reg)) {
                    (var.register, var.name) = (Some(*reg), name.clone());
                }
            }
        }
    }
}

/// Takes from the `registers` line those of a file that lie above all in use.
pub fn trim_registers(draft: &mut Draft, sites: &mut Sites) {
    let file_of = |reg: Reg| draft.target.locate(reg).0;
    for program in &mut draft.programs {
        let used = registers_used(program);
        for file in sites.among(program.registers.iter().map(|(reg, _)| file_of(*reg))).into_vec() {
            let highest = used.iter().rfind(|reg| file_of(**reg) == file);
            program.registers.retain(|(reg, _)| file_of(*reg) != file || Some(reg) <= highest);
        }
    }
}
