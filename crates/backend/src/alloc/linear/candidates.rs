//! The scan's decisions as a chooser sees them: a register for the current interval, or what to spill.

use regscope_ir::Reg;
use regscope_ir::decision::{Cause, NodeId};
use regscope_ir::settings::Expiry;

use super::Scan;
use crate::alloc::choice::{Act, Decision, Illegal};

impl Scan<'_> {
    /// Lets the chooser place a node, perhaps after spilling others. Returns false if it does not.
    pub(super) fn follow_chooser(&mut self, current: NodeId) -> bool {
        if self.round.options.expiry == Expiry::Eager {
            self.expire_old_intervals(current);
        }
        let cause = Cause::Picked { inst: self.round.inst_at(self.matrix.interval(current).start) };
        loop {
            match self.trace.choose(self.decision(current)) {
                Some(Act::Color(_, base)) => {
                    self.assign(current, base);
                    return true;
                }
                Some(Act::Spill(own)) if own == current => {
                    self.matrix.spill(current, cause, self.trace);
                    return true;
                }
                Some(Act::Spill(victim)) => self.evict(victim, cause),
                _ => return false,
            }
        }
    }

    fn decision(&self, current: NodeId) -> Decision {
        let (round, matrix, node) = (self.round, &self.matrix, &self.round.nodes[current]);
        let is_usable = |base: Reg| round.admits(node, base) && matrix.avoids_fixed(current, base);
        let registers = round.machine.registers(node.class).iter().map(|&base| {
            let held = || matrix.in_the_way(current, base).next().map(|by| Illegal::Held { by });
            (base, if is_usable(base) { held() } else { Some(Illegal::Barred) })
        });

        // Spilling a node helps if it holds part of a place that spilling can clear altogether.
        let can_spill = |node: NodeId| round.nodes[node].can_spill;
        let can_clear = |&base: &Reg| is_usable(base) && matrix.in_the_way(current, base).all(can_spill);
        let helpful: Vec<NodeId> =
            round.bases(node).filter(can_clear).flat_map(|base| matrix.in_the_way(current, base)).collect();
        let is_rival =
            |&other: &NodeId| other != current && matrix.interval(current).overlaps(matrix.interval(other));
        let rivals: Vec<NodeId> = round.nodes.keys().filter(is_rival).collect();
        let mut spills = Vec::new();
        for &victim in rivals.iter().filter(|&&other| matrix.bases()[other].is_some()) {
            let illegal = if helpful.contains(&victim) {
                None
            } else if can_spill(victim) {
                Some(Illegal::NoHelp)
            } else {
                Some(Illegal::Temporary)
            };
            spills.push((victim, illegal));
        }
        let must_evict = !node.can_spill && !helpful.is_empty();
        spills.push((current, must_evict.then_some(Illegal::Temporary)));
        Decision::placing(current, registers, spills.into_iter(), rivals)
    }
}
