//! Types. Values have naga's, so two types are the same if their handles are.

use std::num::NonZeroU32;

use naga::{ArraySize, Handle, Scalar, ScalarKind, StructMember, TypeInner, VectorSize};
use regscope_ir::Result;
use regscope_ir::limits::{NESTING, too_deep};
use rspirv::spirv::{Decoration, Op, StorageClass};
use rustc_hash::FxHashMap;

use super::Builder;
use crate::parsed::{MemberLayout, MemberLayouts};
use crate::spirv::Id;

pub type Type = Handle<naga::Type>;

/// What the id of a type stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum Declared {
    Void,
    Value(Type),
    /// A pointer to such a value. Where it points is the variable's to say.
    Pointer(Type),
}

#[derive(Clone, Copy)]
struct Measure {
    /// The number of scalars in it. It saturates.
    scalars: u32,
    depth: usize,
}

#[derive(Default)]
pub struct Types {
    declared: FxHashMap<Id, Declared>,
    /// Of arrays and structs.
    measures: FxHashMap<Type, Measure>,
    /// The ids of structs, which their members' annotations name.
    struct_ids: FxHashMap<Type, Id>,
    pub layouts: MemberLayouts,
}

const PHYSICAL_POINTERS: &str = "physical pointers (`buffer_reference`, or `vk::BufferPointer`) are not \
    supported; bind the memory as a storage buffer instead";

fn vector_size(len: u32) -> Option<VectorSize> {
    [VectorSize::Bi, VectorSize::Tri, VectorSize::Quad].into_iter().find(|&size| size as u32 == len)
}

impl Builder<'_> {
    /// False if the instruction declares no type that is known.
    pub(super) fn declare_type(&mut self, op: Op, words: &[u32]) -> Result<bool> {
        let declared = match (op, words) {
            // A function's own instructions say the same.
            (Op::TypeFunction, _) => return Ok(true),
            (Op::TypeVoid, _) => Declared::Void,
            (Op::TypePointer | Op::TypeForwardPointer, &[_, class, ..])
                if class == StorageClass::PhysicalStorageBuffer as u32 =>
            {
                return self.refuse(PHYSICAL_POINTERS);
            }
            (Op::TypePointer, &[_, _, pointee]) => Declared::Pointer(self.value_type(pointee)?),
            (Op::TypeSampledImage, &[_, image]) => Declared::Value(self.value_type(image)?),
            (Op::TypeStruct, &[id, ref members @ ..]) => Declared::Value(self.structure(id, members)?),
            (Op::TypeArray | Op::TypeRuntimeArray, &[id, element, ref len @ ..]) => {
                Declared::Value(self.array(id, element, len.first().copied())?)
            }
            _ => match self.simple_type(op, words)? {
                Some(inner) => Declared::Value(self.intern(inner)),
                None => return Ok(false),
            },
        };
        self.types.declared.insert(words[0], declared);
        Ok(true)
    }

    fn simple_type(&self, op: Op, words: &[u32]) -> Result<Option<TypeInner>> {
        let number = |kind, bits: u32| match bits {
            8 | 16 | 32 | 64 => Ok(TypeInner::Scalar(Scalar { kind, width: (bits / 8) as u8 })),
            _ => self.refuse(format!("{bits}-bit types are not supported")),
        };
        Ok(Some(match (op, words) {
            (Op::TypeBool, _) => TypeInner::Scalar(Scalar::BOOL),
            (Op::TypeInt, &[_, bits, 0]) => number(ScalarKind::Uint, bits)?,
            (Op::TypeInt, &[_, bits, _]) => number(ScalarKind::Sint, bits)?,
            (Op::TypeFloat, &[_, bits, ..]) => number(ScalarKind::Float, bits)?,
            (Op::TypeVector | Op::TypeMatrix, &[_, part, len]) => {
                let Some(size) = vector_size(len) else {
                    return self.refuse("a vector has 2 to 4 components, and a matrix 2 to 4 columns");
                };
                match (op, self.inner(self.value_type(part)?)) {
                    (Op::TypeVector, &TypeInner::Scalar(scalar)) => TypeInner::Vector { size, scalar },
                    (Op::TypeVector, _) => return self.misfit(part, "a scalar type"),
                    (_, &TypeInner::Vector { size: rows, scalar }) if scalar.kind == ScalarKind::Float => {
                        TypeInner::Matrix { columns: size, rows, scalar }
                    }
                    _ => return self.misfit(part, "a vector of floats"),
                }
            }
            (Op::TypeImage, _) => self.image_type(words)?,
            (Op::TypeSampler, _) => TypeInner::Sampler { comparison: false },
            _ => return Ok(None),
        }))
    }

    fn array(&mut self, id: Id, element: Id, len: Option<Id>) -> Result<Type> {
        let base = self.value_type(element)?;
        let (size, len) = match len {
            None => (ArraySize::Dynamic, 0),
            Some(id) => match self.known_integer(id).and_then(NonZeroU32::new) {
                Some(len) => (ArraySize::Constant(len), len.get()),
                None => return self.misfit(id, "a positive constant"),
            },
        };
        let Measure { scalars, depth } = self.measure(base);
        let stride = self.annotations.number((id, None), Decoration::ArrayStride);
        let stride = stride.unwrap_or(scalars.saturating_mul(4));
        let ty = self.intern(TypeInner::Array { base, size, stride });
        self.measured(ty, Measure { scalars: scalars.saturating_mul(len), depth: depth + 1 })
    }

    fn structure(&mut self, id: Id, member_types: &[Id]) -> Result<Type> {
        let (mut members, mut whole) = (Vec::new(), Measure { scalars: 0, depth: 1 });
        for (&member_type, index) in member_types.iter().zip(0..) {
            let (ty, target) = (self.value_type(member_type)?, (id, Some(index)));
            let offset = self.annotations.number(target, Decoration::Offset);
            let offset = offset.unwrap_or(whole.scalars.saturating_mul(4));
            members.push(StructMember { name: self.annotations.name(target), ty, binding: None, offset });
            let Measure { scalars, depth } = self.measure(ty);
            whole.scalars = whole.scalars.saturating_add(scalars);
            whole.depth = whole.depth.max(depth + 1);
        }
        // The name keeps naga from merging structs that differ only in their matrices' layout.
        let (name, inner) = (Some(id.to_string()), TypeInner::Struct { members, span: 0 });
        let ty = self.module.types.insert(naga::Type { name, inner }, self.naga_span());
        for index in 0..member_types.len() {
            let target = (id, Some(index as u32));
            let layout = MemberLayout {
                matrix_stride: self.annotations.number(target, Decoration::MatrixStride),
                is_row_major: self.annotations.has(target, Decoration::RowMajor),
            };
            self.types.layouts.insert((ty, index), layout);
        }
        self.types.struct_ids.insert(ty, id);
        self.measured(ty, whole)
    }

    fn measured(&mut self, ty: Type, measure: Measure) -> Result<Type> {
        if measure.depth > NESTING {
            return Err(too_deep(self.span));
        }
        self.types.measures.insert(ty, measure);
        Ok(ty)
    }

    fn measure(&self, ty: Type) -> Measure {
        let scalars = match (self.numbers(ty), self.matrix(ty)) {
            (Some((_, len)), _) => len,
            (_, Some((columns, rows))) => columns * rows,
            _ => 0,
        };
        self.types.measures.get(&ty).copied().unwrap_or(Measure { scalars, depth: 0 })
    }

    pub(super) fn scalar_count(&self, ty: Type) -> u32 {
        self.measure(ty).scalars
    }

    pub(super) fn declared(&self, id: Id) -> Result<Declared> {
        self.types
            .declared
            .get(&id)
            .map_or_else(|| self.misfit(id, "a type, declared before this"), |&ty| Ok(ty))
    }

    pub(super) fn value_type(&self, id: Id) -> Result<Type> {
        match self.declared(id)? {
            Declared::Value(ty) => Ok(ty),
            Declared::Void => self.misfit(id, "the type of a value"),
            Declared::Pointer(_) => self.refuse(
                "variable pointers are not supported; choose between indices or values instead of pointers",
            ),
        }
    }

    pub(super) fn intern(&mut self, inner: TypeInner) -> Type {
        self.module.types.insert(naga::Type { name: None, inner }, self.naga_span())
    }

    pub(super) fn inner(&self, ty: Type) -> &TypeInner {
        &self.module.types[ty].inner
    }

    /// A vector, or a scalar if `len` is 1.
    pub(super) fn vector_type(&mut self, scalar: Scalar, len: u32) -> Type {
        self.intern(
            vector_size(len).map_or(TypeInner::Scalar(scalar), |size| TypeInner::Vector { size, scalar }),
        )
    }

    /// The components of a scalar or a vector, and their number.
    pub(super) fn numbers(&self, ty: Type) -> Option<(Scalar, u32)> {
        match *self.inner(ty) {
            TypeInner::Scalar(scalar) => Some((scalar, 1)),
            TypeInner::Vector { size, scalar } => Some((scalar, size as u32)),
            _ => None,
        }
    }

    /// The columns and rows of a matrix.
    pub(super) fn matrix(&self, ty: Type) -> Option<(u32, u32)> {
        let &TypeInner::Matrix { columns, rows, .. } = self.inner(ty) else { return None };
        Some((columns as u32, rows as u32))
    }

    /// The number of members, elements, columns or components. A runtime array has none.
    pub(super) fn part_count(&self, ty: Type) -> u32 {
        match *self.inner(ty) {
            TypeInner::Vector { size, .. } | TypeInner::Matrix { columns: size, .. } => size as u32,
            TypeInner::Array { size: ArraySize::Constant(len), .. } => len.get(),
            TypeInner::Struct { ref members, .. } => members.len() as u32,
            _ => 0,
        }
    }

    /// Only a struct needs to know the index.
    pub(super) fn part_type(&mut self, ty: Type, index: Option<u32>) -> Option<Type> {
        match *self.inner(ty) {
            TypeInner::Vector { scalar, .. } => Some(self.vector_type(scalar, 1)),
            TypeInner::Matrix { rows, scalar, .. } => Some(self.vector_type(scalar, rows as u32)),
            TypeInner::Array { base, .. } => Some(base),
            TypeInner::Struct { ref members, .. } => Some(members.get(index? as usize)?.ty),
            _ => None,
        }
    }

    /// The type itself, or what its arrays hold.
    pub(super) fn element_type(&self, mut ty: Type) -> Type {
        while let &TypeInner::Array { base, .. } = self.inner(ty) {
            ty = base;
        }
        ty
    }

    pub(super) fn struct_id(&self, ty: Type) -> Option<Id> {
        self.types.struct_ids.get(&ty).copied()
    }

    /// Whether it is a texture or a sampler, or an array of them.
    pub(super) fn is_opaque(&self, ty: Type) -> bool {
        matches!(self.inner(self.element_type(ty)), TypeInner::Image { .. } | TypeInner::Sampler { .. })
    }
}
