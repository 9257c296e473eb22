//! The numbers by which code names a target's registers, classes and waits.

use serde::{Deserialize, Serialize};

/// A register, numbered through all the files of a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Reg(pub u16);

impl Reg {
    pub fn index(self) -> usize {
        self.0.into()
    }

    pub fn plus(self, offset: usize) -> Reg {
        Reg(self.0 + offset as u16)
    }
}

/// A set of registers that a value may be confined to: first each whole file, then `classes`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Class(pub u8);

impl Class {
    /// The first file, where values go unless something says otherwise.
    pub const MAIN: Class = Class(0);

    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// An index into a target's `waits`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Queue(pub u8);
