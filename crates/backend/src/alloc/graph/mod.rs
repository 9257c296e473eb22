//! The interference graph that the colouring allocators work on. It knows nothing of code.
//!
//! A node is a run of registers, and its colour is the run's first register. Named registers are
//! no nodes: they strike colours from their neighbours.

mod build;
mod costs;

use cranelift_entity::EntityRef;
use fixedbitset::FixedBitSet;
use regscope_ir::Reg;
use regscope_ir::decision::{Cause, NodeId};

use super::Trace;
use super::choice::{Act, Decision, Illegal};
use super::round::Affinity;
use crate::analysis::ones;

/// Each node's colour, and the nodes that got none.
pub type Colors = (Vec<Option<Reg>>, Vec<(NodeId, Cause)>);

/// The distances from one node's first register to another's at which the two would collide.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Clash(u32);

impl Clash {
    /// The bit of distance 0. Tuples are at most 16 wide, so distances lie in -15..=15.
    const CENTRE: i32 = 15;

    pub fn at(distance: i32) -> Clash {
        Clash(1 << (distance + Clash::CENTRE))
    }

    pub fn or(self, other: Clash) -> Clash {
        Clash(self.0 | other.0)
    }

    pub fn covers(self, other: Clash) -> bool {
        self.0 & other.0 == other.0
    }

    /// As the other node sees it.
    pub fn reversed(self) -> Clash {
        // Single registers are the usual case, and reversing bits is slow.
        if self == Clash::at(0) { self } else { Clash(self.0.reverse_bits() >> 1) }
    }

    /// As a node sees it that starts `offset` registers earlier.
    pub fn shifted(self, offset: u8) -> Clash {
        Clash(self.0 << offset)
    }

    pub fn distances(self) -> impl Iterator<Item = i32> {
        ones(self.0.into()).map(|bit| bit as i32 - Clash::CENTRE)
    }

    /// The colours that a node loses when the other one starts at `other`.
    pub fn blocked_by(self, other: Reg) -> impl Iterator<Item = usize> {
        self.distances().filter_map(move |distance| other.index().checked_add_signed(-distance as isize))
    }

    /// The q of Runeson and Nyström's test: the most colours that the other node can take away.
    fn worst_case(self, own_alignment: u8, other_alignment: u8) -> u32 {
        if own_alignment == 1 {
            return self.0.count_ones();
        }
        let (own, both) = (u32::from(own_alignment), own_alignment.min(other_alignment));
        // Every `own`th bit. Shifted, it picks the distances that leave one residue.
        let (mut multiples, mut width) = (1_u64, own);
        while width < u64::BITS {
            (multiples, width) = (multiples | multiples << width, 2 * width);
        }
        let blocked = |residue: u32| {
            (u64::from(self.0) & multiples << ((residue + Clash::CENTRE as u32) % own)).count_ones()
        };
        (0..own).step_by(both.into()).map(blocked).max().unwrap_or(0)
    }
}

#[derive(Clone, Debug)]
pub struct Vertex {
    /// The colours that it may take. Their number is the p of the test.
    pub colors: FixedBitSet,
    /// How many more it would have without named registers and calls. They count as neighbours.
    pub struck: u32,
    pub width: u8,
    pub alignment: u8,
    pub cost: f32,
    /// Whether it is used at once, so that spilling it frees no register.
    pub is_fleeting: bool,
    /// The position at which its life ends.
    pub end: u32,
    pub edges: Vec<u32>,
}

/// An edge whose clash is empty has been merged into another.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub ends: [NodeId; 2],
    /// As the first end sees it.
    pub clash: Clash,
}

#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub nodes: Vec<Vertex>,
    pub edges: Vec<Edge>,
    /// The heaviest first.
    pub moves: Vec<Affinity>,
}

impl Graph {
    pub fn add_edge(&mut self, a: NodeId, b: NodeId, clash: Clash) {
        self.nodes[a.index()].edges.push(self.edges.len() as u32);
        self.nodes[b.index()].edges.push(self.edges.len() as u32);
        self.edges.push(Edge { ends: [a, b], clash });
    }

    /// The other end of an edge, and the clash as `node` sees it.
    pub fn across(&self, edge: u32, node: NodeId) -> Option<(NodeId, Clash)> {
        match self.edges[edge as usize] {
            Edge { clash: Clash(0), .. } => None,
            Edge { ends: [first, other], clash } if first == node => Some((other, clash)),
            Edge { ends: [other, _], clash } => Some((other, clash.reversed())),
        }
    }

    pub fn neighbors(&self, node: NodeId) -> impl Iterator<Item = (NodeId, Clash)> + '_ {
        self.nodes[node.index()].edges.iter().filter_map(move |&edge| self.across(edge, node))
    }

    /// The most colours that `other` can take from `node`.
    #[inline]
    pub fn weight(&self, node: NodeId, other: NodeId, clash: Clash) -> u32 {
        if clash == Clash::at(0) {
            return 1;
        }
        clash.worst_case(self.nodes[node.index()].alignment, self.nodes[other.index()].alignment)
    }

    pub fn degree(&self, node: NodeId) -> u32 {
        self.neighbors(node).map(|(other, clash)| self.weight(node, other, clash)).sum()
    }

    /// The colour that the chooser wants for a node, if any.
    pub fn chosen_color(&self, node: NodeId, bases: &[Option<Reg>], trace: &mut Trace) -> Option<Reg> {
        if !trace.is_choosing() {
            return None;
        }
        let own = &self.nodes[node.index()].colors;
        let mut refusals: Vec<_> =
            (0..own.len()).map(|color| (!own.contains(color)).then_some(Illegal::Barred)).collect();
        for (by, clash) in self.neighbors(node) {
            for color in bases[by.index()].into_iter().flat_map(|base| clash.blocked_by(base)) {
                refusals.get_mut(color).into_iter().for_each(|slot| *slot = Some(Illegal::Held { by }));
            }
        }
        let registers = refusals.into_iter().zip(0..).map(|(illegal, color)| (Reg(color), illegal));
        let rivals = self.neighbors(node).map(|(other, _)| other).collect();
        match trace.choose(Decision::placing(node, registers, [(node, None)].into_iter(), rivals)) {
            Some(Act::Color(_, reg)) => Some(reg),
            _ => None,
        }
    }

    /// Sets `free` to the colours that a node's coloured neighbours leave it.
    pub fn free_colors(&self, node: NodeId, bases: &[Option<Reg>], free: &mut FixedBitSet) {
        free.clone_from(&self.nodes[node.index()].colors);
        for (other, clash) in self.neighbors(node) {
            if let Some(base) = bases[other.index()] {
                clash.blocked_by(base).for_each(|color| _ = strike(free, color));
            }
        }
    }
}

/// Removes a colour, and says whether it was there.
pub fn strike(colors: &mut FixedBitSet, color: usize) -> bool {
    let was_there = colors.contains(color);
    if was_there {
        colors.remove(color);
    }
    was_there
}

/// The first of the `hints` that is free; or the lowest free colour, from past `after` if it can.
pub fn choose_color(
    free: &FixedBitSet,
    mut hints: impl Iterator<Item = Reg>,
    after: Option<Reg>,
) -> Option<Reg> {
    let next = || after.and_then(|last| free.ones().find(|&color| color > last.index())).or(free.minimum());
    hints.find(|hint| free.contains(hint.index())).or_else(|| next().map(|color| Reg(color as u16)))
}
