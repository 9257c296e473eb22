//! Linear scan, after Poletto and Sarkar, "Linear Scan Register Allocation" (1999).
//!
//! Intervals have no holes, and a value is in one register or in memory for its whole life.
//! Beyond the paper, a tuple takes registers in a row when its first member starts, named registers
//! and calls block registers ahead of time, and a spilled value is reloaded within the budget.
//! With lazy expiry and a stack of free registers, the decisions are those of Mesa's ilo driver.

use std::cmp::Reverse;

use cranelift_entity::EntityRef;
use regscope_ir::Reg;
use regscope_ir::decision::{Cause, NodeId};
use regscope_ir::order::Order;
use regscope_ir::settings::{Expiry, Pick};
use smallvec::SmallVec;

use super::choice::{Act, Decision, Illegal};
use super::matrix::RegMatrix;
use super::round::{Binding, Round, hinted};
use super::{Event, Outcome, Trace};
use crate::analysis::{Lists, Range};

pub fn allocate(round: &Round, trace: &mut Trace) -> Outcome {
    let registers = round.register_limit();
    let stacked = if round.options.pick == Pick::Stack { registers } else { 0 };
    let mut scan = Scan {
        round,
        trace,
        matrix: RegMatrix::new(round),
        partners: round.partners(),
        active: Vec::with_capacity(registers),
        holders: vec![0; registers],
        free: (0..stacked as u16).rev().map(Reg).filter(|&reg| round.machine.in_budget(reg)).collect(),
        last_picked: None,
    };
    let mut unhandled: Vec<NodeId> =
        if stacked > 0 { round.by_number() } else { NodeId::all(round.nodes.len()).collect() };
    unhandled.order_by_number(|&node| scan.matrix.interval(node).start);
    for node in unhandled {
        let Range { start: position, end } = scan.matrix.interval(node);
        scan.trace.emit(|| Event::Reach { node, position, end });
        if scan.trace.is_choosing() && scan.follow_chooser(node) {
            continue;
        }
        let lazily = (round.options.expiry == Expiry::Lazy).then(|| scan.free_register(node, true)).flatten();
        let found = lazily.or_else(|| {
            scan.expire_old_intervals(node);
            scan.free_register(node, false)
        });
        match found {
            Some(base) => scan.assign(node, base),
            None => scan.spill_at_interval(node),
        }
    }
    scan.matrix.finish()
}

/// One register of an active interval.
#[derive(Clone, Copy)]
struct Active {
    end: u32,
    node: NodeId,
    reg: Reg,
}

struct Scan<'a> {
    round: &'a Round<'a>,
    trace: &'a mut Trace,
    matrix: RegMatrix<'a>,
    partners: Lists<NodeId, (u8, Binding)>,
    /// The last to end comes first, and among equals the oldest.
    active: Vec<Active>,
    /// How many active intervals each register has. A tuple's later members book theirs ahead.
    holders: Vec<u32>,
    /// With `pick=stack`, the registers that have none. The top is the end.
    free: Vec<Reg>,
    last_picked: Option<Reg>,
}

impl Scan<'_> {
    fn expire_old_intervals(&mut self, next: NodeId) {
        let now = self.matrix.interval(next).start;
        while let Some(Active { node, reg, .. }) = self.active.pop_if(|first| first.end <= now) {
            self.trace.emit(|| Event::Expire { node, reg });
            self.release(reg);
        }
    }

    fn release(&mut self, reg: Reg) {
        self.holders[reg.index()] -= 1;
        if self.holders[reg.index()] == 0 && self.round.options.pick == Pick::Stack {
            self.free.push(reg);
        }
    }

    /// Before expiry, a register that an ended interval still holds is not free.
    fn free_register(&mut self, id: NodeId, before_expiry: bool) -> Option<Reg> {
        let (round, node) = (self.round, self.matrix.node(id));
        let is_released =
            |base: Reg| (0..node.width()).all(|offset| self.holders[base.index() + offset] == 0);
        let suits = |base: Reg| !before_expiry || is_released(base);
        let is_usable =
            |&base: &Reg| round.admits(node, base) && suits(base) && self.matrix.is_free(id, base);
        if let Some(base) = hinted(self.partners.get(id), &self.matrix.bases).find(is_usable) {
            return Some(base);
        }
        if round.options.pick == Pick::Stack && self.free.len() >= node.width() {
            let run_from_top = |free: &[Reg]| {
                let runs = free
                    .windows(node.width())
                    .rev()
                    .filter(|run| run.windows(2).all(|pair| pair[1].plus(1) == pair[0]));
                runs.map(|run| run[run.len() - 1]).find(is_usable)
            };
            if let Some(base) = run_from_top(&self.free) {
                return Some(base);
            }
            self.free.order_by(|&reg| Reverse(reg));
        }
        let after = self.last_picked.filter(|_| round.options.pick == Pick::RoundRobin);
        let next_round_the_file =
            after.and_then(|last| self.matrix.lowest_free(id, |base| base > last && suits(base)));
        next_round_the_file.or_else(|| self.matrix.lowest_free(id, suits))
    }

    fn assign(&mut self, node: NodeId, base: Reg) {
        self.matrix.assign(node, base, self.trace);
        for (reg, range) in self.matrix.needs(node, base) {
            let outlasting = self.active.iter().rposition(|other| other.end >= range.end);
            self.active.insert(outlasting.map_or(0, |at| at + 1), Active { end: range.end, node, reg });
            self.holders[reg.index()] += 1;
            if let Some(at) = self.free.iter().rposition(|&free| free == reg) {
                self.free.remove(at);
            }
            self.last_picked = Some(reg);
        }
    }

    /// Spills whichever ends last: the newcomer, or the active intervals in its way.
    fn spill_at_interval(&mut self, id: NodeId) {
        let (node, interval) = (self.matrix.node(id), self.matrix.interval(id));
        let inst = self.round.inst_at(interval.start);
        let Some((base, victims)) = self.matrix.best_eviction(id) else {
            return self.matrix.spill(id, Cause::NoRoom { inst }, self.trace);
        };
        let outlasts = |&victim: &NodeId| self.matrix.interval(victim).last_inst() > interval.last_inst();
        let is_ilo = self.round.options.pick == Pick::Stack;
        let ties =
            |&victim: &NodeId| is_ilo && self.matrix.interval(victim).last_inst() == interval.last_inst();
        if node.can_spill && node.width() > 1 {
            return self.matrix.spill(id, Cause::NoRoom { inst }, self.trace);
        }
        if node.can_spill && !victims.iter().all(|victim| outlasts(victim) || ties(victim)) {
            return self.matrix.spill(id, Cause::EndsLast { inst }, self.trace);
        }
        let cause = if node.can_spill { Cause::EndsLast { inst } } else { Cause::Evicted { inst } };
        victims.into_iter().for_each(|victim| self.evict(victim, cause));
        self.assign(id, base);
    }

    fn evict(&mut self, victim: NodeId, cause: Cause) {
        let held: SmallVec<[Active; 4]> =
            self.active.extract_if(.., |active| active.node == victim).collect();
        let mut registers: SmallVec<[Reg; 4]> = held.iter().map(|active| active.reg).collect();
        registers.order();
        registers.into_iter().for_each(|reg| self.release(reg));
        self.matrix.spill(victim, cause, self.trace);
    }

    /// Lets the chooser place a node, perhaps after spilling others. Returns false if it does not.
    fn follow_chooser(&mut self, id: NodeId) -> bool {
        if self.round.options.expiry == Expiry::Eager {
            self.expire_old_intervals(id);
        }
        let cause = Cause::Picked { inst: self.round.inst_at(self.matrix.interval(id).start) };
        loop {
            match self.trace.choose(self.decision(id)) {
                Some(Act::Color(_, base)) => self.assign(id, base),
                Some(Act::Spill(own)) if own == id => self.matrix.spill(id, cause, self.trace),
                Some(Act::Spill(victim)) => {
                    self.evict(victim, cause);
                    continue;
                }
                _ => return false,
            }
            return true;
        }
    }

    fn decision(&self, id: NodeId) -> Decision {
        let (round, matrix, node) = (self.round, &self.matrix, self.matrix.node(id));
        let is_usable = |base: Reg| round.admits(node, base) && matrix.is_allowed(id, base);
        let registers = round.machine.registers(node.class).iter().map(|&base| {
            let held = || matrix.in_the_way(id, base).next().map(|by| Illegal::Held { by });
            (base, if is_usable(base) { held() } else { Some(Illegal::Barred) })
        });
        let can_spill = |node: NodeId| matrix.node(node).can_spill;
        let can_clear = |&base: &Reg| is_usable(base) && matrix.in_the_way(id, base).all(can_spill);
        let helpful: Vec<NodeId> =
            round.bases(node).filter(can_clear).flat_map(|base| matrix.in_the_way(id, base)).collect();
        let interval = matrix.interval(id);
        let overlaps = |&other: &NodeId| interval.overlaps(matrix.interval(other));
        let rivals: Vec<NodeId> =
            NodeId::all(round.nodes.len()).filter(|&other| other != id).filter(overlaps).collect();
        let placed = rivals.iter().copied().filter(|&other| matrix.bases[other.index()].is_some());
        let spill = |victim: NodeId| match helpful.contains(&victim) {
            true => (victim, None),
            false => (victim, Some(if can_spill(victim) { Illegal::NoHelp } else { Illegal::Temporary })),
        };
        let own = (id, (!node.can_spill && !helpful.is_empty()).then_some(Illegal::Temporary));
        Decision::placing(id, registers, placed.map(spill).chain([own]), rivals.clone())
    }
}
