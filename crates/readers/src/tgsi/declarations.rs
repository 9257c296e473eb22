//! The `DCL`, `IMM` and `PROPERTY` lines, and what the instructions do with the registers that they declare.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::rc::Rc;

use regscope_ir::limits::TGSI_REGISTERS;
use regscope_ir::{Error, Result, Span, Varying};

use super::cursor::Cursor;
use super::operand::{file, letters};
use super::properties::{MOST_VERTICES, Properties};
use super::syntax::{File, Mask, Operand, Register};
use super::target::Target;
use super::vertices::Vertices;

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
    /// The registers that are read or written at a computed vertex, but not at a computed index.
    pub at_computed_vertex: BTreeSet<Register>,
    pub vertices: Vertices,
    pub properties: Properties,
    /// Registers declared so far, repeats included.
    count: usize,
}

#[derive(Clone, Default)]
pub struct Declared {
    pub mask: Mask,
    pub written: Mask,
    pub span: Span,
    pub is_per_vertex: bool,
    /// `POSITION` or `COLOR[1]`, for example; also an image's target, and the kind of a `MEMORY`.
    pub semantic: Rc<str>,
    /// Only a fragment shader's inputs have an interpolation mode.
    pub varying: Option<Varying>,
}

impl Declarations {
    /// Reads what follows `DCL`.
    pub fn declare(&mut self, mut line: Cursor, span: Span) -> Result<()> {
        let file = file(&mut line)?;
        // `IN[][0]` is an input of every vertex.
        let mut is_per_vertex = line.eat("[]");
        let (mut outer, mut indices) = (None, range(&mut line)?);
        if line.sees("[") {
            outer = Some(*indices.start()).filter(|&buffer| buffer != 0 && file == File::Constant);
            (is_per_vertex, indices) = (true, range(&mut line)?);
        }
        is_per_vertex &= file.may_have_vertices();
        let mask = letters(&mut line)?.mask();
        if file == File::Image {
            Target::read(&mut line.clone())?;
        }
        let (mut semantic, mut varying) = (None, None);
        while line.eat(",") {
            let (mut rest, is_first) = (line, semantic.is_none());
            let text = line.take_while(|c| c != ',');
            if rest.word() == "ARRAY" && rest.eat("(") {
                self.arrays.insert((file, rest.number()?), indices.clone());
            } else {
                semantic = semantic.or(Some(text));
                match text.trim_end().to_uppercase().as_str() {
                    "CONSTANT" => varying = Some(Varying::Flat),
                    "LINEAR" | "PERSPECTIVE" => varying = Some(Varying::Smooth),
                    // The first word is the semantic, of which `COLOR` is one too.
                    "COLOR" if !is_first => varying = Some(Varying::Smooth),
                    _ => {}
                }
            }
        }
        line.expect_end()?;
        let semantic: Rc<str> = semantic.unwrap_or_default().trim_end().to_uppercase().into();
        if file == File::SystemValue && &*semantic == "INVOCATIONID" {
            self.vertices.invocation = Some(Register::new(file, *indices.start()));
        }
        if matches!(file, File::Input | File::SystemValue) {
            self.inputs_span = Some(self.inputs_span.unwrap_or(span).to(span));
        }
        if file != File::Input || ["POSITION", "FACE"].contains(&&*semantic) {
            varying = None;
        }
        let declared = Declared { mask, written: Mask::default(), span, is_per_vertex, semantic, varying };
        indices.into_iter().try_for_each(|index| self.add(Register { file, outer, index }, declared.clone()))
    }

    /// Reads what follows `IMM`. Old dumps do not number their immediates.
    pub fn define_immediate(&mut self, mut line: Cursor, span: Span) -> Result<()> {
        let index = if line.sees("[") { *range(&mut line)?.start() } else { self.immediates.len() as u32 };
        let bits = immediate(&mut line)?;
        if self.immediates.insert(index, bits).is_some() {
            return Err(Error::at(span, format!("IMM[{index}] is defined twice")));
        }
        self.add(
            Register::new(File::Immediate, index),
            Declared { mask: Mask::ALL, span, ..Declared::default() },
        )
    }

    fn add(&mut self, register: Register, mut declared: Declared) -> Result<()> {
        self.count += if declared.is_per_vertex { MOST_VERTICES as usize } else { 1 };
        if self.count > TGSI_REGISTERS || register.index as usize >= TGSI_REGISTERS {
            let message = format!("a shader may declare {TGSI_REGISTERS} registers, with indices below that");
            return Err(Error::at(declared.span, message));
        }
        if let Some(earlier) = self.registers.get(&register) {
            declared.mask.insert(earlier.mask);
            declared.written = earlier.written;
        }
        self.registers.insert(register, declared);
        Ok(())
    }

    /// Checks that an operand names declared registers, and notes if it indexes them.
    pub fn note_use(&mut self, operand: &Operand) -> Result<()> {
        let refuse = |message: String| Err(Error::at(operand.span, message));
        let file = operand.register.file;
        // Mesa 22 declares shared memory as `MEMORY[1]`, and then uses `MEMORY[0]`.
        if file == File::Memory && !self.registers.contains_key(&operand.register) {
            let declared = Declared { semantic: "SHARED".into(), span: operand.span, ..Declared::default() };
            self.add(operand.register, declared)?;
        }
        let is_whole_buffer = file == File::Constant && operand.is_computed();
        let is_in_array = operand.indirect.is_some() && file.holds_values();
        let named = (!is_whole_buffer && !is_in_array).then(|| operand.first_named());
        for register in operand.indices().map(|index| index.address).chain(named) {
            if !self.registers.contains_key(&register.without_vertex()) {
                return refuse(format!("{register} is not declared above this line"));
            }
        }
        if let Some(index) = operand.indices().find(|index| !index.address.file.holds_values()) {
            return refuse(format!("{} cannot be an index", index.address));
        }
        if self.in_file(file).next().is_none() {
            return refuse(format!("no {} is declared above this line", file.name()));
        }
        // Constants and resources are indexed where they lie.
        if file == File::Constant || !file.holds_values() {
            return Ok(());
        }
        self.vertices.note_use(operand);
        if let Some(indirect) = operand.indirect {
            if let Some(id) = indirect.array
                && !self.arrays.contains_key(&(file, id))
            {
                return refuse(format!("no {} is declared as ARRAY({id})", file.name()));
            }
            self.indexed.insert((file, indirect.array));
        } else if let Some(declared) = self.registers.get(&operand.register.without_vertex()) {
            if file == File::Output && declared.is_per_vertex != operand.register.outer.is_some() {
                return refuse(
                    "an output takes a vertex if, and only if, it is declared as `OUT[][n]`".to_owned(),
                );
            }
            if operand.outer_indirect.is_some() {
                self.at_computed_vertex.insert(operand.register.without_vertex());
            }
        }
        Ok(())
    }

    /// `copied` is the source, if the instruction is a plain copy.
    pub fn note_write(&mut self, destination: &Operand, copied: Option<&Operand>) {
        self.vertices.note_write(destination, copied);
        if let Some(declared) = self.registers.get_mut(&destination.register.without_vertex()) {
            declared.written.insert(destination.letters.mask());
        }
    }

    pub fn semantic(&self, register: Register) -> &str {
        self.registers.get(&register).map_or("", |declared| &declared.semantic)
    }

    pub fn with_semantic(&self, file: File, semantic: &str) -> Option<Register> {
        self.in_file(file)
            .find(|(_, declared)| &*declared.semantic == semantic)
            .map(|(&register, _)| register)
    }

    /// The numbers of the constant buffers, from `first` on.
    pub fn constant_buffers(&self, first: u32) -> impl Iterator<Item = u32> {
        let next = |from: u32| {
            let start = Register { file: File::Constant, outer: (from != 0).then_some(from), index: 0 };
            let (found, _) = self.registers.range(start..).next()?;
            (found.file == File::Constant).then(|| found.outer.unwrap_or(0))
        };
        std::iter::successors(next(first), move |&last| next(last + 1))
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
