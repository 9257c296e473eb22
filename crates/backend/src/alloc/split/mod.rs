//! Linear scan with lifetime holes and interval splitting, after Wimmer and Mössenböck, "Optimized
//! Interval Splitting in a Linear Scan Register Allocator" (2005).
//!
//! A value may change its place between instructions; `emit` adds the moves and resolves the edges.
//! The paper has no tuples, ties or per-wave registers. Those nodes cannot be split, so they are
//! placed first, and the scan sees them as fixed intervals.

mod candidates;
mod finish;
mod lives;
mod unhandled;

use std::cmp::Reverse;

use cranelift_entity::EntityRef;
use regscope_ir::Reg;
use regscope_ir::decision::{Cause, NodeId};
use regscope_ir::order::Order;
use smallvec::SmallVec;

use self::lives::Lives;
use self::unhandled::{Interval, Unhandled};
use super::matrix::{Fixed, RegMatrix};
use super::round::{Binding, Round, hinted};
use super::{Event, Location, Outcome, Segment, Segments, Trace};
use crate::analysis::{Lists, Position, Range};

/// Stands for a variable's memory until slots are handed out.
const IN_MEMORY: Location = Location::Slot(0);
const NEVER: u32 = u32::MAX;

pub fn allocate(round: &Round, trace: &mut Trace) -> Outcome {
    let lives = Lives::of(round);
    let partners = round.partners();
    let mut rigid = Vec::new();
    let mut whole = Vec::with_capacity(round.nodes.len());
    for node in NodeId::all(round.nodes.len()) {
        if lives.is_rigid(node) {
            rigid.push(node);
        } else if let Some(from) = lives.next_live(node, 0) {
            whole.push(Interval { from, node, to: NEVER, reg: Reg(0) });
        }
    }
    let mut bases = vec![None; round.nodes.len()];
    if !rigid.is_empty() {
        let mut matrix = RegMatrix::new(round);
        rigid.order_by_number(|&node| matrix.interval(node).start);
        for &node in &rigid {
            let hints: SmallVec<[Reg; 2]> = hinted(partners.get(node), &matrix.bases).collect();
            matrix.place_anywhere(node, &hints, trace);
        }
        if matrix.has_spilled() {
            return matrix.finish();
        }
        bases = matrix.bases;
    }

    let mut scan = Scan {
        unhandled: Unhandled::new(whole),
        fixed: Fixed::new(round, &bases),
        segments: round.segments(&bases),
        until: vec![0; round.register_limit()],
        active: Vec::with_capacity(round.register_limit()),
        inactive: Vec::new(),
        stuck: Vec::new(),
        round,
        trace,
        lives,
        partners,
        bases,
    };
    while let Some(current) = scan.unhandled.pop() {
        let Interval { node, from: position, to, .. } = current;
        scan.trace.emit(|| {
            let end =
                scan.lives.ranges_ending_after(node, position).last().map_or(to, |last| last.end.min(to));
            Event::Reach { node, position, end }
        });
        scan.advance_to(position);
        if scan.trace.is_choosing() && scan.follow_chooser(current) {
            continue;
        }
        if !scan.try_allocate_free_register(current) {
            scan.allocate_blocked_register(current);
        }
    }
    scan.finish(&rigid)
}

struct Scan<'a> {
    round: &'a Round<'a>,
    trace: &'a mut Trace,
    lives: Lives<'a>,
    fixed: Fixed<'a>,
    partners: Lists<NodeId, (u8, Binding)>,
    /// The register that each node had last.
    bases: Vec<Option<Reg>>,
    segments: Segments,
    unhandled: Unhandled,
    /// Intervals that are live in a register, with a position up to which they are sure to stay so.
    active: Vec<(u32, Interval)>,
    /// Intervals that have a register and are in a hole, with the position at which it ends.
    inactive: Vec<(u32, Interval)>,
    /// Scratch: the paper's freeUntilPos, and then its nextUsePos.
    until: Vec<u32>,
    /// Nodes that found no register where they must have one.
    stuck: Vec<(NodeId, u32)>,
}

impl Scan<'_> {
    fn advance_to(&mut self, position: u32) {
        let Scan { active, inactive, lives, trace, .. } = self;
        if !inactive.is_empty() {
            active.extend(inactive.extract_if(.., |(wakes, _)| *wakes <= position));
        }
        let mut stays_active = |(lasts, interval): &mut (u32, Interval)| {
            let next = lives.ranges_ending_after(interval.node, position).first();
            match next.filter(|range| range.start.max(position) < interval.to) {
                Some(range) if range.start <= position => *lasts = range.end.min(interval.to),
                Some(range) => inactive.push((range.start, *interval)),
                None => trace.emit(|| Event::Expire { node: interval.node, reg: interval.reg }),
            }
            position < *lasts
        };
        let mut at = 0;
        while let Some(ahead) = active[at..].iter().position(|&(lasts, _)| lasts <= position) {
            at += ahead;
            if !stays_active(&mut active[at]) {
                active.remove(at);
            }
        }
    }

    /// The first position from which the machine needs a register that `current` would hold.
    fn blocked_from(&self, current: Interval, reg: Reg) -> u32 {
        if !self.fixed.may_need(reg) {
            return NEVER;
        }
        let (first, rest) = self.lives.ranges_from(current.node, current.from);
        let conflict =
            self.fixed.first_conflict(reg, &[first]).or_else(|| self.fixed.first_conflict(reg, rest));
        conflict.map_or(NEVER, |position| self.lives.leave_by(current.node, position))
    }

    /// Where an inactive interval comes back into `current`'s way.
    fn next_intersection(&self, current: Interval, (wakes, other): (u32, Interval)) -> Option<u32> {
        let ranges = |node: NodeId| self.lives.ranges_ending_after(node, wakes);
        let position = Range::first_overlap(ranges(current.node), ranges(other.node))
            .filter(|&position| position < other.to)?;
        Some(self.lives.leave_by(current.node, position))
    }

    fn registers(&self, current: Interval) -> &'_ [Reg] {
        self.round.machine.registers(self.round.nodes[current.node.index()].class)
    }

    fn try_allocate_free_register(&mut self, current: Interval) -> bool {
        let mut until = std::mem::take(&mut self.until);
        until.fill(NEVER);
        self.active.iter().for_each(|(_, other)| until[other.reg.index()] = 0);
        for &entry in &self.inactive {
            let free = &mut until[entry.1.reg.index()];
            if entry.0 < *free
                && let Some(position) = self.next_intersection(current, entry)
            {
                *free = position.min(*free);
            }
        }
        let node = &self.round.nodes[current.node.index()];
        let own_last = self.bases[current.node.index()].filter(|_| self.round.options.hints);
        let hints = own_last.into_iter().chain(hinted(self.partners.get(current.node), &self.bases));
        let mut best = (current.from, None);
        for reg in
            hints.filter(|&reg| self.round.admits(node, reg)).chain(self.registers(current).iter().copied())
        {
            if until[reg.index()] > best.0 {
                let free = until[reg.index()].min(self.blocked_from(current, reg));
                best = if free > best.0 { (free, Some(reg)) } else { best };
            }
            if best.0 == NEVER {
                break;
            }
        }
        self.until = until;
        let (free_until, Some(reg)) = best else { return false };
        // A register that is lost again before the first use would only cost a move.
        let is_useful = free_until == NEVER || self.lives.next_use(current.node, current.from) < free_until;
        if is_useful {
            self.assign(current, reg, free_until)
        } else {
            self.spill_from(current, current.from, current.from)
        }
        true
    }

    fn allocate_blocked_register(&mut self, current: Interval) {
        let position = current.from;
        let mut until = std::mem::take(&mut self.until);
        until.fill(NEVER);
        let in_the_way =
            self.inactive.iter().filter(|&&entry| self.next_intersection(current, entry).is_some());
        for (_, other) in self.active.iter().chain(in_the_way) {
            let next_use = &mut until[other.reg.index()];
            *next_use = self.lives.next_use(other.node, position).min(*next_use);
        }
        let usable = |&reg: &Reg| {
            let blocked = self.blocked_from(current, reg);
            (until[reg.index()].min(blocked), blocked, Reverse(reg))
        };
        let best = self.registers(current).iter().map(usable).max();
        self.until = until;
        let first_use = self.lives.next_use(current.node, position);
        match best {
            Some((next_use, blocked, Reverse(reg))) if next_use > first_use => {
                self.evict(reg, current);
                self.assign(current, reg, blocked);
            }
            _ if first_use > position => self.spill_from(current, position, position),
            _ => self.stuck.push((current.node, position)),
        }
    }

    /// Takes a register from the intervals that hold it.
    fn evict(&mut self, reg: Reg, current: Interval) {
        let position = current.from;
        if let Some(at) = self.active.iter().position(|(_, other)| other.reg == reg) {
            let (_, victim) = self.active.swap_remove(at);
            let idle_since = self
                .lives
                .last_use(victim.node, position)
                .map_or(victim.from, |last| victim.from.max(last + 1));
            self.spill_from(victim, self.lives.out_of_loops(idle_since, position), position);
        }
        for at in 0..self.inactive.len() {
            let (wakes, other) = self.inactive[at];
            if other.reg == reg && self.next_intersection(current, (wakes, other)).is_some() {
                self.inactive[at].1.to = wakes;
                self.spill_from(other, wakes, position);
            }
        }
    }

    /// Gives `current` a register that it must leave by `limit`.
    fn assign(&mut self, mut current: Interval, reg: Reg, limit: u32) {
        self.trace.emit_at(current.from, || Event::Assign { node: current.node, base: reg });
        self.bases[current.node.index()] = Some(reg);
        self.set_segment(current.node, current.from, Location::Register(reg));
        if limit < current.to
            && self.lives.next_live(current.node, limit).is_some_and(|live| live < current.to)
        {
            // Another register can take over only between instructions. Memory can at any time.
            let boundary = Position::read(Position::inst(limit));
            let end = if boundary > current.from { boundary } else { limit };
            if end == boundary {
                self.split(current, end)
            } else {
                self.spill_from(current, end, current.from)
            }
            current.to = end;
        }
        let range_end = self.lives.ranges_from(current.node, current.from).0.end;
        self.active.push((range_end.min(current.to), Interval { reg, ..current }));
    }

    /// Hands the rest of an interval, from `position` on, back to the scan.
    fn split(&mut self, interval: Interval, position: u32) {
        if let Some(from) = self.lives.next_live(interval.node, position).filter(|&from| from < interval.to) {
            self.trace.emit_at(from, || Event::Split { node: interval.node, inst: self.round.inst_at(from) });
            self.unhandled.push(Interval { from, ..interval });
        }
    }

    /// Keeps an interval in memory from `position` until it next needs a register, after `now`.
    fn spill_from(&mut self, interval: Interval, position: u32, now: u32) {
        let Some(start) = self.lives.next_live(interval.node, position).filter(|&start| start < interval.to)
        else {
            return;
        };
        let next_use = self.lives.next_use(interval.node, start);
        if next_use > start {
            self.trace.emit_at(start, || Event::Spill {
                node: interval.node,
                cause: Cause::NextUse { inst: self.round.inst_at(now) },
            });
            self.set_segment(interval.node, start, IN_MEMORY);
        }
        if next_use < interval.to {
            self.split(interval, self.lives.out_of_loops(start.max(now) + 1, next_use));
        }
    }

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
