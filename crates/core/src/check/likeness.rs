//! Whether an instruction of the code is one of the source's, apart from its operands.

use super::Pair;
use crate::ir::{Cond, Inst, Op, Space};

/// Whether two instructions do the same, and if so whether one branch is the other inverted.
pub fn correspondence(pair: &Pair, wanted: &Inst, found: &Inst) -> Option<bool> {
    let same_name = |a, b| pair.source_program.symbols[a] == pair.code_program.symbols[b];
    let same_space = |a: Space, b: Space| match (a, b) {
        (Space::Array(a), Space::Array(b)) => {
            let (a, b) = (&pair.source.arrays[a], &pair.code.arrays[b]);
            (&a.name, a.len) == (&b.name, b.len)
        }
        _ => a == b,
    };
    let mut is_inverted = false;
    let same_op = match (wanted.op, found.op) {
        // A register that the entry reads unwritten shows up as an input too many, and as a fault later.
        (Op::Params, Op::Params) if pair.code.is_entry() => {
            return (found.defs.len() >= wanted.defs.len()).then_some(false);
        }
        (Op::Branch(a, _), Op::Branch(b, _)) => {
            let is_opposite =
                matches!((a.cond, b.cond), (Cond::Compare(a), Cond::Compare(b)) if a.opposite() == Some(b));
            is_inverted = (a.negated != b.negated) != is_opposite;
            a.cond == b.cond || is_opposite
        }
        (Op::Call(a), Op::Call(b)) => same_name(a, b),
        (Op::Resource(x, a), Op::Resource(y, b)) => x == y && same_name(a, b),
        (Op::Load(a), Op::Load(b)) | (Op::Store(a), Op::Store(b)) => same_space(a, b),
        (a, b) => a == b,
    };
    let shape = |inst: &Inst| (inst.defs.len(), inst.args.len(), inst.joined, inst.predicated);
    (same_op && shape(wanted) == shape(found)).then_some(is_inverted)
}
