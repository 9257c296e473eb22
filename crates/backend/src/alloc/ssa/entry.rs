//! Which values are in registers where a block starts.
//!
//! A join keeps what all its predecessors hold and, in a loop, tries what half of them hold. A loop's
//! header takes in the values that the loop uses, and keeps others only if its peak leaves room.

use regscope_ir::order::Order;
use regscope_ir::{Class, Reason};
use smallvec::SmallVec;

use super::code::NONE;
use super::registers::{Resident, Saved};
use super::scan::{Return, Scan};
use crate::alloc::plan::{Phase, Point};
use crate::analysis::Loop;

impl Scan<'_> {
    pub fn enter_block(&mut self, block: usize) {
        let (code, preds) = (self.code, &self.code.cfg.blocks[block].preds);
        let done: SmallVec<[usize; 4]> =
            preds.iter().map(|&pred| pred as usize).filter(|&pred| self.boundaries.is_done(pred)).collect();
        let first =
            done.iter().copied().find(|&pred| pred == self.boundaries.last_left).or(done.first().copied());
        self.block = block;
        if first != Some(self.boundaries.last_left) {
            self.registers
                .all_residents()
                .for_each(|resident| self.places[resident.var as usize].current = None);
            self.registers.words.iter_mut().for_each(|word| word.taken = 0);
            for index in first.and_then(|pred| self.boundaries.exits[pred].clone()).unwrap_or_default() {
                self.admit(self.boundaries.residents[index as usize]);
            }
        }
        if first.is_some_and(|pred| code.cfg.blocks[pred].succs.len() != 1) {
            self.retain_residents(|_, resident| code.live.is_live_in(resident.var as usize, block));
        }
        self.registers.next_uses.fill(0);
        self.registers.expire_reservations(code.cfg.blocks[block].start);
        if done.len() > 1 {
            self.join(done.iter().copied().filter(|&pred| Some(pred) != first));
        }
        if done.len() < preds.len() {
            self.enter_loop(block);
        }
        self.boundaries.entries[block] = match (first, preds.len()) {
            (Some(pred), 1) => self.boundaries.exits[pred].clone().unwrap_or_default(),
            _ => self.boundaries.record(self.registers.all_residents()),
        };
    }

    /// Per-wave values stay in no register from one block to the next unless they have a seat, so
    /// that no edge in a divergent region has to move one.
    pub fn leave_block(&mut self) {
        let last = self.code.cfg.blocks[self.block].end - 1;
        if self.machine.budgets.len() > 1 {
            let is_per_wave = |scan: &Self, var: u32| {
                !scan.places[var as usize].is_named
                    && scan.machine.is_per_wave(scan.code.vars[var as usize].class)
            };
            let phase =
                if self.code.function.body[last].op.ends_block() { Phase::Before } else { Phase::After };
            for resident in self
                .registers
                .all_residents()
                .filter(|resident| is_per_wave(self, resident.var))
                .collect::<Vec<_>>()
            {
                self.evict(resident.reg, last)
                    .into_iter()
                    .for_each(|store| self.plan.add(Point::new(last, phase), store, Reason::Spill));
            }
        }
        self.boundaries.exits[self.block] = Some(self.boundaries.record(self.registers.all_residents()));
        self.boundaries.last_left = self.block;
    }

    fn retain_residents(&mut self, mut keep: impl FnMut(&mut Self, Resident) -> bool) {
        for word in 0..self.registers.words.len() {
            for bit in crate::analysis::ones(self.registers.words[word].taken) {
                let resident = self.registers.residents[64 * word + bit];
                if !keep(self, resident) {
                    self.release(resident.var);
                }
            }
        }
    }

    /// A value that leaves its register on an edge is stored there, unless a store was promised.
    fn drop_on_edge(&mut self, resident: Resident) {
        if let Saved::Promised(ticket) = resident.saved {
            self.boundaries.call_in(ticket);
        }
    }

    /// Meets the residents, which one predecessor left, with those of the others.
    fn join(&mut self, others: impl Iterator<Item = usize>) {
        let mut holders: SmallVec<[u32; 64]> = SmallVec::from_elem(1, self.registers.residents.len());
        // The values that some predecessor lacks, with how many hold them.
        let mut partial: SmallVec<[(Resident, u32); 16]> = SmallVec::new();
        let mut all = 1;
        for pred in others {
            all += 1;
            for index in self.boundaries.exits[pred].clone().unwrap_or_default() {
                let theirs = self.boundaries.residents[index as usize];
                if let Some(reg) = self.places[theirs.var as usize].current {
                    holders[reg.index()] += 1;
                    self.boundaries.merge(&mut self.registers.residents[reg.index()], theirs);
                } else if self.code.live.is_live_in(theirs.var as usize, self.block) {
                    partial.push((theirs, 1));
                }
            }
        }

        self.retain_residents(|scan, resident| {
            let count = holders[resident.reg.index()];
            let stays = count == all || scan.places[resident.var as usize].is_named;
            partial.extend((!stays).then_some((resident, count)));
            stays
        });
        partial.order_by(|(resident, _)| resident.var);
        for same in partial.chunk_by(|a, b| a.0.var == b.0.var) {
            let (mut resident, count) = (same[0].0, same.iter().map(|held| held.1).sum::<u32>());
            if 2 * count >= all && self.is_worth_a_try(resident) {
                same[1..].iter().for_each(|held| self.boundaries.merge(&mut resident, held.0));
                let spare = self.boundaries.as_spare(resident);
                self.admit(spare);
            } else {
                same.iter().for_each(|held| self.drop_on_edge(held.0));
            }
        }
    }

    /// In a loop, a reload on the edges that lack a value saves one on every trip. Trying again
    /// after a try has failed would reload it after each of a row of ifs.
    fn is_worth_a_try(&self, Resident { var, reg, on_trial, .. }: Resident) -> bool {
        self.is_crowded
            && self.distances().loops.depth(self.block) > 0
            && self.code.vars[var as usize].class == Class::MAIN
            && self.places[var as usize].returns == Return::FromSlot
            && self.registers.is_free_in(Class::MAIN, reg)
            && !self.boundaries.has_failed_as_spare(on_trial)
    }

    fn enter_loop(&mut self, header: usize) {
        let distances = self.distances();
        if let Some(index) = distances.loops.index_of(header)
            && distances.loops.loops[index].header == header
        {
            self.choose_for_loop(&distances.loops.loops[index], distances.loop_peaks[index]);
        }
        self.registers
            .all_residents()
            .for_each(|resident| self.places[resident.var as usize].home = Some(resident.reg));
    }

    fn choose_for_loop(&mut self, inner: &Loop, peak: u32) {
        let (code, distances) = (self.code, self.distances());
        let budget = self.machine.registers(Class::MAIN).len();
        let is_movable = |scan: &Self, var: u32| {
            code.vars[var as usize].class == Class::MAIN && !scan.places[var as usize].is_named
        };
        // The values that enter the loop and are read in it, soonest first.
        let mut used: Vec<u32> = Vec::new();
        let stamp = inner.header as u32 + 1;
        for at in inner.insts.clone() {
            for (operand, mention) in
                (code.defs(at).start..).zip(&code.operands[code.defs(at).start..code.args(at).end])
            {
                let is_def = operand < code.args(at).start;
                let Some(place) = self.places.get_mut(mention.var as usize) else { continue };
                if std::mem::replace(&mut place.seen_in_loop[usize::from(is_def)], stamp) != stamp
                    && !is_def
                    && code.live.is_live_in(mention.var as usize, inner.header)
                {
                    used.extend(code.vars[mention.var as usize].in_main_file.then_some(mention.var));
                }
            }
        }
        let passing = code.entering[inner.header] - used.len() as u32;
        let room = (budget as u32).checked_sub(peak - passing.min(peak));
        let named = self
            .registers
            .all_residents()
            .filter(|resident| {
                code.vars[resident.var as usize].in_main_file && !is_movable(self, resident.var)
            })
            .count();
        used.retain(|&var| is_movable(self, var));
        let late = used.split_off(used.len().min(budget - named));

        let is_idle = |resident: &Resident| {
            is_movable(self, resident.var) && self.places[resident.var as usize].seen_in_loop[0] != stamp
        };
        let mut idle: Vec<u32> =
            self.registers.all_residents().filter(is_idle).map(|resident| resident.var).collect();
        let kept = (room.unwrap_or(0) as usize).min(budget - named - used.len()).min(idle.len());
        if kept < idle.len() {
            idle.order_by(|&var| {
                (
                    self.in_memory(var) == crate::alloc::Location::Constant,
                    distances.first_read(var, inner.insts.end),
                )
            });
        }
        for &var in idle[kept..].iter().chain(&late) {
            if let Some(reg) = self.places[var as usize].current {
                self.drop_on_edge(self.registers.residents[reg.index()]);
                self.release(var);
            }
        }
        for &var in &used {
            if self.places[var as usize].current.is_none()
                && let Some(reg) = self
                    .hint(var)
                    .filter(|&reg| self.registers.is_free_in(Class::MAIN, reg))
                    .or_else(|| self.registers.pick(Class::MAIN))
            {
                self.admit(Resident { var, reg, saved: Saved::Yes, on_trial: NONE });
            }
        }
        for resident in self.registers.all_residents().collect::<SmallVec<[_; 32]>>() {
            let is_written = self.places[resident.var as usize].seen_in_loop[1] == stamp;
            let ticket = self.boundaries.ticket(resident.on_trial);
            let is_on_trial = room.is_none() && is_movable(self, resident.var);
            let own = &mut self.registers.residents[resident.reg.index()];
            own.on_trial = if is_on_trial { ticket } else { own.on_trial };
            own.saved = match own.saved {
                _ if is_written => Saved::No,
                Saved::No => Saved::Promised(ticket),
                saved => saved,
            };
        }
    }
}
