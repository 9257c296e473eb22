//! `ssa` beside LLVM's greedy allocator, on the same functions with the same registers.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use regscope_backend::alloc::{self, Trace};
use regscope_backend::analysis::Flow;
use regscope_backend::cost::{Counts, STORE};
use regscope_conformance::corpus::{LIBRARIES, PROCESSORS};
use regscope_core::Verdict;
use regscope_core::pipeline::{Compilation, Request, compile_program};
use regscope_ir::Function;
use regscope_ir::settings::Settings;
use xshell::{Shell, cmd};

const ROUNDS: usize = 3;
const LOSSES_SHOWN: usize = 3;

#[derive(clap::Args)]
pub struct Args {
    /// Only these libraries
    libraries: Vec<String>,
}

/// One function, by LLVM and by `ssa`.
struct Row {
    name: String,
    counts: [Counts; 2],
    seconds: f64,
}

pub fn run(Args { libraries }: Args) -> Result<()> {
    for processor in &PROCESSORS {
        for library in LIBRARIES
            .iter()
            .filter(|own| libraries.is_empty() || libraries.iter().any(|name| name == own.name))
        {
            let (pairs, mut rows) = (library.pairs(processor)?, Vec::new());
            for pair in &pairs {
                let request =
                    Request { allocated: Some(&pair.after), without_views: true, ..Request::default() };
                let theirs = compile_program(&pair.before, &Settings::default(), &request)?;
                let Ok(ours) =
                    compile_program(&pair.before, &Settings::default().with("reallocate", "on"), &request)
                else {
                    continue;
                };
                ensure!(ours.verdict() == Verdict::Ok, "ssa's code for {} is wrong", pair.name);
                let counts = [&theirs, &ours].map(|own| Counts::weighted(&own.code.program.functions[0]));
                rows.push(Row { name: pair.name.clone(), counts, seconds: time(&ours)? });
            }
            let seconds =
                library.modules(processor)?.iter().map(|module| time_of_llvm(module)).sum::<Result<f64>>()?;
            println!("{} on {}: {} of {} functions", library.name, processor.name, rows.len(), pairs.len());
            report(rows, seconds);
        }
    }
    Ok(())
}

fn report(mut rows: Vec<Row>, seconds_of_llvm: f64) {
    let seconds: f64 = rows.iter().map(|row| row.seconds).sum();
    println!(
        "  speed {:.1} ({:.0} ms against {:.0})",
        seconds_of_llvm / seconds,
        1e3 * seconds,
        1e3 * seconds_of_llvm
    );
    let without_moves = |counts: Counts| Counts { moves: 0.0, ..counts }.cost();
    let ratio = |row: &Row, cost: &dyn Fn(Counts) -> f64| {
        cost(row.counts[1]).max(STORE) / cost(row.counts[0]).max(STORE)
    };
    let mean = |rows: &[Row], cost: &dyn Fn(Counts) -> f64| {
        (rows.iter().map(|row| ratio(row, cost).ln()).sum::<f64>() / rows.len() as f64).exp()
    };
    let sum = |side: usize| rows.iter().map(|row| row.counts[side].cost()).sum::<f64>();
    let losses = rows.iter().filter(|row| ratio(row, &Counts::cost) > 1.001).count();
    println!(
        "  cost {:.2}, of the sums {:.2}; higher in {losses}",
        mean(&rows, &Counts::cost),
        sum(1) / sum(0)
    );
    rows.retain(|row| row.counts.iter().any(|&counts| without_moves(counts) > 0.0));
    println!(
        "  in the {} where either spills: {:.2}, without moves {:.2}",
        rows.len(),
        mean(&rows, &Counts::cost),
        mean(&rows, &without_moves)
    );
    rows.sort_by(|a, b| ratio(b, &Counts::cost).total_cmp(&ratio(a, &Counts::cost)));
    let worst: Vec<_> = rows
        .iter()
        .take(LOSSES_SHOWN)
        .map(|row| format!("{} {:.1}", row.name, ratio(row, &Counts::cost)))
        .collect();
    println!("  worst: {}", worst.join(", "));
}

/// The calls that the pipeline makes: the analysis, the allocation and the writing of the code.
fn time(done: &Compilation) -> Result<f64> {
    let function = Function { name: None, ..done.source.input.functions[0].clone() };
    let (machine, options, mut least) = (&done.machine, &done.config.options, f64::MAX);
    for _ in 0..ROUNDS {
        let start = std::time::Instant::now();
        let flow = Flow::of(&function)?;
        std::hint::black_box(
            alloc::plan(&function, &flow, machine, options, &mut Trace::default())?.write(machine, options),
        );
        least = least.min(start.elapsed().as_secs_f64());
    }
    Ok(least)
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
