//! What each instruction serves, and why it was inserted.

use serde::{Deserialize, Serialize};

/// Why an instruction is there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reason {
    /// It is the program's own.
    #[default]
    Source,
    /// A local that may be read before it is written starts at 0.
    Zero,
    Phi,
    /// It passes an argument or a result of an inlined call.
    Inline,
    /// It stands for a `break`, `continue` or `ret` that was lowered.
    Flag,
    /// It stands for an if that was flattened.
    Flatten,
    /// It takes a value to or from memory.
    Spill,
    /// It makes a constant again instead of reloading it.
    Remat,
    /// It brings a value to or from its place in a tuple.
    Tuple,
    /// It meets a tied operand, or keeps a result apart from its sources.
    Tie,
    /// It brings a value into the class that an instruction needs.
    Class,
    /// It passes an argument or a result by the calling convention.
    Convention,
    /// It saves or restores a callee-saved register.
    CalleeSave,
    /// It moves a value whose interval was split, or makes room for another.
    Split,
    /// It makes the two ends of a control-flow edge agree.
    Edge,
    /// It holds a wait or fills a delay.
    Hazard,
}

/// Where an instruction of the final code comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    /// The instruction that it is, or serves, in the function that went into the allocator.
    pub inst: u32,
    pub reason: Reason,
}
