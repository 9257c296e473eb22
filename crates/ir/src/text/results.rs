//! `ret`, and `live-out`, which names results for the function's end wherever it is written.

use super::lexer::Token;
use super::parser::Parser;
use crate::error::{Error, Result, Span};
use crate::limits;
use crate::program::tree::Stmt;
use crate::program::{Inst, Op, Operand};

impl Parser<'_> {
    pub fn ret(&mut self, start: Span) -> Result<()> {
        let results = self.results(false)?;
        self.emit(Inst::new(Op::Ret, [], results, self.since(start)))
    }

    pub fn live_out(&mut self, start: Span) -> Result<()> {
        let emitted = self.scope.block.len();
        let results = self.results(true)?;
        let ret = Inst::new(Op::Ret, [], results, self.since(start));
        // It closes one way out if it ends an arm, or stands before code that a jump above leads to.
        let gap = (0..)
            .take_while(|&ahead| matches!(self.peek_at(ahead), Token::Newline | Token::Sign(";")))
            .count();
        let is_before_label = self.peek_at(gap) == Token::LineNumber || self.is(gap + 1, ":");
        if self.scope.open_blocks > usize::from(self.scope.name.is_some())
            || is_before_label && self.scope.has_forward_jump()
        {
            self.scope.has_closing_live_out = true;
            return self.emit(ret);
        }
        if self.scope.block.len() > emitted && self.peek_at(gap) != Token::End && !self.is(gap, "}") {
            return Err(Error::at(
                ret.span,
                "`live-out` takes names; compute this in a statement of its own",
            ));
        }
        match &mut self.scope.live_out {
            Some(earlier) => earlier.args.extend(ret.args),
            None => self.scope.live_out = Some(ret),
        }
        Ok(())
    }

    /// At a function's end, makes what is live out a result of every way out.
    pub fn return_live_out(&mut self) -> Result<()> {
        let Some(ret) = self.scope.live_out.take() else { return Ok(()) };
        // Where each way out has a list of its own, the last list is the last way's alone.
        if !self.scope.has_closing_live_out {
            let mut rets = 0;
            Stmt::each_inst(&self.scope.block, &mut |inst| rets += usize::from(inst.op == Op::Ret));
            if rets.saturating_mul(ret.args.len()) > limits::INSTRUCTIONS {
                return Err(Error::at(ret.span, "this makes too many results; list them on each `ret`"));
            }
            add_to_each_ret(&mut self.scope.block, &ret.args);
        }
        match self.scope.block.last() {
            Some(Stmt::Inst(last)) if last.op == Op::Ret => Ok(()),
            _ => self.emit(ret),
        }
    }

    /// Without a comma only a known name may follow, or `ret a mod b` would have an input `mod`.
    fn results(&mut self, is_live_list: bool) -> Result<Vec<Operand>> {
        let mut position = 0;
        let result = |parser: &mut Self| {
            let is_loose = position > 0 && parser.tokens[parser.at - 1].0 != Token::Sign(",");
            if is_loose
                && !is_live_list
                && !parser.is_raw
                && !parser.scope.vars.contains_key(parser.text_at(0))
            {
                return parser.expected("`,` or the end of the statement");
            }
            let value = parser.expression()?;
            position += 1;
            parser.result(value, position - 1)
        };
        if self.is(0, "(") && self.has_inner_comma() {
            self.parenthesised(result)
        } else {
            self.loose_list(result)
        }
    }
}

fn add_to_each_ret(statements: &mut [Stmt], results: &[Operand]) {
    for statement in statements {
        match statement {
            Stmt::Inst(inst) if inst.op == Op::Ret => add_results(inst, results),
            _ => statement.blocks_mut().for_each(|block| add_to_each_ret(block, results)),
        }
    }
}

fn add_results(ret: &mut Inst, results: &[Operand]) {
    let present: rustc_hash::FxHashSet<Operand> = ret.args.iter().copied().collect();
    ret.args.extend(results.iter().copied().filter(|result| !present.contains(result)));
}
