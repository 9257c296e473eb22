//! The marks that ir3 hardware wants beside its waits: (jp), (ei) and (ul).

use cranelift_entity::SecondaryMap;
use regscope_ir::targets::Target;
use regscope_ir::{Function, Inst, Mark, Note, Op, Operand, Space, Unit};

pub fn add_notes(code: &mut Function, target: &Target) {
    for &note in &target.notes {
        let marked = match note {
            Note::Jp => jump_targets(code),
            Note::Ei => last_varying_fetch(code, target).into_iter().collect(),
            Note::Ul => last_relative_accesses(code, target),
        };
        for at in marked {
            code.body[at].marks.push(Mark::Note(note));
        }
    }
}

/// As in ir3, there is one only if every fetch is in the entry's first block, which all lanes run once.
fn last_varying_fetch(code: &Function, target: &Target) -> Option<usize> {
    let last = code.body.iter().rposition(|inst| target.unit_of(inst, code) == Unit::Interp)?;
    let starts_block = |inst: &Inst| matches!(inst.op, Op::Label(_)) || inst.op.ends_block();
    let may_fetch_in_call = code.body[last..].iter().any(|inst| matches!(inst.op, Op::Call(_)));
    (code.is_entry() && !code.body[..last].iter().any(starts_block) && !may_fetch_in_call).then_some(last)
}

fn jump_targets(code: &Function) -> Vec<usize> {
    let mut is_target = SecondaryMap::new();
    for label in code.body.iter().filter_map(|inst| inst.op.jump_target()) {
        is_target[label] = true;
    }
    let mut has_landed = false;
    let mut is_landing = |inst: &Inst| match inst.op {
        Op::Label(label) => {
            has_landed |= is_target[label];
            false
        }
        _ => std::mem::take(&mut has_landed),
    };
    (0..code.body.len()).filter(|&at| is_landing(&code.body[at])).collect()
}

/// The model has no address register, so a relative access's index register stands for it.
fn last_relative_accesses(code: &Function, target: &Target) -> Vec<usize> {
    let index_of = |inst: &Inst| match inst.op {
        Op::Load(Space::Array(array)) | Op::Store(Space::Array(array))
            if code.arrays[array].base.is_some() =>
        {
            inst.args[0].var()
        }
        _ if target.unit_of(inst, code) == Unit::Uniform => inst.args.first()?.var(),
        _ => None,
    };
    let mut last = Vec::new();
    let mut used_later = None;
    for (at, inst) in code.body.iter().enumerate().rev() {
        let is_rewritten = used_later.is_some_and(|index| inst.defs.contains(&Operand::Var(index)));
        if is_rewritten || inst.op.ends_block() || !inst.op.is_instruction() {
            used_later = None;
        }
        if let Some(index) = index_of(inst)
            && used_later.replace(index) != Some(index)
        {
            last.push(at);
        }
    }
    last
}
