//! Atomic operations on memory and on texels.

use naga::{AtomicFunction as A, Expression, Literal, ScalarKind, Statement};
use regscope_ir::Result;
use rspirv::spirv::Op;

use super::emit::Class;
use super::{Builder, Definition, Value};

impl Builder<'_> {
    /// Gives the old value.
    pub(super) fn atomic(&mut self, op: Op, operands: &[u32]) -> Result<Option<Value>> {
        let (mut fun, class) = match op {
            Op::AtomicIAdd | Op::AtomicIIncrement => (A::Add, Some(Class::Integer)),
            Op::AtomicISub | Op::AtomicIDecrement => (A::Subtract, Some(Class::Integer)),
            Op::AtomicFAddEXT => (A::Add, Some(Class::Float)),
            Op::AtomicSMin => (A::Min, Some(Class::Signed)),
            Op::AtomicUMin => (A::Min, Some(Class::Unsigned)),
            Op::AtomicSMax => (A::Max, Some(Class::Signed)),
            Op::AtomicUMax => (A::Max, Some(Class::Unsigned)),
            Op::AtomicAnd => (A::And, Some(Class::Integer)),
            Op::AtomicOr => (A::InclusiveOr, Some(Class::Integer)),
            Op::AtomicXor => (A::ExclusiveOr, Some(Class::Integer)),
            Op::AtomicExchange | Op::AtomicCompareExchange => (A::Exchange { compare: None }, None),
            _ => return Ok(None),
        };
        // The scope and the memory semantics come before the values.
        let (value, comparator) = match *operands {
            [_, _, _, _, value, comparator] => (Some(value), Some(comparator)),
            [_, _, _, value] => (Some(value), None),
            _ => (None, None),
        };
        let value = match (value, class) {
            (Some(id), Some(class)) => self.sized(id, class, 1)?,
            (Some(id), None) => self.value(id)?,
            (None, _) => self.literal(Literal::U32(1)),
        };
        let comparator = comparator.map(|id| self.value_of(id, value.ty)).transpose()?;
        if let A::Exchange { compare } = &mut fun {
            *compare = comparator.map(|comparator| comparator.handle);
        }
        let is_float = |ty| {
            self.numbers(ty)
                .filter(|numbers| numbers.1 == 1)
                .map(|(scalar, _)| scalar.kind == ScalarKind::Float)
        };
        let Some(takes_float) = is_float(value.ty) else {
            return self.refuse("an atomic's operand must be a scalar");
        };
        if let Definition::Texel { image, coordinate, sample } = self.definition(operands[0])? {
            return self.change_texel([image, coordinate, sample], fun, value).map(Some);
        }
        let target = self.pointer(operands[0])?;
        if is_float(target.ty) != Some(takes_float) {
            return self.misfit(operands[0], "a pointer to a scalar of the operand's type");
        }
        let pointer = self.address(&target);
        let result =
            self.append(Expression::AtomicResult { ty: target.ty, comparison: comparator.is_some() });
        self.push(Statement::Atomic { pointer, fun, value: value.handle, result: Some(result) });
        Ok(Some(match comparator {
            Some(_) => self.emit(Expression::AccessIndex { base: result, index: 0 }, target.ty),
            None => Value { handle: result, ty: target.ty },
        }))
    }
}
