//! Declarations outside functions: inputs, results, uniforms, buffers, constants and plain variables.

use naga::{AddressSpace, Expression, GlobalVariable, Handle, ShaderStage, StorageAccess};
use regscope_ir::Result;

use super::access::Place;
use super::types::Type;
use super::{Builder, Symbol, Value, predefined};
use crate::glsl::syntax::{Declaration, Declarator, InterfaceBlock, Qualifiers};
use crate::glsl::token::Token;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    Input,
    Output,
    Uniform,
    Buffer,
    Shared,
    Constant,
    Private,
}

impl Builder {
    pub(super) fn storage(&self, qualifiers: &Qualifiers) -> Storage {
        let varying = if self.stage == ShaderStage::Vertex { Storage::Output } else { Storage::Input };
        let named = |word: &Token| match &*word.text {
            "in" | "attribute" => Some(Storage::Input),
            "out" => Some(Storage::Output),
            "varying" => Some(varying),
            "uniform" => Some(Storage::Uniform),
            "buffer" => Some(Storage::Buffer),
            "shared" => Some(Storage::Shared),
            "const" => Some(Storage::Constant),
            _ => None,
        };
        // The last word decides, as in the `varying out` of older shaders.
        qualifiers.words.iter().rev().find_map(named).unwrap_or(Storage::Private)
    }

    pub(super) fn add_global(
        &mut self,
        name: Option<&str>,
        space: AddressSpace,
        ty: &Type,
    ) -> Handle<GlobalVariable> {
        let global = GlobalVariable {
            name: name.map(str::to_owned),
            space,
            binding: None,
            ty: self.variable_type(ty),
            init: None,
            memory_decorations: naga::MemoryDecorations::empty(),
        };
        let span = self.naga_span();
        self.module.global_variables.append(global, span)
    }

    pub(super) fn globals(&mut self, declaration: &Declaration) -> Result<()> {
        match self.storage(&declaration.qualifiers) {
            Storage::Buffer => declaration
                .ty
                .name
                .refuse("a buffer must be a block, such as `buffer Data { float items[]; };`"),
            storage => self.globals_as(storage, declaration, only_qualifies),
        }
    }

    /// Passes over the names that are `skipped`.
    pub(super) fn globals_as(
        &mut self,
        storage: Storage,
        declaration: &Declaration,
        skipped: fn(&Declarator) -> bool,
    ) -> Result<()> {
        let base = self.written_type(&declaration.ty)?;
        for declarator in declaration.declarators.iter().filter(|declarator| !skipped(declarator)) {
            let name = &declarator.name;
            let (ty, value) = self.typed_initializer(&base, declarator, storage == Storage::Constant)?;
            if let Some(Expression::GlobalVariable(global)) = self.redeclare(name, &ty)? {
                value.map_or(Ok(()), |value| self.initialize(global, storage, value))?;
                continue;
            }
            let constant = value
                .as_ref()
                .filter(|_| storage == Storage::Constant)
                .and_then(|value| self.constant(name, value));
            let symbol = match constant {
                Some(constant) => constant,
                None => {
                    let global = self.stored(Some(&name.text), &ty, storage, &declaration.qualifiers)?;
                    value.map_or(Ok(()), |value| self.initialize(global, storage, value))?;
                    symbol(global, None, ty, storage)
                }
            };
            self.declare(name, symbol)?;
        }
        Ok(())
    }

    pub(super) fn stored(
        &mut self,
        name: Option<&str>,
        ty: &Type,
        storage: Storage,
        qualifiers: &Qualifiers,
    ) -> Result<Handle<GlobalVariable>> {
        let space = match storage {
            Storage::Uniform if ty.is_opaque() => AddressSpace::Handle,
            Storage::Uniform => AddressSpace::Uniform,
            _ if ty.measure().has_textures => {
                return self.refuse(format!("a `{ty}` must be a uniform or a parameter"));
            }
            Storage::Buffer if qualifiers.has("readonly") => {
                AddressSpace::Storage { access: StorageAccess::LOAD }
            }
            Storage::Buffer => AddressSpace::Storage { access: StorageAccess::LOAD | StorageAccess::STORE },
            Storage::Shared => {
                self.require_stage(ShaderStage::Compute, "shared").map(|()| AddressSpace::WorkGroup)?
            }
            _ => AddressSpace::Private,
        };
        let global = self.add_global(name, space, ty);
        if storage == Storage::Buffer
            && let Some(binding) = qualifiers.layout_value("binding")
        {
            let group =
                qualifiers.layout_value("set").map_or(Ok(0), |set| self.constant_integer(set))? as u32;
            let binding = self.constant_integer(binding)? as u32;
            self.module.global_variables[global].binding = Some(naga::ResourceBinding { group, binding });
        }
        if matches!(storage, Storage::Input | Storage::Output) {
            self.connect(global, storage == Storage::Output, qualifiers)?;
        }
        Ok(global)
    }

    fn initialize(&mut self, global: Handle<GlobalVariable>, storage: Storage, value: Value) -> Result<()> {
        match (storage, self.hoist(&value)) {
            (Storage::Input | Storage::Buffer | Storage::Shared, _) => {
                return self.refuse("this cannot be given a value here");
            }
            (Storage::Uniform, None) => return self.refuse("a uniform's default must be constant"),
            (_, None) => {
                let place = Place::whole(self.append(Expression::GlobalVariable(global)), value.ty.clone());
                self.store(&place, value)?;
            }
            (_, constant) => self.module.global_variables[global].init = constant,
        }
        Ok(())
    }

    pub(super) fn interface_block(&mut self, block: &InterfaceBlock) -> Result<()> {
        let InterfaceBlock { qualifiers, name, members, instance } = block;
        let storage = self.storage(qualifiers);
        self.span = name.span;
        match (storage, instance) {
            (Storage::Input | Storage::Output, None) => {
                return members
                    .iter()
                    .try_for_each(|member| self.globals_as(storage, member, only_qualifies));
            }
            (Storage::Input | Storage::Output | Storage::Uniform | Storage::Buffer, _) => {}
            _ => return self.refuse("a block must be `uniform`, `buffer`, `in` or `out`"),
        }
        let mut ty = self.structure(name, members, storage == Storage::Buffer)?;
        if storage == Storage::Buffer {
            ty = self.lay_out_buffer(block, &ty)?;
        }
        if let Some(instance) = instance {
            let ty = self.declared_type(&ty, instance)?;
            self.require_inner_sizes(&instance.name, &ty)?;
            let global = self.stored(Some(&instance.name.text), &ty, storage, qualifiers)?;
            return self.declare(&instance.name, symbol(global, None, ty, storage));
        }
        if ty.measure().has_textures {
            return self.refuse("a block cannot hold textures");
        }
        let global = self.stored(None, &ty, storage, qualifiers)?;
        for (index, declarator) in (0..).zip(members.iter().flat_map(|member| &member.declarators)) {
            self.declare(&declarator.name, symbol(global, Some(index), ty.part(index), storage))?;
        }
        Ok(())
    }
}

fn symbol(global: Handle<GlobalVariable>, member: Option<u32>, ty: Type, storage: Storage) -> Symbol {
    let pointer = Expression::GlobalVariable(global);
    if ty.is_opaque() {
        return Symbol::Value(pointer, ty);
    }
    let writable = !matches!(storage, Storage::Input | Storage::Uniform | Storage::Constant);
    Symbol::Variable { pointer, member, ty, writable }
}

/// Declaring a built-in variable again changes nothing that matters here, unless it sets an array's size.
fn only_qualifies(declarator: &Declarator) -> bool {
    predefined::is_built_in(&declarator.name.text) && declarator.sizes.iter().all(Option::is_none)
}
