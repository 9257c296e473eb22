//! Expressions, by precedence climbing.

use naga::Literal;
use regscope_ir::{Result, Span};

use super::{Parser, is_name};
use crate::glsl::syntax::{Binary, Expr, ExprKind, Unary};
use crate::glsl::token::{Kind, Token, number};

impl Parser<'_> {
    fn finish(&self, start: Span, kind: ExprKind) -> Expr {
        Expr { kind, span: self.since(start) }
    }

    pub(super) fn expression(&mut self) -> Result<Expr> {
        let first = self.assignment()?;
        if !self.peek().is(",") {
            return Ok(first);
        }
        let start = first.span;
        let mut parts = vec![first];
        while self.eat(",") {
            parts.push(self.assignment()?);
        }
        Ok(self.finish(start, ExprKind::Sequence(parts)))
    }

    pub(super) fn assignment(&mut self) -> Result<Expr> {
        let left = self.chain(0)?;
        if self.eat("?") {
            return self.nested(|parser| parser.conditional(left));
        }
        // Comparisons end in `=` too, but the chain has taken those.
        match self.peek().text.strip_suffix('=') {
            Some(symbol) => self.nested(|parser| parser.assign(left, Binary::written(symbol))),
            None => Ok(left),
        }
    }

    fn assign(&mut self, target: Expr, operator: Option<Binary>) -> Result<Expr> {
        self.advance();
        let value = Box::new(self.assignment()?);
        Ok(self.finish(target.span, ExprKind::Assign { target: Box::new(target), operator, value }))
    }

    fn conditional(&mut self, condition: Expr) -> Result<Expr> {
        let then = self.expression()?;
        self.expect(":")?;
        let otherwise = self.assignment()?;
        Ok(self.finish(condition.span, ExprKind::Conditional(Box::new([condition, then, otherwise]))))
    }

    /// Operands joined by operators that bind more tightly than `floor`.
    fn chain(&mut self, floor: u8) -> Result<Expr> {
        let first = self.unary()?;
        let mut rest = Vec::new();
        // The chain that is another's operand is a level of the tree, like one in parentheses.
        let depth = self.depth;
        while let Some(operator) = Binary::written(&self.peek().text).filter(|next| next.precedence() > floor)
        {
            if floor > 0 && rest.is_empty() {
                self.descend()?;
            }
            self.advance();
            rest.push((operator, self.chain(operator.precedence())?));
        }
        self.depth = depth;
        Ok(if rest.is_empty() {
            first
        } else {
            self.finish(first.span, ExprKind::Chain(Box::new(first), rest))
        })
    }

    fn unary(&mut self) -> Result<Expr> {
        let token = self.peek();
        let operator = match &*token.text {
            "+" | "++" => Unary::Plus,
            "-" | "--" => Unary::Minus,
            "!" => Unary::Not,
            "~" => Unary::Complement,
            _ => return self.primary().and_then(|primary| self.suffixes(primary)),
        };
        self.advance();
        let operand = Box::new(self.nested(Self::unary)?);
        let kind = match step(token) {
            Some(operator) => ExprKind::Step { target: operand, operator, postfix: false },
            None => ExprKind::Unary(operator, operand),
        };
        Ok(self.finish(token.span, kind))
    }

    fn primary(&mut self) -> Result<Expr> {
        let token = self.peek();
        if self.eat("(") {
            let inner = self.nested(Self::expression)?;
            self.expect(")")?;
            return Ok(self.finish(token.span, inner.kind));
        }
        let kind = match &*token.text {
            "true" | "false" => ExprKind::Literal(Literal::Bool(token.is("true"))),
            _ if token.kind == Kind::Number => ExprKind::Literal(number(token)?),
            _ if is_name(token) => ExprKind::Name(token.clone()),
            _ => return self.unexpected("an expression"),
        };
        self.advance();
        Ok(self.finish(token.span, kind))
    }

    fn suffixes(&mut self, mut expr: Expr) -> Result<Expr> {
        let depth = self.depth;
        while matches!(&*self.peek().text, "(" | "[" | "." | "++" | "--") {
            self.descend()?;
            let start = expr.span;
            let kind = self.suffix(expr)?;
            expr = self.finish(start, kind);
        }
        self.depth = depth;
        Ok(expr)
    }

    fn suffix(&mut self, base: Expr) -> Result<ExprKind> {
        if let Some(operator) = step(self.peek()) {
            self.advance();
            return Ok(ExprKind::Step { target: Box::new(base), operator, postfix: true });
        }
        if self.eat(".") {
            return self.field(Box::new(base));
        }
        if self.peek().is("[") && !self.ahead(1).is("]") {
            self.advance();
            let index = Box::new(self.expression()?);
            self.expect("]")?;
            return Ok(ExprKind::Index(Box::new(base), index));
        }
        self.call(base)
    }

    fn field(&mut self, base: Box<Expr>) -> Result<ExprKind> {
        let field = self.name()?;
        if !self.eat("(") {
            return Ok(ExprKind::Field(base, field));
        }
        if !field.is("length") {
            return field.refuse(format!("`.{field}()` is not a method; the only one is `.length()`"));
        }
        self.expect(")")?;
        Ok(ExprKind::Length(base))
    }

    /// What looked like indexing turns out here to be the sizes of an array's constructor.
    fn call(&mut self, mut callee: Expr) -> Result<ExprKind> {
        let mut sizes = Vec::new();
        let name = loop {
            match callee.kind {
                ExprKind::Name(name) => break name,
                ExprKind::Index(base, size) => {
                    sizes.insert(0, Some(*size));
                    callee = *base;
                }
                _ => return self.unexpected("an operator"),
            }
        };
        sizes.extend(self.array_sizes()?);
        self.expect("(")?;
        Ok(ExprKind::Call { name, sizes, arguments: self.list(")", Self::assignment)? })
    }
}

fn step(token: &Token) -> Option<Binary> {
    match &*token.text {
        "++" => Some(Binary::Add),
        "--" => Some(Binary::Subtract),
        _ => None,
    }
}
