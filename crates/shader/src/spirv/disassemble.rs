//! A binary module as text in the style of `spirv-dis`. That text is the shader's source.

use std::fmt::Write;

use regscope_ir::{Error, Result};
use rspirv::grammar::{GLSL_STD_450_INSTRUCTION_TABLE, INSTRUCTION_TABLE, OperandKind as Kind};
use rspirv::spirv::{MAGIC_NUMBER, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use super::HEADER_WORDS;
use super::grammar::{Expected, GLSL_SET, NumberType, is_id, print_enumerant, read_string};

/// Whether the bytes start with SPIR-V's magic number, in either byte order.
pub fn is_binary(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC_NUMBER.to_le_bytes()) || bytes.starts_with(&MAGIC_NUMBER.to_be_bytes())
}

pub fn disassemble(bytes: &[u8]) -> Result<String> {
    let damaged = |problem: &str| Error::new(format!("this is not a whole SPIR-V module: {problem}"));
    let (chunks, leftover) = bytes.as_chunks();
    if !is_binary(bytes) {
        return Err(damaged("it does not start with the magic number"));
    } else if !leftover.is_empty() || chunks.len() < HEADER_WORDS {
        return Err(damaged("it is cut off"));
    }
    let read =
        if u32::from_le_bytes(chunks[0]) == MAGIC_NUMBER { u32::from_le_bytes } else { u32::from_be_bytes };
    let words: Vec<u32> = chunks.iter().copied().map(read).collect();

    let (mut instructions, mut rest) = (Vec::new(), &words[HEADER_WORDS..]);
    while let Some(&first) = rest.first() {
        let place = format!("the instruction at word {}", words.len() - rest.len());
        let split = rest.split_at_checked(first as usize >> 16).filter(|(own, _)| !own.is_empty());
        let (own, after) = split.ok_or_else(|| damaged(&format!("{place} is cut off")))?;
        let op =
            Op::from_u32(first & 0xffff).ok_or_else(|| damaged(&format!("{place} has an unknown opcode")))?;
        instructions.push((op, &own[1..]));
        rest = after;
    }

    let mut printer = Printer::default();
    instructions.iter().for_each(|&(op, words)| printer.learn(op, words));
    let [_, major, minor, _] = words[1].to_be_bytes();
    let mut text = format!("; SPIR-V\n; Version: {major}.{minor}\n");
    for (op, words) in instructions {
        printer.instruction(&mut text, op, words);
    }
    Ok(text)
}

#[derive(Default)]
struct Printer {
    names: FxHashMap<u32, String>,
    taken: FxHashSet<String>,
    number_types: FxHashMap<u32, NumberType>,
    glsl_set: Option<u32>,
}

impl Printer {
    /// Ids go by their debug names, and simple types and constants by what they are.
    fn learn(&mut self, op: Op, words: &[u32]) {
        /// Names are made of names, and would otherwise grow with the depth of a type.
        const LONGEST_NAME: usize = 40;
        self.number_types.extend(NumberType::declared(op, words));
        let (id, name) = match (op, words) {
            (Op::Name, &[id, ref name @ ..]) => {
                (id, read_string(name).0.split('(').next().unwrap_or_default().to_owned())
            }
            (Op::ExtInstImport, &[id, ref name @ ..]) if read_string(name).0 == GLSL_SET => {
                self.glsl_set = Some(id);
                (id, "glsl".to_owned())
            }
            (Op::TypeVoid, &[id]) => (id, "void".to_owned()),
            (Op::TypeBool, &[id]) => (id, "bool".to_owned()),
            (Op::TypeInt, &[id, 32, sign]) => (id, if sign == 0 { "uint" } else { "int" }.to_owned()),
            (Op::TypeFloat, &[id, 32]) => (id, "float".to_owned()),
            (Op::TypeVector, &[id, element, len]) => (id, format!("v{len}{}", self.name(element))),
            (Op::TypeMatrix, &[id, column, len]) => (id, format!("mat{len}{}", self.name(column))),
            (Op::TypePointer, &[id, _, pointee]) => (id, format!("ptr_{}", self.name(pointee))),
            (Op::Constant, &[ty, id, _]) => {
                (id, format!("{}_{}", self.name(ty), self.number(ty, &words[2..]).replace('-', "n")))
            }
            _ => return,
        };
        let allowed = |c: char| if c.is_ascii_alphanumeric() { c } else { '_' };
        let mut name: String = name.chars().take(LONGEST_NAME).map(allowed).collect();
        if name.starts_with(|c: char| !c.is_ascii_digit()) && !self.names.contains_key(&id) {
            while !self.taken.insert(name.clone()) {
                _ = write!(name, "_{id}");
            }
            self.names.insert(id, name);
        }
    }

    fn name(&self, id: u32) -> String {
        self.names.get(&id).cloned().unwrap_or_else(|| id.to_string())
    }

    /// What has no plain spelling is written as raw words, `!0x7fc00000`.
    fn number(&self, ty: u32, words: &[u32]) -> String {
        match (self.number_types.get(&ty), words) {
            (Some(NumberType { is_float: true, width: 32, .. }), &[bits])
                if f32::from_bits(bits).is_finite() =>
            {
                format!("{:?}", f32::from_bits(bits))
            }
            (Some(NumberType { is_float: false, is_signed: true, .. }), &[bits]) => (bits as i32).to_string(),
            (Some(NumberType { is_float: false, .. }), &[bits]) => bits.to_string(),
            _ => words.iter().map(|word| format!("!{word:#x}")).collect::<Vec<_>>().join(" "),
        }
    }

    fn instruction(&self, text: &mut String, op: Op, words: &[u32]) {
        let grammar = INSTRUCTION_TABLE.get(op);
        let (mut expected, mut rest) = (Expected::of(grammar.operands), words);
        let (mut result, mut operands) = (String::new(), String::new());
        while let Some(&word) = rest.first() {
            let kind = expected.take();
            let (operand, len) = self.operand(kind, words, rest);
            match kind {
                Some(Kind::IdResult) => result = operand + " = ",
                _ => operands.extend([" ", &operand]),
            }
            kind.into_iter().for_each(|kind| expected.saw(kind, word));
            rest = &rest[len..];
        }
        let indent = if result.is_empty() && op != Op::FunctionEnd { "  " } else { "" };
        _ = writeln!(text, "{indent}{result}Op{}{operands}", grammar.opname);
    }

    /// The operand that `rest` starts with, and the number of its words.
    fn operand(&self, kind: Option<Kind>, words: &[u32], rest: &[u32]) -> (String, usize) {
        let word = rest[0];
        let named = match kind {
            Some(Kind::LiteralString) => {
                let (string, len) = read_string(rest);
                return (format!("\"{}\"", string.replace('\\', "\\\\").replace('"', "\\\"")), len);
            }
            Some(Kind::LiteralContextDependentNumber) => return (self.number(words[0], rest), rest.len()),
            Some(kind) if is_id(kind) => Some(format!("%{}", self.name(word))),
            Some(Kind::LiteralExtInstInteger) if words.get(2).copied() == self.glsl_set => {
                GLSL_STD_450_INSTRUCTION_TABLE.lookup_opcode(word).map(|known| known.opname.to_owned())
            }
            Some(kind) => print_enumerant(kind, word),
            None => Some(format!("!{word}")),
        };
        (named.unwrap_or_else(|| word.to_string()), 1)
    }
}
