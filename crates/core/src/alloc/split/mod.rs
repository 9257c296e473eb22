//! Linear scan with lifetime holes and interval splitting, after Wimmer and Mössenböck, "Optimized
//! Interval Splitting in a Linear Scan Register Allocator" (2005).
//!
//! A value may change its place between instructions; `emit` adds the moves and resolves the edges.
//! The paper has no tuples, ties or per-wave registers. Those nodes cannot be split, so they are
//! placed first, and the scan sees them as fixed intervals.

mod lives;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::SmallVec;

use self::lives::Lives;
use super::bookings::{Bookings, Fixed};
use super::round::{NodeId, Round, Seat, hinted};
use super::slots::{Memory, constants};
use super::{Cause, Event, Location, Outcome, Piece, Pieces, Trace};
use crate::analysis::{Position, Range};
use crate::ir::Var;
use crate::target::Reg;

/// Stands for a variable's memory until slots are handed out.
const IN_MEMORY: Location = Location::Slot(0);
const NEVER: u32 = u32::MAX;

pub fn allocate(round: &Round, trace: &mut Trace) -> Outcome {
    let lives = Lives::of(round);
    let partners = round.partners();
    let (mut rigid, splittable): (Vec<NodeId>, Vec<NodeId>) =
        (0..round.nodes.len() as NodeId).partition(|&node| lives.is_rigid(node));
    let mut bookings = Bookings::new(round);
    rigid.sort_by_cached_key(|&node| bookings.interval(node).start);
    for &node in &rigid {
        let wishes: SmallVec<[Reg; 2]> = hinted(&partners[node as usize], &bookings.bases).collect();
        bookings.place_anywhere(node, &wishes, trace);
    }
    if bookings.has_given_up() {
        return bookings.finish();
    }

    let bases = bookings.bases.clone();
    let Outcome::Placed(pieces) = bookings.finish() else { unreachable!("nothing was given up") };
    let whole = |&node: &NodeId| {
        Some(Reverse(Interval {
            from: round.intervals.hull(lives.var(node))?.start,
            node,
            to: NEVER,
            reg: Reg(0),
        }))
    };
    let mut scan = Scan {
        unhandled: splittable.iter().filter_map(whole).collect(),
        fixed: Fixed::new(round, &bases),
        until: vec![0; round.machine.target.register_count()],
        active: Vec::new(),
        inactive: Vec::new(),
        stuck: Vec::new(),
        round,
        trace,
        lives,
        partners,
        bases,
        pieces,
    };
    while let Some(Reverse(current)) = scan.unhandled.pop() {
        scan.advance_to(current.from);
        if !scan.try_allocate_free_register(current) {
            scan.allocate_blocked_register(current);
        }
    }
    scan.finish(&rigid)
}

/// The part of a variable's life from one position up to another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Interval {
    from: u32,
    node: NodeId,
    to: u32,
    reg: Reg,
}

struct Scan<'a> {
    round: &'a Round<'a>,
    trace: &'a mut Trace,
    lives: Lives<'a>,
    fixed: Fixed<'a>,
    partners: Vec<SmallVec<[(u8, Seat); 2]>>,
    /// The register that each node had last.
    bases: Vec<Option<Reg>>,
    pieces: Pieces,
    unhandled: BinaryHeap<Reverse<Interval>>,
    active: Vec<Interval>,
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
        active.extend(inactive.extract_if(.., |(wakes, _)| *wakes <= position).map(|entry| entry.1));
        active.retain(|&interval| {
            match lives.next_live(interval.node, position).filter(|&live| live < interval.to) {
                Some(live) if live == position => true,
                Some(wakes) => {
                    inactive.push((wakes, interval));
                    false
                }
                None => {
                    trace.emit(|| Event::Expire { node: interval.node, reg: interval.reg });
                    false
                }
            }
        });
    }

    /// The first position from which the machine needs a register that `current` would hold.
    fn blocked_from(&self, current: Interval, reg: Reg) -> u32 {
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
        self.round.machine.registers(self.round.nodes[current.node as usize].class)
    }

    fn try_allocate_free_register(&mut self, current: Interval) -> bool {
        let mut until = std::mem::take(&mut self.until);
        self.registers(current).iter().for_each(|reg| until[reg.index()] = NEVER);
        self.active.iter().for_each(|other| until[other.reg.index()] = 0);
        for &entry in &self.inactive {
            let free = &mut until[entry.1.reg.index()];
            if entry.0 < *free
                && let Some(position) = self.next_intersection(current, entry)
            {
                *free = position.min(*free);
            }
        }
        let node = &self.round.nodes[current.node as usize];
        let own_last = self.bases[current.node as usize].filter(|_| self.round.options.hints);
        let hints = own_last.into_iter().chain(hinted(&self.partners[current.node as usize], &self.bases));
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
        self.registers(current).iter().for_each(|reg| until[reg.index()] = NEVER);
        let in_the_way = self
            .inactive
            .iter()
            .filter(|&&entry| self.next_intersection(current, entry).is_some())
            .map(|entry| &entry.1);
        for other in self.active.iter().chain(in_the_way) {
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
        if let Some(at) = self.active.iter().position(|other| other.reg == reg) {
            let victim = self.active.swap_remove(at);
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
        self.trace.emit(|| Event::Assign { node: current.node, base: reg });
        self.bases[current.node as usize] = Some(reg);
        self.set_piece(current.node, current.from, Location::Register(reg));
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
        self.active.push(Interval { reg, ..current });
    }

    /// Hands the rest of an interval, from `position` on, back to the scan.
    fn split(&mut self, interval: Interval, position: u32) {
        if let Some(from) = self.lives.next_live(interval.node, position).filter(|&from| from < interval.to) {
            self.trace.emit(|| Event::Split { node: interval.node, inst: self.round.inst_at(from) });
            self.unhandled.push(Reverse(Interval { from, ..interval }));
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
            self.trace.emit(|| Event::GiveUp {
                node: interval.node,
                cause: Cause::NextUse { inst: self.round.inst_at(now) },
            });
            self.set_piece(interval.node, start, IN_MEMORY);
        }
        if next_use < interval.to {
            self.split(interval, self.lives.out_of_loops(start.max(now) + 1, next_use));
        }
    }

    fn set_piece(&mut self, node: NodeId, from: u32, location: Location) {
        let pieces = &mut self.pieces[self.lives.var(node)];
        match pieces.binary_search_by_key(&from, |piece| piece.from) {
            Ok(at) => pieces[at].location = location,
            Err(at) => pieces.insert(at, Piece { from, location }),
        }
    }

    fn finish(mut self, rigid: &[NodeId]) -> Outcome {
        let round = self.round;
        if !self.stuck.is_empty() {
            // What could not be split is to blame, if any of it is live there and can give way.
            let mut positions: Vec<Range> =
                self.stuck.iter().map(|&(_, position)| Range::at(position)).collect();
            positions.dedup();
            let file = |node: NodeId| round.machine.file_of(round.nodes[node as usize].class);
            let in_the_way = |&node: &NodeId| {
                let lives = round.nodes[node as usize].members.iter().map(|&var| round.intervals.ranges(var));
                let position = lives.filter_map(|ranges| Range::first_overlap(ranges, &positions)).min()?;
                (round.nodes[node as usize].can_spill() && file(node) == 0).then_some((node, position))
            };
            let mut culprits: Vec<(NodeId, u32)> = rigid.iter().filter_map(in_the_way).collect();
            if culprits.is_empty() {
                culprits = self.stuck;
            }
            return Outcome::GaveUp(
                culprits
                    .into_iter()
                    .map(|(node, position)| (node, Cause::Evicted { inst: round.inst_at(position) }))
                    .collect(),
            );
        }
        self.pieces.values_mut().for_each(|pieces| pieces.dedup_by_key(|piece| piece.location));
        let function = round.function();
        let spilled: Vec<Var> = function
            .vars
            .keys()
            .filter(|&var| self.pieces[var].iter().any(|piece| piece.location == IN_MEMORY))
            .collect();
        if !spilled.is_empty() {
            let constants = if round.options.remat { constants(function) } else { Default::default() };
            let memory = Memory::for_vars(function, &round.intervals, &spilled, &constants, false);
            let first_slot = function.slot_count();
            for var in spilled {
                let home = memory.homes[var]
                    .and_then(|home| home.slot())
                    .map_or(Location::Constant, |slot| Location::Slot(first_slot + slot));
                self.pieces[var]
                    .iter_mut()
                    .filter(|piece| piece.location == IN_MEMORY)
                    .for_each(|piece| piece.location = home);
            }
        }
        Outcome::Placed(self.pieces)
    }
}
