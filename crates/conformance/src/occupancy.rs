//! The waves of `gfx6` and `gfx9` against llc's, for random registers, shared memory and workgroups.
//!
//! Each case is written twice: as an LLVM kernel, and as a GLSL shader with its allocated code.

use std::fmt::Write;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use regscope_core::pipeline::Request;
use regscope_core::stats::Stats;
use regscope_ir::settings::Settings;
use xshell::{Shell, cmd};

use crate::suite::{Count, Outcome, Share};

struct Chip {
    target: &'static str,
    cpu: &'static str,
    sgprs: u32,
    shared_words: u32,
}

const CHIPS: [Chip; 2] = [
    Chip { target: "gfx6", cpu: "gfx600", sgprs: 104, shared_words: 8192 },
    Chip { target: "gfx9", cpu: "gfx900", sgprs: 102, shared_words: 16384 },
];

#[derive(Clone, Copy, Debug)]
struct Case {
    vgprs: u32,
    sgprs: u32,
    shared_words: u32,
    lanes: u32,
}

pub fn run(share: Share) -> Result<Vec<Count>> {
    let count = |chip: &Chip| {
        let cases: Vec<Case> =
            share.seeds(2000, 200).into_iter().map(|seed| Case::random(seed, chip)).collect();
        let answered: Vec<_> = cases.iter().copied().zip(ask_llc(chip, &cases)?).collect();
        let title = format!("occupancy of {} against llc", chip.target);
        Ok(Count::of(
            &title,
            &answered,
            |(case, _)| format!("{case:?}"),
            |&(case, waves)| case.judge(chip, waves),
        ))
    };
    CHIPS.iter().map(count).collect()
}

impl Case {
    fn random(seed: u64, chip: &Chip) -> Case {
        let mut rng = Rng::with_seed(seed);
        // Small figures are as likely as large ones, or one limit would hide the others.
        let mut up_to = |most: u32| {
            let most = most >> rng.u32(0..5);
            rng.u32(1..=most)
        };
        let (vgprs, lanes, shared_words) = (up_to(256), up_to(1024), up_to(chip.shared_words));
        Case { vgprs, lanes, sgprs: rng.u32(1..=chip.sgprs), shared_words: shared_words * rng.u32(0..=1) }
    }

    fn write_kernel(self, module: &mut String, index: usize) -> std::fmt::Result {
        let Case { vgprs, sgprs, shared_words, lanes } = self;
        writeln!(module, "@tile{index} = internal addrspace(3) global [{shared_words} x i32] poison")?;
        writeln!(
            module,
            r#"define amdgpu_kernel void @k{index}() "amdgpu-flat-work-group-size"="{lanes},{lanes}" {{"#
        )?;
        if shared_words > 0 {
            writeln!(module, "  store volatile i32 1, ptr addrspace(3) @tile{index}")?;
        }
        writeln!(module, r#"  call void asm sideeffect "", "~{{v{}}},~{{s{}}}"()"#, vgprs - 1, sgprs - 1)?;
        writeln!(module, "  ret void\n}}")
    }

    fn judge(self, chip: &Chip, expected: u32) -> Outcome {
        match self.stats(chip).map_err(|error| error.to_string())?.waves {
            Some(waves) if waves == expected => Ok(()),
            waves => Err(format!("{} waves, and llc has {expected}", waves.unwrap_or(0))),
        }
    }

    fn stats(self, chip: &Chip) -> regscope_ir::Result<Stats> {
        let Case { vgprs, sgprs, shared_words, lanes } = self;
        let (tile, store) = match shared_words {
            0 => (String::new(), ""),
            _ => (format!("shared uint tile[{shared_words}];"), "tile[0] = 1u;"),
        };
        let source =
            format!("#version 450\nlayout(local_size_x = {lanes}) in;\n{tile}\nvoid main() {{ {store} }}");
        // Only its registers matter, not its verdict.
        let code = format!(
            "registers v0..v255, s0..s{}\nv{} = 1\ns{} = 1\nret",
            chip.sgprs - 1,
            vgprs - 1,
            sgprs - 1
        );
        let request = Request { allocated: Some(&code), ..Request::default() };
        let compiled = regscope_core::pipeline::compile_program(
            &source,
            &Settings::default().with("target", chip.target),
            &request,
        );
        Ok(compiled?.findings.stats)
    }
}

/// The `; Occupancy:` of each case.
fn ask_llc(chip: &Chip, cases: &[Case]) -> Result<Vec<u32>> {
    let (sh, cpu) = (Shell::new()?, chip.cpu);
    cmd!(sh, "llc-19 --version").read().context("cannot run llc-19; install Debian's llvm-19")?;
    let mut module = String::new();
    cases.iter().enumerate().try_for_each(|(index, case)| case.write_kernel(&mut module, index))?;
    // XNACK would take SGPRs of its own.
    let output = cmd!(sh, "llc-19 -mtriple=amdgcn -mcpu={cpu} -mattr=-xnack -o -")
        .stdin(module)
        .ignore_status()
        .output()?;
    ensure!(output.status.success(), "llc-19 fails: {}", String::from_utf8_lossy(&output.stderr));
    let assembly = String::from_utf8(output.stdout)?;
    let figures = assembly.lines().filter_map(|line| line.strip_prefix("; Occupancy: "));
    let waves: Vec<u32> = figures.map(str::parse).collect::<Result<_, _>>()?;
    ensure!(waves.len() == cases.len(), "llc-19 gave {} figures for {} kernels", waves.len(), cases.len());
    Ok(waves)
}

#[cfg(test)]
mod tests {
    use regscope_core::stats::Limit;

    use super::*;

    #[test]
    fn the_cases_meet_every_limit_and_a_wrong_figure_fails() {
        for chip in &CHIPS {
            let limit = |seed| Case::random(seed, chip).stats(chip).unwrap().waves_limited_by;
            let met: Vec<_> = (0..100).map(limit).collect();
            for limit in [None, Some(Limit::Registers), Some(Limit::WorkgroupSize), Some(Limit::SharedMemory)]
            {
                assert!(met.contains(&limit), "{}: {limit:?}", chip.target);
            }
            let case = Case { vgprs: 84, sgprs: 1, shared_words: 0, lanes: 64 };
            assert_eq!([3, 4].map(|waves| case.judge(chip, waves).is_ok()), [true, false]);
        }
    }
}
