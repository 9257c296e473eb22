//! What the allocators that run in rounds place: nodes, and the copies that tie them together.

use cranelift_entity::SecondaryMap;
use regscope_ir::decision::{Cause, NodeId};
use regscope_ir::settings::Options;
use regscope_ir::{Class, Reg, Var};
use smallvec::SmallVec;

use crate::analysis::Lists;

/// The components of a variable in TGSI, Mesa's shader IR, which calls it a temporary: x, y, z and w.
pub const VECTOR_WIDTH: usize = 4;

/// A variable, or a tuple of variables that need registers in a row. The first of those is its *base*.
#[derive(Clone, Debug)]
pub struct Node {
    pub members: SmallVec<[Var; 4]>,
    pub class: Class,
    /// Its base is a multiple of this, counted from the start of its file.
    pub alignment: usize,
    /// False if it has only temporaries of spill code or constraint copies.
    pub can_spill: bool,
    /// Whether it is a TGSI temporary that is kept whole.
    pub is_vector: bool,
}

impl Node {
    pub fn width(&self) -> usize {
        self.members.len()
    }
}

/// The base of each node that has one so far.
pub type Bases = SecondaryMap<NodeId, Option<Reg>>;

/// The result of an allocator that gives each node one place for its whole life.
pub struct Placement {
    pub bases: Bases,
    /// The nodes that got none, and why.
    pub spilled: Vec<(NodeId, Cause)>,
}

impl Placement {
    pub fn new(nodes: usize) -> Placement {
        Placement { bases: Bases::with_capacity(nodes), spilled: Vec::new() }
    }
}

/// Where a variable's register comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// It is precoloured.
    Fixed(Reg),
    /// A node, and the offset from its base.
    Node(NodeId, u8),
}

impl Binding {
    pub fn node(self) -> Option<NodeId> {
        match self {
            Binding::Fixed(_) => None,
            Binding::Node(node, _) => Some(node),
        }
    }

    pub fn register(self, bases: &Bases) -> Option<Reg> {
        match self {
            Binding::Fixed(reg) => Some(reg),
            Binding::Node(node, offset) => Some(bases[node]?.plus(offset.into())),
        }
    }

    /// The binding `by` registers further on.
    pub fn plus(self, by: u8) -> Binding {
        match self {
            Binding::Fixed(reg) => Binding::Fixed(reg.plus(by.into())),
            Binding::Node(node, offset) => Binding::Node(node, offset + by),
        }
    }
}

/// The base that puts a node's member number `offset` in `reg`.
pub fn base_for(reg: Reg, offset: u8) -> Option<Reg> {
    reg.0.checked_sub(offset.into()).map(Reg)
}

/// A copy in the code. It costs nothing if its ends get the same register.
#[derive(Clone, Copy, Debug)]
pub struct Affinity {
    pub ends: [Binding; 2],
    /// How often it is expected to run.
    pub weight: f32,
}

/// Register hints: each node's affinities, for allocators that do not coalesce.
pub struct Hints(Lists<NodeId, (u8, Binding)>);

impl Hints {
    /// There are none if the `hints` setting is off.
    pub fn new<'a>(
        affinities: impl ExactSizeIterator<Item = &'a Affinity>,
        nodes: usize,
        options: &Options,
    ) -> Hints {
        let mut partners = Vec::with_capacity(2 * affinities.len());
        if options.hints {
            for &Affinity { ends: [a, b], .. } in affinities {
                for (own, other) in [(a, b), (b, a)] {
                    if let Binding::Node(node, offset) = own {
                        partners.push((node, (offset, other)));
                    }
                }
            }
        }
        Hints(Lists::of(nodes, &partners))
    }

    /// For each copy of a node, the offset of its own end, and the other end. The heaviest comes first.
    pub fn partners(&self, node: NodeId) -> &[(u8, Binding)] {
        self.0.get(node)
    }

    /// The bases for a node that would remove a copy whose other end has its register, in that order.
    pub fn of<'a>(&'a self, node: NodeId, bases: &'a Bases) -> impl Iterator<Item = Reg> + 'a {
        self.partners(node).iter().filter_map(|&(offset, other)| base_for(other.register(bases)?, offset))
    }
}
