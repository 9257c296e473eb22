//! SPIR-V. A binary module is disassembled first, so the source is always assembly text.
//!
//! ```text
//! binary ─ disassemble ─▶ text ─ assemble ─▶ instructions ─ build ─▶ naga module
//! ```
//!
//! naga's own reader is not used, because it reads only what WebGPU has and changes the meaning of some of
//! that: a switch's `default` never falls through, a loop's exit inside a switch leaves only the switch, and
//! comparisons forget what they give for a NaN.

mod assemble;
mod build;
mod disassemble;
mod grammar;

use regscope_ir::{Result, Span};
use rspirv::spirv::Op;

pub use self::disassemble::{disassemble, is_binary};
use crate::parsed::Parsed;

const HEADER_WORDS: usize = 5;

type Id = u32;

/// It has at least the operands that the grammar requires.
struct Instruction {
    op: Op,
    words: Vec<u32>,
    span: Span,
}

struct Module<'a> {
    instructions: Vec<Instruction>,
    /// How the text spells each id, from 1.
    ids: Vec<&'a str>,
}

pub fn parse(source: &str) -> Result<Parsed> {
    build::module(&assemble::assemble(source)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn binary(text: &str) -> Vec<u8> {
        let Module { instructions, ids } = assemble::assemble(text).unwrap();
        let mut all = vec![rspirv::spirv::MAGIC_NUMBER, 0x0001_0600, 0, ids.len() as u32 + 1, 0];
        for Instruction { op, words, .. } in instructions {
            all.push((words.len() as u32 + 1) << 16 | op as u32);
            all.extend(words);
        }
        all.into_iter().flat_map(u32::to_le_bytes).collect()
    }

    #[test]
    fn the_text_of_a_binary_gives_that_binary_back() {
        for source in
            [include_str!("../../tests/spirv/combined.spvasm"), include_str!("../../tests/spirv/hlsl.spvasm")]
        {
            let first = binary(source);
            assert_eq!(binary(&disassemble(&first).unwrap()), first);
        }
    }
}
