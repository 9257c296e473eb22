//! The scan's decisions as a chooser sees them: a register for the current interval, or a victim.

use regscope_ir::Reg;
use regscope_ir::decision::NodeId;

use super::unhandled::Interval;
use super::{NEVER, Scan};
use crate::alloc::choice::{Act, Decision, Illegal};
use crate::analysis::Range;

/// A node that has a register while the current interval lives.
#[derive(Clone, Copy)]
struct Holder {
    node: NodeId,
    reg: Reg,
    /// The position from which it is in the way.
    from: u32,
}

impl Scan<'_> {
    /// Returns false if the chooser leaves the interval to the scan.
    pub(super) fn follow_chooser(&mut self, current: Interval) -> bool {
        match self.trace.choose(self.decision(current)) {
            Some(Act::Color(_, reg)) => self.assign(current, reg, self.free_until(current, reg)),
            Some(Act::Spill(own)) if own == current.node => {
                self.spill_from(current, current.from, current.from)
            }
            Some(Act::Spill(victim)) => {
                let reg = self.last_registers[victim].expect("a victim has a register");
                self.evict(reg, current);
                self.assign(current, reg, self.block_pos(current, reg));
            }
            _ => return false,
        }
        true
    }

    fn holders(&self, current: Interval) -> impl Iterator<Item = Holder> + '_ {
        let active = self.active.iter().map(move |other| (other, current.from));
        let inactive = self
            .inactive
            .iter()
            .filter_map(move |other| Some((other, self.next_intersection(current, other)?)));
        active.chain(inactive).map(|(other, from)| Holder { node: other.interval.node, reg: other.reg, from })
    }

    fn free_until(&self, current: Interval, reg: Reg) -> u32 {
        let held = self.holders(current).filter(|holder| holder.reg == reg).map(|holder| holder.from);
        held.fold(self.block_pos(current, reg), u32::min)
    }

    /// A register must last to the interval's first use, or nothing would be gained.
    fn decision(&self, current: Interval) -> Decision {
        let first_use = self.lives.next_use(current.node, current.from);
        let lasts = |until: u32| until > first_use || until == NEVER;
        let holders_of = |reg: Reg| self.holders(current).filter(move |holder| holder.reg == reg);
        let registers = self.registers(current).iter().map(|&reg| {
            let illegal = match holders_of(reg).find(|holder| !lasts(holder.from)) {
                Some(holder) => Some(Illegal::Held { by: holder.node }),
                None if !lasts(self.block_pos(current, reg)) => Some(Illegal::Barred),
                None => None,
            };
            (reg, illegal)
        });
        let spill = |Holder { node, reg, .. }: Holder| {
            let is_needed_sooner =
                |holder: Holder| self.lives.next_use(holder.node, current.from) <= first_use;
            let illegal =
                if !self.registers(current).contains(&reg) || self.block_pos(current, reg) <= first_use {
                    Some(Illegal::NoHelp)
                } else if holders_of(reg).any(is_needed_sooner) {
                    Some(Illegal::NeededSooner)
                } else {
                    None
                };
            (node, illegal)
        };
        let own = (current.node, (first_use <= current.from).then_some(Illegal::NeededNow));
        let ranges = |node: NodeId| self.lives.ranges_ending_after(node, current.from);
        let overlaps = |&node: &NodeId| {
            !self.lives.is_rigid(node) && Range::first_overlap(ranges(node), ranges(current.node)).is_some()
        };
        let rivals = self.round.nodes.keys().filter(overlaps).collect();
        Decision::placing(current.node, registers, self.holders(current).map(spill).chain([own]), rivals)
    }
}
