//! What allocators report as they work. Sentences and pictures are made from this elsewhere.

use regscope_ir::decision::{Cause, NodeId, SpillCandidate};
use regscope_ir::{Function, Reg, Var};
use serde::{Deserialize, Serialize};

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
    /// The next `Assign`, `Split` or `Spill` holds from here on, and not for the node's whole life.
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
    PotentialSpill {
        node: NodeId,
        colors: u32,
        candidate: SpillCandidate,
    },
    Coalesce {
        node: NodeId,
        into: NodeId,
        /// How far into the other's registers it lies.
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
    /// It gets no register, or loses the one it had.
    Spill {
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
