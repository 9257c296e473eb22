//! The built-in functions.

use std::f32::consts::PI;

use naga::{BinaryOperator, MathFunction as M};
use regscope_ir::Opcode::{self, *};

use super::builder::{Builder, Word, calc};
use super::packing::{Format, pack, unpack};
use super::shape::Kind;
use super::value::Value;
use super::{Lowering, geometry, transcendental};

impl Lowering<'_> {
    /// Validation has checked the number and types of the arguments.
    pub(super) fn math(&mut self, function: M, args: &[Value]) -> Value {
        let arg = |index: usize| &args[index.min(args.len() - 1)];
        let (a, b, c, d) = (arg(0), arg(1), arg(2), arg(3));
        let (code, kind) = (&mut self.code, a.kind());
        let is_unit_range =
            || b.words.iter().all(|&low| low == 0.0.into()) && c.words.iter().all(|&high| high == 1.0.into());
        match function {
            M::Abs if kind == Kind::Unsigned => a.clone(),
            M::Abs => self.apply([Fabs, Iabs, Iabs], [a]),
            M::Sign => self.apply([Fsign, Isign, Isign], [a]),
            M::Min => self.apply([Fmin, Imin, Umin], [a, b]),
            M::Max => self.apply([Fmax, Imax, Umax], [a, b]),
            M::Clamp if kind == Kind::Float && is_unit_range() => plain(code, Sat, a),
            M::Clamp => {
                let raised = self.apply([Fmax, Imax, Umax], [a, b]);
                self.apply([Fmin, Imin, Umin], [&raised, c])
            }
            M::Saturate => plain(code, Sat, a),
            M::Ceil => plain(code, Ceil, a),
            M::Floor => plain(code, Floor, a),
            M::Round => plain(code, Round, a),
            M::Fract => plain(code, Fract, a),
            M::Trunc => plain(code, Trunc, a),
            M::Radians => Value::zip(kind, [a], |[x]| calc!(code, Fmul(x, { PI / 180.0 }))),
            M::Degrees => Value::zip(kind, [a], |[x]| calc!(code, Fmul(x, { 180.0 / PI }))),
            M::Fma => self.apply([Fmad; 3], [a, b, c]),
            M::Mix => Value::zip(kind, [a, b, c], |[x, y, t]| mix(code, x, y, t)),
            M::Step => self.apply([SetLe; 3], [a, b]),
            M::SmoothStep => {
                let (distance, width) = (self.apply([Fsub; 3], [c, a]), self.apply([Fsub; 3], [b, a]));
                Value::zip(kind, [&self.divide(&distance, &width)], |[ratio]| {
                    let t = calc!(self.code, Sat(ratio));
                    calc!(self.code, Fmul(Fmul(t, t), Fnmad(t, 2.0, 3.0)))
                })
            }
            M::Modf => {
                let whole = plain(code, Trunc, a);
                Value::pair([("fract", self.apply([Fsub; 3], [a, &whole])), ("whole", whole)])
            }
            M::Frexp => {
                let exponent = Value::zip(Kind::Signed, [a], |[x]| calc!(code, Exponent(x)));
                Value::pair([("fract", plain(code, Mantissa, a)), ("exp", exponent)])
            }
            M::Ldexp => self.apply([Ldexp; 3], [a, b]),
            M::QuantizeToF16 => Value::zip(kind, [a], |[x]| calc!(code, H2f(F2h(x)))),

            M::Sqrt => plain(code, Sqrt, a),
            M::InverseSqrt => plain(code, Rsq, a),
            M::Exp2 => plain(code, Exp2, a),
            M::Log2 => plain(code, Log2, a),
            M::Sin => plain(code, Sin, a),
            M::Cos => plain(code, Cos, a),
            M::Exp => each(code, transcendental::exp, libm::exp, a),
            M::Log => each(code, transcendental::log, libm::log, a),
            M::Tan => each(code, transcendental::tan, libm::tan, a),
            M::Asin => each(code, transcendental::asin, libm::asin, a),
            M::Acos => each(code, transcendental::acos, libm::acos, a),
            M::Atan => each(code, transcendental::atan, libm::atan, a),
            M::Sinh => each(code, transcendental::sinh, libm::sinh, a),
            M::Cosh => each(code, transcendental::cosh, libm::cosh, a),
            M::Tanh => each(code, transcendental::tanh, libm::tanh, a),
            M::Asinh => each(code, transcendental::asinh, libm::asinh, a),
            M::Acosh => each(code, transcendental::acosh, libm::acosh, a),
            M::Atanh => each(code, transcendental::atanh, libm::atanh, a),
            M::Atan2 => Value::zip(kind, [a, b], |[y, x]| transcendental::atan2(code, y, x)),
            M::Pow => Value::zip(kind, [a, b], |[x, y]| transcendental::pow(code, x, y)),

            M::Dot => Value::scalar(kind, geometry::dot(code, kind, &a.words, &b.words)),
            M::Cross => geometry::cross(code, a, b),
            M::Length => geometry::length(code, a),
            M::Distance => {
                let difference = self.binary(BinaryOperator::Subtract, a, b);
                geometry::length(&mut self.code, &difference)
            }
            M::Normalize => geometry::normalize(code, a),
            M::FaceForward => geometry::face_forward(code, a, b, c),
            M::Reflect => geometry::reflect(code, a, b),
            M::Refract => geometry::refract(code, a, b, c.words[0]),
            M::Outer => Value::matrix(b.words.len(), a.words.len(), |column, row| {
                code.op(Fmul, &[a.words[row], b.words[column]])
            }),
            M::Transpose => Value::matrix(a.rows(), a.columns(), |column, row| a.entry(row, column)),
            M::Determinant => geometry::determinant(code, a),
            M::Inverse => geometry::inverse(code, a),

            M::CountTrailingZeros => plain(code, Ctz, a),
            M::CountLeadingZeros => plain(code, Clz, a),
            M::CountOneBits => plain(code, Popcount, a),
            M::ReverseBits => plain(code, Brev, a),
            M::ExtractBits => self.apply([Ibfe, Ibfe, Ubfe], [a, b, c]),
            M::InsertBits => {
                let offset = c.words[0];
                let mask = code.op(Bfm, &[offset, d.words[0]]);
                Value::zip(kind, [a, b], |[old, new]| calc!(code, Bfi(mask, Shl(new, offset), old)))
            }
            M::FirstTrailingBit => Value::zip(kind, [a], |[x]| calc!(code, Select(x, Ctz(x), { u32::MAX }))),
            M::FirstLeadingBit => Value::zip(kind, [a], |[x]| {
                let magnitude = if kind == Kind::Signed { calc!(code, Xor(x, Shr(x, 31))) } else { x };
                calc!(code, Sub(31, Clz(magnitude)))
            }),

            M::Pack4x8snorm | M::Pack2x16snorm => pack(code, Format::Snorm, a, true),
            M::Pack4x8unorm | M::Pack2x16unorm => pack(code, Format::Unorm, a, true),
            M::Pack2x16float => pack(code, Format::Half, a, false),
            M::Pack4xI8 | M::Pack4xI8Clamp => pack(code, Format::Signed, a, function == M::Pack4xI8Clamp),
            M::Pack4xU8 | M::Pack4xU8Clamp => pack(code, Format::Unsigned, a, function == M::Pack4xU8Clamp),
            M::Unpack4x8snorm => unpack(code, Format::Snorm, a.words[0], 4),
            M::Unpack4x8unorm => unpack(code, Format::Unorm, a.words[0], 4),
            M::Unpack2x16snorm => unpack(code, Format::Snorm, a.words[0], 2),
            M::Unpack2x16unorm => unpack(code, Format::Unorm, a.words[0], 2),
            M::Unpack2x16float => unpack(code, Format::Half, a.words[0], 2),
            M::Unpack4xI8 => unpack(code, Format::Signed, a.words[0], 4),
            M::Unpack4xU8 => unpack(code, Format::Unsigned, a.words[0], 4),
            M::Dot4I8Packed | M::Dot4U8Packed => {
                let format = if function == M::Dot4I8Packed { Format::Signed } else { Format::Unsigned };
                let vectors = [a, b].map(|packed| unpack(code, format, packed.words[0], 4));
                self.math(M::Dot, &vectors)
            }
        }
    }
}

fn plain(code: &mut Builder, opcode: Opcode, value: &Value) -> Value {
    Value::zip(value.kind(), [value], |words| code.op(opcode, &words))
}

/// A constant gets the exact result, and anything else the code that approximates it.
fn each(
    code: &mut Builder,
    approximate: fn(&mut Builder, Word) -> Word,
    exact: fn(f64) -> f64,
    value: &Value,
) -> Value {
    Value::zip(value.kind(), [value], |[x]| match x.float() {
        Some(x) => transcendental::rounded(exact(x.into())),
        None => approximate(code, x),
    })
}

/// `x * (1 - t) + y * t`. The shorter `x + (y - x) * t` misses `y` at 1 when `x` is much the larger, as in
/// `mix(1e9, distance, hit)`, so it serves only where the ends are known to survive.
fn mix(code: &mut Builder, x: Word, y: Word, t: Word) -> Word {
    match (x.float(), y.float()) {
        (Some(0.0), _) => calc!(code, Fmul(y, t)),
        (Some(x), Some(y)) if (y - x) + x == y => calc!(code, Fmad({ y - x }, t, x)),
        _ => calc!(code, Fmad(y, t, Fnmad(x, t, x))),
    }
}
