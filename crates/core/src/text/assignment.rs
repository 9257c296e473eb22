//! Statements that write somewhere: assignments, phis, stores and swaps.

use super::declaration::Binding;
use super::lexer::Token;
use super::parser::Parser;
use crate::error::{Error, Result, Span};
use crate::ir::tree::{Phi, Stmt};
use crate::ir::{Inst, Op, Operand, Space, Type};

impl Parser<'_> {
    pub fn at_assignment(&self) -> bool {
        match self.peek() {
            Token::Sign("(" | "[") => true,
            Token::Word => {
                self.assignment_at(1).is_some() || matches!(self.peek_at(1), Token::Sign("@" | "," | ":"))
            }
            _ => false,
        }
    }

    pub fn swap(&mut self, start: Span) -> Result<()> {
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

    pub fn store(&mut self) -> Result<()> {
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

    pub fn assignment(&mut self) -> Result<()> {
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
