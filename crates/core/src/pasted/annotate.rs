//! Says of each instruction of pasted code what it serves in the source, and which values it holds.

use regscope_ir::{Function, Inst, Op, Operand, Origin, Reason, Var};
use regscope_judge::check::{Match, loads_a_uniform};
use rustc_hash::FxHashMap;

pub fn annotate(source: &Function, code: &mut Function, matched: &[Option<Match>]) {
    name_what_is_read(source, code, matched);
    name_what_is_never_read(code);
    find_the_sources_copies(source, code, matched);
}

fn is_copy(inst: &Inst) -> bool {
    matches!(inst.op, Op::Mov | Op::Swap)
}

/// A register or a slot.
fn place(operand: Operand) -> Option<Operand> {
    operand.literal().is_none().then_some(operand)
}

/// Backwards through the text: a copy serves the next matched instruction, and holds the value that
/// its destination is next read as.
fn name_what_is_read(source: &Function, code: &mut Function, matched: &[Option<Match>]) {
    let (mut wanted, mut serves) = (FxHashMap::<_, Var>::default(), source.body.len() - 1);
    for (inst, matched) in code.body.iter_mut().zip(matched).rev() {
        let mut held: Vec<Option<Var>> =
            inst.defs.iter().map(|&def| place(def).and_then(|place| wanted.remove(&place))).collect();
        let mut reason = Reason::Source;
        match *matched {
            Some(matched) if let Some(original) = source.body.get(matched.inst) => {
                serves = matched.inst;
                let defs = (0..inst.defs.len()).map(|def| original.defs.get(def));
                let args = (0..inst.args.len()).map(|arg| original.args.get(matched.across(arg)));
                held = defs.chain(args).map(|operand| operand?.var()).collect();
            }
            _ if is_copy(inst) => {
                held.extend_from_within(..);
                reason = if inst.args[0].literal().is_some() { Reason::Remat } else { Reason::Split };
            }
            _ if loads_a_uniform(inst) => reason = Reason::Remat,
            _ if matches!(inst.op, Op::Nop | Op::Wait) => reason = Reason::Hazard,
            _ => {}
        }
        if inst.op == Op::Mov && inst.operands().any(|operand| operand.slot().is_some()) {
            reason = Reason::Spill;
        }
        held.resize(inst.operand_count(), None);
        let read = inst.args.iter().zip(&held[inst.defs.len()..]);
        wanted.extend(read.filter_map(|(&arg, &var)| place(arg).zip(var)));
        (inst.values, inst.origin) = (held.into(), Origin { inst: serves as u32, reason });
    }
}

/// Forwards: a copy that only a back edge leads on from holds what its source was last given.
fn name_what_is_never_read(code: &mut Function) {
    let mut holds = FxHashMap::default();
    for inst in &mut code.body {
        let defs = inst.defs.len();
        for def in (0..defs).filter(|_| is_copy(inst)).collect::<Vec<_>>() {
            let known = place(inst.args[def]).and_then(|place| holds.get(&place).copied().flatten());
            inst.values[def] = inst.values[def].or(known);
            inst.values[defs + def] = inst.values[def];
        }
        holds.extend(inst.defs.iter().zip(&inst.values).filter_map(|(&def, &var)| Some((place(def)?, var))));
    }
}

/// A copy or a constant is the program's own if the source has one for that value at that point.
fn find_the_sources_copies(source: &Function, code: &mut Function, matched: &[Option<Match>]) {
    let mut own: FxHashMap<Var, usize> = FxHashMap::default();
    let (mut next, mut scanned) = (0, 0);
    for (inst, matched) in code.body.iter_mut().zip(matched) {
        if let Some(Match { inst: at, .. }) = *matched {
            next = at + 1;
            own = FxHashMap::default();
            continue;
        }
        let serves = inst.origin.inst as usize;
        for at in next.max(scanned)..=serves {
            let original = &source.body[at];
            let moves_a_fact = original.op == Op::Mov || loads_a_uniform(original);
            own.extend(original.def_vars().filter(|_| moves_a_fact).map(|var| (var, at)));
            scanned = at + 1;
        }
        if matches!(inst.origin.reason, Reason::Split | Reason::Remat)
            && inst.op != Op::Swap
            && let Some(at) = inst.values[0].and_then(|var| own.remove(&var))
        {
            inst.origin = Origin { inst: at as u32, reason: Reason::Source };
            if let Some((value, arg)) = inst.values.get_mut(1).zip(source.body[at].args.first()) {
                *value = arg.var();
            }
        }
    }
}
