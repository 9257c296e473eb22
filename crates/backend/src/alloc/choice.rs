//! Lets someone else make an allocator's decisions.
//!
//! Wherever a student could decide, an allocator lists what might be done, with the rule that forbids
//! each act that is illegal. A [`Chooser`] picks one, or leaves it to the allocator. So watching, forcing
//! and practising all run the same code. Nothing here has words or names.

use regscope_ir::decision::{NodeId, Question};
use regscope_ir::{Reg, Result};

use super::{Allocation, Event};

pub trait Chooser {
    /// Whether it has nothing more to decide, so that the allocator need not list its acts.
    fn is_idle(&self) -> bool;

    /// `events` are all so far. `None` leaves the decision to the allocator.
    fn choose(&mut self, events: &[Event], decision: &Decision) -> Option<Act>;

    /// Once all is allocated: the decision that it was asked to leave open, or why it could not have its way.
    fn finish(self: Box<Self>, events: &[Event], allocations: &[Allocation]) -> Result<Option<Question>>;
}

/// An end of a copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Party {
    Node(NodeId),
    Register(Reg),
}

/// One thing that an allocator can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Act {
    Simplify(NodeId),
    Coalesce(NodeId, Party),
    Freeze(NodeId),
    Spill(NodeId),
    /// Take this node next.
    Pick(NodeId),
    Color(NodeId, Reg),
}

/// The rule that forbids an act.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Illegal {
    /// It has too many neighbours to be simplified or frozen.
    Significant { degree: u32, colors: u32 },
    /// It has too few neighbours to be spilled.
    Insignificant { degree: u32, colors: u32 },
    /// A copy to or from this party is still undecided.
    MoveRelated(Party),
    /// It has no copy to freeze.
    NoCopies,
    /// The rules prefer this act, which is possible.
    First(Act),
    /// A temporary of spill code cannot be spilled.
    Temporary,
    /// The copy's ends cannot share a register.
    Interfere,
    /// Briggs's test fails with these figures.
    Briggs { significant: u32, colors: u32 },
    /// George's test fails on this neighbour.
    George { neighbor: NodeId },
    /// George's test fails on a named register.
    GeorgeNamed,
    /// A node that interferes has the register.
    Held { by: NodeId },
    /// A named register or a call needs it, or it is of the wrong class or alignment.
    Barred,
    /// Spilling it would not give the waiting node a register.
    NoHelp,
    /// Its register is used again no later than the waiting node needs one.
    NeededSooner,
    /// It needs a register at this very instruction.
    NeededNow,
    /// Another node has a higher saturation or cardinality.
    Outranked { by: NodeId, score: u32, own: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occasion {
    /// Copies are merged before anything is simplified.
    Coalescing,
    /// The graph is being taken apart.
    Reducing,
    /// Greedy colouring needs its next node.
    Picking,
    /// This node needs a register.
    Placing(NodeId),
}

pub struct Decision {
    pub occasion: Occasion,
    /// Every act that might be tried. Those without a rule against them are legal.
    pub candidates: Vec<(Act, Option<Illegal>)>,
    /// When placing, the nodes that cannot share the register.
    pub rivals: Vec<NodeId>,
}

impl Decision {
    /// A register for `node`, or else one of the spills. Those are illegal while a register is free.
    pub fn placing(
        node: NodeId,
        registers: impl Iterator<Item = (Reg, Option<Illegal>)>,
        spills: impl Iterator<Item = (NodeId, Option<Illegal>)>,
        rivals: Vec<NodeId>,
    ) -> Decision {
        let candidates = registers.map(|(reg, illegal)| (Act::Color(node, reg), illegal)).collect();
        let mut decision = Decision { occasion: Occasion::Placing(node), candidates, rivals };
        let free = decision.legal().next().map(Illegal::First);
        decision.candidates.extend(spills.map(|(victim, illegal)| (Act::Spill(victim), free.or(illegal))));
        decision
    }

    pub fn legal(&self) -> impl Iterator<Item = Act> + '_ {
        self.candidates.iter().filter(|candidate| candidate.1.is_none()).map(|candidate| candidate.0)
    }

    pub fn illegal(&self, act: Act) -> Option<Option<Illegal>> {
        self.candidates.iter().find(|candidate| candidate.0 == act).map(|candidate| candidate.1)
    }
}

impl Act {
    pub fn node(self) -> NodeId {
        let (Act::Simplify(node)
        | Act::Coalesce(node, _)
        | Act::Freeze(node)
        | Act::Spill(node)
        | Act::Pick(node)
        | Act::Color(node, _)) = self;
        node
    }

    /// The act that an event reports.
    pub fn told_by(event: &Event) -> Option<Act> {
        Some(match *event {
            Event::Simplify { node, .. } => Act::Simplify(node),
            Event::Coalesce { node, into, .. } => Act::Coalesce(node, Party::Node(into)),
            Event::Fix { node, base, .. } => Act::Coalesce(node, Party::Register(base)),
            Event::Freeze { node } => Act::Freeze(node),
            Event::PotentialSpill { node, .. } | Event::Spill { node, .. } => Act::Spill(node),
            Event::Assign { node, base } => Act::Color(node, base),
            _ => return None,
        })
    }

    /// Equality, but for the order of the ends of a copy.
    pub fn is_same(self, other: Act) -> bool {
        self == other
            || matches!(self, Act::Coalesce(a, Party::Node(b)) if other == Act::Coalesce(b, Party::Node(a)))
    }

    /// Whether `taken` is what follows from this act. A pick shows only in what happens to its node.
    pub fn leads_to(self, taken: Act) -> bool {
        match self {
            Act::Pick(node) => taken.node() == node,
            _ => self.is_same(taken),
        }
    }
}
