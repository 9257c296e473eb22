//! The figures of a compilation.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::analysis::Flow;
use crate::ir::{Mark, Meaning, Op, Program, Space, Unit};
use crate::sim::Run;
use crate::target::{Machine, unit_of};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stats {
    pub instructions: u32,
    /// The peak pressure in the main file, before allocation.
    pub max_live: u32,
    /// The main file's registers up to the highest that is used.
    pub registers: u32,
    pub spills: u32,
    pub reloads: u32,
    /// Copies and swaps between registers.
    pub moves: u32,
    pub waits: u32,
    /// Idle cycles in the code: nops, their repeats, and those folded into other instructions.
    pub nops: u32,
    /// What the simulated run took, and how much of that it stalled.
    pub cycles: u64,
    pub stalls: u64,
    /// `None` on a target that does not describe occupancy.
    pub waves: Option<u32>,
    pub files: Vec<FileStats>,
    /// How many textures the code names, whether it touches `mem`, and the highest varying read.
    pub textures: u32,
    pub buffers: bool,
    pub highest_varying: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileStats {
    pub name: String,
    pub budget: u32,
    pub max_live: u32,
    pub registers: u32,
    /// The waves that this file alone would allow.
    pub waves: Option<u32>,
    /// How many registers fewer would let more waves fit, if this file is what limits them.
    pub to_gain_a_wave: Option<u32>,
}

impl Stats {
    pub fn of(input: &Program, flows: &[Flow], code: &Program, machine: &Machine, run: &Run) -> Stats {
        let mut stats =
            Stats { cycles: run.cycles, stalls: run.stalls.iter().flatten().sum(), ..Stats::default() };
        let mut textures = FxHashSet::default();
        for inst in code.instructions().filter(|inst| inst.op.is_instruction()) {
            stats.instructions += 1;
            match inst.op {
                Op::Mov if inst.defs[0].slot().is_some() && inst.args[0].literal().is_none() => {
                    stats.spills += 1
                }
                Op::Mov if inst.args[0].slot().is_some() => stats.reloads += 1,
                Op::Mov | Op::Swap => stats.moves += u32::from(inst.args[0].var().is_some()),
                Op::Nop => stats.nops += 1,
                Op::Resource(opcode, name)
                    if matches!(opcode.info().meaning, Meaning::Sample | Meaning::Size | Meaning::Write) =>
                {
                    _ = textures.insert(name)
                }
                Op::Load(space) | Op::Store(space) | Op::Atomic(_, space) => {
                    stats.buffers |= space == Space::Global
                }
                _ => {}
            }
            for mark in &inst.marks {
                match *mark {
                    Mark::Wait { .. } => stats.waits += 1,
                    Mark::Idle(cycles) | Mark::Repeat(cycles) => stats.nops += u32::from(cycles),
                    _ => {}
                }
            }
        }
        stats.textures = textures.len() as u32;
        stats.highest_varying = highest_varying(input);
        stats.files =
            (0..machine.budgets.len()).map(|file| FileStats::of(file, input, flows, code, machine)).collect();
        (stats.max_live, stats.registers) = (stats.files[0].max_live, stats.files[0].registers);
        stats.waves = stats.files.iter().filter_map(|file| file.waves).min();
        for (file, described) in
            stats.files.iter_mut().zip(&machine.target.files).filter(|(file, _)| file.waves == stats.waves)
        {
            let better = described.occupancy.iter().rfind(|step| Some(step.1) > stats.waves);
            file.to_gain_a_wave = better.map(|step| file.registers - step.0);
        }
        stats
    }
}

impl FileStats {
    fn of(file: usize, input: &Program, flows: &[Flow], code: &Program, machine: &Machine) -> FileStats {
        let target = &machine.target;
        let pressures = input.functions.iter().zip(flows).flat_map(|(function, flow)| {
            flow.liveness.pressure(function, &flow.cfg, |var| {
                machine.file_of(machine.class_of(&function.vars[var])) == file
            })
        });
        let used = code.functions.iter().flat_map(|function| {
            let named = function
                .body
                .iter()
                .flat_map(|inst| inst.operands())
                .filter_map(|operand| function.vars[operand.var()?].register);
            named.chain(
                function.arrays.values().filter_map(|array| Some(array.base?.plus(array.len as usize - 1))),
            )
        });
        let registers = used
            .map(|reg| target.locate(reg))
            .filter(|place| place.0 == file)
            .map(|place| place.1 + 1)
            .max()
            .unwrap_or(0);
        FileStats {
            name: target.files[file].name.clone(),
            budget: machine.budgets[file],
            max_live: pressures.max().unwrap_or(0),
            registers,
            waves: target.files[file].waves(registers),
            to_gain_a_wave: None,
        }
    }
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
            Op::Resource(_, name) if unit_of(inst, function) == Unit::Interp => {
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
