//! What it costs to use a spilled value in place: as much as the reload or the store that it saves.

use regscope_ir::{Inst, Op, Operand, Program};

/// How many slots an instruction reads and writes in place. A store's and a reload's own slot is not
/// among them, nor one in which an argument or a result travels.
pub fn count(inst: &Inst) -> (u32, u32) {
    let slots =
        |operands: &[Operand]| operands.iter().filter(|operand| operand.slot().is_some()).count() as u32;
    match inst.op {
        Op::Params | Op::Ret | Op::Call(_) => (0, 0),
        Op::Mov => (slots(&inst.args).min(slots(&inst.defs)), 0),
        _ => (slots(&inst.args), slots(&inst.defs)),
    }
}

/// The cycles that they add to a run in which each instruction ran this often.
pub(super) fn cycles(code: &Program, counts: &[Vec<u32>], load_cycles: u32) -> u64 {
    let ran = code.instructions().zip(counts.iter().flatten()).filter(|&(_, &times)| times > 0);
    let cost = |(inst, &times): (&Inst, &u32)| {
        let (read, written) = count(inst);
        u64::from(times) * (u64::from(read) * u64::from(load_cycles) + u64::from(written))
    };
    ran.map(cost).sum()
}
