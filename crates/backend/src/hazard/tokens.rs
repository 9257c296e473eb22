//! Gives tokens to the slow operations that some later instruction may have to wait for.
//!
//! Any assignment is right, because a token waits for all that signal it. So one pass over the
//! layout will do: a token is free once its first waiter is passed. When none is, the oldest is waited
//! on and used again, as in NAK.

use regscope_ir::order::Order;
use regscope_ir::targets::{Access, Remedy, Target, WaitStyle};
use regscope_ir::{Function, Mark, Queue, Reg};

use super::pending::{dependency, opened};

/// An instruction's results, or its sources.
#[derive(Clone, Copy)]
struct Operation {
    inst: usize,
    sources: bool,
    is_awaited: bool,
    /// The first instruction in the layout by which it is known to be done.
    done_at: usize,
}

/// Returns, in order, each instruction that takes a token which is not free, with that token.
pub fn assign(code: &mut Function, target: &Target, guarded: &[bool]) -> Vec<(usize, Queue)> {
    let mut reused = Vec::new();
    let tokens: Vec<Queue> =
        target.queues().filter(|&queue| target.wait(queue).style == WaitStyle::Token).collect();
    if tokens.is_empty() {
        return reused;
    }
    // For each token, when it comes free and when it was last given out.
    let mut busy = vec![(0, 0); tokens.len()];
    for Operation { inst, sources, done_at, .. } in
        operations(code, target, guarded).into_iter().filter(|operation| operation.is_awaited)
    {
        let marks = &mut code.body[inst].marks;
        if !marks.iter().any(|mark| matches!(*mark, Mark::Signal { sources: same, .. } if same == sources)) {
            let rank = |&token: &usize| if busy[token].0 <= inst { 0 } else { busy[token].1 };
            let token = (0..tokens.len()).min_by_key(rank).unwrap_or(0);
            if busy[token].0 > inst {
                reused.push((inst, tokens[token]));
            }
            busy[token] = (done_at, inst);
            marks.push(Mark::Signal { queue: tokens[token], sources });
        }
    }
    reused
}

fn operations(code: &Function, target: &Target, guarded: &[bool]) -> Vec<Operation> {
    let mut hazards: Vec<usize> = (0..guarded.len())
        .filter(|&hazard| guarded[hazard] && target.hazards[hazard].remedy == Remedy::Token)
        .collect();
    hazards.order_by(|&hazard| !target.hazards[hazard].guards_results());
    let confined_to = target.hazard_registers();
    let mut operations: Vec<Operation> = Vec::new();
    // For each hazard and register, the operations that are open.
    let mut open = vec![vec![Vec::<usize>::new(); target.register_count()]; hazards.len()];
    let mut block_start = 0;
    for (at, inst) in code.body.iter().enumerate() {
        let access = Access::of(inst, code, target);
        let touched = || access.reads.iter().map(|read| read.0).chain(access.writes.iter().copied());
        for (open, &hazard) in open.iter_mut().zip(&hazards) {
            for reg in
                touched().filter(|&reg| dependency(&target.hazards[hazard], Some(reg), 0, &access).is_some())
            {
                for index in open[reg.index()].drain(..) {
                    if operations[index].done_at == usize::MAX {
                        operations[index].is_awaited = true;
                        let producer = operations[index].inst;
                        let with_sources =
                            operations[index..].iter_mut().take_while(|operation| operation.inst == producer);
                        for operation in with_sources {
                            operation.done_at = operation.done_at.min(at);
                        }
                    }
                }
            }
        }
        // What is open at a block's end may be awaited on any path.
        if inst.op.jump_target().is_some() || !inst.op.is_instruction() || access.leaves {
            for operation in &mut operations[block_start..] {
                operation.is_awaited |= operation.done_at == usize::MAX;
            }
            block_start = operations.len();
        }
        for (open, &index) in open.iter_mut().zip(&hazards) {
            let sources = !target.hazards[index].guards_results();
            for register in opened(&target.hazards[index], confined_to[index].as_deref(), &access) {
                if operations.last().is_none_or(|last| (last.inst, last.sources) != (at, sources)) {
                    operations.push(Operation { inst: at, sources, is_awaited: false, done_at: usize::MAX });
                }
                let operation = operations.len() - 1;
                match register.map(Reg::index) {
                    Some(reg) => open[reg].push(operation),
                    None => {
                        (operations[operation].is_awaited, operations[operation].done_at) = (true, at + 1)
                    }
                }
            }
        }
    }
    operations
}
