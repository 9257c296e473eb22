//! Specialisation constants take their defaults, and the operations on them are carried out.

use regscope_core::ir::Opcode;
use regscope_core::{Error, Result};
use rspirv::spirv::Op;
use rustc_hash::FxHashMap;

use super::{Instruction, Module};

pub fn specialise(module: &mut Module) -> Result<()> {
    let (mut constants, mut bool_type) = (FxHashMap::default(), None);
    for instruction in &mut module.instructions {
        instruction.op = match instruction.op {
            Op::TypeBool => {
                bool_type = Some(instruction.words[0]);
                continue;
            }
            Op::SpecConstant | Op::Constant => Op::Constant,
            Op::SpecConstantTrue | Op::ConstantTrue => Op::ConstantTrue,
            Op::SpecConstantFalse | Op::ConstantFalse => Op::ConstantFalse,
            Op::SpecConstantComposite | Op::ConstantComposite => Op::ConstantComposite,
            Op::ConstantNull => Op::ConstantNull,
            Op::SpecConstantOp => {
                let refusal = Error::at(
                    instruction.span,
                    "this operation on specialisation constants is not supported",
                );
                let (op, value) = evaluate(&instruction.words, &constants, bool_type).ok_or(refusal)?;
                instruction.words.splice(2.., value);
                op
            }
            _ => continue,
        };
        constants.insert(instruction.words[1], instruction.clone());
    }
    Ok(())
}

/// The instruction that declares the result, and its operands after the type and the id.
fn evaluate(
    words: &[u32],
    constants: &FxHashMap<u32, Instruction>,
    bool_type: Option<u32>,
) -> Option<(Op, Vec<u32>)> {
    let (operation, operands) = (Op::from_u32(words[2])?, &words[3..]);
    let scalar = |id: &u32| match constants.get(id)? {
        Instruction { op: Op::Constant, words, .. } => Some(words[2]),
        Instruction { op: Op::ConstantComposite, .. } => None,
        other => Some(u32::from(other.op == Op::ConstantTrue)),
    };
    let same_as = |id: &u32| constants.get(id).map(|constant| (constant.op, constant.words[2..].to_vec()));
    match (operation, operands) {
        (Op::Select, [condition, a, b]) => return same_as(if scalar(condition)? != 0 { a } else { b }),
        (Op::CompositeExtract, [whole, path @ ..]) => {
            let part = |id, &index: &u32| constants.get(id)?.words[2..].get(index as usize);
            return same_as(path.iter().try_fold(whole, part)?);
        }
        _ => {}
    }
    let mut args = operands.iter().map(scalar).collect::<Option<Vec<u32>>>()?;
    if matches!(operation, Op::UGreaterThan | Op::ULessThanEqual) {
        args.reverse();
    }
    let mut bits = opcode(operation)?.evaluate(&args)?;
    if operation == Op::SMod && bits != 0 && ((bits ^ args[1]) as i32) < 0 {
        bits = bits.wrapping_add(args[1]);
    }
    Some(match (Some(words[0]) == bool_type, bits) {
        (true, 0) => (Op::ConstantFalse, Vec::new()),
        (true, _) => (Op::ConstantTrue, Vec::new()),
        (false, _) => (Op::Constant, vec![bits]),
    })
}

fn opcode(operation: Op) -> Option<Opcode> {
    Some(match operation {
        Op::SNegate => Opcode::Ineg,
        Op::Not => Opcode::Not,
        Op::LogicalNot => Opcode::IsZero,
        Op::IAdd => Opcode::Add,
        Op::ISub => Opcode::Sub,
        Op::IMul => Opcode::Mul,
        Op::SDiv => Opcode::Div,
        Op::UDiv => Opcode::Udiv,
        Op::SRem | Op::SMod => Opcode::Rem,
        Op::UMod => Opcode::Urem,
        Op::ShiftLeftLogical => Opcode::Shl,
        Op::ShiftRightArithmetic => Opcode::Shr,
        Op::ShiftRightLogical => Opcode::Ushr,
        Op::BitwiseAnd | Op::LogicalAnd => Opcode::And,
        Op::BitwiseOr | Op::LogicalOr => Opcode::Or,
        Op::BitwiseXor => Opcode::Xor,
        Op::IEqual | Op::LogicalEqual => Opcode::Eq,
        Op::INotEqual | Op::LogicalNotEqual => Opcode::Ne,
        Op::SLessThan => Opcode::Lt,
        Op::SLessThanEqual => Opcode::Le,
        Op::SGreaterThan => Opcode::Gt,
        Op::SGreaterThanEqual => Opcode::Ge,
        Op::ULessThan | Op::UGreaterThan => Opcode::Ult,
        Op::UGreaterThanEqual | Op::ULessThanEqual => Opcode::Uge,
        _ => return None,
    })
}
