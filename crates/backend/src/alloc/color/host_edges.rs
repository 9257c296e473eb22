//! Answers "is this neighbour of the guest a neighbour of the host too?" in place of the paper's bit
//! matrix `adjSet`, whose size is quadratic.
//!
//! A variable that lives throughout a long program has as many neighbours as the program has lines, and
//! may have as many moves. So a test must take time only for the guest's edges.

use cranelift_entity::SecondaryMap;
use regscope_ir::decision::NodeId;
use rustc_hash::FxHashMap;

use crate::alloc::graph::{EdgeId, Graph};

/// A host with this many times the guest's edges gets a hash table. Below that, walking its edges costs
/// a constant factor more than walking the guest's. The number is a round one, and changes no decision.
const LOPSIDED: usize = 16;

pub struct HostEdges {
    /// The edge from the present host to each node, for at least the guest and its neighbours.
    edge_to: SecondaryMap<NodeId, Option<EdgeId>>,
    /// The entries of `edge_to` that are set, so that clearing it is quick.
    marked: Vec<NodeId>,
    /// For each host that has been lopsided, its edge to each neighbour.
    tables: FxHashMap<NodeId, FxHashMap<NodeId, EdgeId>>,
}

impl HostEdges {
    pub fn new(nodes: usize) -> Self {
        Self { edge_to: SecondaryMap::with_capacity(nodes), marked: Vec::new(), tables: FxHashMap::default() }
    }

    /// From now on, [`Self::to`] answers for this guest and its neighbours.
    pub fn prepare(&mut self, graph: &Graph, host: NodeId, guest: NodeId) {
        let Self { edge_to, marked, tables } = self;
        for node in marked.drain(..) {
            edge_to[node] = None;
        }
        let mut mark = |other: NodeId, edge: EdgeId| {
            edge_to[other] = Some(edge);
            marked.push(other);
        };
        let edges = &graph.nodes[host].edges;
        let neighbors = edges.iter().filter_map(|&edge| Some((graph.across(edge, host)?.0, edge)));
        if edges.len() <= LOPSIDED * (graph.nodes[guest].edges.len() + 1) {
            for (other, edge) in neighbors {
                mark(other, edge);
            }
            return;
        }
        let table = tables.entry(host).or_insert_with(|| neighbors.collect());
        for other in graph.neighbors(guest).map(|(other, _)| other).chain([guest]) {
            if let Some(&edge) = table.get(&other) {
                mark(other, edge);
            }
        }
    }

    pub fn to(&self, other: NodeId) -> Option<EdgeId> {
        self.edge_to[other]
    }

    /// Enters an edge that merging has made in the tables of its ends.
    pub fn add(&mut self, [a, b]: [NodeId; 2], edge: EdgeId) {
        for (node, other) in [(a, b), (b, a)] {
            if let Some(table) = self.tables.get_mut(&node) {
                table.insert(other, edge);
            }
        }
    }
}
