//! A target under a budget: the registers that a program may really use.

use std::ops::Range;

use super::Target;
use crate::program::{Class, Inst, Reg, VarInfo};

/// How many arguments or results travel in registers at most. The rest go in slots.
const REGISTER_ARGUMENTS: usize = 4;

#[derive(Clone, Debug)]
pub struct Machine {
    pub target: Target,
    /// The budget of each file.
    pub budgets: Vec<u32>,
    classes: Vec<ClassRegisters>,
}

#[derive(Clone, Debug)]
struct ClassRegisters {
    file: usize,
    list: Vec<Reg>,
    set: fixedbitset::FixedBitSet,
}

/// The calling convention, which scales with the main file's budget.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Convention {
    /// Arguments and results take these in order.
    pub arguments: Range<u16>,
    /// The upper half of the budget. A call clobbers the lower half.
    pub callee_saved: Range<u16>,
}

impl Convention {
    pub fn for_budget(budget: u32) -> Self {
        let caller_saved = budget.div_ceil(2) as u16;
        Convention {
            arguments: 0..caller_saved.min(REGISTER_ARGUMENTS as u16),
            callee_saved: caller_saved..budget as u16,
        }
    }

    /// The register of the argument or result at `position`, unless it travels in a slot.
    pub fn register(&self, position: usize) -> Option<Reg> {
        self.arguments.clone().nth(position).map(Reg)
    }
}

impl Machine {
    pub fn new(target: Target, budgets: Vec<u32>) -> Self {
        let class = |index: usize| {
            let mut list = target.class_members(Class(index as u8));
            let file = list.first().map_or(0, |&reg| target.locate(reg).0);
            let end = u32::from(target.file_range(file).start) + budgets[file];
            list.retain(|reg| u32::from(reg.0) < end);
            ClassRegisters { file, set: list.iter().map(|reg| reg.index()).collect(), list }
        };
        let classes = (0..target.class_names().count()).map(class).collect();
        Machine { target, budgets, classes }
    }

    /// This machine with another budget for one file.
    pub fn with_budget(&self, file: usize, budget: u32) -> Machine {
        let mut budgets = self.budgets.clone();
        budgets[file] = budget;
        Machine::new(self.target.clone(), budgets)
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
        let (file, index) = self.target.locate(reg);
        index < self.budgets[file]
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

    pub fn convention(&self) -> Convention {
        Convention::for_budget(self.budgets[0])
    }

    pub fn is_clobbered_by_calls(&self, reg: Reg) -> bool {
        match self.target.locate(reg).0 {
            0 => !self.convention().callee_saved.contains(&reg.0),
            file => self.target.uniform_class() != Some(Class(file as u8)),
        }
    }

    /// Whether the machine forbids the instruction's results to share a source's register.
    pub fn is_early_clobber(&self, inst: &Inst) -> bool {
        inst.op
            .opcode()
            .is_some_and(|opcode| self.target.early_clobbers.iter().any(|name| name == opcode.name()))
    }
}
