//! The colouring's decisions as a chooser sees them: every act, and what the rules have against it.

use cranelift_entity::EntityRef;
use regscope_ir::decision::NodeId;
use regscope_ir::settings::Coalescing;

use super::coalesce::MoveState;
use super::simplify::Coloring;
use crate::alloc::Event;
use crate::alloc::choice::{Act, Decision, Illegal, Occasion, Party};
use crate::alloc::round::Binding;

/// A copy with a node at one end at least, both ends being still in the graph.
struct OpenMove {
    index: u32,
    node: NodeId,
    other: Party,
    illegal: Option<Illegal>,
}

impl OpenMove {
    fn act(&self) -> Act {
        Act::Coalesce(self.node, self.other)
    }

    /// The far end, if it is a copy of `node` that may yet be coalesced.
    fn partner_of(&self, node: NodeId) -> Option<Party> {
        let partner = if self.node == node { Some(self.other) } else { None };
        let partner = partner.or((self.other == Party::Node(node)).then_some(Party::Node(self.node)));
        partner.filter(|_| self.illegal != Some(Illegal::Interfere))
    }
}

impl Coloring<'_> {
    /// Does what the chooser wants. Returns false if it wants nothing.
    pub fn follow_chooser(&mut self, occasion: Occasion) -> bool {
        if !self.trace.is_choosing() {
            return false;
        }
        let copies = self.copies();
        let mut candidates: Vec<_> = copies.iter().map(|copy| (copy.act(), copy.illegal)).collect();
        if occasion == Occasion::Reducing {
            self.offer_nodes(&copies, &mut candidates);
        }
        match self.trace.choose(Decision { occasion, candidates, rivals: Vec::new() }) {
            Some(Act::Simplify(node)) => {
                self.freeze_moves(node);
                self.push(node);
            }
            Some(Act::Freeze(node)) => {
                self.trace.emit(|| Event::Freeze { node });
                self.freeze_moves(node);
            }
            Some(Act::Spill(node)) => {
                self.freeze_moves(node);
                self.push_candidate(node, None);
            }
            Some(act) => {
                copies.iter().filter(|copy| copy.act() == act).for_each(|copy| self.decide(copy.index))
            }
            None => return false,
        }
        true
    }

    /// One for each pair of ends.
    fn copies(&mut self) -> Vec<OpenMove> {
        let mut copies: Vec<OpenMove> = Vec::new();
        for index in
            (0..self.graph.moves.len() as u32).filter(|_| self.options.coalescing != Coalescing::None)
        {
            let (node, other) = match self.ends_of(index) {
                [Binding::Node(a, _), Binding::Node(b, _)] if a != b && self.in_graph(b) => {
                    (a, Party::Node(b))
                }
                [Binding::Node(node, offset), Binding::Fixed(reg)]
                | [Binding::Fixed(reg), Binding::Node(node, offset)] => {
                    (node, Party::Register(regscope_ir::Reg(reg.0.saturating_sub(offset.into()))))
                }
                _ => continue,
            };
            let is_listed = |copy: &OpenMove| copy.act().is_same(Act::Coalesce(node, other));
            if !self.in_graph(node) || copies.iter().any(is_listed) {
                continue;
            }
            let illegal = self.test_move(index).err();
            if self.move_states[index as usize] != MoveState::Closed || illegal == Some(Illegal::Interfere) {
                copies.push(OpenMove { index, node, other, illegal });
            }
        }
        copies
    }

    /// Freezing is for when nothing can be simplified or coalesced, and spilling for when nothing
    /// can be frozen either.
    fn offer_nodes(&self, copies: &[OpenMove], candidates: &mut Vec<(Act, Option<Illegal>)>) {
        let nodes = || NodeId::all(self.graph.nodes.len()).filter(|&node| self.in_graph(node));
        let partner = |node| copies.iter().find_map(|copy| copy.partner_of(node));
        let significant = |node| {
            let (degree, colors) = self.figures(node);
            self.is_significant(node).then_some(Illegal::Significant { degree, colors })
        };
        let preferred = |candidates: &[(Act, Option<Illegal>)]| {
            candidates
                .iter()
                .find(|candidate| candidate.1.is_none())
                .map(|candidate| Illegal::First(candidate.0))
        };
        let simplify =
            |node| (Act::Simplify(node), significant(node).or(partner(node).map(Illegal::MoveRelated)));
        candidates.splice(..0, nodes().map(simplify));

        let first = preferred(candidates);
        let without_copies = |node| partner(node).is_none().then_some(Illegal::NoCopies);
        let freeze = |node| (Act::Freeze(node), without_copies(node).or(significant(node)).or(first));
        candidates.extend(nodes().filter(|_| self.is_iterated()).map(freeze));

        let first = preferred(candidates);
        let can_spill = |node: NodeId| self.graph.nodes[node.index()].cost.is_finite();
        let any_can_spill = nodes().any(can_spill);
        candidates.extend(nodes().map(|node| {
            let (degree, colors) = self.figures(node);
            let insignificant =
                (!self.is_significant(node)).then_some(Illegal::Insignificant { degree, colors });
            let temporary = (any_can_spill && !can_spill(node)).then_some(Illegal::Temporary);
            (Act::Spill(node), insignificant.or(first).or(temporary))
        }));
    }
}
