//! Constants. Specialisation constants take their defaults.
//!
//! The lowering works out their values. Only integers and booleans are worked out here too, because an
//! array's length and a struct's index are needed to check types.

use naga::{Expression, Handle, Literal, Scalar, ScalarKind};
use regscope_ir::{Opcode, Result};
use rspirv::spirv::{BuiltIn, Decoration, Op};

use super::types::Type;
use super::{Builder, Definition, Value};
use crate::spirv::Id;

/// The components of a constant integer or boolean, or of a vector of them.
pub type Known = Vec<u32>;

impl Builder<'_> {
    /// False if the instruction declares no constant.
    pub(super) fn declare_constant(&mut self, op: Op, words: &[u32]) -> Result<bool> {
        let &[type_id, id, ref operands @ ..] = words else { return Ok(false) };
        let (value, known) = match (op, operands) {
            (Op::ConstantTrue | Op::SpecConstantTrue, _) => {
                (self.literal(Literal::Bool(true)), Some(vec![1]))
            }
            (Op::ConstantFalse | Op::SpecConstantFalse, _) => {
                (self.literal(Literal::Bool(false)), Some(vec![0]))
            }
            (Op::Constant | Op::SpecConstant, _) => {
                (self.number(type_id, operands)?, Some(operands.to_vec()))
            }
            (Op::ConstantNull | Op::Undef, _) => {
                // Such a pointer matters only where it is used.
                let Ok(ty) = self.value_type(type_id) else { return self.declared(type_id).map(|_| true) };
                let known = self.numbers(ty).map(|(_, len)| vec![0; len as usize]);
                (self.emit(Expression::ZeroValue(ty), ty), known)
            }
            (Op::ConstantComposite | Op::SpecConstantComposite, _) => (
                self.construct(self.value_type(type_id)?, operands)?,
                self.all_known(operands).map(|parts| parts.concat()),
            ),
            (Op::SpecConstantOp, [operation, operands @ ..]) => {
                let Some(op) = Op::from_u32(*operation) else { return self.unsupported(op) };
                let value = self.pure(op, self.value_type(type_id)?, operands)?;
                (value.map_or_else(|| self.unsupported(op), Ok)?, self.fold(op, operands))
            }
            _ => return Ok(false),
        };
        let Value { handle: init, ty } = self.as_stated(value, type_id)?;
        self.require_room(0)?;
        let is_countable = |(scalar, len): (Scalar, u32)| {
            (scalar == Scalar::BOOL || scalar.kind != ScalarKind::Float && scalar.width == 4)
                && known.as_ref().is_some_and(|known| known.len() == len as usize)
        };
        if self.numbers(ty).is_some_and(is_countable) {
            self.known.extend(known.map(|known| (id, known)));
        }
        if self.annotations.number((id, None), Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize as u32) {
            self.interface.workgroup_size = self.known.get(&id).cloned();
        }
        let constant = naga::Constant { name: self.annotations.name((id, None)), ty, init };
        let constant = self.module.constants.append(constant, self.naga_span());
        self.globals.insert(id, Definition::Constant(constant));
        Ok(true)
    }

    fn number(&mut self, type_id: Id, words: &[u32]) -> Result<Value> {
        let ty = self.value_type(type_id)?;
        Ok(match (self.numbers(ty), words) {
            (Some((Scalar::F32, 1)), &[bits]) => self.literal(Literal::F32(f32::from_bits(bits))),
            (Some((Scalar::I32, 1)), &[bits]) => self.literal(Literal::I32(bits as i32)),
            (Some((Scalar::U32, 1)), &[bits]) => self.literal(Literal::U32(bits)),
            // The lowering refuses the other widths where they are used, so their bits are never read.
            (Some((scalar, 1)), _) if scalar.width != 4 && scalar != Scalar::BOOL => {
                self.emit(Expression::ZeroValue(ty), ty)
            }
            _ => return self.misfit(type_id, "the type of a number"),
        })
    }

    /// The expression of a constant of this type, among the module's.
    pub(super) fn constant_of(&self, id: Id, ty: Type) -> Result<Handle<Expression>> {
        match self.definition(id)? {
            Definition::Constant(constant) if self.module.constants[constant].ty == ty => {
                Ok(self.module.constants[constant].init)
            }
            _ => self.misfit(id, "a constant of the variable's type"),
        }
    }

    pub(super) fn known_integer(&self, id: Id) -> Option<u32> {
        if let [bits] = self.known.get(&id)?[..] { Some(bits) } else { None }
    }

    fn all_known(&self, ids: &[Id]) -> Option<Vec<Known>> {
        ids.iter().map(|id| self.known.get(id).cloned()).collect()
    }

    /// The operands' types have been checked.
    fn fold(&self, op: Op, operands: &[u32]) -> Option<Known> {
        match (op, operands) {
            (Op::CompositeExtract, [vector, index]) => {
                Some(vec![*self.known.get(vector)?.get(*index as usize)?])
            }
            (Op::CompositeInsert, [part, vector, index]) => {
                let mut whole = self.known.get(vector)?.clone();
                *whole.get_mut(*index as usize)? = self.known_integer(*part)?;
                Some(whole)
            }
            (Op::VectorShuffle, [a, b, picks @ ..]) => {
                let both = self.all_known(&[*a, *b])?.concat();
                picks.iter().map(|&pick| both.get(pick as usize).copied()).collect()
            }
            _ => {
                let args = self.all_known(operands)?;
                let component =
                    |at: usize| fold_scalar(op, args.iter().map(|arg| arg[at % arg.len()]).collect());
                (0..args.last()?.len()).map(component).collect()
            }
        }
    }
}

fn fold_scalar(op: Op, mut args: Vec<u32>) -> Option<u32> {
    if matches!(op, Op::UGreaterThan | Op::ULessThanEqual) {
        args.reverse();
    }
    let bits = opcode(op)?.evaluate(&args)?;
    let has_wrong_sign = op == Op::SMod && bits != 0 && ((bits ^ args[1]) as i32) < 0;
    Some(if has_wrong_sign { bits.wrapping_add(args[1]) } else { bits })
}

fn opcode(operation: Op) -> Option<Opcode> {
    Some(match operation {
        Op::Select => Opcode::Select,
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
