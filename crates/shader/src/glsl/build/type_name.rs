//! From types as they are written to types: structures, array sizes and the limits on both.

use std::collections::BTreeSet;
use std::rc::Rc;

use naga::{Handle, TypeInner};
use regscope_ir::limits::NESTING;
use regscope_ir::{Error, Result};

use super::open_array::OPEN_ARRAY_LENGTH;
use super::types::{Measure, Structure, Type, UINT};
use super::{Builder, Symbol};
use crate::glsl::syntax::{Declaration, Declarator, Expr, TypeName};
use crate::glsl::token::Token;

const TYPE_BYTES_LIMIT: u64 = 1 << 28;
/// Each texture in a parameter becomes a parameter of its own.
const TEXTURED_BYTES_LIMIT: u64 = 1 << 16;

impl Builder {
    pub(super) fn intern(&mut self, ty: &Type) -> Handle<naga::Type> {
        ty.intern(&mut self.module.types)
    }

    pub(super) fn type_named(&self, name: &str) -> Option<Type> {
        match self.symbol(name) {
            Some(Symbol::Type(ty)) => Some(ty.clone()),
            _ => Type::named(name),
        }
    }

    /// Also declares the structure that is defined here.
    pub(super) fn written_type(&mut self, written: &TypeName) -> Result<Type> {
        let name = &written.name;
        let base = match &written.members {
            Some(members) => {
                let ty = self.structure(name, members, false)?;
                if !name.is("struct") {
                    self.declare(name, Symbol::Type(ty.clone()))?;
                }
                ty
            }
            None => {
                if name.text.starts_with("gl_") {
                    self.predefine(name)?;
                }
                self.type_named(&name.text).ok_or_else(|| self.unknown(name, "a type", ""))?
            }
        };
        self.at(name.span, |builder| builder.arrayed(base, &written.sizes))
    }

    pub(super) fn declared_type(&mut self, base: &Type, declarator: &Declarator) -> Result<Type> {
        if *base == Type::Void {
            return declarator.name.refuse(format!("`{}` cannot be `void`", declarator.name));
        }
        self.at(declarator.name.span, |builder| builder.arrayed(base.clone(), &declarator.sizes))
    }

    pub(super) fn arrayed(&mut self, mut ty: Type, sizes: &[Option<Expr>]) -> Result<Type> {
        for size in sizes.iter().rev() {
            let length = size.as_ref().map(|size| self.array_length(size)).transpose()?;
            ty = self.array_of(ty, length)?;
        }
        Ok(ty)
    }

    pub(super) fn array_of(&self, element: Type, length: Option<u32>) -> Result<Type> {
        if element == Type::Void {
            return self.refuse("an array cannot hold `void`");
        }
        let ty = Type::Array(Rc::new(element), length);
        self.within_limits(ty.measure())?;
        Ok(ty)
    }

    fn array_length(&mut self, size: &Expr) -> Result<u32> {
        let length = u32::try_from(self.constant_integer(size)?).ok().filter(|&length| length > 0);
        length.ok_or_else(|| Error::at(size.span, "an array needs at least one element"))
    }

    pub(super) fn within_limits(&self, measure: Measure) -> Result<()> {
        if measure.bytes > TYPE_BYTES_LIMIT {
            return self.refuse(format!("this type takes more than {} MiB", TYPE_BYTES_LIMIT >> 20));
        }
        if measure.has_textures && measure.bytes > TEXTURED_BYTES_LIMIT {
            return self
                .refuse(format!("a type with textures may take at most {} KiB", TEXTURED_BYTES_LIMIT >> 10));
        }
        if measure.depth > NESTING {
            return self.refuse(format!("this type is nested more than {NESTING} deep"));
        }
        Ok(())
    }

    pub(super) fn structure(
        &mut self,
        name: &Token,
        declarations: &[Declaration],
        is_buffer: bool,
    ) -> Result<Type> {
        let mut measure = Measure { bytes: 0, depth: 0, has_textures: false };
        let (mut members, mut placed, mut names) = (Vec::new(), Vec::new(), BTreeSet::new());
        for declaration in declarations {
            let base = self.written_type(&declaration.ty)?;
            for declarator in &declaration.declarators {
                let member = &declarator.name;
                let ty = match self.declared_type(&base, declarator)? {
                    Type::Array(element, None) if !is_buffer => Type::Array(element, Some(OPEN_ARRAY_LENGTH)),
                    ty => ty,
                };
                self.require_inner_sizes(member, &ty)?;
                if !names.insert(&member.text) {
                    return member.refuse(format!("`{name}` already has a member `{member}`"));
                }
                let part = ty.measure();
                let offset = measure.bytes;
                measure = Measure {
                    bytes: offset + part.bytes,

                    depth: measure.depth.max(part.depth + 1),
                    has_textures: measure.has_textures || part.has_textures,
                };
                self.at(member.span, |builder| builder.within_limits(measure))?;
                // A texture is a global of its own. An unread word keeps its place among the members.
                let stored = self.intern(&if ty.is_opaque() { UINT } else { ty.clone() });
                let name = Some(member.to_string());
                placed.push(naga::StructMember { name, ty: stored, binding: None, offset: offset as u32 });
                members.push((member.text.clone(), ty));
            }
        }
        if members.is_empty() {
            return name.refuse(format!("`{name}` has no members"));
        }

        let inner = TypeInner::Struct { members: placed, span: measure.bytes as u32 };
        let span = self.at(name.span, |builder| builder.naga_span());
        let handle = self.module.types.insert(naga::Type { name: Some(name.to_string()), inner }, span);
        Ok(Type::Struct(Rc::new(Structure { name: name.text.clone(), members, measure, handle })))
    }
}
