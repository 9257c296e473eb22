//! Instructions with tuples, ties, classes, named registers or a calling convention.
//!
//! Once the runs have their places, one parallel copy fills those that are read and clears those
//! that are written, moving values aside or evicting them.

use regscope_ir::decision::{Cause, NodeId};
use regscope_ir::order::Order;
use regscope_ir::{Inst, Op, Reason, Reg};
use smallvec::{SmallVec, smallvec};

use super::code::NONE;
use super::registers::{Resident, Saved};
use super::runs::Claims;
use super::scan::Scan;
use crate::alloc::constraints::{Constraints, RegGroup, RegGroups};
use crate::alloc::plan::{Move, Phase, Point};
use crate::alloc::{Event, Location};
use crate::analysis::Position;

impl Scan<'_> {
    pub fn var_at(&self, at: usize, operand: usize) -> u32 {
        self.code.operands[self.code.defs(at).start + operand].var
    }

    pub fn dies_at(&self, at: usize, var: u32) -> bool {
        self.code.operands[self.code.args(at)].iter().any(|arg| arg.var == var && arg.dies)
    }

    /// The runs to place. A copy's source, and a value with a seat, are read where they are.
    fn runs(&self, at: usize, inst: &Inst, constraints: &Constraints) -> RegGroups {
        let stays = |operand: usize| {
            self.places
                .get(self.var_at(at, operand) as usize)
                .is_some_and(|place| place.is_named || place.is_seated)
        };
        let mut runs = match inst.op {
            Op::Mov => {
                let class = self.code.vars[self.var_at(at, 0) as usize].class;
                smallvec![RegGroup {
                    operands: smallvec![(0, 0)],
                    width: 1,
                    class,
                    reads: false,
                    writes: true,
                    fixed: None,
                    reason: Reason::Class
                }]
            }
            _ => constraints.reg_groups(at, false),
        };
        runs.retain(|run| {
            run.width > 1 || run.fixed.is_some() || run.reads && run.writes || !stays(run.operands[0].0)
        });
        runs
    }

    pub fn constrained(&mut self, at: usize) {
        let constraints = self.constraints;
        let (inst, first) = (&self.code.function.body[at], self.code.defs(at).start);
        let runs = self.runs(at, inst, constraints);
        let (mut claims, mut moves) = (self.fixed_claims(at, inst, &runs), Vec::new());
        let bases = self.cheapest_bases(at, &runs, &mut claims).unwrap_or_else(|| {
            let bases = constraints.place(at, &runs, self.machine).expect("the budget is at least the least");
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
                    moves.extend(moves.iter().all(|other: &Move| other.to != to).then_some(Move {
                        value: inst.operand(operand),
                        from,
                        to,
                    }));
                    to
                }
                None if var != NONE && inst.follows_convention(self.code.function) => {
                    self.pass_in_slot(var, &mut moves)
                }
                None => from,
            };
        }
        self.clear_claimed(at, &claims, &mut moves);
        let reason = runs.iter().max_by_key(|run| run.width).map_or(Reason::Class, |run| run.reason);
        self.plan.add_parallel(Point::new(at, Phase::Before), &moves, reason);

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

    fn pass_in_slot(&mut self, var: u32, moves: &mut Vec<Move>) -> Location {
        let (place, slot) = (self.places[var as usize], self.in_memory(var));
        let store = match place.current {
            Some(reg) if place.is_seated => {
                Some(Scan::move_of(var, Location::Register(reg), slot)).filter(|_| slot != Location::Constant)
            }
            Some(reg) => {
                let store = self.save(self.registers.residents[reg.index()]);
                self.registers.residents[reg.index()].saved = Saved::Yes;
                store
            }
            None => None,
        };
        moves.extend(store.filter(|_| moves.iter().all(|other| other.to != slot)));
        slot
    }

    /// Frees what dies, and finds a new place for each value that is in the way and lives on.
    fn clear_claimed(&mut self, at: usize, claims: &Claims, moves: &mut Vec<Move>) {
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
            moves.extend(vacated.and_then(|reg| self.evict(reg, at)));
            match free.or(vacated) {
                Some(reg) => {
                    self.boundaries.confirm(resident.on_trial);
                    moves.push(Scan::move_of(
                        resident.var,
                        Location::Register(resident.reg),
                        Location::Register(reg),
                    ));
                    self.admit(Resident { reg, on_trial: NONE, ..resident });
                    self.note_change(at, resident.var, Some(reg));
                    moved_to.push(reg);
                }
                None => {
                    self.trace.emit_at(Position::read(at), || Event::Spill {
                        node: NodeId::from_u32(resident.var),
                        cause: Cause::Evicted { inst: at as u32 },
                    });
                    self.note_change(at, resident.var, None);
                    moves.extend(self.save(resident));
                }
            }
        }
    }
}
