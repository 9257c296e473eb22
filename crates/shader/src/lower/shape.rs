//! Types, as far as scalar code cares: how a value divides into 32-bit words.

use std::rc::Rc;

use naga::{ArraySize, Handle, ImageClass, ImageDimension, Scalar, ScalarKind, TypeInner};
use regscope_ir::limits::NESTING;
use regscope_ir::{Result, Type, UNIFORM_STRIDE};
use rustc_hash::FxHashSet;

use super::Lowering;
use super::names::{identifier, joined};
use crate::parsed::MemberLayout;

/// The buffers of one binding lie this many words apart.
const BINDING_STRIDE: u32 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Float,
    Signed,
    Unsigned,
    /// 1 or 0.
    Bool,
}

impl Kind {
    pub fn ty(self) -> Type {
        if self == Kind::Float { Type::F32 } else { Type::I32 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Series {
    Vector,
    /// Its elements are the columns.
    Matrix,
    Array,
}

#[derive(Debug)]
pub struct Member {
    pub name: String,
    pub shape: Rc<Shape>,
    /// In a buffer, in words.
    pub offset: u32,
    /// The number of words that the members before it hold.
    pub start: u32,
}

#[derive(Debug)]
pub enum Form {
    Scalar(Kind),
    /// `stride` is the distance in a buffer, in words. An array without a fixed size has length 0.
    Series {
        series: Series,
        element: Rc<Shape>,
        len: u32,
        stride: u32,
    },
    Struct(Vec<Member>),
    Image {
        dimension: ImageDimension,
        kind: Kind,
        channels: usize,
        is_storage: bool,
    },
    Sampler,
}

#[derive(Debug)]
pub struct Shape {
    pub form: Form,
    /// The number of scalars in it. It saturates.
    pub words: u32,
    depth: usize,
    /// The most indices on the way to a scalar.
    indices: u32,
    /// The length of the longest array in it.
    longest: u32,
}

impl Shape {
    fn new(form: Form) -> Rc<Shape> {
        let (words, depth) = match &form {
            Form::Scalar(_) => (1, 0),
            Form::Series { element, len, .. } => (element.words.saturating_mul(*len), element.depth + 1),
            Form::Struct(members) => members.iter().fold((0u32, 0), |(words, depth), member| {
                (words.saturating_add(member.shape.words), depth.max(member.shape.depth + 1))
            }),
            Form::Image { .. } | Form::Sampler => (0, 0),
        };
        let (indices, longest) = match &form {
            Form::Series { series: Series::Array | Series::Matrix, element, len, .. } => {
                (element.indices + 1, element.longest.max(*len))
            }
            Form::Struct(members) => members.iter().fold((0, 0), |(indices, longest), member| {
                (member.shape.indices.max(indices), member.shape.longest.max(longest))
            }),
            _ => (0, 0),
        };
        Rc::new(Shape { form, words, depth, indices, longest })
    }

    /// A vector, or a scalar if `len` is 1.
    pub fn vector(kind: Kind, len: usize) -> Rc<Shape> {
        let element = Shape::new(Form::Scalar(kind));
        match len as u32 {
            1 => element,
            len => Shape::new(Form::Series { series: Series::Vector, element, len, stride: 1 }),
        }
    }

    pub fn matrix(columns: usize, rows: usize) -> Rc<Shape> {
        let (element, stride) = (Shape::vector(Kind::Float, rows), rows.next_power_of_two() as u32);
        Shape::new(Form::Series { series: Series::Matrix, element, len: columns as u32, stride })
    }

    /// A struct from each member's name, shape and offset.
    pub fn structure(members: impl IntoIterator<Item = (String, Rc<Shape>, u32)>) -> Rc<Shape> {
        let mut next = 0u32;
        let member = |(name, shape, offset): (String, Rc<Shape>, u32)| {
            let start = next;
            next = next.saturating_add(shape.words);
            Member { name, shape, offset, start }
        };
        Shape::new(Form::Struct(members.into_iter().map(member).collect()))
    }

    /// The same matrix, or array of matrices, with the strides that a member of a buffer gives it.
    fn with_matrices(self: &Rc<Self>, layout: MemberLayout) -> Rc<Shape> {
        match self.form {
            Form::Series { series: Series::Array, ref element, len, stride } => Shape::new(Form::Series {
                series: Series::Array,
                element: element.with_matrices(layout),
                len,
                stride,
            }),
            Form::Series { series: Series::Matrix, ref element, len: columns, .. } => {
                let rows = element.words;
                let natural = if layout.is_row_major { columns } else { rows }.next_power_of_two();
                let major = layout.matrix_stride.map_or(natural, |bytes| bytes.div_ceil(4));
                let (across, down) = if layout.is_row_major { (1, major) } else { (major, 1) };
                let entry = element.part(0).0;
                let column = Shape::new(Form::Series {
                    series: Series::Vector,
                    element: entry,
                    len: rows,
                    stride: down,
                });
                Shape::new(Form::Series {
                    series: Series::Matrix,
                    element: column,
                    len: columns,
                    stride: across,
                })
            }
            _ => self.clone(),
        }
    }

    /// In GLSL and SPIR-V each element of an array of blocks is a buffer of its own, and may end in an
    /// array of any length. This sets them apart, and gives the words that they span.
    pub fn as_bindings(self: &Rc<Self>) -> (Rc<Shape>, u32) {
        let Form::Series { series: Series::Array, ref element, len, stride } = self.form else {
            return (self.clone(), BINDING_STRIDE);
        };
        let (element, words) = element.as_bindings();
        let stride = stride.max(words);
        (Shape::new(Form::Series { series: Series::Array, element, len, stride }), stride.saturating_mul(len))
    }

    /// Whether it is a vector whose components are neighbours in memory. A row-major matrix's columns are not.
    pub fn is_dense_vector(&self) -> bool {
        matches!(self.form, Form::Series { series: Series::Vector, stride: 1, .. })
    }

    /// Whether it is an array whose index cannot be part of a uniform's position, in which each index
    /// counts [`UNIFORM_STRIDE`] times as much as the next. Its elements are then told apart by name.
    pub fn overflows_position(&self) -> bool {
        let Form::Series { series: Series::Array, ref element, len, .. } = self.form else { return false };
        let step = u64::from(UNIFORM_STRIDE).saturating_pow(element.indices);
        let is_too_deep = step.saturating_mul(len.into()) > 1 << 32 || element.indices > 3;
        self.words > 0 && (element.longest > UNIFORM_STRIDE || is_too_deep)
    }

    /// The kind of a scalar, vector or matrix.
    pub fn kind(&self) -> Kind {
        match &self.form {
            Form::Scalar(kind) => *kind,
            Form::Series { element, .. } => element.kind(),
            _ => Kind::Unsigned,
        }
    }

    pub fn series(&self) -> Option<Series> {
        if let Form::Series { series, .. } = self.form { Some(series) } else { None }
    }

    /// The number of its members or elements.
    pub fn part_count(&self) -> u32 {
        match &self.form {
            Form::Series { len, .. } => *len,
            Form::Struct(members) => members.len() as u32,
            _ => 0,
        }
    }

    /// A member or element, and the number of words before it.
    pub fn part(self: &Rc<Self>, index: u32) -> (Rc<Shape>, u32) {
        match &self.form {
            Form::Series { element, .. } => (element.clone(), element.words.wrapping_mul(index)),
            Form::Struct(members) => (members[index as usize].shape.clone(), members[index as usize].start),
            _ => (self.clone(), 0),
        }
    }

    /// `v.x`, `s.member`, and `a.2` for an element or a column.
    pub fn part_name(&self, stem: &str, index: u32) -> String {
        match &self.form {
            Form::Series { series: Series::Vector, .. } => {
                joined(stem, ["x", "y", "z", "w"][index as usize % 4])
            }
            Form::Struct(members) => joined(stem, &members[index as usize].name),
            _ if self.overflows_position() => joined(stem, &format!("_{index}")),
            _ => joined(stem, &index.to_string()),
        }
    }

    /// The name and kind of each word.
    pub fn components(self: &Rc<Self>, stem: &str) -> Vec<(String, Kind)> {
        if let Form::Scalar(kind) = self.form {
            return vec![(stem.to_owned(), kind)];
        }
        let parts = (0..self.part_count()).take_while(|_| self.words > 0);
        parts.flat_map(|index| self.part(index).0.components(&self.part_name(stem, index))).collect()
    }
}

impl Lowering<'_> {
    pub(super) fn kind(&self, scalar: Scalar) -> Result<Kind> {
        match (scalar.kind, scalar.width) {
            (ScalarKind::Bool, _) => Ok(Kind::Bool),
            (ScalarKind::Float, 4) => Ok(Kind::Float),
            (ScalarKind::Sint, 4) => Ok(Kind::Signed),
            (ScalarKind::Uint, 4) => Ok(Kind::Unsigned),
            (kind, bytes) => {
                let letter =
                    [(ScalarKind::Sint, 'i'), (ScalarKind::Uint, 'u')].iter().find(|pair| pair.0 == kind);
                let (letter, bits) = (letter.map_or('f', |pair| pair.1), bytes * 8);
                self.code.unsupported(&format!("{bits}-bit types such as `{letter}{bits}`"))
            }
        }
    }

    pub(super) fn shape(&mut self, ty: Handle<naga::Type>) -> Result<Rc<Shape>> {
        if let Some(shape) = self.shapes.get(&ty) {
            return Ok(shape.clone());
        }
        let shape = self.nested(|lowering| lowering.new_shape(ty))?;
        if shape.depth > NESTING {
            return Err(self.code.too_deep());
        }
        self.shapes.insert(ty, shape.clone());
        Ok(shape)
    }

    fn new_shape(&mut self, ty: Handle<naga::Type>) -> Result<Rc<Shape>> {
        Ok(match self.module.types[ty].inner {
            TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => Shape::vector(self.kind(scalar)?, 1),
            TypeInner::Vector { size, scalar } => Shape::vector(self.kind(scalar)?, size as usize),
            TypeInner::Matrix { columns, rows, scalar } => {
                self.kind(scalar)?;
                Shape::matrix(columns as usize, rows as usize)
            }
            TypeInner::Array { base, size, stride } => self.array_shape(base, size, stride.div_ceil(4))?,
            TypeInner::BindingArray { base, size } => self.array_shape(base, size, BINDING_STRIDE)?,
            TypeInner::Struct { ref members, .. } => {
                let (mut parts, mut taken) = (Vec::new(), FxHashSet::default());
                for (index, member) in members.iter().enumerate() {
                    // Names tell the parts of a variable apart, and SPIR-V's need not be unique.
                    let mut name = identifier(&member.name)
                        .map_or_else(|| format!("m{index}"), |name| name.replace('.', "_"));
                    while !taken.insert(name.clone()) {
                        name = format!("{name}_{index}");
                    }
                    let layout = self.parsed.layouts.get(&(ty, index)).copied().unwrap_or_default();
                    let mut shape = self.shape(member.ty)?;
                    if layout.is_row_major || layout.matrix_stride.is_some() {
                        self.code.spend(shape.depth)?;
                        shape = shape.with_matrices(layout);
                    }
                    parts.push((name, shape, member.offset / 4));
                }
                Shape::structure(parts)
            }
            TypeInner::Image { dim, class, .. } => {
                let scalar = match class {
                    ImageClass::Sampled { kind, .. } => Scalar { kind, width: 4 },
                    ImageClass::Storage { format, .. } => format.into(),
                    ImageClass::Depth { .. } | ImageClass::External => Scalar::F32,
                };
                let is_storage = matches!(class, ImageClass::Storage { .. });
                let channels = if class.is_depth() { 1 } else { 4 };
                Shape::new(Form::Image { dimension: dim, kind: self.kind(scalar)?, channels, is_storage })
            }
            TypeInner::Sampler { .. } => Shape::new(Form::Sampler),
            TypeInner::Pointer { .. } | TypeInner::ValuePointer { .. } => {
                return self.code.unsupported("variables that hold pointers");
            }
            TypeInner::CooperativeMatrix { .. } => return self.code.unsupported("cooperative matrices"),
            TypeInner::AccelerationStructure { .. } | TypeInner::RayQuery { .. } | TypeInner::HitObject => {
                return self.code.unsupported("ray tracing types");
            }
        })
    }

    fn array_shape(&mut self, base: Handle<naga::Type>, size: ArraySize, stride: u32) -> Result<Rc<Shape>> {
        let len = match size {
            ArraySize::Constant(len) => len.get(),
            ArraySize::Dynamic => 0,
            ArraySize::Pending(size) => {
                let len = self.overridable(size)?.words[0].literal();
                len.ok_or_else(|| self.code.error("this array's size is an `override` without a default"))?
            }
        };
        Ok(Shape::new(Form::Series { series: Series::Array, element: self.shape(base)?, len, stride }))
    }
}
