//! A recursive-descent parser for all versions of GLSL at once.
//!
//! Words that only later versions reserve (`sample`, `buffer`, `flat`) count as qualifiers where a name
//! could not stand, so old shaders may use them as names. The parser need not know which words are types.

mod declaration;
mod expression;
mod statement;

use regscope_ir::limits::{NESTING, too_deep};
use regscope_ir::{Result, Span};

use super::syntax::{Expr, Item};
use super::token::{Kind, Token, cover};

const KEYWORDS: [&str; 18] = [
    "if", "else", "for", "while", "do", "break", "continue", "return", "discard", "struct", "true", "false",
    "const", "uniform", "in", "out", "inout", "void",
];

struct Parser<'a> {
    /// Closed by an `End`.
    tokens: &'a [Token],
    at: usize,
    depth: usize,
}

pub fn shader(tokens: &[Token]) -> Result<Vec<Item>> {
    let mut parser = Parser { tokens, at: 0, depth: 0 };
    let mut items = Vec::new();
    while parser.peek().kind != Kind::End {
        items.extend(parser.item()?);
    }
    Ok(items)
}

pub fn lone_expression(tokens: &[Token]) -> Result<Expr> {
    let mut parser = Parser { tokens, at: 0, depth: 0 };
    let expr = parser.expression()?;
    if parser.peek().kind == Kind::End { Ok(expr) } else { parser.unexpected("an operator") }
}

impl<'a> Parser<'a> {
    fn ahead(&self, distance: usize) -> &'a Token {
        &self.tokens[(self.at + distance).min(self.tokens.len() - 1)]
    }

    fn peek(&self) -> &'a Token {
        self.ahead(0)
    }

    fn advance(&mut self) -> &'a Token {
        let token = self.peek();
        self.at += usize::from(token.kind != Kind::End);
        token
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.peek().is(text);
        self.at += usize::from(found);
        found
    }

    /// From `start` to the last token read.
    fn since(&self, start: Span) -> Span {
        cover(start, self.tokens[self.at.saturating_sub(1)].span)
    }

    fn unexpected<T>(&self, wanted: &str) -> Result<T> {
        let found = self.peek();
        found.refuse(match found.kind {
            Kind::End => format!("expected {wanted}, but the text ends"),
            _ => format!("expected {wanted}, found `{found}`"),
        })
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) {
            return Ok(());
        }
        // A missing semicolon belongs to the line that it should end, not to the next one.
        let last = &self.tokens[self.at.saturating_sub(1)];
        if text == ";" && self.peek().kind != Kind::Stray {
            return last.refuse(format!("expected `;` after `{last}`"));
        }
        self.unexpected(&format!("`{text}`"))
    }

    fn name(&mut self) -> Result<Token> {
        if is_name(self.peek()) { Ok(self.advance().clone()) } else { self.unexpected("a name") }
    }

    fn descend(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > NESTING {
            return Err(too_deep(self.peek().span));
        }
        Ok(())
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.descend()?;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    /// Items between commas, up to and including `close`.
    fn list<T>(&mut self, close: &str, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        if self.peek().is("void") && self.ahead(1).is(close) {
            self.advance();
        }
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(",") {
                return self.unexpected(&format!("`,` or `{close}`"));
            }
            // Only braces allow a last comma.
            if close == "}" && self.eat(close) {
                break;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }
}

fn is_name(token: &Token) -> bool {
    token.kind == Kind::Word && !KEYWORDS.contains(&&*token.text)
}
