//! Finds the hazards that the code's own waits and nops leave open, whatever rules were on.
//!
//! The waits are given, so unlike the inserter's this dataflow is monotone: it follows every path
//! and keeps, at each label, the youngest operation of each kind on each register. Operations that
//! concern the whole wave also follow its detours to other lanes.

use std::collections::VecDeque;

use cranelift_entity::SecondaryMap;
use regscope_ir::order::{Order, Worklist};
use regscope_ir::targets::{Access, Dependency, Remedy, Target, WavePath};
use regscope_ir::{Inst, Label, Mark, Meaning, Note, Op, Queue, Reg};
use rustc_hash::FxHashMap;

use super::{Fault, FaultKind, MOST_FAULTS, Pair};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Kind {
    hazard: usize,
    register: Option<Reg>,
    /// The queue that it is on, and for a source, that of its instruction's results.
    queues: [Option<Queue>; 2],
    /// On a counter, the group in which it finishes in order.
    order: Option<u8>,
    /// The tokens that it has yet to set, as bits.
    signals: u64,
}

#[derive(Clone, Copy, Debug)]
struct Open {
    kind: Kind,
    /// Later operations in its order, or cycles of its delay.
    since: u32,
    producer: usize,
}

pub fn check(pair: &Pair) -> Vec<Fault> {
    let mut faults = open_hazards(pair);
    faults.extend(early_end_of_input(pair));
    faults
}

/// An `(ei)` after which the wave may fetch another varying.
fn early_end_of_input(pair: &Pair) -> Option<Fault> {
    if !pair.machine.target.ei_frees_varyings {
        return None;
    }
    let (body, labels) = (&pair.code.body, pair.code.label_positions());
    let marked = body.iter().position(|inst| inst.marks.contains(&Mark::Note(Note::Ei)))?;
    // Everything later in the layout may run, for some lanes, and so may what that jumps back to.
    let (mut first, mut at) = (marked + 1, body.len());
    while at > first {
        at -= 1;
        first = body[at].op.jump_target().map_or(first, |label| first.min(labels[label] as usize));
    }
    let is_fetch = |inst: &Inst| {
        inst.op.opcode().is_some_and(|opcode| matches!(opcode.info().meaning, Meaning::Interpolate))
    };
    let sentence = "(ei) frees the varyings, but one may be fetched after it";
    // A called function may run again, and any call may reach one that fetches.
    let callees_fetch =
        || pair.code_program.functions[1..].iter().any(|callee| callee.body.iter().any(is_fetch));
    let is_early = !pair.code.is_entry()
        || body[first..].iter().any(is_fetch)
        || body[first..].iter().any(|inst| matches!(inst.op, Op::Call(_))) && callees_fetch();
    is_early.then(|| pair.fault(marked, None, FaultKind::Constraint(sentence.to_owned())))
}

fn open_hazards(pair: &Pair) -> Vec<Fault> {
    let target = &pair.machine.target;
    if target.hazards.iter().all(|hazard| hazard.remedy == Remedy::Interlock) {
        return Vec::new();
    }
    let judge = Judge {
        pair,
        target,
        labels: pair.code.label_positions(),
        wave: WavePath::of(pair.code, target),
        confined_to: target.hazard_registers(),
    };
    // Each missing wait is listed once: at the first read after its producer, or else the first write.
    // A read of what was written in between does not count, since it is the write that goes wrong.
    let mut faults: Vec<(usize, Open, Option<Dependency>)> = Vec::new();
    let mut listed: FxHashMap<(usize, usize), usize> = FxHashMap::default();
    // What is open just after each label, and just before each place that a detour leads to.
    let mut at_label: FxHashMap<usize, Vec<Open>> = FxHashMap::from_iter([(0, Vec::new())]);
    let mut stale = Worklist::new();
    stale.extend([0]);
    while let Some(start) = stale.pop() {
        let mut open = at_label[&start].clone();
        let mut reach = |label: usize, open: &[Open]| {
            let mut changed = !at_label.contains_key(&label);
            let known = at_label.entry(label).or_default();
            open.iter().for_each(|&operation| changed |= keep_youngest(known, operation));
            stale.extend(changed.then_some(label));
        };
        for (at, inst) in pair.code.body.iter().enumerate().skip(start + 1) {
            if let Op::Label(_) = inst.op {
                reach(at, &open);
                break;
            }
            let access = Access::of(inst, pair.code, target);
            open.retain(|operation| !judge.is_awaited(operation, inst, &access));
            for operation in &open {
                if let Some(dependency) = judge.meets(operation, &access) {
                    let rank = |at: usize, dependency| {
                        (dependency != Some(Dependency::Raw), at <= operation.producer, at)
                    };
                    let index =
                        *listed.entry((operation.producer, operation.kind.hazard)).or_insert_with(|| {
                            faults.push((at, *operation, dependency));
                            faults.len() - 1
                        });
                    let first = &mut faults[index];
                    if rank(at, dependency) < rank(first.0, first.2) {
                        *first = (at, *operation, dependency);
                    }
                }
            }
            open.retain_mut(|operation| judge.outlasts(operation, &access));
            judge.issue(at, &access, &mut open);
            if let Some(label) = inst.op.jump_target() {
                reach(judge.labels[label] as usize, &open);
            }
            if inst.op.ends_block() {
                let mut shared = open.clone();
                shared.retain(|operation| target.concerns_the_wave(operation.kind.register));
                if !shared.is_empty() {
                    judge.wave.detours(at, inst).for_each(|next| reach(next - 1, &shared));
                }
            }
            if !inst.op.falls_through() {
                break;
            }
        }
    }
    faults.order_by(|(at, open, _)| (*at, open.kind.hazard, open.producer));
    faults.dedup_by_key(|(at, open, _)| (*at, open.kind.hazard));
    let fault = |(at, open, dependency): (usize, Open, Option<Dependency>)| {
        let hazard = open.kind.hazard;
        let inst = &pair.code.body[at];
        let among = if dependency == Some(Dependency::Raw) {
            inst.defs.len()..inst.operand_count()
        } else {
            0..inst.defs.len()
        };
        let operand = among.into_iter().find(|&index| {
            open.kind.register.is_some() && pair.register(inst.operand(index)) == open.kind.register
        });
        let path = judge.path(open, at);
        pair.fault(
            at,
            operand,
            FaultKind::OpenHazard {
                hazard,
                dependency,
                register: open.kind.register,
                producer: open.producer,
                path,
            },
        )
    };
    faults.into_iter().take(MOST_FAULTS).map(fault).collect()
}

fn keep_youngest(open: &mut Vec<Open>, operation: Open) -> bool {
    match open.iter_mut().find(|known| known.kind == operation.kind) {
        Some(known) if known.since <= operation.since => return false,
        Some(known) => *known = operation,
        None => open.push(operation),
    }
    true
}

struct Judge<'a> {
    pair: &'a Pair<'a>,
    target: &'a Target,
    labels: SecondaryMap<Label, u32>,
    wave: WavePath,
    confined_to: Vec<Option<Vec<Reg>>>,
}

impl Judge<'_> {
    fn is_awaited(&self, operation: &Open, inst: &Inst, access: &Access) -> bool {
        if access.waits == 0 || !self.target.hazards[operation.kind.hazard].can_be_awaited_on(access.unit) {
            return false;
        }
        inst.marks.iter().any(|mark| match *mark {
            Mark::Wait { queue, count: 0 } => operation.kind.queues.contains(&Some(queue)),
            Mark::Wait { queue, count } => {
                operation.kind.queues[0] == Some(queue)
                    && count < self.target.wait(queue).max
                    && operation.since >= count.into()
            }
            _ => false,
        })
    }

    /// Whether an instruction runs into an operation. The inner `None` means that it leaves the function.
    fn meets(&self, operation: &Open, access: &Access) -> Option<Option<Dependency>> {
        let hazard = &self.target.hazards[operation.kind.hazard];
        let register = operation.kind.register;
        let is_read = access
            .reads
            .iter()
            .any(|&(reg, source)| Some(reg) == register && hazard.covers_source(source.into()));
        let is_written = register.is_some_and(|reg| access.writes.contains(&reg));
        let touches = [
            (Dependency::Raw, is_read),
            (Dependency::Waw, is_written && !hazard.is_followed_in_order_by(access.unit)),
            (Dependency::War, is_written),
            (Dependency::Order, true),
            (Dependency::Signal, access.waits & operation.kind.signals != 0),
        ];
        let dependency = touches
            .into_iter()
            .find(|&(kind, holds)| holds && hazard.has(kind) && hazard.is_consumer(access.unit));
        (dependency.is_some() || access.leaves && !hazard.ends_in_calls)
            .then_some(dependency.map(|found| found.0))
    }

    /// Lets an instruction pass, and says whether later ones may still be blamed for the operation.
    fn outlasts(&self, operation: &mut Open, access: &Access) -> bool {
        self.meets(operation, access) != Some(Some(Dependency::Waw))
            && self.ages(operation, access, access.issue_cycles)
    }

    /// Counts an instruction against an operation, and says whether that is still open.
    fn ages(&self, operation: &mut Open, access: &Access, issue_cycles: u32) -> bool {
        if let Remedy::Delay(cycles) = self.target.hazards[operation.kind.hazard].remedy {
            operation.since += issue_cycles + access.idle_cycles;
            return operation.since < cycles.into();
        }
        if let Some(wait) = operation.kind.queues[0].map(|queue| self.target.wait(queue))
            && operation.kind.order.is_some()
            && operation.kind.order == wait.order_of(access.unit)
        {
            operation.since = (operation.since + 1).min(wait.max.into());
            return !wait.stalls_when_full || operation.since < wait.max.into();
        }
        true
    }

    fn issue(&self, at: usize, access: &Access, open: &mut Vec<Open>) {
        let marks = &self.pair.code.body[at].marks;
        let hazards = self.target.hazards.iter().enumerate();
        for (index, hazard) in
            hazards.filter(|(_, hazard)| hazard.is_producer(access) && hazard.remedy != Remedy::Interlock)
        {
            let guards_sources = hazard.has(Dependency::War);
            let queue = self.target.queue_for(hazard, marks);
            let result_queue = (guards_sources && !access.writes.is_empty())
                .then(|| self.target.result_queue(access.unit, marks))
                .flatten();
            let order = queue.and_then(|queue| self.target.wait(queue).order_of(access.unit));
            let signals = hazard.signals(access);
            let results = access.writes.iter().copied().filter(|_| hazard.guards_results());
            let sources = hazard.late_sources(access).filter(|_| guards_sources);
            let registers = results
                .chain(sources)
                .filter(|reg| self.confined_to[index].as_ref().is_none_or(|class| class.contains(reg)));
            let has_no_register = hazard.has(Dependency::Order) || hazard.has(Dependency::Signal);
            for register in registers.map(Some).chain(has_no_register.then_some(None)) {
                let mut operation = Open {
                    kind: Kind { hazard: index, register, queues: [queue, result_queue], order, signals },
                    since: 0,
                    producer: at,
                };
                if !matches!(hazard.remedy, Remedy::Delay(_)) || self.ages(&mut operation, access, 0) {
                    open.retain(|known| known.kind != operation.kind);
                    open.push(operation);
                }
            }
        }
    }

    /// The jumps on a shortest path from an operation's producer on which it reaches `consumer` open.
    fn path(&self, operation: Open, consumer: usize) -> Vec<usize> {
        let (code, target) = (self.pair.code, self.target);
        let is_delay = matches!(target.hazards[operation.kind.hazard].remedy, Remedy::Delay(_));
        let idle = Access::of(&code.body[operation.producer], code, target).idle_cycles;
        let start = (operation.producer + 1, if is_delay { idle } else { 0 });
        let mut came_from = FxHashMap::from_iter([(start, None)]);
        let mut frontier = VecDeque::from([start]);
        while let Some(state @ (at, since)) = frontier.pop_front() {
            let mut operation = Open { since, ..operation };
            let Some(inst) = code.body.get(at) else { continue };
            let access = Access::of(inst, code, target);
            if self.is_awaited(&operation, inst, &access) {
                continue;
            }
            if at == consumer {
                let steps: Vec<usize> = std::iter::successors(Some(state), |state| came_from[state])
                    .map(|state| state.0)
                    .collect();
                return steps
                    .windows(2)
                    .rev()
                    .filter(|pair| pair[0] != pair[1] + 1)
                    .map(|pair| pair[1])
                    .collect();
            }
            if !self.outlasts(&mut operation, &access) {
                continue;
            }
            let mut successors: Vec<usize> = code.successors(&self.labels, at).collect();
            if target.concerns_the_wave(operation.kind.register) {
                successors.extend(self.wave.detours(at, inst));
            }
            for next in successors.into_iter().map(|next| (next, operation.since)) {
                came_from.entry(next).or_insert_with(|| {
                    frontier.push_back(next);
                    Some(state)
                });
            }
        }
        Vec::new()
    }
}
