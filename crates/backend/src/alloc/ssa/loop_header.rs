//! The paper's `initLoopHeader`: W and S where a loop starts.
//!
//! W is chosen by what the loop needs, and not by what the code before it left in registers. The
//! coupling code on the way in makes up the difference, so those stores and reloads run once, and not
//! on every trip. In the paper's names:
//!
//! ```text
//! cand        = the values that enter the loop and are used in it, soonest first
//! liveThrough = the values that enter it and are not
//! freeLoop    = k - (the loop's peak pressure - |liveThrough|)
//! W           = the first k of cand, and then up to freeLoop of liveThrough
//! ```
//!
//! Unlike the paper, this keeps a live-through value only if it is in a register already, and it leaves
//! the last word on W and S to [`super::deferred`].

use cranelift_entity::EntityRef;
use regscope_ir::order::Order;
use regscope_ir::{Class, Var};
use smallvec::SmallVec;

use super::ids::{BlockId, InstId};
use super::registers::{Resident, Saved};
use super::scan::{Reload, Scan};
use crate::analysis::Loop;

impl Scan<'_> {
    pub fn init_loop_header(&mut self, header: BlockId) {
        let loops = &self.code.flow.loops;
        // A second entry to an irreducible loop heads nothing, and keeps the W that it inherited.
        if let Some(index) = loops.index_of(header.index())
            && loops.loops[index].header == header.index()
        {
            self.choose_residents(header, &loops.loops[index], self.code.pressure.loop_peaks[index]);
        }
        // A value that is back in the same register at the end of a trip needs no move on the back edge.
        for resident in self.registers.residents() {
            self.vars[resident.var].home = Some(resident.reg);
        }
    }

    fn choose_residents(&mut self, header: BlockId, body: &Loop, peak: u32) {
        let mut cand = self.used_in_loop(header, body);
        let live_through = self.code.pressure.blocks[header].live_in as usize - cand.len();
        // `None` if the loop would spill even with every live-through value in memory.
        let free_loop = self.k.checked_sub((peak as usize).saturating_sub(live_through));

        cand.retain(|&var| self.is_movable(var));
        let available = self.k - self.count_immovable();
        let excess = cand.split_off(cand.len().min(available));
        let spare = free_loop.unwrap_or(0).min(available - cand.len());

        for var in self.live_through_beyond(spare, header, body).into_iter().chain(excess) {
            if let Some(reg) = self.vars[var].current {
                self.drop_on_edge(self.registers[reg]);
                self.release(var);
            }
        }
        self.shelter_from_calls(body, &cand);
        for var in cand {
            // The coupling code will reload it.
            if self.vars[var].current.is_none()
                && let Some(reg) =
                    self.free_register(Class::MAIN, self.mindful_of_calls(var, self.home_hint(var)))
            {
                self.admit(Resident::reloaded(var, reg));
            }
        }
        self.defer_at_header(header, free_loop.is_none());
    }

    /// The values of the main file that enter the loop and are read in it, in the order of their first
    /// reads. It also marks every variable that the loop reads or writes.
    fn used_in_loop(&mut self, header: BlockId, body: &Loop) -> Vec<Var> {
        let code = self.code;
        let mut used = Vec::new();
        for at in InstId::range(body.insts.clone()) {
            for (_, var) in code.defs(at) {
                self.vars[var].written_in_loop = header.into();
            }
            for (_, var) in code.uses(at) {
                if self.vars[var].read_in_loop != header.into() {
                    self.vars[var].read_in_loop = header.into();
                    if code.vars[var].in_main_file && code.is_live_in(var, header) {
                        used.push(var);
                    }
                }
            }
        }
        used
    }

    /// The header chooses only among values that may have any register. The others stay as they are.
    fn is_movable(&self, var: Var) -> bool {
        self.code.vars[var].class == Class::MAIN && !self.vars[var].is_named
    }

    fn count_immovable(&self) -> usize {
        let vars = self.registers.residents().map(|resident| resident.var);
        vars.filter(|&var| self.code.vars[var].in_main_file && !self.is_movable(var)).count()
    }

    /// The live-through members of W that must leave it, if only `spare` of them may stay.
    fn live_through_beyond(&self, spare: usize, header: BlockId, body: &Loop) -> Vec<Var> {
        let vars = self.registers.residents().map(|resident| resident.var);
        let mut live_through: Vec<Var> = vars
            .filter(|&var| self.is_movable(var) && self.vars[var].read_in_loop != header.into())
            .collect();
        if live_through.len() <= spare {
            return Vec::new();
        }
        // Constants leave first, as they need no store, and then those read latest after the loop.
        let (next_uses, end) = (self.code.next_uses(), InstId::new(body.insts.end));
        live_through
            .order_by(|&var| (self.vars[var].reload != Reload::FromSlot, next_uses.first_read(var, end)));
        live_through.split_off(spare)
    }

    /// Chooses S, which must hold on the back edges too, although the scan has not seen them yet. And if
    /// the loop `spills`, it may evict a value before reading it, so W is only tentative.
    fn defer_at_header(&mut self, header: BlockId, spills: bool) {
        let residents: SmallVec<[Resident; 32]> = self.registers.residents().collect();
        for mut resident in residents {
            let id = self.deferrals.defer(resident.tentative);
            if spills && self.is_movable(resident.var) {
                resident.tentative = id.into();
            }
            if self.vars[resident.var].written_in_loop == header.into() {
                // Its slot would be stale from the second trip on.
                resident.saved = Saved::No;
            } else if resident.saved == Saved::No {
                // Should the loop evict it, one store on the way in serves every trip.
                resident.saved = Saved::Deferred(id);
            }
            self.registers[resident.reg] = resident;
        }
    }
}
