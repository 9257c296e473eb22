//! Control flow, which stays structured.
//!
//! A switch, or a call that returns early, is a loop that runs once and is left by `break`. A jump
//! out of several such scopes sets a flag, which is tested after each of them.

use naga::{Block, Statement, SwitchCase, SwitchValue};
use regscope_ir::tree::Stmt;
use regscope_ir::{Operand, Result, Span, Test, Var};

use super::builder::{UNNAMED, Word, calc};
use super::{Expr, Lowering};

#[derive(Clone, Copy)]
pub enum ScopeKind<'a> {
    Loop { continuing: &'a Block, break_if: Option<Expr> },
    Switch,
    Call,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Break,
    Continue,
}

/// A jump to the scope at `target` that has to pass through inner ones.
#[derive(Clone, Copy)]
struct Passage {
    target: usize,
    exit: Exit,
    flag: Var,
}

pub struct Scope<'a> {
    kind: ScopeKind<'a>,
    is_left: bool,
    passages: Vec<Passage>,
}

impl<'a> Lowering<'a> {
    pub(super) fn scope(
        &mut self,
        kind: ScopeKind<'a>,
        body: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let (span, repeats) = (self.code.span, matches!(kind, ScopeKind::Loop { .. }));
        self.scopes.push(Scope { kind, is_left: false, passages: Vec::new() });
        self.code.open(repeats);
        body(self)?;
        self.close_scope(span, repeats)
    }

    fn close_scope(&mut self, span: Span, repeats: bool) -> Result<()> {
        let Some(Scope { is_left, passages, .. }) = self.scopes.pop() else { return Ok(()) };
        if !repeats && !is_left {
            self.code.close_inline();
            return Ok(());
        }
        let last_character = self.source.floor_char_boundary(span.end.saturating_sub(1) as usize);
        let end_span = Span { start: span.start.max(last_character as u32), ..span };
        if !repeats && !self.code.has_left() {
            self.code.push(Stmt::Break(end_span));
        }
        let body = self.code.close();
        self.code.span = span;
        for passage in passages.iter().filter(|passage| passage.target + 1 == self.scopes.len()) {
            self.code.assign(passage.flag, Word::ZERO);
        }
        self.code.push(Stmt::Loop { body, span, end_span });
        self.code.span = end_span;
        for passage in passages {
            self.when(passage.flag.into(), |lowering| match passage.target + 1 == lowering.scopes.len() {
                true => lowering.jump(passage.exit),
                false => lowering.jump(Exit::Break),
            })?;
        }
        Ok(())
    }

    /// Jumps to the innermost scope of a kind, if there is one.
    pub(super) fn leave(&mut self, exit: Exit, is_target: fn(ScopeKind) -> bool) -> Result<()> {
        let Some(target) = self.scopes.iter().rposition(|scope| is_target(scope.kind)) else { return Ok(()) };
        self.leave_to(exit, target)
    }

    /// Leaves every loop, those of the callers too.
    pub(super) fn leave_loops(&mut self) -> Result<()> {
        let outermost = self.scopes.iter().position(|scope| matches!(scope.kind, ScopeKind::Loop { .. }));
        outermost.map_or(Ok(()), |target| self.leave_to(Exit::Break, target))
    }

    fn leave_to(&mut self, exit: Exit, target: usize) -> Result<()> {
        let Some(outermost) = self.scopes.get(target + 1) else { return self.jump(exit) };
        let is_same = |passage: &Passage| passage.target == target && passage.exit == exit;
        let known = outermost.passages.iter().copied().find(is_same);
        let passage = known.unwrap_or_else(|| Passage { target, exit, flag: self.code.variable(UNNAMED) });
        for scope in self.scopes[target + 1..].iter_mut().filter(|scope| !scope.passages.iter().any(is_same))
        {
            scope.passages.push(passage);
        }
        self.code.assign(passage.flag, 1.into());
        self.jump(Exit::Break)
    }

    /// Leaves the innermost scope, or goes on to its next iteration.
    fn jump(&mut self, exit: Exit) -> Result<()> {
        let span = self.code.span;
        if exit == Exit::Continue {
            self.finish_iteration()?;
        } else if let Some(scope) = self.scopes.last_mut() {
            scope.is_left = true;
        }
        if !self.code.has_left() {
            self.code.push(if exit == Exit::Break { Stmt::Break(span) } else { Stmt::Continue(span) });
        }
        Ok(())
    }

    /// The tree has no `continuing` block, so each way to the next iteration gets a copy of it.
    fn finish_iteration(&mut self) -> Result<()> {
        if let Some(&Scope { kind: ScopeKind::Loop { continuing, break_if }, .. }) = self.scopes.last()
            && !self.code.has_left()
        {
            self.block(continuing)?;
            if let Some(condition) = break_if.filter(|_| !self.code.has_left()) {
                let condition = self.word(condition)?;
                self.when(condition, |lowering| lowering.jump(Exit::Break))?;
            }
        }
        Ok(())
    }

    pub(super) fn repeat(
        &mut self,
        body: &'a Block,
        continuing: &'a Block,
        break_if: Option<Expr>,
    ) -> Result<()> {
        self.scope(ScopeKind::Loop { continuing, break_if }, |lowering| {
            lowering.block(body)?;
            // A last `continue` needs no jump.
            if let Some(Stmt::Continue(_)) = lowering.code.statements().last() {
                lowering.code.statements().pop();
                return Ok(());
            }
            lowering.finish_iteration()
        })
    }

    fn arm(&mut self, body: impl FnOnce(&mut Self) -> Result<()>) -> Result<Vec<Stmt>> {
        self.code.open(false);
        self.nested(body)?;
        Ok(self.code.close())
    }

    fn when(&mut self, condition: Word, body: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        match condition.literal() {
            Some(0) => Ok(()),
            Some(_) => body(self),
            None => {
                let (span, test) = (self.code.span, self.code.test(condition));
                let then = self.arm(body)?;
                self.push_if(test, then, Vec::new(), span);
                Ok(())
            }
        }
    }

    pub(super) fn conditional(
        &mut self,
        condition: Expr,
        accept: &'a Block,
        reject: &'a Block,
    ) -> Result<()> {
        // The statement's own span would cover both arms.
        self.move_to(self.frame.expressions.get_span(condition));
        let (span, condition) = (self.code.span, self.word(condition)?);
        if let Some(bits) = condition.literal() {
            return self.block(if bits != 0 { accept } else { reject });
        }
        if only_discards(accept) && reject.is_empty() && (self.parsed.demotes || !self.code.in_loop()) {
            self.discard(condition);
            return Ok(());
        }
        let test = self.code.test(condition);
        let mut arms = [Vec::new(), Vec::new()];
        for (arm, block) in arms.iter_mut().zip([accept, reject]) {
            self.code.open(false);
            self.block(block)?;
            *arm = self.code.close();
        }
        let [then, otherwise] = arms;
        self.push_if(test, then, otherwise, span);
        Ok(())
    }

    fn push_if(
        &mut self,
        (test, args): (Test, Vec<Operand>),
        then: Vec<Stmt>,
        otherwise: Vec<Stmt>,
        span: Span,
    ) {
        let (test, then, otherwise) =
            if then.is_empty() { (test.inverted(), otherwise, then) } else { (test, then, otherwise) };
        if !then.is_empty() {
            self.code.push(Stmt::If { test, args, then, otherwise, span, else_span: span });
        }
    }

    pub(super) fn switch(&mut self, selector: Expr, cases: &'a [SwitchCase]) -> Result<()> {
        self.move_to(self.frame.expressions.get_span(selector));
        let (span, selector) = (self.code.span, self.word(selector)?);
        let mut groups: Vec<&[SwitchCase]> =
            cases.split_inclusive(|case| !case.fall_through || !case.body.is_empty()).collect();
        let falls_through = |group: &[SwitchCase]| group.last().is_some_and(runs_into_next);
        let has_default = |group: &[SwitchCase]| group.iter().any(|case| label(case).is_none());
        // Unless one case runs into the next, the default can come last and needs no test.
        let fell = groups
            .iter()
            .rev()
            .skip(1)
            .any(|group| falls_through(group))
            .then(|| self.code.variable(UNNAMED));
        match fell {
            Some(flag) => self.code.assign(flag, Word::ZERO),
            None => groups.sort_by_key(|group| has_default(group)),
        }
        self.scope(ScopeKind::Switch, |lowering| {
            for (position, &group) in groups.iter().enumerate() {
                if lowering.code.has_left() {
                    break;
                }
                lowering.code.span = span;
                let mut is_entered = if has_default(group) {
                    let is_later =
                        lowering.matches(selector, groups[position + 1..].iter().copied().flatten());
                    calc!(lowering.code, IsZero(is_later))
                } else {
                    lowering.matches(selector, group)
                };
                if let Some(flag) = fell.filter(|_| position > 0 && falls_through(groups[position - 1])) {
                    is_entered = calc!(lowering.code, Or(is_entered, flag));
                }
                lowering.when(is_entered, |lowering| {
                    group.iter().try_for_each(|case| lowering.block(&case.body))?;
                    match fell.filter(|_| falls_through(group) && !lowering.code.has_left()) {
                        Some(flag) => lowering.code.assign(flag, 1.into()),
                        None => lowering.jump(Exit::Break)?,
                    }
                    Ok(())
                })?;
            }
            Ok(())
        })
    }

    fn matches(&mut self, selector: Word, cases: impl IntoIterator<Item = &'a SwitchCase>) -> Word {
        let either = |any: Option<Word>, label: u32| {
            let equal = calc!(self.code, Eq(selector, label));
            Some(any.map_or(equal, |any| calc!(self.code, Or(any, equal))))
        };
        cases.into_iter().filter_map(label).fold(None, either).unwrap_or(Word::ZERO)
    }
}

fn label(case: &SwitchCase) -> Option<u32> {
    match case.value {
        SwitchValue::I32(value) => Some(value as u32),
        SwitchValue::U32(value) => Some(value),
        SwitchValue::Default => None,
    }
}

/// The last statement of a block, looking into plain blocks.
fn last_statement(mut block: &Block) -> Option<&Statement> {
    while let Some(Statement::Block(inner)) = block.last() {
        block = inner;
    }
    block.last()
}

fn runs_into_next(case: &SwitchCase) -> bool {
    let last = last_statement(&case.body);
    case.fall_through
        && !matches!(last, Some(Statement::Break | Statement::Continue | Statement::Return { .. }))
}

fn only_discards(mut block: &Block) -> bool {
    while let [Statement::Block(inner)] = &block[..] {
        block = inner;
    }
    matches!(block[..], [Statement::Kill])
}
