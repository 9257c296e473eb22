//! What allocators report as they work. Sentences and pictures are made from this elsewhere.

use serde::{Deserialize, Serialize};

use super::round::NodeId;

use crate::ir::{Function, Var};
use crate::settings::SpillChoice;
use crate::target::Reg;

/// Why a value lost its register. Instructions are those that went into the allocator.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Cause {
    /// No register was free at this instruction, and it ended last of those that could give one.
    EndsLast { inst: u32 },
    /// It was in the way of what this instruction must have in registers.
    Evicted { inst: u32 },
    /// No register or run of registers stayed free for as long as it lived.
    NoRoom { inst: u32 },
    /// No register was free at this instruction, and its next use was furthest away.
    NextUse { inst: u32 },
    /// No register was free at this instruction, and the user chose it.
    Picked { inst: u32 },
    /// Its neighbours had taken all the colours. Greedy colouring has no candidates.
    NoColor { candidate: Option<Candidate> },
    /// No node could be simplified, and it was chosen to go.
    Chosen { candidate: Candidate },
}

/// A node that could not be simplified, as it stood when it was taken out of the graph.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    pub degree: u32,
    pub cost: f32,
    /// Whether it is used at once, so that spilling it frees no register.
    pub is_fleeting: bool,
    /// Whether its figures are those of several coalesced nodes.
    pub is_merged: bool,
    /// What singled it out. `None` if the user did, or its turn in a sweep.
    pub rule: Option<SpillChoice>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CoalesceTest {
    Aggressive,
    Briggs,
    George,
}

/// One register's worth of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    /// `None` for a literal, or the unused part of a vector.
    pub var: Option<Var>,
    /// For a temporary, the instruction that it serves.
    pub inst: Option<u32>,
}

/// A node's standing in the graph. For greedy colouring, `degree` is the score that decides its turn.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Degree {
    pub node: NodeId,
    pub degree: u32,
    pub cost: f32,
    pub is_fleeting: bool,
}

/// What a round's events refer to. It is kept only while they are.
#[derive(Clone, Debug)]
pub struct RoundRecord {
    /// Each node's variables.
    pub nodes: Vec<Vec<Var>>,
    /// The round's code unless that is the input, and what each of its variables stands for.
    pub rewritten: Option<(Function, Vec<Member>)>,
}

/// Nodes are indices into the last `Round`'s list, and positions are in that round's code.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    /// The events that follow belong to the function with this index.
    Function(usize),
    Round {
        number: u32,
        nodes: Vec<Vec<Member>>,
    },
    /// Colouring starts again with this many registers.
    Try {
        registers: u32,
    },
    /// These have changed, through the event before.
    Degrees(Vec<Degree>),
    /// The scan comes to an interval.
    Reach {
        node: NodeId,
        position: u32,
        end: u32,
    },
    /// The scan comes to a block, which starts with these nodes in registers.
    Block {
        inst: u32,
        residents: Vec<(NodeId, Reg)>,
    },
    /// The next `Assign`, `Split` or `GiveUp` holds from here on, and not for the node's whole life.
    At {
        position: u32,
    },
    Assign {
        node: NodeId,
        base: Reg,
    },
    /// Its interval has ended, and its register is free.
    Expire {
        node: NodeId,
        reg: Reg,
    },
    /// It takes over the register of an interval that ended before it.
    Absorb {
        node: NodeId,
        into: NodeId,
    },
    /// Its interval is cut before this instruction.
    Split {
        node: NodeId,
        inst: u32,
    },
    Simplify {
        node: NodeId,
        degree: u32,
        colors: u32,
    },
    /// It is stacked although it may get no colour.
    Candidate {
        node: NodeId,
        colors: u32,
        candidate: Candidate,
    },
    Coalesce {
        node: NodeId,
        into: NodeId,
        /// How far into the other's run of registers it lies.
        offset: u8,
        test: CoalesceTest,
        /// The two figures of Briggs's test.
        significant: u32,
        colors: u32,
    },
    /// It is coalesced with a machine register.
    Fix {
        node: NodeId,
        base: Reg,
        test: CoalesceTest,
    },
    /// Its copies are given up, so that it can be simplified.
    Freeze {
        node: NodeId,
    },
    GiveUp {
        node: NodeId,
        cause: Cause,
    },
    /// A tuple's members get registers of their own, with copies to and from the tuple.
    Detach {
        node: NodeId,
    },
    /// An instruction's temporaries get fixed registers.
    Pin {
        inst: u32,
    },
}
