//! The built-in functions that only compute a value, as a table of signatures.

use Kind::{Bool, Float, Int, Uint};
use Meaning::{Bitcast, Compare, Derivative, Fixed, Math, Reduce, Test};
use naga::{
    BinaryOperator as Op, DerivativeAxis as Axis, DerivativeControl as Control, Expression,
    MathFunction as M, RelationalFunction as Relation, ShaderStage,
};
use regscope_ir::Result;

use super::types::{BOOL, Conversions, FLOAT, Kind, Shape, Type, UINT, matrix};
use super::{Builder, Value};

#[derive(Clone, Copy)]
enum Meaning {
    /// Gives the generic type.
    Math(M),
    /// Gives one float.
    Reduce(M),
    /// Takes a vector of the first size, and gives one of the kind and the second size.
    Fixed(M, u32, Kind, u32),
    Compare(Op),
    Test(Relation),
    Derivative(Axis, Control),
    Bitcast(Kind),
    /// Gives a position or count of bits, as signed integers.
    CountBits(M),
    Not,
    Mod,
    Select,
    Matrix(M),
    MatrixCompMult,
}

const FLOATS: &[Kind] = &[Float];
const SIGNED: &[Kind] = &[Int, Float];
const INTEGERS: &[Kind] = &[Int, Uint];
const NUMBERS: &[Kind] = &[Int, Uint, Float];
const ANY: &[Kind] = &[Bool, Int, Uint, Float];

/// Each function's name, parameters, the kinds that its generic type may have, and meaning.
///
/// A parameter is `g` for the generic scalar or vector, `s` for that or a scalar, `b` or `i` for as many
/// booleans or integers, `f` or `u` for one float or integer, `v` for any vector and `m` for any matrix.
const FUNCTIONS: &[(&str, &str, &[Kind], Meaning)] = &[
    ("radians", "g", FLOATS, Math(M::Radians)),
    ("degrees", "g", FLOATS, Math(M::Degrees)),
    ("sin", "g", FLOATS, Math(M::Sin)),
    ("cos", "g", FLOATS, Math(M::Cos)),
    ("tan", "g", FLOATS, Math(M::Tan)),
    ("asin", "g", FLOATS, Math(M::Asin)),
    ("acos", "g", FLOATS, Math(M::Acos)),
    ("atan", "g", FLOATS, Math(M::Atan)),
    ("atan", "gg", FLOATS, Math(M::Atan2)),
    ("sinh", "g", FLOATS, Math(M::Sinh)),
    ("cosh", "g", FLOATS, Math(M::Cosh)),
    ("tanh", "g", FLOATS, Math(M::Tanh)),
    ("asinh", "g", FLOATS, Math(M::Asinh)),
    ("acosh", "g", FLOATS, Math(M::Acosh)),
    ("atanh", "g", FLOATS, Math(M::Atanh)),
    ("pow", "gg", FLOATS, Math(M::Pow)),
    ("exp", "g", FLOATS, Math(M::Exp)),
    ("log", "g", FLOATS, Math(M::Log)),
    ("exp2", "g", FLOATS, Math(M::Exp2)),
    ("log2", "g", FLOATS, Math(M::Log2)),
    ("sqrt", "g", FLOATS, Math(M::Sqrt)),
    ("inversesqrt", "g", FLOATS, Math(M::InverseSqrt)),
    ("abs", "g", SIGNED, Math(M::Abs)),
    ("sign", "g", SIGNED, Math(M::Sign)),
    ("floor", "g", FLOATS, Math(M::Floor)),
    ("trunc", "g", FLOATS, Math(M::Trunc)),
    ("round", "g", FLOATS, Math(M::Round)),
    ("roundEven", "g", FLOATS, Math(M::Round)),
    ("ceil", "g", FLOATS, Math(M::Ceil)),
    ("fract", "g", FLOATS, Math(M::Fract)),
    ("mod", "gs", FLOATS, Meaning::Mod),
    ("min", "gs", NUMBERS, Math(M::Min)),
    ("max", "gs", NUMBERS, Math(M::Max)),
    ("clamp", "gss", NUMBERS, Math(M::Clamp)),
    ("mix", "ggs", FLOATS, Math(M::Mix)),
    ("mix", "ggb", ANY, Meaning::Select),
    ("step", "sg", FLOATS, Math(M::Step)),
    ("smoothstep", "ssg", FLOATS, Math(M::SmoothStep)),
    ("fma", "ggg", FLOATS, Math(M::Fma)),
    ("ldexp", "gi", FLOATS, Math(M::Ldexp)),
    ("isnan", "g", FLOATS, Test(Relation::IsNan)),
    ("isinf", "g", FLOATS, Test(Relation::IsInf)),
    ("floatBitsToInt", "g", FLOATS, Bitcast(Int)),
    ("floatBitsToUint", "g", FLOATS, Bitcast(Uint)),
    ("intBitsToFloat", "g", &[Int], Bitcast(Float)),
    ("uintBitsToFloat", "g", &[Uint], Bitcast(Float)),
    ("packUnorm2x16", "g", FLOATS, Fixed(M::Pack2x16unorm, 2, Uint, 1)),
    ("packSnorm2x16", "g", FLOATS, Fixed(M::Pack2x16snorm, 2, Uint, 1)),
    ("packHalf2x16", "g", FLOATS, Fixed(M::Pack2x16float, 2, Uint, 1)),
    ("packUnorm4x8", "g", FLOATS, Fixed(M::Pack4x8unorm, 4, Uint, 1)),
    ("packSnorm4x8", "g", FLOATS, Fixed(M::Pack4x8snorm, 4, Uint, 1)),
    ("unpackUnorm2x16", "g", &[Uint], Fixed(M::Unpack2x16unorm, 1, Float, 2)),
    ("unpackSnorm2x16", "g", &[Uint], Fixed(M::Unpack2x16snorm, 1, Float, 2)),
    ("unpackHalf2x16", "g", &[Uint], Fixed(M::Unpack2x16float, 1, Float, 2)),
    ("unpackUnorm4x8", "g", &[Uint], Fixed(M::Unpack4x8unorm, 1, Float, 4)),
    ("unpackSnorm4x8", "g", &[Uint], Fixed(M::Unpack4x8snorm, 1, Float, 4)),
    ("length", "g", FLOATS, Reduce(M::Length)),
    ("distance", "gg", FLOATS, Reduce(M::Distance)),
    ("dot", "gg", FLOATS, Reduce(M::Dot)),
    ("cross", "gg", FLOATS, Fixed(M::Cross, 3, Float, 3)),
    ("normalize", "g", FLOATS, Math(M::Normalize)),
    ("faceforward", "ggg", FLOATS, Math(M::FaceForward)),
    ("reflect", "gg", FLOATS, Math(M::Reflect)),
    ("refract", "ggf", FLOATS, Math(M::Refract)),
    ("matrixCompMult", "mm", FLOATS, Meaning::MatrixCompMult),
    ("outerProduct", "vv", FLOATS, Meaning::Matrix(M::Outer)),
    ("transpose", "m", FLOATS, Meaning::Matrix(M::Transpose)),
    ("determinant", "m", FLOATS, Meaning::Matrix(M::Determinant)),
    ("inverse", "m", FLOATS, Meaning::Matrix(M::Inverse)),
    ("lessThan", "gg", NUMBERS, Compare(Op::Less)),
    ("lessThanEqual", "gg", NUMBERS, Compare(Op::LessEqual)),
    ("greaterThan", "gg", NUMBERS, Compare(Op::Greater)),
    ("greaterThanEqual", "gg", NUMBERS, Compare(Op::GreaterEqual)),
    ("equal", "gg", ANY, Compare(Op::Equal)),
    ("notEqual", "gg", ANY, Compare(Op::NotEqual)),
    ("any", "v", &[Bool], Test(Relation::Any)),
    ("all", "v", &[Bool], Test(Relation::All)),
    ("not", "v", &[Bool], Meaning::Not),
    ("bitfieldExtract", "guu", INTEGERS, Math(M::ExtractBits)),
    ("bitfieldInsert", "gguu", INTEGERS, Math(M::InsertBits)),
    ("bitfieldReverse", "g", INTEGERS, Math(M::ReverseBits)),
    ("bitCount", "g", INTEGERS, Meaning::CountBits(M::CountOneBits)),
    ("findLSB", "g", INTEGERS, Meaning::CountBits(M::FirstTrailingBit)),
    ("findMSB", "g", INTEGERS, Meaning::CountBits(M::FirstLeadingBit)),
    ("dFdx", "g", FLOATS, Derivative(Axis::X, Control::None)),
    ("dFdy", "g", FLOATS, Derivative(Axis::Y, Control::None)),
    ("fwidth", "g", FLOATS, Derivative(Axis::Width, Control::None)),
    ("dFdxFine", "g", FLOATS, Derivative(Axis::X, Control::Fine)),
    ("dFdyFine", "g", FLOATS, Derivative(Axis::Y, Control::Fine)),
    ("fwidthFine", "g", FLOATS, Derivative(Axis::Width, Control::Fine)),
    ("dFdxCoarse", "g", FLOATS, Derivative(Axis::X, Control::Coarse)),
    ("dFdyCoarse", "g", FLOATS, Derivative(Axis::Y, Control::Coarse)),
    ("fwidthCoarse", "g", FLOATS, Derivative(Axis::Width, Control::Coarse)),
];

pub fn names<'a>() -> impl Iterator<Item = &'a str> {
    FUNCTIONS.iter().map(|function| function.0)
}

/// The type that each argument converts to, if all of them fit with this kind as the generic one.
fn parameter_types(parameters: &str, kind: Kind, arguments: &[Value]) -> Option<Vec<Type>> {
    let rows = arguments.get(parameters.find('g').unwrap_or(0))?.ty.shape()?.rows;
    let fit = |(letter, argument): (char, &Value)| {
        let shape = argument.ty.shape()?;
        let ty = match letter {
            's' if shape.rows == 1 => kind.vector(1),
            'g' | 's' => kind.vector(rows),
            'b' => Bool.vector(rows),
            'i' => Int.vector(rows),
            'f' => FLOAT,
            'u' => UINT,
            'v' if shape.rows > 1 => kind.vector(shape.rows),
            'm' if shape.is_matrix() => arguments[0].ty.clone(),
            _ => return None,
        };
        argument.ty.converts_to(&ty).then_some(ty)
    };
    parameters.chars().zip(arguments).map(fit).collect()
}

/// The letters of the parameters, their types and the meaning, of the function that takes these arguments.
fn overload(name: &str, given: &[Value]) -> Option<(&'static str, Vec<Type>, Meaning)> {
    let mut named = FUNCTIONS.iter().filter(|function| function.0 == name && function.1.len() == given.len());
    named.find_map(|&(_, parameters, kinds, meaning)| {
        let types = kinds.iter().find_map(|&kind| parameter_types(parameters, kind, given))?;
        Some((parameters, types, meaning))
    })
}

pub fn conversions(name: &str, given: &[Value]) -> Option<Conversions> {
    let (_, types, _) = overload(name, given)?;
    Some(Conversions::of(given.iter().map(|value| &value.ty).zip(&types)))
}

impl Builder {
    /// Nothing, if no function of this name takes these arguments.
    pub(super) fn math_function(&mut self, name: &str, given: &[Value]) -> Result<Option<Value>> {
        let Some((parameters, types, meaning)) = overload(name, given) else { return Ok(None) };
        let Some(shape) = types[parameters.find('g').unwrap_or(0)].shape() else { return Ok(None) };
        let mut arguments = Vec::new();
        for ((letter, value), ty) in parameters.chars().zip(given).zip(&types) {
            let value = self.coerce(value.clone(), ty)?;
            arguments.push(if letter == 's' { self.splat(value, shape.rows) } else { value });
        }
        if let Derivative(..) = meaning {
            self.require_stage(ShaderStage::Fragment, name)?;
        }
        Ok(self.compute(meaning, shape, &arguments))
    }

    fn compute(&mut self, meaning: Meaning, shape: Shape, arguments: &[Value]) -> Option<Value> {
        let (first, generic) = (&arguments[0], Type::Numeric(shape));
        Some(match meaning {
            Math(fun) | Reduce(fun) if shape.rows == 1 => self.of_scalars(fun, arguments),
            Math(fun) => self.math(fun, arguments, generic),
            Reduce(fun) => self.math(fun, arguments, FLOAT),
            Fixed(_, rows, ..) if rows != shape.rows => return None,
            Fixed(fun, _, kind, rows) => self.math(fun, arguments, kind.vector(rows)),
            Compare(op) => self.binary(op, first, &arguments[1]),
            Test(fun) => {
                let ty = if shape.kind == Bool { BOOL } else { shape.of_kind(Bool) };
                self.emit(Expression::Relational { fun, argument: first.handle }, ty)
            }
            Derivative(axis, ctrl) => {
                self.emit(Expression::Derivative { axis, ctrl, expr: first.handle }, generic)
            }
            Bitcast(kind) => {
                let ty = self.intern(&shape.of_kind(kind));
                self.emit(Expression::Bitcast { expr: first.handle, ty }, shape.of_kind(kind))
            }
            Meaning::CountBits(fun) => {
                let count = self.math(fun, arguments, generic);
                self.convert(count, Int)
            }
            Meaning::Not => self.negation(first.clone()),
            Meaning::Mod => {
                let quotient = self.binary(Op::Divide, first, &arguments[1]);
                let times = self.math(M::Floor, &[quotient], generic);
                let whole = self.binary(Op::Multiply, &arguments[1], &times);
                self.binary(Op::Subtract, first, &whole)
            }
            Meaning::Select => self.select(&arguments[2], &arguments[1], first),
            Meaning::MatrixCompMult => self.by_component(Op::Multiply, first, &arguments[1], shape),
            Meaning::Matrix(fun) => {
                let ty = match fun {
                    M::Outer => matrix(arguments[1].ty.length()?, shape.rows),
                    M::Transpose => matrix(shape.rows, shape.columns),
                    _ if shape.rows != shape.columns => return None,
                    M::Determinant => FLOAT,
                    _ => generic,
                };
                self.math(fun, arguments, ty)
            }
        })
    }

    /// naga has the geometric functions only for vectors.
    fn of_scalars(&mut self, fun: M, arguments: &[Value]) -> Value {
        match fun {
            M::Dot => self.binary(Op::Multiply, &arguments[0], &arguments[1]),
            M::Length => self.math(M::Abs, arguments, FLOAT),
            M::Normalize => self.math(M::Sign, arguments, FLOAT),
            M::Distance => {
                let difference = self.binary(Op::Subtract, &arguments[0], &arguments[1]);
                self.math(M::Abs, &[difference], FLOAT)
            }
            M::FaceForward | M::Reflect | M::Refract => {
                let zero = self.number(Float, 0);
                let mut in_plane = arguments.to_vec();
                for value in in_plane.iter_mut().take(if fun == M::Refract { 2 } else { 3 }) {
                    *value = self.vector(&[value.clone(), zero.clone()]);
                }
                let result = self.math(fun, &in_plane, Float.vector(2));
                self.part(&result, 0)
            }
            _ => self.math(fun, arguments, arguments[0].ty.clone()),
        }
    }
}
