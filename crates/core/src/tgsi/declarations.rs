//! The `DCL` and `IMM` lines, and what the instructions do with the registers that they declare.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use super::cursor::Cursor;
use super::operand::{file, letters};
use super::syntax::{File, Mask, Operand, Register};
use crate::limits::TGSI_REGISTERS;
use crate::{Error, Result, Span};

#[derive(Default)]
pub struct Declarations {
    pub registers: BTreeMap<Register, Declared>,
    pub immediates: BTreeMap<u32, [u32; 4]>,
    /// The indices of each `ARRAY(id)`.
    pub arrays: BTreeMap<(File, u32), RangeInclusive<u32>>,
    /// The arrays that are addressed indirectly. Without an id, that is the whole file.
    pub indexed: BTreeSet<(File, Option<u32>)>,
    /// From the first declaration of an input to the last.
    pub inputs_span: Option<Span>,
    /// The input with the semantic `POSITION`.
    pub position: Option<Register>,
    /// Registers declared so far, repeats included.
    count: usize,
}

#[derive(Default)]
pub struct Declared {
    pub mask: Mask,
    pub written: Mask,
    pub span: Span,
}

impl Declarations {
    /// Reads what follows `DCL`. Semantics and interpolation modes do not affect allocation.
    pub fn declare(&mut self, mut line: Cursor, span: Span) -> Result<()> {
        let file = file(&mut line)?;
        // `IN[][0]` is an input of every vertex.
        line.eat("[]");
        let (mut outer, mut indices) = (None, range(&mut line)?);
        if line.sees("[") {
            outer = Some(*indices.start()).filter(|&buffer| buffer != 0 && file == File::Constant);
            indices = range(&mut line)?;
        }
        let mask = letters(&mut line)?.mask();
        for index in indices.clone() {
            self.add(Register { file, outer, index }, mask, span)?;
        }
        if matches!(file, File::Input | File::SystemValue) {
            self.inputs_span = Some(self.inputs_span.unwrap_or(span).to(span));
        }
        while line.eat(",") {
            let word = line.word();
            if word == "ARRAY" && line.eat("(") {
                self.arrays.insert((file, line.number()?), indices.clone());
            } else if word == "POSITION" && matches!(file, File::Input | File::SystemValue) {
                self.position = Some(Register { file, outer, index: *indices.start() });
            }
            line.take_while(|c| c != ',');
        }
        line.expect_end()
    }

    /// Reads what follows `IMM`. Old dumps do not number their immediates.
    pub fn define_immediate(&mut self, mut line: Cursor, span: Span) -> Result<()> {
        let index = if line.sees("[") { *range(&mut line)?.start() } else { self.immediates.len() as u32 };
        let bits = immediate(&mut line)?;
        if self.immediates.insert(index, bits).is_some() {
            return Err(Error::at(span, format!("IMM[{index}] is defined twice")));
        }
        self.add(Register::new(File::Immediate, index), Mask::ALL, span)
    }

    fn add(&mut self, register: Register, mask: Mask, span: Span) -> Result<()> {
        self.count += 1;
        if self.count > TGSI_REGISTERS || register.index as usize >= TGSI_REGISTERS {
            let message = format!("a shader may declare {TGSI_REGISTERS} registers, with indices below that");
            return Err(Error::at(span, message));
        }
        let declared = self.registers.entry(register).or_default();
        declared.mask.insert(mask);
        declared.span = span;
        Ok(())
    }

    /// Checks that an operand names declared registers, and notes if it indexes them.
    pub fn note_use(&mut self, operand: &Operand) -> Result<()> {
        let refuse = |message: String| Err(Error::at(operand.span, message));
        let file = operand.register.file;
        let named = operand.indirect.map_or(operand.register, |at| at.address);
        let per_vertex = named.file == File::Input;
        let outer = named.outer.filter(|_| !per_vertex);
        if !self.registers.contains_key(&Register { outer, ..named }) {
            return refuse(format!("{named} is not declared above this line"));
        }
        let Some(indirect) = operand.indirect else {
            return Ok(());
        };
        if !named.file.holds_values() {
            return refuse(format!("{named} cannot be an index"));
        }
        if self.in_file(file).next().is_none() {
            return refuse(format!("no {} is declared above this line", file.name()));
        }
        // Constants and resources are indexed where they lie.
        if file == File::Constant || !file.holds_values() {
            return Ok(());
        }
        if operand.register.outer.is_some() {
            return refuse("indirect addressing of a vertex's inputs is not supported".into());
        }
        if let Some(id) = indirect.array
            && !self.arrays.contains_key(&(file, id))
        {
            return refuse(format!("no {} is declared as ARRAY({id})", file.name()));
        }
        self.indexed.insert((file, indirect.array));
        Ok(())
    }

    pub fn note_write(&mut self, destination: &Operand) {
        if let Some(declared) = self.registers.get_mut(&destination.register) {
            declared.written.insert(destination.letters.mask());
        }
    }

    /// The indices that an indirect operand may reach.
    pub fn indexed_range(&self, file: File, array: Option<u32>) -> RangeInclusive<u32> {
        let listed = array.and_then(|id| self.arrays.get(&(file, id))).cloned();
        listed.unwrap_or_else(|| {
            let mut indices = self.in_file(file).map(|(register, _)| register.index);
            let first = indices.next().unwrap_or(0);
            first..=indices.next_back().unwrap_or(first)
        })
    }

    pub fn in_file(&self, file: File) -> impl DoubleEndedIterator<Item = (&Register, &Declared)> {
        let bound = |outer, index| Register { file, outer, index };
        (self.registers).range(bound(None, 0)..=bound(Some(u32::MAX), u32::MAX))
    }
}

fn range(line: &mut Cursor) -> Result<RangeInclusive<u32>> {
    let start = line.position();
    line.expect("[")?;
    let first = line.number()?;
    let last = if line.eat("..") { line.number()? } else { first };
    line.expect("]")?;
    if last < first {
        let message = "this range ends before it starts";
        return Err(Error::at(line.span_from(start), message));
    }
    Ok(first..=last)
}

fn immediate(line: &mut Cursor) -> Result<[u32; 4]> {
    let before = *line;
    let ty = line.word();
    let decimal: fn(&str) -> Option<u32> = match ty.as_str() {
        "FLT32" => |text| text.parse().ok().map(f32::to_bits),
        "UINT32" => |text| text.parse().ok(),
        "INT32" => |text| text.parse().ok().map(i32::cast_unsigned),
        _ => return Err(before.expected("FLT32, UINT32 or INT32 (there are no 64-bit values)")),
    };
    line.expect("{")?;
    let mut values = [0; 4];
    for (channel, value) in values.iter_mut().enumerate() {
        if channel > 0 && !line.eat(",") {
            break;
        }
        let before = *line;
        let text = line.take_while(|c| !c.is_whitespace() && c != ',' && c != '}');
        let bits = match text.strip_prefix("0x") {
            Some(digits) => u32::from_str_radix(digits, 16).ok(),
            None => decimal(&text.replace('−', "-")),
        };
        *value = bits.ok_or_else(|| before.expected(&format!("a number of type {ty}")))?;
    }
    if !line.eat("}") {
        return Err(line.expected("`}` after at most four values, with `.` as the decimal mark"));
    }
    line.expect_end()?;
    Ok(values)
}
