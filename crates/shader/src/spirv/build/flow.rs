//! Turns a function's blocks into nested statements, as their merge instructions say.
//!
//! A walk follows the branches, with a stack of the constructs that it is in. A branch to a block that one
//! of those names becomes a jump, or ends the statement. Any other leads on to the next block, which must
//! be new. So each block is built once, and control flow that is not structured is refused.

use naga::{Block, Expression, Handle, Literal, Scalar, Statement};
use regscope_ir::Result;
use rspirv::spirv::Op;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Builder;
use super::emit::Class;
use super::function::BasicBlock;
use crate::spirv::{Id, Instruction};

#[derive(Default)]
pub struct Flow<'a> {
    /// A block is taken out as it is built.
    blocks: FxHashMap<Id, Option<BasicBlock<'a>>>,
    /// Innermost last.
    constructs: Vec<Construct>,
    /// The merge blocks and continue targets that something branches to.
    reached: FxHashSet<Id>,
}

impl<'a> Flow<'a> {
    pub fn note(&mut self, block: BasicBlock<'a>) {
        self.blocks.insert(block.label, Some(block));
    }

    /// If the innermost construct is a switch: where the case being built falls through to, so far.
    pub fn fall_through(&mut self) -> Option<&mut Option<Id>> {
        if let Kind::Switch { next, .. } = &mut self.constructs.last_mut()?.kind { Some(next) } else { None }
    }
}

struct Construct {
    kind: Kind,
    merge: Id,
    /// The outer constructs that are left from inside this one, by depth, each with the flag that says so.
    passages: Vec<(usize, Handle<Expression>)>,
}

pub enum Kind {
    Selection,
    /// `next` is the case that the one being built falls through to.
    Switch {
        cases: FxHashSet<Id>,
        next: Option<Id>,
    },
    Loop {
        continue_target: Id,
    },
    /// The part of a loop from its continue target to its back edge.
    Continuing {
        header: Id,
    },
}

impl Kind {
    fn is_loop(&self) -> bool {
        matches!(self, Kind::Loop { .. } | Kind::Continuing { .. })
    }
}

/// What a branch becomes.
#[derive(Clone, Copy, PartialEq)]
pub enum Route {
    /// The target's code follows.
    Onward,
    /// The innermost construct's statements end, which leads to the target.
    End,
    /// It leaves the loop or switch at this depth.
    Break(usize),
    Continue,
}

impl<'a> Builder<'a> {
    /// Builds the blocks from this one on, until the innermost construct ends or is left.
    pub(super) fn sequence(&mut self, label: Id) -> Result<()> {
        let mut next = Some(label);
        while let Some(label) = next {
            let block = match self.frame.flow.blocks.get_mut(&label).map(Option::take) {
                Some(Some(block)) => block,
                Some(None) => return self.unstructured(label),
                None => return self.misfit(label, "a label of this function"),
            };
            next = match block.merge {
                Some(merge) if merge.op == Op::LoopMerge => self.repeat(block, merge)?,
                _ => self.basic_block(block)?,
            };
        }
        Ok(())
    }

    pub(super) fn unstructured<T>(&self, label: Id) -> Result<T> {
        let label = self.spelling(label);
        self.refuse(format!(
            "the control flow into `{label}` is not structured: it needs `OpSelectionMerge` or `OpLoopMerge`"
        ))
    }

    /// Gives the block that follows, like the other functions that give a label.
    fn basic_block(&mut self, block: BasicBlock<'a>) -> Result<Option<Id>> {
        let BasicBlock { label, body, merge, terminator: Instruction { op, words, span } } = block;
        self.instructions(body)?;
        self.span = *span;
        let merge = merge.filter(|merge| merge.op == Op::SelectionMerge).map(|merge| merge.words[0]);
        match (op, &words[..], merge) {
            (Op::Branch, &[target], _) => return self.branch(label, target),
            (Op::BranchConditional, &[condition, accept, reject, ..], _) => {
                return self.conditional(label, condition, [accept, reject], merge);
            }
            (Op::Switch, &[selector, default, ref cases @ ..], Some(merge)) => {
                return self.switch(label, selector, default, cases.as_chunks().0, merge);
            }
            (Op::Switch, ..) => return self.refuse("a switch needs `OpSelectionMerge`"),
            (Op::Return | Op::ReturnValue, ..) => self.return_from(words.first().copied())?,
            (Op::Kill | Op::TerminateInvocation, ..) => self.push(Statement::Kill),
            (Op::Unreachable, ..) => {}
            _ => return self.refuse("a block must end with a branch or a return"),
        }
        Ok(None)
    }

    pub(super) fn route(&self, target: Id) -> Route {
        let mut is_in_inner_loop = false;
        let constructs = &self.frame.flow.constructs;
        for (depth, Construct { kind, merge, .. }) in constructs.iter().enumerate().rev() {
            let ends = match kind {
                Kind::Selection => target == *merge,
                _ if target == *merge => return Route::Break(depth),
                Kind::Switch { cases, .. } => cases.contains(&target),
                Kind::Loop { continue_target: next } | Kind::Continuing { header: next } => target == *next,
            };
            if ends && depth + 1 == constructs.len() {
                return Route::End;
            } else if ends && matches!(kind, Kind::Loop { .. }) && !is_in_inner_loop {
                return Route::Continue;
            }
            is_in_inner_loop |= kind.is_loop();
        }
        Route::Onward
    }

    fn branch(&mut self, from: Id, target: Id) -> Result<Option<Id>> {
        self.set_phis(from, target)?;
        self.go_to(target)
    }

    fn go_to(&mut self, target: Id) -> Result<Option<Id>> {
        match self.route(target) {
            Route::Onward => return Ok(Some(target)),
            Route::Break(depth) => self.leave(depth),
            Route::Continue => self.push(Statement::Continue),
            Route::End => {
                if let Some(next) = self.frame.flow.fall_through()
                    && *next.get_or_insert(target) != target
                {
                    return self.refuse("a case can fall through to only one other");
                }
            }
        }
        self.frame.flow.reached.insert(target);
        Ok(None)
    }

    /// Leaves the loop or switch at this depth.
    fn leave(&mut self, depth: usize) {
        let constructs = &self.frame.flow.constructs;
        let innermost = constructs.iter().rposition(|construct| !matches!(construct.kind, Kind::Selection));
        self.pass_through(innermost.unwrap_or(depth), depth);
        self.push(Statement::Break);
    }

    /// naga's jumps leave only one loop or switch. This sets the flag that, after `inner`, leaves `outer`.
    fn pass_through(&mut self, inner: usize, outer: usize) {
        if inner == outer {
            return;
        }
        let known =
            self.frame.flow.constructs[inner].passages.iter().copied().find(|passage| passage.0 == outer);
        let (_, flag) = known.unwrap_or_else(|| {
            let ty = self.vector_type(Scalar::BOOL, 1);
            let passage = (outer, self.local(None, ty));
            self.frame.flow.constructs[inner].passages.push(passage);
            passage
        });
        self.set_flag(flag, true);
    }

    fn set_flag(&mut self, pointer: Handle<Expression>, truth: bool) {
        let value = self.literal(Literal::Bool(truth)).handle;
        self.push(Statement::Store { pointer, value });
    }

    pub(super) fn open(&mut self, kind: Kind, merge: Id) {
        self.frame.flow.constructs.push(Construct { kind, merge, passages: Vec::new() });
    }

    fn reopen_as(&mut self, kind: Kind) {
        if let Some(construct) = self.frame.flow.constructs.last_mut() {
            construct.kind = kind;
        }
    }

    /// Adds the innermost construct's statement, and goes on to its merge block.
    pub(super) fn close(&mut self, statement: Statement) -> Result<Option<Id>> {
        let Some(Construct { merge, passages, .. }) = self.frame.flow.constructs.pop() else {
            return Ok(None);
        };
        for &(_, flag) in &passages {
            self.set_flag(flag, false);
        }
        self.push(statement);
        for (depth, pointer) in passages {
            let condition = self.append(Expression::Load { pointer });
            let (accept, ()) = self.block(|builder| {
                builder.leave(depth);
                Ok(())
            })?;
            self.push(Statement::If { condition, accept, reject: Block::new() });
        }
        if self.frame.flow.reached.contains(&merge) { self.go_to(merge) } else { Ok(None) }
    }

    /// The statements of an edge, and of all that follows it within the innermost construct.
    pub(super) fn arm(&mut self, from: Id, target: Id) -> Result<Block> {
        let build =
            |builder: &mut Self| builder.branch(from, target)?.map_or(Ok(()), |next| builder.sequence(next));
        Ok(self.block(build)?.0)
    }

    fn conditional(
        &mut self,
        from: Id,
        condition: Id,
        targets: [Id; 2],
        merge: Option<Id>,
    ) -> Result<Option<Id>> {
        let condition = self.sized(condition, Class::Bool, 1)?.handle;
        if targets[0] == targets[1] {
            let Some(merge) = merge else { return self.branch(from, targets[0]) };
            self.open(Kind::Selection, merge);
            let only = self.arm(from, targets[0])?;
            return self.close(Statement::Block(only));
        }
        // Without a merge block, an arm that jumps away lets the other follow the statement.
        let mut after = None;
        if let Some(merge) = merge {
            self.open(Kind::Selection, merge);
        } else {
            let jumps = |&arm: &usize| matches!(self.route(targets[arm]), Route::Break(_) | Route::Continue);
            after = (0..2).find(jumps).map(|arm| targets[1 - arm]);
        }
        let mut arms = [Block::new(), Block::new()];
        for (arm, target) in arms.iter_mut().zip(targets) {
            if after != Some(target) {
                *arm = self.arm(from, target)?;
            }
        }
        let [accept, reject] = arms;
        let statement = Statement::If { condition, accept, reject };
        if merge.is_some() {
            return self.close(statement);
        }
        self.push(statement);
        after.map_or(Ok(None), |target| self.branch(from, target))
    }

    fn repeat(&mut self, header: BasicBlock<'a>, merge: &Instruction) -> Result<Option<Id>> {
        let continue_target = merge.words[1];
        self.span = merge.span;
        self.open(Kind::Loop { continue_target }, merge.words[0]);
        let (body, (continuing, ())) = self.block(|builder| {
            if let Some(next) = builder.basic_block(header)? {
                builder.sequence(next)?;
            }
            // The continuing block is built inside the body, whose values it may use.
            builder.reopen_as(Kind::Continuing { header: header.label });
            let is_run =
                continue_target != header.label && builder.frame.flow.reached.contains(&continue_target);
            builder.block(|builder| if is_run { builder.sequence(continue_target) } else { Ok(()) })
        })?;
        self.close(Statement::Loop { body, continuing, break_if: None })
    }
}
