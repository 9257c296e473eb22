//! Briggs's and George's tests. If a graph can be simplified to nothing, it still can after a merger that
//! passes either, so such a merger causes no spill.
//!
//! Both ask only about significant neighbours, since the others will be simplified away. And both walk
//! only the guest's edges: of the host's, which may be thousands, they need just a sum, and
//! `update_significant_degrees` keeps that.

use regscope_ir::Reg;
use regscope_ir::decision::NodeId;
use regscope_ir::settings::Coalescing;

use super::coalesce::Merger;
use super::state::Coloring;
use crate::alloc::CoalesceTest;
use crate::alloc::choice::Illegal;
use crate::alloc::graph::ConflictOffsets;

impl Coloring<'_> {
    /// The test that the settings ask for. The merged node would have `colors` colours.
    pub fn conservative(&self, merger: Merger, colors: u32) -> Result<CoalesceTest, Illegal> {
        let briggs = || self.briggs(merger, colors).map(|()| CoalesceTest::Briggs);
        let george = || self.george(merger, colors).map(|()| CoalesceTest::George);
        match self.options.coalescing {
            // With `None` no move gets this far.
            Coalescing::None | Coalescing::Aggressive => Ok(CoalesceTest::Aggressive),
            Coalescing::Briggs | Coalescing::Iterated => briggs(),
            Coalescing::George => george(),
            Coalescing::Thorough => briggs().or_else(|illegal| george().or(Err(illegal))),
        }
    }

    /// A machine register has no list of neighbours, so only George's test serves (the paper's OK):
    /// no significant neighbour of the node may lose a colour.
    pub fn conservative_for_register(&self, node: NodeId, base: Reg) -> Result<CoalesceTest, Illegal> {
        if self.options.coalescing == Coalescing::Aggressive {
            return Ok(CoalesceTest::Aggressive);
        }
        for (neighbor, offsets) in self.significant_neighbors(node) {
            let colors = &self.graph.nodes[neighbor].colors;
            if offsets.reversed().blocked_by(base).any(|color| colors.contains(color)) {
                return Err(Illegal::George { neighbor });
            }
        }
        Ok(CoalesceTest::George)
    }

    /// Briggs: the merged node has fewer than K significant neighbours.
    fn briggs(&self, merger: Merger, colors: u32) -> Result<(), Illegal> {
        let (significant, colors) = self.briggs_degree_and_k(merger, colors);
        if significant < colors { Ok(()) } else { Err(Illegal::Briggs { significant, colors }) }
    }

    /// The significant degree that the merged node would have, and its K.
    ///
    /// Say the host has significant neighbours a and b, and the guest has b and c. The count starts at
    /// the host's 2. Then b is taken out, and counted again only if it stays significant with one
    /// neighbour fewer. Then c is added. For single registers, each weight below is 1, or 0 for no edge.
    pub fn briggs_degree_and_k(&self, merger: Merger, colors: u32) -> (u32, u32) {
        let Merger { host, offset, .. } = merger;
        let mut significant = self.significant_degree_of_host(merger);
        for (other, offsets) in self.significant_neighbors_of_guest(merger) {
            let before = self.host_conflict(merger, other);
            let after = before.or(offsets.shifted(offset));
            significant -= self.graph.weight(host, other, before);

            // The neighbour trades its edges to the host and the guest for one to the merged node.
            let on_other =
                |from, offsets: ConflictOffsets| self.graph.weight(other, from, offsets.reversed());
            let traded = on_other(host, before) + on_other(merger.guest, offsets);
            if self.nodes[other].degree + on_other(host, after) - traded >= self.nodes[other].color_count {
                significant += self.graph.weight(host, other, after);
            }
        }
        // As in a textbook, each colour that the merged node cannot have is a precoloured neighbour.
        let (_, k) = self.degree_and_k(host);
        (significant + k - colors, k)
    }

    /// George: every significant neighbour of one end is already a neighbour of the other. That other
    /// end must also keep all its colours, which is the same condition for precoloured neighbours.
    fn george(&self, merger: Merger, colors: u32) -> Result<(), Illegal> {
        let unshared = self.significant_neighbors_of_guest(merger).find(|&(other, offsets)| {
            !self.host_conflict(merger, other).covers(offsets.shifted(merger.offset))
        });
        let host_covers_guest = unshared.is_none() && colors == self.nodes[merger.host].color_count;
        if host_covers_guest || self.guest_covers_host(merger, colors) {
            return Ok(());
        }
        Err(unshared.map_or(Illegal::GeorgeNamed, |(neighbor, _)| Illegal::George { neighbor }))
    }

    /// George's test the other way round, without walking the host's edges: it holds if the neighbours
    /// that the two share make up all of the host's significant degree. Only for single registers.
    fn guest_covers_host(&self, merger: Merger, colors: u32) -> bool {
        if self.graph.nodes[merger.host].width > 1 || colors != self.nodes[merger.guest].color_count {
            return false;
        }
        let mut shared = 0;
        for (other, offsets) in self.significant_neighbors_of_guest(merger) {
            if self.host_conflict(merger, other) == offsets {
                shared += self.graph.weight(merger.host, other, offsets);
            }
        }
        shared == self.significant_degree_of_host(merger)
    }

    fn significant_neighbors(&self, node: NodeId) -> impl Iterator<Item = (NodeId, ConflictOffsets)> + '_ {
        self.adjacent(node).filter(|&(other, _)| self.is_significant(other))
    }

    /// Without the host.
    fn significant_neighbors_of_guest(
        &self,
        merger: Merger,
    ) -> impl Iterator<Item = (NodeId, ConflictOffsets)> + '_ {
        self.significant_neighbors(merger.guest).filter(move |&(other, _)| other != merger.host)
    }

    /// Without the guest's share.
    fn significant_degree_of_host(&self, merger: Merger) -> u32 {
        let Merger { guest, host, .. } = merger;
        let mut degree = self.nodes[host].significant_degree;
        debug_assert_eq!(degree, self.count_significant_degree(host));
        if self.is_significant(guest) {
            degree -= self.graph.weight(host, guest, self.host_conflict(merger, guest));
        }
        degree
    }

    /// A node's significant degree, by its definition.
    pub fn count_significant_degree(&self, node: NodeId) -> u32 {
        self.significant_neighbors(node).map(|(other, offsets)| self.graph.weight(node, other, offsets)).sum()
    }

    /// To be called when a node has left the graph or its degree has changed. If it has thereby started
    /// or ceased to be a significant neighbour, its neighbours' sums follow.
    pub fn update_significant_degrees(&mut self, node: NodeId) {
        let counts = self.in_graph(node) && self.is_significant(node);
        if self.nodes[node].is_counted == counts {
            return;
        }
        self.nodes[node].is_counted = counts;
        for (other, offsets) in self.graph.neighbors(node) {
            if self.nodes[other].moves.is_empty() || !self.in_graph(other) {
                continue;
            }
            let weight = self.graph.weight(other, node, offsets.reversed());
            if counts {
                self.nodes[other].significant_degree += weight;
            } else {
                self.nodes[other].significant_degree -= weight;
            }
        }
    }
}
