//! The figures of a compilation.

mod listing;
mod occupancy;

use fixedbitset::FixedBitSet;
use regscope_backend::analysis::{Flow, peak_pressure};
use regscope_ir::targets::Machine;
use regscope_ir::{Function, Mark, Meaning, Op, Program, Reg, Space, Unit, Workgroup};
use regscope_judge::check::counterpart;
use regscope_judge::sim::{Run, memory_operands};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

pub use self::listing::FunctionStats;
pub use self::occupancy::Limit;

/// What the final code costs. `docs/figures.md` says how each is counted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stats {
    /// The length of the final code.
    pub instructions: u32,
    /// The main file's [`FileStats::max_live`].
    pub max_live: u32,
    /// The main file's [`FileStats::registers`].
    pub registers: u32,
    /// The main file's [`FileStats::span`].
    pub span: u32,
    /// The stores that are not of a literal; for a graph, the spilled nodes. Only JSON and lessons show it.
    pub spills: u32,
    /// Copies to slots.
    pub stores: u32,
    /// Copies from slots.
    pub reloads: u32,
    /// Slots that an instruction uses in place.
    pub memory_operands: u32,
    /// Copies and swaps between registers.
    pub moves: u32,
    /// For MIR, those four as an allocator weighs them, in loops and out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spill_cost: Option<u64>,
    /// Waits for a slow unit.
    pub waits: u32,
    /// Idle cycles in the code: nops, their repeats, and those folded into other instructions.
    pub nops: u32,
    /// What the simulated run took.
    pub cycles: u64,
    /// The cycles in which it stalled.
    pub stalls: u64,
    /// Whether the run was stopped, so that the whole takes more cycles than these.
    pub cut_off: bool,
    /// How many of the instructions ran at least once.
    pub instructions_run: u32,
    /// `None` on a target that does not describe occupancy.
    pub waves: Option<u32>,
    /// `None` if as many fit as the machine can hold.
    pub waves_limited_by: Option<Limit>,
    /// Set for a compute shader whose text fixes its size.
    pub workgroup: Option<Workgroup>,
    /// One for each of the target's register files. The first is the main one.
    pub files: Vec<FileStats>,
    /// How many textures the code names.
    pub textures: u32,
    /// Whether the code touches `mem`.
    pub buffers: bool,
    /// The number of the highest varying that is read.
    pub highest_varying: Option<u32>,
    /// For a listing, each function's own figures. Those above are then the greatest, and the fewest waves.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub functions: Vec<FunctionStats>,
}

/// The figures of one register file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileStats {
    /// The target's name for it.
    pub name: String,
    /// How many registers the code may use.
    pub budget: u32,
    /// The peak pressure: the most values live at once before allocation, and the arrays in registers.
    pub max_live: u32,
    /// How many registers are used.
    pub registers: u32,
    /// The registers up to the highest that is used, which is what a GPU sets aside for a wave.
    pub span: u32,
    /// The waves that this file alone would allow.
    pub waves: Option<u32>,
    /// How much shorter a span would let more waves fit, if this file alone limits them.
    pub to_gain_a_wave: Option<u32>,
}

impl Stats {
    pub(crate) fn of(input: &Program, flows: &[Flow], code: &Program, machine: &Machine, run: &Run) -> Stats {
        let mut stats = Stats {
            cycles: run.cycles,
            stalls: run.stalls.iter().flatten().sum(),
            cut_off: !run.finished,
            instructions_run: run.counts.iter().flatten().filter(|&&count| count > 0).count() as u32,
            workgroup: input.workgroup,
            ..Stats::default()
        };
        stats.count_instructions(code);
        // A run also passes the return that assembly leaves unwritten.
        let ran = code
            .functions
            .iter()
            .zip(&run.counts)
            .flat_map(|(function, counts)| function.body.iter().zip(counts));
        stats.instructions_run -= ran
            .filter(|&(inst, &count)| count > 0 && inst.op.is_instruction() && inst.is_unwritten())
            .count() as u32;
        stats.highest_varying = highest_varying(input);
        stats.files =
            (0..machine.budgets.len()).map(|file| FileStats::of(file, input, flows, code, machine)).collect();
        stats.count_registers(machine, code.functions.iter().flat_map(registers_of));
        stats.find_occupancy(&machine.target);
        stats
    }

    fn count_instructions(&mut self, code: &Program) {
        let mut textures = FxHashSet::default();
        for inst in code
            .instructions()
            .filter(|inst| inst.op.is_instruction() && !inst.is_gap() && !inst.is_unwritten())
        {
            self.instructions += 1;
            let (read, written) = memory_operands::count(inst);
            self.memory_operands += read + written;
            match inst.op {
                Op::Mov if inst.defs[0].slot().is_some() => {
                    self.stores += 1;
                    self.spills += u32::from(inst.args[0].literal().is_none());
                }
                Op::Mov if inst.args[0].slot().is_some() => self.reloads += 1,
                Op::Mov | Op::Swap => self.moves += u32::from(inst.args[0].var().is_some()),
                Op::Nop => self.nops += 1,
                Op::Resource(opcode, name)
                    if matches!(opcode.info().meaning, Meaning::Sample | Meaning::Size | Meaning::Write) =>
                {
                    _ = textures.insert(name)
                }
                Op::Load(space) | Op::Store(space) | Op::Atomic(_, space) => {
                    self.buffers |= space == Space::Global
                }
                _ => {}
            }
            for mark in &inst.marks {
                match *mark {
                    Mark::Wait { .. } => self.waits += 1,
                    Mark::Idle(cycles) | Mark::Repeat(cycles) => self.nops += u32::from(cycles),
                    _ => {}
                }
            }
        }
        self.textures = textures.len() as u32;
    }

    /// The figures of a graph's colouring, which has neither code nor waves.
    pub(crate) fn of_coloring(colors: &[Option<Reg>], moves: usize, machine: &Machine) -> Stats {
        let mut stats = Stats {
            spills: colors.iter().filter(|color| color.is_none()).count() as u32,
            moves: moves as u32,
            files: (0..machine.budgets.len()).map(|file| FileStats::new(file, machine)).collect(),
            ..Stats::default()
        };
        stats.count_registers(machine, colors.iter().flatten().copied());
        stats
    }

    fn count_registers(&mut self, machine: &Machine, mentioned: impl Iterator<Item = Reg>) {
        let used: FixedBitSet = mentioned.map(Reg::index).collect();
        // What only a convention brings in is no part of the budget.
        let is_counted = |reg: &Reg| !machine.has_own_convention() || machine.in_budget(*reg);
        for (file, index) in
            used.ones().map(|reg| Reg(reg as u16)).filter(is_counted).map(|reg| machine.target.locate(reg))
        {
            self.files[file].registers += 1;
            self.files[file].span =
                if machine.has_own_convention() { self.files[file].registers } else { index + 1 };
        }
        let FileStats { max_live, registers, span, .. } = self.files[0];
        (self.max_live, self.registers, self.span) = (max_live, registers, span);
    }
}

impl FileStats {
    fn new(file: usize, machine: &Machine) -> FileStats {
        let name = machine.target.files[file].name.clone();
        FileStats { name, budget: machine.budgets[file], ..FileStats::default() }
    }

    fn of(file: usize, input: &Program, flows: &[Flow], code: &Program, machine: &Machine) -> FileStats {
        let peak = |index: usize| {
            let in_arrays = match counterpart(code, input, index) {
                Some(own) if file == 0 => array_registers(&code.functions[own]).count() as u32,
                _ => 0,
            };
            peak_pressure(&input.functions[index], &flows[index], machine, file) + in_arrays
        };
        let max_live = (0..input.functions.len()).map(peak).max().unwrap_or(0);
        FileStats { max_live, ..FileStats::new(file, machine) }
    }
}

fn registers_of(code: &Function) -> impl Iterator<Item = Reg> {
    let operands = code.body.iter().flat_map(|inst| inst.operands());
    operands.filter_map(|operand| code.vars[operand.var()?].register).chain(array_registers(code))
}

/// The registers that arrays hold from a function's start to its end.
pub fn array_registers(code: &Function) -> impl Iterator<Item = Reg> {
    let placed = code.arrays.values().filter_map(|array| Some((array.base?, array.len as usize)));
    placed.flat_map(|(base, len)| (0..len).map(move |offset| base.plus(offset)))
}

/// Varyings are numbered by the names of interpolated attributes, and of inputs such as `in2.x`.
fn highest_varying(input: &Program) -> Option<u32> {
    let entry = input.entry();
    let inputs = entry
        .params()
        .iter()
        .filter_map(|param| entry.name_of(param.var()?).strip_prefix("in").filter(|rest| rest.contains('.')));
    let attributes = input.functions.iter().flat_map(|function| {
        function.body.iter().filter_map(move |inst| match inst.op {
            Op::Resource(opcode, name) if opcode.info().unit == Unit::Interp => {
                Some(input.symbols[name].trim_start_matches(|c: char| !c.is_ascii_digit()))
            }
            _ => None,
        })
    });
    inputs
        .chain(attributes)
        .filter_map(|name| name.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok())
        .max()
}
