//! Coalescing: merges the two ends of a copy, if the chosen test allows it.

use std::cmp::Reverse;

use cranelift_entity::EntityRef;
use fixedbitset::FixedBitSet;
use regscope_ir::Reg;
use regscope_ir::decision::NodeId;
use regscope_ir::settings::Coalescing;

use super::simplify::{Coloring, State};
use crate::alloc::choice::Illegal;
use crate::alloc::graph::{Clash, Edge, Vertex, strike};
use crate::alloc::round::Binding;
use crate::alloc::{CoalesceTest, Event};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MoveState {
    /// On the worklist.
    Ready,
    /// It failed the test when the degrees of its ends summed to this.
    Waiting(u32),
    /// Coalesced, constrained or frozen.
    Closed,
}

/// A node that would lie `offset` registers into a node at least as wide.
#[derive(Clone, Copy)]
pub struct Merger {
    pub node: NodeId,
    pub into: NodeId,
    pub offset: u8,
}

/// What coalescing a move would do.
pub enum Union {
    Fix { node: NodeId, base: Reg, test: CoalesceTest },
    Merge { merger: Merger, colors: FixedBitSet, test: CoalesceTest },
    Already,
}

impl Coloring<'_> {
    /// The binding that a binding has become through coalescing.
    pub fn resolve(&mut self, mut binding: Binding) -> Binding {
        let further = |binding: Binding, by: u8| match binding {
            Binding::Fixed(reg) => Binding::Fixed(reg.plus(by.into())),
            Binding::Node(node, offset) => Binding::Node(node, offset + by),
        };
        while let Binding::Node(node, offset) = binding
            && let State::Merged(parent) = self.states[node.index()]
        {
            if let Binding::Node(above, distance) = parent
                && let State::Merged(grandparent) = self.states[above.index()]
            {
                self.states[node.index()] = State::Merged(further(grandparent, distance));
            }
            binding = further(parent, offset);
        }
        binding
    }

    pub fn ends_of(&mut self, index: u32) -> [Binding; 2] {
        self.graph.moves[index as usize].ends.map(|end| self.resolve(end))
    }

    fn degree_sum(&mut self, index: u32) -> u32 {
        self.ends_of(index)
            .iter()
            .map(|end| if let Binding::Node(node, _) = end { self.degrees[node.index()] } else { 0 })
            .sum()
    }

    pub fn close_move(&mut self, index: u32) {
        if std::mem::replace(&mut self.move_states[index as usize], MoveState::Closed) == MoveState::Closed {
            return;
        }
        for end in self.ends_of(index) {
            if let Binding::Node(node, _) = end {
                self.open_moves[node.index()] -= 1;
                if self.open_moves[node.index()] == 0 && !self.is_significant(node) {
                    self.file(node);
                }
            }
        }
    }

    pub fn freeze_moves(&mut self, node: NodeId) {
        for position in 0..self.moves_of[node.index()].len() {
            self.close_move(self.moves_of[node.index()][position]);
        }
    }

    fn enable_moves(&mut self, node: NodeId) {
        /// A test costs more as its nodes' degrees rise. Above this sum, it waits for a real drop.
        const CHEAP_TEST: u32 = 128;
        /// So does looking through more moves than this.
        const FEW_MOVES: usize = 256;
        let (degree, then) = (self.degrees[node.index()], &mut self.enabled_at[node.index()]);
        if self.moves_of[node.index()].len() > FEW_MOVES && degree > *then - *then / 32 {
            return;
        }
        *then = degree;
        for position in 0..self.moves_of[node.index()].len() {
            let index = self.moves_of[node.index()][position];
            if let MoveState::Waiting(then) = self.move_states[index as usize]
                && (then <= CHEAP_TEST || self.degree_sum(index) <= then - then / 8)
            {
                self.move_states[index as usize] = MoveState::Ready;
                self.move_worklist.push(Reverse(index));
            }
        }
    }

    /// A node has become insignificant, so its own and its neighbours' moves may pass now.
    pub fn enable_moves_around(&mut self, node: NodeId) {
        let related = self
            .adjacent(node)
            .map(|(other, _)| other)
            .chain([node])
            .filter(|&other| self.open_moves[other.index()] > 0);
        related.collect::<Vec<_>>().into_iter().for_each(|other| self.enable_moves(other));
    }

    /// Decides the heaviest move that is ready. Returns false if there is none.
    pub fn coalesce(&mut self) -> bool {
        let Some(Reverse(index)) = self.move_worklist.pop() else { return false };
        if self.move_states[index as usize] != MoveState::Ready {
            return true;
        }
        self.decide(index);
        true
    }

    /// Coalesces a move, closes it if that can never be done, or else leaves it waiting.
    pub fn decide(&mut self, index: u32) {
        match self.test_move(index) {
            Ok(Union::Fix { node, base, test }) => {
                self.trace.emit(|| Event::Fix { node, base, test });
                self.fix(node, base);
            }
            Ok(Union::Merge { merger: merger @ Merger { node, into, offset }, colors, test }) => {
                if self.trace.is_on() {
                    let (significant, colors) = self.briggs_figures(merger, colors.count_ones(..) as u32);
                    self.trace.emit(|| Event::Coalesce { node, into, offset, test, significant, colors });
                }
                self.combine(merger, colors);
                self.report_degrees_around(into);
            }
            Ok(Union::Already) | Err(Illegal::Interfere) => {}
            Err(_) => return self.move_states[index as usize] = MoveState::Waiting(self.degree_sum(index)),
        }
        self.close_move(index);
    }

    pub fn test_move(&mut self, index: u32) -> Result<Union, Illegal> {
        match self.ends_of(index) {
            [Binding::Node(a, i), Binding::Node(b, j)] if a != b => self.test_merge((a, i), (b, j)),
            [Binding::Node(node, offset), Binding::Fixed(reg)]
            | [Binding::Fixed(reg), Binding::Node(node, offset)] => {
                self.test_fix(node, Reg(reg.0.checked_sub(offset.into()).ok_or(Illegal::Interfere)?))
            }
            _ => Ok(Union::Already),
        }
    }

    /// George's test, for a node and a machine register.
    fn test_fix(&self, node: NodeId, base: Reg) -> Result<Union, Illegal> {
        if !self.graph.nodes[node.index()].colors.contains(base.index()) {
            return Err(Illegal::Interfere);
        }
        if self.options.coalescing == Coalescing::Aggressive {
            return Ok(Union::Fix { node, base, test: CoalesceTest::Aggressive });
        }
        let would_suffer = |&(other, clash): &(NodeId, Clash)| {
            let colors = &self.graph.nodes[other.index()].colors;
            self.is_significant(other)
                && clash.reversed().blocked_by(base).any(|color| colors.contains(color))
        };
        match self.adjacent(node).find(would_suffer) {
            Some((neighbor, _)) => Err(Illegal::George { neighbor }),
            None => Ok(Union::Fix { node, base, test: CoalesceTest::George }),
        }
    }

    fn fix(&mut self, node: NodeId, base: Reg) {
        for (other, clash) in self.adjacent(node).collect::<Vec<_>>() {
            let vertex = &mut self.graph.nodes[other.index()];
            let lost =
                clash.reversed().blocked_by(base).filter(|&color| strike(&mut vertex.colors, color)).count()
                    as u32;
            vertex.struck += lost;
            self.color_counts[other.index()] -= lost;
        }
        self.bases[node.index()] = Some(base);
        self.enable_moves(node);
        self.remove(node, State::Merged(Binding::Fixed(base)));
    }

    /// The chosen test, for two nodes at the given offsets.
    fn test_merge(&mut self, a: (NodeId, u8), b: (NodeId, u8)) -> Result<Union, Illegal> {
        let size =
            |node: NodeId| (self.graph.nodes[node.index()].width, self.graph.nodes[node.index()].edges.len());
        let ((node, inner), (into, outer)) = if size(a.0) <= size(b.0) { (a, b) } else { (b, a) };
        let fits = |offset: &u8| offset + size(node).0 <= size(into).0;
        let offset = outer.checked_sub(inner).filter(fits).ok_or(Illegal::Interfere)?;
        let merger = Merger { node, into, offset };
        let mut colors = self.graph.nodes[into.index()].colors.clone();
        let own = &self.graph.nodes[node.index()].colors;
        if offset == 0 {
            colors.intersect_with(own);
        } else {
            self.graph.nodes[into.index()]
                .colors
                .ones()
                .filter(|color| !own.contains(color + usize::from(offset)))
                .for_each(|color| colors.remove(color));
        }
        self.host_edges.note(&self.graph, into, node);
        if colors.is_clear() || self.clash_with(merger, node).covers(Clash::at(offset.into())) {
            return Err(Illegal::Interfere);
        }
        let test = self.passed_test(merger, colors.count_ones(..) as u32)?;
        Ok(Union::Merge { merger, colors, test })
    }

    /// How the node being merged into clashes with `other` so far.
    pub fn clash_with(&self, merger: Merger, other: NodeId) -> Clash {
        self.host_edges
            .to(other)
            .and_then(|edge| self.graph.across(edge, merger.into))
            .map_or(Clash::default(), |across| across.1)
    }

    fn combine(&mut self, merger: Merger, colors: FixedBitSet) {
        let Merger { node, into, offset } = merger;
        self.enable_moves(node);
        self.states[node.index()] = State::Merged(Binding::Node(into, offset));
        self.reweigh(node);
        let mut relieved = Vec::new();
        for edge in std::mem::take(&mut self.graph.nodes[node.index()].edges) {
            let Some((other, clash)) = self.graph.across(edge, node) else { continue };
            self.graph.edges[edge as usize].clash = Clash::default();
            if other == into {
                self.degrees[into.index()] -= self.graph.weight(into, node, clash.reversed());
                continue;
            }
            let before = self.clash_with(merger, other);
            let after = before.or(clash.shifted(offset));
            if self.host_edges.to(other).is_none() {
                self.graph.nodes[into.index()].edges.push(edge);
                self.host_edges.add([into, other], edge);
            }
            self.graph.edges[self.host_edges.to(other).unwrap_or(edge) as usize] =
                Edge { ends: [into, other], clash: after };
            if self.in_graph(other) {
                let growth =
                    |a, b, before, after| self.graph.weight(a, b, after) - self.graph.weight(a, b, before);
                let grown = growth(into, other, before, after);
                self.degrees[into.index()] += grown;
                let (gained, lost) = (
                    growth(other, into, before.reversed(), after.reversed()),
                    self.graph.weight(other, node, clash.reversed()),
                );
                self.burdens[into.index()] += grown * u32::from(self.weighs[other.index()]);
                self.burdens[other.index()] += gained * u32::from(self.weighs[into.index()]);
                self.degrees[other.index()] += gained.saturating_sub(lost);
                relieved.push((other, lost.saturating_sub(gained)));
            }
        }
        let Vertex { cost, is_fleeting, end, .. } = self.graph.nodes[node.index()];
        self.is_merged[into.index()] = true;
        let merged = &mut self.graph.nodes[into.index()];
        let count = colors.count_ones(..) as u32;
        merged.struck += std::mem::replace(&mut self.color_counts[into.index()], count) - count;
        if cost.is_finite() == merged.cost.is_finite() {
            merged.cost += cost;
            // If either lives on, spilling the two frees a register.
            merged.is_fleeting &= is_fleeting;
        } else if cost.is_finite() {
            // A temporary that merges with a variable can be spilled with it.
            (merged.cost, merged.is_fleeting) = (cost, is_fleeting);
        }
        (merged.colors, merged.end) = (colors, merged.end.max(end));
        let moves = std::mem::take(&mut self.moves_of[node.index()]);
        self.moves_of[into.index()]
            .extend(moves.into_iter().filter(|&index| self.move_states[index as usize] != MoveState::Closed));
        self.open_moves[into.index()] += self.open_moves[node.index()];
        self.reweigh(into);
        relieved.into_iter().for_each(|(other, by)| self.decrement_degree(other, by));
        self.file(into);
    }
}
