//! Clean-ups on the flow graph. Each says whether it changed anything, and keeps results bit for bit.
//!
//! They need every variable to be written before it is read, and leave alone the operands that name
//! a register or have a class.

mod analyses;
mod arrays;
mod constants;
mod dead;
mod redundancy;

use regscope_ir::settings::Options;
use regscope_ir::{Function, Program, Result, Var};

use self::analyses::Analyses;
use crate::passes::history::History;

type Pass = fn(&mut Function, &mut Analyses) -> Result<bool>;

/// In their order, each with its name and whether it is on.
fn passes(options: &Options) -> [(&'static str, bool, Pass); 5] {
    [
        ("Fold constants", options.fold_constants, constants::fold_constants),
        ("Split arrays", options.split_arrays, |function, _| arrays::split_arrays(function)),
        ("Merge common subexpressions", options.merge_subexpressions, redundancy::merge_subexpressions),
        ("Propagate copies", options.propagate_copies, redundancy::propagate_copies),
        ("Remove dead code", options.remove_dead_code, dead::remove_dead_code),
    ]
}

/// Runs each clean-up that is on once, and says whether any changed the code.
pub fn round(program: &mut Program, options: &Options, history: &mut History) -> Result<bool> {
    let mut shared: Vec<Analyses> = program.functions.iter().map(|_| Analyses::default()).collect();
    let mut changed = false;
    for (name, _, pass) in passes(options).into_iter().filter(|pass| pass.1) {
        for (function, analyses) in program.functions.iter_mut().zip(&mut shared) {
            changed |= apply(pass, function, analyses)?;
        }
        history.record(name, || Ok(program.clone()))?;
    }
    Ok(changed)
}

fn apply(pass: Pass, function: &mut Function, analyses: &mut Analyses) -> Result<bool> {
    let changed = pass(function, analyses)?;
    Ok(analyses.forget_if(changed))
}

fn is_ordinary(function: &Function, var: Var) -> bool {
    function.vars[var].register.is_none() && function.vars[var].class.is_none()
}

/// Keeps the instructions whose entry is true, and says whether any went.
fn retain(function: &mut Function, keep: Vec<bool>) -> bool {
    let (before, mut keep) = (function.body.len(), keep.into_iter());
    function.body.retain(|_| keep.next() == Some(true));
    function.body.len() < before
}

fn remove_unreachable(function: &mut Function, analyses: &mut Analyses) -> bool {
    let (cfg, before) = (analyses.cfg(function), function.body.len());
    super::jumps::drop_unreachable(function, cfg);
    analyses.forget_if(function.body.len() < before)
}
