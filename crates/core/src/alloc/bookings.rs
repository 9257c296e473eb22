//! Which register is taken when: the book that the interval allocators keep.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::round::{Node, NodeId, Round};
use super::{Cause, Event, Outcome, Trace};
use crate::analysis::Range;
use crate::ir::Var;
use crate::target::Reg;

/// When the machine itself needs each register: as a named register, or to be clobbered by a call.
pub struct Fixed<'a> {
    named: Vec<Vec<Range>>,
    is_clobbered: Vec<bool>,
    calls: &'a [Range],
}

impl<'a> Fixed<'a> {
    /// The nodes that have `bases` count as named registers.
    pub fn new(round: &'a Round, bases: &[Option<Reg>]) -> Self {
        let count = round.machine.target.register_count();
        let mut named = vec![Vec::new(); count];
        for (var, seat) in round.seats.iter() {
            if let Some(reg) = seat.and_then(|seat| seat.register(bases)) {
                named[reg.index()].extend_from_slice(round.intervals.ranges(var));
            }
        }
        for ranges in named.iter_mut().filter(|ranges| ranges.len() > 1) {
            ranges.sort_unstable_by_key(|range: &Range| range.start);
            ranges.dedup_by(|next, last| {
                next.start <= last.end && {
                    *last = last.hull(*next);
                    true
                }
            });
        }
        let is_clobbered = (0..count)
            .map(|reg| !round.calls.is_empty() && round.machine.is_clobbered_by_calls(Reg(reg as u16)))
            .collect();
        Fixed { named, is_clobbered, calls: &round.calls }
    }

    /// The first position of `ranges` at which the machine needs the register.
    pub fn first_conflict(&self, reg: Reg, ranges: &[Range]) -> Option<u32> {
        let call = self.is_clobbered[reg.index()].then(|| Range::first_overlap(ranges, self.calls)).flatten();
        call.into_iter().chain(Range::first_overlap(ranges, &self.named[reg.index()])).min()
    }
}

pub struct Bookings<'a> {
    round: &'a Round<'a>,
    fixed: Fixed<'a>,
    pub hulls: SecondaryMap<Var, Option<Range>>,
    /// Per register, in rising order.
    taken: Vec<Vec<(Range, NodeId)>>,
    pub bases: Vec<Option<Reg>>,
    given_up: Vec<(NodeId, Cause)>,
}

impl<'a> Bookings<'a> {
    pub fn new(round: &'a Round) -> Self {
        let taken = vec![Vec::new(); round.machine.target.register_count()];
        let bases = vec![None; round.nodes.len()];
        Bookings {
            round,
            fixed: Fixed::new(round, &bases),
            hulls: round.hulls(),
            taken,
            bases,
            given_up: Vec::new(),
        }
    }

    pub fn node(&self, id: NodeId) -> &'a Node {
        &self.round.nodes[id as usize]
    }

    /// Each register that a node would take from `base` on, and when.
    pub fn needs(&self, id: NodeId, base: Reg) -> impl Iterator<Item = (Reg, Range)> + '_ {
        self.node(id)
            .members
            .iter()
            .enumerate()
            .filter_map(move |(offset, &var)| Some((base.plus(offset), self.hulls[var]?)))
    }

    /// From the first start of a node's members to their last end.
    pub fn interval(&self, id: NodeId) -> Range {
        self.needs(id, Reg(0)).map(|need| need.1).reduce(Range::hull).unwrap_or_default()
    }

    fn overlapping(&self, reg: Reg, range: Range) -> impl Iterator<Item = NodeId> + '_ {
        let taken = &self.taken[reg.index()];
        // A scan asks about the end of the list, so look there before searching.
        let first = match taken[..] {
            [.., (last, _)] if last.end <= range.start => taken.len(),
            [.., (earlier, _), _] if earlier.end <= range.start => taken.len() - 1,
            _ => taken.partition_point(|(other, _)| other.end <= range.start),
        };
        taken[first..].iter().take_while(move |(other, _)| other.start < range.end).map(|booking| booking.1)
    }

    /// Whether the machine leaves the run alone while the node lives.
    pub fn is_allowed(&self, id: NodeId, base: Reg) -> bool {
        self.needs(id, base).all(|(reg, range)| self.fixed.first_conflict(reg, &[range]).is_none())
    }

    pub fn is_free(&self, id: NodeId, base: Reg) -> bool {
        self.needs(id, base).all(|(reg, range)| self.overlapping(reg, range).next().is_none())
            && self.is_allowed(id, base)
    }

    /// Whether no node has ever been given a register of the run.
    pub fn is_untouched(&self, id: NodeId, base: Reg) -> bool {
        (0..self.node(id).width()).all(|offset| self.taken[base.index() + offset].is_empty())
    }

    pub fn book(&mut self, id: NodeId, base: Reg, trace: &mut Trace) {
        trace.emit(|| Event::Assign { node: id, base });
        self.bases[id as usize] = Some(base);
        for (reg, range) in self.needs(id, base).collect::<SmallVec<[_; 4]>>() {
            let taken = &mut self.taken[reg.index()];
            let at =
                taken.iter().rposition(|(other, _)| other.start < range.start).map_or(0, |before| before + 1);
            taken.insert(at, (range, id));
        }
    }

    pub fn give_up(&mut self, id: NodeId, cause: Cause, trace: &mut Trace) {
        trace.emit(|| Event::GiveUp { node: id, cause });
        if let Some(base) = self.bases[id as usize].take() {
            for (reg, _) in self.needs(id, base).collect::<SmallVec<[_; 4]>>() {
                let taken = &mut self.taken[reg.index()];
                if let Some(at) = taken.iter().rposition(|booking| booking.1 == id) {
                    taken.remove(at);
                }
            }
        }
        self.given_up.push((id, cause));
    }

    /// The run that is best cleared for a node, and the nodes in it: those that can be spilled, of
    /// which the first to end ends last. Among equals it is the fewest and the oldest.
    pub fn best_eviction(&self, id: NodeId) -> Option<(Reg, SmallVec<[NodeId; 4]>)> {
        let clearance = |base: Reg| {
            let mut victims: SmallVec<[NodeId; 4]> =
                self.needs(id, base).flat_map(|(reg, range)| self.overlapping(reg, range)).collect();
            victims.sort_unstable();
            victims.dedup();
            (victims.iter().all(|&victim| self.node(victim).can_spill()) && self.is_allowed(id, base))
                .then_some((base, victims))
        };
        let rank = |(_, victims): &(Reg, SmallVec<[NodeId; 4]>)| {
            let first_to_end = victims
                .iter()
                .map(|&victim| self.interval(victim))
                .min_by_key(|range| range.end)
                .unwrap_or_default();
            (std::cmp::Reverse(first_to_end.last_inst()), victims.len(), first_to_end.start)
        };
        self.round.bases(self.node(id)).filter_map(clearance).min_by_key(rank)
    }

    /// Gives a node the first of its `wishes` or else any run that is free. A temporary may evict.
    pub fn place_anywhere(&mut self, id: NodeId, wishes: &[Reg], trace: &mut Trace) {
        let (node, inst) = (self.node(id), self.round.inst_at(self.interval(id).start));
        let wished = wishes.iter().copied().filter(|&base| self.round.admits(node, base));
        let gap = wished.chain(self.round.bases(node)).find(|&base| self.is_free(id, base));
        match gap
            .map(|base| (base, SmallVec::new()))
            .or_else(|| self.best_eviction(id).filter(|_| !node.can_spill()))
        {
            Some((base, victims)) => {
                victims.into_iter().for_each(|victim| self.give_up(victim, Cause::Evicted { inst }, trace));
                self.book(id, base, trace);
            }
            None => self.give_up(id, Cause::NoRoom { inst }, trace),
        }
    }

    pub fn has_given_up(&self) -> bool {
        !self.given_up.is_empty()
    }

    pub fn finish(self) -> Outcome {
        self.round.outcome(&self.bases, self.given_up)
    }
}
