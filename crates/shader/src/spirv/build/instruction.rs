//! The instructions inside a block. Each goes to the file for its family, and its result is checked
//! against the type that it states.

use naga::{Barrier, Expression, Statement};
use regscope_ir::Result;
use regscope_ir::limits::{INSTRUCTIONS, shader_too_large};
use rspirv::grammar::{INSTRUCTION_TABLE, OperandKind};
use rspirv::spirv::{Op, Scope};

use super::types::Type;
use super::{Builder, Definition, Value};
use crate::spirv::{Id, Instruction};

/// Most expressions only pick components or put them together, and become no instruction.
const MOST_EXPRESSIONS: usize = 4 * INSTRUCTIONS;

impl Builder<'_> {
    /// Kept apart from the walk over blocks, which recurses and whose stack frames should be small.
    #[inline(never)]
    pub(super) fn instructions(&mut self, instructions: &[Instruction]) -> Result<()> {
        for instruction @ &Instruction { op, ref words, span } in instructions {
            self.span = span;
            if self.is_remark(instruction) {
                continue;
            }
            let first = INSTRUCTION_TABLE.get(op).operands.first();
            match &words[..] {
                &[ty, id, ref operands @ ..]
                    if first.is_some_and(|first| first.kind == OperandKind::IdResultType) =>
                {
                    let definition = self.result(op, ty, id, operands)?;
                    self.frame.definitions.extend(definition.map(|definition| (id, definition)));
                }
                operands => self.effect(op, operands)?,
            }
            self.require_room(0)?;
        }
        Ok(())
    }

    pub(super) fn require_room(&self, expressions: u32) -> Result<()> {
        if self.expression_count.saturating_add(expressions as usize) > MOST_EXPRESSIONS {
            return self.refuse(shader_too_large());
        }
        Ok(())
    }

    fn effect(&mut self, op: Op, operands: &[u32]) -> Result<()> {
        match (op, operands) {
            (Op::Store, &[pointer, value, ..]) | (Op::AtomicStore, &[pointer, _, _, value]) => {
                let ty = self.pointer(pointer)?.ty;
                let value = self.value_of(value, ty)?;
                self.store(pointer, value)?;
            }
            (Op::CopyMemory, &[to, from, ..]) => {
                let value = self.load(from)?;
                self.store(to, value)?;
            }
            (Op::ImageWrite, _) => self.write_image(operands)?,
            (Op::DemoteToHelperInvocation, _) => self.push(Statement::Kill),
            (Op::ControlBarrier, &[scope, ..]) => {
                let is_subgroup = self.known_integer(scope) == Some(Scope::Subgroup as u32);
                self.push(Statement::ControlBarrier(if is_subgroup {
                    Barrier::SUB_GROUP
                } else {
                    Barrier::WORK_GROUP
                }));
            }
            (Op::MemoryBarrier, _) => {
                self.push(Statement::MemoryBarrier(Barrier::STORAGE | Barrier::WORK_GROUP))
            }
            _ => return self.unsupported(op),
        }
        Ok(())
    }

    /// Nothing, for a call of a function that returns nothing.
    fn result(&mut self, op: Op, type_id: Id, id: Id, operands: &[u32]) -> Result<Option<Definition>> {
        if let Some(pointer) = self.pointer_result(op, type_id, id, operands)? {
            return Ok(Some(pointer));
        }
        let value = match (op, operands) {
            (Op::FunctionCall, [function, arguments @ ..]) => match self.call(*function, arguments)? {
                Some(value) => value,
                None => return Ok(None),
            },
            (Op::Phi, _) => {
                let (pointer, ty) = self.phi_variable(&[type_id, id])?;
                self.emit(Expression::Load { pointer }, ty)
            }
            (Op::Load | Op::AtomicLoad, &[pointer, ..]) => self.load(pointer)?,
            (Op::ArrayLength, &[block, member]) => self.array_length(block, member)?,
            (Op::ExtInst, &[set, ref call @ ..]) => {
                self.require_glsl_set(set)?;
                self.extended(self.value_type(type_id)?, call)?
            }
            _ => self.computed(op, type_id, operands)?,
        };
        let value = self.as_stated(value, type_id)?;
        if let Some(name) = self.annotations.name((id, None)) {
            self.frame.function.named_expressions.entry(value.handle).or_insert(name);
        }
        Ok(Some(Definition::Value(value)))
    }

    fn computed(&mut self, op: Op, type_id: Id, operands: &[u32]) -> Result<Value> {
        let ty = self.value_type(type_id)?;
        if let Some(value) = self.pure(op, ty, operands)? {
            Ok(value)
        } else if let Some(value) = self.read_image(op, ty, operands)? {
            Ok(value)
        } else {
            self.atomic(op, operands)?.map_or_else(|| self.unsupported(op), Ok)
        }
    }

    /// The instructions that a specialisation constant can be made with too.
    pub(super) fn pure(&mut self, op: Op, ty: Type, operands: &[u32]) -> Result<Option<Value>> {
        match self.arithmetic(op, ty, operands)? {
            None => self.composite(op, ty, operands),
            value => Ok(value),
        }
    }

    pub(super) fn as_stated(&mut self, value: Value, type_id: Id) -> Result<Value> {
        let ty = self.value_type(type_id)?;
        self.conform(value, ty).map_or_else(|| self.wrong_result_type(type_id), Ok)
    }

    pub(super) fn wrong_result_type<T>(&self, type_id: Id) -> Result<T> {
        self.refuse(format!("the result of this is no `{}`", self.spelling(type_id)))
    }
}
