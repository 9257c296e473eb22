//! The figures of a listing, in which each function is a kernel of its own.

use regscope_backend::analysis::{Flow, peak_pressure};
use regscope_ir::listing::{Facts, Kernel};
use regscope_ir::targets::{Machine, Target};
use regscope_ir::{Program, Workgroup};
use serde::{Deserialize, Serialize};

use super::{FileStats, Limit, Stats, registers_of};

/// The figures of one function of a listing. They mean what those of [`Stats`] do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FunctionStats {
    /// Its label, or `code` where it has none.
    pub name: String,
    /// One for each register file.
    pub files: Vec<FileStats>,
    /// How many waves fit.
    pub waves: Option<u32>,
    /// What keeps more from fitting.
    pub waves_limited_by: Option<Limit>,
    /// The lanes of a wave.
    pub wave_size: Option<u32>,
    /// What its text says of a workgroup.
    pub workgroup: Option<Workgroup>,
}

impl FunctionStats {
    /// What limits its waves, such as "VGPRs and AGPRs" or "shared memory (4096 bytes for 64 lanes)".
    pub fn limit_words(&self, target: &Target) -> String {
        match (self.waves_limited_by, self.workgroup) {
            (Some(limit @ Limit::SharedMemory), Some(Workgroup { lanes, shared_bytes })) => {
                format!("{} ({shared_bytes} bytes for {lanes} lanes)", limit.words())
            }
            (Some(limit @ Limit::WorkgroupSize), Some(group)) => {
                format!("{} ({} lanes)", limit.words(), group.lanes)
            }
            _ => {
                let is_main_tight = self.files[0].waves == self.waves;
                let files = self.files.iter().zip(&target.files).filter(|(file, described)| {
                    file.waves == self.waves
                        || is_main_tight && described.follows_main.is_some() && file.span > 0
                });
                files.map(|(_, described)| described.title.as_str()).collect::<Vec<_>>().join(" and ")
            }
        }
    }
}

impl Stats {
    /// Also gives the target as the function with the fewest waves finds it.
    pub(crate) fn of_listing(
        input: &Program,
        flows: &[Flow],
        code: &Program,
        facts: &Facts,
        machine: &Machine,
    ) -> (Stats, Target) {
        let layers = 1 + usize::from(facts.is_layered);
        let mut all = Vec::new();
        let mut functions = Vec::new();
        for first in (0..code.functions.len()).step_by(layers) {
            let (own, kernel) = (first..first + layers, &facts.kernels[first]);
            let files = (0..machine.budgets.len()).map(|file| FileStats::new(file, machine)).collect();
            let mut stats = Stats { files, workgroup: kernel.workgroup, ..Stats::default() };
            stats.count_registers(machine, code.functions[own.clone()].iter().flat_map(registers_of));
            for (place, file) in stats.files.iter_mut().enumerate() {
                let peak =
                    |index: usize| peak_pressure(&input.functions[index], &flows[index], machine, place);
                let has_values =
                    file.registers > 0 || code.registers.is_empty() || machine.target.mir.is_some();
                file.max_live = own.clone().filter(|_| has_values).map(peak).max().unwrap_or(0);
                // Where values can spill, more may be live than there are registers.
                let least = if machine.has_own_convention() { 0 } else { file.max_live };
                file.span = file.span.max(least).max(kernel.spans.get(place).copied().unwrap_or(0));
            }
            let spans: Vec<u32> = stats.files.iter().map(|file| file.span).collect();
            for (file, &padded) in stats.files.iter_mut().zip(&kernel.padded) {
                file.span = file.span.max(padded);
            }
            let target = target_of(machine, kernel, &stats);
            stats.find_occupancy(&target);
            for ((file, described), span) in stats.files.iter_mut().zip(&target.files).zip(spans) {
                let taken = if machine.has_own_convention() {
                    file.budget
                } else {
                    file.span.min(described.capacity())
                };
                (file.budget, file.span) = (taken, span);
                file.to_gain_a_wave =
                    file.to_gain_a_wave.filter(|&fewer| fewer <= span && file.budget <= span);
            }
            let name = code.functions[first].name.map_or("", |name| &code.symbols[name]);
            functions.push(FunctionStats {
                name: name.split(" (").next().unwrap_or(name).to_owned(),
                files: stats.files.clone(),
                waves: stats.waves,
                waves_limited_by: stats.waves_limited_by,
                wave_size: target.compute_unit.map(|unit| unit.wave_size),
                workgroup: stats.workgroup,
            });
            all.push(stats);
        }
        let worst = (0..all.len())
            .min_by_key(|&index| (all[index].waves, std::cmp::Reverse(all[index].files[0].span)))
            .unwrap_or(0);
        let target = target_of(machine, &facts.kernels[worst * layers], &all[worst]);
        let mut stats = all.swap_remove(worst);
        for (file, other) in all.iter().flat_map(|other| other.files.iter().enumerate()) {
            let own = &mut stats.files[file];
            (own.max_live, own.registers) =
                (own.max_live.max(other.max_live), own.registers.max(other.registers));
            own.budget = own.budget.max(other.budget);
            own.span = own.span.max(other.span);
        }
        let FileStats { max_live, registers, span, .. } = stats.files[0];
        stats.count_instructions(code);
        (Stats { max_live, registers, span, functions, ..stats }, target)
    }
}

fn target_of(machine: &Machine, kernel: &Kernel, stats: &Stats) -> Target {
    machine.target.for_kernel(kernel, &stats.files.iter().map(|file| file.span).collect::<Vec<_>>())
}
