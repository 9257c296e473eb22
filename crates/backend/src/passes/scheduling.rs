//! The scheduler's passes, with those that fit the code to the target between them.

use regscope_ir::settings::{Config, Schedule};
use regscope_ir::targets::Machine;
use regscope_ir::{Inst, Program, Result};

use super::history::History;
use super::runner::Flat;
use super::{Purpose, fit_to_target};
use crate::analysis::Flow;

use crate::schedule::{self, record::Record};

/// The registers to keep back for the gaps between tuples, on a second and a third try.
const SPARE: [u32; 2] = [4, 12];

/// What an allocator's stores and reloads would cost, unless it refuses.
pub type SpillCost = fn(&Program, &[Flow], &Machine, &Config) -> Option<f64>;

pub struct Scheduled<'t> {
    pub program: Program,
    pub flows: Vec<Flow>,
    /// For each function, what the scheduler did, if that is recorded.
    pub records: Vec<Vec<Record>>,
    pub history: History<'t>,
}

/// The scheduler goes by pressure, and an allocator may need more registers than that. Where hiding latency
/// then costs spill code, it is done for a smaller budget, or not at all.
pub fn within_budget<'t>(
    program: Program,
    history: History<'t>,
    machine: &Machine,
    config: &Config,
    purpose: Purpose,
    spill_cost: SpillCost,
) -> Result<Scheduled<'t>> {
    let has_budget = config.budgets[0].is_some() || !config.options.language.is_shader();
    if !config.hides_latency() || !has_budget {
        return run(program, history, machine, config, purpose);
    }
    let attempt =
        |within: &Machine, config: &Config| run(program.clone(), history.clone(), within, config, purpose);
    let cost = |own: &Scheduled| spill_cost(&own.program, &own.flows, machine, config);
    let priced = |own: Result<Scheduled<'t>>| own.ok().and_then(|own| Some((cost(&own)?, own)));

    let hidden = attempt(machine, config)?;
    let Some(most @ 0.1..) = cost(&hidden) else { return Ok(hidden) };
    let mut for_pressure = config.clone();
    for_pressure.options.schedule = Schedule::Pressure;
    let Some((least, thrifty)) = priced(attempt(machine, &for_pressure)).filter(|own| own.0 < most) else {
        return Ok(hidden);
    };
    // The calling convention follows the budget, and the passes have relied on it.
    if least > 0.0 || program.functions.len() > 1 || program.instructions().any(Inst::clobbers) {
        return Ok(thrifty);
    }
    let budgets = SPARE.into_iter().filter(|&spare| spare < machine.budgets[0]);
    let mut others = budgets.map(|spare| machine.budgets[0] - spare).filter_map(|budget| {
        let mut smaller = config.clone();
        smaller.budgets[0] = Some(budget);
        priced(attempt(&machine.with_budget(0, budget), &smaller))
    });
    Ok(others.find(|own| own.0 == 0.0).map_or(thrifty, |own| own.1))
}

fn run<'t>(
    program: Program,
    mut history: History<'t>,
    machine: &Machine,
    config: &Config,
    purpose: Purpose,
) -> Result<Scheduled<'t>> {
    let (mut code, is_on) = (Flat::new(program, &mut history), config.schedules());
    code.run("Sink computations", is_on, |code| schedule::sink(code, machine))?;
    let recomputes = is_on && config.options.schedule == Schedule::Pressure;
    code.run("Recompute values", recomputes, |code| schedule::recompute(code, machine))?;
    let preloads = is_on && config.hides_latency();
    code.run("Preload uniforms", preloads, |code| schedule::preload(code, machine, config))?;
    fit_to_target(&mut code, machine, &config.options, purpose)?;
    let (is_recorded, mut records) = (purpose.is_traced && code.program.check_stepped().is_ok(), Vec::new());
    code.run("Schedule", is_on || is_recorded, |code| {
        schedule::reorder(code, machine, config, is_recorded).map(|own| records.push(own))
    })?;
    let program = code.finish();
    Ok(Scheduled { flows: Flow::of_each(&program)?, program, records, history })
}
