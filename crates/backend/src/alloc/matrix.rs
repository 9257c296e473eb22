//! Which register is taken when: the book that the interval allocators keep.

use std::cmp::Reverse;

use cranelift_entity::EntityRef;
use regscope_ir::Reg;
use regscope_ir::decision::{Cause, NodeId};
use regscope_ir::order::Order;
use smallvec::SmallVec;

use super::round::{Node, Round};
use super::{Event, Outcome, Trace};
use crate::analysis::Range;

/// Room for this many spares most registers' lists from growing.
const USUAL_ENTRIES: usize = 64;

/// When the machine itself needs each register: as a named register, or to be clobbered by a call.
pub struct Fixed<'a> {
    /// Both reach only as far as the last register that has an entry.
    named: Vec<Vec<Range>>,
    is_clobbered: Vec<bool>,
    calls: &'a [Range],
}

impl<'a> Fixed<'a> {
    /// The nodes that have `bases` count as named registers.
    pub fn new(round: &'a Round, bases: &[Option<Reg>]) -> Self {
        let mut named: Vec<Vec<Range>> = Vec::new();
        for (var, binding) in round.bindings.iter() {
            if let Some(reg) = binding.and_then(|binding| binding.register(bases)) {
                named.resize_with(named.len().max(reg.index() + 1), Vec::new);
                named[reg.index()].extend_from_slice(round.intervals.ranges(var));
            }
        }
        for ranges in named.iter_mut().filter(|ranges| ranges.len() > 1) {
            ranges.order_by_number(|range: &Range| range.start);
            ranges.dedup_by(|next, last| {
                next.start <= last.end && {
                    *last = last.hull(*next);
                    true
                }
            });
        }
        let count = if round.calls.is_empty() { 0 } else { round.register_limit() as u16 };
        let is_clobbered = (0..count).map(|reg| round.machine.is_clobbered_by_calls(Reg(reg))).collect();
        Fixed { named, is_clobbered, calls: &round.calls }
    }

    /// A quick test that spares most registers the search.
    pub fn may_need(&self, reg: Reg) -> bool {
        reg.index() < self.named.len().max(self.is_clobbered.len())
    }

    /// The first position of `ranges` at which the machine needs the register.
    #[inline(never)]
    pub fn first_conflict(&self, reg: Reg, ranges: &[Range]) -> Option<u32> {
        let calls = if self.is_clobbered.get(reg.index()) == Some(&true) { self.calls } else { &[] };
        let named = self.named.get(reg.index()).and_then(|named| Range::first_overlap(ranges, named));
        Range::first_overlap(ranges, calls).into_iter().chain(named).min()
    }
}

pub struct RegMatrix<'a> {
    round: &'a Round<'a>,
    fixed: Fixed<'a>,
    /// Per node, from the first start of its members to their last end.
    intervals: Vec<Range>,
    /// Per register, in rising order.
    taken: Vec<Vec<(Range, NodeId)>>,
    /// The range of each register's last entry, which is all that a scan mostly asks about.
    latest: Vec<Range>,
    pub bases: Vec<Option<Reg>>,
    spilled: Vec<(NodeId, Cause)>,
}

impl<'a> RegMatrix<'a> {
    pub fn new(round: &'a Round) -> Self {
        let registers = round.register_limit();
        let interval = |node: &Node| {
            node.members.iter().filter_map(|&var| round.hull(var)).reduce(Range::hull).unwrap_or_default()
        };
        let bases = vec![None; round.nodes.len()];
        RegMatrix {
            round,
            fixed: Fixed::new(round, &bases),
            intervals: round.nodes.iter().map(interval).collect(),
            taken: vec![Vec::new(); registers],
            latest: vec![Range::default(); registers],
            bases,
            spilled: Vec::new(),
        }
    }

    pub fn node(&self, id: NodeId) -> &'a Node {
        &self.round.nodes[id.index()]
    }

    /// When a node needs the register at an offset from its first.
    #[inline]
    fn need(&self, id: NodeId, offset: usize) -> Option<Range> {
        match &self.node(id).members[..] {
            [_] => Some(self.interval(id)),
            members => self.round.hull(members[offset]),
        }
    }

    /// Each register that a node would take from `base` on, and when.
    pub fn needs(&self, id: NodeId, base: Reg) -> impl Iterator<Item = (Reg, Range)> + '_ {
        (0..self.node(id).width()).filter_map(move |offset| Some((base.plus(offset), self.need(id, offset)?)))
    }

    pub fn interval(&self, id: NodeId) -> Range {
        self.intervals[id.index()]
    }

    /// The nodes that hold some of the run while the node would.
    pub fn in_the_way(&self, id: NodeId, base: Reg) -> impl Iterator<Item = NodeId> + '_ {
        self.needs(id, base).flat_map(|(reg, range)| self.overlapping(reg, range))
    }

    fn overlapping(&self, reg: Reg, range: Range) -> impl Iterator<Item = NodeId> + '_ {
        let taken = &self.taken[reg.index()];
        // A scan asks about the end of the list, so look there before searching.
        let first = match taken[..] {
            [.., (last, _)] if last.end <= range.start => taken.len(),
            [.., (earlier, _), _] if earlier.end <= range.start => taken.len() - 1,
            _ => taken.partition_point(|(other, _)| other.end <= range.start),
        };
        taken[first..].iter().take_while(move |(other, _)| other.start < range.end).map(|entry| entry.1)
    }

    fn is_left_alone(&self, reg: Reg, range: Range) -> bool {
        !self.fixed.may_need(reg) || self.fixed.first_conflict(reg, &[range]).is_none()
    }

    /// Whether the machine leaves the run alone while the node lives.
    pub fn is_allowed(&self, id: NodeId, base: Reg) -> bool {
        self.needs(id, base).all(|(reg, range)| self.is_left_alone(reg, range))
    }

    /// Most registers are ruled out by their latest entry.
    #[inline]
    fn is_vacant(&self, reg: Reg, range: Range) -> bool {
        let latest = self.latest[reg.index()];
        let is_open = latest.end <= range.start || range.end <= latest.start && self.fits_gap(reg, range);
        is_open && self.is_left_alone(reg, range)
    }

    #[cold]
    fn fits_gap(&self, reg: Reg, range: Range) -> bool {
        self.overlapping(reg, range).next().is_none()
    }

    pub fn is_free(&self, id: NodeId, base: Reg) -> bool {
        self.needs(id, base).all(|(reg, range)| self.is_vacant(reg, range))
    }

    /// The lowest run that is free for a node and that `suits`.
    pub fn lowest_free(&self, id: NodeId, suits: impl Fn(Reg) -> bool) -> Option<Reg> {
        let (node, interval) = (self.node(id), self.interval(id));
        if node.width() == 1 {
            let mut registers = self.round.machine.registers(node.class).iter().copied();
            return registers.find(|&reg| self.is_vacant(reg, interval) && suits(reg));
        }
        self.round.bases(node).find(|&base| self.is_free(id, base) && suits(base))
    }

    /// Whether no node has ever been given a register of the run.
    pub fn is_untouched(&self, id: NodeId, base: Reg) -> bool {
        (0..self.node(id).width()).all(|offset| self.taken[base.index() + offset].is_empty())
    }

    pub fn assign(&mut self, id: NodeId, base: Reg, trace: &mut Trace) {
        trace.emit(|| Event::Assign { node: id, base });
        self.bases[id.index()] = Some(base);
        for offset in 0..self.node(id).width() {
            let Some(range) = self.need(id, offset) else { continue };
            let (taken, latest) =
                (&mut self.taken[base.index() + offset], &mut self.latest[base.index() + offset]);
            if latest.end <= range.start {
                if taken.capacity() == 0 {
                    taken.reserve(USUAL_ENTRIES);
                }
                taken.push((range, id));
                *latest = range;
            } else {
                taken.insert(taken.partition_point(|(other, _)| other.start < range.start), (range, id));
            }
        }
    }

    pub fn spill(&mut self, id: NodeId, cause: Cause, trace: &mut Trace) {
        trace.emit(|| Event::Spill { node: id, cause });
        if let Some(base) = self.bases[id.index()].take() {
            for offset in 0..self.node(id).width() {
                if self.need(id, offset).is_none() {
                    continue;
                }
                let reg = base.index() + offset;
                let taken = &mut self.taken[reg];
                if let Some(at) = taken.iter().rposition(|entry| entry.1 == id) {
                    taken.remove(at);
                }
                self.latest[reg] = taken.last().map_or(Range::default(), |entry| entry.0);
            }
        }
        self.spilled.push((id, cause));
    }

    /// The run that is best cleared for a node, and the nodes in it: those that can be spilled, of
    /// which the first to end ends last. Among equals it is the fewest and the oldest.
    pub fn best_eviction(&self, id: NodeId) -> Option<(Reg, SmallVec<[NodeId; 4]>)> {
        let mut best = None;
        let mut victims = SmallVec::<[NodeId; 4]>::new();
        for base in self.round.bases(self.node(id)) {
            if !(self.find_victims(id, base, &mut victims) && self.is_allowed(id, base)) {
                continue;
            }
            let intervals = victims.iter().map(|&victim| self.interval(victim));
            let first_to_end = intervals.min_by_key(|range| range.end).unwrap_or_default();
            let rank = (Reverse(first_to_end.last_inst()), victims.len(), first_to_end.start);
            if best.is_none_or(|(best, _)| rank < best) {
                best = Some((rank, base));
            }
        }
        let (_, base) = best?;
        self.find_victims(id, base, &mut victims);
        Some((base, victims))
    }

    /// Sets `victims` to the nodes in the way of a run, unless one of them cannot be spilled.
    #[inline]
    fn find_victims(&self, id: NodeId, base: Reg, victims: &mut SmallVec<[NodeId; 4]>) -> bool {
        victims.clear();
        for (reg, range) in self.needs(id, base) {
            for victim in self.overlapping(reg, range) {
                if !self.node(victim).can_spill {
                    return false;
                }
                victims.push(victim);
            }
        }
        if victims.len() > 1 {
            victims.order();
            victims.dedup();
        }
        true
    }

    /// Gives a node the first of its `hints` or else any run that is free. A temporary may evict.
    pub fn place_anywhere(&mut self, id: NodeId, hints: &[Reg], trace: &mut Trace) {
        let (node, inst) = (self.node(id), self.round.inst_at(self.interval(id).start));
        let hinted =
            hints.iter().copied().find(|&base| self.round.admits(node, base) && self.is_free(id, base));
        let gap = hinted.or_else(|| self.lowest_free(id, |_| true));
        match gap
            .map(|base| (base, SmallVec::new()))
            .or_else(|| if node.can_spill { None } else { self.best_eviction(id) })
        {
            Some((base, victims)) => {
                victims.into_iter().for_each(|victim| self.spill(victim, Cause::Evicted { inst }, trace));
                self.assign(id, base, trace);
            }
            None => self.spill(id, Cause::NoRoom { inst }, trace),
        }
    }

    pub fn has_spilled(&self) -> bool {
        !self.spilled.is_empty()
    }

    pub fn finish(self) -> Outcome {
        self.round.outcome(&self.bases, self.spilled)
    }
}
