//! Edits of the flow of control: needless jumps, unreachable blocks, and code on edges.

use cranelift_entity::SecondaryMap;

use crate::analysis::Cfg;
use crate::ir::{Function, Inst, Label, Op, Reason};

/// Removes jumps to the next instruction, and turns a branch over a jump into one inverted branch,
/// until neither is left. It runs before waits are inserted, so it cannot shorten a delay.
pub fn resolve(function: &mut Function) {
    let mut uses = label_uses(function);
    // Built backwards, so that each jump sees the finished code after it.
    let mut kept: Vec<Inst> = Vec::with_capacity(function.body.len());
    for mut inst in std::mem::take(&mut function.body).into_iter().rev() {
        let opens_with = |code: &[Inst], label: Label| {
            code.iter()
                .rev()
                .take_while(|next| !next.op.is_instruction())
                .any(|next| next.op == Op::Label(label))
        };
        match inst.op {
            Op::Jump(label) if opens_with(&kept, label) => {
                uses[label] -= 1;
                continue;
            }
            Op::Branch(..) => {
                let is_unused_label = |next: &Inst| matches!(next.op, Op::Label(label) if uses[label] == 0);
                let mut next = kept.iter().rposition(|next| !is_unused_label(next));
                while let Some(at) = next
                    && let (Op::Branch(test, over), Op::Jump(target)) = (inst.op, kept[at].op)
                    && opens_with(&kept[..at], over)
                {
                    inst.op = Op::Branch(test.inverted(), target);
                    uses[over] -= 1;
                    kept.remove(at);
                    next = kept
                        .iter()
                        .rposition(|next| !matches!(next.op, Op::Label(label) if uses[label] == 0));
                }
            }
            _ => {}
        }
        kept.push(inst);
    }
    kept.reverse();
    function.body = kept;
    drop_unused_labels(function);
}

fn label_uses(function: &Function) -> SecondaryMap<Label, u32> {
    let mut uses = SecondaryMap::with_capacity(function.labels.len());
    function.body.iter().filter_map(|inst| inst.op.jump_target()).for_each(|label| uses[label] += 1);
    uses
}

/// Labels that the user named stay.
pub fn drop_unused_labels(function: &mut Function) {
    let uses = label_uses(function);
    let Function { body, labels, .. } = function;
    body.retain(|inst| !matches!(inst.op, Op::Label(label) if uses[label] == 0 && labels[label].is_empty()));
}

/// Removes the blocks that nothing reaches, and the jumps and labels that this makes needless.
pub fn drop_unreachable(function: &mut Function, cfg: &Cfg) {
    let mut is_reached = vec![false; function.body.len()];
    for block in cfg.depth_first().0 {
        is_reached[cfg.blocks[block as usize].insts()].fill(true);
    }
    let mut is_reached = is_reached.into_iter();
    function.body.retain(|_| is_reached.next() == Some(true));
    resolve(function);
}

/// Appends `inst` to the function with code on the edge that its jump takes.
///
/// The code stays in line, behind an inverted branch, so that lanes meet where they did before.
pub fn push_with_edge(function: &mut Function, mut inst: Inst, on_edge: Vec<Inst>) {
    match inst.op {
        Op::Branch(test, target) if !on_edge.is_empty() => {
            let skip = function.new_label();
            let tail = [Op::Jump(target), Op::Label(skip)].map(|op| inst.companion(op, Reason::Edge));
            inst.op = Op::Branch(test.inverted(), skip);
            function.body.push(inst);
            function.body.extend(on_edge.into_iter().chain(tail));
        }
        _ => function.body.extend(on_edge.into_iter().chain([inst])),
    }
}
