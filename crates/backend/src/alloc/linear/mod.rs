//! Linear scan, after Poletto and Sarkar, "Linear Scan Register Allocation" (1999).
//!
//! Each value has one interval, from the first position at which it is live to the last. It is in one
//! register or in memory for all of that.
//!
//! ```text
//! for each interval, in order of its start:                allocate
//!     retire the active ones that have ended               expire_old_intervals
//!     if a register is free:                               free_register
//!         give it to the interval, which becomes active    assign
//!     else spill whichever ends last: this interval,       spill_at_interval
//!         or an active one, whose register it then takes
//! ```
//!
//! Where it departs from the paper:
//!
//! - The paper has a pool of registers that are free now. Here a register must be free for the whole
//!   interval, since precoloured registers, calls and the later members of a tuple claim theirs ahead of
//!   the scan. So the pool is a [`RegMatrix`], which knows who has each register when. It also picks the
//!   interval to spill. So expiry frees nothing, and the paper's `active` serves only the trace and `ilo`.
//! - An interval first tries the register of a value that it is copied from or to (a hint).
//! - No register is kept back for reloads. After spilling, the scan runs again over the spill code,
//!   whose temporaries cannot be spilled and so always evict.
//! - A tuple that finds no free registers evicts nothing, and is taken apart for the next round.
//!
//! The algorithm can be read without `ilo.rs` (Mesa's variant) and `candidates.rs` (a student's choices).

mod candidates;
mod ilo;

use regscope_ir::Reg;
use regscope_ir::decision::{Cause, NodeId};
use regscope_ir::order::Order;
use regscope_ir::settings::Pick;

use self::ilo::Ilo;
use super::matrix::RegMatrix;
use super::node::Hints;
use super::round::Round;
use super::{Event, Outcome, Trace};
use crate::analysis::Range;

pub fn allocate(round: &Round, trace: &mut Trace) -> Outcome {
    let mut scan = Scan {
        round,
        trace,
        matrix: RegMatrix::new(round),
        active: Vec::with_capacity(round.register_limit()),
        hints: round.hints(),
        last_picked: None,
        ilo: Ilo::new(round),
    };
    let mut unhandled = scan.ilo.nodes(round);
    unhandled.order_by_number(|&node| scan.matrix.interval(node).start);
    for node in unhandled {
        let Range { start: position, end } = scan.matrix.interval(node);
        scan.trace.emit(|| Event::Reach { node, position, end });
        if scan.trace.is_choosing() && scan.follow_chooser(node) {
            continue;
        }
        let free = if scan.ilo.is_on() {
            scan.free_register_as_ilo(node)
        } else {
            scan.expire_old_intervals(node);
            scan.free_register(node)
        };
        match free {
            Some(base) => scan.assign(node, base),
            None => scan.spill_at_interval(node),
        }
    }
    scan.matrix.finish()
}

struct Scan<'a> {
    round: &'a Round<'a>,
    trace: &'a mut Trace,
    /// It alone decides whether a register is free.
    matrix: RegMatrix<'a>,
    /// The intervals that have a register and have not expired, sorted by their ends. The first to end
    /// is at the back, and among equals the newest.
    active: Vec<Active>,
    hints: Hints,
    /// For `pick=round-robin`.
    last_picked: Option<Reg>,
    ilo: Ilo,
}

/// One register of an active interval. A tuple has one for each member.
#[derive(Clone, Copy)]
struct Active {
    end: u32,
    node: NodeId,
    reg: Reg,
}

impl Scan<'_> {
    fn expire_old_intervals(&mut self, current: NodeId) {
        let now = self.matrix.interval(current).start;
        while let Some(Active { node, reg, .. }) = self.active.pop_if(|first| first.end <= now) {
            self.trace.emit(|| Event::Expire { node, reg });
            self.ilo.release(reg);
        }
    }

    fn free_register(&self, node: NodeId) -> Option<Reg> {
        self.hinted_register(node, |_| true).or_else(|| self.next_register(node, |_| true))
    }

    /// The first hint that is free and `suits`.
    fn hinted_register(&self, node: NodeId, suits: impl Fn(Reg) -> bool) -> Option<Reg> {
        self.hints.of(node, self.matrix.bases()).find(|&base| self.matrix.can_take(node, base) && suits(base))
    }

    /// The lowest register that is free and `suits`. Round robin looks above its last pick first.
    fn next_register(&self, node: NodeId, suits: impl Fn(Reg) -> bool) -> Option<Reg> {
        if self.round.options.pick == Pick::RoundRobin
            && let Some(last) = self.last_picked
            && let Some(base) = self.matrix.lowest_free(node, |base| base > last && suits(base))
        {
            return Some(base);
        }
        self.matrix.lowest_free(node, suits)
    }

    fn assign(&mut self, node: NodeId, base: Reg) {
        self.matrix.assign(node, base, self.trace);
        for (reg, Range { end, .. }) in self.matrix.needs(node, base) {
            let last_to_outlast = self.active.iter().rposition(|other| other.end >= end);
            self.active.insert(last_to_outlast.map_or(0, |at| at + 1), Active { end, node, reg });
            self.ilo.take(reg);
            self.last_picked = Some(reg);
        }
    }

    /// Spills whichever ends last, since that relieves the longest stretch of what is to come.
    fn spill_at_interval(&mut self, current: NodeId) {
        let (node, interval) = (&self.round.nodes[current], self.matrix.interval(current));
        let inst = self.round.inst_at(interval.start);
        let Some((base, victims)) = self.matrix.best_eviction(current) else {
            return self.matrix.spill(current, Cause::NoRoom { inst }, self.trace);
        };
        // A tuple evicts nothing: taken apart, its members may fit without a spill.
        if node.can_spill && node.width() > 1 {
            return self.matrix.spill(current, Cause::NoRoom { inst }, self.trace);
        }
        // On a tie, the paper spills the current interval.
        let ends_later = |&victim: &NodeId| {
            let (own, current) = (self.matrix.interval(victim).last_inst(), interval.last_inst());
            own > current || own == current && self.ilo.evicts_on_tie()
        };
        if node.can_spill && !victims.iter().all(ends_later) {
            return self.matrix.spill(current, Cause::EndsLast { inst }, self.trace);
        }
        let cause = if node.can_spill { Cause::EndsLast { inst } } else { Cause::Evicted { inst } };
        for victim in victims {
            self.evict(victim, cause);
        }
        self.assign(current, base);
    }

    fn evict(&mut self, victim: NodeId, cause: Cause) {
        let held = self.active.extract_if(.., |active| active.node == victim);
        self.ilo.release_tuple(held.map(|active| active.reg).collect());
        self.matrix.spill(victim, cause, self.trace);
    }
}
