//! Parses an operand: `-|CONST[0][ADDR[0].x+2].xyyy|`.

use regscope_ir::error::suggest;
use regscope_ir::{Error, Result};

use super::cursor::Cursor;
use super::properties::MOST_VERTICES;
use super::syntax::{CHANNEL_NAMES, Channel, File, Indirect, Letters, Operand, Register};

pub fn operand(line: &mut Cursor) -> Result<Operand> {
    let start = line.position();
    let negated = line.eat_minus();
    let absolute = line.eat("|");
    let (register, outer_indirect, mut indirect) = register(line)?;
    if line.eat("(") {
        let array = line.number()?;
        line.expect(")")?;
        if let Some(indirect) = &mut indirect {
            indirect.array = Some(array).filter(|&id| id != 0);
        }
    }
    let letters = letters(line)?;
    if absolute {
        line.expect("|")?;
    }
    Ok(Operand {
        register,
        indirect,
        outer_indirect,
        letters,
        absolute,
        negated,
        span: line.span_from(start),
    })
}

pub fn file_named(word: &str) -> Option<File> {
    let entry = File::NAMES.iter().find(|(name, _)| *name == word);
    entry.map(|&(_, file)| file)
}

pub fn file(line: &mut Cursor) -> Result<File> {
    let start = line.position();
    if line.sees_digit() || line.peek_word().is_empty() {
        return Err(line.expected("a register, such as TEMP[0] or IMM[0].xxxx"));
    }
    let word = line.word();
    file_named(&word).ok_or_else(|| {
        if word == "HWATOMIC" {
            let message = "hardware atomic counters are not supported; softpipe's dump has them in a BUFFER";
            return Error::at(line.span_from(start), message);
        }
        let hint = suggest(&word, File::NAMES.map(|(name, _)| name));
        let message = format!("there is no register file `{word}`{hint}");
        Error::at(line.span_from(start), message)
    })
}

pub fn letters(line: &mut Cursor) -> Result<Letters> {
    if !line.eat(".") {
        return Ok(Letters::default());
    }
    let before = *line;
    let channel = |letter| CHANNEL_NAMES.iter().position(|&name| name == letter);
    let channels: Option<_> = (line.word().to_lowercase().chars())
        .map(|letter| channel(letter).map(|channel| channel as Channel))
        .collect();
    channels
        .map(Letters)
        .filter(|letters| (1..=4).contains(&letters.0.len()))
        .ok_or_else(|| before.expected("one to four of the letters x, y, z and w"))
}

/// A register, and what computes its first index of two and its last.
fn register(line: &mut Cursor) -> Result<(Register, Option<Indirect>, Option<Indirect>)> {
    let start = line.position();
    let constants =
        |buffer: u32, index| Register { file: File::Constant, outer: (buffer != 0).then_some(buffer), index };
    if line.peek_word() == "CONSTBUF" {
        line.word();
        let (buffer, computed) = subscript(line)?;
        return Ok((constants(buffer, 0), computed, None));
    }
    let file = file(line)?;
    let (first, computed) = subscript(line)?;
    if !line.sees("[") {
        return Ok((Register::new(file, first), None, computed));
    }
    let (index, indirect) = subscript(line)?;
    let refuse = |message: String| Err(Error::at(line.span_from(start), message));
    match file {
        File::Constant => Ok((constants(first, index), computed, indirect)),
        _ if !file.may_have_vertices() => refuse("only CONST, IN and OUT take two indices".to_owned()),
        _ if first >= MOST_VERTICES => refuse(format!("a primitive has at most {MOST_VERTICES} vertices")),
        _ => Ok((Register { file, outer: Some(first), index }, computed, indirect)),
    }
}

fn subscript(line: &mut Cursor) -> Result<(u32, Option<Indirect>)> {
    line.expect("[")?;
    let subscript = if file_named(&line.peek_word()).is_some() {
        (0, Some(indirect(line)?))
    } else {
        (line.number()?, None)
    };
    line.expect("]")?;
    Ok(subscript)
}

fn indirect(line: &mut Cursor) -> Result<Indirect> {
    let file = file(line)?;
    line.expect("[")?;
    let index = line.number()?;
    line.expect("]")?;
    let channel = letters(line)?.select(0);
    let offset = if line.eat("+") {
        line.number()?.cast_signed()
    } else if line.eat_minus() {
        -line.number()?.cast_signed()
    } else {
        0
    };
    Ok(Indirect { address: Register::new(file, index), channel, offset, array: None })
}
