//! The paper's `limit`: which value leaves W when it is full, and whether that takes a store.

use regscope_ir::decision::Cause;
use regscope_ir::{Class, Reg};

use super::ids::InstId;
use super::registers::{Resident, Saved};
use super::scan::{Reload, Scan};
use crate::alloc::plan::{Move, Phase};

/// How many times further off a next use counts if the value can be rematerialised. Neither a literal
/// nor a uniform needs a store, and a literal needs no load either. That gives their order; the figures
/// themselves are tuned.
const LITERAL_WEIGHT: u64 = 16;
const UNIFORM_WEIGHT: u64 = 6;

impl Scan<'_> {
    /// Evicts one value before instruction `at`, and returns its register.
    ///
    /// Distances are measured from `from`. When making room for a source, `from` is `at`, so the other
    /// sources are at distance 0 and stay. For a result it is the next instruction: the sources have been
    /// read by then, and one of them may go.
    pub fn limit(&mut self, at: InstId, from: InstId) -> Reg {
        let (_, reg) = self.furthest(Class::MAIN, from, |_| true).expect("the budget is at least the least");
        if let Some(store) = self.evict(reg, at) {
            self.add_spill_code(at, Phase::Before, store);
        }
        reg
    }

    /// The highest eviction score in a class, and its register, among the registers that `may_go` accepts.
    pub fn furthest(
        &mut self,
        class: Class,
        from: InstId,
        may_go: impl Fn(Reg) -> bool,
    ) -> Option<(u64, Reg)> {
        let mut best = None;
        for &reg in self.machine.registers(class) {
            if self.registers.holder(reg).is_some_and(|var| !self.vars[var].is_named) && may_go(reg) {
                best = best.max(Some((self.eviction_score(reg, from), reg)));
            }
        }
        best
    }

    /// A resident's next-use distance from `from`, weighted by how cheaply it comes back.
    #[inline]
    pub fn eviction_score(&mut self, reg: Reg, from: InstId) -> u64 {
        let var = self.registers[reg].var;
        let next_use = &mut self.registers.next_uses[reg.index()];
        if *next_use < from.as_u32() {
            *next_use = self.code.next_uses().next_use(self.code, var, self.block, from);
        }
        let distance = u64::from(next_use.saturating_sub(from.as_u32()));
        match self.vars[var].reload {
            Reload::Literal => distance * LITERAL_WEIGHT,
            Reload::Uniform => distance * UNIFORM_WEIGHT,
            Reload::FromSlot => distance,
        }
    }

    /// Takes a value out of W, and returns the store that must come first, if any.
    pub fn evict(&mut self, reg: Reg, at: InstId) -> Option<Move> {
        let resident = self.registers[reg];
        self.report_eviction(at, resident.var, Cause::NextUse { inst: at.as_u32() });
        self.deferrals.note_eviction(resident);
        self.release(resident.var);
        self.save(resident)
    }

    /// Sees to it that a resident's slot is up to date. Returns a store if that takes one here.
    pub fn save(&mut self, resident: Resident) -> Option<Move> {
        match resident.saved {
            Saved::Yes => None,
            Saved::Deferred(id) => {
                self.deferrals.require_store(id);
                None
            }
            Saved::No => {
                let store = self.store(resident.var, resident.reg)?;
                // The store reads the register, so the value must really be in it.
                self.deferrals.confirm(resident.tentative.expand());
                Some(store)
            }
        }
    }
}
