//! Which value gives up its register, and what that costs.

use regscope_ir::decision::{Cause, NodeId};
use regscope_ir::{Class, Reg};

use super::code::NONE;
use super::registers::{Resident, Saved};
use super::scan::{Return, Scan};
use crate::alloc::plan::Move;
use crate::alloc::{Event, Location};
use crate::analysis::Position;

impl Scan<'_> {
    /// The store, if any, that makes a resident's slot up to date.
    pub fn save(&mut self, resident: Resident) -> Option<Move> {
        let to = self.in_memory(resident.var);
        match resident.saved {
            Saved::No if to != Location::Constant => {
                self.boundaries.confirm(resident.on_trial);
                return Some(Scan::move_of(resident.var, Location::Register(resident.reg), to));
            }
            Saved::Promised(ticket) => self.boundaries.call_in(ticket),
            _ => {}
        }
        None
    }

    /// Takes a value out of its register, and returns the store that must come first, if any.
    pub fn evict(&mut self, reg: Reg, at: usize) -> Option<Move> {
        let resident = self.registers.residents[reg.index()];
        self.trace.emit_at(Position::read(at), || Event::Spill {
            node: NodeId::from_u32(resident.var),
            cause: Cause::NextUse { inst: at as u32 },
        });
        self.note_change(at, resident.var, None);
        self.boundaries.note_eviction(resident.on_trial);
        self.release(resident.var);
        self.save(resident)
    }

    /// How good a resident is to evict: how far off its next use from `from` on is. The less it costs
    /// to do without the register, the further that counts.
    #[inline]
    pub fn remoteness(&mut self, reg: Reg, from: usize) -> u64 {
        let var = self.registers.residents[reg.index()].var;
        if self.registers.next_uses[reg.index()] < from as u32 {
            self.registers.next_uses[reg.index()] =
                self.distances().next_use(self.code, var, self.block, from);
        }
        let distance = u64::from(self.registers.next_uses[reg.index()].saturating_sub(from as u32));
        let weight = match self.places[var as usize].returns {
            Return::Literal => 16,
            Return::Uniform => 6,
            Return::FromSlot => 1,
        };
        distance * weight
    }

    /// The resident of a class that is best evicted, among those that `may_go` accepts.
    pub fn victim(&mut self, class: Class, from: usize, may_go: impl Fn(Reg) -> bool) -> Option<(u64, Reg)> {
        let mut best = None;
        for &reg in self.machine.registers(class) {
            if self.registers.holder(reg).is_some_and(|var| !self.places[var as usize].is_named)
                && may_go(reg)
            {
                best = best.max(Some((self.remoteness(reg, from), reg)));
            }
        }
        best
    }

    /// An input may as well arrive in memory, and a constant be made later, if it loses its register
    /// before it is read.
    pub fn put_on_trial(&mut self, reg: Reg, operand: usize, at: usize) {
        if !self.code.operands[operand].dies {
            let ticket = self.boundaries.ticket(NONE);
            let resident = &mut self.registers.residents[reg.index()];
            (resident.on_trial, resident.saved) = (ticket, Saved::Promised(ticket));
            self.tried.push((*resident, operand, at));
        }
    }
}
