//! The colouring's decisions as a chooser sees them: every act, and the rule that forbids it, if any.

use regscope_ir::Reg;
use regscope_ir::decision::NodeId;
use regscope_ir::settings::Coalescing;

use super::moves::MoveState;
use super::state::Coloring;
use crate::alloc::Event;
use crate::alloc::choice::{Act, Decision, Illegal, Occasion, Party};
use crate::alloc::graph::MoveId;
use crate::alloc::node::Binding;

/// A move from a node that is still in the graph to another such, or to a register.
struct ListedMove {
    id: MoveId,
    node: NodeId,
    other: Party,
    illegal: Option<Illegal>,
}

impl ListedMove {
    fn act(&self) -> Act {
        Act::Coalesce(self.node, self.other)
    }

    /// The far end, if it is a move of `node` that may yet be coalesced.
    fn partner_of(&self, node: NodeId) -> Option<Party> {
        if self.illegal == Some(Illegal::Interfere) {
            None
        } else if self.node == node {
            Some(self.other)
        } else if self.other == Party::Node(node) {
            Some(Party::Node(self.node))
        } else {
            None
        }
    }
}

impl Coloring<'_> {
    /// Does what the chooser wants. Returns false if there is none, or it leaves the step to the allocator.
    pub fn follow_chooser(&mut self, occasion: Occasion) -> bool {
        if !self.trace.is_choosing() {
            return false;
        }
        let moves = self.list_moves();
        let mut candidates: Vec<_> = moves.iter().map(|listed| (listed.act(), listed.illegal)).collect();
        if occasion == Occasion::Reducing {
            self.list_nodes(&moves, &mut candidates);
        }
        match self.trace.choose(Decision { occasion, candidates, rivals: Vec::new() }) {
            Some(Act::Simplify(node)) => {
                // It may still have constrained moves that the allocator has not come to.
                self.freeze_moves(node);
                self.push(node);
            }
            Some(Act::Freeze(node)) => {
                self.trace.emit(|| Event::Freeze { node });
                self.freeze_moves(node);
            }
            Some(Act::Spill(node)) => {
                self.freeze_moves(node);
                self.push_potential_spill(node, None);
            }
            Some(act) => {
                if let Some(listed) = moves.iter().find(|listed| listed.act() == act) {
                    self.try_coalesce(listed.id);
                }
            }
            None => return false,
        }
        true
    }

    /// One for each pair of ends. Constrained moves are listed too, so that they can be refused as such.
    fn list_moves(&mut self) -> Vec<ListedMove> {
        let mut moves: Vec<ListedMove> = Vec::new();
        if self.options.coalescing == Coalescing::None {
            return moves;
        }
        for id in self.moves.keys() {
            let (node, other) = match self.ends_of(id) {
                [Binding::Node(a, _), Binding::Node(b, _)] if a != b && self.in_graph(b) => {
                    (a, Party::Node(b))
                }
                [Binding::Node(node, offset), Binding::Fixed(reg)]
                | [Binding::Fixed(reg), Binding::Node(node, offset)] => {
                    (node, Party::Register(Reg(reg.0.saturating_sub(offset.into()))))
                }
                _ => continue,
            };
            let is_listed = |listed: &ListedMove| listed.act().is_same(Act::Coalesce(node, other));
            if !self.in_graph(node) || moves.iter().any(is_listed) {
                continue;
            }
            let illegal = self.test_move(id).err();
            if self.moves[id] != MoveState::Closed || illegal == Some(Illegal::Interfere) {
                moves.push(ListedMove { id, node, other, illegal });
            }
        }
        moves
    }

    /// Freezing is for when nothing can be simplified or coalesced, and spilling for when nothing
    /// can be frozen either. Where several rules forbid an act, the first is given.
    fn list_nodes(&self, moves: &[ListedMove], candidates: &mut Vec<(Act, Option<Illegal>)>) {
        let nodes = || self.nodes.keys().filter(|&node| self.in_graph(node));
        let partner = |node| moves.iter().find_map(|listed| listed.partner_of(node));
        let significant = |node| {
            let (degree, colors) = self.degree_and_k(node);
            self.is_significant(node).then_some(Illegal::Significant { degree, colors })
        };
        let first_legal = |candidates: &[(Act, Option<Illegal>)]| {
            candidates.iter().find(|(_, illegal)| illegal.is_none()).map(|&(act, _)| Illegal::First(act))
        };
        let simplify =
            |node| (Act::Simplify(node), significant(node).or(partner(node).map(Illegal::MoveRelated)));
        candidates.splice(..0, nodes().map(simplify));

        if self.is_iterated() {
            let preferred = first_legal(candidates);
            for node in nodes() {
                let illegal = match partner(node) {
                    Some(_) => significant(node).or(preferred),
                    None => Some(Illegal::NoCopies),
                };
                candidates.push((Act::Freeze(node), illegal));
            }
        }

        let preferred = first_legal(candidates);
        let can_spill = |node: NodeId| self.graph.nodes[node].can_spill();
        let any_can_spill = nodes().any(can_spill);
        for node in nodes() {
            let (degree, colors) = self.degree_and_k(node);
            let illegal = if !self.is_significant(node) {
                Some(Illegal::Insignificant { degree, colors })
            } else if any_can_spill && !can_spill(node) {
                preferred.or(Some(Illegal::Temporary))
            } else {
                preferred
            };
            candidates.push((Act::Spill(node), illegal));
        }
    }
}
