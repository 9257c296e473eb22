//! Operators and conversions, component by component.

use naga::{BinaryOperator, DerivativeAxis, RelationalFunction, UnaryOperator};
use regscope_ir::Opcode::{self, *};

use super::builder::{Word, calc};
use super::shape::Kind;
use super::value::Value;
use super::{Lowering, geometry};

/// Picks from the opcodes for floats, signed integers, and the rest.
pub fn by_kind(kind: Kind, [float, signed, unsigned]: [Opcode; 3]) -> Opcode {
    match kind {
        Kind::Float => float,
        Kind::Signed => signed,
        Kind::Unsigned | Kind::Bool => unsigned,
    }
}

impl Lowering<'_> {
    /// Applies the opcode that suits the first operand's kind, which is also the result's.
    pub(super) fn apply<const N: usize>(&mut self, opcodes: [Opcode; 3], operands: [&Value; N]) -> Value {
        let kind = operands[0].kind();
        Value::zip(kind, operands, |words| self.code.op(by_kind(kind, opcodes), &words))
    }

    pub(super) fn negate(&mut self, value: &Value) -> Value {
        self.apply([Fneg, Ineg, Ineg], [value])
    }

    pub(super) fn unary(&mut self, operator: UnaryOperator, value: &Value) -> Value {
        match operator {
            UnaryOperator::Negate => self.negate(value),
            UnaryOperator::LogicalNot => self.apply([IsZero; 3], [value]),
            UnaryOperator::BitwiseNot => self.apply([Not; 3], [value]),
        }
    }

    pub(super) fn binary(&mut self, operator: BinaryOperator, a: &Value, b: &Value) -> Value {
        use BinaryOperator as B;
        let is_float = a.kind() == Kind::Float;
        let opcodes = match operator {
            B::Multiply if (a.is_matrix() || b.is_matrix()) && a.words.len().min(b.words.len()) > 1 => {
                return geometry::product(&mut self.code, a, b);
            }
            B::Divide if is_float => return self.divide(a, b),
            B::Modulo if is_float => {
                let quotient = self.divide(a, b);
                return Value::zip(Kind::Float, [a, b, &quotient], |[a, b, quotient]| {
                    calc!(self.code, Fnmad(Trunc(quotient), b, a))
                });
            }
            B::Add => [Fadd, Add, Add],
            B::Subtract => [Fsub, Sub, Sub],
            B::Multiply => [Fmul, Mul, Mul],
            B::Divide => [Fdiv, Div, Udiv],
            B::Modulo => [Frem, Rem, Urem],
            B::And | B::LogicalAnd => [And; 3],
            B::InclusiveOr | B::LogicalOr => [Or; 3],
            B::ExclusiveOr => [Xor; 3],
            B::ShiftLeft => [Shl; 3],
            B::ShiftRight => [Shr, Shr, Ushr],
            // There is no unsigned `>` or `<=`.
            B::Greater if a.kind() == Kind::Unsigned => return self.compare([Ult; 3], b, a),
            B::LessEqual if a.kind() == Kind::Unsigned => return self.compare([Uge; 3], b, a),
            B::Equal => return self.compare([Feq, Eq, Eq], a, b),
            B::NotEqual => return self.compare([Fne, Ne, Ne], a, b),
            B::Less => return self.compare([Flt, Lt, Ult], a, b),
            B::LessEqual => return self.compare([Fle, Le, Le], a, b),
            B::Greater => return self.compare([Fgt, Gt, Gt], a, b),
            B::GreaterEqual => return self.compare([Fge, Ge, Uge], a, b),
        };
        let opcode = by_kind(a.kind(), opcodes);
        Value::zip(a.kind(), [a, b], |[x, y]| match (opcode, y.literal().filter(|y| y.is_power_of_two())) {
            (Mul, Some(power)) => calc!(self.code, Shl(x, { power.ilog2() })),
            (Udiv, Some(power)) => calc!(self.code, Ushr(x, { power.ilog2() })),
            (Urem, Some(power)) => calc!(self.code, And(x, { power - 1 })),
            // In WGSL `x / 0` is `x` and `x % 0` is 0, as if the divisor were 1.
            (Div | Rem, _) if self.is_wgsl => {
                let divisor = calc!(self.code, Select(y, y, 1));
                self.code.op(opcode, &[x, divisor])
            }
            (Udiv | Urem, _) if self.is_wgsl => {
                let divisor = calc!(self.code, Umax(y, 1));
                self.code.op(opcode, &[x, divisor])
            }
            _ => self.code.op(opcode, &[x, y]),
        })
    }

    fn compare(&mut self, opcodes: [Opcode; 3], a: &Value, b: &Value) -> Value {
        Value::vector(Kind::Bool, self.apply(opcodes, [a, b]).words.iter().copied())
    }

    /// A reciprocal and a multiplication. Components with one divisor share the reciprocal.
    pub(super) fn divide(&mut self, a: &Value, b: &Value) -> Value {
        let mut last: Option<(Word, Word)> = None;
        Value::zip(Kind::Float, [a, b], |[a, b]| {
            if a.literal().is_some() && b.literal().is_some() {
                return self.code.quotient(a, b);
            }
            let known = last.filter(|last| last.0 == b).map(|last| last.1);
            let reciprocal = known.unwrap_or_else(|| calc!(self.code, Rcp(b)));
            last = Some((b, reciprocal));
            if a == Word::from(1.0) { reciprocal } else { calc!(self.code, Fmul(a, reciprocal)) }
        })
    }

    pub(super) fn select(&mut self, condition: &Value, accept: &Value, reject: &Value) -> Value {
        let word = |index: usize| {
            let condition = condition.words[index % condition.words.len()];
            self.code.op(Select, &[condition, accept.words[index], reject.words[index]])
        };
        Value::new(accept.shape.clone(), (0..accept.words.len()).map(word))
    }

    pub(super) fn convert(&mut self, value: &Value, to: Kind) -> Value {
        let (code, from, is_wgsl) = (&mut self.code, value.kind(), self.is_wgsl);
        Value::zip(to, [value], |[x]| match (from, to) {
            _ if from == to => x,
            (Kind::Float, Kind::Bool) => calc!(code, Fne(x, 0.0)),
            // WGSL saturates at the largest integer that a float can hold, which has 24 bits set.
            (Kind::Float, Kind::Signed) if is_wgsl => calc!(code, Imin(F2i(x), 0x7fff_ff80u32)),
            (Kind::Float, _) if is_wgsl => calc!(code, Umin(F2u(x), 0xffff_ff00u32)),
            (Kind::Float, Kind::Signed) => calc!(code, F2i(x)),
            (Kind::Float, _) => calc!(code, F2u(x)),
            (Kind::Signed, Kind::Float) => calc!(code, I2f(x)),
            (_, Kind::Float) => calc!(code, U2f(x)),
            (_, Kind::Bool) => calc!(code, Ne(x, 0)),
            _ => x,
        })
    }

    pub(super) fn relational(&mut self, function: RelationalFunction, value: &Value) -> Value {
        let code = &mut self.code;
        let opcode = match function {
            RelationalFunction::All => And,
            RelationalFunction::Any => Or,
            RelationalFunction::IsNan => {
                return Value::zip(Kind::Bool, [value], |[x]| calc!(code, Fne(x, x)));
            }
            RelationalFunction::IsInf => {
                return Value::zip(Kind::Bool, [value], |[x]| calc!(code, Fgt(Fabs(x), { f32::MAX })));
            }
        };
        Value::vector(Kind::Bool, value.words.iter().copied().reduce(|a, b| code.op(opcode, &[a, b])))
    }

    pub(super) fn derivative(&mut self, axis: DerivativeAxis, value: &Value) -> Value {
        Value::zip(Kind::Float, [value], |[x]| match axis {
            DerivativeAxis::X => calc!(self.code, Ddx(x)),
            DerivativeAxis::Y => calc!(self.code, Ddy(x)),
            DerivativeAxis::Width => calc!(self.code, Fadd(Fabs(Ddx(x)), Fabs(Ddy(x)))),
        })
    }
}
