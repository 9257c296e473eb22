//! What a coalescing test needs to know of a node's neighbours, without walking through them all.
//!
//! A variable that lives throughout a long program has as many neighbours as the program has lines, and
//! may have as many copies. Each test therefore takes time only for the end with fewer neighbours.

use cranelift_entity::EntityRef;
use regscope_ir::decision::NodeId;
use rustc_hash::FxHashMap;

use super::simplify::Coloring;
use crate::alloc::graph::Graph;

/// With this many times the edges of the other end, a node gets a table of its edges.
const LOPSIDED: usize = 16;

/// Finds the edges that join one node, the host, to the neighbours of another, the guest.
pub struct HostEdges {
    edge_to: Vec<Option<u32>>,
    noted: Vec<NodeId>,
    tables: FxHashMap<NodeId, FxHashMap<NodeId, u32>>,
}

impl HostEdges {
    pub fn new(nodes: usize) -> Self {
        Self { edge_to: vec![None; nodes], noted: Vec::new(), tables: FxHashMap::default() }
    }

    /// From now on, [`Self::to`] answers for the guest and its neighbours.
    pub fn note(&mut self, graph: &Graph, host: NodeId, guest: NodeId) {
        let Self { edge_to, noted, tables } = self;
        noted.drain(..).for_each(|node| edge_to[node.index()] = None);
        let mut note = |(other, edge): (NodeId, u32)| {
            edge_to[other.index()] = Some(edge);
            noted.push(other);
        };
        let edges = |node: NodeId| &graph.nodes[node.index()].edges;
        let all = || edges(host).iter().filter_map(|&edge| Some((graph.across(edge, host)?.0, edge)));
        if edges(host).len() <= LOPSIDED * (edges(guest).len() + 1) {
            return all().for_each(note);
        }
        let table = tables.entry(host).or_insert_with(|| all().collect());
        for other in graph.neighbors(guest).map(|(other, _)| other).chain([guest]) {
            if let Some(&edge) = table.get(&other) {
                note((other, edge));
            }
        }
    }

    pub fn to(&self, other: NodeId) -> Option<u32> {
        self.edge_to[other.index()]
    }

    /// Hears of an edge that merging has made.
    pub fn add(&mut self, [a, b]: [NodeId; 2], edge: u32) {
        for (node, other) in [(a, b), (b, a)] {
            if let Some(table) = self.tables.get_mut(&node) {
                table.insert(other, edge);
            }
        }
    }
}

impl Coloring<'_> {
    /// Brings the neighbours' burdens up to date, after a node has left the graph or its degree has changed.
    pub fn reweigh(&mut self, node: NodeId) {
        let weighs = self.in_graph(node) && self.is_significant(node);
        if std::mem::replace(&mut self.weighs[node.index()], weighs) == weighs {
            return;
        }
        for (other, clash) in self.graph.neighbors(node) {
            if !self.moves_of[other.index()].is_empty() && self.in_graph(other) {
                let (weight, burden) =
                    (self.graph.weight(other, node, clash.reversed()), &mut self.burdens[other.index()]);
                *burden = if weighs { *burden + weight } else { *burden - weight };
            }
        }
    }

    /// The slow way to a node's burden.
    pub fn count_burden(&self, node: NodeId) -> u32 {
        let significant = self.adjacent(node).filter(|&(other, _)| self.is_significant(other));
        significant.map(|(other, clash)| self.graph.weight(node, other, clash)).sum()
    }
}
