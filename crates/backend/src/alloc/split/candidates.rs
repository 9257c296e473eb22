//! The scan's decisions as a chooser sees them: a register for the current interval, or a victim.

use cranelift_entity::EntityRef;
use regscope_ir::Reg;
use regscope_ir::decision::NodeId;

use super::unhandled::Interval;
use super::{NEVER, Scan};
use crate::alloc::choice::{Act, Decision, Illegal};
use crate::analysis::Range;

impl Scan<'_> {
    /// Returns false if the chooser leaves the interval to the scan.
    pub(super) fn follow_chooser(&mut self, current: Interval) -> bool {
        match self.trace.choose(self.decision(current)) {
            Some(Act::Color(_, reg)) => self.assign(current, reg, self.free_until(current, reg)),
            Some(Act::Spill(own)) if own == current.node => {
                self.spill_from(current, current.from, current.from)
            }
            Some(Act::Spill(victim)) => {
                let reg = self.bases[victim.index()].expect("a victim has a register");
                self.evict(reg, current);
                self.assign(current, reg, self.blocked_from(current, reg));
            }
            _ => return false,
        }
        true
    }

    /// The intervals that have a register while `current` lives, each with the position from which.
    fn holders(&self, current: Interval) -> impl Iterator<Item = (u32, Interval)> + '_ {
        let waking = self
            .inactive
            .iter()
            .filter_map(move |&entry| Some((self.next_intersection(current, entry)?, entry.1)));
        self.active.iter().map(move |&(_, other)| (current.from, other)).chain(waking)
    }

    fn free_until(&self, current: Interval, reg: Reg) -> u32 {
        let held = self.holders(current).filter(|(_, other)| other.reg == reg).map(|(from, _)| from);
        held.fold(self.blocked_from(current, reg), u32::min)
    }

    /// A register must last to the interval's first use, or nothing would be gained.
    fn decision(&self, current: Interval) -> Decision {
        let first_use = self.lives.next_use(current.node, current.from);
        let lasts = |until: u32| until > first_use || until == NEVER;
        let holders = |reg: Reg| self.holders(current).filter(move |(_, other)| other.reg == reg);
        let registers = self.registers(current).iter().map(|&reg| {
            let held = holders(reg)
                .find(|&(from, _)| !lasts(from))
                .map(|(_, other)| Illegal::Held { by: other.node });
            (reg, held.or((!lasts(self.blocked_from(current, reg))).then_some(Illegal::Barred)))
        });
        let spill = |(_, victim): (u32, Interval)| {
            let is_idle =
                |(_, other): (u32, Interval)| self.lives.next_use(other.node, current.from) > first_use;
            let illegal = match self.registers(current).contains(&victim.reg)
                && self.blocked_from(current, victim.reg) > first_use
            {
                true => (!holders(victim.reg).all(is_idle)).then_some(Illegal::NeededSooner),
                false => Some(Illegal::NoHelp),
            };
            (victim.node, illegal)
        };
        let own = (current.node, (first_use <= current.from).then_some(Illegal::NeededNow));
        let ranges = |node: NodeId| self.lives.ranges_ending_after(node, current.from);
        let overlaps = |&node: &NodeId| {
            !self.lives.is_rigid(node) && Range::first_overlap(ranges(node), ranges(current.node)).is_some()
        };
        let rivals = NodeId::all(self.round.nodes.len()).filter(overlaps).collect();
        Decision::placing(current.node, registers, self.holders(current).map(spill).chain([own]), rivals)
    }
}
