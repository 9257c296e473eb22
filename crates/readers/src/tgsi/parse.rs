//! Parses one shader's lines and nests its control flow.
//!
//! Dumps are cut out of logs, so whatever follows `END` is passed over. Up to there, every line must
//! be understood.

use std::collections::BTreeMap;

use regscope_ir::error::suggest;
use regscope_ir::limits::NESTING;
use regscope_ir::{Error, Lines, Result, Span};

use super::cursor::Cursor;
use super::declarations::Declarations;
use super::dump::Section;
use super::instruction::{Operands, operation};
use super::opcodes::{OPERATIONS, unsupported_family};
use super::operand::file_named;
use super::syntax::{Arm, If, Operand, Shader, Statement, StatementKind, Switch};

/// The words that end a list of statements.
const CLOSERS: [&str; 8] = ["END", "ELSE", "ENDIF", "ENDLOOP", "CASE", "DEFAULT", "ENDSWITCH", "ENDSUB"];
const OTHER_WORDS: [&str; 12] =
    ["IF", "UIF", "BGNLOOP", "BRK", "CONT", "SWITCH", "CAL", "RET", "BGNSUB", "DCL", "IMM", "PROPERTY"];

pub fn parse(source: &str, section: &Section) -> Result<Shader> {
    let mut parser = Parser {
        source,
        lines: section.lines.iter(),
        declarations: Declarations::default(),
        subroutines: BTreeMap::new(),
        next_number: 0,
        last_span: section.span,
        depth: 0,
    };
    let (main, end) = parser.statements(None, &["END"])?;
    parser.after_end()?;
    Ok(Shader { declarations: parser.declarations, subroutines: parser.subroutines, main, end: end.span })
}

/// A line, split after its first word.
struct Line<'a> {
    number: u32,
    word: String,
    word_span: Span,
    rest: Cursor<'a>,
    span: Span,
}

struct Parser<'a, 'l> {
    source: &'a str,
    lines: std::slice::Iter<'l, Cursor<'a>>,
    declarations: Declarations,
    subroutines: BTreeMap<u32, Vec<Statement>>,
    /// The number of the next instruction, for dumps whose numbers were stripped.
    next_number: u32,
    last_span: Span,
    depth: usize,
}

impl<'a> Parser<'a, '_> {
    fn split(&mut self, mut rest: Cursor<'a>) -> Line<'a> {
        let number = rest.instruction_number().unwrap_or(self.next_number);
        let (span, start) = (rest.rest_span(), rest.position());
        let word = rest.word();
        self.last_span = span;
        Line { number, word, word_span: rest.span_from(start), rest, span }
    }

    /// The next instruction. Declarations on the way to it are recorded.
    fn next_instruction(&mut self) -> Result<Option<Line<'a>>> {
        while let Some(&text) = self.lines.next() {
            let line = self.split(text);
            match line.word.as_str() {
                "DCL" => self.declarations.declare(line.rest, line.span)?,
                "IMM" => self.declarations.define_immediate(line.rest, line.span)?,
                "PROPERTY" => self.declarations.properties.set(line.rest)?,
                _ => {
                    self.next_number = line.number.saturating_add(1);
                    return Ok(Some(line));
                }
            }
        }
        Ok(None)
    }

    /// Statements up to one of `closers`, and that line. The last closer ends the construct.
    fn statements(&mut self, opener: Option<&Line>, closers: &[&str]) -> Result<(Vec<Statement>, Line<'a>)> {
        let last_closer = closers[closers.len() - 1];
        if self.depth > NESTING {
            return Err(too_deep(self.last_span));
        }
        self.depth += 1;
        let mut statements = Vec::new();
        while let Some(line) = self.next_instruction()? {
            if closers.contains(&line.word.as_str()) {
                self.depth -= 1;
                return Ok((statements, line));
            }
            if CLOSERS.contains(&line.word.as_str()) {
                return Err(self.misplaced(&line, opener, last_closer));
            }
            if line.word == "BGNSUB" {
                self.subroutine(&line)?;
            } else {
                let (kind, span) = (self.statement(&line)?, line.span);
                statements.push(Statement { kind, span });
            }
        }
        Err(match opener {
            Some(Line { word, span, .. }) => Error::at(*span, format!("this {word} has no {last_closer}")),
            None => Error::at(self.last_span, "the shader has no END; is it cut off here?"),
        })
    }

    fn misplaced(&self, line: &Line, opener: Option<&Line>, closer: &str) -> Error {
        let cause = opener.map_or("nothing is open".to_owned(), |opener| {
            let opened = Lines::new(self.source).line(opener.span);
            format!("the {} on line {opened} needs its {closer} first", opener.word)
        });
        Error::at(line.span, format!("{} is out of place: {cause}", line.word))
    }

    fn statement(&mut self, line: &Line<'a>) -> Result<StatementKind> {
        let bare = |kind| label(line.rest).map(|_| kind);
        match line.word.as_str() {
            "IF" | "UIF" => self.conditional(line),
            "SWITCH" => self.switch(line),
            "BGNLOOP" => {
                label(line.rest)?;
                let (body, end) = self.statements(Some(line), &["ENDLOOP"])?;
                let end = end.span;
                Ok(StatementKind::Loop { body, end })
            }
            "BRK" => bare(StatementKind::Break),
            "CONT" => bare(StatementKind::Continue),
            "RET" => bare(StatementKind::Return),
            "CAL" => (label(line.rest)?.map(StatementKind::Call))
                .ok_or_else(|| line.rest.expected("the number of a BGNSUB, as in `CAL :12`")),
            word => {
                let (operation, saturate) = operation(word).ok_or_else(|| unknown(line))?;
                let operands = Operands::new(line.rest, &mut self.declarations);
                let instruction = operands.instruction(operation, saturate)?;
                Ok(StatementKind::Instruction(Box::new(instruction)))
            }
        }
    }

    fn only_source(&mut self, line: &Line) -> Result<Operand> {
        let mut operands = Operands::new(line.rest, &mut self.declarations);
        let source = operands.source()?;
        label(operands.line)?;
        Ok(source)
    }

    fn conditional(&mut self, line: &Line) -> Result<StatementKind> {
        let condition = self.only_source(line)?;
        let (then, closer) = self.statements(Some(line), &["ELSE", "ENDIF"])?;
        let otherwise = match closer.word.as_str() {
            "ELSE" => self.statements(Some(line), &["ENDIF"])?.0,
            _ => Vec::new(),
        };
        Ok(StatementKind::If(Box::new(If {
            condition,
            is_float: line.word == "IF",
            then,
            otherwise,
            else_span: closer.span,
        })))
    }

    fn switch(&mut self, line: &Line) -> Result<StatementKind> {
        let closers = ["CASE", "DEFAULT", "ENDSWITCH"];
        let selector = self.only_source(line)?;
        // Nothing can reach code before the first case.
        let (_, mut next) = self.statements(Some(line), &closers)?;
        let (mut arms, mut arm, mut has_default) = (Vec::new(), Arm::default(), false);
        while next.word != "ENDSWITCH" {
            arm.span = next.span;
            if next.word == "CASE" {
                arm.values.push(self.only_source(&next)?);
            } else if std::mem::replace(&mut has_default, true) {
                return Err(Error::at(next.span, "this SWITCH already has a DEFAULT"));
            } else {
                arm.is_default = true;
            }
            (arm.body, next) = self.statements(Some(line), &closers)?;
            if !arm.body.is_empty() || next.word == "ENDSWITCH" {
                arms.push(std::mem::take(&mut arm));
            }
        }
        Ok(StatementKind::Switch(Box::new(Switch { selector, arms, end: next.span })))
    }

    fn subroutine(&mut self, line: &Line) -> Result<()> {
        let (body, _) = self.statements(Some(line), &["ENDSUB"])?;
        if self.subroutines.insert(line.number, body).is_some() {
            let message = format!("two subroutines have the number {}", line.number);
            return Err(Error::at(line.span, message));
        }
        Ok(())
    }

    /// Subroutines may follow `END`, and so may the rest of a log.
    fn after_end(&mut self) -> Result<()> {
        while let Some(&text) = self.lines.next() {
            let line = self.split(text);
            if line.word == "BGNSUB" {
                self.next_number = line.number.saturating_add(1);
                self.subroutine(&line)?;
            } else if operation(&line.word).is_some() && file_named(&line.rest.peek_word()).is_some() {
                return Err(Error::at(line.span, "only subroutines may follow END"));
            }
        }
        Ok(())
    }
}

/// The `:12` that may end a line. Only `CAL` needs it: the rest match by nesting.
fn label(mut rest: Cursor) -> Result<Option<u32>> {
    let label = rest.eat(":").then(|| rest.number()).transpose()?;
    rest.expect_end()?;
    Ok(label)
}

fn unknown(line: &Line) -> Error {
    if line.word.is_empty() {
        return line.rest.expected("an instruction");
    }
    if let Some(family) = unsupported_family(line.word.trim_end_matches("_PRECISE").trim_end_matches("_SAT"))
    {
        return Error::at(line.word_span, format!("{family} are not supported, so `{}` is not", line.word));
    }
    let opcodes = OPERATIONS.iter().map(|(name, _)| *name);
    let hint = suggest(&line.word, opcodes.chain(CLOSERS).chain(OTHER_WORDS));
    let message = format!("the opcode `{}` is unknown or not supported{hint}", line.word);
    Error::at(line.word_span, message)
}

pub fn too_deep(span: Span) -> Error {
    Error::at(span, format!("control flow may nest at most {NESTING} deep"))
}
