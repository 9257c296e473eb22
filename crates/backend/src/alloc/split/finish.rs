//! The end of the splitting scan: slots for what went to memory, or the nodes to blame if it stuck.

use cranelift_entity::EntityRef;
use regscope_ir::Var;
use regscope_ir::decision::{Cause, NodeId};

use super::{IN_MEMORY, Scan};
use crate::alloc::remat::Recipes;
use crate::alloc::slots::Memory;
use crate::alloc::{Location, Outcome};
use crate::analysis::Range;

impl Scan<'_> {
    pub(super) fn finish(mut self, rigid: &[NodeId]) -> Outcome {
        let round = self.round;
        if !self.stuck.is_empty() {
            // What could not be split is to blame, if any of it is live there and can give way.
            let mut positions: Vec<Range> =
                self.stuck.iter().map(|&(_, position)| Range::at(position)).collect();
            positions.dedup();
            let file = |node: NodeId| round.machine.file_of(round.nodes[node.index()].class);
            let in_the_way = |&node: &NodeId| {
                let lives = round.nodes[node.index()].members.iter().map(|&var| round.intervals.ranges(var));
                let position = lives.filter_map(|ranges| Range::first_overlap(ranges, &positions)).min()?;
                (round.nodes[node.index()].can_spill && file(node) == 0).then_some((node, position))
            };
            let mut culprits: Vec<(NodeId, u32)> = rigid.iter().filter_map(in_the_way).collect();
            if culprits.is_empty() {
                culprits = self.stuck;
            }
            return Outcome::Spilled(
                culprits
                    .into_iter()
                    .map(|(node, position)| (node, Cause::Evicted { inst: round.inst_at(position) }))
                    .collect(),
            );
        }
        self.segments
            .values_mut()
            .filter(|segments| segments.len() > 1)
            .for_each(|segments| segments.dedup_by_key(|segment| segment.location));
        let function = round.function();
        let spilled: Vec<Var> = function
            .vars
            .keys()
            .filter(|&var| self.segments[var].iter().any(|segment| segment.location == IN_MEMORY))
            .collect();
        if !spilled.is_empty() {
            let recipes = Recipes::of(function, round.options);
            let memory = Memory::for_vars(function, &round.intervals, &spilled, &recipes, false);
            let first_slot = function.slot_count();
            for var in spilled {
                let home = memory.homes[var]
                    .and_then(|home| home.slot())
                    .map_or(Location::Constant, |slot| Location::Slot(first_slot + slot));
                self.segments[var]
                    .iter_mut()
                    .filter(|segment| segment.location == IN_MEMORY)
                    .for_each(|segment| segment.location = home);
            }
        }
        Outcome::Placed(self.segments)
    }
}
