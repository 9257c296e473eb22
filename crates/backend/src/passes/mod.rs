//! The passes outside the allocators, and the one list of their order.

pub mod calls;
mod cleanup;
mod constraint_copies;
pub mod history;
mod inputs;
mod interpolation;
pub mod jumps;
mod lower;
mod meaning;
mod misspellings;
mod naming;
mod phi;
mod structure;
pub mod uniform;
mod varyings;
mod webs;

use regscope_ir::settings::{Naming, Options};
use regscope_ir::targets::Machine;
use regscope_ir::{Error, Function, Program, Result, tree};

pub use self::jumps::push_with_edge;
pub use self::meaning::as_read;
use self::meaning::lower_all;
pub use self::misspellings::near_misses;
use self::naming::Namer;
use crate::passes::history::History;

/// The clean-ups feed one another, and repeat this often at most.
const CLEANUP_ROUNDS: usize = 6;

type TreePass<'a> = (&'static str, bool, &'a dyn Fn(&mut tree::Program) -> Result<()>);
type FlatPass<'a> = (&'static str, bool, &'a dyn Fn(&mut Function) -> Result<()>);

/// Takes a program from how it was read to how it goes into the allocator.
pub fn prepare(
    tree: tree::Program,
    read: &Program,
    machine: &Machine,
    options: &Options,
    will_allocate: bool,
    history: &mut History,
) -> Result<Program> {
    history.record("As read", || Ok(read.clone()))?;
    let mut program = if read.is_machine_code() {
        // Its loops' exits would count as ifs, so only a machine with neither can refuse it.
        if options.no_ifs && options.no_loops {
            structure::check(&tree, options)?;
        }
        read.clone()
    } else if !options.passes && !will_allocate {
        read.functions.iter().try_for_each(require_no_machine_code)?;
        let mut program = read.clone();
        // This changes no instruction.
        program.functions.iter_mut().try_for_each(|function| uniform::classify(function, machine))?;
        program
    } else {
        read.functions.iter().try_for_each(require_no_machine_code)?;
        let fitted = if options.passes { fit_capabilities(tree, options, history)? } else { None };
        let mut program = fitted.unwrap_or_else(|| read.clone());
        if options.passes {
            clean_up(&mut program, options, history)?;
        }
        let for_target: [FlatPass; 3] = [
            ("Expand interpolation", true, &|function| interpolation::expand(function, machine, options.m0)),
            ("Copy round constraints", true, &|function| {
                constraint_copies::insert_constraint_copies(function, machine)
            }),
            ("Find uniform values", true, &|function| uniform::classify(function, machine)),
        ];
        run(&mut program, &for_target, history)?;
        program
    };
    for function in &mut program.functions {
        function.body.iter_mut().zip(0..).for_each(|(inst, index)| inst.origin.inst = index);
    }
    Ok(program)
}

/// The passes on the tree, if any is asked for. Unrolling repeats by itself until nothing changes.
fn fit_capabilities(
    mut tree: tree::Program,
    options: &Options,
    history: &mut History,
) -> Result<Option<Program>> {
    let flattens = options.flatten || options.no_ifs;
    let passes: [TreePass; 4] = [
        ("Inline calls", options.inline || options.no_functions, &|tree| structure::inline(tree, options)),
        ("Unroll loops", options.unroll || options.no_loops, &|tree| {
            tree.functions.iter_mut().try_for_each(|function| structure::unroll(function, options))
        }),
        (
            "Lower jumps",
            options.lower_jumps || options.no_continue || options.no_main_return || flattens,
            &|tree| {
                tree.functions.iter_mut().try_for_each(|function| structure::lower_jumps(function, options))
            },
        ),
        ("Flatten ifs", flattens, &|tree| tree.functions.iter_mut().try_for_each(structure::flatten)),
    ];
    if passes.iter().all(|pass| !pass.1) {
        return Ok(None);
    }
    let flat = |tree: &tree::Program| {
        let mut program = lower_all(tree)?;
        for function in &mut program.functions {
            inputs::set_to_zero(function)?;
            naming::compact(function);
        }
        Ok(program)
    };
    for (name, _, pass) in passes.into_iter().filter(|pass| pass.1) {
        pass(&mut tree)?;
        history.record(name, || flat(&tree))?;
    }
    structure::check(&tree, options)?;
    flat(&tree).map(Some)
}

fn clean_up(program: &mut Program, options: &Options, history: &mut History) -> Result<()> {
    let renames = matches!(options.naming, Naming::Webs | Naming::Ssa);
    let webs: [FlatPass; 1] = [("Rename to webs", renames, &webs::rename)];
    // Webs have fewer definitions than names, which lets the clean-ups see further.
    run(program, &webs, history)?;
    for _ in 0..CLEANUP_ROUNDS {
        if !cleanup::round(program, options, history)? {
            break;
        }
        program.functions.iter_mut().for_each(naming::compact);
        run(program, &webs, history)?;
    }
    run(program, &[("Rename to SSA", options.naming == Naming::Ssa, &naming::rename_to_ssa)], history)
}

/// Runs the passes that are on.
fn run(program: &mut Program, passes: &[FlatPass], history: &mut History) -> Result<()> {
    for (name, _, pass) in passes.iter().filter(|pass| pass.1) {
        program.functions.iter_mut().try_for_each(pass)?;
        history.record(name, || Ok(program.clone()))?;
    }
    Ok(())
}

fn require_no_machine_code(function: &Function) -> Result<()> {
    let slot = function
        .body
        .iter()
        .find(|inst| inst.operands().any(|operand| operand.slot().is_some()))
        .map(|inst| inst.span);
    match slot.or(function.arrays.values().find(|array| array.base.is_some()).map(|array| array.span)) {
        Some(span) => Err(Error::at(
            span,
            "this belongs in machine code, where a `registers` line lists every name that is used",
        )),
        None => Ok(()),
    }
}
