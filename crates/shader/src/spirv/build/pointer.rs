//! Variables, and pointers into them.
//!
//! naga cannot keep a pointer in a variable. So a pointer is remembered as its variable and its indices,
//! and is put together again where it is used outside its block.

use naga::{
    AddressSpace, Expression, GlobalVariable, Handle, LocalVariable, Scalar, Statement, StorageAccess,
};
use regscope_ir::Result;
use rspirv::spirv::{Decoration, Op, StorageClass};

use super::emit::Class;
use super::types::{Declared, Type};
use super::{Builder, Definition, Value};
use crate::spirv::Id;

#[derive(Clone)]
pub struct Pointer {
    /// A variable or a parameter.
    root: Expression,
    path: Vec<Step>,
    /// The expression that an access chain made for it.
    handle: Option<Handle<Expression>>,
    /// What it points to.
    pub ty: Type,
}

#[derive(Clone, Copy)]
enum Step {
    Known(u32),
    Computed(Value),
}

impl Pointer {
    pub fn to(root: Expression, ty: Type) -> Pointer {
        Pointer { root, path: Vec::new(), handle: None, ty }
    }
}

impl Builder<'_> {
    fn pointee(&self, type_id: Id) -> Result<Type> {
        match self.declared(type_id)? {
            Declared::Pointer(ty) => Ok(ty),
            _ => self.misfit(type_id, "a pointer type"),
        }
    }

    pub(super) fn add_global(
        &mut self,
        name: Option<String>,
        space: AddressSpace,
        ty: Type,
    ) -> Handle<GlobalVariable> {
        let memory_decorations = naga::MemoryDecorations::empty();
        let global = GlobalVariable { name, space, binding: None, ty, init: None, memory_decorations };
        self.module.global_variables.append(global, self.naga_span())
    }

    pub(super) fn global_variable(&mut self, words: &[u32]) -> Result<()> {
        let (ty, id, class) = (self.pointee(words[0])?, words[1], StorageClass::from_u32(words[2]));
        let block = self.struct_id(self.element_type(ty));
        // Vulkan 1.0 declares a buffer as a uniform with a `BufferBlock`.
        let is_buffer =
            block.is_some_and(|block| self.annotations.has((block, None), Decoration::BufferBlock));
        let space = match class {
            Some(StorageClass::Input | StorageClass::Output | StorageClass::Private) => AddressSpace::Private,
            Some(StorageClass::Workgroup) => AddressSpace::WorkGroup,
            Some(StorageClass::PushConstant) => AddressSpace::Immediate,
            Some(StorageClass::UniformConstant) if self.is_opaque(ty) => AddressSpace::Handle,
            Some(StorageClass::Uniform | StorageClass::UniformConstant) if !is_buffer => {
                AddressSpace::Uniform
            }
            Some(StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::AtomicCounter) => {
                let writes =
                    if self.is_read_only(id, ty) { StorageAccess::empty() } else { StorageAccess::STORE };
                AddressSpace::Storage { access: StorageAccess::LOAD | writes }
            }
            Some(class) => return self.refuse(format!("variables in `{class:?}` are not supported here")),
            None => return self.refuse("this is no storage class"),
        };
        if space == AddressSpace::WorkGroup
            && block.is_some_and(|block| self.annotations.has((block, None), Decoration::Block))
        {
            let is_shared = |(_, other): (_, &GlobalVariable)| other.space == space;
            if self.module.global_variables.iter().any(is_shared) {
                return self.refuse("workgroup blocks that share their memory are not supported");
            }
        }
        let global = self.add_global(self.annotations.name((id, None)), space, ty);
        // Counters share a binding, each at an offset of its own.
        if class != Some(StorageClass::AtomicCounter) {
            let number = |decoration| self.annotations.number((id, None), decoration);
            let group = number(Decoration::DescriptorSet).unwrap_or(0);
            self.module.global_variables[global].binding =
                number(Decoration::Binding).map(|binding| naga::ResourceBinding { group, binding });
        }
        if let Some(&initial) = words.get(3) {
            self.module.global_variables[global].init = Some(self.constant_of(initial, ty)?);
        }
        if let Some(class @ (StorageClass::Input | StorageClass::Output)) = class {
            self.interface.note(id, global, class == StorageClass::Output);
        }
        self.globals.insert(id, Definition::Pointer(Pointer::to(Expression::GlobalVariable(global), ty)));
        Ok(())
    }

    /// A buffer is, if the variable or every member of its block says so.
    fn is_read_only(&self, variable: Id, ty: Type) -> bool {
        let block = self.element_type(ty);
        let says = |target| self.annotations.has(target, Decoration::NonWritable);
        let members_say = |id| (0..self.part_count(block)).all(|member| says((id, Some(member))));
        says((variable, None)) || self.struct_id(block).is_some_and(members_say)
    }

    /// The instructions that give a pointer, a texture or a sampler.
    pub(super) fn pointer_result(
        &mut self,
        op: Op,
        type_id: Id,
        id: Id,
        operands: &[u32],
    ) -> Result<Option<Definition>> {
        let pointer = match (op, operands, self.declared(type_id)?) {
            (Op::Variable, [_, initial @ ..], _) => {
                let ty = self.pointee(type_id)?;
                let init = match *initial {
                    [initial] => self.constant_of(initial, ty).and_then(|_| self.value(initial)).map(Some)?,
                    _ => None,
                };
                let (name, span) = (self.annotations.name((id, None)), self.naga_span());
                let variable = LocalVariable { name, ty, init: init.map(|value| value.handle) };
                let variable = self.frame.function.local_variables.append(variable, span);
                Pointer::to(Expression::LocalVariable(variable), ty)
            }
            (Op::AccessChain | Op::InBoundsAccessChain, [base, indices @ ..], _) => {
                let pointer = self.access_chain(*base, indices)?;
                if pointer.ty != self.pointee(type_id)? {
                    return self.wrong_result_type(type_id);
                }
                pointer
            }
            (Op::ImageTexelPointer, &[image, coordinate, sample], _) => {
                return Ok(Some(Definition::Texel { image, coordinate, sample }));
            }
            (Op::CopyObject, &[source], Declared::Pointer(_)) => return self.definition(source).map(Some),
            (
                Op::Load | Op::CopyObject | Op::SampledImage | Op::Image,
                &[source, ..],
                Declared::Value(ty),
            ) if self.is_opaque(ty) => self.pointer(source)?,
            _ => return Ok(None),
        };
        Ok(Some(Definition::Pointer(pointer)))
    }

    pub(super) fn pointer(&self, id: Id) -> Result<Pointer> {
        match self.definition(id)? {
            Definition::Pointer(pointer) => Ok(pointer),
            _ => self.misfit(id, "a pointer to a variable"),
        }
    }

    fn access_chain(&mut self, base: Id, indices: &[Id]) -> Result<Pointer> {
        let mut pointer = self.pointer(base)?;
        let known = pointer.path.len();
        for &index in indices {
            let constant = self.known_integer(index);
            let Some(ty) = self.part_type(pointer.ty, constant) else {
                return self.refuse(format!("`{}` picks no member or element", self.spelling(index)));
            };
            pointer.ty = ty;
            pointer.path.push(match constant {
                Some(index) => Step::Known(index),
                None => Step::Computed(self.sized(index, Class::Integer, 1)?),
            });
        }
        let handle = match pointer.handle.filter(|&handle| self.frame.scopes.sees(handle)) {
            Some(base) => self.follow(base, &pointer.path[known..]),
            None => self.address(&Pointer { handle: None, ..pointer.clone() }),
        };
        Ok(Pointer { handle: Some(handle), ..pointer })
    }

    fn follow(&mut self, mut base: Handle<Expression>, path: &[Step]) -> Handle<Expression> {
        for &step in path {
            let expression = match step {
                Step::Known(index) => Expression::AccessIndex { base, index },
                Step::Computed(index) => Expression::Access { base, index: self.reach(index).handle },
            };
            base = self.append(expression);
        }
        base
    }

    /// The pointer, as the block being built can use it.
    pub(super) fn address(&mut self, pointer: &Pointer) -> Handle<Expression> {
        if let Some(handle) = pointer.handle.filter(|&handle| self.frame.scopes.sees(handle)) {
            return handle;
        }
        if let Expression::GlobalVariable(global) = pointer.root {
            let member =
                if let Some(&Step::Known(index)) = pointer.path.first() { Some(index) } else { None };
            self.interface.note_use(global, member);
        }
        let root = self.append(pointer.root.clone());
        self.follow(root, &pointer.path)
    }

    /// That of a pointer to a `ty`.
    pub(super) fn address_of(&mut self, id: Id, ty: Type) -> Result<Handle<Expression>> {
        let pointer = self.pointer(id)?;
        if pointer.ty != ty {
            return self.refuse(format!("`{}` points to the wrong type here", self.spelling(id)));
        }
        Ok(self.address(&pointer))
    }

    pub(super) fn load(&mut self, id: Id) -> Result<Value> {
        let source = self.pointer(id)?;
        let pointer = self.address(&source);
        Ok(self.emit(Expression::Load { pointer }, source.ty))
    }

    pub(super) fn store(&mut self, id: Id, value: Value) -> Result<()> {
        let pointer = self.address_of(id, value.ty)?;
        self.push(Statement::Store { pointer, value: value.handle });
        Ok(())
    }

    pub(super) fn array_length(&mut self, block: Id, index: u32) -> Result<Value> {
        let pointer = self.pointer(block)?;
        let array = self.part_type(pointer.ty, Some(index));
        if array.is_none_or(|array| self.element_type(array) == array || self.part_count(array) > 0) {
            return self.misfit(block, "a pointer to a block that has a runtime array at that index");
        }
        let base = self.address(&pointer);
        let (array, ty) =
            (self.append(Expression::AccessIndex { base, index }), self.vector_type(Scalar::U32, 1));
        Ok(self.emit(Expression::ArrayLength(array), ty))
    }
}
