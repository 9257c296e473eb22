//! What a CPU asks of an instruction's operands: two addresses, fixed registers, and one at most in memory.

use serde::{Deserialize, Serialize};

use super::{Machine, Target};
use crate::program::{Cond, Inst, Op, Opcode, Reg, Width};

/// An entry of a target's `instructions`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FormDef {
    pub opcodes: Vec<String>,
    /// Whether the result takes the place of the first source.
    pub two_address: bool,
    /// The register of each operand that has one, results first. A literal needs none.
    pub fixed: Vec<Option<String>>,
    pub memory: InMemory,
}

/// Which operand may be a slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum InMemory {
    #[default]
    None,
    Source,
    /// A source, or the two-address result.
    Any,
}

/// A [`FormDef`] with its registers found.
#[derive(Clone, Debug, Default)]
pub struct Form {
    pub two_address: bool,
    pub fixed: Vec<Option<Reg>>,
    pub memory: InMemory,
}

impl Target {
    /// One for each opcode, or none if no opcode has one.
    pub(super) fn forms(&self) -> Vec<Form> {
        let mut forms =
            vec![Form::default(); if self.instructions.is_empty() { 0 } else { Opcode::ALL.len() }];
        for FormDef { opcodes, two_address, fixed, memory } in &self.instructions {
            let fixed: Vec<_> = fixed.iter().map(|name| self.register_named(name.as_ref()?)).collect();
            for opcode in opcodes.iter().filter_map(|name| Opcode::named(name)) {
                forms[opcode as usize] =
                    Form { two_address: *two_address, fixed: fixed.clone(), memory: *memory };
            }
        }
        forms
    }

    /// Whether `instructions` decides what may be in memory, and not the setting alone.
    pub fn limits_memory_operands(&self) -> bool {
        self.convention.is_some() || !self.instructions.is_empty()
    }
}

impl Machine {
    /// A branch has that of its comparison.
    #[inline]
    pub fn form(&self, op: Op) -> Option<&Form> {
        let opcode = match op {
            Op::Plain(opcode) => opcode,
            Op::Branch(test, _) if let Cond::Compare(opcode) = test.cond => {
                // A test of bits writes no result.
                if opcode == Opcode::And { Opcode::Ne } else { opcode }
            }
            Op::Branch(..) => Opcode::Ne,
            _ => return None,
        };
        self.forms.get(opcode as usize)
    }

    /// The argument that must share the result's register.
    #[inline]
    pub fn tied_arg(&self, inst: &Inst) -> Option<usize> {
        match inst.op {
            Op::Plain(opcode) => self.forms.get(opcode as usize).filter(|form| form.two_address).map(|_| 0),
            Op::Resource(opcode, _) => opcode.tied_arg(),
            Op::Opaque(opaque) => opaque.tied.map(usize::from),
            _ => None,
        }
    }

    /// The register that operand `index` must be in, unless it is a literal.
    pub fn fixed_register(&self, inst: &Inst, index: usize) -> Option<Reg> {
        let form = self.form(inst.op).filter(|_| matches!(inst.op, Op::Plain(_)))?;
        *form.fixed.get(index).filter(|_| inst.operand(index).literal().is_none())?
    }

    /// Where memory operands are limited, whether operand `index` may be the instruction's one.
    pub fn may_be_in_memory(&self, inst: &Inst, index: usize) -> bool {
        if inst.op == Op::Mov {
            return self.forms.iter().any(|form| form.memory != InMemory::None);
        }
        let is_result = index < inst.defs.len() + usize::from(self.tied_arg(inst).is_some());
        self.fixed_register(inst, index).is_none()
            && match self.form(inst.op).map_or(InMemory::None, |form| form.memory) {
                InMemory::None => false,
                // Only a register's upper half is cleared.
                InMemory::Any if self.tied_arg(inst).is_some() && inst.width != Width::Unsigned => true,
                _ => !is_result,
            }
    }
}
