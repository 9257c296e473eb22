//! Statements.

use regscope_ir::{Result, Span};

use super::Parser;
use crate::glsl::syntax::{Case, Expr, Loop, Statement, StatementKind};
use crate::glsl::token::Kind;

impl Parser<'_> {
    pub(super) fn braced_statements(&mut self) -> Result<Vec<Statement>> {
        let open = self.peek();
        self.expect("{")?;
        let mut statements = Vec::new();
        while !self.eat("}") {
            if self.peek().kind == Kind::End {
                return open.refuse("this `{` is never closed");
            }
            statements.push(self.statement()?);
        }
        Ok(statements)
    }

    fn statement(&mut self) -> Result<Statement> {
        // Attributes such as `[[unroll]]` are only hints.
        while self.peek().is("[") && self.ahead(1).is("[") {
            self.at += 2;
            self.list("]", Self::assignment)?;
            self.expect("]")?;
        }
        let parse: fn(&mut Self, Span) -> Result<Statement> = match &*self.peek().text {
            "{" => return self.nested(Self::body),
            "if" => Self::conditional_statement,
            "for" => Self::for_loop,
            "while" => Self::while_loop,
            "do" => Self::do_loop,
            "switch" => Self::switch,
            _ => return self.simple_statement(),
        };
        let start = self.advance().span;
        self.nested(|parser| parse(parser, start))
    }

    /// What a compound statement governs. Its braces are not a further level of nesting.
    fn body(&mut self) -> Result<Statement> {
        let span = self.peek().span;
        if !self.peek().is("{") {
            return self.statement();
        }
        Ok(Statement { kind: StatementKind::Block(self.braced_statements()?), span })
    }

    /// One that ends in a semicolon.
    fn simple_statement(&mut self) -> Result<Statement> {
        let start = self.peek().span;
        if self.eat(";") || self.skip_precision()? {
            return Ok(Statement { kind: StatementKind::Block(Vec::new()), span: start });
        }
        let kind = if self.eat("break") {
            StatementKind::Break
        } else if self.eat("continue") {
            StatementKind::Continue
        } else if self.eat("discard") {
            StatementKind::Discard
        } else if self.eat("return") {
            StatementKind::Return(self.expression_before(";")?)
        } else {
            self.declaration_or_expression()?.kind
        };
        let span = self.since(start);
        self.expect(";")?;
        Ok(Statement { kind, span })
    }

    fn declaration_or_expression(&mut self) -> Result<Statement> {
        let start = self.peek().span;
        let kind = if self.at_declaration() {
            let (qualifiers, ty) = (self.qualifiers()?, self.type_name()?);
            if self.ahead(1).is("(") {
                StatementKind::Prototype(Box::new(self.signature(ty)?))
            } else {
                StatementKind::Declaration(Box::new(self.declarators(qualifiers, ty)?))
            }
        } else {
            StatementKind::Expression(self.expression()?)
        };
        Ok(Statement { kind, span: self.since(start) })
    }

    fn expression_before(&mut self, end: &str) -> Result<Option<Expr>> {
        if self.peek().is(end) { Ok(None) } else { self.expression().map(Some) }
    }

    fn parenthesized<T>(&mut self, inner: fn(&mut Self) -> Result<T>) -> Result<T> {
        self.expect("(")?;
        let inner = inner(self)?;
        self.expect(")")?;
        Ok(inner)
    }

    fn conditional_statement(&mut self, start: Span) -> Result<Statement> {
        let condition = self.parenthesized(Self::expression)?;
        let span = self.since(start);
        let then = Box::new(self.body()?);
        let otherwise = if self.eat("else") { Some(Box::new(self.body()?)) } else { None };
        Ok(Statement { kind: StatementKind::If { condition, then, otherwise }, span })
    }

    fn for_loop(&mut self, keyword: Span) -> Result<Statement> {
        self.expect("(")?;
        let start = Some(self.simple_statement()?);
        let condition = if self.peek().is(";") { None } else { Some(self.declaration_or_expression()?) };
        self.expect(";")?;
        let step = self.expression_before(")")?;
        self.expect(")")?;
        let span = self.since(keyword);
        Ok(looping(Loop { start, condition, body: self.body()?, step, repeat_if: None }, span))
    }

    fn while_loop(&mut self, keyword: Span) -> Result<Statement> {
        let condition = Some(self.parenthesized(Self::declaration_or_expression)?);
        let span = self.since(keyword);
        Ok(looping(Loop { start: None, condition, body: self.body()?, step: None, repeat_if: None }, span))
    }

    fn do_loop(&mut self, keyword: Span) -> Result<Statement> {
        let body = self.body()?;
        self.expect("while")?;
        let repeat_if = Some(self.parenthesized(Self::expression)?);
        self.expect(";")?;
        Ok(looping(Loop { start: None, condition: None, body, step: None, repeat_if }, keyword))
    }

    fn switch(&mut self, start: Span) -> Result<Statement> {
        let selector = self.parenthesized(Self::expression)?;
        let span = self.since(start);
        self.expect("{")?;
        let mut cases: Vec<Case> = Vec::new();
        while !self.eat("}") {
            let label = self.peek();
            if self.eat("case") || self.eat("default") {
                let value = if label.is("case") { Some(self.expression()?) } else { None };
                self.expect(":")?;
                cases.push(Case { value, span: self.since(label.span), body: Vec::new() });
            } else if let Some(case) = cases.last_mut() {
                case.body.push(self.statement()?);
            } else {
                return self.unexpected("`case` or `default`");
            }
        }
        Ok(Statement { kind: StatementKind::Switch { selector, cases }, span })
    }
}

fn looping(parts: Loop, span: Span) -> Statement {
    Statement { kind: StatementKind::Loop(Box::new(parts)), span }
}
