//! The register matrix: which node has each register at each position, as in LLVM's `LiveRegMatrix`.
//!
//! Intervals have no holes here. `linear`, `merge` and `trivial` keep all their assignments in it, and
//! `split` those of the nodes that it cannot split. A scan nearly always asks about the end of a
//! register's list, so that case takes no search.

use std::cmp::Reverse;

use cranelift_entity::PrimaryMap;
use regscope_ir::Reg;
use regscope_ir::decision::{Cause, NodeId};
use regscope_ir::order::Order;
use smallvec::SmallVec;

use super::fixed::Fixed;
use super::node::{Bases, Placement};
use super::round::Round;
use super::{Event, Outcome, Trace};
use crate::analysis::Range;

/// A register's list starts with room for this many, which spares most from growing. It is a round number.
const USUAL_ENTRIES: usize = 64;

pub type Victims = SmallVec<[NodeId; 4]>;

pub struct RegMatrix<'a> {
    round: &'a Round<'a>,
    fixed: Fixed<'a>,
    intervals: PrimaryMap<NodeId, Range>,
    /// Per register, who has it when, in rising order.
    taken: Vec<Vec<(Range, NodeId)>>,
    /// The range of each list's last entry, side by side, so that looking for a free register is quick.
    latest: Vec<Range>,
    placement: Placement,
}

impl<'a> RegMatrix<'a> {
    pub fn new(round: &'a Round) -> Self {
        let (registers, placement) = (round.register_limit(), Placement::new(round.nodes.len()));
        RegMatrix {
            round,
            fixed: Fixed::new(round, &placement.bases),
            intervals: round.nodes.values().map(|node| round.interval(node)).collect(),
            taken: vec![Vec::new(); registers],
            latest: vec![Range::default(); registers],
            placement,
        }
    }

    pub fn bases(&self) -> &Bases {
        &self.placement.bases
    }

    /// From the first start of a node's members to their last end.
    pub fn interval(&self, id: NodeId) -> Range {
        self.intervals[id]
    }

    fn width(&self, id: NodeId) -> usize {
        self.round.nodes[id].width()
    }

    /// When a node needs the register at an offset from its base. Each member of a tuple needs its
    /// own only while it lives.
    #[inline]
    fn need(&self, id: NodeId, offset: usize) -> Option<Range> {
        match &self.round.nodes[id].members[..] {
            [_] => Some(self.interval(id)),
            members => self.round.hull(members[offset]),
        }
    }

    /// Each register that a node would take at `base`, and when.
    pub fn needs(&self, id: NodeId, base: Reg) -> impl Iterator<Item = (Reg, Range)> + '_ {
        (0..self.width(id)).filter_map(move |offset| Some((base.plus(offset), self.need(id, offset)?)))
    }

    /// The nodes that have a register while this one would need it.
    pub fn in_the_way(&self, id: NodeId, base: Reg) -> impl Iterator<Item = NodeId> + '_ {
        self.needs(id, base).flat_map(|(reg, range)| self.overlapping(reg, range))
    }

    fn overlapping(&self, reg: Reg, range: Range) -> impl Iterator<Item = NodeId> + '_ {
        let taken = &self.taken[reg.index()];
        // The first two arms are the search's answers for the end of the list.
        let first = match taken[..] {
            [.., (last, _)] if last.end <= range.start => taken.len(),
            [.., (earlier, _), _] if earlier.end <= range.start => taken.len() - 1,
            _ => taken.partition_point(|(other, _)| other.end <= range.start),
        };
        taken[first..].iter().take_while(move |(other, _)| other.start < range.end).map(|&(_, node)| node)
    }

    /// Whether a node at `base` would keep clear of precoloured registers and calls.
    pub fn avoids_fixed(&self, id: NodeId, base: Reg) -> bool {
        self.needs(id, base).all(|(reg, range)| self.fixed.is_free(reg, range))
    }

    /// A range after the latest entry is free, and one that overlaps it is not. Only one before it
    /// takes a search.
    #[inline]
    fn is_vacant(&self, reg: Reg, range: Range) -> bool {
        let latest = self.latest[reg.index()];
        let is_open = latest.end <= range.start || range.end <= latest.start && self.fits_gap(reg, range);
        is_open && self.fixed.is_free(reg, range)
    }

    #[cold]
    fn fits_gap(&self, reg: Reg, range: Range) -> bool {
        self.overlapping(reg, range).next().is_none()
    }

    /// `base` must suit the node's class and alignment.
    pub fn is_free(&self, id: NodeId, base: Reg) -> bool {
        self.needs(id, base).all(|(reg, range)| self.is_vacant(reg, range))
    }

    /// Whether any register, such as a hint, suits the node as its base and is free.
    pub fn can_take(&self, id: NodeId, base: Reg) -> bool {
        self.round.admits(&self.round.nodes[id], base) && self.is_free(id, base)
    }

    /// The lowest base that is free for a node and that `suits`.
    pub fn lowest_free(&self, id: NodeId, suits: impl Fn(Reg) -> bool) -> Option<Reg> {
        let (node, interval) = (&self.round.nodes[id], self.interval(id));
        // The same as below, without the loop over members.
        if node.width() == 1 {
            let mut registers = self.round.machine.registers(node.class).iter().copied();
            return registers.find(|&reg| self.is_vacant(reg, interval) && suits(reg));
        }
        self.round.bases(node).find(|&base| self.is_free(id, base) && suits(base))
    }

    /// Whether no node has, at any position, a register that this one would take.
    pub fn is_unused(&self, id: NodeId, base: Reg) -> bool {
        (0..self.width(id)).all(|offset| self.taken[base.index() + offset].is_empty())
    }

    pub fn assign(&mut self, id: NodeId, base: Reg, trace: &mut Trace) {
        trace.emit(|| Event::Assign { node: id, base });
        self.placement.bases[id] = Some(base);
        for offset in 0..self.width(id) {
            let Some(range) = self.need(id, offset) else { continue };
            let reg = base.index() + offset;
            let (taken, latest) = (&mut self.taken[reg], &mut self.latest[reg]);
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

    /// Leaves a node without registers. If it had some, they are free again for its whole interval.
    pub fn spill(&mut self, id: NodeId, cause: Cause, trace: &mut Trace) {
        trace.emit(|| Event::Spill { node: id, cause });
        self.placement.spilled.push((id, cause));
        let Some(base) = self.placement.bases[id].take() else { return };
        for offset in 0..self.width(id) {
            if self.need(id, offset).is_none() {
                continue;
            }
            let reg = base.index() + offset;
            let taken = &mut self.taken[reg];
            if let Some(at) = taken.iter().rposition(|&(_, node)| node == id) {
                taken.remove(at);
            }
            self.latest[reg] = taken.last().map_or(Range::default(), |&(range, _)| range);
        }
    }

    /// The base that is best cleared for a node, and the nodes to spill for that.
    ///
    /// With one victim to a register, this is linear scan's "the interval that ends last". Several
    /// victims count as the one that ends first. Ties go to fewer victims, and then to the older.
    pub fn best_eviction(&self, id: NodeId) -> Option<(Reg, Victims)> {
        let mut best = None;
        let mut victims = Victims::new();
        for base in self.round.bases(&self.round.nodes[id]) {
            if !(self.find_victims(id, base, &mut victims) && self.avoids_fixed(id, base)) {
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

    /// Sets `victims` to the nodes in the way. Returns false if one of them cannot be spilled.
    #[inline]
    fn find_victims(&self, id: NodeId, base: Reg, victims: &mut Victims) -> bool {
        victims.clear();
        for (reg, range) in self.needs(id, base) {
            for victim in self.overlapping(reg, range) {
                if !self.round.nodes[victim].can_spill {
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

    /// First fit: gives a node the first of its `hints` that is free, or else the lowest free base.
    /// Failing that, a temporary evicts others, and any other node is spilled.
    pub fn first_fit(&mut self, id: NodeId, hints: &[Reg], trace: &mut Trace) {
        let hinted = hints.iter().copied().find(|&base| self.can_take(id, base));
        if let Some(base) = hinted.or_else(|| self.lowest_free(id, |_| true)) {
            return self.assign(id, base, trace);
        }
        let inst = self.round.inst_at(self.interval(id).start);
        if !self.round.nodes[id].can_spill
            && let Some((base, victims)) = self.best_eviction(id)
        {
            for victim in victims {
                self.spill(victim, Cause::Evicted { inst }, trace);
            }
            self.assign(id, base, trace);
        } else {
            self.spill(id, Cause::NoRoom { inst }, trace);
        }
    }

    pub fn into_placement(self) -> Placement {
        self.placement
    }

    pub fn finish(self) -> Outcome {
        self.round.outcome(self.placement)
    }
}
