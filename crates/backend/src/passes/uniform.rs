//! Finds the variables that have one value for the whole wave and may live in per-wave registers.
//!
//! The rule is NAK's: such a variable is written only outside divergent regions, by an operation
//! that the scalar unit has, from other such variables. Since no divergent region writes the
//! uniform file, a value that enters a region survives all its arms.

use cranelift_entity::{EntityRef, SecondaryMap};
use regscope_ir::targets::Machine;
use regscope_ir::{Cond, Error, Function, Inst, Op, Result, Var, VarInfo};

use crate::analysis::Regions;

/// Each round can only make more branches divergent. After this many, all of them count as such.
const ROUNDS: usize = 16;

pub fn classify(function: &mut Function, machine: &Machine) -> Result<()> {
    if !machine.target.has_per_wave_file() {
        return Ok(());
    }
    let is_bound = |info: &VarInfo| {
        (info.class.is_some() || info.register.is_some()) && machine.is_per_wave(machine.class_of(info))
    };
    let bound: Vec<bool> = function.vars.values().map(is_bound).collect();
    let (mut readers, mut writers) = (vec![Vec::new(); bound.len()], vec![Vec::new(); bound.len()]);
    for inst in &function.body {
        inst.arg_vars().for_each(|var| readers[var.index()].push(inst));
        inst.def_vars().for_each(|var| writers[var.index()].push(inst));
    }
    // An input that flows into a per-wave register is taken to be the same in all lanes.
    let seeds = function.vars.keys().filter(|var| bound[var.index()]);
    let mut feeds_bound = SecondaryMap::new();
    spread(&mut feeds_bound, seeds.collect(), |var| {
        writers[var.index()].iter().flat_map(|inst| inst.arg_vars()).collect()
    });

    let mut varies: SecondaryMap<Var, bool> = SecondaryMap::new();
    let mut regions = Regions::of(function, |_| false);
    for round in 0.. {
        let mut seeds: Vec<Var> = function
            .vars
            .iter()
            .filter(|(_, info)| info.class.is_some() || info.register.is_some())
            .map(|(var, _)| var)
            .collect();
        for (at, inst) in function.body.iter().enumerate() {
            let stays_uniform = |var: Var| {
                !regions.contains(at)
                    && if inst.op == Op::Params { feeds_bound[var] } else { inst.is_scalar() }
            };
            seeds.extend(inst.def_vars().filter(|&var| !stays_uniform(var)));
        }
        seeds.retain(|var| !bound[var.index()]);
        let results = |var: Var| {
            readers[var.index()]
                .iter()
                .flat_map(|inst| inst.def_vars())
                .filter(|var| !bound[var.index()])
                .collect()
        };
        if !spread(&mut varies, seeds, results) && round > 0 {
            break;
        }
        regions = Regions::of(function, |inst| round >= ROUNDS || diverges(inst, |var| !varies[var]));
    }

    for (at, inst) in function.body.iter().enumerate() {
        let refuse = |var: Var, problem: String| {
            Err(Error::at(
                inst.span,
                format!("`{}` is in a per-wave register, {problem}", function.name_of(var)),
            ))
        };
        for var in inst.def_vars().filter(|var| bound[var.index()] && inst.op != Op::Params) {
            if let Some(source) = inst.arg_vars().find(|&source| varies[source]) {
                return refuse(var, format!("but `{}` may differ between lanes", function.name_of(source)));
            } else if !machine.target.can_run_per_wave(inst) {
                return refuse(
                    var,
                    "which only copies, integer operations and uniform loads can write".to_owned(),
                );
            }
        }
        let uniform_file = machine.target.uniform_class();
        let shares_file = |var: &Var| {
            let class = machine.class_of(&function.vars[*var]);
            bound[var.index()] && uniform_file.is_some_and(|file| file.index() == machine.file_of(class))
        };
        let is_subclass =
            |var: &Var| function.vars[*var].class.is_some_and(|class| Some(class) != uniform_file);
        if regions.contains(at)
            && let Some(var) = inst.def_vars().chain(inst.arg_vars().filter(is_subclass)).find(shares_file)
        {
            return refuse(var, "which cannot be set here, where some lanes may be off".to_owned());
        }
    }
    for (var, info) in function.vars.iter_mut() {
        info.uniform = !varies[var];
        // Where lanes may be off, a spilled uniform value must be reloaded into a lane's register.
        info.class = info.class.filter(|&class| Some(class) != machine.target.uniform_class());
    }
    Ok(())
}

/// Whether lanes may take different sides of a branch.
pub fn diverges(branch: &Inst, is_uniform: impl Fn(Var) -> bool) -> bool {
    let is_chance = matches!(branch.op, Op::Branch(test, _) if matches!(test.cond, Cond::Chance(_)));
    is_chance || !branch.args.iter().all(|arg| arg.var().map_or(arg.literal().is_some(), &is_uniform))
}

/// Marks the seeds and all that `next` reaches from them, and says whether any was new.
fn spread(
    marked: &mut SecondaryMap<Var, bool>,
    mut pending: Vec<Var>,
    next: impl Fn(Var) -> Vec<Var>,
) -> bool {
    let mut changed = false;
    while let Some(var) = pending.pop() {
        if !std::mem::replace(&mut marked[var], true) {
            changed = true;
            pending.extend(next(var));
        }
    }
    changed
}
