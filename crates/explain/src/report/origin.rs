//! Relates an instruction of the final code to the one that went into the allocator.

use regscope_ir::{Inst, Op, Operand, Reason, Var};

/// An instruction of allocated code, and the one that it is or serves.
#[derive(Clone, Copy)]
pub struct Traced<'a> {
    pub inst: &'a Inst,
    pub original: &'a Inst,
}

impl Traced<'_> {
    /// The value that an operand holds.
    pub fn held(self, index: usize) -> Option<Var> {
        self.inst.values.get(index).copied().flatten()
    }

    pub fn reason(self) -> Reason {
        let touches_slot =
            self.inst.op == Op::Mov && self.inst.operands().filter_map(Operand::slot).next().is_some();
        match self.inst.origin.reason {
            Reason::Source if touches_slot => Reason::Spill,
            reason => reason,
        }
    }
}
