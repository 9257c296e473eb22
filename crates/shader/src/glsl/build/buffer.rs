//! Where the members of a buffer lie: `std140`, `std430`, `scalar`, `row_major`, `offset` and `align`.
//!
//! One structure can lie differently in two buffers, so each buffer gets naga types of its own, with the
//! same parts at other offsets and strides. All distances are in bytes.

use std::rc::Rc;

use naga::{Handle, StructMember, TypeInner};
use regscope_ir::{Error, Result};
use rustc_hash::FxHashMap;

use super::Builder;
use super::types::{Measure, Shape, Structure, Type, array_size};
use crate::glsl::syntax::{InterfaceBlock, Qualifiers};
use crate::parsed::{MemberLayout, MemberLayouts};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Packing {
    /// As `Std430`, but arrays, matrices and structures are aligned to 16 bytes.
    Std140,
    /// A vector is aligned to its size, and one of three components as if it had four.
    #[default]
    Std430,
    /// No padding at all.
    Scalar,
}

/// What a member inherits from its block, and a block from `layout(…) buffer;`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Rules {
    packing: Packing,
    is_row_major: bool,
}

impl Rules {
    fn with(mut self, qualifiers: &Qualifiers) -> Rules {
        for (key, _) in &qualifiers.layout {
            match &*key.text.to_ascii_lowercase() {
                // A driver may lay out the last two as it likes.
                "std140" | "shared" | "packed" => self.packing = Packing::Std140,
                "std430" => self.packing = Packing::Std430,
                "scalar" => self.packing = Packing::Scalar,
                "row_major" => self.is_row_major = true,
                "column_major" => self.is_row_major = false,
                _ => {}
            }
        }
        self
    }

    fn vector_alignment(self, components: u32) -> u64 {
        if self.packing == Packing::Scalar { 4 } else { 4 * u64::from(components.next_power_of_two()) }
    }

    /// Of an array, matrix or structure whose parts need this much.
    fn aggregate_alignment(self, parts: u64) -> u64 {
        if self.packing == Packing::Std140 { parts.max(16) } else { parts }
    }
}

/// A type as it lies in a buffer.
#[derive(Clone, Copy)]
struct Placed {
    ty: Handle<naga::Type>,
    bytes: u64,
    alignment: u64,
    /// Of a matrix, or an array of them.
    matrix: Option<MemberLayout>,
}

#[derive(Default)]
pub struct Buffers {
    defaults: Rules,
    /// Each is placed once for each set of rules, since structures can hold many of each other.
    structures: FxHashMap<(Handle<naga::Type>, Rules), Placed>,
    pub layouts: MemberLayouts,
}

impl Buffers {
    pub fn set_defaults(&mut self, qualifiers: &Qualifiers) {
        self.defaults = self.defaults.with(qualifiers);
    }
}

impl Builder {
    /// Gives the block's structure with its members where its qualifiers put them.
    pub(super) fn lay_out_buffer(&mut self, block: &InterfaceBlock, ty: &Type) -> Result<Type> {
        let Type::Struct(structure) = ty else { return Ok(ty.clone()) };
        let rules = self.buffers.defaults.with(&block.qualifiers);
        let block_alignment = self.written_alignment(&block.qualifiers)?;
        let written = block.members.iter().flat_map(|member| {
            member.declarators.iter().map(move |declarator| (&declarator.name, &member.qualifiers))
        });
        let (mut members, mut extents, mut end) = (Vec::new(), Vec::new(), 0);
        for ((name, qualifiers), (_, ty)) in written.zip(&structure.members) {
            let placed = self.place_type(ty, rules.with(qualifiers));
            let start = self.written_offset(qualifiers, ty, placed.alignment)?.unwrap_or(end);
            let alignment = self.written_alignment(qualifiers)?.or(block_alignment).unwrap_or(1);
            let offset = start.next_multiple_of(alignment.max(placed.alignment));
            end = offset + placed.bytes;
            self.at(name.span, |builder| builder.within_limits(Measure { bytes: end, ..ty.measure() }))?;
            members.push((offset, placed));
            extents.push((offset, if matches!(ty, Type::Array(_, None)) { u64::MAX } else { end }, name));
        }
        // Vulkan allows offsets in any order.
        extents.sort_by_key(|extent| extent.0);
        for (&(_, end, earlier), &(offset, _, name)) in extents.iter().zip(&extents[1..]) {
            if offset < end {
                return name.refuse(format!("`{name}` lies at offset {offset}, inside `{earlier}`"));
            }
        }
        let Placed { ty: handle, bytes, .. } = self.place_members(structure, &members, rules);
        let (name, members) = (structure.name.clone(), structure.members.clone());
        Ok(Type::Struct(Rc::new(Structure {
            name,
            members,
            handle,
            measure: Measure { bytes, ..structure.measure },
        })))
    }

    fn written_offset(&mut self, qualifiers: &Qualifiers, ty: &Type, alignment: u64) -> Result<Option<u64>> {
        let Some(written) = qualifiers.layout_value("offset") else { return Ok(None) };
        match u64::try_from(self.constant_integer(written)?) {
            Ok(offset) if offset.is_multiple_of(alignment) => Ok(Some(offset)),
            Ok(_) => Err(Error::at(
                written.span,
                format!("the offset of this `{ty}` must be a multiple of {alignment}"),
            )),
            Err(_) => Err(Error::at(written.span, "an offset cannot be negative")),
        }
    }

    fn written_alignment(&mut self, qualifiers: &Qualifiers) -> Result<Option<u64>> {
        let Some(written) = qualifiers.layout_value("align") else { return Ok(None) };
        match u64::try_from(self.constant_integer(written)?) {
            Ok(alignment) if alignment.is_power_of_two() => Ok(Some(alignment)),
            _ => Err(Error::at(written.span, "`align` must be a power of two")),
        }
    }

    fn place_type(&mut self, ty: &Type, rules: Rules) -> Placed {
        match ty {
            &Type::Numeric(Shape { columns: columns @ 2.., rows, .. }) => {
                let Rules { is_row_major, .. } = rules;
                let (vectors, components) = if is_row_major { (rows, columns) } else { (columns, rows) };
                let alignment = rules.aggregate_alignment(rules.vector_alignment(components));
                let stride = (4 * u64::from(components)).next_multiple_of(alignment);
                let matrix = Some(MemberLayout { matrix_stride: Some(stride as u32), is_row_major });
                Placed { ty: self.intern(ty), bytes: stride * u64::from(vectors), alignment, matrix }
            }
            Type::Array(element, length) => {
                let element = self.place_type(element, rules);
                let alignment = rules.aggregate_alignment(element.alignment);
                let stride = element.bytes.next_multiple_of(alignment);
                let inner =
                    TypeInner::Array { base: element.ty, size: array_size(*length), stride: stride as u32 };
                let ty = self.module.types.insert(naga::Type { name: None, inner }, naga::Span::UNDEFINED);
                Placed { ty, bytes: stride * u64::from(length.unwrap_or(1)), alignment, ..element }
            }
            Type::Struct(structure) => self.place_structure(structure, rules),
            _ => {
                let alignment = rules.vector_alignment(ty.length().unwrap_or(1));
                Placed { ty: self.intern(ty), bytes: ty.measure().bytes, alignment, matrix: None }
            }
        }
    }

    fn place_structure(&mut self, structure: &Structure, rules: Rules) -> Placed {
        if let Some(&placed) = self.buffers.structures.get(&(structure.handle, rules)) {
            return placed;
        }
        let (mut members, mut end) = (Vec::new(), 0u64);
        for (_, ty) in &structure.members {
            let placed = self.place_type(ty, rules);
            let offset = end.next_multiple_of(placed.alignment);
            end = offset + placed.bytes;
            members.push((offset, placed));
        }
        let placed = self.place_members(structure, &members, rules);
        self.buffers.structures.insert((structure.handle, rules), placed);
        placed
    }

    /// The structure with each member at the offset beside it.
    fn place_members(&mut self, structure: &Structure, members: &[(u64, Placed)], rules: Rules) -> Placed {
        let alignment =
            rules.aggregate_alignment(members.iter().map(|(_, placed)| placed.alignment).fold(4, u64::max));
        let end = members.iter().map(|(offset, placed)| offset + placed.bytes).fold(0, u64::max);
        let bytes = end.next_multiple_of(alignment);
        let member = |((name, _), &(offset, placed)): (&(Rc<str>, Type), &(u64, Placed))| StructMember {
            name: Some(name.to_string()),
            ty: placed.ty,
            binding: None,
            offset: offset as u32,
        };
        let inner = TypeInner::Struct {
            members: structure.members.iter().zip(members).map(member).collect(),
            span: bytes as u32,
        };
        // The number keeps naga from merging types that differ only in their matrices.
        let name = Some(format!("{} {}", structure.name, self.module.types.len()));
        let span = self.module.types.get_span(structure.handle);
        let ty = self.module.types.insert(naga::Type { name, inner }, span);
        let matrices =
            members.iter().enumerate().filter_map(|(index, (_, placed))| Some(((ty, index), placed.matrix?)));
        self.buffers.layouts.extend(matrices);
        Placed { ty, bytes, alignment, matrix: None }
    }
}
