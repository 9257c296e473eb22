//! Statements, in slide style and structured style.

use super::declaration::Binding;
use super::lexer::{Token, line_number};
use super::parser::Parser;
use crate::error::{Error, Result, Span};
use crate::ir::tree::{Phi, Stmt};
use crate::ir::{Inst, Label, Mark, Op, Opcode, Operand, Space, Type};

impl<'a> Parser<'a> {
    /// Reads up to a `}` or the end of the text.
    pub fn statements(&mut self) -> Result<()> {
        loop {
            let start = self.span();
            match self.peek() {
                Token::End | Token::Sign("}") => return Ok(()),
                Token::Newline | Token::Sign(";") => self.at += 1,
                Token::LineNumber => {
                    let number = self.advance();
                    self.define_label(number, start)?;
                }
                Token::Word if self.at_label() => {
                    let name = self.advance();
                    self.advance();
                    self.define_label(name, start)?;
                }
                _ => {
                    self.marked_statement()?;
                    let closed_block = self.tokens[self.at.saturating_sub(1)].0 == Token::Sign("}");
                    if !self.at_statement_end() && !closed_block {
                        return self.leftover();
                    }
                }
            }
        }
    }

    fn at_label(&self) -> bool {
        let is_typed_name = self.type_at(2).is_some() && (self.assignment_at(3).is_some() || self.is(3, ","));
        let is_live_list = self.is_keyword(0, "live_in") || self.is_keyword(0, "live_out");
        self.is(1, ":") && !is_typed_name && !is_live_list
    }

    /// `{ … }`, and the span of its closing brace.
    pub fn block(&mut self) -> Result<(Vec<Stmt>, Span)> {
        while self.peek() == Token::Newline {
            self.advance();
        }
        let open = self.span();
        self.expect("{")?;
        let inner = self.collect(Self::statements)?;
        let close = self.span();
        if self.eat("}") { Ok((inner, close)) } else { Err(Error::at(open, "this `{` is never closed")) }
    }

    fn collect(&mut self, read: impl FnOnce(&mut Self) -> Result<()>) -> Result<Vec<Stmt>> {
        let outer = std::mem::take(&mut self.scope.block);
        self.nested(read)?;
        Ok(std::mem::replace(&mut self.scope.block, outer))
    }

    fn marked_statement(&mut self) -> Result<()> {
        let (start, first) = (self.span(), self.scope.block.len());
        let marks = self.marks()?;
        self.statement()?;
        if self.is_keyword(0, "when") && self.scope.block.len() > first {
            self.predicate()?;
        }
        match &mut self.scope.block[first..] {
            _ if marks.is_empty() => {}
            [Stmt::Inst(inst)] => inst.marks.extend(marks),
            _ => return Err(Error::at(start, "a mark must stand before a single instruction")),
        }
        Ok(())
    }

    /// `when p`, after the instruction that it predicates.
    fn predicate(&mut self) -> Result<()> {
        let span = self.span();
        self.advance();
        match self.scope.block.pop() {
            Some(Stmt::Inst(mut inst)) if inst.needs_predicate() => {
                inst.args.push(self.plain_operand(Type::I32)?);
                self.scope.block.push(Stmt::Inst(Inst {
                    predicated: true,
                    span: self.since(inst.span),
                    ..inst
                }));
                Ok(())
            }
            _ => Err(Error::at(
                span,
                "only what has an effect, or a derivative, takes `when`; use `select` or `if`",
            )),
        }
    }

    fn at_assignment(&self) -> bool {
        match self.peek() {
            Token::Sign("(" | "[") => true,
            Token::Word => {
                self.assignment_at(1).is_some() || matches!(self.peek_at(1), Token::Sign("@" | "," | ":"))
            }
            _ => false,
        }
    }

    fn statement(&mut self) -> Result<()> {
        let start = self.span();
        if self.eat_live("in") {
            return self.inputs(start);
        }
        if self.eat_live("out") {
            return self.ret(start);
        }
        if self.at_assignment() {
            return self.assignment();
        }
        if self.peek() != Token::Word {
            return self.expected("a statement");
        }
        if self.is(1, "[") && self.assignment_at(self.past_brackets(1)).is_some() {
            return self.store();
        }
        let is_call = self.is(1, "(") && self.function_names.contains(self.text_at(0));
        let keyword = if is_call { String::new() } else { self.text_at(0).to_lowercase() };
        self.at += 1;
        match keyword.as_str() {
            "in" => self.inputs(start),
            "uniform" => self.list(Self::uniform).map(drop),
            "array" => self.list(Self::array).map(drop),
            "registers" => self.machine_registers(start),
            "fn" => self.function(start),
            "if" => self.conditional(start),
            "loop" | "while" => self.repetition(keyword == "while", start),
            "break" | "continue" if self.scope.loops == 0 => {
                Err(Error::at(start, format!("`{keyword}` stands outside any loop")))
            }
            "break" | "continue" => {
                self.scope.block.push(if keyword == "break" {
                    Stmt::Break(start)
                } else {
                    Stmt::Continue(start)
                });
                Ok(())
            }
            "goto" => {
                let op = Op::Jump(self.jump_target()?);
                self.emit(Inst::new(op, [], [], self.since(start)))
            }
            "ret" | "return" => self.ret(start),
            "nop" => self.emit(Inst::new(Op::Nop, [], [], start)),
            "s_nop" => {
                let marks = vec![Mark::Repeat(self.count("a nop's count", 255)? as u8)];
                self.emit(Inst { marks, ..Inst::new(Op::Nop, [], [], self.since(start)) })
            }
            "s_waitcnt" => {
                let marks = self.counts()?;
                self.emit(Inst { marks, ..Inst::new(Op::Wait, [], [], self.since(start)) })
            }
            "spill" => {
                let slot = self.slot()?;
                self.expect(",")?;
                let value = self.plain_operand(Type::Any)?;
                self.emit(Inst::new(Op::Mov, [slot], [value], self.since(start)))
            }
            "swap" => self.swap(start),
            _ => {
                self.at -= 1;
                self.effect(Opcode::named(&keyword).is_some())
            }
        }
    }

    /// An operation or call whose results, if any, are dropped.
    fn effect(&mut self, is_opcode: bool) -> Result<()> {
        let operation = if is_opcode { self.keyword_operation()? } else { None };
        let value = operation.map_or_else(|| self.expression(), Ok)?;
        if !self.at_operation_end() {
            return self.leftover();
        }
        let inst = self.instruction(value, Type::Any)?;
        self.require_results(&inst, 0)?;
        self.emit(inst)
    }

    fn ret(&mut self, start: Span) -> Result<()> {
        let results = match self.is(0, "(") && self.has_inner_comma() {
            true => self.parenthesised(|parser| parser.plain_operand(Type::Any))?,
            false => self.loose_list(|parser| parser.plain_operand(Type::Any))?,
        };
        self.emit(Inst::new(Op::Ret, [], results, self.since(start)))
    }

    fn jump_target(&mut self) -> Result<Label> {
        let (span, length) = match line_number(self.source, &self.tokens[self.at..]) {
            Some(number) => number,
            None if self.peek() == Token::Word => (self.span(), 1),
            None => return self.expected("a label or a line number"),
        };
        self.at += length;
        Ok(self.jump_to(span))
    }

    fn conditional(&mut self, start: Span) -> Result<()> {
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

    fn repetition(&mut self, is_while: bool, start: Span) -> Result<()> {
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

    fn swap(&mut self, start: Span) -> Result<()> {
        let pair =
            if self.is(0, "(") { self.parenthesised(Self::binding)? } else { self.list(Self::binding)? };
        self.require_distinct(&pair, &mut Default::default())?;
        let span = self.since(start);
        let [Binding { operand: Operand::Var(a), .. }, Binding { operand: Operand::Var(b), .. }] = pair[..]
        else {
            return Err(Error::at(span, "`swap` takes two variables or registers"));
        };
        let is_float = &mut self.scope.is_float;
        (is_float[a], is_float[b]) = (is_float[b], is_float[a]);
        if [a, b].iter().all(|&var| self.scope.function.vars[var].register.is_some()) {
            return self.emit(Inst::new(Op::Swap, [a.into(), b.into()], [b.into(), a.into()], span));
        }
        let held = self.temporary();
        [(held, a), (a, b), (b, held)]
            .into_iter()
            .try_for_each(|(to, from)| self.emit(Inst::new(Op::Mov, [to.into()], [from.into()], span)))
    }

    fn assign_sign(&mut self) -> Result<()> {
        let Some(length) = self.assignment_at(0) else { return self.expected("`=`") };
        self.at += length;
        Ok(())
    }

    fn store(&mut self) -> Result<()> {
        let start = self.span();
        if self.space(self.text_at(0)).is_none() {
            return self.expression().map(drop);
        }
        let (space, address) = self.address()?;
        self.assign_sign()?;
        let mut inst = Inst::new(Op::Store(space), [], address, start);
        match space {
            Space::Array(array) => inst.args.push(self.plain_operand(self.scope.function.arrays[array].ty)?),
            _ => self.tuple(&mut inst, Type::Any)?,
        }
        self.emit(Inst { span: self.since(start), ..inst })
    }

    fn assignment(&mut self) -> Result<()> {
        let start = self.span();
        let dests =
            if self.is(0, "(") { self.parenthesised(Self::binding)? } else { self.list(Self::binding)? };
        self.require_distinct(&dests, &mut Default::default())?;
        self.assign_sign()?;
        let known_type = |parser: &Self, dest: &Binding| {
            let is_float = dest.operand.var().is_some_and(|var| parser.scope.is_float[var]);
            dest.ty.unwrap_or(if is_float { Type::F32 } else { Type::I32 })
        };
        let wanted = dests.first().map_or(Type::Any, |dest| known_type(self, dest));
        let is_phi = (self.is_keyword(0, "phi") || self.is_keyword(0, "φ")) && self.is(1, "(");
        let ty = if is_phi && !self.function_names.contains(self.text_at(0)) {
            self.phi(&dests, wanted, start)?
        } else {
            let value = self.expression()?;
            let ty = value.ty;
            let mut inst = self.instruction(value, wanted)?;
            self.require_results(&inst, dests.len())?;
            inst.defs.extend(dests.iter().map(|dest| dest.operand));
            self.emit(Inst { span: self.since(start), ..inst })?;
            ty
        };
        for dest in &dests {
            let ty = if ty == Type::Any || dest.ty.is_some() { known_type(self, dest) } else { ty };
            self.set_type(dest.operand, ty);
        }
        Ok(())
    }

    fn phi(&mut self, dests: &[Binding], wanted: Type, start: Span) -> Result<Type> {
        let [Binding { operand: Operand::Var(dest), .. }] = *dests else {
            return Err(Error::at(start, "a phi defines one variable"));
        };
        self.advance();
        let (mut ty, emitted) = (wanted, self.scope.block.len());
        let values = self.parenthesised(|parser| {
            if !parser.is(1, ":") {
                return parser.expected("a label and a value, as in `phi(L1: a, L2: b)`");
            }
            let name = parser.word("a label")?;
            parser.advance();
            let value = parser.expression()?;
            ty = if value.ty == Type::F32 { value.ty } else { ty };
            Ok((parser.label(name), value))
        })?;
        let sources = values
            .into_iter()
            .map(|(label, value)| Ok((label, self.operand(value, ty)?)))
            .collect::<Result<_>>()?;
        if self.scope.block.len() != emitted {
            return Err(Error::at(self.since(start), "a phi's values are names or literals"));
        }
        self.scope.block.push(Stmt::Phi(Phi { dest, sources, span: self.since(start) }));
        Ok(ty)
    }
}

/// Whether `name(…)` is a call even where no function has that name.
pub(super) fn reads_as_call(name: &str) -> bool {
    const KEYWORDS: &str = "in uniform array registers fn if loop while break continue goto ret return nop s_nop \
                            s_waitcnt spill swap reload phi φ live_in live_out";
    let name = name.to_lowercase();
    Opcode::named(&name).is_none()
        && Opcode::overloaded(&name).is_none()
        && crate::ir::Atomic::named(&name).is_none()
        && !KEYWORDS.split(' ').any(|word| word == name)
}
