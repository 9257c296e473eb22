//! SPIR-V. A binary module is disassembled first, so the source is always assembly text.
//!
//! That is assembled, rewritten into the subset that naga reads, and parsed by naga. Each
//! instruction keeps its place in the text throughout.

mod arithmetic;
mod assemble;
mod buffers;
mod constants;
mod disassemble;
mod grammar;
mod images;
mod interface;
mod layout;
mod signs;
mod simplify;
mod workgroup;

use std::cell::Cell;

use naga::front::spv::{self, Frontend, Options};
use regscope_core::{Error, Result, Span};
use rspirv::grammar::INSTRUCTION_TABLE;
use rspirv::spirv::{MAGIC_NUMBER, Op};

pub use self::disassemble::{disassemble, is_binary};
use crate::parsed::Parsed;
use crate::validate::validate;

const HEADER_WORDS: usize = 5;

/// It has at least the operands that the grammar requires. An added one may have an empty span.
#[derive(Clone)]
struct Instruction {
    op: Op,
    words: Vec<u32>,
    span: Span,
}

/// An instruction that has no place in the text.
type Declaration = (Op, Vec<u32>);

impl Instruction {
    fn added((op, words): Declaration) -> Instruction {
        Instruction { op, words, span: Span::default() }
    }
}

struct Module {
    instructions: Vec<Instruction>,
    /// One more than the highest id.
    bound: u32,
}

impl Module {
    fn new_id(&mut self) -> u32 {
        self.bound += 1;
        self.bound - 1
    }

    /// New ids for the integer types, by signedness and length, and their declarations.
    fn integer_types(&mut self) -> ([[u32; 4]; 2], Vec<Declaration>) {
        let ids: [[u32; 4]; 2] = std::array::from_fn(|_| std::array::from_fn(|_| self.new_id()));
        let family = |(ids, sign): ([u32; 4], u32)| {
            let vectors = (2..=4).map(move |len| (Op::TypeVector, vec![ids[len as usize - 1], ids[0], len]));
            [(Op::TypeInt, vec![ids[0], 32, sign])].into_iter().chain(vectors)
        };
        (ids, ids.into_iter().zip(0..).flat_map(family).collect())
    }

    fn insert_before(&mut self, is_next: fn(Op) -> bool, added: impl IntoIterator<Item = Instruction>) {
        let next = self.instructions.iter().position(|instruction| is_next(instruction.op));
        let at = next.unwrap_or(self.instructions.len());
        self.instructions.splice(at..at, added);
    }

    /// Inserts instructions after the decorations and before the first type.
    fn declare(&mut self, added: impl IntoIterator<Item = Declaration>) {
        self.insert_before(
            |op| INSTRUCTION_TABLE.get(op).opname.starts_with("Type"),
            added.into_iter().map(Instruction::added),
        );
    }

    fn encode(&self) -> Result<Vec<u32>> {
        const VERSION: u32 = 0x0001_0600;
        let mut words = vec![MAGIC_NUMBER, VERSION, 0, self.bound, 0];
        for instruction in &self.instructions {
            let len = u16::try_from(instruction.words.len() + 1);
            let len =
                len.map_err(|_| Error::at(instruction.span, "this instruction has too many operands"))?;
            words.push(u32::from(len) << 16 | instruction.op as u32);
            words.extend(&instruction.words);
        }
        Ok(words)
    }

    /// For each word, its place in the text, if each instruction counts as `len` words.
    fn places(&self, len: fn(&Instruction) -> usize) -> Vec<Option<Span>> {
        let place = |instruction: &Instruction| {
            let span = Some(instruction.span).filter(|span| span.end > span.start);
            std::iter::repeat_n(span, len(instruction))
        };
        [None; HEADER_WORDS].into_iter().chain(self.instructions.iter().flat_map(place)).collect()
    }
}

pub fn parse(source: &str) -> Result<Parsed> {
    let mut module = assemble::assemble(source)?;
    if !module.instructions.iter().any(|instruction| instruction.op == Op::EntryPoint) {
        return Err(Error::new("the module has no `OpEntryPoint`"));
    }
    simplify::check_nesting(&module)?;
    let decorations = layout::note(&mut module);
    constants::specialise(&mut module)?;
    let workgroup_sizes = workgroup::sizes(&module);
    simplify::drop_remarks(&mut module)?;
    simplify::shorten_names(&mut module);
    simplify::unify_discards(&mut module);
    simplify::expand_logical_copies(&mut module)?;
    interface::locate_all(&mut module);
    interface::reclassify_loose_uniforms(&mut module);
    interface::split_texture_arrays(&mut module);
    buffers::require_sized_elements(&module)?;
    buffers::reclassify_arrays(&mut module);
    arithmetic::expand(&mut module);
    signs::cast_operands(&mut module);
    let layer_queries = images::simplify(&mut module);

    let consumed = Cell::new(0);
    let words = module.encode()?.into_iter().inspect(|_| consumed.set(consumed.get() + 1));
    let options = Options { adjust_coordinate_space: false, ..Options::default() };
    let outcome = crate::guard::catch(|| Frontend::new(words, &options).parse().map_err(refusal));
    let last_read = || module.places(|instruction| instruction.words.len() + 1)[consumed.get() - 1];
    let places = module.places(length_in_naga);
    let read = outcome.map_err(|error| Error { span: last_read(), ..error })?;
    let mut parsed = Parsed {
        layouts: decorations.by_type(&read),
        module: read,
        origin: Box::new(move |span| *places.get(span.start as usize / 4)?),
    };

    images::restore_layer_queries(&mut parsed, &layer_queries);
    // The entry points only copy inputs and results, and naga holds those to WebGPU's rules.
    let entry_points = std::mem::take(&mut parsed.module.entry_points);
    validate(&parsed)?;
    parsed.module.entry_points = entry_points;
    for entry in &mut parsed.module.entry_points {
        entry.workgroup_size = workgroup_sizes.get(&entry.name).copied().unwrap_or_default();
    }
    interface::name_results(&mut parsed.module);
    Ok(parsed)
}

/// naga's byte offsets leave out an entry point's variables and a function type's parameters.
fn length_in_naga(instruction: &Instruction) -> usize {
    match instruction.op {
        Op::EntryPoint => 3 + grammar::read_string(&instruction.words[2..]).1,
        Op::TypeFunction => 3,
        _ => 1 + instruction.words.len(),
    }
}

fn refusal(error: spv::Error) -> Error {
    Error::new(match error {
        spv::Error::UnsupportedInstruction(_, op) => format!("`Op{op:?}` is not supported here"),
        spv::Error::InvalidId(_) => {
            "an operand is not defined before this, or is of the wrong kind".to_owned()
        }
        other => format!("the module cannot be read: {other}"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_text_of_a_binary_gives_that_binary_back() {
        let binary = |text: &str| -> Vec<u8> {
            let words = assemble::assemble(text).unwrap().encode().unwrap();
            words.into_iter().flat_map(u32::to_le_bytes).collect()
        };
        for source in
            [include_str!("../../tests/spirv/combined.spvasm"), include_str!("../../tests/spirv/hlsl.spvasm")]
        {
            let first = binary(source);
            assert_eq!(binary(&disassemble(&first).unwrap()), first);
        }
    }
}
