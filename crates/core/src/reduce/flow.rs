//! Passes that remove functions, instructions, branches and the blocks behind them.

use regscope_backend::analysis::Cfg;
use regscope_backend::passes::jumps;
use regscope_ir::{Function, Op, Program};

use super::draft::{Draft, id};
use super::passes::Sites;

fn name_of(program: &Program, function: &Function) -> Option<String> {
    function.name.map(|name| program.symbols[name].clone())
}

fn function_names(draft: &Draft) -> impl Iterator<Item = String> {
    draft.programs.iter().flat_map(|program| program.functions.iter().filter_map(|it| name_of(program, it)))
}

/// Calls to them stay, and are opaque.
pub fn drop_functions(draft: &mut Draft, sites: &mut Sites) {
    let chosen = sites.among(function_names(draft));
    for Program { functions, symbols, .. } in &mut draft.programs {
        functions.retain(|function| function.name.is_none_or(|name| !chosen.contains(&symbols[name])));
    }
}

/// A function takes the entry's place.
pub fn start_from_function(draft: &mut Draft, sites: &mut Sites) {
    let Some(chosen) = sites.among(function_names(draft)).first().cloned() else { return };
    for program in &mut draft.programs {
        if let Some(at) =
            program.functions.iter().position(|it| name_of(program, it).as_ref() == Some(&chosen))
        {
            program.functions[0] = Function { name: None, ..program.functions.remove(at) };
        }
    }
}

/// What they defined becomes an input, or keeps an earlier value. Without its jump back, a loop runs once.
pub fn drop_instructions(draft: &mut Draft, sites: &mut Sites) {
    let chosen = sites.insts(draft, |inst| inst.op.is_instruction());
    draft.functions().for_each(|function| function.body.retain(|inst| !chosen.contains(&id(inst))));
}

/// Makes branches always or never jump, in the source and in the allocated code, which may have
/// inverted them. Then drops the blocks that this cuts off.
pub fn decide_branches(draft: &mut Draft, sites: &mut Sites, jumps_in: [bool; 2]) {
    let chosen = sites.insts(draft, |inst| matches!(inst.op, Op::Branch(..)));
    for (program, always) in draft.programs.iter_mut().zip(jumps_in) {
        for function in &mut program.functions {
            function.body.retain_mut(|inst| match inst.op {
                Op::Branch(_, label) if chosen.contains(&id(inst)) => {
                    inst.op = Op::Jump(label);
                    inst.args.clear();
                    always
                }
                _ => true,
            });
            jumps::drop_unreachable(function, &Cfg::of(function));
        }
    }
}
