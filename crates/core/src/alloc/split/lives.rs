//! What the splitting scan asks about a node: where it is live, and where it needs a register.

use smallvec::SmallVec;

use super::NEVER;
use crate::alloc::round::{NodeId, Round, Seat};
use crate::analysis::{Position, Range};
use crate::ir::{Op, Var};

pub struct Lives<'a> {
    round: &'a Round<'a>,
    /// Per node, in rising order.
    uses: Vec<SmallVec<[u32; 4]>>,
    is_tied: Vec<bool>,
}

impl<'a> Lives<'a> {
    pub fn of(round: &'a Round<'a>) -> Self {
        let mut lives = Lives {
            round,
            uses: vec![SmallVec::new(); round.nodes.len()],
            is_tied: vec![false; round.nodes.len()],
        };
        let node_of = |var: Var| {
            if let Some(Seat::Node(node, _)) = round.seats[var] { Some(node as usize) } else { None }
        };
        // The entry's inputs and results may be in slots; the convention's are named registers.
        for (at, inst) in round
            .function()
            .body
            .iter()
            .enumerate()
            .filter(|(_, inst)| !matches!(inst.op, Op::Params | Op::Ret))
        {
            inst.arg_vars().filter_map(node_of).for_each(|node| lives.uses[node].push(Position::read(at)));
            let late_args = inst.arg_vars().filter(|_| round.interference.reads_late(inst));
            for node in inst.def_vars().chain(late_args).filter_map(node_of) {
                lives.uses[node].push(Position::write(at));
            }
            inst.def_vars()
                .filter_map(node_of)
                .for_each(|node| lives.is_tied[node] |= inst.tied_arg().is_some());
        }
        lives
    }

    pub fn is_rigid(&self, id: NodeId) -> bool {
        let node = &self.round.nodes[id as usize];
        node.width() > 1
            || !node.can_spill()
            || self.is_tied[id as usize]
            || self.round.machine.is_per_wave(node.class)
    }

    pub fn var(&self, node: NodeId) -> Var {
        self.round.nodes[node as usize].members[0]
    }

    pub fn ranges_ending_after(&self, node: NodeId, position: u32) -> &'a [Range] {
        let ranges = self.round.intervals.ranges(self.var(node));
        &ranges[ranges.partition_point(|range| range.end <= position)..]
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
        let uses = &self.uses[node as usize];
        uses.get(uses.partition_point(|&used| used < position)).copied().unwrap_or(NEVER)
    }

    pub fn last_use(&self, node: NodeId, before: u32) -> Option<u32> {
        let uses = &self.uses[node as usize];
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
        let flow = &self.round.flow;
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
