//! Jumps, conditionals and loops, in slide style and structured style.

use super::expression::{Form, Value};
use super::lexer::{Token, line_number};
use super::parser::Parser;
use super::types::Kind;
use crate::error::{Result, Span};
use crate::program::tree::Stmt;
use crate::program::{Cond, Inst, Label, Op, Opcode, Operand, Test, Type};

impl Parser<'_> {
    pub fn jump_target(&mut self) -> Result<Label> {
        let (span, length) = match line_number(self.source, &self.tokens[self.at..]) {
            Some(number) => number,
            None if self.peek() == Token::Word => (self.span(), 1),
            None => return self.expected("a label or a line number"),
        };
        self.at += length;
        Ok(self.jump_to(span))
    }

    pub fn conditional(&mut self, start: Span) -> Result<()> {
        let (test, args) = self.condition()?;
        self.eat_keyword("then");
        if self.eat_keyword("goto") {
            let op = Op::Branch(test, self.jump_target()?);
            self.emit(Inst::new(op, [], args, self.since(start)))?;
            return if self.eat_keyword("else") { self.bare_jump() } else { Ok(()) };
        }
        let span = self.since(start);
        let then = if self.peek() == Token::Word { self.collect(Self::bare_jump)? } else { self.block()?.0 };
        let gap = (0..).take_while(|&ahead| self.peek_at(ahead) == Token::Newline).count();
        let (mut otherwise, mut else_span) = (Vec::new(), span);
        if self.is_keyword(gap, "else") && !self.is(gap + 1, ":") && self.assignment_at(gap + 1).is_none() {
            self.at += gap;
            else_span = self.span();
            self.advance();
            otherwise =
                if self.is_keyword(0, "if") { self.collect(Self::statement)? } else { self.block()?.0 };
        }
        self.scope.block.push(Stmt::If { test, args, then, otherwise, span, else_span });
        Ok(())
    }

    /// The statements that may follow a condition without braces.
    fn bare_jump(&mut self) -> Result<()> {
        let is_jump =
            ["goto", "break", "continue", "ret", "return"].iter().any(|keyword| self.is_keyword(0, keyword));
        if is_jump { self.statement() } else { self.expected("`goto` or `{`") }
    }

    pub fn repetition(&mut self, is_while: bool, start: Span) -> Result<()> {
        let outer = std::mem::take(&mut self.scope.block);
        if is_while {
            let (test, args) = self.condition()?;
            let span = self.since(start);
            let exit = Stmt::If {
                test: test.inverted(),
                args,
                then: vec![Stmt::Break(span)],
                otherwise: Vec::new(),
                span,
                else_span: span,
            };
            self.scope.block.push(exit);
        }
        self.scope.loops += 1;
        let (inner, end_span) = self.block()?;
        self.scope.loops -= 1;
        let mut body = std::mem::replace(&mut self.scope.block, outer);
        body.extend(inner);
        self.scope.block.push(Stmt::Loop { body, span: start, end_span });
        Ok(())
    }

    /// What follows `if` or `while`.
    fn condition(&mut self) -> Result<(Test, Vec<Operand>)> {
        let negated = self.is(0, "!") && self.is(1, "?") && self.eat("!");
        let parenthesised = self.is(0, "(") && self.is(1, "?") && self.eat("(");
        if self.eat("?") {
            let sequence = if self.peek() == Token::Int {
                self.count("a sequence's number", u32::MAX)?
            } else {
                self.chances
            };
            self.chances += 1;
            if parenthesised {
                self.expect(")")?;
            }
            return Ok((Test { cond: Cond::Chance(sequence), negated }, Vec::new()));
        }
        let mut value = self.comparison()?;
        let mut inverted = false;
        while let Form::Not(inner) = value.form {
            (value, inverted) = (*inner, !inverted);
        }
        // `if not x` asks whether x is 0, and `if ~x` about its bits.
        if let Form::Operation(inst) = &value.form
            && inst.op == Op::Plain(Opcode::Not)
            && !self.source[inst.span.bytes()].starts_with('~')
        {
            let is_float = self.operand_kind(inst.args[0]) == Kind::Float;
            let ty = if is_float { Type::F32 } else { Type::I32 };
            (value, inverted) = (Value::new(Form::Operand(inst.args[0]), ty, value.span), !inverted);
        }
        let (cond, args) = match &value.form {
            Form::Operation(inst)
                if let Op::Plain(opcode) = inst.op
                    && opcode.is_comparison() =>
            {
                (Cond::Compare(opcode), inst.args.to_vec())
            }
            _ if value.ty == Type::F32 => {
                (Cond::Compare(Opcode::Fne), vec![self.operand(value, Type::F32)?, Operand::Float(0)])
            }
            _ => (Cond::Nonzero, vec![self.typed_operand(value, Type::I32)?]),
        };
        Ok((if inverted { Test::new(cond).inverted() } else { Test::new(cond) }, args))
    }
}
