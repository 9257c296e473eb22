//! The functions of `GLSL.std.450`, and the core instructions that give two results as some of those do.

use naga::{BinaryOperator as B, Expression, Literal, MathFunction as M, Scalar};
use regscope_ir::Result;
use rspirv::spirv::{GlslStd450Op as Glsl, Op};

use super::emit::Class::{self, Float, Integer, Signed, Unsigned};
use super::types::Type;
use super::{Builder, Value};
use crate::spirv::Id;

/// The functions whose operands and result all have one type, with the number of operands.
fn of_one_type(function: Glsl) -> Option<(M, Class, usize)> {
    Some(match function {
        Glsl::Round | Glsl::RoundEven => (M::Round, Float, 1),
        Glsl::Trunc => (M::Trunc, Float, 1),
        Glsl::Floor => (M::Floor, Float, 1),
        Glsl::Ceil => (M::Ceil, Float, 1),
        Glsl::Fract => (M::Fract, Float, 1),
        Glsl::FAbs => (M::Abs, Float, 1),
        Glsl::SAbs => (M::Abs, Signed, 1),
        Glsl::FSign => (M::Sign, Float, 1),
        Glsl::SSign => (M::Sign, Signed, 1),
        Glsl::Radians => (M::Radians, Float, 1),
        Glsl::Degrees => (M::Degrees, Float, 1),
        Glsl::Sin => (M::Sin, Float, 1),
        Glsl::Cos => (M::Cos, Float, 1),
        Glsl::Tan => (M::Tan, Float, 1),
        Glsl::Asin => (M::Asin, Float, 1),
        Glsl::Acos => (M::Acos, Float, 1),
        Glsl::Atan => (M::Atan, Float, 1),
        Glsl::Sinh => (M::Sinh, Float, 1),
        Glsl::Cosh => (M::Cosh, Float, 1),
        Glsl::Tanh => (M::Tanh, Float, 1),
        Glsl::Asinh => (M::Asinh, Float, 1),
        Glsl::Acosh => (M::Acosh, Float, 1),
        Glsl::Atanh => (M::Atanh, Float, 1),
        Glsl::Atan2 => (M::Atan2, Float, 2),
        Glsl::Pow => (M::Pow, Float, 2),
        Glsl::Exp => (M::Exp, Float, 1),
        Glsl::Log => (M::Log, Float, 1),
        Glsl::Exp2 => (M::Exp2, Float, 1),
        Glsl::Log2 => (M::Log2, Float, 1),
        Glsl::Sqrt => (M::Sqrt, Float, 1),
        Glsl::InverseSqrt => (M::InverseSqrt, Float, 1),
        // The IR's minimum and maximum ignore a NaN, as the `N` forms must.
        Glsl::FMin | Glsl::NMin => (M::Min, Float, 2),
        Glsl::FMax | Glsl::NMax => (M::Max, Float, 2),
        Glsl::FClamp | Glsl::NClamp => (M::Clamp, Float, 3),
        Glsl::SMin => (M::Min, Signed, 2),
        Glsl::SMax => (M::Max, Signed, 2),
        Glsl::SClamp => (M::Clamp, Signed, 3),
        Glsl::UMin => (M::Min, Unsigned, 2),
        Glsl::UMax => (M::Max, Unsigned, 2),
        Glsl::UClamp => (M::Clamp, Unsigned, 3),
        Glsl::FMix => (M::Mix, Float, 3),
        Glsl::Step => (M::Step, Float, 2),
        Glsl::SmoothStep => (M::SmoothStep, Float, 3),
        Glsl::Fma => (M::Fma, Float, 3),
        Glsl::Normalize => (M::Normalize, Float, 1),
        Glsl::FaceForward => (M::FaceForward, Float, 3),
        Glsl::Reflect => (M::Reflect, Float, 2),
        Glsl::FindILsb => (M::FirstTrailingBit, Integer, 1),
        Glsl::FindSMsb => (M::FirstLeadingBit, Signed, 1),
        Glsl::FindUMsb => (M::FirstLeadingBit, Unsigned, 1),
        _ => return None,
    })
}

/// The functions that pack floats into an integer or unpack them, with the number of floats.
fn packing(function: Glsl) -> Option<(M, Class, u32)> {
    Some(match function {
        Glsl::PackSnorm4x8 => (M::Pack4x8snorm, Float, 4),
        Glsl::PackUnorm4x8 => (M::Pack4x8unorm, Float, 4),
        Glsl::PackSnorm2x16 => (M::Pack2x16snorm, Float, 2),
        Glsl::PackUnorm2x16 => (M::Pack2x16unorm, Float, 2),
        Glsl::PackHalf2x16 => (M::Pack2x16float, Float, 2),
        Glsl::UnpackSnorm4x8 => (M::Unpack4x8snorm, Unsigned, 4),
        Glsl::UnpackUnorm4x8 => (M::Unpack4x8unorm, Unsigned, 4),
        Glsl::UnpackSnorm2x16 => (M::Unpack2x16snorm, Unsigned, 2),
        Glsl::UnpackUnorm2x16 => (M::Unpack2x16unorm, Unsigned, 2),
        Glsl::UnpackHalf2x16 => (M::Unpack2x16float, Unsigned, 2),
        _ => return None,
    })
}

impl Builder<'_> {
    /// `call` is the function's number and its operands.
    pub(super) fn extended(&mut self, ty: Type, call: &[u32]) -> Result<Value> {
        let Some(function) = call.first().and_then(|&number| Glsl::from_u32(number)) else {
            return self.refuse("`GLSL.std.450` has no such function");
        };
        Ok(match (function, &call[1..]) {
            (_, ids)
                if let Some((fun, class, count)) = of_one_type(function)
                    && ids.len() == count =>
            {
                let mut values = vec![self.operand(ids[0], class)?];
                for &id in &ids[1..] {
                    values.push(self.value_of(id, values[0].ty)?);
                }
                self.math(fun, &values, values[0].ty)
            }
            (_, &[id]) if let Some((fun, class, floats)) = packing(function) => {
                let (taken, scalar, given) =
                    if class == Float { (floats, Scalar::U32, 1) } else { (1, Scalar::F32, floats) };
                let (value, ty) = (self.sized(id, class, taken)?, self.vector_type(scalar, given));
                self.math(fun, &[value], ty)
            }
            (Glsl::Length, &[x]) => {
                let x = self.operand(x, Float)?;
                let ty = self.component_type(x);
                self.math(M::Length, &[x], ty)
            }
            (Glsl::Distance, &[a, b]) => {
                let points = self.alike([a, b], Float)?;
                let ty = self.component_type(points[0]);
                self.math(M::Distance, &points, ty)
            }
            (Glsl::Cross, &[a, b]) => {
                let vectors = [self.sized(a, Float, 3)?, self.sized(b, Float, 3)?];
                self.math(M::Cross, &vectors, vectors[0].ty)
            }
            (Glsl::Refract, &[incident, normal, eta]) => {
                let ([incident, normal], eta) =
                    (self.alike([incident, normal], Float)?, self.sized(eta, Float, 1)?);
                self.math(M::Refract, &[incident, normal, eta], incident.ty)
            }
            (Glsl::Ldexp, &[x, exponent]) => {
                let x = self.operand(x, Float)?;
                let exponent = self.sized(exponent, Signed, self.len(x))?;
                self.math(M::Ldexp, &[x, exponent], x.ty)
            }
            (Glsl::Determinant | Glsl::MatrixInverse, &[id]) => {
                let matrix = self.value(id)?;
                if self.matrix(matrix.ty).is_none_or(|(columns, rows)| columns != rows) {
                    return self.misfit(id, "a square matrix");
                }
                let (fun, ty) = match function {
                    Glsl::Determinant => (M::Determinant, self.component_type(matrix)),
                    _ => (M::Inverse, matrix.ty),
                };
                self.math(fun, &[matrix], ty)
            }
            (Glsl::ModfStruct | Glsl::FrexpStruct, &[x]) => {
                let parts = self.split_float(function == Glsl::ModfStruct, x)?;
                self.pair(ty, parts)?
            }
            (Glsl::Modf | Glsl::Frexp, &[x, pointer]) => {
                let [fraction, rest] = self.split_float(function == Glsl::Modf, x)?;
                let rest = self.conform(rest, self.pointer(pointer)?.ty).unwrap_or(rest);
                self.store(pointer, rest)?;
                fraction
            }
            // Inputs arrive interpolated, at one place only.
            (
                Glsl::InterpolateAtCentroid | Glsl::InterpolateAtSample | Glsl::InterpolateAtOffset,
                &[input, ..],
            ) => self.load(input)?,
            (Glsl::PackDouble2x32 | Glsl::UnpackDouble2x32, _) => {
                return self.refuse("64-bit types such as `f64` are not supported");
            }
            (_, ids) => return self.refuse(format!("`{function:?}` does not take {} operands", ids.len())),
        })
    }

    /// That of a scalar, vector or matrix.
    pub(super) fn component_type(&mut self, value: Value) -> Type {
        self.inner(value.ty).scalar().map_or(value.ty, |scalar| self.vector_type(scalar, 1))
    }

    /// The fraction, and the whole part or the exponent.
    fn split_float(&mut self, is_modf: bool, id: Id) -> Result<[Value; 2]> {
        let x = self.operand(id, Float)?;
        let (fun, rest) =
            if is_modf { (M::Modf, x.ty) } else { (M::Frexp, self.vector_type(Scalar::I32, self.len(x))) };
        let base = self.math(fun, &[x], x.ty).handle;
        Ok([(0, x.ty), (1, rest)].map(|(index, ty)| self.emit(Expression::AccessIndex { base, index }, ty)))
    }

    /// The struct of two results.
    pub(super) fn pair(&mut self, ty: Type, results: [Value; 2]) -> Result<Value> {
        let mut members = Vec::new();
        for (result, index) in results.into_iter().zip(0..) {
            members.extend(self.part_type(ty, Some(index)).and_then(|member| self.conform(result, member)));
        }
        if members.len() != 2 || self.part_count(ty) != 2 {
            return self.refuse("the result's type must be a struct of the two results");
        }
        Ok(self.compose(ty, &members))
    }

    /// The low word of a sum, difference or product, and its carry, borrow or high word.
    pub(super) fn low_and_high(&mut self, op: Op, a: Value, b: Value) -> [Value; 2] {
        let (low, compared) = match op {
            Op::IAddCarry => {
                let sum = self.binary(B::Add, a, b);
                (sum, sum)
            }
            Op::ISubBorrow => (self.binary(B::Subtract, a, b), a),
            _ => return [self.binary(B::Multiply, a, b), self.high_product(a, b)],
        };
        let wrapped = self.binary(B::Less, compared, b);
        [low, self.convert(wrapped, Scalar::U32)]
    }

    /// Long multiplication in 16-bit digits, of which the upper ones keep the operands' sign.
    fn high_product(&mut self, a: Value, b: Value) -> Value {
        let [sixteen, mask] = [16, 0xffff].map(|number| self.literal(Literal::U32(number)));
        let digits = |builder: &mut Self, x| {
            [builder.binary(B::And, x, mask), builder.binary(B::ShiftRight, x, sixteen)]
        };
        let multiply_add = |builder: &mut Self, x, y, z| {
            let product = builder.binary(B::Multiply, x, y);
            builder.binary(B::Add, product, z)
        };
        let ([a_low, a_high], [b_low, b_high]) = (digits(self, a), digits(self, b));
        // The product of the low digits needs all 32 bits, so it has no sign.
        let lowest = self.binary(B::Multiply, a_low, b_low);
        let lowest = self.convert(lowest, Scalar::U32);
        let [_, carry] = digits(self, lowest);
        let middle = multiply_add(self, a_high, b_low, carry);
        let [middle_low, middle_high] = digits(self, middle);
        let other_middle = multiply_add(self, a_low, b_high, middle_low);
        let [_, carry] = digits(self, other_middle);
        let high = multiply_add(self, a_high, b_high, middle_high);
        self.binary(B::Add, high, carry)
    }
}
