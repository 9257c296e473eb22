//! Which values are in registers where a block starts.
//!
//! A join keeps what all its predecessors hold. A loop's header takes in the values that the loop
//! uses, and keeps others only if the loop's peak leaves room for them.

use std::ops::Range;

use smallvec::SmallVec;

use super::code::NONE;
use super::registers::{Resident, Saved};
use super::scan::Scan;
use crate::alloc::plan::{Phase, Point};
use crate::analysis::Loop;
use crate::ir::Reason;
use crate::target::Class;

/// A decision at a loop's header that waits on what happens in the loop.
#[derive(Clone, Copy)]
struct Ticket {
    /// The value was read before it was evicted, so it was worth bringing in.
    is_confirmed: bool,
    /// The value was evicted, so it must be stored before the loop.
    is_called_in: bool,
    /// The trial that the value was on when it reached the header.
    earlier: u32,
}

/// The residents at the start and end of each block that has been visited.
pub struct Boundaries {
    residents: Vec<Resident>,
    entries: Vec<Range<u32>>,
    exits: Vec<Option<Range<u32>>>,
    tickets: Vec<Ticket>,
    last_left: usize,
}

impl Boundaries {
    pub fn new(blocks: usize) -> Self {
        Boundaries {
            residents: Vec::new(),
            entries: vec![0..0; blocks],
            exits: vec![None; blocks],
            tickets: Vec::new(),
            last_left: usize::MAX,
        }
    }

    pub fn is_done(&self, block: usize) -> bool {
        self.exits[block].is_some()
    }

    fn slice(&self, range: &Range<u32>) -> &[Resident] {
        &self.residents[range.start as usize..range.end as usize]
    }

    /// A block with one predecessor has that one's residents, some of which may be dead.
    pub fn at_entry(&self, block: usize) -> &[Resident] {
        self.slice(&self.entries[block])
    }

    pub fn at_exit(&self, block: usize) -> &[Resident] {
        self.exits[block].as_ref().map_or(&[], |range| self.slice(range))
    }

    fn record(&mut self, residents: impl Iterator<Item = Resident>) -> Range<u32> {
        let start = self.residents.len() as u32;
        residents.for_each(|resident| self.residents.push(resident));
        start..self.residents.len() as u32
    }

    fn ticket(&mut self, earlier: u32) -> u32 {
        self.tickets.push(Ticket { is_confirmed: false, is_called_in: false, earlier });
        self.tickets.len() as u32 - 1
    }

    pub fn confirm(&mut self, mut ticket: u32) {
        while let Some(own) = self.tickets.get_mut(ticket as usize).filter(|own| !own.is_confirmed) {
            (own.is_confirmed, ticket) = (true, own.earlier);
        }
    }

    pub fn call_in(&mut self, ticket: u32) {
        self.tickets[ticket as usize].is_called_in = true;
    }

    /// Once the scan is over: whether a resident really is one, since a header's may not have paid.
    pub fn is_kept(&self, resident: &Resident) -> bool {
        self.tickets.get(resident.on_trial as usize).is_none_or(|ticket| ticket.is_confirmed)
    }

    /// Once the scan is over: whether a resident's slot is up to date.
    pub fn is_saved(&self, resident: &Resident) -> bool {
        if let Saved::Promised(ticket) = resident.saved {
            self.tickets[ticket as usize].is_called_in
        } else {
            resident.saved == Saved::Yes
        }
    }
}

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
        done.iter().filter(|&&pred| Some(pred) != first).for_each(|&pred| self.keep_what_is_also_in(pred));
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

    fn keep_what_is_also_in(&mut self, pred: usize) {
        let mut shared: SmallVec<[u64; 8]> = SmallVec::from_elem(0, self.registers.words.len());
        for index in self.boundaries.exits[pred].clone().unwrap_or_default() {
            let theirs = self.boundaries.residents[index as usize];
            let Some(reg) = self.places[theirs.var as usize].current else {
                if theirs.saved != Saved::No && self.code.live.is_live_in(theirs.var as usize, self.block) {
                    self.drop_on_edge(theirs);
                }
                continue;
            };
            shared[reg.index() / 64] |= 1 << (reg.index() % 64);
            let ours = &mut self.registers.residents[reg.index()];
            ours.saved = match (ours.saved, theirs.saved) {
                (Saved::Yes, other) | (other, Saved::Yes) => other,
                (own, other) => {
                    if own == other {
                        own
                    } else {
                        Saved::No
                    }
                }
            };
            if ours.on_trial != theirs.on_trial {
                self.boundaries.confirm(theirs.on_trial);
                self.boundaries.confirm(std::mem::replace(&mut ours.on_trial, NONE));
            }
        }
        self.retain_residents(|scan, resident| {
            let stays = shared[resident.reg.index() / 64] >> (resident.reg.index() % 64) & 1 == 1
                || scan.places[resident.var as usize].is_named;
            if !stays {
                scan.drop_on_edge(resident);
            }
            stays
        });
    }

    fn enter_loop(&mut self, header: usize) {
        let loops = (self.is_crowded || self.demands.is_some()).then(|| self.distances());
        let own = loops.and_then(|distances| Some((distances, distances.loops.index_of(header)?)));
        if let Some((distances, index)) =
            own.filter(|&(distances, index)| distances.loops.loops[index].header == header)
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
            idle.sort_by_key(|&var| {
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
                    .wish(var)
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
