//! A target under a budget: the registers that a program may really use.

use std::ops::Range;

use super::{Form, Target};
use crate::program::{Class, Convention, Inst, Op, Opcode, Reg, VarInfo};

#[derive(Clone, Debug)]
pub struct Machine {
    pub target: Target,
    /// The budget of each file.
    pub budgets: Vec<u32>,
    classes: Vec<ClassRegisters>,
    /// For each file, the number of the first register past its budget.
    ends: Vec<u32>,
    convention: Convention,
    /// Whether the target or the program gives the convention, so that it does not scale with the budget.
    has_own_convention: bool,
    /// The registers that calls leave alone.
    kept: fixedbitset::FixedBitSet,
    pub(super) forms: Vec<Form>,
}

#[derive(Clone, Debug)]
struct ClassRegisters {
    file: usize,
    list: Vec<Reg>,
    set: fixedbitset::FixedBitSet,
}

impl Machine {
    pub fn new(target: Target, budgets: Vec<u32>) -> Self {
        Machine::with_convention(target, budgets, None)
    }

    /// A convention that the program has `declared` takes the place of the target's.
    pub fn with_convention(target: Target, budgets: Vec<u32>, declared: Option<&Convention>) -> Self {
        let own = declared.cloned().or_else(|| target.own_convention());
        let has_own_convention = own.is_some();
        let convention = own.unwrap_or_else(|| Convention::for_budget(budgets[0]));
        let is_free = |reg: &Reg| !convention.reserved.contains(reg);
        let end = |file: usize| {
            let taken = target.file_range(file).map(Reg).filter(is_free).take(budgets[file] as usize);
            taken.last().map_or(0, |last| u32::from(last.0) + 1)
        };
        let ends: Vec<u32> = (0..budgets.len()).map(end).collect();
        let class = |index: usize| {
            let mut list = target.class_members(Class(index as u8));
            let file = list.first().map_or(0, |&reg| target.locate(reg).0);
            list.retain(|reg| u32::from(reg.0) < ends[file] && is_free(reg));
            ClassRegisters { file, set: list.iter().map(|reg| reg.index()).collect(), list }
        };
        let classes = (0..target.class_names().count()).map(class).collect();
        let uniform = target.uniform_class().map_or(0..0, |class| target.file_range(class.index())).map(Reg);
        let kept = convention.callee_saved.iter().chain(&convention.reserved).copied().chain(uniform);
        let (kept, forms) = (kept.map(Reg::index).collect(), target.forms());
        Machine { target, budgets, classes, ends, convention, has_own_convention, kept, forms }
    }

    /// This machine with another budget for one file.
    pub fn with_budget(&self, file: usize, budget: u32) -> Machine {
        let mut budgets = self.budgets.clone();
        budgets[file] = budget;
        Machine::with_convention(
            self.target.clone(),
            budgets,
            self.has_own_convention.then_some(&self.convention),
        )
    }

    /// Takes registers out of every class.
    pub fn set_aside(&mut self, run: Range<u16>) {
        for class in &mut self.classes {
            class.list.retain(|reg| !run.contains(&reg.0));
            class.set = class.list.iter().map(|reg| reg.index()).collect();
        }
    }

    /// The registers of a class that lie within the budget, in rising order.
    pub fn registers(&self, class: Class) -> &[Reg] {
        &self.classes[class.index()].list
    }

    pub fn allows(&self, class: Class, reg: Reg) -> bool {
        self.classes[class.index()].set.contains(reg.index())
    }

    /// The index of the file that a class is part of.
    pub fn file_of(&self, class: Class) -> usize {
        self.classes[class.index()].file
    }

    pub fn is_per_wave(&self, class: Class) -> bool {
        self.target.files[self.file_of(class)].per_wave
    }

    pub fn in_budget(&self, reg: Reg) -> bool {
        u32::from(reg.0) < self.ends[self.target.locate(reg).0] && !self.convention.reserved.contains(&reg)
    }

    /// Whether a program may name it. Under a convention of its own, the budget limits only what is allocated.
    pub fn may_name(&self, reg: Reg) -> bool {
        self.has_own_convention || self.in_budget(reg)
    }

    /// The class whose registers a variable lives in.
    pub fn class_of(&self, var: &VarInfo) -> Class {
        match var {
            VarInfo { register: Some(reg), .. } => Class(self.target.locate(*reg).0 as u8),
            VarInfo { class: Some(class), .. } => *class,
            VarInfo { uniform: true, .. } => self.target.uniform_class().unwrap_or(Class::MAIN),
            _ => Class::MAIN,
        }
    }

    /// Whether a run of `width` registers of the class may start at `base`.
    pub fn fits(&self, class: Class, base: Reg, width: usize) -> bool {
        self.allows(class, base)
            && (width == 1
                || self.is_aligned(base, width)
                    && (1..width).all(|offset| self.allows(class, base.plus(offset))))
    }

    pub fn is_aligned(&self, base: Reg, width: usize) -> bool {
        let (file, index) = self.target.locate(base);
        (index as usize).is_multiple_of(self.target.files[file].alignment(width))
    }

    /// Where a run of `width` registers of the class may start, in rising order.
    pub fn bases(&self, class: Class, width: usize) -> impl Iterator<Item = Reg> + '_ {
        self.registers(class).iter().copied().filter(move |&base| self.fits(class, base, width))
    }

    pub fn convention(&self) -> &Convention {
        &self.convention
    }

    pub fn has_own_convention(&self) -> bool {
        self.has_own_convention
    }

    /// The registers for the results or the arguments of a call, a return or a function's head.
    pub fn passing(&self, op: Op, are_written: bool) -> &[Reg] {
        let are_results = op == Op::Ret || are_written && op != Op::Params;
        if are_results { &self.convention.results } else { &self.convention.arguments }
    }

    /// Where the convention puts operand `index`, unless in a slot.
    pub fn passed_in(&self, inst: &Inst, index: usize) -> Option<Reg> {
        let position = index.checked_sub(inst.defs.len());
        self.passing(inst.op, position.is_none()).get(position.unwrap_or(index)).copied()
    }

    pub fn is_clobbered_by_calls(&self, reg: Reg) -> bool {
        !self.kept.contains(reg.index())
    }

    /// Whether the machine forbids the instruction's results to share a source's register.
    pub fn is_early_clobber(&self, inst: &Inst) -> bool {
        let is_listed = |opcode: Opcode| self.target.early_clobbers.iter().any(|name| name == opcode.name());
        matches!(inst.op, Op::Opaque(opaque) if opaque.is_early) || inst.op.opcode().is_some_and(is_listed)
    }
}
