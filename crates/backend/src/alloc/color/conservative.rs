//! Briggs's and George's tests: merging two nodes must not make the graph harder to colour.

use cranelift_entity::EntityRef;
use regscope_ir::decision::NodeId;
use regscope_ir::settings::Coalescing;

use super::coalesce::Merger;
use super::simplify::Coloring;
use crate::alloc::CoalesceTest;
use crate::alloc::choice::Illegal;
use crate::alloc::graph::Clash;

impl Coloring<'_> {
    pub fn passed_test(&self, merger: Merger, colors: u32) -> Result<CoalesceTest, Illegal> {
        let briggs = || self.briggs(merger, colors).map(|()| CoalesceTest::Briggs);
        let george = || self.george(merger, colors).map(|()| CoalesceTest::George);
        match self.options.coalescing {
            Coalescing::None | Coalescing::Aggressive => Ok(CoalesceTest::Aggressive),
            Coalescing::Briggs | Coalescing::Iterated => briggs(),
            Coalescing::George => george(),
            Coalescing::Thorough => briggs().or_else(|illegal| george().or(Err(illegal))),
        }
    }

    /// The merged node's significant neighbours cannot take all its colours.
    fn briggs(&self, merger: Merger, colors: u32) -> Result<(), Illegal> {
        let (significant, colors) = self.briggs_figures(merger, colors);
        if significant < colors { Ok(()) } else { Err(Illegal::Briggs { significant, colors }) }
    }

    /// What the merged node's significant neighbours can take, and its number of colours. A neighbour
    /// of both ends counts with the lower degree that merging would give it.
    pub fn briggs_figures(&self, merger: Merger, colors: u32) -> (u32, u32) {
        let Merger { node, into, offset } = merger;
        let counts =
            |&(other, _): &(NodeId, Clash)| other != node && other != into && self.is_significant(other);
        let mut taken = self.burden(merger);
        for (other, clash) in self.adjacent(node).filter(counts) {
            let before = self.clash_with(merger, other);
            let after = before.or(clash.shifted(offset));
            let felt = |from: NodeId, clash: Clash| self.graph.weight(other, from, clash.reversed());
            let degree =
                self.degrees[other.index()] + felt(into, after) - felt(into, before) - felt(node, clash);
            taken -= self.graph.weight(into, other, before);
            if degree >= self.color_counts[other.index()] {
                taken += self.graph.weight(into, other, after);
            }
        }
        // Named registers count as neighbours, as they do in a textbook.
        let all = self.figures(into).1;
        (taken + all - colors, all)
    }

    /// What the significant neighbours of the node being merged into, but for the other end, take from it.
    fn burden(&self, merger: Merger) -> u32 {
        let Merger { node, into, .. } = merger;
        debug_assert_eq!(self.burdens[into.index()], self.count_burden(into));
        let from_other_end = self.graph.weight(into, node, self.clash_with(merger, node));
        self.burdens[into.index()] - if self.is_significant(node) { from_other_end } else { 0 }
    }

    /// Every neighbour of one end is insignificant or already in the other end's way.
    fn george(&self, merger: Merger, colors: u32) -> Result<(), Illegal> {
        let Merger { node, into, offset } = merger;
        let matters =
            |&(other, _): &(NodeId, Clash)| other != node && other != into && self.is_significant(other);
        let is_shared =
            |&(other, clash): &(NodeId, Clash)| self.clash_with(merger, other).covers(clash.shifted(offset));
        let is_single = |node: NodeId| self.graph.nodes[node.index()].width == 1;
        let unshared = self.adjacent(node).filter(matters).find(|neighbor| !is_shared(neighbor));
        let one_way = colors == self.color_counts[into.index()] && unshared.is_none();
        let other_way = || {
            let shared = self.adjacent(node).filter(matters).filter(|&(other, clash)| {
                clash.covers(self.clash_with(merger, other)) && is_shared(&(other, clash))
            });
            is_single(into)
                && colors == self.color_counts[node.index()]
                && shared.map(|(other, clash)| self.graph.weight(into, other, clash)).sum::<u32>()
                    == self.burden(merger)
        };
        if one_way || other_way() {
            return Ok(());
        }
        Err(unshared.map_or(Illegal::GeorgeNamed, |(neighbor, _)| Illegal::George { neighbor }))
    }
}
