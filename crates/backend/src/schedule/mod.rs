//! Chooses the order of the instructions in each block, before allocation.
//!
//! 1. [`sink`] moves a computation down to the one block that needs it, [`recompute()`] repeats one after
//!    the peak, and [`preload()`] moves uniforms up.
//! 2. `dependences` gives the graph of each *run*: the instructions between labels, jumps and calls.
//! 3. `pressure` orders a run so that few values are live at once.
//! 4. `latency` then draws instructions forward to where the machine would idle, while registers last.
//!
//! After allocation, [`merge_uniform_loads`] joins neighbours, and [`fill_slots`] does the last step again, on registers.

mod dependences;
mod latency;
mod merging;
mod preload;
mod pressure;
mod recompute;
pub mod record;
mod sinking;

use std::ops::Range;

use regscope_ir::order::Order;
use regscope_ir::settings::{Config, Schedule};
use regscope_ir::targets::Machine;
use regscope_ir::{Function, Inst, Op, Result};

use self::dependences::{Count, Graph, add};
use self::latency::Timings;
pub use self::merging::merge_uniform_loads;
pub use self::preload::preload;
pub use self::pressure::Rule;
pub use self::recompute::recompute;
use self::record::Record;
pub use self::sinking::sink;
use crate::analysis::{Cfg, LiveSet, Liveness, with_arrays};

/// A run's place in the function, and an order of its graph's nodes.
struct Run {
    insts: Range<usize>,
    graph: Graph,
    order: Vec<u32>,
}

impl Run {
    fn apply(self, function: &mut Function) {
        let insts = &function.body[self.insts.clone()];
        let ordered: Vec<Inst> = self.order.iter().map(|&node| insts[node as usize].clone()).collect();
        function.body.splice(self.insts, ordered);
    }

    /// Makes the picks again, so that a compile that nobody watches pays nothing. `rule` and `limit` are those
    /// by which `order` came from `thrifty`, and that from the written order.
    fn record(
        &self,
        rule: Option<Rule>,
        thrifty: &[u32],
        limit: Option<Count>,
        timings: &mut Timings,
    ) -> Record {
        let (graph, mut downwards) = (&self.graph, Vec::new());
        if let Some(limit) = limit {
            latency::order(graph, thrifty, limit, timings, Some(&mut downwards));
        }
        let (needs, heights) = (pressure::ershov_numbers(graph), latency::heights(graph, timings));
        let node = |node: u32| record::Node {
            preds: graph
                .node(node)
                .preds
                .iter()
                .map(|&pred| (pred, graph.producers(node).any(|own| own == pred)))
                .collect(),
            ershov_number: needs[node as usize],
            height: heights[node as usize],
        };
        let written = Vec::from_iter(0..graph.nodes.len() as u32);
        Record {
            insts: self.insts.clone(),
            order: self.order.clone(),
            nodes: written.iter().copied().map(node).collect(),
            pressures: [&written, &self.order]
                .map(|order| graph.pressures(order).iter().map(|own| own[0]).collect()),
            upwards: rule.map(|rule| (rule, pressure::picks(graph, rule))),
            downwards,
        }
    }
}

/// With `schedule=off` it only records the graphs. The records are in the order of the code.
pub fn reorder(
    function: &mut Function,
    machine: &Machine,
    config: &Config,
    is_recorded: bool,
) -> Result<Vec<Record>> {
    let (mut runs, mut timings) = (runs(function, machine, false)?, Timings::new(&machine.target));
    let rules = if config.schedules() { lower_pressure(&mut runs) } else { vec![None; runs.len()] };
    let thrifty: Vec<Vec<u32>> = runs.iter().filter(|_| is_recorded).map(|run| run.order.clone()).collect();
    let limit =
        config.hides_latency().then(|| hide_latency(&mut runs, function, machine, config, &mut timings));
    let recorded = (0..thrifty.len()).rev();
    let records = recorded.map(|at| runs[at].record(rules[at], &thrifty[at], limit, &mut timings)).collect();
    runs.into_iter().for_each(|run| run.apply(function));
    Ok(records)
}

/// Where a run stays below the function's peak anyway, its author's order is as good as any. Returns the
/// rule of each that was changed.
fn lower_pressure(runs: &mut [Run]) -> Vec<Option<Rule>> {
    let mut highest: Vec<(i32, usize)> =
        runs.iter().map(|run| run.graph.peak(&run.order)[0]).zip(0..).collect();
    highest.order_by(|&(peak, at)| (-peak, at));
    let (mut least, mut better) = (0, Vec::new());
    for (written, at) in highest {
        if written > least {
            let order = pressure::order(&runs[at].graph);
            least = least.max(order.as_ref().map_or(written, |own| runs[at].graph.peak(&own.1)[0]));
            better.extend(order.map(|order| (written, at, order)));
        }
    }
    let mut rules = vec![None; runs.len()];
    for (_, at, (rule, order)) in better.into_iter().filter(|own| own.0 > least) {
        (rules[at], runs[at].order) = (Some(rule), order);
    }
    rules
}

/// Returns the pressure that it allowed.
fn hide_latency(
    runs: &mut [Run],
    function: &Function,
    machine: &Machine,
    config: &Config,
    timings: &mut Timings,
) -> Count {
    let (least, budget) = (peak(runs.iter().map(|run| run.graph.peak(&run.order))), budgets(machine, config));
    let mut hide = |limit: Count| -> Vec<Vec<u32>> {
        runs.iter().map(|run| latency::order(&run.graph, &run.order, limit, timings, None)).collect()
    };
    let arrays = with_arrays(least[0] as u32, function, machine, config) as i32 - least[0];
    let for_values =
        |registers: Count| [registers[0] - arrays - spare_for_tuples(function) as i32, registers[1]];
    let free = free_registers(machine, config.options.schedule, [least[0] + arrays, least[1]]);
    // The budget counts only if it is missed: a link spells out the one that the code came to, and must give
    // the same order again.
    let mut limit = for_values(free);
    let mut orders = hide(limit);
    let taken = peak(runs.iter().zip(&orders).map(|(run, order)| run.graph.peak(order)));
    if taken[0] + arrays > budget[0] || taken[1] > budget[1] {
        limit = for_values([0, 1].map(|file| free[file].min(budget[file])));
        orders = hide(limit);
    }
    runs.iter_mut().zip(orders).for_each(|(run, order)| run.order = order);
    limit
}

/// A tuple may take copies of values that live on.
fn spare_for_tuples(function: &Function) -> u32 {
    function.body.iter().flat_map(Inst::tuples).map(|tuple| tuple.len() as u32 - 1).max().unwrap_or(0)
}

/// After allocation: spill code, copies and the reuse of registers have left other slots than were planned.
pub fn fill_slots(function: &mut Function, machine: &Machine) -> Result<()> {
    let mut timings = Timings::new(&machine.target);
    for run in runs(function, machine, true)? {
        Run { order: latency::order(&run.graph, &run.order, [i32::MAX / 2; 2], &mut timings, None), ..run }
            .apply(function);
    }
    Ok(())
}

fn peak(counts: impl Iterator<Item = Count>) -> Count {
    counts.fold([0; 2], |most, own| [0, 1].map(|file| most[file].max(own[file])))
}

/// Nothing moves past such an instruction.
fn is_fence(inst: &Inst) -> bool {
    let has_own_place = matches!(inst.op, Op::Phi | Op::Call(_) | Op::Nop | Op::Wait | Op::Opaque(_));
    has_own_place || !inst.op.is_instruction() || inst.op.ends_block() || !inst.marks.is_empty()
}

fn runs(function: &Function, machine: &Machine, is_allocated: bool) -> Result<Vec<Run>> {
    let cfg = Cfg::of(function);
    let (liveness, mut live) = (Liveness::of(function, &cfg)?, LiveSet::new(function.vars.len()));
    let (files, mut runs) = (dependences::files(function, machine), Vec::new());
    for (block, live_out) in cfg.blocks.iter().zip(liveness.live_out()) {
        live.assign(live_out);
        let (mut end, mut count) = (block.end, [0; 2]);
        live_out.iter().for_each(|&var| add(&mut count, files[var], 1));
        for insts in function.body[block.insts()].chunk_by(|a, b| !is_fence(a) && !is_fence(b)).rev() {
            let start = end - insts.len();
            if !is_fence(&insts[0]) {
                let graph = Graph::of(insts, function, &machine.target, &files, &live, count, is_allocated);
                runs.push(Run { insts: start..end, graph, order: (0..insts.len() as u32).collect() });
            }
            for inst in insts.iter().rev() {
                inst.def_vars().for_each(|var| add(&mut count, files[var], -i32::from(live.remove(var))));
                inst.arg_vars().for_each(|var| add(&mut count, files[var], i32::from(live.insert(var))));
            }
            end = start;
        }
    }
    Ok(runs)
}

/// The main file and the uniform one, if there is one.
fn counted_files(machine: &Machine) -> [Option<usize>; 2] {
    [Some(0), machine.target.uniform_class().map(|class| machine.file_of(class))]
}

/// A shader's budget follows from its code, unless the user sets one.
fn budgets(machine: &Machine, config: &Config) -> Count {
    let is_fixed = |file: &usize| config.budgets[*file].is_some() || !config.options.language.is_shader();
    counted_files(machine)
        .map(|file| file.filter(is_fixed).map_or(i32::MAX, |file| machine.budgets[file] as i32))
}

/// How many registers cost no wave beyond those that `least` costs. `latency` does not care.
fn free_registers(machine: &Machine, schedule: Schedule, least: Count) -> Count {
    [0, 1].map(|side| {
        let Some(file) = counted_files(machine)[side].map(|file| &machine.target.files[file]) else {
            return 0;
        };
        (if schedule == Schedule::Latency {
            file.capacity()
        } else {
            file.free_registers(least[side] as u32)
        }) as i32
    })
}
