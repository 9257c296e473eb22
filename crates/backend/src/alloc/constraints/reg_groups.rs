//! An instruction's constraints, as the groups of registers that it needs at once.
//!
//! A tuple is a group of several registers. A result and the source that it is tied to are one group that
//! is both read and written. Every other variable is a group of one. So `(a, b) = send (x, y), z` has three
//! groups: two of width 2, and z.

use std::cell::OnceCell;

use regscope_ir::settings::Options;
use regscope_ir::targets::Machine;
use regscope_ir::{Class, Function, Inst, Op, Operand, Reason, Reg, Var};
use smallvec::{SmallVec, smallvec};

use crate::analysis::{Flow, Interference, Intervals, Regions};
use crate::passes::uniform::diverges;

/// Registers in a row that one instruction reads, or writes, or (if tied) both.
#[derive(Clone, Debug)]
pub struct RegGroup {
    /// Each operand that it holds, as an index of [`Inst::operands`] and an offset in the group.
    pub operands: SmallVec<[(usize, usize); 4]>,
    pub width: usize,
    pub class: Class,
    pub reads: bool,
    pub writes: bool,
    /// The register that the calling convention prescribes.
    pub fixed: Option<Reg>,
    /// Why a copy into or out of it would be there.
    pub reason: Reason,
}

pub type RegGroups = SmallVec<[RegGroup; 4]>;

/// The named registers that are busy before an instruction, and after it.
type Busy = [SmallVec<[Reg; 4]>; 2];

/// The function that went into the allocator, with what is needed to find its constraints.
pub struct Constraints<'a> {
    pub function: &'a Function,
    pub flow: &'a Flow,
    pub machine: &'a Machine,
    pub options: &'a Options,
    pub interference: Interference<'a>,
    /// The divergent regions, if any variable is uniform.
    regions: Option<Regions>,
    intervals: OnceCell<Intervals>,
    names_registers: bool,
    named: OnceCell<Vec<Busy>>,
}

impl<'a> Constraints<'a> {
    pub fn new(function: &'a Function, flow: &'a Flow, machine: &'a Machine, options: &'a Options) -> Self {
        let is_uniform = |var: Var| function.vars[var].uniform;
        let regions = function
            .vars
            .keys()
            .any(is_uniform)
            .then(|| Regions::of(function, |branch| diverges(branch, is_uniform)));
        Constraints {
            function,
            flow,
            machine,
            options,
            interference: Interference::of(options, machine),
            regions,
            intervals: OnceCell::new(),
            names_registers: function.vars.values().any(|var| var.register.is_some()),
            named: OnceCell::new(),
        }
    }

    pub(super) fn named_at(&self, at: usize) -> Option<&Busy> {
        let Constraints { function, flow, .. } = *self;
        let find = || {
            let register = |var: Var| function.vars[var].register;
            let registers: Vec<Var> = function.vars.keys().filter(|&var| register(var).is_some()).collect();
            let mut named = vec![Busy::default(); function.body.len()];
            flow.liveness.walk_back(function, &flow.cfg, |at, inst, live| {
                let live = || registers.iter().copied().filter(|&var| live.contains(var));
                let before = live().filter(|&var| !inst.defs.contains(&var.into())).chain(inst.arg_vars());
                named[at] = [
                    before.filter_map(register).collect(),
                    live().chain(inst.def_vars()).filter_map(register).collect(),
                ];
            });
            named
        };
        self.names_registers.then(|| &self.named.get_or_init(find)[at])
    }

    /// The function's intervals, by the convention in use.
    pub fn intervals(&self) -> &Intervals {
        self.intervals.get_or_init(|| self.interference.intervals(self.function, self.flow))
    }

    /// The class in which instruction `at` gets a variable that is not in its own register.
    pub fn class_at(&self, at: usize, var: Var) -> Class {
        let info = &self.function.vars[var];
        let is_divergent = || self.regions.as_ref().is_some_and(|regions| regions.contains(at));
        if info.class.is_none() && is_divergent() { Class::MAIN } else { self.machine.class_of(info) }
    }

    /// The setting counts only for an allocator that makes use of it. A CPU cannot take a constant that is made
    /// again wherever it takes a slot.
    fn has_memory_operands(&self) -> bool {
        let meets_constants = self.options.remat && self.machine.target.limits_memory_operands();
        self.options.memory_operands && self.options.applies().memory_operands && !meets_constants
    }

    /// Whether an instruction may use a spilled variable in its slot.
    fn works_in_memory(&self, var: Var) -> bool {
        let info = &self.function.vars[var];
        self.has_memory_operands() && info.class.is_none() && !info.uniform && info.register.is_none()
    }

    /// Where only one operand may be in memory, its index. A spilled one goes first, and then a source.
    fn memory_operand(&self, inst: &Inst, is_spilled: impl Fn(Var) -> bool) -> Option<usize> {
        let is_alone = |var: Var| inst.arg_vars().filter(|&other| other == var).count() == 1;
        let fit = (inst.defs.len()..inst.operand_count()).filter_map(|index| {
            let var = inst.operand(index).var().filter(|&var| self.works_in_memory(var) && is_alone(var))?;
            self.machine.may_be_in_memory(inst, index).then_some((is_spilled(var), index))
        });
        fit.max().map(|(_, index)| index)
    }

    /// The groups that instruction `at` needs when all its variables are spilled. `in_place` allows
    /// for memory operands, if they are on.
    pub fn reg_groups(&self, at: usize, in_place: bool) -> RegGroups {
        self.groups_with(at, in_place, |_| true)
    }

    /// The same, where it matters which variables are really spilled.
    pub fn groups_with(&self, at: usize, in_place: bool, is_spilled: impl Fn(Var) -> bool) -> RegGroups {
        let (inst, is_limited) = (&self.function.body[at], self.machine.target.limits_memory_operands());
        let defs = inst.defs.len();
        let is_named = |index: usize| {
            inst.operand(index).var().is_some_and(|var| self.function.vars[var].register.is_some())
        };
        let group = |operands: std::ops::Range<usize>, class: Class, reason: Reason| RegGroup {
            reads: operands.start >= defs,
            writes: operands.start < defs,
            width: operands.len(),
            operands: operands.zip(0..).collect(),
            class,
            fixed: None,
            reason,
        };
        let own_class = |index: usize| {
            inst.operand(index).var().and_then(|var| self.function.vars[var].class).unwrap_or(Class::MAIN)
        };
        if inst.follows_convention(self.function) {
            // An operand beyond the registers goes in a slot, and a named one is in its place. They have no group.
            let in_register = |index: usize| {
                Some(RegGroup {
                    fixed: Some(self.machine.passed_in(inst, index).filter(|_| !is_named(index))?),
                    ..group(index..index + 1, Class::MAIN, Reason::Convention)
                })
            };
            return (0..inst.operand_count()).filter_map(in_register).collect();
        }
        match inst.op {
            Op::Params | Op::Ret | Op::Phi => return RegGroups::new(),
            // A copy is itself the spill or reload, unless neither end is a register.
            Op::Mov if is_named(0) || is_named(1) => return RegGroups::new(),
            Op::Mov if self.has_memory_operands() && !is_limited => return RegGroups::new(),
            Op::Mov
                if self.has_memory_operands()
                    && inst.args[0].literal().is_some()
                    && self.machine.may_be_in_memory(inst, 0) =>
            {
                return RegGroups::new();
            }
            // A constant is made in a register and then stored.
            Op::Mov if inst.args[0].literal().is_some() => {
                return smallvec![group(0..1, Class::MAIN, Reason::Spill)];
            }
            Op::Mov => return smallvec![group(1..2, Class::MAIN, Reason::Spill)],
            _ => {}
        }

        // First the tuples and the tie. Precoloured operands need no group: the passes have made them fit.
        let tuples = inst.tuples().filter(|tuple| !is_named(tuple.start));
        let mut groups: RegGroups =
            tuples.map(|tuple| group(tuple.clone(), own_class(tuple.start), Reason::Tuple)).collect();
        let in_memory = (in_place && is_limited).then(|| self.memory_operand(inst, is_spilled)).flatten();
        let tied = self.machine.tied_arg(inst);
        let updates_memory = tied.is_some_and(|tied| in_memory == Some(defs + tied));
        let may_stay = |index: usize| !is_limited || in_memory == Some(index) || index == 0 && updates_memory;
        if let Some(tied) = tied
            && !is_named(0)
            && !updates_memory
        {
            groups.push(RegGroup {
                operands: smallvec![(0, 0), (defs + tied, 0)],
                reads: true,
                ..group(0..1, own_class(0), Reason::Tie)
            });
        }
        // Then each variable that is in none of those. A source that a group reads already shares it.
        let bound = groups.len();
        for (index, operand) in inst.operands().enumerate() {
            let Operand::Var(var) = operand else { continue };
            if is_named(index)
                || groups[..bound].iter().any(|group| group.operands.iter().any(|held| held.0 == index))
            {
                continue;
            }
            let class = self.class_at(at, var);
            let holding = |group: &RegGroup| {
                group
                    .operands
                    .iter()
                    .find(|held| held.0 >= defs && inst.operand(held.0) == operand)
                    .map(|held| held.1)
            };
            let shared = groups
                .iter_mut()
                .filter(|group| index >= defs && group.class == class)
                .find_map(|group| Some((holding(group)?, group)));
            match shared {
                Some((offset, group)) => group.operands.push((index, offset)),
                // A memory operand.
                None if in_place
                    && may_stay(index)
                    && self.works_in_memory(var)
                    && !self.machine.is_early_clobber(inst) => {}
                None => groups.push(group(index..index + 1, class, Reason::Tie)),
            }
        }
        groups
    }

    pub fn names_registers(&self) -> bool {
        self.names_registers
    }

    /// Whether an instruction needs nothing but each of its variables in that variable's register.
    #[inline]
    pub fn is_plain(&self, inst: &Inst) -> bool {
        inst.joined == 0
            && !inst.defines_tuple()
            && self.machine.tied_arg(inst).is_none()
            && !inst.clobbers()
            && !inst.follows_convention(self.function)
            && !self.machine.is_early_clobber(inst)
    }
}
