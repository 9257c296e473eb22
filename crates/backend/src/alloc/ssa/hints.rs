//! Which free register is best: one that saves a move now or later, or that needs no wait.

use regscope_ir::{Op, Reg};

use super::code::NONE;
use super::registers::bit;
use super::scan::Scan;
use crate::alloc::Location;

impl Scan<'_> {
    /// The register that would save a move: the variable's last, or that of one it is copied to.
    #[inline]
    pub fn hint(&self, var: u32) -> Option<Reg> {
        let chain = std::iter::successors(Some(var as usize), |&var| {
            self.code.vars.get(var).map(|info| info.copied_to as usize)
        });
        chain.take(4).find_map(|var| self.places.get(var)?.home).filter(|_| self.options.hints)
    }

    #[inline]
    pub fn family_home(&self, var: u32) -> Option<Reg> {
        self.places
            .get(self.code.vars[var as usize].family as usize)?
            .family_home
            .filter(|_| self.options.hints)
    }

    /// A register that keeps clear of the later definitions of this variable and of others.
    #[inline]
    pub fn foresee(&self, var: u32, at: usize) -> Option<Reg> {
        let info = &self.code.vars[var as usize];
        let merged = self.code.vars.get(info.copied_to as usize).unwrap_or(info);
        match self.code.rows[at].redefined_at {
            NONE if merged.first_def == merged.last_def => self.registers.borrow(info.last_read),
            NONE => self.registers.free_again_at(merged.last_def),
            again => self.registers.free_again_at(again),
        }
    }

    /// Follows roughly what the wait inserter will do, so as to pick registers that need no wait.
    pub fn note_late_reads(&mut self, at: usize) {
        let inst = &self.code.function.body[at];
        let register =
            |location: &Location| if let Location::Register(reg) = location { Some(bit(*reg)) } else { None };
        let words = &mut self.registers.words;
        let mut written = self.plan.locations[self.code.defs(at)].iter().filter_map(register);
        if written.any(|(word, bit)| words.get(word).is_some_and(|word| word.being_read & bit != 0)) {
            words.iter_mut().for_each(|word| word.being_read = 0);
        }
        if inst.op != Op::Mov
            && self.late_readers.contains(&self.machine.target.unit_of(inst, self.code.function))
        {
            for (word, bit) in self.plan.locations[self.code.args(at)].iter().filter_map(register) {
                words.get_mut(word).into_iter().for_each(|word| word.being_read |= bit);
            }
        }
    }
}
