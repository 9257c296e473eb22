//! Spill code and constraint copies.
//!
//! An operand is used directly where it can be. Otherwise a temporary stands in for it, filled
//! just before the instruction or emptied just after it.

use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;

use super::demands::Run;
use super::{Decisions, Demands};
use crate::alloc::slots::Memory;
use crate::ir::{Function, Inst, Op, Operand, Reason, Var, VarInfo};
use crate::settings::Naming;
use crate::target::{Class, Reg};

#[derive(Clone, Copy, Debug)]
pub struct Temporary {
    /// The variable that it stands in for.
    pub holds: Option<Var>,
    /// The instruction that it serves. `None` for the unused part of a vector.
    pub inst: Option<u32>,
}

pub struct Rewritten {
    /// Its first variables are those of the original, and the rest are `temporaries`. They have no
    /// names. Spilled variables appear nowhere, and pinned temporaries are named registers.
    pub function: Function,
    pub temporaries: Vec<Temporary>,
    /// Variables that need registers in a row. None is in two groups.
    pub groups: Vec<SmallVec<[Var; 4]>>,
    /// How many of the first groups are whole TGSI vectors.
    pub vectors: usize,
    pub memory: Memory,
}

pub fn rewrite(demands: &Demands, decisions: &Decisions) -> Rewritten {
    let original = demands.function;
    let unnamed = |info: &VarInfo| VarInfo { name: String::new(), ..*info };
    let function = Function {
        name: original.name,
        vars: original.vars.values().map(unnamed).collect(),
        labels: original.labels.clone(),
        arrays: original.arrays.clone(),
        body: Vec::with_capacity(original.body.len()),
    };
    let out = Rewritten {
        function,
        temporaries: Vec::new(),
        groups: Vec::new(),
        vectors: 0,
        memory: Memory::plan(demands, &decisions.spilled),
    };
    let mut rewriter = Rewriter { demands, decisions, out, group_of: SecondaryMap::new(), after: Vec::new() };
    if demands.options.naming == Naming::Vectors {
        rewriter.group_vectors();
    }
    for (at, inst) in original.body.iter().enumerate() {
        rewriter.instruction(at, inst);
    }
    rewriter.out
}

struct Rewriter<'a> {
    demands: &'a Demands<'a>,
    decisions: &'a Decisions,
    out: Rewritten,
    /// The group of each variable that has one, and its offset there.
    group_of: SecondaryMap<Var, Option<(usize, usize)>>,
    /// The copies that follow the instruction at hand.
    after: Vec<Inst>,
}

impl Rewriter<'_> {
    fn temporary(&mut self, temporary: Temporary, class: Class, register: Option<Reg>) -> Var {
        self.out.temporaries.push(temporary);
        self.out.function.vars.push(VarInfo { class: Some(class), register, ..VarInfo::default() })
    }

    fn add_group(&mut self, members: SmallVec<[Var; 4]>) {
        for (offset, &var) in members.iter().enumerate() {
            self.group_of[var] = Some((self.out.groups.len(), offset));
        }
        self.out.groups.push(members);
    }

    fn group_vectors(&mut self) {
        let mut vectors = std::collections::BTreeMap::<u32, [Option<Var>; 4]>::new();
        for (var, info) in self
            .demands
            .function
            .vars
            .iter()
            .filter(|&(var, info)| !self.decisions.spilled[var] && !info.uniform)
        {
            if let Some((vector, component)) = info.vector {
                vectors.entry(vector).or_default()[usize::from(component)] = Some(var);
            }
        }
        for components in vectors.into_values() {
            let filler = Temporary { holds: None, inst: None };
            let members =
                components.map(|var| var.unwrap_or_else(|| self.temporary(filler, Class::MAIN, None)));
            self.add_group(members.into());
        }
        self.out.vectors = self.out.groups.len();
    }

    /// Where an operand's value is kept: its variable, its slot, or a literal.
    fn home(&self, operand: Operand) -> Operand {
        operand.var().and_then(|var| self.out.memory.homes[var]).unwrap_or(operand)
    }

    /// A copy between an operand's home and its stand-in.
    fn copy(&self, inst: &Inst, operand: Operand, stand_in: Operand, fills: bool, reason: Reason) -> Inst {
        let home = self.home(operand);
        let reason = match home {
            Operand::Slot(_) => Reason::Spill,
            _ if home != operand => Reason::Remat,
            _ => reason,
        };
        let mut mov = if fills {
            inst.companion_mov(stand_in, home, reason)
        } else {
            inst.companion_mov(home, stand_in, reason)
        };
        mov.values = SmallVec::from([operand.var(); 2]);
        mov
    }

    fn instruction(&mut self, at: usize, original: &Inst) {
        let mut inst = original.clone();
        inst.values = original.operands().map(Operand::var).collect();
        let mut is_spilled = false;
        for operand in inst.operands_mut() {
            let home = self.home(*operand);
            is_spilled |= std::mem::replace(operand, home) != home;
        }
        let is_pinned = self.decisions.pinned.contains(at);
        if inst.op == Op::Mov {
            if inst.defs[0].literal().is_some() || is_spilled && inst.defs[0] == inst.args[0] {
                return;
            }
            if inst.operands().any(|operand| operand.var().is_some()) {
                return self.out.function.body.push(inst);
            }
        }
        if is_spilled || is_pinned || !self.demands.is_plain(original) {
            if original.follows_convention(self.demands.function) {
                self.pass_in_slots(original, &mut inst);
            }
            let last = std::mem::take(&mut self.after);
            let runs = self.demands.runs(at, true);
            let bases = is_pinned.then(|| self.demands.place(at, &runs, self.demands.machine).ok()).flatten();
            for (index, run) in runs.iter().enumerate() {
                let base = run.fixed.or(bases.as_ref().map(|bases| bases[index]));
                self.fill_run(at, original, &mut inst, run, base);
            }
            self.after.extend(last);
        }
        self.out.function.body.push(inst);
        self.out.function.body.append(&mut self.after);
    }

    /// Arguments and results beyond the convention's registers travel in slots.
    fn pass_in_slots(&mut self, original: &Inst, inst: &mut Inst) {
        let in_registers = self.demands.machine.convention().arguments.len();
        for (operands, fills) in [(&original.args[..], true), (&original.defs[..], false)] {
            for (position, &operand) in operands.iter().enumerate().skip(in_registers) {
                if self.home(operand).var().is_some() {
                    let slot = Operand::Slot(self.out.memory.slots + (position - in_registers) as u32);
                    let copy = self.copy(original, operand, slot, fills, Reason::Convention);
                    if fills {
                        self.out.function.body.push(copy)
                    } else {
                        self.after.push(copy)
                    }
                    *if fills { &mut inst.args[position] } else { &mut inst.defs[position] } = slot;
                }
            }
        }
    }

    /// The variable that can itself be the run's register at `offset`.
    fn direct(&self, original: &Inst, run: &Run, offset: usize) -> Option<Var> {
        let operand = original.operand(run.operands[offset].0);
        let var = self.home(operand).var()?;
        let machine = self.demands.machine;
        let is_alone = run.width == 1 && !(run.reads && run.writes);
        let is_in_class = is_alone || machine.class_of(&self.demands.function.vars[var]) == run.class;
        let is_read_elsewhere = || {
            let mut args = (original.defs.len()..original.operand_count())
                .filter(|&index| original.operand(index) == operand);
            args.any(|index| !run.operands.iter().any(|held| held.0 == index))
        };
        let overwrites_source =
            run.writes && (run.reads || machine.needs_distinct_results(original)) && is_read_elsewhere();
        (is_in_class && !overwrites_source && (run.width == 1 || !self.decisions.detached[var]))
            .then_some(var)
    }

    /// Whether the variables already lie in a row, rightly aligned, in one group.
    fn are_grouped(&self, vars: &[Option<Var>], class: Class) -> bool {
        let place = |offset: usize| self.group_of[vars[offset]?];
        let machine = self.demands.machine;
        let alignment = machine.target.files[machine.file_of(class)].alignment(vars.len());
        place(0).is_some_and(|(group, first)| {
            first % alignment == 0
                && (1..vars.len()).all(|offset| place(offset) == Some((group, first + offset)))
        })
    }

    /// Gives a run its variables, in the registers from `base` on if there is one.
    fn fill_run(&mut self, at: usize, original: &Inst, inst: &mut Inst, run: &Run, base: Option<Reg>) {
        let mut direct: SmallVec<[Option<Var>; 4]> = (0..run.width)
            .map(|offset| self.direct(original, run, offset).filter(|_| base.is_none()))
            .collect();
        let needs_group = run.width > 1 && base.is_none() && !self.are_grouped(&direct, run.class);
        for offset in (0..run.width).filter(|_| needs_group) {
            direct[offset] = direct[offset]
                .filter(|&var| self.group_of[var].is_none() && !direct[..offset].contains(&Some(var)));
        }
        let defs = original.defs.len();
        let mut members = SmallVec::new();
        for (offset, direct) in direct.into_iter().enumerate() {
            let held = || run.operands.iter().filter(move |held| held.1 == offset).map(|held| held.0);
            let holds = original.operand(run.operands[offset].0).var();
            let var = direct.unwrap_or_else(|| {
                self.temporary(
                    Temporary { holds, inst: Some(at as u32) },
                    run.class,
                    base.map(|base| base.plus(offset)),
                )
            });
            let elsewhere =
                |index: usize| Some(original.operand(index)).filter(|&operand| operand != var.into());
            if let Some(source) = held().find(|&index| index >= defs).and_then(elsewhere) {
                let copy = self.copy(original, source, var.into(), true, run.reason);
                self.out.function.body.push(copy);
            }
            if let Some(result) = held().find(|&index| index < defs).and_then(elsewhere) {
                self.after.push(self.copy(original, result, var.into(), false, run.reason));
            }
            for index in held() {
                *if index < defs { &mut inst.defs[index] } else { &mut inst.args[index - defs] } = var.into();
            }
            members.push(var);
        }
        if needs_group {
            self.add_group(members);
        }
    }
}

impl Rewritten {
    pub fn temporary(&self, var: Var) -> Option<Temporary> {
        let originals = self.function.vars.len() - self.temporaries.len();
        var.index().checked_sub(originals).map(|index| self.temporaries[index])
    }
}
