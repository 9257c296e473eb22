//! The end of the splitting scan: slots for what went to memory, or the nodes to spill if it got stuck.

use regscope_ir::Var;
use regscope_ir::decision::{Cause, NodeId};

use super::{IN_MEMORY, Scan};
use crate::alloc::remat::Recipes;
use crate::alloc::slots::Memory;
use crate::alloc::{Location, Outcome};
use crate::analysis::Range;

impl Scan<'_> {
    pub(super) fn finish(mut self, rigid: &[NodeId]) -> Outcome {
        if !self.stuck.is_empty() {
            let evicted = |(node, position)| (node, Cause::Evicted { inst: self.round.inst_at(position) });
            return Outcome::Spilled(self.culprits(rigid).into_iter().map(evicted).collect());
        }
        // Parts that follow each other in one place are one segment.
        for segments in self.segments.values_mut().filter(|segments| segments.len() > 1) {
            segments.dedup_by_key(|segment| segment.location);
        }
        self.assign_slots();
        Outcome::Placed(self.segments)
    }

    /// The scan can evict anything but rigid nodes. So the culprits are those of the main file that are
    /// live where it got stuck and can be spilled. If there are none, the stuck nodes themselves must go.
    fn culprits(&self, rigid: &[NodeId]) -> Vec<(NodeId, u32)> {
        let round = self.round;
        let mut positions: Vec<Range> = self.stuck.iter().map(|&(_, position)| Range::at(position)).collect();
        positions.dedup();
        let mut culprits = Vec::new();
        for &id in rigid {
            let node = &round.nodes[id];
            let lives = node.members.iter().map(|&var| round.intervals.ranges(var));
            if node.can_spill
                && round.machine.file_of(node.class) == 0
                && let Some(position) =
                    lives.filter_map(|ranges| Range::first_overlap(ranges, &positions)).min()
            {
                culprits.push((id, position));
            }
        }
        if culprits.is_empty() { self.stuck.clone() } else { culprits }
    }

    /// Replaces [`IN_MEMORY`]. The new slots come after those of earlier rounds' spill code.
    fn assign_slots(&mut self) {
        let (round, function) = (self.round, self.round.function());
        let is_spilled = |&var: &Var| self.segments[var].iter().any(|segment| segment.location == IN_MEMORY);
        let spilled: Vec<Var> = function.vars.keys().filter(is_spilled).collect();
        if spilled.is_empty() {
            return;
        }
        let recipes = Recipes::of(function, round.options);
        let memory = Memory::for_vars(function, &round.intervals, &spilled, &recipes, false);
        let first_slot = function.slot_count();
        for var in spilled {
            let slot = memory.homes[var].and_then(|home| home.slot());
            let location = slot.map_or(Location::Constant, |slot| Location::Slot(first_slot + slot));
            for segment in &mut self.segments[var] {
                if segment.location == IN_MEMORY {
                    segment.location = location;
                }
            }
        }
    }
}
