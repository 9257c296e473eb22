//! The operations that change a word of memory in one step, and give the old word.

use serde::{Deserialize, Serialize};

use super::Opcode;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Atomic {
    /// Stores what a pure opcode makes of the old word and the operand.
    Apply(Opcode),
    Exchange,
    /// Stores the second operand if the old word equals the first.
    CompareExchange,
}

const NAMES: [(&str, Atomic); 11] = [
    ("atomic_add", Atomic::ADD),
    ("atomic_fadd", Atomic::Apply(Opcode::Fadd)),
    ("atomic_and", Atomic::Apply(Opcode::And)),
    ("atomic_or", Atomic::Apply(Opcode::Or)),
    ("atomic_xor", Atomic::Apply(Opcode::Xor)),
    ("atomic_imin", Atomic::Apply(Opcode::Imin)),
    ("atomic_imax", Atomic::Apply(Opcode::Imax)),
    ("atomic_umin", Atomic::Apply(Opcode::Umin)),
    ("atomic_umax", Atomic::Apply(Opcode::Umax)),
    ("atomic_xchg", Atomic::Exchange),
    ("atomic_cmpxchg", Atomic::CompareExchange),
];

impl Atomic {
    pub const ADD: Atomic = Atomic::Apply(Opcode::Add);

    pub fn named(name: &str) -> Option<Atomic> {
        NAMES.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
    }

    pub fn name(self) -> &'static str {
        NAMES.iter().find(|entry| entry.1 == self).map_or("atomic", |entry| entry.0)
    }

    /// What stands for it among the operands of a `txa`.
    pub fn number(self) -> Option<u32> {
        NAMES.iter().position(|entry| entry.1 == self).map(|position| position as u32)
    }

    pub fn numbered(number: u32) -> Option<Atomic> {
        NAMES.get(number as usize).map(|entry| entry.1)
    }

    /// The number of operands after the address.
    pub fn operand_count(self) -> usize {
        if self == Atomic::CompareExchange { 2 } else { 1 }
    }

    pub fn operand_type(self) -> super::Type {
        if let Atomic::Apply(opcode) = self { opcode.arg_type(0) } else { super::Type::I32 }
    }

    /// The word that it leaves in memory.
    pub fn apply(self, old: u32, operands: &[u32]) -> u32 {
        match self {
            Atomic::Apply(opcode) => opcode.evaluate(&[old, operands[0]]).unwrap_or(old),
            Atomic::Exchange => operands[0],
            Atomic::CompareExchange if old == operands[0] => operands[1],
            Atomic::CompareExchange => old,
        }
    }
}
