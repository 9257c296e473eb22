//! The next turn as a chooser sees it: any node that scores as well as the best may have it.

use regscope_ir::decision::NodeId;

use super::Greedy;
use crate::alloc::choice::{Act, Decision, Illegal, Occasion};

impl Greedy<'_> {
    /// `None` leaves the turn to `best`.
    pub(super) fn chosen_node(&mut self, best: NodeId) -> Option<NodeId> {
        if !self.trace.is_choosing() {
            return None;
        }
        let (mut candidates, score) = (Vec::new(), self.nodes[best].score);
        for (node, state) in self.nodes.iter().filter(|(_, state)| !state.has_had_turn) {
            let illegal = if self.urgency(node) < self.urgency(best) {
                Some(Illegal::First(Act::Pick(best)))
            } else if state.score < score {
                Some(Illegal::Outranked { by: best, score, own: state.score })
            } else {
                None
            };
            candidates.push((Act::Pick(node), illegal));
        }
        match self.trace.choose(Decision { occasion: Occasion::Picking, candidates, rivals: Vec::new() }) {
            Some(Act::Pick(node)) => Some(node),
            _ => None,
        }
    }
}
