//! The machine's side of hazards: what is in flight, what waits cost, and what a missing one does.

use smallvec::SmallVec;

use super::{LANES, Lanes, Stale};
use crate::ir::{Inst, Mark, Unit};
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

/// A result that has not landed, a source that has not been read, or a barrier.
#[derive(Clone, Debug)]
struct InFlight {
    hazard: usize,
    register: Option<Reg>,
    /// What the register held before the instruction.
    before: Lanes,
    issue: Issue,
    queue: Option<Queue>,
    result_queue: Option<Queue>,
    /// Its number among the operations that finish in order on its queue.
    turn: Option<u64>,
    /// On the clock for a wait or interlock; in issue slots for a delay.
    done_at: u64,
}

pub struct Timing<'a> {
    target: &'a Target,
    confined_to: Vec<Option<Vec<Reg>>>,
    in_flight: Vec<InFlight>,
    turns: Vec<u64>,
    pub clock: u64,
    /// Cycles that count towards delays. Stalls do not, since code cannot rely on them.
    slots: u64,
}

/// What goes wrong for one instruction because it did not wait.
#[derive(Default)]
pub struct Faults(pub SmallVec<[Meeting; 1]>);

pub struct Meeting {
    pub hazard: usize,
    pub dependency: Dependency,
    pub register: Option<Reg>,
    pub before: Lanes,
    pub issue: Issue,
}

impl Meeting {
    pub fn stale(&self, consumer: Issue, seen: u32, right: u32) -> Stale {
        let Meeting { hazard, dependency, register, .. } = *self;
        Stale {
            function: consumer.function,
            inst: consumer.inst,
            producer: self.issue.inst,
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

    /// Does an instruction's waits and interlocks, and returns the hazards that it still runs into.
    pub fn arrive(&mut self, inst: &Inst, access: &Access, mask: u8) -> Faults {
        let Timing { target, in_flight, turns, clock, slots, .. } = self;
        let mut faults = Faults::default();
        in_flight.retain(|operation| {
            let hazard = &target.hazards[operation.hazard];
            let is_awaited = |mark: &Mark| match *mark {
                Mark::Wait { queue, count: 0 } => {
                    [operation.queue, operation.result_queue].contains(&Some(queue))
                }
                Mark::Wait { queue, count }
                    if operation.queue == Some(queue) && count < target.wait(queue).max =>
                {
                    operation.turn.is_some_and(|turn| turns[usize::from(queue.0)] - turn >= count.into())
                }
                _ => false,
            };
            let has_ended = match hazard.remedy {
                Remedy::Delay(_) => operation.done_at <= *slots,
                Remedy::Interlock => operation.done_at <= *clock,
                _ => false,
            };
            if has_ended {
                return false;
            }
            let is_shared = operation.register.is_none_or(|reg| target.file_of(reg).per_wave);
            let can_meet = (is_shared || operation.issue.mask & mask != 0) && hazard.is_consumer(access.unit);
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
                *clock = operation.done_at.max(*clock);
                return false;
            }
            let InFlight { hazard, register, before, issue, .. } = *operation;
            faults.0.extend(met.map(|dependency| Meeting { hazard, dependency, register, before, issue }));
            true
        });
        faults
    }

    /// Puts an instruction's operations in flight. `before` gives a register's earlier contents.
    pub fn issue(&mut self, inst: &Inst, access: &Access, issue: Issue, before: impl Fn(Reg) -> Lanes) {
        let target = self.target;
        self.slots += u64::from(access.issue_cycles);
        for (turn, wait) in self.turns.iter_mut().zip(&target.waits) {
            *turn += u64::from(wait.in_order.contains(&access.unit));
        }
        for (index, hazard) in
            target.hazards.iter().enumerate().filter(|(_, hazard)| hazard.producers.contains(&access.unit))
        {
            let registers: SmallVec<[Option<Reg>; 4]> = match hazard.dependencies[0] {
                Dependency::Raw | Dependency::Waw => access.writes.iter().copied().map(Some).collect(),
                Dependency::War => access.reads.iter().map(|read| Some(read.0)).collect(),
                Dependency::Order => SmallVec::from_elem(None, 1),
            };
            let queue = target.queue_for(hazard, &inst.marks);
            let has_results = hazard.has(Dependency::War) && !access.writes.is_empty();
            let result_queue = has_results.then(|| target.result_queue(access.unit, &inst.marks)).flatten();
            let turn = queue
                .filter(|&queue| target.wait(queue).in_order.contains(&access.unit))
                .map(|queue| self.turns[usize::from(queue.0)]);
            // Sources are read well before a result comes back.
            let latency = if has_results {
                target.latency(Unit::Store).min(target.latency(access.unit))
            } else {
                target.latency(access.unit)
            };
            let done_at = if let Remedy::Delay(cycles) = hazard.remedy {
                self.slots + u64::from(cycles)
            } else {
                self.clock + u64::from(latency)
            };
            let is_covered = |register: &Option<Reg>| {
                register.zip(self.confined_to[index].as_ref()).is_none_or(|(reg, class)| class.contains(&reg))
            };
            for register in registers.into_iter().filter(is_covered) {
                let is_superseded = |old: &InFlight| {
                    (old.hazard, old.register, old.queue, old.result_queue, old.issue.mask)
                        == (index, register, queue, result_queue, issue.mask)
                };
                self.in_flight.retain(|old| !is_superseded(old));
                self.in_flight.push(InFlight {
                    hazard: index,
                    register,
                    before: register.map(&before).unwrap_or_default(),
                    issue,
                    queue,
                    result_queue,
                    turn,
                    done_at,
                });
            }
        }
        self.slots += u64::from(access.idle_cycles);
        self.clock += 1 + u64::from(access.idle_cycles);
    }
}
