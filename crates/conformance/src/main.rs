//! `cargo xtask conformance`: runs the suites, and prints each count with the causes of its failures.

mod aco;
mod amdgpu;
mod c;
mod c_forms;
mod cpus;
mod exports;
mod ir3;
mod llc;
mod mir;
mod occupancy;
mod piglit;
mod random;
mod suite;
mod texts;
mod transitions;
mod vello;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use clap::builder::PossibleValuesParser;

use suite::{Count, Share};

type Suite = fn(Share) -> Result<Vec<Count>>;

const SUITES: &[(&str, Suite)] = &[
    ("vello", vello::run),
    ("gl-transitions", transitions::run),
    ("piglit", piglit::run),
    ("random-shaders", random::run),
    ("llc", llc::run),
    ("occupancy", occupancy::run),
    ("amdgpu", amdgpu::run),
    ("aco", aco::run),
    ("aco-waits", aco::waits::run),
    ("ir3", ir3::run),
    ("mir", mir::run),
    ("c-forms", c_forms::run),
    ("c", c::run),
    ("cpus", cpus::run),
    ("texts", texts::run),
    ("exports", exports::run),
];

/// Judges the readers and the targets by outside tools, and on other people's files.
#[derive(Parser)]
#[command(bin_name = "cargo xtask conformance")]
struct Args {
    #[command(flatten)]
    share: Share,
    /// The suites to run, if not all
    #[arg(value_parser = PossibleValuesParser::new(SUITES.iter().map(|suite| suite.0)))]
    suites: Vec<String>,
}

fn main() -> Result<ExitCode> {
    let args = Args::parse();
    let mut all_are_clean = true;
    for (_, suite) in SUITES
        .iter()
        .filter(|(name, _)| args.suites.is_empty() || args.suites.iter().any(|wanted| wanted == name))
    {
        for count in suite(args.share)? {
            println!("{}: {} of {} pass", count.title, count.passed(), count.total);
            for (name, cause) in &count.failures {
                println!("  {name}: {cause}");
            }
            all_are_clean &= count.is_clean();
        }
    }
    Ok(if all_are_clean { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
