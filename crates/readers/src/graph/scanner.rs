//! The tokens of edge lists and of DOT, made one at a time so that other languages fail early.

use std::borrow::Cow;

use regscope_ir::{Error, Span};

/// The ways to write an edge and a move. A sign stands before those that it starts with.
const MOVES: [&str; 7] = ["-.-", "<~>", "~~", "~", "...", "..", "…"];
const EDGES: [&str; 12] = ["<->", "---", "-->", "--", "->", "-", "–", "—", "−", "‐", "↔", "→"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Quoted,
    Edge,
    Move,
    Sign(char),
    Newline,
    End,
}

#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    /// Without its quotes.
    pub text: Cow<'a, str>,
    pub span: Span,
}

impl Token<'_> {
    pub fn is_name(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::Quoted)
    }

    /// Whether it is one of `words`, which spaces separate, in any case and without quotes.
    pub fn is_among(&self, words: &str) -> bool {
        self.kind == Kind::Word && words.split(' ').any(|word| word.eq_ignore_ascii_case(&self.text))
    }

    pub fn unexpected(&self, wanted: &str) -> Error {
        let found = match self.kind {
            Kind::End => "the end of the text".to_owned(),
            Kind::Newline => "the end of the line".to_owned(),
            Kind::Sign('"') => "a quote that is never closed".to_owned(),
            _ => format!("`{}`", self.text.chars().take(40).collect::<String>().escape_debug()),
        };
        Error::at(self.span, format!("expected {wanted}, and found {found}"))
    }
}

#[derive(Clone)]
pub struct Scanner<'a> {
    source: &'a str,
    at: usize,
    /// DOT has no use for line breaks, and has negative numbers and `<html>` strings.
    is_dot: bool,
    pub next: Token<'a>,
}

impl<'a> Scanner<'a> {
    pub fn new(source: &'a str, is_dot: bool) -> Self {
        let next = Token { kind: Kind::End, text: "".into(), span: Span::default() };
        let mut scanner = Scanner { source, at: 0, is_dot, next };
        scanner.advance();
        scanner
    }

    pub fn advance(&mut self) -> Token<'a> {
        let end_of_last = self.at;
        self.skip_blanks();
        let rest = &self.source[self.at..];
        let (kind, length) = self.measure(rest);
        let text = match kind {
            Kind::Quoted if rest.starts_with('"') => unescape(&rest[1..length - 1]),
            Kind::Quoted => rest[1..length - 1].into(),
            _ => rest[..length].into(),
        };
        let start = if kind == Kind::End { end_of_last } else { self.at };
        self.at += length;
        std::mem::replace(&mut self.next, Token { kind, text, span: Span::new(start..start + length) })
    }

    pub fn eat(&mut self, sign: char) -> bool {
        let is_next = self.next.kind == Kind::Sign(sign);
        if is_next {
            self.advance();
        }
        is_next
    }

    pub fn name(&mut self) -> Result<Token<'a>, Error> {
        if self.next.is_name() { Ok(self.advance()) } else { Err(self.next.unexpected("a name")) }
    }

    /// Whether white space stands before the next token.
    pub fn follows_space(&self) -> bool {
        self.source[..self.next.span.start as usize].ends_with(char::is_whitespace)
    }

    /// The token after the next.
    pub fn second(&self) -> Token<'a> {
        let mut ahead = self.clone();
        ahead.advance();
        ahead.next
    }

    fn skip_blanks(&mut self) {
        let is_blank = |c: char| {
            (c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}')) && (self.is_dot || !is_break(c))
        };
        loop {
            let rest = self.source[self.at..].trim_start_matches(is_blank);
            let comment = if rest.starts_with('#') || rest.starts_with("//") {
                rest.find(is_break).unwrap_or(rest.len())
            } else if let Some(inside) = rest.strip_prefix("/*") {
                inside.find("*/").map_or(rest.len(), |end| end + 4)
            } else {
                0
            };
            self.at = self.source.len() - rest.len() + comment;
            if comment == 0 {
                return;
            }
        }
    }

    /// The kind and the length of the token that `rest` opens with.
    fn measure(&self, rest: &str) -> (Kind, usize) {
        let Some(first) = rest.chars().next() else { return (Kind::End, 0) };
        let sign = |signs: &[&str]| signs.iter().find(|sign| rest.starts_with(**sign)).map(|sign| sign.len());
        let unsigned = rest.strip_prefix('-').unwrap_or(rest);
        let digits = unsigned.strip_prefix('.').unwrap_or(unsigned);
        let is_number = self.is_dot && digits.starts_with(|c: char| c.is_ascii_digit());
        let quoted =
            |length: Option<usize>| length.map_or((Kind::Sign('"'), rest.len()), |n| (Kind::Quoted, n));
        match first {
            _ if is_break(first) => (Kind::Newline, 1),
            _ if is_number => (Kind::Word, rest.len() - digits.len() + word_length(digits)),
            _ if is_in_word(first) => (Kind::Word, word_length(rest)),
            '"' => quoted(quoted_length(rest)),
            '<' if self.is_dot => quoted(html_length(rest)),
            _ => (sign(&MOVES).map(|length| (Kind::Move, length)))
                .or_else(|| sign(&EDGES).map(|length| (Kind::Edge, length)))
                .unwrap_or((Kind::Sign(first), first.len_utf8())),
        }
    }
}

fn is_break(c: char) -> bool {
    matches!(c, '\n' | '\r')
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || unicode_ident::is_xid_continue(c) || "$%'’′∞".contains(c)
}

/// A single dot may join the parts of a word: `t0.x`, `2.5`.
fn word_length(text: &str) -> usize {
    let ends =
        |&(at, c): &(usize, char)| !(is_in_word(c) || c == '.' && text[at + 1..].starts_with(is_in_word));
    text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)
}

fn quoted_length(text: &str) -> Option<usize> {
    let mut is_escaped = true;
    let closes = |byte: u8| {
        let was_escaped = is_escaped;
        is_escaped = byte == b'\\' && !was_escaped;
        byte == b'"' && !was_escaped
    };
    text.bytes().position(closes).map(|at| at + 1)
}

fn html_length(text: &str) -> Option<usize> {
    let mut depth = 0;
    let closes = |byte: u8| {
        depth += i32::from(byte == b'<') - i32::from(byte == b'>');
        depth == 0
    };
    text.bytes().position(closes).map(|at| at + 1)
}

fn unescape(text: &str) -> Cow<'_, str> {
    if !text.contains('\\') {
        return text.into();
    }
    let parts = text.split("\\\\").map(|part| part.replace("\\\"", "\"").replace("\\\n", ""));
    parts.collect::<Vec<_>>().join("\\").into()
}
