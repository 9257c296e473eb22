//! Build: makes the graph of a round's nodes from the conflicts between their variables.

use cranelift_entity::SecondaryMap;
use fixedbitset::FixedBitSet;
use regscope_ir::decision::NodeId;
use regscope_ir::settings::Conflicts;
use regscope_ir::{Reg, Result};
use rustc_hash::FxHashMap;

use super::costs::{is_fleeting, spill_costs};
use super::{ConflictOffsets, EdgeId, Graph, Vertex};
use crate::alloc::node::{Binding, Node, base_for};
use crate::alloc::round::Round;
use crate::analysis::{self, Lists, Range};

impl Graph {
    pub fn of(round: &Round) -> Result<Graph> {
        let function = round.function();
        let conflicts = if round.interference.conflicts == Conflicts::Overlap {
            let is_ordinary = |var| function.vars[var].register.is_none();
            round.interference.overlaps(function, &round.intervals, |var| round.hull(var), is_ordinary)?
        } else {
            round.interference.conflicts(function, &round.flow)?
        };
        let mut graph = Graph { moves: round.affinities.iter().copied().collect(), ..Graph::default() };
        graph.add_vertices(round);
        graph.add_conflicts(round, conflicts);
        Ok(graph)
    }

    fn add_vertices(&mut self, round: &Round) {
        // Nodes of one class, width and alignment start with the same colours.
        let mut palettes: FxHashMap<_, FixedBitSet> = FxHashMap::default();
        let costs = spill_costs(round);
        self.nodes.reserve(round.nodes.len());
        for (id, node) in &round.nodes {
            let palette = palettes
                .entry((node.class, node.width(), node.alignment))
                .or_insert_with(|| round.bases(node).map(Reg::index).collect());
            let mut vertex = Vertex {
                width: node.width() as u8,
                alignment: node.alignment as u8,
                is_fleeting: is_fleeting(round, node),
                end: round.interval(node).end,
                ..Vertex::new(palette.clone(), costs[id])
            };
            if !round.calls.is_empty() {
                forbid_caller_saved(round, node, palette, &mut vertex);
            }
            self.nodes.push(vertex);
        }
    }

    /// A conflict between two variables becomes an offset on the edge between their nodes, or a lost
    /// colour if one of them is precoloured.
    fn add_conflicts(&mut self, round: &Round, conflicts: Vec<analysis::Edge>) {
        let mut pairs = Vec::with_capacity(conflicts.len());
        let mut most_edges = SecondaryMap::<NodeId, usize>::with_capacity(self.nodes.len());
        for conflict in conflicts {
            match (round.bindings[conflict.a], round.bindings[conflict.b]) {
                (Some(Binding::Node(a, i)), Some(Binding::Node(b, j))) if a != b => {
                    // They collide if base(a) + i = base(b) + j.
                    let offsets = ConflictOffsets::at(i32::from(i) - i32::from(j));
                    pairs.push(if a > b { (a, (b, offsets)) } else { (b, (a, offsets.reversed())) });
                    most_edges[a] += 1;
                    most_edges[b] += 1;
                }
                (Some(Binding::Node(node, offset)), Some(Binding::Fixed(reg)))
                | (Some(Binding::Fixed(reg)), Some(Binding::Node(node, offset))) => {
                    self.nodes[node].forbid(base_for(reg, offset).map(Reg::index));
                }
                _ => {}
            }
        }
        let by_higher_node = Lists::of(self.nodes.len(), &pairs);
        self.edges.reserve(pairs.len());
        // There may be millions, so they go before the edges are made.
        drop(pairs);
        for (node, vertex) in &mut self.nodes {
            vertex.edges.reserve_exact(most_edges[node]);
        }

        // A pair of nodes may come many times, and gets one edge. All its entries are on the higher
        // node's list, so a repeat is found without hashing: it has the lower node's newest edge.
        let mut newest_edge = SecondaryMap::<NodeId, Option<EdgeId>>::with_capacity(self.nodes.len());
        for node in self.nodes.keys() {
            for &(other, offsets) in by_higher_node.get(node) {
                if let Some(edge) = newest_edge[other]
                    && self.edges[edge].ends[0] == node
                {
                    self.edges[edge].offsets = self.edges[edge].offsets.or(offsets);
                } else if classes_meet(round, node, other) {
                    newest_edge[other] = Some(self.edges.next_key());
                    self.add_edge(node, other, offsets);
                }
            }
        }
    }
}

/// A member that lives across a call cannot be in a register that calls clobber.
fn forbid_caller_saved(round: &Round, node: &Node, palette: &FixedBitSet, vertex: &mut Vertex) {
    let by_overlap = round.interference.conflicts == Conflicts::Overlap;
    for (offset, &var) in node.members.iter().enumerate() {
        let hull = round.hull(var);
        let life = if by_overlap { hull.as_slice() } else { round.intervals.ranges(var) };
        if Range::first_overlap(life, &round.calls).is_some() {
            let is_clobbered =
                |&base: &usize| round.machine.is_clobbered_by_calls(Reg(base as u16).plus(offset));
            vertex.forbid(palette.ones().filter(is_clobbered));
        }
    }
}

/// Nodes whose classes share no register need no edge.
fn classes_meet(round: &Round, a: NodeId, b: NodeId) -> bool {
    let (a, b) = (round.nodes[a].class, round.nodes[b].class);
    a == b || round.machine.registers(a).iter().any(|&reg| round.machine.allows(b, reg))
}
