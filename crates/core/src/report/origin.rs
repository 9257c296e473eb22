//! Relates an instruction of the final code to the one that went into the allocator.

use crate::ir::{Inst, Op, Operand, Reason, Var};

/// An instruction of allocated code, and the one that it is or serves.
#[derive(Clone, Copy)]
pub struct Traced<'a> {
    pub inst: &'a Inst,
    pub original: &'a Inst,
}

impl Traced<'_> {
    /// For `x = 1`, the `x`. If it is spilled, the allocator keeps the store as the instruction and
    /// inserts the constant; a reader sees it the other way round.
    fn constant(self) -> Option<Var> {
        let is_constant = self.inst.op == Op::Mov
            && self.original.op == Op::Mov
            && self.original.args[0].literal().is_some();
        is_constant.then(|| self.original.defs[0].var())?
    }

    /// The value that an operand holds.
    pub fn held(self, index: usize) -> Option<Var> {
        let noted = self.inst.values.get(index).copied().flatten();
        noted.or(self.constant().filter(|_| self.inst.operand(index).var().is_some()))
    }

    pub fn reason(self) -> Reason {
        let touches_slot =
            self.inst.op == Op::Mov && self.inst.operands().filter_map(Operand::slot).next().is_some();
        match self.inst.origin.reason {
            Reason::Source if touches_slot => Reason::Spill,
            _ if self.constant().is_some() && self.inst.args[0] == self.original.args[0] => {
                self.original.origin.reason
            }
            reason => reason,
        }
    }
}
