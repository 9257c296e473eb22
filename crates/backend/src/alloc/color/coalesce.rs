//! Coalesce and Combine: the two ends of a move become one node, so that the move needs no code.
//!
//! The node that disappears is the *guest*, and the one that takes it in is the *host*: the paper's v and u.

use std::cmp::Reverse;

use fixedbitset::FixedBitSet;
use regscope_ir::Reg;
use regscope_ir::decision::NodeId;
use regscope_ir::settings::Coalescing;

use super::moves::MoveState;
use super::state::{Coloring, State};
use crate::alloc::choice::{Illegal, Occasion};
use crate::alloc::graph::{ConflictOffsets, Edge, MoveId, Vertex};
use crate::alloc::node::{Binding, base_for};
use crate::alloc::{CoalesceTest, Event};

/// The guest would lie `offset` registers into the host, which is at least as wide.
#[derive(Clone, Copy)]
pub struct Merger {
    pub guest: NodeId,
    pub host: NodeId,
    pub offset: u8,
}

/// How a move can be coalesced, and by which test.
pub enum Coalescible {
    WithRegister {
        node: NodeId,
        base: Reg,
        test: CoalesceTest,
    },
    /// The `colors` are those that suit both nodes.
    WithNode {
        merger: Merger,
        colors: FixedBitSet,
        test: CoalesceTest,
    },
    /// Its ends are one node by now, or both are registers.
    NothingToDo,
}

impl Coloring<'_> {
    /// Tries the heaviest move that is ready. Returns false if there is none.
    pub fn coalesce(&mut self) -> bool {
        let Some(Reverse(id)) = self.worklists.moves.pop() else { return false };
        if self.moves[id] == MoveState::Ready {
            self.try_coalesce(id);
        }
        true
    }

    /// Coalescing as a phase of its own, before anything is simplified. The moves that fail are frozen.
    pub fn coalesce_all(&mut self) {
        if self.options.coalescing != Coalescing::None {
            while self.follow_chooser(Occasion::Coalescing) || self.coalesce() {}
        }
        for id in self.moves.keys() {
            self.close_move(id);
        }
    }

    pub fn try_coalesce(&mut self, id: MoveId) {
        match self.test_move(id) {
            Ok(Coalescible::WithRegister { node, base, test }) => {
                self.trace.emit(|| Event::Fix { node, base, test });
                self.combine_with_register(node, base);
            }
            Ok(Coalescible::WithNode { merger, colors, test }) => {
                let Merger { guest: node, host: into, offset } = merger;
                if self.trace.is_on() {
                    let (significant, colors) =
                        self.briggs_degree_and_k(merger, colors.count_ones(..) as u32);
                    self.trace.emit(|| Event::Coalesce { node, into, offset, test, significant, colors });
                }
                self.combine(merger, colors);
                self.report_degrees_around(into);
            }
            // A move whose ends interfere is *constrained*: it can never be coalesced.
            Ok(Coalescible::NothingToDo) | Err(Illegal::Interfere) => {}
            // It is not safe yet, but may be once other nodes have left.
            Err(_) => {
                self.moves[id] = MoveState::Waiting { degree_sum: self.degree_sum(id) };
                return;
            }
        }
        self.close_move(id);
    }

    /// What a binding has become through coalescing: the `find` of a union-find that adds up offsets.
    pub fn get_alias(&mut self, mut binding: Binding) -> Binding {
        while let Binding::Node(node, offset) = binding
            && let State::Coalesced(parent) = self.nodes[node].state
        {
            // Shorten the path for the next time.
            if let Binding::Node(above, distance) = parent
                && let State::Coalesced(grandparent) = self.nodes[above].state
            {
                self.nodes[node].state = State::Coalesced(grandparent.plus(distance));
            }
            binding = parent.plus(offset);
        }
        binding
    }

    /// Whether a move may be coalesced now. It leaves the graph as it is.
    pub fn test_move(&mut self, id: MoveId) -> Result<Coalescible, Illegal> {
        match self.ends_of(id) {
            [Binding::Node(a, i), Binding::Node(b, j)] if a != b => self.test_nodes((a, i), (b, j)),
            [Binding::Node(node, offset), Binding::Fixed(reg)]
            | [Binding::Fixed(reg), Binding::Node(node, offset)] => {
                let base = base_for(reg, offset).ok_or(Illegal::Interfere)?;
                if !self.graph.nodes[node].colors.contains(base.index()) {
                    return Err(Illegal::Interfere);
                }
                Ok(Coalescible::WithRegister {
                    node,
                    base,
                    test: self.conservative_for_register(node, base)?,
                })
            }
            _ => Ok(Coalescible::NothingToDo),
        }
    }

    /// Each end is a node, with the offset of the register that the move names.
    fn test_nodes(&mut self, a: (NodeId, u8), b: (NodeId, u8)) -> Result<Coalescible, Illegal> {
        let nodes = &self.graph.nodes;
        // The guest must fit within the host. Between equal widths it is the one with fewer edges,
        // because testing and combining walk the guest's edges.
        let size = |node: NodeId| (nodes[node].width, nodes[node].edges.len());
        let ((guest, inner), (host, outer)) = if size(a.0) <= size(b.0) { (a, b) } else { (b, a) };
        if outer < inner || outer - inner + nodes[guest].width > nodes[host].width {
            return Err(Illegal::Interfere);
        }
        let merger = Merger { guest, host, offset: outer - inner };
        let colors = common_colors(&nodes[host].colors, &nodes[guest].colors, merger.offset);
        self.host_edges.prepare(&self.graph, host, guest);
        let would_collide =
            self.host_conflict(merger, guest).covers(ConflictOffsets::at(merger.offset.into()));
        if colors.is_clear() || would_collide {
            return Err(Illegal::Interfere);
        }
        let test = self.conservative(merger, colors.count_ones(..) as u32)?;
        Ok(Coalescible::WithNode { merger, colors, test })
    }

    /// The edge from the host to the guest or a neighbour of the guest. It is empty if there is none.
    pub fn host_conflict(&self, merger: Merger, other: NodeId) -> ConflictOffsets {
        let edge = self.host_edges.to(other).and_then(|edge| self.graph.across(edge, merger.host));
        edge.map_or(ConflictOffsets::NONE, |(_, offsets)| offsets)
    }

    /// The node leaves the graph with its colour, which its neighbours lose.
    fn combine_with_register(&mut self, node: NodeId, base: Reg) {
        for (other, offsets) in self.adjacent(node).collect::<Vec<_>>() {
            self.nodes[other].color_count -=
                self.graph.nodes[other].forbid(offsets.reversed().blocked_by(base));
        }
        self.bases[node] = Some(base);
        self.enable_moves(node);
        self.remove(node, State::Coalesced(Binding::Fixed(base)));
    }

    fn combine(&mut self, merger: Merger, colors: FixedBitSet) {
        let Merger { guest, host, offset } = merger;
        self.enable_moves(guest);
        self.nodes[guest].state = State::Coalesced(Binding::Node(host, offset));
        self.update_significant_degrees(guest);
        let relieved = self.combine_edges(merger);
        self.combine_vertices(merger, colors);
        for id in std::mem::take(&mut self.nodes[guest].moves) {
            if self.moves[id] != MoveState::Closed {
                self.nodes[host].moves.push(id);
            }
        }
        self.nodes[host].open_moves += self.nodes[guest].open_moves;
        self.update_significant_degrees(host);
        // Only now, since a fall in degree enables moves, and those must see the finished host.
        for (other, by) in relieved {
            self.decrement_degree(other, by);
        }
        self.add_to_worklist(host);
    }

    /// Hands the guest's edges to the host. Returns how far each neighbour's degree is to fall: for
    /// single registers, by 1 if it was a neighbour of both.
    fn combine_edges(&mut self, merger: Merger) -> Vec<(NodeId, u32)> {
        let Merger { guest, host, offset } = merger;
        let mut relieved = Vec::new();
        for edge in std::mem::take(&mut self.graph.nodes[guest].edges) {
            let Some((other, offsets)) = self.graph.across(edge, guest) else { continue };
            self.graph.edges[edge].offsets = ConflictOffsets::NONE;
            if other == host {
                // Tuples may conflict at some offsets, and be merged at another.
                self.nodes[host].degree -= self.graph.weight(host, guest, offsets.reversed());
                continue;
            }
            let before = self.host_conflict(merger, other);
            let after = before.or(offsets.shifted(offset));
            // The host's own edge grows if it has one. Otherwise it takes the guest's over.
            let kept = self.host_edges.to(other).unwrap_or_else(|| {
                self.graph.nodes[host].edges.push(edge);
                self.host_edges.add([host, other], edge);
                edge
            });
            self.graph.edges[kept] = Edge { ends: [host, other], offsets: after };
            if !self.in_graph(other) {
                continue;
            }

            let on_host = |offsets| self.graph.weight(host, other, offsets);
            let on_other =
                |from, offsets: ConflictOffsets| self.graph.weight(other, from, offsets.reversed());
            let host_gains = on_host(after) - on_host(before);
            let other_gains = on_other(host, after) - on_other(host, before);
            let other_loses = on_other(guest, offsets);
            self.nodes[host].degree += host_gains;
            if self.nodes[other].is_counted {
                self.nodes[host].significant_degree += host_gains;
            }
            if self.nodes[host].is_counted {
                self.nodes[other].significant_degree += other_gains;
            }
            self.nodes[other].degree += other_gains.saturating_sub(other_loses);
            relieved.push((other, other_loses.saturating_sub(other_gains)));
        }
        relieved
    }

    /// Gives the host the colours, cost and end of the two together.
    fn combine_vertices(&mut self, Merger { guest, host, .. }: Merger, colors: FixedBitSet) {
        let Vertex { cost, is_fleeting, end, .. } = self.graph.nodes[guest];
        let (merged, state) = (&mut self.graph.nodes[host], &mut self.nodes[host]);
        let color_count = colors.count_ones(..) as u32;
        merged.fixed_degree += state.color_count - color_count;
        (state.color_count, state.is_merged) = (color_count, true);
        (merged.colors, merged.end) = (colors, merged.end.max(end));
        if cost.is_finite() == merged.can_spill() {
            merged.cost += cost;
            // If either lives on, spilling the two frees a register.
            merged.is_fleeting &= is_fleeting;
        } else if cost.is_finite() {
            // A temporary that merges with a variable can be spilled with it.
            (merged.cost, merged.is_fleeting) = (cost, is_fleeting);
        }
    }
}

/// The host's colours that put a guest at `offset` on one of its own.
fn common_colors(host: &FixedBitSet, guest: &FixedBitSet, offset: u8) -> FixedBitSet {
    let mut colors = host.clone();
    if offset == 0 {
        // The usual case, a word at a time.
        colors.intersect_with(guest);
        return colors;
    }
    for color in host.ones() {
        if !guest.contains(color + usize::from(offset)) {
            colors.remove(color);
        }
    }
    colors
}
