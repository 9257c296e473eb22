//! An operand on its own, as messages and lists of results name it.

use crate::ir::{Function, Operand};

pub fn spell(function: &Function, operand: Operand) -> String {
    match operand {
        Operand::Var(var) => function.name_of(var).to_owned(),
        Operand::Slot(slot) => format!("[{slot}]"),
        Operand::Int(bits) => (bits as i32).to_string(),
        Operand::Float(bits) => format!("{:?}", f32::from_bits(bits)),
    }
}
