//! Arrays of buffers, which naga reads only in part.

use regscope_core::{Error, Result};
use rspirv::spirv::{Decoration, Op, StorageClass};
use rustc_hash::FxHashSet;

use super::{Instruction, Module};

/// Vulkan 1.0 declares a buffer as a uniform with a `BufferBlock`, which naga misses inside an array.
pub fn reclassify_arrays(module: &mut Module) {
    let (mut blocks, mut arrays) = (FxHashSet::default(), FxHashSet::default());
    for Instruction { op, words, .. } in &mut module.instructions {
        match (*op, &mut words[..]) {
            (Op::Decorate, &mut [id, decoration]) if decoration == Decoration::BufferBlock as u32 => {
                blocks.insert(id);
            }
            (Op::TypeArray | Op::TypeRuntimeArray, [id, inner, ..]) if blocks.contains(inner) => {
                _ = arrays.insert(*id)
            }
            (Op::TypePointer, [id, _, inner]) if arrays.contains(inner) => _ = arrays.insert(*id),
            (Op::Variable, [ty, _, class, ..]) if arrays.contains(ty) => {
                *class = StorageClass::StorageBuffer as u32
            }
            _ => {}
        }
    }
}

/// naga takes an array of buffers for a plain array, whose elements need a size.
pub fn require_sized_elements(module: &Module) -> Result<()> {
    let mut open_ended = FxHashSet::default();
    for Instruction { op, words, span } in &module.instructions {
        match (op, &words[..]) {
            (Op::TypeArray | Op::TypeRuntimeArray, [_, element, ..]) if open_ended.contains(element) => {
                return Err(Error::at(
                    *span,
                    "arrays of buffers that end in a runtime array are not supported",
                ));
            }
            (Op::TypeRuntimeArray, [id, ..]) => _ = open_ended.insert(id),
            (Op::TypeStruct, [id, .., last]) if open_ended.contains(last) => _ = open_ended.insert(id),
            _ => {}
        }
    }
    Ok(())
}
