//! Takes the decorations that place a struct's members past naga, to the lowering.
//!
//! naga mistypes a row-major matrix unless it is square, refuses other strides than WGSL's, and finds
//! overlaps where a matrix is smaller than it thinks. So it sees none of them.

use rspirv::spirv::{Decoration, Op};
use rustc_hash::FxHashMap;

use super::grammar::string_words;
use super::{Instruction, Module};
use crate::parsed::{MemberLayout, MemberLayouts};

/// By the struct's name and the index of the member.
pub struct Decorations(FxHashMap<String, FxHashMap<usize, MemberLayout>>);

fn name_of(id: u32) -> String {
    format!("%{id}")
}

/// Notes them, and names each struct that has any after its id. That finds it again in naga's module,
/// and keeps naga from merging structs that differ only in layout.
pub fn note(module: &mut Module) -> Decorations {
    let mut structs: FxHashMap<u32, FxHashMap<usize, MemberLayout>> = FxHashMap::default();
    for Instruction { op, words, .. } in &module.instructions {
        let (Op::MemberDecorate, &[id, member, decoration, ref value @ ..]) = (op, &words[..]) else {
            continue;
        };
        let set: fn(&mut MemberLayout, Option<u32>) = match Decoration::from_u32(decoration) {
            Some(Decoration::Offset) => |layout, bytes| layout.offset = bytes,
            Some(Decoration::MatrixStride) => |layout, bytes| layout.matrix_stride = bytes,
            Some(Decoration::RowMajor) => |layout, _| layout.is_row_major = true,
            _ => continue,
        };
        set(structs.entry(id).or_default().entry(member as usize).or_default(), value.first().copied());
    }
    module.instructions.retain(|old| old.op != Op::Name || !structs.contains_key(&old.words[0]));
    let name = |&id: &u32| Instruction::added((Op::Name, [vec![id], string_words(&name_of(id))].concat()));
    module.insert_before(
        |op| matches!(op, Op::Name | Op::MemberName | Op::Decorate | Op::MemberDecorate),
        structs.keys().map(name),
    );
    Decorations(structs.into_iter().map(|(id, members)| (name_of(id), members)).collect())
}

impl Decorations {
    pub fn by_type(mut self, module: &naga::Module) -> MemberLayouts {
        let mut layouts = MemberLayouts::default();
        for (handle, ty) in module.types.iter() {
            let members = ty.name.as_ref().and_then(|name| self.0.remove(name)).unwrap_or_default();
            layouts.extend(members.into_iter().map(|(index, layout)| ((handle, index), layout)));
        }
        layouts
    }
}
