//! `ssa` beside LLVM's greedy allocator, on the same functions with the same registers.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use regscope_backend::alloc::{self, Trace};
use regscope_backend::analysis::Flow;
use regscope_backend::cost::{Counts, RELOAD, STORE};
use regscope_conformance::corpus::{LIBRARIES, PROCESSORS};
use regscope_core::Verdict;
use regscope_core::pipeline::{Compilation, Request, compile_program};
use regscope_ir::Function;
use regscope_ir::settings::Settings;
use xshell::{Shell, cmd};

use crate::frequencies;

const LOSSES_SHOWN: usize = 3;
const MEASURES: [&str; 3] =
    ["by loops", "by LLVM's branch probabilities", "the same, with callee-saved registers"];

#[derive(clap::Args)]
pub struct Args {
    /// Only these libraries
    libraries: Vec<String>,
}

/// One function.
struct Row {
    name: String,
    /// For LLVM and for `ssa`, in each of the measures.
    costs: [[f64; 3]; 2],
    spills: bool,
}

pub fn run(Args { libraries }: Args) -> Result<()> {
    for processor in &PROCESSORS {
        for library in LIBRARIES
            .iter()
            .filter(|own| libraries.is_empty() || libraries.iter().any(|name| name == own.name))
        {
            let (pairs, mut rows, mut seconds) = (library.pairs(processor)?, Vec::new(), 0.0);
            // Those of all functions, and of those that are compared.
            let mut sizes = [0; 2];
            for pair in &pairs {
                let request =
                    Request { allocated: Some(&pair.after), without_views: true, ..Request::default() };
                let theirs = compile_program(&pair.before, &Settings::default(), &request)?;
                let size = theirs.source.input.instructions().count();
                sizes[0] += size;
                let ours = match compile_program(
                    &pair.before,
                    &Settings::default().with("reallocate", "on"),
                    &request,
                ) {
                    Err(error) if error.message.contains("allocators cannot take") => continue,
                    _ if theirs.verdict() != Verdict::Ok => continue,
                    ours => ours?,
                };
                ensure!(ours.verdict() == Verdict::Ok, "ssa's code for {} is wrong", pair.name);
                let spills = [&theirs, &ours].iter().any(|own| !own.spilled().is_empty());
                rows.push(Row {
                    name: pair.name.clone(),
                    costs: [&theirs, &ours].map(|own| costs(own, &pair.before)),
                    spills,
                });
                (seconds, sizes[1]) = (seconds + time(&ours)?, sizes[1] + size);
            }
            // llc times a whole module, so it is charged for the share that is compared.
            let whole =
                library.modules(processor)?.iter().map(|module| time_of_llvm(module)).sum::<Result<f64>>()?;
            let speed = whole * sizes[1] as f64 / sizes[0] as f64 / seconds;
            println!(
                "{} on {}: {} of {} functions, at {speed:.1} times the speed",
                library.name,
                processor.name,
                rows.len(),
                pairs.len()
            );
            (0..MEASURES.len()).for_each(|measure| report(&mut rows, measure));
        }
    }
    Ok(())
}

fn costs(done: &Compilation, before: &str) -> [f64; 3] {
    let code = &done.code.program.functions[0];
    let times = frequencies::of(code, before);
    let likely = Counts::of(code, |at| times[at]).cost();
    let saved = &done.machine.convention().callee_saved;
    let saves = code.vars.values().filter(|var| var.register.is_some_and(|reg| saved.contains(&reg))).count();
    [Counts::weighted(code).cost(), likely, likely + saves as f64 * (STORE + RELOAD)]
}

fn report(rows: &mut [Row], measure: usize) {
    let ratio = |row: &Row| row.costs[1][measure].max(STORE) / row.costs[0][measure].max(STORE);
    let mean = |must_spill: bool| {
        let logs: Vec<f64> =
            rows.iter().filter(|row| row.spills || !must_spill).map(|row| ratio(row).ln()).collect();
        format!("{:.2} on {}", (logs.iter().sum::<f64>() / logs.len() as f64).exp(), logs.len())
    };
    let count = |holds: fn(f64) -> bool| rows.iter().filter(|row| holds(ratio(row))).count();
    print!("  {}: {}, and {} that spill; ", MEASURES[measure], mean(false), mean(true));
    print!("lower in {}, higher in {}; ", count(|ratio| ratio < 0.999), count(|ratio| ratio > 1.001));
    rows.sort_by(|a, b| ratio(b).total_cmp(&ratio(a)));
    let worst: Vec<_> =
        rows.iter().take(LOSSES_SHOWN).map(|row| format!("{} {:.1}", row.name, ratio(row))).collect();
    println!("at worst {}", worst.join(", "));
}

/// One run, as llc has, of the calls that the pipeline makes: the analysis, the allocation and the writing of the code.
fn time(done: &Compilation) -> Result<f64> {
    let function = Function { name: None, ..done.source.input.functions[0].clone() };
    let (machine, options, start) = (&done.machine, &done.config.options, std::time::Instant::now());
    let flow = Flow::of(&function)?;
    std::hint::black_box(
        alloc::plan(&function, &flow, machine, options, &mut Trace::default())?.write(machine, options),
    );
    Ok(start.elapsed().as_secs_f64())
}

/// The wall time of the allocator and the rewriter, by llc's own timers. Its live intervals are there already.
fn time_of_llvm(module: &Path) -> Result<f64> {
    let sh = Shell::new()?;
    let table =
        cmd!(sh, "llc-19 -relocation-model=pic -time-passes {module} -o /dev/null").quiet().read_stderr()?;
    let is_wanted = |line: &&str| {
        ["Greedy Register Allocator", "Virtual Register Rewriter"].iter().any(|pass| line.contains(pass))
    };
    let wall = |line: &str| line.rsplit_once('(')?.0.split_whitespace().next_back()?.parse::<f64>().ok();
    table.lines().filter(is_wanted).map(|line| wall(line).context("llc's table of times has changed")).sum()
}
