//! Parses one instruction that is not control flow, and checks its operands.

use regscope_ir::{Error, Result, Span};

use super::cursor::Cursor;
use super::declarations::Declarations;
use super::opcodes::{Formula, OPERATIONS, Operation};
use super::operand::{file_named, operand};
use super::syntax::{File, Instruction, Operand, Texture};
use super::target::Target;

/// Operands in the order of the line. Each is checked against the declarations as it is read.
pub struct Operands<'a, 'd> {
    pub line: Cursor<'a>,
    declarations: &'d mut Declarations,
    is_first: bool,
}

/// The operation that a word names, and whether it saturates.
pub fn operation(word: &str) -> Option<(Operation, bool)> {
    let word = word.strip_suffix("_PRECISE").unwrap_or(word);
    let name = word.strip_suffix("_SAT").unwrap_or(word);
    let entry = OPERATIONS.iter().find(|(known, _)| *known == name)?;
    Some((entry.1, name != word))
}

impl<'a, 'd> Operands<'a, 'd> {
    pub fn new(line: Cursor<'a>, declarations: &'d mut Declarations) -> Self {
        Operands { line, declarations, is_first: true }
    }

    pub fn instruction(mut self, operation: Operation, saturate: bool) -> Result<Instruction> {
        let destination = match operation {
            Operation::Store => Some(self.memory(operation)?),
            _ if operation.has_destination() => Some(self.destination()?),
            _ => None,
        };
        let names_memory = matches!(operation, Operation::Load | Operation::Atomic(_) | Operation::Size);
        let sources: Vec<Operand> = (0..operation.source_count())
            .map(|position| match position {
                0 if names_memory => self.memory(operation),
                _ => self.source(),
            })
            .collect::<Result<_>>()?;
        if let Some(destination) = &destination {
            let is_copy = matches!(operation, Operation::Alu(Formula::Copy(_))) && !saturate;
            self.declarations.note_write(destination, is_copy.then(|| &sources[0]));
        }
        let is_texture = matches!(operation, Operation::Texture(..));
        let texture = is_texture.then(|| self.texture()).transpose()?;
        if names_memory || matches!(operation, Operation::Store) {
            // Qualifiers such as RESTRICT, and an image's target and format, which its declaration has too.
            while self.line.eat(",") {
                self.line.word();
            }
        }
        self.line.expect_end()?;
        Ok(Instruction { operation, saturate, destination, sources, texture })
    }

    pub fn source(&mut self) -> Result<Operand> {
        let source = self.value()?;
        if matches!(source.letters.0.len(), 2 | 3) {
            return refuse(source.span, "a swizzle has four letters, or one for all four");
        }
        Ok(source)
    }

    fn value(&mut self) -> Result<Operand> {
        let value = self.next()?;
        if !value.register.file.holds_values() {
            return refuse(value.span, format!("{} holds no value", value.register));
        }
        Ok(value)
    }

    fn destination(&mut self) -> Result<Operand> {
        let destination = self.next()?;
        let (file, span) = (destination.register.file, destination.span);
        if !file.is_writable() {
            return refuse(span, format!("{} registers cannot be written", file.name()));
        }
        if destination.negated || destination.absolute {
            return refuse(span, "a destination takes no `-` or `|`");
        }
        if !destination.letters.0.is_sorted_by(|a, b| a < b) {
            return refuse(span, "a write mask names each channel once, in the order xyzw");
        }
        Ok(destination)
    }

    fn memory(&mut self, operation: Operation) -> Result<Operand> {
        let memory = self.next()?;
        match (memory.register.file, operation) {
            (File::Buffer | File::Image, _) | (File::Constant, Operation::Load) => Ok(memory),
            (File::Memory, _) if !matches!(operation, Operation::Size) => Ok(memory),
            _ => refuse(
                memory.span,
                "expected memory that this instruction can use, such as BUFFER[0] or IMAGE[0]",
            ),
        }
    }

    fn texture(&mut self) -> Result<Texture> {
        let sampler = self.next()?;
        if !matches!(sampler.register.file, File::Sampler | File::SamplerView) {
            return refuse(sampler.span, "expected a sampler, such as SAMP[0]");
        }
        let target = Target::read(&mut self.line)?;
        let mut offsets = Vec::new();
        // A gather may have an offset for each of its four texels.
        while self.line.sees(",") && offsets.len() < 4 {
            offsets.push(self.value()?);
        }
        Ok(Texture { sampler, target, offsets })
    }

    fn next(&mut self) -> Result<Operand> {
        if !std::mem::take(&mut self.is_first) && !self.line.eat(",") {
            let lacks_comma = file_named(&self.line.peek_word()).is_some();
            let wanted = if lacks_comma { "`,`" } else { "another operand" };
            return Err(self.line.expected(wanted));
        }
        let operand = operand(&mut self.line)?;
        self.declarations.note_use(&operand)?;
        Ok(operand)
    }
}

fn refuse<T>(span: Span, message: impl Into<String>) -> Result<T> {
    Err(Error::at(span, message))
}
