//! Finds what to highlight and link in one line. It asks only the lexer, so it also works on a
//! line that is half typed.

use std::ops::Range;

use logos::Logos;

use super::{Operand, Report, Subject};
use crate::ir::{Atomic, Opcode};
use crate::text::Token as Lexeme;

const KEYWORDS: &str = "array break call continue else f32 fn goto i32 if in loop mem nop out phi \
                        registers reload ret return s_waitcnt shared spill swap uniform while";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TokenKind {
    Comment,
    Keyword,
    Operand(Operand),
}

#[derive(Debug, PartialEq)]
pub struct Token {
    /// In bytes.
    pub range: Range<usize>,
    pub kind: TokenKind,
}

impl Token {
    pub fn subject(&self) -> Option<Subject> {
        let TokenKind::Operand(operand) = self.kind else { return None };
        operand.value.map(Subject::Value).or(operand.register.map(Subject::Register))
    }
}

/// The column, as editors in a browser count, of a byte of `line`.
pub fn utf16_column(line: &str, byte: usize) -> usize {
    line[..byte].encode_utf16().count()
}

impl Report {
    /// The tokens of a line of the editor, whose `text` may be newer than this report.
    pub fn source_tokens(&self, line: usize, text: &str) -> Vec<Token> {
        let operands = self.rows.get(line).filter(|_| self.as_typed).map_or(&[][..], |row| &row.operands);
        tokens(text, self.is_shader, operands, |operand| self.value_name(operand))
    }

    pub fn row_tokens(&self, row: usize) -> Vec<Token> {
        let row = &self.rows[row];
        tokens(&row.text, false, &row.operands, |operand| self.value_name(operand))
    }

    fn value_name(&self, operand: &Operand) -> Option<&String> {
        Some(&self.values[operand.value?].name)
    }

    pub fn code_tokens(&self, line: usize) -> Vec<Token> {
        let line = &self.code[line];
        tokens(&line.text, false, &line.operands, |operand| Some(&self.registers[operand.register?].name))
    }
}

fn tokens<'a>(
    text: &str,
    is_shader: bool,
    operands: &[Operand],
    name: impl Fn(&Operand) -> Option<&'a String>,
) -> Vec<Token> {
    let comment = [text.find('#'), text.find("//")].into_iter().flatten().min();
    let lexemes: Vec<_> = Lexeme::lexer(&text[..comment.unwrap_or(text.len())]).spanned().collect();
    let assignment = lexemes.iter().position(|(lexeme, _)| *lexeme == Ok(Lexeme::Sign("=")));
    let words = lexemes.into_iter().enumerate().filter(|(_, (lexeme, _))| *lexeme == Ok(Lexeme::Word));
    let classify = |(position, (_, range)): (usize, (_, Range<usize>))| {
        let word = &text[range.clone()];
        // In `r1 = r1 + 1` the two may hold different values.
        let written = assignment.is_some_and(|assignment| position < assignment);
        // The second web of `x` is called `x'2`.
        let suffix = |operand| {
            name(operand)?.strip_prefix(word).filter(|rest| rest.is_empty() || rest.starts_with('\''))
        };
        let named = operands.iter().filter(|operand| suffix(*operand).is_some());
        let kind = match named
            .min_by_key(|operand| (operand.written != written, suffix(*operand).map(str::len)))
        {
            Some(&operand) => TokenKind::Operand(operand),
            None if is_shader => is_tgsi_keyword(word, &text[range.end..]).then_some(TokenKind::Keyword)?,
            None => is_keyword(word).then_some(TokenKind::Keyword)?,
        };
        Some(Token { range, kind })
    };
    let comment = comment.map(|start| Token { range: start..text.len(), kind: TokenKind::Comment });
    words.filter_map(classify).chain(comment).collect()
}

fn is_keyword(word: &str) -> bool {
    KEYWORDS.split(' ').any(|keyword| keyword.eq_ignore_ascii_case(word))
        || Opcode::named(word).is_some()
        || Atomic::named(word).is_some()
        || Opcode::overloaded(word).is_some()
}

/// Opcodes and declarations are in capitals; so are register files, but they take an index.
fn is_tgsi_keyword(word: &str, rest: &str) -> bool {
    word.starts_with(char::is_uppercase) && !rest.starts_with('[')
}
