//! The passes outside the allocators, and the one list of their order.
//!
//! This file reads from top to bottom as a program travels: [`as_read`] has given it a meaning, [`prepare`]
//! takes it to the allocator, and [`after_allocation`] takes it from there to the judges.

pub mod calls;
mod cleanup;
mod constraint_copies;
mod forms;
pub mod history;
mod inputs;
mod interpolation;
pub mod into_ssa;
pub mod jumps;
mod lower;
mod meaning;
mod misspellings;
pub mod out_of_ssa;
mod owners;
mod phi;
mod runner;
mod scheduling;
mod structure;
pub mod uniform;
mod varyings;
pub mod webs;

use regscope_ir::settings::{Config, Naming, Options, Phis};
use regscope_ir::targets::Machine;
use regscope_ir::{Program, Result, tree};

use self::cleanup::{
    Round, fold_constants, merge_subexpressions, propagate_copies, remove_dead_code, split_arrays,
};
use self::constraint_copies::insert_constraint_copies;
use self::history::{History, Pass};
pub use self::jumps::push_with_edge;
use self::meaning::require_no_machine_code;
pub use self::meaning::{TypedPhis, as_read};
pub use self::misspellings::{near_misses, undeclared_registers};
use self::runner::{Flat, Tree};
use self::scheduling::{Scheduled, SpillCost};
use crate::analysis::Flow;
use crate::naming::{self, Namer};
use crate::{hazard, schedule};

/// The clean-ups feed one another, and repeat this often at most.
const CLEANUP_ROUNDS: usize = 6;

pub struct Prepared {
    /// What goes into the allocator.
    pub input: Program,
    pub flows: Vec<Flow>,
    /// The same in the order in which it was written, if it was scheduled for an allocator.
    pub unscheduled: Option<Program>,
    /// For each function, what the scheduler did, if that is recorded.
    pub schedules: Vec<Vec<schedule::record::Record>>,
    /// The code after each pass, if that is kept.
    pub passes: Vec<Pass>,
}

/// What a program is prepared for.
#[derive(Clone, Copy)]
pub struct Purpose {
    /// Otherwise pasted code is held against it.
    pub will_allocate: bool,
    /// Whether the scheduler's steps may be shown.
    pub is_traced: bool,
    pub keeps_passes: bool,
}

/// Takes a program from how it was read to how it goes into the allocator. `tree` and `read` are its two
/// forms from [`as_read`].
pub fn prepare(
    tree: tree::Program,
    read: &Program,
    typed: TypedPhis,
    machine: &Machine,
    config: &Config,
    purpose: Purpose,
    spill_cost: SpillCost,
) -> Result<Prepared> {
    let (options, typed) = (&config.options, typed.restore(read));
    let mut history = History::new(&config.target, purpose.keeps_passes);
    history.record("As read", || Ok(typed.as_ref().unwrap_or(read).clone()))?;
    if read.is_machine_code() {
        // Its loops' exits would count as ifs, so only a machine with neither can refuse it.
        if options.no_ifs && options.no_loops {
            structure::check(&tree, options)?;
        }
        let input = Flat::new(read.clone(), &mut history).finish();
        let (flows, passes) = (Flow::of_each(&input)?, history.finish());
        return Ok(Prepared { input, flows, unscheduled: None, schedules: Vec::new(), passes });
    }
    require_no_machine_code(read)?;

    // Each pass has its name, when it runs, and what it is. `passes=off` leaves only those for the target.
    // Assembly must come back as assembly, so it is only renamed.
    let on = |is_asked: bool| options.passes && is_asked && read.notation.is_none();

    // Only plain values can stay in phis: whether one is uniform depends on where its copies stand.
    let keeps_phis = options.phis == Phis::Keep
        && options.applies().phis
        && read.notation.is_none()
        && !machine.target.has_per_wave_file();
    let (inlines, unrolls) =
        (on(options.inline || options.no_functions), on(options.unroll || options.no_loops));
    let flattens = on(options.flatten || options.no_ifs);
    let lowers_jumps = on(options.lower_jumps || options.no_continue || options.no_main_return) || flattens;
    let Options { fold_constants: folds, split_arrays: splits, merge_subexpressions: merges, .. } = *options;
    let cleans = on(folds || splits || merges || options.propagate_copies || options.remove_dead_code);
    let mut renames = options.passes && matches!(options.naming, Naming::Webs | Naming::Ssa);
    // The passes work on copies. A text that is in SSA form needs no new names.
    let is_left_alone = keeps_phis && !(inlines || unrolls || lowers_jumps || cleans);
    let typed = typed.filter(|own| is_left_alone && (!renames || own.functions.iter().all(into_ssa::is_ssa)));
    renames &= typed.is_none();
    let read = typed.as_ref().unwrap_or(read);
    history.record("Turn phis into copies", || Ok(read.clone()))?;

    // On the tree: fit the program to what the hardware can run.
    let mut tree = Tree::new(tree, options, &mut history);
    tree.run_on_all("Inline calls", inlines, structure::inline)?;
    tree.run("Unroll loops", unrolls, structure::unroll)?;
    tree.run("Lower jumps", lowers_jumps, structure::lower_jumps)?;
    tree.run("Flatten ifs", flattens, |function, _| structure::flatten(function))?;
    let mut code = tree.lower(read)?;
    owners::assign_by_name(&mut code.program, options.language);

    // On the flow graph: clean up. Webs have fewer definitions than names, so the clean-ups see further.
    let makes_ssa = renames && options.naming == Naming::Ssa;
    code.run("Rename to webs", renames && !(makes_ssa && keeps_phis && !cleans), |code| {
        webs::rename(code, machine)
    })?;
    for _ in 0..CLEANUP_ROUNDS {
        let mut round = Round::new(&mut code);
        round.run("Fold constants", on(options.fold_constants), fold_constants)?;
        round.run("Split arrays", on(options.split_arrays), |function, _| split_arrays(function))?;
        round.run("Merge common subexpressions", on(options.merge_subexpressions), merge_subexpressions)?;
        round.run("Propagate copies", on(options.propagate_copies), propagate_copies)?;
        round.run("Remove dead code", on(options.remove_dead_code), remove_dead_code)?;
        if !round.finish() {
            break;
        }
        code.run("Rename to webs", renames, |code| webs::rename(code, machine))?;
    }
    let phis = if keeps_phis { Phis::Keep } else { Phis::Copies };
    code.run("Rename to SSA", makes_ssa, |code| into_ssa::rename(code, phis))?;

    let (program, mut unscheduled) = (code.program, None);
    if config.schedules() && purpose.will_allocate {
        let mut unrecorded = History::new(&config.target, false);
        let mut written = Flat::new(program.clone(), &mut unrecorded);
        fit_to_target(&mut written, machine, options, purpose)?;
        unscheduled = Some(written.finish());
    }
    let Scheduled { program: input, flows, records: schedules, history } =
        scheduling::within_budget(program, history, machine, config, purpose, spill_cost)?;
    Ok(Prepared { input, flows, unscheduled, schedules, passes: history.finish() })
}

fn fit_to_target(code: &mut Flat, machine: &Machine, options: &Options, purpose: Purpose) -> Result<()> {
    // A pasted allocation with `passes=off` is held against the source just as it stands.
    let is_on = options.passes || purpose.will_allocate;
    code.run("Expand interpolation", is_on, |code| interpolation::expand(code, machine, options.m0))?;
    let has_forms = is_on && !machine.target.instructions.is_empty();
    code.run("Meet two-address and fixed operands", has_forms, |code| forms::meet(code, machine))?;
    code.run("Copy round constraints", is_on, |code| insert_constraint_copies(code, machine))?;
    code.run("Find uniform values", true, |code| uniform::classify(code, machine))
}

// Here the allocator runs: `crate::alloc::plan`, under the budget that `crate::budget::choose` gives.

/// Takes an allocator's code to its final form.
pub fn after_allocation(
    code: &mut Program,
    machine: &Machine,
    config: &Config,
    trace: bool,
) -> Result<Waits> {
    // Before the waits, since dropping a jump would shorten a delay.
    for function in &mut code.functions {
        // A longer jump would draw more code into a divergent stretch, where per-wave registers are not safe.
        if config.schedules() && !machine.target.has_per_wave_file() {
            jumps::thread(function);
        }
        jumps::resolve(function);
        if config.hides_latency() {
            schedule::merge_uniform_loads(function, &code.symbols, machine);
            schedule::fill_slots(function, machine)?;
        }
    }
    let waits = insert_waits(code, config, trace);
    for function in &mut code.functions {
        hazard::add_notes(function, &config.target);
    }
    Ok(waits)
}

/// What the hazard rules did to each function.
#[derive(Default)]
pub struct Waits {
    pub inserted: Vec<Vec<hazard::Inserted>>,
    /// Each list is empty unless it was traced.
    pub events: Vec<Vec<hazard::Event>>,
}

/// The only pass that runs on code whose registers the user chose.
pub fn insert_waits(code: &mut Program, config: &Config, trace: bool) -> Waits {
    let mut waits = Waits::default();
    for function in &mut code.functions {
        let mut events = Vec::new();
        waits.inserted.push(hazard::insert(function, config, trace.then_some(&mut events)));
        waits.events.push(events);
    }
    waits
}
