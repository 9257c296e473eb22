//! Takes the graph apart: simplify, coalesce, freeze and spill, in that order of preference.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use cranelift_entity::EntityRef;
use regscope_ir::Reg;
use regscope_ir::decision::{Cause, NodeId, SpillCandidate};
use regscope_ir::settings::{Coalescing, Options, SpillChoice};

use super::coalesce::MoveState;
use super::neighbors::HostEdges;
use crate::alloc::choice::Occasion;
use crate::alloc::graph::{Clash, Graph, Vertex};
use crate::alloc::round::Binding;
use crate::alloc::{Degree, Event, Trace};

/// This ranks a value that is used at once behind the others, and the cheapest of its kind first.
const FLEETING_PENALTY: f32 = 1e6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State {
    InGraph,
    Stacked,
    /// Coalesced into another node or a machine register.
    Merged(Binding),
    Spilled(Cause),
}

pub struct Coloring<'a> {
    pub graph: Graph,
    pub options: &'a Options,
    pub trace: &'a mut Trace,
    pub states: Vec<State>,
    pub bases: Vec<Option<Reg>>,
    pub stack: Vec<NodeId>,
    /// For a node that was stacked in hope, how it stood then.
    pub candidates: Vec<Option<SpillCandidate>>,
    /// Whether others have been coalesced into a node.
    pub is_merged: Vec<bool>,
    /// Against the neighbours that are still in the graph.
    pub degrees: Vec<u32>,
    pub color_counts: Vec<u32>,
    pub move_states: Vec<MoveState>,
    pub moves_of: Vec<Vec<u32>>,
    /// How many ends of undecided moves each node has.
    pub open_moves: Vec<u32>,
    /// The worklists may hold nodes that no longer belong there, which are skipped.
    pub move_worklist: BinaryHeap<Reverse<u32>>,
    simplify_worklist: VecDeque<NodeId>,
    freeze_worklist: Vec<NodeId>,
    spill_worklist: BinaryHeap<Reverse<(u32, NodeId)>>,
    /// For a node that has moves, the part of its degree that comes from significant neighbours.
    pub burdens: Vec<u32>,
    /// Whether a node is counted in its neighbours' burdens.
    pub weighs: Vec<bool>,
    /// A node's degree when its waiting moves were last looked through.
    pub enabled_at: Vec<u32>,
    /// The edges of the node being merged into.
    pub host_edges: HostEdges,
}

impl<'a> Coloring<'a> {
    pub fn new(graph: Graph, options: &'a Options, trace: &'a mut Trace) -> Self {
        let count = graph.nodes.len();
        let mut coloring = Coloring {
            options,
            trace,
            states: vec![State::InGraph; count],
            bases: vec![None; count],
            stack: Vec::new(),
            candidates: vec![None; count],
            is_merged: vec![false; count],
            degrees: NodeId::all(count).map(|node| graph.degree(node)).collect(),
            color_counts: graph.nodes.iter().map(|node| node.colors.count_ones(..) as u32).collect(),
            move_states: vec![MoveState::Ready; graph.moves.len()],
            moves_of: vec![Vec::new(); count],
            open_moves: vec![0; count],
            move_worklist: (0..graph.moves.len() as u32).map(Reverse).collect(),
            simplify_worklist: VecDeque::new(),
            freeze_worklist: Vec::new(),
            spill_worklist: BinaryHeap::new(),
            burdens: vec![0; count],
            weighs: Vec::new(),
            enabled_at: vec![u32::MAX; count],
            host_edges: HostEdges::new(count),
            graph,
        };
        for (index, copy) in coloring.graph.moves.iter().enumerate() {
            for end in copy.ends {
                if let Binding::Node(node, _) = end {
                    coloring.moves_of[node.index()].push(index as u32);
                    coloring.open_moves[node.index()] += 1;
                }
            }
        }
        coloring.weighs = NodeId::all(count).map(|node| coloring.is_significant(node)).collect();
        for node in (0..count).filter(|&node| coloring.open_moves[node] > 0) {
            coloring.burdens[node] = coloring.count_burden(NodeId::new(node));
        }
        coloring.report_degrees(|_| NodeId::all(count).collect());
        coloring
    }

    fn report_degrees(&mut self, nodes: impl FnOnce(&Self) -> Vec<NodeId>) {
        if self.trace.is_on() {
            let degree = |node: NodeId| Degree {
                node,
                degree: self.figures(node).0,
                cost: self.graph.nodes[node.index()].cost,
                is_fleeting: self.graph.nodes[node.index()].is_fleeting,
            };
            let degrees = nodes(self).into_iter().map(degree).collect();
            self.trace.emit(|| Event::Degrees(degrees));
        }
    }

    pub fn report_degrees_around(&mut self, node: NodeId) {
        self.report_degrees(|coloring| {
            coloring.adjacent(node).map(|(other, _)| other).chain([node]).collect()
        });
    }

    pub fn in_graph(&self, node: NodeId) -> bool {
        matches!(self.states[node.index()], State::InGraph)
    }

    pub fn is_significant(&self, node: NodeId) -> bool {
        self.degrees[node.index()] >= self.color_counts[node.index()]
    }

    pub fn adjacent(&self, node: NodeId) -> impl Iterator<Item = (NodeId, Clash)> + '_ {
        self.graph.neighbors(node).filter(|&(other, _)| self.in_graph(other))
    }

    /// Puts a node on the worklist that it belongs on now.
    pub fn file(&mut self, node: NodeId) {
        if self.is_significant(node) {
            self.spill_worklist.push(Reverse((self.spill_rank(node), node)));
        } else if self.open_moves[node.index()] > 0 {
            self.freeze_worklist.push(node);
        } else {
            self.simplify_worklist.push_back(node);
        }
    }

    /// Every kind of coalescing but the iterated ones is done before anything is simplified.
    fn coalesce_all(&mut self) {
        while self.options.coalescing != Coalescing::None
            && (self.follow_chooser(Occasion::Coalescing) || self.coalesce())
        {}
        (0..self.graph.moves.len() as u32).for_each(|index| self.close_move(index));
    }

    pub fn is_iterated(&self) -> bool {
        matches!(self.options.coalescing, Coalescing::Iterated | Coalescing::Thorough)
    }

    pub fn simplify_by_worklists(&mut self) {
        if !self.is_iterated() {
            self.coalesce_all();
        }
        self.simplify_worklist.clear();
        NodeId::all(self.graph.nodes.len()).for_each(|node| self.file(node));
        while self.follow_chooser(Occasion::Reducing)
            || self.simplify()
            || self.coalesce()
            || self.freeze()
            || self.select_spill()
        {}
        // Merging can make a neighbour significant after it has left the spill worklist.
        if NodeId::all(self.graph.nodes.len()).any(|node| self.in_graph(node)) {
            self.simplify_by_worklists();
        }
    }

    /// Mesa's order: from the highest node down until stuck, and then the rest from the lowest up.
    pub fn simplify_by_sweeps(&mut self, order: &[NodeId]) {
        self.coalesce_all();
        while self.follow_chooser(Occasion::Reducing) {}
        let mut left: Vec<NodeId> = order.iter().rev().copied().filter(|&node| self.in_graph(node)).collect();
        let mut before = usize::MAX;
        while left.len() < std::mem::replace(&mut before, left.len()) {
            left.retain(|&node| {
                if !self.is_significant(node) {
                    self.push(node);
                }
                self.in_graph(node)
            });
        }
        while self.follow_chooser(Occasion::Reducing) {}
        left.retain(|&node| self.in_graph(node));
        for node in left.into_iter().rev() {
            if self.is_significant(node) { self.push_candidate(node, None) } else { self.push(node) }
        }
    }

    fn simplify(&mut self) -> bool {
        let Some(node) = self.simplify_worklist.pop_front() else { return false };
        if self.in_graph(node) && !self.is_significant(node) && self.open_moves[node.index()] == 0 {
            self.push(node);
        }
        true
    }

    fn freeze(&mut self) -> bool {
        let Some(node) = self.freeze_worklist.pop() else { return false };
        if self.in_graph(node) && !self.is_significant(node) {
            self.trace.emit(|| Event::Freeze { node });
            self.freeze_moves(node);
        }
        true
    }

    /// The lowest goes first. A rank only rises as neighbours leave, so a stale one is a lower bound.
    fn spill_rank(&self, node: NodeId) -> u32 {
        let vertex = &self.graph.nodes[node.index()];
        let degree = self.degrees[node.index()] + vertex.struck;
        match self.options.spill_choice {
            _ if vertex.cost.is_infinite() => u32::MAX,
            // The bits of floats that are not negative order as the floats do.
            SpillChoice::Cost => {
                let penalty = if vertex.is_fleeting { FLEETING_PENALTY } else { 1.0 };
                (vertex.cost * penalty / degree.max(1) as f32).to_bits()
            }
            SpillChoice::Degree => u32::MAX - 1 - degree,
            SpillChoice::Furthest => u32::MAX - 1 - vertex.end,
        }
    }

    fn select_spill(&mut self) -> bool {
        let Some(Reverse((rank, node))) = self.spill_worklist.pop() else { return false };
        if self.in_graph(node) && self.is_significant(node) && rank == self.spill_rank(node) {
            self.freeze_moves(node);
            self.push_candidate(node, Some(self.options.spill_choice));
        } else if self.in_graph(node) {
            self.file(node);
        }
        true
    }

    /// The degree and number of colours as a textbook counts them, with named registers as nodes.
    pub fn figures(&self, node: NodeId) -> (u32, u32) {
        let struck = self.graph.nodes[node.index()].struck;
        (self.degrees[node.index()] + struck, self.color_counts[node.index()] + struck)
    }

    pub fn push(&mut self, node: NodeId) {
        let (degree, colors) = self.figures(node);
        self.trace.emit(|| Event::Simplify { node, degree, colors });
        self.stack.push(node);
        self.remove(node, State::Stacked);
    }

    pub fn push_candidate(&mut self, node: NodeId, rule: Option<SpillChoice>) {
        let (degree, colors) = self.figures(node);
        let Vertex { cost, is_fleeting, .. } = self.graph.nodes[node.index()];
        let candidate =
            SpillCandidate { degree, cost, is_fleeting, is_merged: self.is_merged[node.index()], rule };
        if self.options.optimistic || cost.is_infinite() {
            self.trace.emit(|| Event::PotentialSpill { node, colors, candidate });
            self.candidates[node.index()] = Some(candidate);
            self.stack.push(node);
            self.remove(node, State::Stacked);
        } else {
            let cause = Cause::Chosen { candidate };
            self.spill(node, cause);
            self.remove(node, State::Spilled(cause));
        }
    }

    pub fn spill(&mut self, node: NodeId, cause: Cause) {
        self.trace.emit(|| Event::Spill { node, cause });
        self.states[node.index()] = State::Spilled(cause);
    }

    pub fn remove(&mut self, node: NodeId, state: State) {
        self.states[node.index()] = state;
        self.reweigh(node);
        for index in 0..self.graph.nodes[node.index()].edges.len() {
            let edge = self.graph.nodes[node.index()].edges[index];
            if let Some((other, clash)) =
                self.graph.across(edge, node).filter(|&(other, _)| self.in_graph(other))
            {
                self.decrement_degree(other, self.graph.weight(other, node, clash.reversed()));
            }
        }
        self.report_degrees_around(node);
    }

    pub fn decrement_degree(&mut self, node: NodeId, by: u32) {
        let was_significant = self.is_significant(node);
        self.degrees[node.index()] -= by;
        self.reweigh(node);
        if was_significant && !self.is_significant(node) {
            self.enable_moves_around(node);
            self.file(node);
        }
    }
}
