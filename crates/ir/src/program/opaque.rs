//! Instructions of real machines, of which only the operands, the unit and the effects are known.

use serde::{Deserialize, Serialize};

use super::Unit;

/// A program that has one is checked, and not run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Opaque {
    pub unit: Unit,
    pub effect: Effect,
    pub masking: Masking,
    /// The first of the arguments that are its data and not an address, and their number.
    pub data: [u8; 2],
    /// The words that it stores, where a hazard depends on that.
    pub stored_words: u8,
    /// This many of the last arguments are results of which a part is left as it was. They are live, but not read.
    pub kept: u8,
    /// Whether it is a further issue of the instruction before it, as with `(rptN)`.
    pub is_repeat: bool,
    /// The argument that must share the first result's register.
    pub tied: Option<u8>,
    /// Whether its results may not share a register with a source.
    pub is_early: bool,
}

impl Opaque {
    pub const fn on(unit: Unit) -> Opaque {
        let (effect, masking) = (Effect::None, Masking::None);
        Opaque {
            unit,
            effect,
            masking,
            data: [0; 2],
            stored_words: 0,
            kept: 0,
            is_repeat: false,
            tied: None,
            is_early: false,
        }
    }

    pub const fn with(self, effect: Effect) -> Opaque {
        Opaque { effect, ..self }
    }
}

/// What an opaque instruction does besides writing its results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Effect {
    None,
    /// It changes memory, so a wait for it may serve the memory model and no register.
    Stores,
    /// A barrier, an atomic or a volatile access. So may a wait on either side of it.
    Orders,
    /// The callee waits for everything.
    Calls,
    /// Control goes back to a caller, who expects nothing to be outstanding.
    Returns,
    /// The wave ends, or goes on in code that is not there.
    Ends,
    /// It stands for lines that are left out or were not understood, and so may hold any wait.
    Gap,
}

/// What an opaque instruction makes of one lane's bit in the masks that it reads and writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Masking {
    /// Nothing is known of its results.
    None,
    /// Bit `2a + b` of `table` is the result for the first argument and that at `second`. With `saves`, the
    /// result goes to the execution mask alone, and the other results take the old mask.
    Logic { table: u8, second: u8, saves: bool },
    /// Its results hold some of the active lanes.
    Compare,
    /// Its results hold the lanes of its first argument, and perhaps more.
    Widen,
}
