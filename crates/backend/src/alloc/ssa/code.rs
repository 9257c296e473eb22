//! The function as the scan reads it: flat tables of instructions, operands and variables.
//!
//! One walk fills them, so that the scan seldom has to look at the IR's larger instructions. An
//! `operand` is an index into [`Code::operands`], and into the plan's locations, which match them.

use std::cell::OnceCell;
use std::ops::Range;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap};
use regscope_ir::targets::Machine;
use regscope_ir::union_find::UnionFind;
use regscope_ir::{Class, Function, Inst, Op, Var};

use super::ids::{BlockId, InstId};
use super::next_use::NextUses;
use super::pressure::{self, Pressure};
use crate::alloc::constraints::Constraints;
use crate::analysis::{Block, Flow, LiveBits, Loop};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Each of its variables needs a register of the main file, and any will do.
    Plain,
    /// A copy between two such variables.
    Copy,
    /// A copy or a constant, to or from a named register.
    NamedCopy,
    /// It receives the entry function's inputs or returns its results, in registers or in slots.
    Interface,
    /// It has a tuple, a tie, a class, a named register, an early clobber or a calling convention.
    Constrained,
}

#[derive(Clone, Copy)]
pub struct InstFacts {
    pub kind: Kind,
    /// Its results are the operands `defs..args`, and its sources `args..end`.
    defs: u32,
    args: u32,
    end: u32,
    /// The next instruction in the layout that writes one of its results, or a variable of the same
    /// affinity set.
    pub redefined_at: InstId,
}

impl InstFacts {
    #[inline]
    pub fn defs(&self) -> Range<usize> {
        self.defs as usize..self.args as usize
    }

    #[inline]
    pub fn args(&self) -> Range<usize> {
        self.args as usize..self.end as usize
    }
}

#[derive(Clone, Copy)]
pub struct OperandFacts {
    /// A source may be a literal, which has none.
    pub var: PackedOption<Var>,
    /// Whether the value is dead afterwards.
    pub dies: bool,
}

/// "First" and "last" go by the layout.
#[derive(Clone, Copy)]
pub struct VarFacts {
    pub class: Class,
    pub in_main_file: bool,
    /// It is set only where [`Code::minds_calls`].
    pub crosses_call: bool,
    pub first_def: InstId,
    pub last_def: InstId,
    pub last_read: InstId,
    /// The variable that it is last copied to.
    pub copied_to: PackedOption<Var>,
    /// The representative of its affinity set: the variables that are connected with it by copies
    /// whose source dies. If they all get one register, those copies vanish.
    pub affinity_set: PackedOption<Var>,
    /// The first instruction that reads it as a member of a tuple.
    pub tuple_reader: PackedOption<InstId>,
}

impl VarFacts {
    fn new(class: Class, machine: &Machine) -> Self {
        VarFacts {
            class,
            in_main_file: machine.file_of(class) == 0,
            crosses_call: false,
            first_def: InstId::NEVER,
            last_def: InstId::FIRST,
            last_read: InstId::FIRST,
            copied_to: None.into(),
            affinity_set: None.into(),
            tuple_reader: None.into(),
        }
    }

    #[inline]
    pub fn has_one_def(&self) -> bool {
        self.first_def == self.last_def
    }
}

/// The part of [`Code`] that is filled in first.
pub struct Tables {
    pub insts: PrimaryMap<InstId, InstFacts>,
    pub operands: Vec<OperandFacts>,
    pub vars: PrimaryMap<Var, VarFacts>,
}

impl Tables {
    fn add_inst(&mut self, inst: &Inst, kind: Kind) {
        let defs = self.operands.len();
        let args = defs + inst.defs.len();
        let (at, end) = (self.insts.next_key(), args + inst.args.len());
        self.insts.push(InstFacts {
            kind,
            defs: defs as u32,
            args: args as u32,
            end: end as u32,
            redefined_at: InstId::NEVER,
        });
        for def in &inst.defs {
            self.operands.push(OperandFacts { var: def.var().into(), dies: false });
            let Some(facts) = def.var().map(|var| &mut self.vars[var]) else { continue };
            if facts.first_def == InstId::NEVER {
                facts.first_def = at;
            } else {
                let earlier = &mut self.insts[facts.last_def];
                earlier.redefined_at = earlier.redefined_at.min(at);
            }
            facts.last_def = at;
        }
        for arg in &inst.args {
            self.operands.push(OperandFacts { var: arg.var().into(), dies: false });
            if let Some(var) = arg.var() {
                self.vars[var].last_read = at;
            }
        }
        if let Some((to, from)) = inst.as_copy() {
            self.vars[from].copied_to = to.into();
        }
        if inst.joined != 0 {
            for member in inst.tuples().flatten().filter(|&member| member >= inst.defs.len()) {
                if let Some(var) = inst.operand(member).var()
                    && self.vars[var].tuple_reader.is_none()
                {
                    self.vars[var].tuple_reader = at.into();
                }
            }
        }
    }

    /// These are the second paper's affinity chunks, but with no test for interference: a set only
    /// gives hints, so a bad one costs no more than a move.
    fn find_affinity_sets(&mut self) {
        let mut sets = None;
        for copy in self.insts.values().filter(|inst| inst.kind == Kind::Copy) {
            let (def, arg) = (self.operands[copy.defs().start], self.operands[copy.args().start]);
            if arg.dies {
                let sets = sets.get_or_insert_with(|| UnionFind::new(self.vars.len()));
                let [to, from] = [def, arg].map(|end| {
                    // This only marks it as a member. Its representative is not known until the end.
                    self.vars[end.var.unwrap()].affinity_set = end.var;
                    sets.find(end.var.unwrap().index())
                });
                sets.join(to, from);
            }
        }
        let Some(mut sets) = sets else { return };

        // Backwards, so that each definition learns of the next one in its set.
        let mut next_defs = vec![InstId::NEVER; self.vars.len()];
        for (at, inst) in self.insts.iter_mut().rev() {
            for def in &self.operands[inst.defs()] {
                let var = def.var.unwrap();
                if self.vars[var].affinity_set.is_some() {
                    let set = sets.find(var.index());
                    self.vars[var].affinity_set = Var::new(set).into();
                    inst.redefined_at = inst.redefined_at.min(next_defs[set]);
                    next_defs[set] = at;
                }
            }
        }
    }
}

pub struct Code<'a> {
    pub function: &'a Function,
    pub flow: &'a Flow,
    pub insts: PrimaryMap<InstId, InstFacts>,
    pub operands: Vec<OperandFacts>,
    pub vars: PrimaryMap<Var, VarFacts>,
    pub live: &'a LiveBits,
    pub pressure: Pressure,
    /// Whether the convention is a real one. One that scales with the budget is for teaching, where the lowest
    /// register is the one to expect.
    pub minds_calls: bool,
    calls: Vec<usize>,
    next_uses: OnceCell<NextUses>,
}

impl<'a> Code<'a> {
    pub fn of(constraints: &Constraints<'a>, machine: &Machine) -> Self {
        let Constraints { function, flow, .. } = *constraints;
        let mut tables = Tables {
            insts: PrimaryMap::with_capacity(function.body.len()),
            // Most instructions have one result and up to three sources.
            operands: Vec::with_capacity(4 * function.body.len()),
            vars: function.vars.values().map(|info| VarFacts::new(machine.class_of(info), machine)).collect(),
        };
        let has_special =
            constraints.names_registers() || tables.vars.values().any(|own| own.class != Class::MAIN);
        let (minds_calls, mut calls) = (machine.has_own_convention(), Vec::new());
        for inst in &function.body {
            let is_special =
                |var: Var| function.vars[var].register.is_some() || tables.vars[var].class != Class::MAIN;
            let is_special = has_special && inst.def_vars().chain(inst.arg_vars()).any(is_special);
            let is_main = |var: Var| tables.vars[var].class == Class::MAIN;
            let kind = match is_special
                && minds_calls
                && inst.op == Op::Mov
                && inst.def_vars().chain(inst.arg_vars()).all(is_main)
            {
                true => Kind::NamedCopy,
                false => kind_of(inst, is_special, constraints),
            };
            calls.extend((minds_calls && inst.clobbers()).then_some(tables.insts.len()));
            tables.add_inst(inst, kind);
        }
        let live = &flow.liveness.bits;
        let clobbered =
            machine.registers(Class::MAIN).iter().filter(|&&reg| machine.is_clobbered_by_calls(reg));
        let clobbered = if calls.is_empty() { 0 } else { clobbered.count() as u32 };
        let pressure = pressure::mark_deaths_and_measure(&mut tables, flow, &calls, clobbered);
        if !calls.is_empty() {
            super::calls::mark_crossings(&mut tables, function, flow);
        }
        tables.find_affinity_sets();
        let Tables { insts, operands, vars } = tables;
        Code {
            function,
            flow,
            insts,
            operands,
            vars,
            live,
            pressure,
            minds_calls,
            calls,
            next_uses: OnceCell::new(),
        }
    }

    pub fn has_call_in(&self, body: &Loop) -> bool {
        let from_start = &self.calls[self.calls.partition_point(|&call| call < body.insts.start)..];
        from_start.first().is_some_and(|&call| call < body.insts.end)
    }

    /// Made on first use, since code that fits its budget seldom asks.
    pub fn next_uses(&self) -> &NextUses {
        self.next_uses.get_or_init(|| NextUses::of(self))
    }

    #[inline]
    pub fn inst(&self, at: InstId) -> &'a Inst {
        &self.function.body[at.index()]
    }

    /// The operand and the variable of each result.
    #[inline]
    pub fn defs(&self, at: InstId) -> impl Iterator<Item = (usize, Var)> {
        self.vars_among(self.insts[at].defs())
    }

    /// The operand and the variable of each source that is not a literal.
    #[inline]
    pub fn uses(&self, at: InstId) -> impl Iterator<Item = (usize, Var)> {
        self.vars_among(self.insts[at].args())
    }

    #[inline]
    fn vars_among(&self, operands: Range<usize>) -> impl Iterator<Item = (usize, Var)> {
        operands.filter_map(|operand| Some((operand, self.operands[operand].var.expand()?)))
    }

    /// The variable at an `index` among one instruction's own operands, which count from its results.
    #[inline]
    pub fn var_at(&self, at: InstId, index: usize) -> Option<Var> {
        self.operands[self.insts[at].defs().start + index].var.expand()
    }

    /// Whether the instruction is the last to read the variable's value.
    pub fn dies_at(&self, at: InstId, var: Var) -> bool {
        self.operands[self.insts[at].args()].iter().any(|arg| arg.dies && arg.var == var.into())
    }

    #[inline]
    pub fn is_live_in(&self, var: Var, block: BlockId) -> bool {
        self.live.is_live_in(var.index(), block.index())
    }

    #[inline]
    pub fn block(&self, block: BlockId) -> &'a Block {
        &self.flow.cfg.blocks[block.index()]
    }

    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = BlockId> {
        (0..self.flow.cfg.blocks.len()).map(BlockId::new)
    }

    pub fn reverse_postorder(&self) -> impl Iterator<Item = BlockId> {
        self.flow.cfg.depth_first().1.into_iter().rev().map(BlockId::from_u32)
    }

    pub fn preds(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        self.block(block).preds.iter().copied().map(BlockId::from_u32)
    }

    pub fn succs(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        self.block(block).succs.iter().copied().map(BlockId::from_u32)
    }
}

/// `is_special` says whether one of its variables is named, or of another class than the main one.
fn kind_of(inst: &Inst, is_special: bool, constraints: &Constraints) -> Kind {
    match inst.op {
        Op::Params | Op::Ret if constraints.function.is_entry() => Kind::Interface,
        _ if is_special || !constraints.is_plain(inst) => Kind::Constrained,
        Op::Mov if inst.args[0].var().is_some() => Kind::Copy,
        _ => Kind::Plain,
    }
}
