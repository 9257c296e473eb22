//! In SPIR-V the instruction says whether integers are signed, and in naga their types do. Where
//! the two differ, the operands and the result are cast.

use std::ops::Range;

use rspirv::grammar::{INSTRUCTION_TABLE, OperandKind};
use rspirv::spirv::{GlslStd450Op as Glsl, Op};
use rustc_hash::FxHashMap;

use super::{Instruction, Module};

/// Whether an instruction is signed, and which of its words that concerns besides the result.
fn signedness(op: Op, words: &[u32]) -> Option<(bool, Range<usize>)> {
    let (first, both, all) = (2..3, 2..4, 4..words.len());
    Some(match op {
        Op::SDiv | Op::SRem => (true, both),
        Op::ShiftRightArithmetic | Op::BitFieldSExtract | Op::ConvertSToF | Op::ConvertFToS | Op::SNegate => {
            (true, first)
        }
        Op::ShiftRightLogical | Op::BitFieldUExtract | Op::ConvertUToF => (false, first),
        Op::ExtInst => match Glsl::from_u32(*words.get(3)?)? {
            Glsl::SAbs | Glsl::SSign | Glsl::SMin | Glsl::SMax | Glsl::SClamp | Glsl::FindSMsb => (true, all),
            Glsl::UMin | Glsl::UMax | Glsl::UClamp | Glsl::FindUMsb | Glsl::FindILsb => (false, all),
            _ => return None,
        },
        Op::BitCount => (false, first),
        _ => return None,
    })
}

pub fn cast_operands(module: &mut Module) {
    let (integers, declarations) = module.integer_types();
    module.declare(declarations);
    // The signedness and length of each 32-bit integer type, and of each value of such a type.
    let mut kinds: FxHashMap<u32, (bool, usize)> = FxHashMap::default();
    for Instruction { op, mut words, span } in std::mem::take(&mut module.instructions) {
        let has_type = |op| {
            INSTRUCTION_TABLE
                .get(op)
                .operands
                .first()
                .is_some_and(|first| first.kind == OperandKind::IdResultType)
        };
        kinds.extend(match (op, &words[..]) {
            (Op::TypeInt, &[id, 32, sign]) => Some((id, (sign != 0, 1))),
            (Op::TypeVector, &[id, scalar, len @ 2..=4]) => {
                kinds.get(&scalar).map(|kind| (id, (kind.0, len as usize)))
            }
            (_, &[ty, id, ..]) if has_type(op) => kinds.get(&ty).map(|&kind| (id, kind)),
            _ => None,
        });
        let cast = |words| Instruction { op: Op::Bitcast, words, span };
        let mut cast_back = None;
        if let Some((is_signed, operands)) = signedness(op, &words) {
            let wanted_type = |id: u32| {
                let &(_, len) = kinds.get(&id).filter(|kind| kind.0 != is_signed)?;
                Some(integers[usize::from(is_signed)][len - 1])
            };
            for operand in &mut words[operands] {
                if let Some(ty) = wanted_type(*operand) {
                    let id = module.new_id();
                    module.instructions.push(cast(vec![ty, id, std::mem::replace(operand, id)]));
                }
            }
            if let Some(ty) = wanted_type(words[0]) {
                let id = module.new_id();
                cast_back = Some(cast(words.splice(..2, [ty, id]).chain([id]).collect()));
            }
        }
        module.instructions.extend([Instruction { op, words, span }].into_iter().chain(cast_back));
    }
}
