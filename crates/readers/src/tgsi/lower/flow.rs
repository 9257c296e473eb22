//! Control flow, kept structured.
//!
//! Subroutines share all registers with their callers, so each call is inlined. A `SWITCH`, and a
//! subroutine that returns early, become a loop that runs once and is left by `break`. A jump that
//! must pass through such a loop, or a `RET` through a real one, sets a flag and breaks, and is
//! taken up again after the loop.

use regscope_ir::limits::NESTING;
use regscope_ir::tree::Stmt;
use regscope_ir::{Cond, Error, Op, Opcode, Operand, Result, Span, Test, Type, Var};

use super::Lowering;
use super::builder::Expr;
use crate::tgsi::parse::too_deep;
use crate::tgsi::syntax::{self, Arm, If, Statement, StatementKind, Switch};

type Condition = (Test, Vec<Operand>);

#[derive(Clone, Copy, PartialEq)]
enum Jump {
    Break,
    Continue,
    Return,
}

#[derive(Clone, Copy, PartialEq)]
enum ScopeKind {
    Loop,
    Switch,
    Call(u32),
}

pub struct Scope {
    kind: ScopeKind,
    is_broken_out_of: bool,
    /// The jumps that pass through on their way further out, each with its flag.
    passing: Vec<(Jump, Var)>,
}

/// Whether control may run off the end of the statements, judging by the last one.
pub fn may_fall_through(statements: &[Statement]) -> bool {
    use StatementKind::{Break, Continue, Return};
    !(statements.last()).is_some_and(|last| matches!(last.kind, Break | Continue | Return))
}

impl Lowering<'_> {
    pub(super) fn statements(&mut self, statements: &[Statement]) -> Result<()> {
        for Statement { kind, span } in statements {
            self.code.start(*span)?;
            match kind {
                StatementKind::Instruction(instruction) => self.instruction(instruction),
                StatementKind::If(conditional) => self.conditional(conditional)?,
                StatementKind::Loop { body, end } => {
                    self.scope(ScopeKind::Loop, *end, |this| this.statements(body))?;
                }
                StatementKind::Switch(switch) => {
                    self.scope(ScopeKind::Switch, switch.end, |this| this.arms(switch))?;
                }
                StatementKind::Call(number) => self.call(*number)?,
                StatementKind::Break => self.jump(Jump::Break)?,
                StatementKind::Continue => self.jump(Jump::Continue)?,
                StatementKind::Return => self.jump(Jump::Return)?,
            }
        }
        Ok(())
    }

    /// The statements that `fill` emits, as a list of their own.
    fn block(&mut self, fill: impl FnOnce(&mut Self) -> Result<()>) -> Result<Vec<Stmt>> {
        if self.depth >= NESTING {
            return Err(too_deep(self.code.span));
        }
        let outer = std::mem::take(&mut self.code.block);
        self.depth += 1;
        fill(self)?;
        self.depth -= 1;
        Ok(std::mem::replace(&mut self.code.block, outer))
    }

    fn conditional(&mut self, conditional: &If) -> Result<()> {
        let If { condition, .. } = conditional;
        let (test, args) = if conditional.is_float {
            let value = self.read(condition, 0, Type::F32);
            compare(Opcode::Fne, value, Operand::Float(0))
        } else {
            nonzero(self.read(condition, 0, Type::I32))
        };
        let statement = Stmt::If {
            test,
            args,
            span: self.code.span,
            then: self.block(|this| this.statements(&conditional.then))?,
            otherwise: self.block(|this| this.statements(&conditional.otherwise))?,
            else_span: conditional.else_span,
        };
        self.code.block.push(statement);
        Ok(())
    }

    fn when(&mut self, (test, args): Condition, then: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let span = self.code.span;
        let statement =
            Stmt::If { test, args, then: self.block(then)?, otherwise: Vec::new(), span, else_span: span };
        self.code.block.push(statement);
        Ok(())
    }

    fn scope(
        &mut self,
        kind: ScopeKind,
        end_span: Span,
        fill: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let span = self.code.span;
        self.scopes.push(Scope { kind, is_broken_out_of: false, passing: Vec::new() });
        let mut body = self.block(fill)?;
        let scope = self.scopes.pop().expect("it was pushed above");
        if kind != ScopeKind::Loop && !scope.is_broken_out_of {
            self.code.block.append(&mut body);
            return Ok(());
        }
        if kind != ScopeKind::Loop && !matches!(body.last(), Some(Stmt::Break(_))) {
            body.push(Stmt::Break(end_span));
        }
        self.code.start(span)?;
        for &(_, flag) in &scope.passing {
            self.code.emit([flag], Expr::copy(Operand::Int(0)));
        }
        self.code.block.push(Stmt::Loop { body, span, end_span });
        for (jump, flag) in scope.passing {
            self.code.start(end_span)?;
            self.when(nonzero(flag.into()), |this| this.jump(jump))?;
        }
        Ok(())
    }

    fn jump(&mut self, jump: Jump) -> Result<()> {
        let span = self.code.span;
        let ends_search = |scope: &Scope| match scope.kind {
            ScopeKind::Call(_) => true,
            ScopeKind::Loop => jump != Jump::Return,
            ScopeKind::Switch => jump == Jump::Break,
        };
        let found = self.scopes.iter().rposition(ends_search);
        let is_call = |at: usize| matches!(self.scopes[at].kind, ScopeKind::Call(_));
        let Some(target) = found.filter(|&at| is_call(at) == (jump == Jump::Return)) else {
            return match jump {
                Jump::Break => Err(Error::at(span, "this BRK is in no loop or SWITCH")),
                Jump::Continue => Err(Error::at(span, "this CONT is in no loop")),
                Jump::Return => {
                    self.hand_over_outputs(Op::Ret);
                    Ok(())
                }
            };
        };
        let innermost = self.scopes.len() - 1;
        if target != innermost {
            let flag = self.flag(innermost, jump);
            self.code.emit([flag], Expr::copy(Operand::Int(1)));
        } else if jump == Jump::Continue {
            self.code.block.push(Stmt::Continue(span));
            return Ok(());
        }
        self.scopes[innermost].is_broken_out_of = true;
        self.code.block.push(Stmt::Break(span));
        Ok(())
    }

    fn flag(&mut self, scope: usize, jump: Jump) -> Var {
        let passing = &mut self.scopes[scope].passing;
        if let Some(&(_, flag)) = passing.iter().find(|(known, _)| *known == jump) {
            return flag;
        }
        let flag = (self.code).fresh(if jump == Jump::Return { "returning" } else { "continuing" });
        passing.push((jump, flag));
        flag
    }

    fn call(&mut self, number: u32) -> Result<()> {
        let (kind, span) = (ScopeKind::Call(number), self.code.span);
        let Some(body) = self.shader.subroutines.get(&number) else {
            return Err(Error::at(span, format!("instruction {number} is not a BGNSUB")));
        };
        if self.scopes.iter().any(|scope| scope.kind == kind) {
            return Err(Error::at(span, "this CAL is recursive, which no shader may be"));
        }
        let body = match body.split_last() {
            Some((last, rest)) if matches!(last.kind, StatementKind::Return) => rest,
            _ => body,
        };
        self.scope(kind, span, |this| this.statements(body))
    }

    /// An arm runs if it is chosen, or if the arm before it ran and fell through.
    fn arms(&mut self, switch: &Switch) -> Result<()> {
        let selector = self.read(&switch.selector, 0, Type::I32);
        let mut fallen = None;
        for (at, arm) in switch.arms.iter().enumerate() {
            self.code.start(arm.span)?;
            let later = &switch.arms[at + 1..];
            if arm.is_default && later.is_empty() {
                return self.statements(&arm.body);
            }
            let falls = may_fall_through(&arm.body) && !later.is_empty();
            let condition = match (&arm.values[..], fallen) {
                ([value], None) if !arm.is_default && !falls => {
                    compare(Opcode::Eq, selector, self.read(value, 0, Type::I32))
                }
                _ => {
                    let runs = self.runs(selector, arm, later, fallen);
                    fallen = falls.then_some(runs);
                    nonzero(runs)
                }
            };
            self.when(condition, |this| this.statements(&arm.body))?;
        }
        Ok(())
    }

    fn runs(&mut self, selector: Operand, arm: &Arm, later: &[Arm], fallen: Option<Operand>) -> Operand {
        // Had an earlier case been chosen, control would have left or would have fallen to here.
        let (cases, test, join): (Vec<&syntax::Operand>, _, _) = if arm.is_default {
            let cases = later.iter().flat_map(|arm| &arm.values);
            (cases.collect(), Opcode::Ne, Opcode::And)
        } else {
            (arm.values.iter().collect(), Opcode::Eq, Opcode::Or)
        };
        let mut chosen = None;
        for case in cases {
            let value = self.read(case, 0, Type::I32);
            let passes = self.code.compute(test, [selector, value]);
            chosen = Some(chosen.map_or(passes, |so_far| self.code.compute(join, [so_far, passes])));
        }
        let chosen = chosen.unwrap_or(Operand::Int(1));
        fallen.map_or(chosen, |fallen| self.code.compute(Opcode::Or, [fallen, chosen]))
    }
}

fn nonzero(value: Operand) -> Condition {
    (Test::new(Cond::Nonzero), vec![value])
}

fn compare(opcode: Opcode, a: Operand, b: Operand) -> Condition {
    (Test::new(Cond::Compare(opcode)), vec![a, b])
}
