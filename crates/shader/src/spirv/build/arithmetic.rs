//! The core instructions on numbers: operators, comparisons, conversions, bit fields and linear algebra.

use naga::{
    BinaryOperator as B, DerivativeAxis, DerivativeControl, Expression, Literal, MathFunction as M,
    RelationalFunction, Scalar, ScalarKind, TypeInner, UnaryOperator,
};
use regscope_ir::Result;
use rspirv::spirv::Op;

use super::emit::Class::{self, Bool, Float, Integer, Signed, Unsigned};
use super::types::Type;
use super::{Builder, Value};
use crate::spirv::Id;

/// The instructions that are one of naga's operators.
fn operator(op: Op) -> Option<(B, Class)> {
    Some(match op {
        Op::IAdd => (B::Add, Integer),
        Op::ISub => (B::Subtract, Integer),
        Op::IMul => (B::Multiply, Integer),
        Op::SDiv => (B::Divide, Signed),
        Op::UDiv => (B::Divide, Unsigned),
        Op::SRem => (B::Modulo, Signed),
        Op::UMod => (B::Modulo, Unsigned),
        Op::FAdd => (B::Add, Float),
        Op::FSub => (B::Subtract, Float),
        Op::FMul => (B::Multiply, Float),
        Op::FDiv => (B::Divide, Float),
        Op::FRem => (B::Modulo, Float),
        Op::ShiftLeftLogical => (B::ShiftLeft, Integer),
        Op::ShiftRightArithmetic => (B::ShiftRight, Signed),
        Op::ShiftRightLogical => (B::ShiftRight, Unsigned),
        Op::BitwiseAnd => (B::And, Integer),
        Op::BitwiseOr => (B::InclusiveOr, Integer),
        Op::BitwiseXor => (B::ExclusiveOr, Integer),
        Op::LogicalAnd => (B::And, Bool),
        Op::LogicalOr => (B::InclusiveOr, Bool),
        Op::LogicalEqual => (B::Equal, Bool),
        Op::LogicalNotEqual => (B::NotEqual, Bool),
        Op::IEqual => (B::Equal, Integer),
        Op::INotEqual => (B::NotEqual, Integer),
        Op::SLessThan => (B::Less, Signed),
        Op::SLessThanEqual => (B::LessEqual, Signed),
        Op::SGreaterThan => (B::Greater, Signed),
        Op::SGreaterThanEqual => (B::GreaterEqual, Signed),
        Op::ULessThan => (B::Less, Unsigned),
        Op::ULessThanEqual => (B::LessEqual, Unsigned),
        Op::UGreaterThan => (B::Greater, Unsigned),
        Op::UGreaterThanEqual => (B::GreaterEqual, Unsigned),
        // With a NaN, an ordered comparison fails and an unordered one holds.
        Op::FOrdEqual => (B::Equal, Float),
        Op::FUnordNotEqual => (B::NotEqual, Float),
        Op::FOrdLessThan => (B::Less, Float),
        Op::FOrdLessThanEqual => (B::LessEqual, Float),
        Op::FOrdGreaterThan => (B::Greater, Float),
        Op::FOrdGreaterThanEqual => (B::GreaterEqual, Float),
        _ => return None,
    })
}

/// The ordered comparison that fails exactly where an unordered one holds.
fn ordered_opposite(op: Op) -> Option<Op> {
    Some(match op {
        Op::FUnordEqual => Op::FOrdNotEqual,
        Op::FUnordLessThan => Op::FOrdGreaterThanEqual,
        Op::FUnordLessThanEqual => Op::FOrdGreaterThan,
        Op::FUnordGreaterThan => Op::FOrdLessThanEqual,
        Op::FUnordGreaterThanEqual => Op::FOrdLessThan,
        _ => return None,
    })
}

/// What a conversion takes, and the kind that it gives, whatever the sign of its result's type.
fn conversion(op: Op) -> Option<(Class, ScalarKind)> {
    Some(match op {
        Op::ConvertFToS => (Float, ScalarKind::Sint),
        Op::ConvertFToU => (Float, ScalarKind::Uint),
        Op::ConvertSToF => (Signed, ScalarKind::Float),
        Op::ConvertUToF => (Unsigned, ScalarKind::Float),
        Op::FConvert => (Float, ScalarKind::Float),
        Op::SConvert => (Signed, ScalarKind::Sint),
        Op::UConvert => (Unsigned, ScalarKind::Uint),
        _ => return None,
    })
}

fn derivative(op: Op) -> Option<(DerivativeAxis, DerivativeControl)> {
    use DerivativeAxis::*;
    use DerivativeControl as Control;
    Some(match op {
        Op::DPdx => (X, Control::None),
        Op::DPdy => (Y, Control::None),
        Op::Fwidth => (Width, Control::None),
        Op::DPdxFine => (X, Control::Fine),
        Op::DPdyFine => (Y, Control::Fine),
        Op::FwidthFine => (Width, Control::Fine),
        Op::DPdxCoarse => (X, Control::Coarse),
        Op::DPdyCoarse => (Y, Control::Coarse),
        Op::FwidthCoarse => (Width, Control::Coarse),
        _ => return None,
    })
}

impl Builder<'_> {
    pub(super) fn arithmetic(&mut self, op: Op, ty: Type, operands: &[u32]) -> Result<Option<Value>> {
        Ok(Some(match (op, operands) {
            (_, &[a]) => return self.of_one(op, ty, a),
            (_, &[a, b]) => return self.of_two(op, ty, a, b),
            (Op::BitFieldSExtract | Op::BitFieldUExtract, &[base, offset, count]) => {
                let base = self.operand(base, if op == Op::BitFieldSExtract { Signed } else { Unsigned })?;
                let field = [base, self.sized(offset, Unsigned, 1)?, self.sized(count, Unsigned, 1)?];
                self.math(M::ExtractBits, &field, base.ty)
            }
            (Op::BitFieldInsert, &[base, new, offset, count]) => {
                let [base, new] = self.alike([base, new], Integer)?;
                let field = [base, new, self.sized(offset, Unsigned, 1)?, self.sized(count, Unsigned, 1)?];
                self.math(M::InsertBits, &field, base.ty)
            }
            _ => return Ok(None),
        }))
    }

    fn unary(&mut self, op: UnaryOperator, value: Value) -> Value {
        self.emit(Expression::Unary { op, expr: value.handle }, value.ty)
    }

    fn of_one(&mut self, op: Op, ty: Type, id: Id) -> Result<Option<Value>> {
        Ok(Some(match op {
            Op::SNegate => self.operand(id, Signed).map(|x| self.unary(UnaryOperator::Negate, x))?,
            Op::FNegate => self.operand(id, Float).map(|x| self.unary(UnaryOperator::Negate, x))?,
            Op::Not => self.operand(id, Integer).map(|x| self.unary(UnaryOperator::BitwiseNot, x))?,
            Op::LogicalNot => self.operand(id, Bool).map(|x| self.unary(UnaryOperator::LogicalNot, x))?,
            Op::BitCount => self.operand(id, Integer).map(|x| self.math(M::CountOneBits, &[x], x.ty))?,
            Op::BitReverse => self.operand(id, Integer).map(|x| self.math(M::ReverseBits, &[x], x.ty))?,
            Op::All => self.relation(RelationalFunction::All, id, Bool)?,
            Op::Any => self.relation(RelationalFunction::Any, id, Bool)?,
            Op::IsNan => self.relation(RelationalFunction::IsNan, id, Float)?,
            Op::IsInf => self.relation(RelationalFunction::IsInf, id, Float)?,
            Op::QuantizeToF16 => self.operand(id, Float).map(|x| self.quantize(x))?,
            Op::Bitcast => {
                let value = self.value(id)?;
                let bytes = |ty| match self.numbers(ty) {
                    Some((scalar, len)) if scalar != Scalar::BOOL => Some(u32::from(scalar.width) * len),
                    _ => None,
                };
                if bytes(ty).is_none() || bytes(ty) != bytes(value.ty) {
                    return self.misfit(id, "a scalar or a vector with as many bits as the result");
                }
                self.emit(Expression::Bitcast { expr: value.handle, ty }, ty)
            }
            Op::Transpose => {
                let matrix = self.value(id)?;
                let &TypeInner::Matrix { columns, rows, scalar } = self.inner(matrix.ty) else {
                    return self.misfit(id, "a matrix");
                };
                let ty = self.intern(TypeInner::Matrix { columns: rows, rows: columns, scalar });
                self.math(M::Transpose, &[matrix], ty)
            }
            _ if let Some((class, kind)) = conversion(op) => {
                let width = self.numbers(ty).map_or(4, |(scalar, _)| scalar.width);
                self.operand(id, class).map(|x| self.convert(x, Scalar { kind, width }))?
            }
            _ if let Some((axis, ctrl)) = derivative(op) => {
                let x = self.operand(id, Float)?;
                self.emit(Expression::Derivative { axis, ctrl, expr: x.handle }, x.ty)
            }
            _ => return Ok(None),
        }))
    }

    fn relation(&mut self, fun: RelationalFunction, id: Id, class: Class) -> Result<Value> {
        let value = self.operand(id, class)?;
        let ty = self.vector_type(Scalar::BOOL, if class == Bool { 1 } else { self.len(value) });
        Ok(self.emit(Expression::Relational { fun, argument: value.handle }, ty))
    }

    /// Unlike WGSL's, it gives 0 for what would be a denormal 16-bit float.
    fn quantize(&mut self, x: Value) -> Value {
        let [least_normal, zero] = [1.0 / 16384.0, 0.0].map(|number| self.literal(Literal::F32(number)));
        let (rounded, size) = (self.math(M::QuantizeToF16, &[x], x.ty), self.math(M::Abs, &[x], x.ty));
        let (is_tiny, flushed) =
            (self.binary(B::Less, size, least_normal), self.binary(B::Multiply, x, zero));
        self.select(is_tiny, flushed, rounded)
    }

    fn of_two(&mut self, op: Op, ty: Type, a: Id, b: Id) -> Result<Option<Value>> {
        Ok(Some(match op {
            _ if let Some((operator, class)) = operator(op) => {
                self.alike([a, b], class).map(|[a, b]| self.binary(operator, a, b))?
            }
            _ if let Some(opposite) = ordered_opposite(op) => {
                let fails = self.of_two(opposite, ty, a, b)?;
                return Ok(fails.map(|fails| self.unary(UnaryOperator::LogicalNot, fails)));
            }
            Op::FOrdNotEqual => {
                let [a, b] = self.alike([a, b], Float)?;
                let [less, greater] = [B::Less, B::Greater].map(|operator| self.binary(operator, a, b));
                self.binary(B::InclusiveOr, less, greater)
            }
            Op::SMod => self.alike([a, b], Signed).map(|[a, b]| self.signed_modulo(a, b))?,
            Op::FMod => {
                let [a, b] = self.alike([a, b], Float)?;
                let quotient = self.binary(B::Divide, a, b);
                let whole = self.math(M::Floor, &[quotient], a.ty);
                let multiple = self.binary(B::Multiply, b, whole);
                self.binary(B::Subtract, a, multiple)
            }
            Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended => {
                let [a, b] = self.alike([a, b], if op == Op::SMulExtended { Signed } else { Unsigned })?;
                let words = self.low_and_high(op, a, b);
                self.pair(ty, words)?
            }
            Op::Dot => {
                let [a, b] = self.alike([a, b], Float)?;
                let ty = self.component_type(a);
                self.math(M::Dot, &[a, b], ty)
            }
            Op::OuterProduct => {
                let &TypeInner::Matrix { columns, rows, scalar } = self.inner(ty) else {
                    return self.refuse("the result of this is a matrix");
                };
                let [column, row] = [rows, columns].map(|len| self.vector_type(scalar, len as u32));
                let vectors = [self.value_of(a, column)?, self.value_of(b, row)?];
                self.math(M::Outer, &vectors, ty)
            }
            Op::VectorTimesScalar => {
                let (vector, scalar) = (self.operand(a, Float)?, self.sized(b, Float, 1)?);
                self.binary(B::Multiply, vector, scalar)
            }
            Op::MatrixTimesScalar | Op::MatrixTimesVector | Op::VectorTimesMatrix | Op::MatrixTimesMatrix => {
                self.matrix_product(op, a, b)?
            }
            _ => return Ok(None),
        }))
    }

    /// The remainder with the divisor's sign.
    fn signed_modulo(&mut self, a: Value, b: Value) -> Value {
        let (remainder, zero) = (self.binary(B::Modulo, a, b), self.literal(Literal::I32(0)));
        let signs = self.binary(B::ExclusiveOr, remainder, b);
        let (differ, is_inexact) =
            (self.binary(B::Less, signs, zero), self.binary(B::NotEqual, remainder, zero));
        let (is_off, shifted) = (self.binary(B::And, differ, is_inexact), self.binary(B::Add, remainder, b));
        self.select(is_off, shifted, remainder)
    }

    fn matrix_product(&mut self, op: Op, a: Id, b: Id) -> Result<Value> {
        let (left, right) = (self.value(a)?, self.value(b)?);
        let float_len = |value: Value| match self.numbers(value.ty) {
            Some((scalar, len)) if scalar.kind == ScalarKind::Float => Some(len),
            _ => None,
        };
        let inner = match (op, self.inner(left.ty), self.inner(right.ty)) {
            (Op::MatrixTimesScalar, matrix @ TypeInner::Matrix { .. }, _) if float_len(right) == Some(1) => {
                matrix.clone()
            }
            (Op::MatrixTimesVector, &TypeInner::Matrix { columns, rows, scalar }, _)
                if float_len(right) == Some(columns as u32) =>
            {
                TypeInner::Vector { size: rows, scalar }
            }
            (Op::VectorTimesMatrix, _, &TypeInner::Matrix { columns, rows, scalar })
                if float_len(left) == Some(rows as u32) =>
            {
                TypeInner::Vector { size: columns, scalar }
            }
            (
                Op::MatrixTimesMatrix,
                &TypeInner::Matrix { columns: across, rows, scalar },
                &TypeInner::Matrix { columns, rows: down, .. },
            ) if across == down => TypeInner::Matrix { columns, rows, scalar },
            _ => return self.refuse("the types of these factors do not fit each other"),
        };
        let ty = self.intern(inner);
        Ok(self.emit(Expression::Binary { op: B::Multiply, left: left.handle, right: right.handle }, ty))
    }
}
