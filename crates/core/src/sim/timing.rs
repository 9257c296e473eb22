//! The machine's side of hazards: what is in flight, what waits cost, and what a missing one does.

use smallvec::SmallVec;

use super::{LANES, Lanes, Stale};
use crate::ir::{Function, Inst, Mark, Unit};
use crate::target::{Access, Dependency, Queue, Reg, Remedy, Target};

/// An instruction as it was issued.
#[derive(Clone, Copy, Debug)]
pub struct Issue {
    pub function: usize,
    pub inst: usize,
    /// The depth of calls, and the lanes that ran it.
    pub depth: usize,
    pub mask: u8,
    /// How many results each lane had given before it.
    pub outputs: [u32; LANES],
}

/// A result that has to land, a source that has to be read, or a barrier.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Operation {
    hazard: usize,
    register: Option<Reg>,
    queue: Option<Queue>,
    result_queue: Option<Queue>,
}

#[derive(Clone, Copy, Debug)]
struct Launch {
    operation: Operation,
    is_in_order: bool,
    is_delay: bool,
    duration: u32,
}

/// What an instruction does to the timing, which is the same each time that it runs.
pub struct Plan {
    access: Access,
    launches: Vec<Launch>,
    /// The queues on which it takes a turn.
    turns: Vec<usize>,
    /// A bit for each register that it touches, modulo 64. All are set if it waits.
    concerns: u64,
}

#[derive(Clone, Debug)]
struct InFlight {
    operation: Operation,
    /// What the register held before the instruction.
    before: Lanes,
    issue: Issue,
    /// Its number among the operations that finish in order on its queue.
    turn: Option<u64>,
    /// On the clock for a wait or interlock; in issue slots for a delay.
    done_at: u64,
}

impl InFlight {
    /// Whether time alone has ended it. Anything else lasts until it is waited for.
    fn has_ended(&self, remedy: &Remedy, slots: u64, clock: u64) -> bool {
        match remedy {
            Remedy::Delay(_) => self.done_at <= slots,
            Remedy::Interlock => self.done_at <= clock,
            _ => false,
        }
    }
}

/// An operation in flight, as the debugger lists it.
pub struct Outstanding {
    pub hazard: usize,
    pub register: Option<Reg>,
    pub before: Lanes,
    pub issue: Issue,
}

fn bit(reg: Reg) -> u64 {
    1 << (reg.0 % 64)
}

pub struct Timing<'a> {
    pub target: &'a Target,
    confined_to: Vec<Option<Vec<Reg>>>,
    in_flight: Vec<InFlight>,
    turns: Vec<u64>,
    pub clock: u64,
    /// Cycles that count towards delays. Stalls do not, since code cannot rely on them.
    slots: u64,
}

/// What goes wrong for an instruction because it did not wait.
pub struct Meeting {
    pub hazard: usize,
    pub dependency: Dependency,
    pub register: Option<Reg>,
    pub before: Lanes,
    pub issue: Issue,
}

impl Meeting {
    pub fn stale(&self, consumer: Issue, lane: usize, seen: u32, right: u32) -> Stale {
        let Meeting { hazard, dependency, register, .. } = *self;
        Stale {
            function: consumer.function,
            inst: consumer.inst,
            producer: self.issue.inst,
            producer_function: self.issue.function,
            lane,
            hazard,
            dependency,
            register,
            seen,
            right,
        }
    }
}

impl<'a> Timing<'a> {
    pub fn new(target: &'a Target) -> Self {
        Timing {
            target,
            confined_to: target.hazard_registers(),
            in_flight: Vec::new(),
            turns: vec![0; target.waits.len()],
            clock: 0,
            slots: 0,
        }
    }

    pub fn reset(&mut self) {
        self.in_flight.clear();
        self.turns.fill(0);
        (self.clock, self.slots) = (0, 0);
    }

    pub fn outstanding(&self) -> Vec<Outstanding> {
        let outstanding = self.in_flight.iter().filter_map(|flying| {
            let InFlight { operation: Operation { hazard, register, .. }, before, issue, .. } = *flying;
            let has_ended = flying.has_ended(&self.target.hazards[hazard].remedy, self.slots, self.clock);
            (!has_ended).then_some(Outstanding { hazard, register, before, issue })
        });
        outstanding.collect()
    }

    pub fn plan(&self, inst: &Inst, function: &Function) -> Plan {
        let target = self.target;
        let access = Access::of(inst, function, target);
        let (unit, reads) = (access.unit, || access.reads.iter().map(|read| read.0));
        let mut launches = Vec::new();
        for (index, hazard) in
            target.hazards.iter().enumerate().filter(|(_, one)| one.producers.contains(&unit))
        {
            let registers: SmallVec<[Option<Reg>; 4]> = match hazard.dependencies[0] {
                Dependency::Raw | Dependency::Waw => access.writes.iter().copied().map(Some).collect(),
                Dependency::War => reads().map(Some).collect(),
                Dependency::Order => SmallVec::from_elem(None, 1),
            };
            let queue = target.queue_for(hazard, &inst.marks);
            let has_results = hazard.has(Dependency::War) && !access.writes.is_empty();
            let result_queue = has_results.then(|| target.result_queue(unit, &inst.marks)).flatten();
            let duration = match hazard.remedy {
                Remedy::Delay(cycles) => u32::from(cycles),
                // Sources are read well before a result comes back.
                _ if has_results => target.latency(Unit::Store).min(target.latency(unit)),
                _ => target.latency(unit),
            };
            let is_covered = |register: &Option<Reg>| {
                register.zip(self.confined_to[index].as_ref()).is_none_or(|(reg, class)| class.contains(&reg))
            };
            launches.extend(registers.into_iter().filter(is_covered).map(|register| Launch {
                operation: Operation { hazard: index, register, queue, result_queue },
                is_in_order: queue.is_some_and(|queue| target.wait(queue).in_order.contains(&unit)),
                is_delay: matches!(hazard.remedy, Remedy::Delay(_)),
                duration,
            }));
        }
        let touched = reads().chain(access.writes.iter().copied()).fold(0, |bits, reg| bits | bit(reg));
        let waits = inst.marks.iter().any(|mark| matches!(mark, Mark::Wait { .. }));
        let turns = (0..target.waits.len()).filter(|&queue| target.waits[queue].in_order.contains(&unit));
        Plan { launches, turns: turns.collect(), concerns: if waits { u64::MAX } else { touched }, access }
    }

    /// Does an instruction's waits and interlocks, and returns the hazards that it still runs into.
    pub fn arrive(&mut self, inst: &Inst, plan: &Plan, mask: u8) -> Vec<Meeting> {
        let Timing { target, in_flight, turns, clock, slots, .. } = self;
        let (access, mut meetings) = (&plan.access, Vec::new());
        in_flight.retain(|flying| {
            let operation = &flying.operation;
            let hazard = &target.hazards[operation.hazard];
            let has_ended = flying.has_ended(&hazard.remedy, *slots, *clock);
            if has_ended || operation.register.is_some_and(|reg| plan.concerns & bit(reg) == 0) {
                return !has_ended;
            }
            let is_awaited = |mark: &Mark| match *mark {
                Mark::Wait { queue, count: 0 } => {
                    [operation.queue, operation.result_queue].contains(&Some(queue))
                }
                Mark::Wait { queue, count }
                    if operation.queue == Some(queue) && count < target.wait(queue).max =>
                {
                    flying.turn.is_some_and(|turn| turns[usize::from(queue.0)] - turn >= count.into())
                }
                _ => false,
            };
            let is_shared = || operation.register.is_none_or(|reg| target.file_of(reg).per_wave);
            let can_meet = (flying.issue.mask & mask != 0 || is_shared()) && hazard.is_consumer(access.unit);
            let met = hazard.dependencies.iter().copied().filter(|kind| {
                can_meet
                    && match kind {
                        Dependency::Raw => access.reads.iter().any(|&(reg, source)| {
                            Some(reg) == operation.register && hazard.covers_source(source.into())
                        }),
                        Dependency::Waw | Dependency::War => {
                            operation.register.is_some_and(|reg| access.writes.contains(&reg))
                        }
                        Dependency::Order => matches!(access.unit, Unit::Load | Unit::LocalLoad),
                    }
            });
            if inst.marks.iter().any(is_awaited)
                || hazard.remedy == Remedy::Interlock && met.clone().next().is_some()
            {
                *clock = flying.done_at.max(*clock);
                return false;
            }
            let InFlight { operation: Operation { hazard, register, .. }, before, issue, .. } = *flying;
            for dependency in met {
                meetings.push(Meeting { hazard, dependency, register, before, issue });
            }
            true
        });
        meetings
    }

    /// Puts an instruction's operations in flight. `before` gives a register's earlier contents.
    pub fn issue(&mut self, plan: &Plan, issue: Issue, before: impl Fn(Reg) -> Lanes) {
        self.slots += u64::from(plan.access.issue_cycles);
        for &queue in &plan.turns {
            self.turns[queue] += 1;
        }
        for &Launch { operation, is_in_order, is_delay, duration } in &plan.launches {
            let is_superseded = |old: &InFlight| old.operation == operation && old.issue.mask == issue.mask;
            if let Some(old) = self.in_flight.iter().position(is_superseded) {
                self.in_flight.remove(old);
            }
            self.in_flight.push(InFlight {
                operation,
                before: operation.register.map(&before).unwrap_or_default(),
                issue,
                turn: operation.queue.filter(|_| is_in_order).map(|queue| self.turns[usize::from(queue.0)]),
                done_at: u64::from(duration) + if is_delay { self.slots } else { self.clock },
            });
        }
        self.slots += u64::from(plan.access.idle_cycles);
        self.clock += 1 + u64::from(plan.access.idle_cycles);
    }
}
