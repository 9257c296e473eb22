//! Arrays that are declared without a size. Outside buffers each is as long as its uses need.

use naga::{Expression, Handle};
use regscope_ir::Result;

use super::access::Operand;
use super::types::Type;
use super::{Builder, Symbol};
use crate::glsl::token::Token;

/// The elements of one that a variable indexes, such as `gl_TexCoord`, or that is a member of a block.
pub const OPEN_ARRAY_LENGTH: u32 = 8;

impl Builder {
    /// Only the outermost size can come from an array's uses.
    pub(super) fn require_inner_sizes(&self, name: &Token, mut ty: &Type) -> Result<()> {
        while let Type::Array(element, _) = ty {
            if let Type::Array(_, None) = **element {
                return name.refuse(format!("the elements of `{name}` need a size"));
            }
            ty = element;
        }
        Ok(())
    }

    /// The type of a new variable. An array without a size starts with one element.
    pub(super) fn variable_type(&mut self, ty: &Type) -> Handle<naga::Type> {
        match ty {
            Type::Array(element, None) if !ty.is_opaque() => {
                self.intern(&Type::Array(element.clone(), Some(1)))
            }
            _ => self.intern(ty),
        }
    }

    pub(super) fn grow_open_array(&mut self, array: &Operand, length: u32) -> Result<()> {
        let Type::Array(element, None) = array.ty() else { return Ok(()) };
        self.grow(&self.frame.function.expressions[array.handle()].clone(), element, length)
    }

    fn grow(&mut self, variable: &Expression, element: &Type, length: u32) -> Result<()> {
        let Some(&mut stored) = self.stored_type(variable) else { return Ok(()) };
        if self.module.types[stored].inner.components().is_some_and(|so_far| so_far < length) {
            let grown = self.array_of(element.clone(), Some(length))?;
            let grown = self.intern(&grown);
            self.stored_type(variable).into_iter().for_each(|stored| *stored = grown);
        }
        Ok(())
    }

    fn stored_type(&mut self, variable: &Expression) -> Option<&mut Handle<naga::Type>> {
        match *variable {
            Expression::GlobalVariable(global) => Some(&mut self.module.global_variables[global].ty),
            Expression::LocalVariable(local) => Some(&mut self.frame.function.local_variables[local].ty),
            _ => None,
        }
    }

    /// A second declaration in the same scope may give the size. If this is one, it gives the variable.
    pub(super) fn redeclare(&mut self, name: &Token, sized: &Type) -> Result<Option<Expression>> {
        let scope = self.scopes.len() - 1;
        let Some(Symbol::Variable { pointer, member: None, ty: Type::Array(earlier, None), writable }) =
            self.scopes[scope].get(&name.text).cloned()
        else {
            return Ok(None);
        };
        let Type::Array(element, Some(length)) = sized else { return Ok(None) };
        if *element != earlier {
            return Ok(None);
        }
        self.grow(&pointer, element, *length)?;
        if self.stored_type(&pointer).copied() != Some(self.intern(sized)) {
            return name.refuse(format!("`{name}` has already been indexed past this size"));
        }
        let symbol = Symbol::Variable { pointer: pointer.clone(), member: None, ty: sized.clone(), writable };
        self.scopes[scope].insert(name.text.clone(), symbol);
        Ok(Some(pointer))
    }
}
