//! The instructions that put values together, take them apart, copy them and choose between them.

use naga::{BinaryOperator, Expression, Literal};
use regscope_ir::Result;
use rspirv::spirv::Op;

use super::emit::Class;
use super::types::Type;
use super::{Builder, Value};
use crate::spirv::Id;

/// In a shuffle, a component that may be anything.
const UNDEFINED: u32 = u32::MAX;

impl Builder<'_> {
    pub(super) fn composite(&mut self, op: Op, ty: Type, operands: &[u32]) -> Result<Option<Value>> {
        Ok(Some(match (op, operands) {
            (Op::Undef, _) => self.emit(Expression::ZeroValue(ty), ty),
            (Op::CopyObject, &[source]) => self.value(source)?,
            // The types differ only in layout, which values do not have.
            (Op::CopyLogical, &[source]) => {
                let value = self.value(source)?;
                if self.len(value) != self.scalar_count(ty) {
                    return self.misfit(source, "a value with the parts of the result");
                }
                self.emit(Expression::Bitcast { expr: value.handle, ty }, ty)
            }
            (Op::Select, &[condition, accept, reject]) => {
                let test = self.operand(condition, Class::Bool)?;
                if self.len(test) > 1 && self.numbers(ty).is_none_or(|(_, len)| len != self.len(test)) {
                    return self.misfit(condition, "one boolean, or one for each component");
                }
                let (accept, reject) = (self.value_of(accept, ty)?, self.value_of(reject, ty)?);
                self.select(test, accept, reject)
            }
            (Op::CompositeConstruct, _) => self.construct(ty, operands)?,
            (Op::CompositeExtract, &[whole, ref path @ ..]) => {
                let whole = self.value(whole)?;
                path.iter().try_fold(whole, |whole, &index| self.part(whole, index))?
            }
            (Op::CompositeInsert, &[part, whole, ref path @ ..]) => self.insert(part, whole, path)?,
            (Op::VectorShuffle, &[a, b, ref picks @ ..]) => self.shuffle(ty, [a, b], picks)?,
            (Op::VectorExtractDynamic, &[vector, index]) => {
                let (vector, ty) = self.any_vector(vector)?;
                let index = self.sized(index, Class::Integer, 1)?.handle;
                self.emit(Expression::Access { base: vector.handle, index }, ty)
            }
            (Op::VectorInsertDynamic, &[vector, component, index]) => {
                let (vector, ty) = self.any_vector(vector)?;
                let (new, index) = (self.value_of(component, ty)?, self.sized(index, Class::Unsigned, 1)?);
                let mut scalars = self.scalars(vector)?;
                for (scalar, position) in scalars.iter_mut().zip(0..) {
                    let position = self.literal(Literal::U32(position));
                    let is_chosen = self.binary(BinaryOperator::Equal, index, position);
                    *scalar = self.select(is_chosen, new, *scalar);
                }
                self.vector(&scalars)
            }
            _ => return Ok(None),
        }))
    }

    /// A vector, and the type of its components.
    fn any_vector(&mut self, id: Id) -> Result<(Value, Type)> {
        let value = self.value(id)?;
        match self.numbers(value.ty) {
            Some((scalar, 2..)) => Ok((value, self.vector_type(scalar, 1))),
            _ => self.misfit(id, "a vector"),
        }
    }

    pub(super) fn construct(&mut self, ty: Type, ids: &[Id]) -> Result<Value> {
        let (mut parts, mut count) = (Vec::new(), 0);
        for (&id, index) in ids.iter().zip(0..) {
            let value = self.value(id)?;
            // A vector can be made of shorter ones.
            let (part_type, len) = match (self.numbers(ty), self.numbers(value.ty)) {
                (Some((scalar, _)), Some((_, len))) => (Some(self.vector_type(scalar, len)), len),
                _ => (self.part_type(ty, Some(index)), 1),
            };
            match part_type.and_then(|part_type| self.conform(value, part_type)) {
                Some(part) => parts.push(part),
                None => return self.misfit(id, "of the type of its part of the result"),
            }
            count += len;
        }
        if count != self.part_count(ty) || count == 0 && self.struct_id(ty).is_none() {
            return self.refuse(format!("the result has {} parts, not {count}", self.part_count(ty)));
        }
        Ok(self.compose(ty, &parts))
    }

    /// Puts each value on the path together again, from the innermost, with one part changed.
    fn insert(&mut self, part: Id, whole: Id, path: &[u32]) -> Result<Value> {
        let (mut levels, mut inner) = (Vec::new(), self.value(whole)?);
        for &index in path {
            levels.push((inner, index));
            inner = self.part(inner, index)?;
        }
        let mut new = self.value_of(part, inner.ty)?;
        for (old, changed) in levels.into_iter().rev() {
            let count = self.part_count(old.ty);
            self.require_room(count)?;
            let parts =
                (0..count).map(|index| if index == changed { Ok(new) } else { self.part(old, index) });
            let parts = parts.collect::<Result<Vec<_>>>()?;
            new = self.compose(old.ty, &parts);
        }
        Ok(new)
    }

    fn shuffle(&mut self, ty: Type, [a, b]: [Id; 2], picks: &[u32]) -> Result<Value> {
        let ((first, component), (second, other)) = (self.any_vector(a)?, self.any_vector(b)?);
        if component != other {
            return self.misfit(b, "a vector of the first one's components");
        } else if self.numbers(ty).is_none_or(|(_, len)| len as usize != picks.len()) {
            return self.refuse("a shuffle takes an index for each component of its result");
        }
        let mut scalars = Vec::new();
        for &pick in picks {
            scalars.push(match pick.checked_sub(self.len(first)) {
                _ if pick == UNDEFINED => self.emit(Expression::ZeroValue(component), component),
                Some(index) => self.part(second, index)?,
                None => self.part(first, pick)?,
            });
        }
        Ok(self.vector(&scalars))
    }
}
