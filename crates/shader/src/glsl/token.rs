//! Cuts GLSL into the tokens that the preprocessor and the parser share.

use std::rc::Rc;

use logos::{Lexer, Logos};
use regscope_ir::{Error, Result, Span};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\x0B\x0C\u{A0}\u{FEFF}]+")]
pub enum Kind {
    #[regex("[A-Za-z_][A-Za-z0-9_]*")]
    Word,
    /// Anything that starts like a number. `number` says whether it is one.
    #[regex(r"0[xX][0-9A-Za-z_]*|([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-][0-9]+)?[0-9A-Za-z_]*")]
    Number,
    #[regex(r"(<<|>>|[-+*/%<>=!&|^])=?|\+\+|--|&&|\|\||\^\^|##?|[(){}\[\].,;:?~]")]
    Punctuation,
    #[regex(r"\r\n|\r|\n")]
    LineBreak,
    #[token("//", skip_line_comment)]
    #[token("/*", skip_block_comment)]
    Comment,
    /// Harmless until the parser meets it, since it may be in code that `#if` leaves out.
    Stray,
    End,
}

fn skip_line_comment(lexer: &mut Lexer<Kind>) {
    let rest = lexer.remainder();
    lexer.bump(rest.find(['\r', '\n']).unwrap_or(rest.len()));
}

fn skip_block_comment(lexer: &mut Lexer<Kind>) -> bool {
    lexer.remainder().find("*/").map(|end| lexer.bump(end + 2)).is_some()
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub text: Rc<str>,
    /// In the user's text. What a macro's body supplies has the span of the macro's use.
    pub span: Span,
}

impl Token {
    pub fn new(kind: Kind, text: &str, span: Span) -> Self {
        Token { kind, text: text.into(), span }
    }

    pub fn is(&self, text: &str) -> bool {
        *self.text == *text
    }

    pub fn refuse<T>(&self, message: impl Into<String>) -> Result<T> {
        Err(Error::at(self.span, message))
    }
}

impl std::fmt::Display for Token {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.text)
    }
}

/// The least span that covers both. Macro arguments can come in any order.
pub fn cover(a: Span, b: Span) -> Span {
    Span { start: a.start.min(b.start), end: a.end.max(b.end) }
}

/// Joins each line that ends in a backslash to the next. For each joint it also gives its place in the
/// joined text, and how many bytes have gone by then.
fn join_lines(source: &str) -> (String, Vec<(usize, usize)>) {
    let (mut joined, mut joints, mut copied) = (String::with_capacity(source.len()), Vec::new(), 0);
    for (at, _) in source.match_indices('\\') {
        if let Some(line_break) = ["\r\n", "\r", "\n"].iter().find(|end| source[at + 1..].starts_with(**end))
        {
            joined.push_str(&source[copied..at]);
            copied = at + 1 + line_break.len();
            joints.push((joined.len(), copied - joined.len()));
        }
    }
    joined.push_str(&source[copied..]);
    (joined, joints)
}

pub fn tokenize(source: &str) -> Result<Vec<Token>> {
    let (joined, joints) = join_lines(source);
    let in_source = |at: usize| {
        at + joints[..joints.partition_point(|joint| joint.0 <= at)].last().map_or(0, |joint| joint.1)
    };
    let mut tokens = Vec::new();
    for (kind, bytes) in Kind::lexer(&joined).spanned() {
        let (text, span) = (&joined[bytes.clone()], Span::new(in_source(bytes.start)..in_source(bytes.end)));
        match kind {
            Ok(Kind::Comment) => {}
            Err(()) if text == "/*" => return Err(Error::at(span, "this comment is never closed")),
            kind => tokens.push(Token::new(kind.unwrap_or(Kind::Stray), text, span)),
        }
    }
    Ok(tokens)
}

/// The value of a `Number` token.
pub fn number(token: &Token) -> Result<naga::Literal> {
    let text = token.text.to_ascii_lowercase();
    let malformed = || Error::at(token.span, format!("`{token}` is not a number"));
    let hexadecimal = text.strip_prefix("0x");
    if text.ends_with("lf") || text.ends_with('l') {
        return token.refuse(format!("64-bit numbers such as `{token}` are not supported"));
    }
    if hexadecimal.is_none() && text.contains(['.', 'e', 'f']) {
        let digits = text.strip_suffix('f').unwrap_or(&text);
        return digits.parse().map(naga::Literal::F32).map_err(|_| malformed());
    }
    let digits = hexadecimal.unwrap_or(&text);
    let unsigned = digits.strip_suffix('u');
    let radix = match hexadecimal {
        Some(_) => 16,
        None if digits.starts_with('0') => 8,
        None => 10,
    };
    match u32::from_str_radix(unsigned.unwrap_or(digits), radix) {
        Ok(value) if unsigned.is_some() => Ok(naga::Literal::U32(value)),
        Ok(value) => Ok(naga::Literal::I32(value.cast_signed())),
        Err(error) if *error.kind() == std::num::IntErrorKind::PosOverflow => {
            token.refuse(format!("`{token}` does not fit in 32 bits"))
        }
        Err(_) => Err(malformed()),
    }
}
