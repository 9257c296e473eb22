//! Instructions with tuples, ties, classes, named registers or a calling convention.
//!
//! Each run of registers goes where it costs the fewest moves. One parallel copy then fills the runs
//! that are read and clears those that are written, moving values aside or evicting them.

use smallvec::{SmallVec, smallvec};

use super::code::NONE;
use super::registers::{Resident, Saved, bit};
use super::scan::Scan;
use crate::alloc::Location;
use crate::alloc::constraints::{Demands, Run, Runs};
use crate::alloc::plan::{Phase, Point, Transfer};
use crate::ir::{Inst, Op, Reason};
use crate::order::Order;
use crate::target::{Class, Reg};

/// The registers that one instruction has claimed.
#[derive(Default)]
struct Claims {
    /// Each with the operand that is read from it.
    reads: SmallVec<[(Reg, usize); 8]>,
    writes: SmallVec<[Reg; 8]>,
    /// Results must keep clear of sources.
    apart: bool,
    is_call: bool,
}

impl Claims {
    fn is_read(&self, reg: Reg) -> bool {
        self.reads.iter().any(|read| read.0 == reg)
    }

    fn add(&mut self, run: &Run, base: Reg, defs: usize) {
        for &(operand, offset) in &run.operands {
            if operand < defs {
                self.writes.push(base.plus(offset))
            } else {
                self.reads.push((base.plus(offset), operand))
            }
        }
    }
}

impl Scan<'_> {
    fn var_at(&self, at: usize, operand: usize) -> u32 {
        self.code.operands[self.code.defs(at).start + operand].var
    }

    fn dies_at(&self, at: usize, var: u32) -> bool {
        self.code.operands[self.code.args(at)].iter().any(|arg| arg.var == var && arg.dies)
    }

    /// The register that would put a new value beside the other members of the tuple that reads it.
    /// The first of them finds room for all, and reserves it.
    #[inline]
    pub fn place_in_tuple(&mut self, var: u32, at: usize) -> Option<Reg> {
        let operand = Some(self.code.vars[var as usize].in_tuple)
            .filter(|&operand| operand != NONE && self.options.hints)? as usize;
        let reader = self.code.rows.partition_point(|row| row.defs as usize <= operand) - 1;
        let own = operand - self.code.defs(reader).start;
        let tuple = self.code.function.body[reader].tuples().find(|tuple| tuple.contains(&own))?;
        let beside = |member: usize| {
            let reg = self.places.get(self.var_at(reader, member) as usize)?.current?;
            Some(Reg(reg.0.checked_sub((member - tuple.start) as u16)?))
                .filter(|&base| self.machine.fits(Class::MAIN, base, tuple.len()))
        };
        let is_open = |reg: Reg| {
            let (word, bit) = bit(reg);
            let word = self.registers.words[word];
            word.cheap & !word.taken & !word.reserved & bit != 0
        };
        let roomy = || {
            self.machine
                .bases(Class::MAIN, tuple.len())
                .find(|base| (0..tuple.len()).all(|offset| is_open(base.plus(offset))))
        };
        let base = tuple.clone().find_map(beside).or_else(roomy)?;
        (0..tuple.len()).for_each(|offset| self.registers.reserve(base.plus(offset), reader as u32, at));
        Some(base.plus(own - tuple.start))
    }

    /// The runs to place. A copy's source, and a value with a seat, are read where they are.
    fn runs(&self, at: usize, inst: &Inst, demands: &Demands) -> Runs {
        let stays = |operand: usize| {
            self.places
                .get(self.var_at(at, operand) as usize)
                .is_some_and(|place| place.is_named || place.is_seated)
        };
        let mut runs = match inst.op {
            Op::Mov => {
                let class = self.code.vars[self.var_at(at, 0) as usize].class;
                smallvec![Run {
                    operands: smallvec![(0, 0)],
                    width: 1,
                    class,
                    reads: false,
                    writes: true,
                    fixed: None,
                    reason: Reason::Class
                }]
            }
            _ => demands.runs(at, false),
        };
        runs.retain(|run| {
            run.width > 1 || run.fixed.is_some() || run.reads && run.writes || !stays(run.operands[0].0)
        });
        runs
    }

    pub fn constrained(&mut self, at: usize) {
        let demands = self.demands.expect("only a function with demands has constrained instructions");
        let (inst, first) = (&self.code.function.body[at], self.code.defs(at).start);
        let runs = self.runs(at, inst, demands);
        let (mut claims, mut transfers) = (self.fixed_claims(at, inst, &runs), Vec::new());
        let bases = self.cheapest_bases(at, &runs, &mut claims).unwrap_or_else(|| {
            let bases = demands.place(at, &runs, self.machine).expect("the budget is at least the least");
            claims = self.fixed_claims(at, inst, &runs);
            runs.iter().zip(&bases).for_each(|(run, &base)| claims.add(run, base, inst.defs.len()));
            bases
        });

        for operand in inst.defs.len()..inst.operand_count() {
            let var = self.var_at(at, operand);
            let from = if var == NONE { Location::Constant } else { self.location(var) };
            let resident = self
                .places
                .get(var as usize)
                .filter(|place| !place.is_seated)
                .and_then(|place| place.current);
            resident.into_iter().for_each(|reg| self.touch(reg));
            self.plan.locations[first + operand] = match claims.reads.iter().find(|read| read.1 == operand) {
                Some(&(reg, _)) => {
                    let to = Location::Register(reg);
                    transfers.extend(
                        transfers.iter().all(|other: &Transfer| other.to != to).then_some(Transfer {
                            value: inst.operand(operand),
                            from,
                            to,
                        }),
                    );
                    to
                }
                None if var != NONE && inst.follows_convention(self.code.function) => {
                    self.pass_in_slot(var, &mut transfers)
                }
                None => from,
            };
        }
        self.clear_claimed(at, &claims, &mut transfers);
        let reason = runs.iter().max_by_key(|run| run.width).map_or(Reason::Class, |run| run.reason);
        self.plan.add_parallel(Point::new(at, Phase::Before), &transfers, reason);

        for operand in 0..inst.defs.len() {
            let var = self.var_at(at, operand);
            let in_run = runs.iter().zip(&bases).find_map(|(run, base)| {
                Some(base.plus(run.operands.iter().find(|held| held.0 == operand)?.1))
            });
            let place = self.places[var as usize];
            match in_run.or(place.home.filter(|_| place.is_named || place.is_seated)) {
                Some(reg) => self.define(first + operand, reg, at),
                None => self.plan.locations[first + operand] = Location::Slot(var),
            }
        }
    }

    fn pass_in_slot(&mut self, var: u32, transfers: &mut Vec<Transfer>) -> Location {
        let (place, slot) = (self.places[var as usize], self.in_memory(var));
        let store = match place.current {
            Some(reg) if place.is_seated => Some(Scan::transfer(var, Location::Register(reg), slot))
                .filter(|_| slot != Location::Constant),
            Some(reg) => {
                let store = self.save(self.registers.residents[reg.index()]);
                self.registers.residents[reg.index()].saved = Saved::Yes;
                store
            }
            None => None,
        };
        transfers.extend(store.filter(|_| transfers.iter().all(|other| other.to != slot)));
        slot
    }

    /// What is claimed whatever the runs' places: named results, and a copy's source.
    fn fixed_claims(&self, at: usize, inst: &Inst, runs: &Runs) -> Claims {
        let apart = self.machine.needs_distinct_results(inst);
        let mut claims = Claims { apart, is_call: matches!(inst.op, Op::Call(_)), ..Claims::default() };
        for operand in (0..inst.operand_count())
            .filter(|&operand| !runs.iter().any(|run| run.operands.iter().any(|held| held.0 == operand)))
        {
            let Some(place) =
                self.places.get(self.var_at(at, operand) as usize).filter(|place| !place.is_seated)
            else {
                continue;
            };
            let register =
                place.home.filter(|_| place.is_named).or(place.current.filter(|_| inst.op == Op::Mov));
            if operand < inst.defs.len() {
                claims.writes.extend(register.filter(|_| place.is_named));
            } else {
                claims.reads.extend(register.map(|reg| (reg, operand)));
            }
        }
        claims
    }

    /// Places the runs one by one, widest first. `None` if one finds no place.
    fn cheapest_bases(&mut self, at: usize, runs: &Runs, claims: &mut Claims) -> Option<SmallVec<[Reg; 4]>> {
        let machine = self.machine;
        let mut order: SmallVec<[usize; 4]> = (0..runs.len()).collect();
        let is_resident = |run: &Run| {
            self.places
                .get(self.var_at(at, run.operands[0].0) as usize)
                .is_some_and(|place| place.current.is_some())
        };
        order.order_by(|&run| {
            (
                std::cmp::Reverse(runs[run].width),
                !runs[run].reads,
                machine.registers(runs[run].class).len(),
                !is_resident(&runs[run]),
            )
        });
        let mut bases = smallvec![Reg(0); runs.len()];
        for index in order {
            let run = &runs[index];
            let var = self.var_at(at, run.operands[0].0);
            let source = (self.code.function.body[at].op == Op::Mov)
                .then(|| claims.reads.first().map(|read| read.0))
                .flatten();
            let own = self
                .places
                .get(var as usize)
                .and_then(|place| place.current.filter(|_| run.reads).or_else(|| self.wish(var)).or(source));
            let wish = own.or_else(|| (!run.reads).then(|| self.place_in_tuple(var, at)).flatten());
            let has_room = self.registers.matching(run.class, |word| !word.taken).nth(run.width).is_some();
            let mut best = None;
            let wished = wish.filter(|&base| machine.fits(run.class, base, run.width));
            for base in wished
                .into_iter()
                .chain(machine.bases(run.class, run.width))
                .filter(|&base| run.fixed.is_none_or(|fixed| fixed == base))
            {
                let cost = self
                    .cost(at, run, base, claims, has_room)
                    .map(|cost| if Some(base) == wished { cost & !3 } else { cost });
                if let Some(cost) = cost.filter(|&cost| best.is_none_or(|(least, _)| cost < least)) {
                    best = Some((cost, base));
                    if cost == 0 {
                        break;
                    }
                }
            }
            bases[index] = best?.1;
            claims.add(run, bases[index], self.code.defs(at).len());
        }
        Some(bases)
    }

    /// What a run at `base` costs, in sixteenths of a move. `None` if it cannot go there.
    fn cost(&mut self, at: usize, run: &Run, base: Reg, claims: &Claims, has_room: bool) -> Option<u64> {
        const MOVE: u64 = 16;
        let (defs, mut cost) = (self.code.defs(at).len(), 0);
        for offset in 0..run.width {
            let reg = base.plus(offset);
            let holder = self.registers.holder(reg);
            let is_named = holder.is_some_and(|var| self.places[var as usize].is_named);
            let survives = holder.is_some_and(|var| !self.dies_at(at, var));
            let blocked_for_read = (run.reads || claims.apart) && (claims.is_read(reg) || is_named);
            if blocked_for_read
                || (run.writes || claims.apart) && (claims.writes.contains(&reg) || is_named && survives)
            {
                return None;
            }
            let wanted = run
                .operands
                .iter()
                .find(|held| held.0 >= defs && held.1 == offset)
                .map(|held| self.var_at(at, held.0));
            let is_in_place = holder.is_some() && holder == wanted;
            cost += if run.reads && !is_in_place { MOVE } else { 0 };
            if survives
                && (run.writes || !is_in_place)
                && !(claims.is_read(reg)
                    && !run.reads
                    && claims
                        .reads
                        .iter()
                        .any(|read| read.0 == reg && Some(self.var_at(at, read.1)) != holder))
            {
                cost +=
                    if has_room { MOVE } else { 4 * MOVE + (1 << 12) / (1 + self.remoteness(reg, at + 1)) };
            } else if !is_in_place {
                let (word, bit) = bit(reg);
                let word = self.registers.words[word];
                cost += u64::from(word.reserved & bit != 0)
                    + 2 * u64::from(word.being_read & bit != 0)
                    + 2 * MOVE * u64::from(word.cheap & bit == 0);
            }
        }
        Some(cost)
    }

    /// Frees what dies, and finds a new place for each value that is in the way and lives on.
    fn clear_claimed(&mut self, at: usize, claims: &Claims, transfers: &mut Vec<Transfer>) {
        let (code, machine) = (self.code, self.machine);
        let is_overwritten =
            |reg: Reg| claims.writes.contains(&reg) || claims.is_call && machine.is_clobbered_by_calls(reg);
        let reader_of = |scan: &Self, reg: Reg| {
            claims.reads.iter().find(|read| read.0 == reg).map(|read| scan.var_at(at, read.1))
        };
        code.operands[code.args(at)].iter().filter(|arg| arg.dies).for_each(|arg| self.release(arg.var));
        let is_displaced = |resident: &Resident| {
            is_overwritten(resident.reg)
                || reader_of(self, resident.reg).is_some_and(|var| var != resident.var)
        };
        let mut displaced: SmallVec<[Resident; 8]> =
            self.registers.all_residents().filter(is_displaced).collect();
        displaced.order_by(|resident| self.remoteness(resident.reg, at + 1));
        let remoteness: SmallVec<[u64; 8]> =
            displaced.iter().map(|resident| self.remoteness(resident.reg, at + 1)).collect();
        displaced.iter().for_each(|resident| self.release(resident.var));

        // A value without a register stays in one that the instruction reads it from, if it can.
        for &(reg, operand) in claims.reads.iter().filter(|read| !is_overwritten(read.0)) {
            let var = self.var_at(at, operand);
            let is_homeless =
                self.places.get(var as usize).is_some_and(|place| place.current.is_none() && !place.is_named)
                    && !self.dies_at(at, var);
            if is_homeless && self.registers.is_free_in(code.vars[var as usize].class, reg) {
                let earlier = displaced.iter().find(|resident| resident.var == var);
                self.admit(Resident {
                    reg,
                    ..earlier.copied().unwrap_or(Resident { var, reg, saved: Saved::Yes, on_trial: NONE })
                });
                self.note_change(at, var, Some(reg));
            }
        }
        let is_unclaimed = |reg: Reg| !is_overwritten(reg) && !claims.is_read(reg);
        let mut moved_to: SmallVec<[Reg; 8]> = SmallVec::new();
        for (resident, own) in displaced
            .into_iter()
            .zip(remoteness)
            .filter(|(resident, _)| self.places[resident.var as usize].current.is_none())
            .collect::<Vec<_>>()
        {
            let class = code.vars[resident.var as usize].class;
            let free = self.registers.matching(class, |word| !word.taken).find(|&reg| is_unclaimed(reg));
            let further = free
                .is_none()
                .then(|| self.victim(class, at + 1, |reg| is_unclaimed(reg) && !moved_to.contains(&reg)))
                .flatten();
            let vacated = further.filter(|&(remoteness, _)| remoteness > own).map(|(_, reg)| reg);
            transfers.extend(vacated.and_then(|reg| self.evict(reg, at)));
            match free.or(vacated) {
                Some(reg) => {
                    self.boundaries.confirm(resident.on_trial);
                    transfers.push(Scan::transfer(
                        resident.var,
                        Location::Register(resident.reg),
                        Location::Register(reg),
                    ));
                    self.admit(Resident { reg, on_trial: NONE, ..resident });
                    self.note_change(at, resident.var, Some(reg));
                    moved_to.push(reg);
                }
                None => {
                    self.trace.emit_at(crate::analysis::Position::read(at), || crate::alloc::Event::GiveUp {
                        node: resident.var,
                        cause: crate::alloc::Cause::Evicted { inst: at as u32 },
                    });
                    self.note_change(at, resident.var, None);
                    transfers.extend(self.save(resident));
                }
            }
        }
    }
}
