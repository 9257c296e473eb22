//! Carries the scan's choices out: assigns, splits and spills intervals, and records their segments.

use regscope_ir::Reg;
use regscope_ir::decision::{Cause, NodeId};

use super::unhandled::Interval;
use super::{Assigned, IN_MEMORY, Scan};
use crate::alloc::{Event, Location, Segment};
use crate::analysis::Position;

impl Scan<'_> {
    /// Gives `current` a register that it must leave by `limit`, and makes it active.
    pub(super) fn assign(&mut self, mut current: Interval, reg: Reg, limit: u32) {
        self.trace.emit_at(current.from, || Event::Assign { node: current.node, base: reg });
        self.last_registers[current.node] = Some(reg);
        self.set_segment(current.node, current.from, Location::Register(reg));
        if self.lives.resumes_at(current, limit).is_some() {
            // Another register can take over only between instructions. If the interval starts in the
            // very instruction that needs the register, the rest goes to memory.
            let boundary = Position::read(Position::inst(limit));
            let end = if boundary > current.from { boundary } else { limit };
            if end == boundary {
                self.split(current, end);
            } else {
                self.spill_from(current, end, current.from);
            }
            current.to = end;
        }
        let (range, _) = self.lives.ranges_from(current.node, current.from);
        self.active.push(Assigned { interval: current, reg, changes_at: range.end.min(current.to) });
    }

    /// Takes a register from the intervals that would hold it while `current` lives.
    pub(super) fn evict(&mut self, reg: Reg, current: Interval) {
        let now = current.from;
        if let Some(at) = self.active.iter().position(|other| other.reg == reg) {
            // The active one may leave anywhere after its last use, and does so outside loops if it can.
            let victim = self.active.swap_remove(at).interval;
            let last_use = self.lives.last_use(victim.node, now);
            let idle_since = last_use.map_or(victim.from, |last| victim.from.max(last + 1));
            self.spill_from(victim, self.lives.out_of_loops(idle_since, now), now);
        }
        // An inactive one is split at the end of its hole, and waits in memory from there for its next use.
        for at in 0..self.inactive.len() {
            let other = self.inactive[at];
            if other.reg == reg && self.next_intersection(current, &other).is_some() {
                self.inactive[at].interval.to = other.changes_at;
                self.spill_from(other.interval, other.changes_at, now);
            }
        }
    }

    /// Makes the rest of an interval, from `position` on, an unhandled interval of its own.
    fn split(&mut self, interval: Interval, position: u32) {
        if let Some(from) = self.lives.resumes_at(interval, position) {
            self.trace.emit_at(from, || Event::Split { node: interval.node, inst: self.round.inst_at(from) });
            self.unhandled.push(Interval { from, ..interval });
        }
    }

    /// Keeps an interval in memory from `position`, and splits it again before its next use. The scan is
    /// at `now` and cannot go back, so the second split is never moved to `now` or before.
    pub(super) fn spill_from(&mut self, interval: Interval, position: u32, now: u32) {
        let Some(start) = self.lives.resumes_at(interval, position) else { return };
        let (node, next_use) = (interval.node, self.lives.next_use(interval.node, start));
        if next_use > start {
            self.trace.emit_at(start, || Event::Spill {
                node,
                cause: Cause::NextUse { inst: self.round.inst_at(now) },
            });
            self.set_segment(node, start, IN_MEMORY);
        }
        if next_use < interval.to {
            self.split(interval, self.lives.out_of_loops(start.max(now) + 1, next_use));
        }
    }

    /// Segments mostly come in order. An eviction can reach back, or replace one.
    fn set_segment(&mut self, node: NodeId, from: u32, location: Location) {
        let segments = &mut self.segments[self.lives.var(node)];
        if segments.last().is_none_or(|last| last.from < from) {
            return segments.push(Segment { from, location });
        }
        match segments.binary_search_by_key(&from, |segment| segment.from) {
            Ok(at) => segments[at].location = location,
            Err(at) => segments.insert(at, Segment { from, location }),
        }
    }
}
