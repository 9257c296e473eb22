//! The waits, idle cycles and notes that an instruction of machine code can hold.

use serde::{Deserialize, Serialize};

use super::Queue;

/// What machine code writes in parentheses before an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mark {
    /// Stall until at most `count` operations of the queue are outstanding: `(ss)`, `vmcnt(2)`.
    Wait {
        queue: Queue,
        count: u8,
    },
    /// Hold a token until the result has landed, `(wr sb0)`, or the sources are read, `(rd sb0)`.
    Signal {
        queue: Queue,
        sources: bool,
    },
    /// `(nop2)`: idle cycles after the instruction.
    Idle(u8),
    /// `(rpt2)`: a nop that issues this many more times.
    Repeat(u8),
    Note(Note),
}

/// Marks that the hardware wants and that do not change the meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Note {
    /// A jump lands here.
    Jp,
    /// The last varying fetch.
    Ei,
    /// The last relative access with this index.
    Ul,
}

impl Note {
    pub const ALL: [(Note, &str); 3] = [(Note::Jp, "jp"), (Note::Ei, "ei"), (Note::Ul, "ul")];
}
