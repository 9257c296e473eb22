//! AssignColors: the graph is put together again from the stack, and each node takes a free colour.

use cranelift_entity::SecondaryMap;
use fixedbitset::FixedBitSet;
use regscope_ir::Reg;
use regscope_ir::decision::{Cause, NodeId};
use regscope_ir::order::Order;

use super::state::{Coloring, State};
use crate::alloc::Event;
use crate::alloc::graph::ColorPicker;
use crate::alloc::node::{Bases, Binding, Placement, base_for};

impl Coloring<'_> {
    pub fn assign_colors(&mut self) {
        let (mut free, mut picker) = (FixedBitSet::new(), ColorPicker::new(self.options));
        while let Some(node) = self.select_stack.pop() {
            self.graph.free_colors(node, &self.bases, &mut free);
            let hints = if self.options.hints { self.hints(node) } else { Vec::new() };
            let chosen = self.graph.chosen_color(node, &self.bases, self.trace);
            if let Some(base) = picker.pick(&free, chosen.into_iter().chain(hints)) {
                self.trace.emit(|| Event::Assign { node, base });
                self.bases[node] = Some(base);
            } else if let State::Stacked(candidate) = self.nodes[node].state {
                // The potential spill has become an actual one.
                let cause = Cause::NoColor { candidate };
                self.trace.emit(|| Event::Spill { node, cause });
                self.nodes[node].state = State::Spilled(cause);
            }
        }
    }

    /// Biased colouring: the colours that would remove a move which was not coalesced, the heaviest first.
    fn hints(&mut self, node: NodeId) -> Vec<Reg> {
        let mut moves = self.nodes[node].moves.clone();
        moves.order();
        let hint = |id| match self.ends_of(id) {
            [Binding::Node(own, offset), other] | [other, Binding::Node(own, offset)] if own == node => {
                base_for(other.register(&self.bases)?, offset)
            }
            _ => None,
        };
        moves.into_iter().filter_map(hint).collect()
    }

    /// Gives each coalesced node the colour of its alias, and lists what to spill.
    ///
    /// When a merged node has no colour, only one kind of its parts is listed: its tuples, or else its
    /// variables, or else its temporaries. The next round may then find room for the rest.
    pub fn placement(mut self) -> Placement {
        let mut bases = Bases::with_capacity(self.nodes.len());
        let mut uncolored = Vec::new();
        let mut has_tuple = SecondaryMap::<NodeId, bool>::new();
        for node in self.nodes.keys() {
            let alias = self.get_alias(Binding::Node(node, 0));
            bases[node] = alias.register(&self.bases);
            if let Some(root) = alias.node()
                && let State::Spilled(cause) = self.nodes[root].state
            {
                uncolored.push((node, root, cause));
                has_tuple[root] |= self.nodes[node].is_tuple && self.nodes[node].can_spill;
            }
        }
        let mut spilled = Vec::new();
        for (node, root, cause) in uncolored {
            let part = &self.nodes[node];
            let is_listed = if has_tuple[root] {
                // Taking a tuple apart costs only copies.
                part.is_tuple && part.can_spill
            } else if self.graph.nodes[root].can_spill() {
                part.can_spill
            } else {
                // All are temporaries, and their instructions will be pinned.
                true
            };
            if is_listed {
                spilled.push((node, cause));
            }
        }
        Placement { bases, spilled }
    }
}
