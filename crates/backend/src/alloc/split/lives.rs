//! What the splitting scan asks about a node: where it is live, and where it needs a register.

use cranelift_entity::EntityRef;
use regscope_ir::decision::NodeId;
use regscope_ir::{Op, Var};

use super::NEVER;
use crate::alloc::round::{Binding, Round};
use crate::analysis::{Lists, Position, Range};

pub struct Lives<'a> {
    round: &'a Round<'a>,
    /// Per node, in rising order.
    uses: Lists<NodeId, u32>,
    /// Per node, the ranges of its first member.
    ranges: Vec<&'a [Range]>,
    is_tied: Vec<bool>,
}

impl<'a> Lives<'a> {
    pub fn of(round: &'a Round<'a>) -> Self {
        let body = &round.function().body;
        let (mut uses, mut is_tied) = (Vec::with_capacity(3 * body.len()), vec![false; round.nodes.len()]);
        let node_of =
            |var: Var| if let Some(Binding::Node(node, _)) = round.bindings[var] { Some(node) } else { None };
        // The entry's inputs and results may be in slots; the convention's are named registers.
        for (at, inst) in body.iter().enumerate().filter(|(_, inst)| !matches!(inst.op, Op::Params | Op::Ret))
        {
            let sources = || inst.arg_vars().filter_map(node_of);
            sources().for_each(|node| uses.push((node, Position::read(at))));
            if round.interference.is_early_clobber(inst) {
                sources().for_each(|node| uses.push((node, Position::write(at))));
            }
            for node in inst.def_vars().filter_map(node_of) {
                uses.push((node, Position::write(at)));
                is_tied[node.index()] |= inst.tied_arg().is_some();
            }
        }
        let ranges = round.nodes.iter().map(|node| round.intervals.ranges(node.members[0])).collect();
        Lives { round, uses: Lists::of(round.nodes.len(), &uses), ranges, is_tied }
    }

    pub fn is_rigid(&self, id: NodeId) -> bool {
        let node = &self.round.nodes[id.index()];
        node.width() > 1
            || !node.can_spill
            || self.is_tied[id.index()]
            || self.round.machine.is_per_wave(node.class)
    }

    pub fn var(&self, node: NodeId) -> Var {
        self.round.nodes[node.index()].members[0]
    }

    pub fn ranges_ending_after(&self, node: NodeId, position: u32) -> &'a [Range] {
        let ranges = self.ranges[node.index()];
        match ranges {
            [first, ..] if position < first.end => ranges,
            _ => &ranges[ranges.partition_point(|range| range.end <= position)..],
        }
    }

    /// The rest of the range that holds `position`, and the ranges after it.
    pub fn ranges_from(&self, node: NodeId, position: u32) -> (Range, &'a [Range]) {
        let ranges = self.ranges_ending_after(node, position);
        (Range { start: position, end: ranges[0].end }, &ranges[1..])
    }

    pub fn next_live(&self, node: NodeId, position: u32) -> Option<u32> {
        self.ranges_ending_after(node, position).first().map(|range| range.start.max(position))
    }

    pub fn next_use(&self, node: NodeId, position: u32) -> u32 {
        let uses = self.uses.get(node);
        uses.get(uses.partition_point(|&used| used < position)).copied().unwrap_or(NEVER)
    }

    pub fn last_use(&self, node: NodeId, before: u32) -> Option<u32> {
        let uses = self.uses.get(node);
        uses[..uses.partition_point(|&used| used < before)].last().copied()
    }

    /// When a node must be out of a register that is taken at `position`. A source that is read late
    /// cannot leave in the middle of its instruction.
    pub fn leave_by(&self, node: NodeId, position: u32) -> u32 {
        let inst = Position::inst(position);
        let is_read_late = self.next_use(node, position) == Position::write(inst)
            && self.next_live(node, Position::clobber(inst)) == Some(Position::clobber(inst));
        if is_read_late { Position::read(inst) } else { position }
    }

    /// The best place from `earliest` to `latest` for a move: before the outermost loop round
    /// `latest` that starts in that stretch, or else `latest` itself.
    pub fn out_of_loops(&self, earliest: u32, latest: u32) -> u32 {
        let flow = &*self.round.flow;
        if flow.loops.loops.is_empty() {
            return latest;
        }
        let innermost = flow.loops.innermost(flow.cfg.block_of(Position::inst(latest)));
        let around =
            std::iter::successors(innermost, |inner| inner.parent.map(|parent| &flow.loops.loops[parent]));
        around
            .map(|outer| Position::read(outer.insts.start))
            .take_while(|&start| start >= earliest)
            .last()
            .unwrap_or(latest)
    }
}
