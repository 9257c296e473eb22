//! The built-in functions that do more than give a value: atomics, barriers, and those with `out` parameters.

use naga::{
    AtomicFunction, Barrier, BinaryOperator as Op, Expression, Literal, MathFunction, PredeclaredType,
    ShaderStage, Statement,
};
use regscope_ir::Result;

use super::call::Argument;
use super::types::{INT, Kind, Shape, Type, UINT, vector_size};
use super::{Builder, Value};
use crate::glsl::syntax::{Binary, Expr};
use crate::glsl::token::Token;

const ATOMICS: [(&str, AtomicFunction); 8] = [
    ("atomicAdd", AtomicFunction::Add),
    ("atomicMin", AtomicFunction::Min),
    ("atomicMax", AtomicFunction::Max),
    ("atomicAnd", AtomicFunction::And),
    ("atomicOr", AtomicFunction::InclusiveOr),
    ("atomicXor", AtomicFunction::ExclusiveOr),
    ("atomicExchange", AtomicFunction::Exchange { compare: None }),
    ("atomicCompSwap", AtomicFunction::Exchange { compare: None }),
];

const MEMORY_BARRIERS: [(&str, Barrier); 5] = [
    ("memoryBarrier", Barrier::STORAGE.union(Barrier::WORK_GROUP)),
    ("groupMemoryBarrier", Barrier::STORAGE.union(Barrier::WORK_GROUP)),
    ("memoryBarrierBuffer", Barrier::STORAGE),
    ("memoryBarrierShared", Barrier::WORK_GROUP),
    ("memoryBarrierImage", Barrier::TEXTURE),
];

pub fn names<'a>() -> impl Iterator<Item = &'a str> {
    let others =
        ["barrier", "ftransform", "modf", "frexp", "uaddCarry", "usubBorrow", "umulExtended", "imulExtended"];
    ATOMICS.iter().map(|atomic| atomic.0).chain(MEMORY_BARRIERS.iter().map(|barrier| barrier.0)).chain(others)
}

pub fn atomic(name: &str) -> Option<AtomicFunction> {
    ATOMICS.iter().find(|atomic| atomic.0 == name).map(|atomic| atomic.1)
}

impl Builder {
    /// Takes its arguments as written, because the first must not be loaded.
    pub(super) fn atomic(
        &mut self,
        name: &Token,
        mut fun: AtomicFunction,
        arguments: &[Expr],
    ) -> Result<Value> {
        let comparison = name.is("atomicCompSwap");
        let wanted = 2 + usize::from(comparison);
        if arguments.len() != wanted {
            return self.refuse(format!("`{name}` takes {wanted} arguments, not {}", arguments.len()));
        }
        let place = self.place(&arguments[0])?;
        let Some(shape) = place
            .ty
            .shape()
            .filter(|_| (place.ty == INT || place.ty == UINT) && self.is_memory(place.pointer))
        else {
            return self.refuse(format!("`{name}` needs an integer in a buffer or in shared memory"));
        };
        let mut ty = self.intern(&place.ty);
        if comparison {
            fun = AtomicFunction::Exchange { compare: Some(self.value_as(&arguments[1], &place.ty)?.handle) };
            ty = self.module.generate_predeclared_type(PredeclaredType::AtomicCompareExchangeWeakResult(
                shape.kind.scalar(),
            ));
        }
        let value = self.value_as(&arguments[wanted - 1], &place.ty)?.handle;
        let result = self.append(Expression::AtomicResult { ty, comparison });
        self.push(Statement::Atomic { pointer: place.pointer, fun, value, result: Some(result) });
        let old =
            if comparison { self.append(Expression::AccessIndex { base: result, index: 0 }) } else { result };
        Ok(Value { handle: old, ty: place.ty })
    }

    fn is_memory(&self, pointer: naga::Handle<Expression>) -> bool {
        let global = self.frame.function.originating_global(pointer);
        global.is_some_and(|global| self.module.global_variables[global].space != naga::AddressSpace::Private)
    }

    /// Nothing, if no function of this name takes these arguments.
    pub(super) fn intrinsic(&mut self, name: &str, arguments: &[Argument]) -> Result<Option<Value>> {
        let Some(first) = arguments.first() else { return self.without_arguments(name) };
        let Some(shape @ Shape { columns: 1, .. }) = first.value.ty.shape() else { return Ok(None) };
        Ok(Some(match (name, &arguments[1..]) {
            ("modf" | "frexp", [second]) => self.split_float(name, shape, &first.value, second)?,
            ("uaddCarry" | "usubBorrow", [second, carry]) => {
                let ty = shape.of_kind(Kind::Uint);
                let (a, b) =
                    (self.coerce(first.value.clone(), &ty)?, self.coerce(second.value.clone(), &ty)?);
                let adds = name == "uaddCarry";
                let result = self.binary(if adds { Op::Add } else { Op::Subtract }, &a, &b);
                let wrapped = self.binary(Op::Less, if adds { &result } else { &a }, &b);
                let wrapped = self.convert(wrapped, Kind::Uint);
                self.store(&carry.place()?, wrapped)?;
                result
            }
            ("umulExtended" | "imulExtended", [second, high, low]) => {
                let ty = shape.of_kind(if name == "umulExtended" { Kind::Uint } else { Kind::Int });
                let (a, b) =
                    (self.coerce(first.value.clone(), &ty)?, self.coerce(second.value.clone(), &ty)?);
                let (upper, lower) = (self.high_product(&a, &b)?, self.binary(Op::Multiply, &a, &b));
                self.store(&high.place()?, upper)?;
                self.store(&low.place()?, lower)?;
                self.nothing()
            }
            _ => return Ok(None),
        }))
    }

    fn without_arguments(&mut self, name: &str) -> Result<Option<Value>> {
        if name == "ftransform" {
            let matrix = self.built_in_value("gl_ModelViewProjectionMatrix")?;
            let vertex = self.built_in_value("gl_Vertex")?;
            return self.operate(Binary::Multiply, matrix, vertex).map(Some);
        }
        match MEMORY_BARRIERS.iter().find(|barrier| barrier.0 == name) {
            Some(&(_, memory)) => self.push(Statement::MemoryBarrier(memory)),
            None if name == "barrier" => {
                self.require_stage(ShaderStage::Compute, name)?;
                self.push(Statement::ControlBarrier(Barrier::WORK_GROUP));
            }
            None => return Ok(None),
        }
        Ok(Some(self.nothing()))
    }

    /// `modf` and `frexp`, whose two results naga gives as a structure.
    fn split_float(&mut self, name: &str, shape: Shape, value: &Value, out: &Argument) -> Result<Value> {
        let floats = shape.of_kind(Kind::Float);
        let (size, scalar) = ((shape.rows > 1).then(|| vector_size(shape.rows)), Kind::Float.scalar());
        let (fun, pair, second) = match name {
            "modf" => (MathFunction::Modf, PredeclaredType::ModfResult { size, scalar }, floats.clone()),
            _ => {
                (MathFunction::Frexp, PredeclaredType::FrexpResult { size, scalar }, shape.of_kind(Kind::Int))
            }
        };
        self.module.generate_predeclared_type(pair);
        let value = self.coerce(value.clone(), &floats)?;
        let base = self.math(fun, &[value], Type::Void).handle;
        let second = self.emit(Expression::AccessIndex { base, index: 1 }, second);
        self.store(&out.place()?, second)?;
        Ok(self.emit(Expression::AccessIndex { base, index: 0 }, floats))
    }

    /// The upper word of a product, by long multiplication in 16-bit digits.
    fn high_product(&mut self, a: &Value, b: &Value) -> Result<Value> {
        let [sixteen, mask] = [16, 0xffff].map(|number| self.literal(Literal::I32(number)));
        let kind = a.ty.shape().map_or(Kind::Uint, |shape| shape.kind);
        let halves = |builder: &mut Self, value: &Value| -> Result<[Value; 2]> {
            let low = builder.operate(Binary::BitAnd, value.clone(), mask.clone())?;
            Ok([low, builder.operate(Binary::ShiftRight, value.clone(), sixteen.clone())?])
        };
        let ([a_low, a_high], [b_low, b_high]) = (halves(self, a)?, halves(self, b)?);
        let multiply_add = |builder: &mut Self, x: &Value, y: &Value, z: &Value| {
            let product = builder.binary(Op::Multiply, x, y);
            builder.binary(Op::Add, &product, z)
        };
        // The product of the low halves needs all 32 bits, so it has no sign.
        let lowest = self.binary(Op::Multiply, &a_low, &b_low);
        let lowest = self.convert(lowest, Kind::Uint);
        let [_, carry] = halves(self, &lowest)?;
        let carry = self.convert(carry, kind);
        let middle = multiply_add(self, &a_high, &b_low, &carry);
        let [middle_low, middle_high] = halves(self, &middle)?;
        let other_middle = multiply_add(self, &a_low, &b_high, &middle_low);
        let [_, carry] = halves(self, &other_middle)?;
        let high = multiply_add(self, &a_high, &b_high, &middle_high);
        Ok(self.binary(Op::Add, &high, &carry))
    }
}
