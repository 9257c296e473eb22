//! Operands and values on their own, as messages and lists of results name them.

use crate::program::{Function, Inst, Operand, Type};

pub fn spell(function: &Function, operand: Operand) -> String {
    match operand {
        Operand::Var(var) => function.name_of(var).to_owned(),
        Operand::Slot(slot) => format!("[{slot}]"),
        Operand::Int(bits) => spell_as(bits, Type::I32),
        Operand::Float(bits) => spell_as(bits, Type::F32),
    }
}

/// An index of [`Inst::operands`]. A literal takes the type in which the instruction reads it.
pub fn spell_operand(function: &Function, inst: &Inst, index: usize) -> String {
    let arg = index.checked_sub(inst.defs.len()).filter(|&arg| arg < inst.plain_args().len());
    let ty = inst.op.opcode().zip(arg).map(|(opcode, arg)| opcode.arg_type(arg));
    match inst.operand(index) {
        Operand::Int(bits) if ty == Some(Type::F32) => spell_as(bits, Type::F32),
        operand => spell(function, operand),
    }
}

/// Without a type, bits are the number that they most likely are.
pub fn spell_as(bits: u32, ty: Type) -> String {
    let float = f32::from_bits(bits);
    let is_likely = (1e-12..1e12).contains(&float.abs()) || float.is_infinite() || bits == CANONICAL_NAN;
    if ty == Type::F32 || ty == Type::Any && is_likely {
        format!("{float:?}")
    } else {
        (bits as i32).to_string()
    }
}

/// Untyped bits as the number that they most likely are.
pub fn spell_bits(bits: u32) -> String {
    spell_as(bits, Type::Any)
}

const CANONICAL_NAN: u32 = 0x7fc0_0000;
