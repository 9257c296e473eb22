//! The life of a move: it is tried, waits if it is not yet safe to coalesce, and is closed in the end.

use std::cmp::Reverse;

use regscope_ir::decision::NodeId;

use super::state::Coloring;
use crate::alloc::graph::MoveId;
use crate::alloc::node::Binding;

// The paper tries a waiting move again whenever a node nearby becomes insignificant. Next to a variable
// that lives throughout a long program, that takes quadratic time. These limits prevent it. They are
// round numbers, well above the degrees of a textbook's graph, where every move is tried again.

/// A move whose ends' degrees summed to more than this waits until that sum has fallen by an eighth.
const CHEAP_TEST: u32 = 128;
/// A node with more moves than this looks through them only when its degree has fallen by a 32nd.
const FEW_MOVES: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MoveState {
    /// In the paper's `worklistMoves`.
    Ready,
    /// In its `activeMoves`: the test failed, when the degrees of the ends had this sum.
    Waiting { degree_sum: u32 },
    /// Coalesced, constrained (its ends interfere) or frozen.
    Closed,
}

impl Coloring<'_> {
    /// What the ends have become through coalescing.
    pub fn ends_of(&mut self, id: MoveId) -> [Binding; 2] {
        self.graph.moves[id].ends.map(|end| self.get_alias(end))
    }

    pub fn degree_sum(&mut self, id: MoveId) -> u32 {
        self.ends_of(id).into_iter().filter_map(Binding::node).map(|node| self.nodes[node].degree).sum()
    }

    /// Settles a move for good. An end with no open move left may be simplified: the paper's AddWorkList.
    pub fn close_move(&mut self, id: MoveId) {
        if self.moves[id] == MoveState::Closed {
            return;
        }
        self.moves[id] = MoveState::Closed;
        for node in self.ends_of(id).into_iter().filter_map(Binding::node) {
            self.nodes[node].open_moves -= 1;
            if !self.is_move_related(node) && !self.is_significant(node) {
                self.add_to_worklist(node);
            }
        }
    }

    pub fn freeze_moves(&mut self, node: NodeId) {
        for index in 0..self.nodes[node].moves.len() {
            self.close_move(self.nodes[node].moves[index]);
        }
    }

    /// Puts a node's waiting moves back on the worklist, within the limits above.
    pub fn enable_moves(&mut self, node: NodeId) {
        let own = &mut self.nodes[node];
        if own.moves.len() > FEW_MOVES && own.degree > own.enabled_at - own.enabled_at / 32 {
            return;
        }
        own.enabled_at = own.degree;
        for index in 0..own.moves.len() {
            let id = self.nodes[node].moves[index];
            if let MoveState::Waiting { degree_sum: then } = self.moves[id]
                && (then <= CHEAP_TEST || self.degree_sum(id) <= then - then / 8)
            {
                self.moves[id] = MoveState::Ready;
                self.worklists.moves.push(Reverse(id));
            }
        }
    }

    /// A node has become insignificant, so its own and its neighbours' moves may pass their test now.
    pub fn enable_moves_around(&mut self, node: NodeId) {
        let around = self.adjacent(node).map(|(other, _)| other).chain([node]);
        let related: Vec<NodeId> = around.filter(|&other| self.is_move_related(other)).collect();
        for other in related {
            self.enable_moves(other);
        }
    }
}
