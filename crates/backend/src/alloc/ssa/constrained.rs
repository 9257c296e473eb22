//! Instructions with tuples, ties, classes, named registers, early clobbers or a calling convention.
//!
//! Here a free register is not enough: it must be a certain one, or one of a row. Hack's answer is to
//! split every live range just before the instruction, with a parallel copy that may rearrange them all.
//! This writes that copy, but moves only the values that it must:
//!
//! 1. [`super::groups`] chooses the registers that the instruction reads and writes: its *claims*.
//! 2. Each source is copied or reloaded into the register that is claimed for it.
//! 3. Each live value that the claims displace moves to another register, or is evicted.
//! 4. The results are defined.

use cranelift_entity::EntityRef;
use regscope_ir::decision::Cause;
use regscope_ir::order::Order;
use regscope_ir::{Op, Reason, Reg, Var};
use smallvec::{SmallVec, smallvec};

use super::groups::Claims;
use super::ids::InstId;
use super::registers::{Resident, Saved};
use super::scan::{Scan, move_of};
use crate::alloc::Location;
use crate::alloc::constraints::{RegGroup, RegGroups};
use crate::alloc::plan::{Move, Phase, Point};

/// A live value whose register the instruction claims.
#[derive(Clone, Copy)]
struct Displaced {
    resident: Resident,
    eviction_score: u64,
}

impl Scan<'_> {
    pub fn visit_constrained(&mut self, at: InstId) {
        let groups = self.groups_to_place(at);
        let (bases, claims) = self.place_groups(at, &groups);

        let mut moves = Vec::new();
        self.gather_sources(at, &claims, &mut moves);
        self.release_dying(at);
        let mut displaced = self.release_displaced(at, &claims);
        self.keep_sources_where_read(at, &claims, &displaced);
        displaced.retain(|value| self.vars[value.resident.var].current.is_none());
        self.move_aside(at, &claims, &displaced, &mut moves);
        // The reason that is shown for the moves is that of the widest group.
        let reason =
            groups.iter().max_by_key(|group| group.width).map_or(Reason::Class, |group| group.reason);
        self.plan.add_parallel(Point::new(at.index(), Phase::Before), &moves, reason);

        self.define_results(at, &groups, &bases);
    }

    fn groups_to_place(&self, at: InstId) -> RegGroups {
        let code = self.code;
        let mut groups = match code.inst(at).op {
            // A copy reads its source wherever that is, so only its result needs a register.
            Op::Mov => smallvec![RegGroup {
                operands: smallvec![(0, 0)],
                width: 1,
                class: code.vars[code.var_at(at, 0).expect("a copy has a result")].class,
                reads: false,
                writes: true,
                fixed: None,
                reason: Reason::Class
            }],
            _ => self.constraints.reg_groups(at.index(), false),
        };
        // A lone operand that has a register of its own is used there.
        groups.retain(|group| {
            let is_lone = group.width == 1 && group.fixed.is_none() && !(group.reads && group.writes);
            let first = code.var_at(at, group.operands[0].0);
            !(is_lone && first.is_some_and(|var| self.vars[var].fixed_register().is_some()))
        });
        // Where the program's own registers fill the budget, a copy of one goes straight to its slot.
        let copies_named = code.inst(at).op == Op::Mov
            && code.var_at(at, 1).is_some_and(|source| self.vars[source].is_named);
        if copies_named && self.constraints.place(at.index(), &groups, self.machine).is_err() {
            groups.clear();
        }
        groups
    }

    /// Gives each source its location, and adds the moves that bring it there.
    fn gather_sources(&mut self, at: InstId, claims: &Claims, moves: &mut Vec<Move>) {
        let code = self.code;
        let inst = code.inst(at);
        for (index, operand) in (inst.defs.len()..).zip(code.insts[at].args()) {
            let var = code.operands[operand].var.expand();
            let from = var.map_or(Location::Constant, |var| self.read_in_place(var));
            self.plan.locations[operand] =
                if let Some(read) = claims.reads.iter().find(|read| read.index == index) {
                    let to = Location::Register(read.reg);
                    push_once(moves, Move { value: inst.operand(index), from, to });
                    to
                } else if let Some(var) = var
                    && inst.follows_convention(code.function)
                {
                    self.pass_in_slot(var, moves)
                } else {
                    from
                };
        }
    }

    /// An argument for which the convention has no register is passed in its own slot.
    fn pass_in_slot(&mut self, var: Var, moves: &mut Vec<Move>) -> Location {
        let store = match self.vars[var].current {
            Some(reg) if self.vars[var].is_reserved => self.store(var, reg),
            Some(reg) => {
                let store = self.save(self.registers[reg]);
                self.registers[reg].saved = Saved::Yes;
                store
            }
            None => None,
        };
        if let Some(store) = store {
            push_once(moves, store);
        }
        self.spill_location(var)
    }

    /// Takes out of W the values whose registers are overwritten, by the instruction or with another of
    /// its sources. Those that are needed soonest come first, and so have the first pick of new registers.
    fn release_displaced(&mut self, at: InstId, claims: &Claims) -> SmallVec<[Displaced; 8]> {
        let is_displaced = |resident: &Resident| {
            let read = claims.reads.iter().find(|read| read.reg == resident.reg);
            claims.overwrites(resident.reg, self.machine)
                || read.is_some_and(|read| self.code.var_at(at, read.index) != Some(resident.var))
        };
        let residents: SmallVec<[Resident; 8]> = self.registers.residents().filter(is_displaced).collect();
        let mut displaced: SmallVec<[Displaced; 8]> = SmallVec::new();
        for resident in residents {
            displaced
                .push(Displaced { resident, eviction_score: self.eviction_score(resident.reg, at.next()) });
            self.release(resident.var);
        }
        displaced.order_by(|value| value.eviction_score);
        displaced
    }

    /// A source that lives on and is not in W has just been copied to a register. If the instruction
    /// leaves that intact, the value joins W there at no cost.
    fn keep_sources_where_read(&mut self, at: InstId, claims: &Claims, displaced: &[Displaced]) {
        let code = self.code;
        for read in &claims.reads {
            if let Some(var) = code.var_at(at, read.index)
                && self.vars[var].current.is_none()
                && !self.vars[var].is_named
                && !code.dies_at(at, var)
                && !claims.overwrites(read.reg, self.machine)
                && self.registers.is_free_in(code.vars[var].class, read.reg)
            {
                self.admit(match displaced.iter().find(|value| value.resident.var == var) {
                    Some(value) => Resident { reg: read.reg, ..value.resident },
                    None => Resident::reloaded(var, read.reg),
                });
                self.report_move(at, var, read.reg);
            }
        }
    }

    /// Moves each displaced value to an unclaimed register. If none is free, the MIN rule decides whether
    /// it or another value is evicted.
    fn move_aside(&mut self, at: InstId, claims: &Claims, displaced: &[Displaced], moves: &mut Vec<Move>) {
        let machine = self.machine;
        // A value that this parallel copy brings to a register cannot be stored from there by the same copy.
        let mut filled: SmallVec<[Reg; 8]> = SmallVec::new();
        for &Displaced { resident, eviction_score } in displaced {
            let Resident { var, reg: from, .. } = resident;
            let class = self.code.vars[var].class;
            let is_unclaimed = |reg| !claims.overwrites(reg, machine) && !claims.is_read(reg);
            let hint =
                self.code.minds_calls.then(|| self.mindful_of_calls(var, self.home_hint(var))).flatten();
            let mut refuge =
                hint.into_iter().chain(self.registers.free(class, |_| !0)).find(|&reg| is_unclaimed(reg));
            if refuge.is_none()
                && let Some((score, reg)) =
                    self.furthest(class, at.next(), |reg| is_unclaimed(reg) && !filled.contains(&reg))
                && score > eviction_score
            {
                moves.extend(self.evict(reg, at));
                refuge = Some(reg);
            }

            if let Some(reg) = refuge {
                // The move reads the old register, so the value must really be in it.
                self.deferrals.confirm(resident.tentative.expand());
                moves.push(move_of(var, Location::Register(from), Location::Register(reg)));
                self.admit(Resident { reg, tentative: None.into(), ..resident });
                self.report_move(at, var, reg);
                filled.push(reg);
            } else {
                self.report_eviction(at, var, Cause::Evicted { inst: at.as_u32() });
                moves.extend(self.save(resident));
            }
        }
    }

    fn define_results(&mut self, at: InstId, groups: &[RegGroup], bases: &[Reg]) {
        let (code, mut outside) = (self.code, SmallVec::<[_; 4]>::new());
        for (index, (operand, var)) in code.defs(at).enumerate() {
            let in_group = groups.iter().zip(bases).find_map(|(group, base)| {
                let &(_, offset) = group.operands.iter().find(|&&(held, _)| held == index)?;
                Some(base.plus(offset))
            });
            match in_group.or(self.vars[var].fixed_register()) {
                Some(reg) if in_group.is_some() && !self.machine.in_budget(reg) => {
                    outside.push((operand, var, reg))
                }
                Some(reg) => self.define(operand, var, reg, at),
                // There is no register for it, so it arrives in its slot.
                None => self.plan.locations[operand] = Location::Slot(var.as_u32()),
            }
        }
        // What arrives in a register outside the budget moves on, to a free one or to memory.
        for (operand, var, from) in outside {
            let to = self.registers.pick(code.vars[var].class);
            to.into_iter().for_each(|reg| self.define(operand, var, reg, at));
            self.plan.locations[operand] = Location::Register(from);
            if !code.operands[operand].dies {
                let to = to.map_or(Location::Slot(var.as_u32()), Location::Register);
                let point = Point::new(at.index(), Phase::After);
                self.plan.add(point, move_of(var, Location::Register(from), to), Reason::Convention);
            }
        }
    }
}

/// An instruction may read one value twice from the same place, which takes one move.
fn push_once(moves: &mut Vec<Move>, new: Move) {
    if moves.iter().all(|other| other.to != new.to) {
        moves.push(new);
    }
}
