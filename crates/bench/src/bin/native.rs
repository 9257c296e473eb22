//! The native side of the page's benchmark, tests/bench. It is a program of its own because counting
//! the heap, as the other benchmarks do, would slow it and so flatter the page.

use anyhow::Result;
use clap::Parser;
use regscope_bench::{Job, Shape};
use regscope_conformance::corpus;
use regscope_ir::choice::Choice;
use regscope_ir::settings::{Allocator, Settings};
use regscope_ir::targets::BUILT_IN;
use serde_json::json;

/// Each command prints JSON.
#[derive(Parser)]
enum Command {
    /// A job of about so many instructions
    Job { shape: Shape, instructions: usize },
    /// The source of Vello's largest shader
    Vello,
    /// The names of the targets and allocators
    Choices,
    /// The final code of the job on standard input, or null if it is refused
    Output,
    /// The milliseconds of the quicker of two runs of that job
    Time,
}

fn main() -> Result<()> {
    let given = || serde_json::from_reader::<_, Job>(std::io::stdin().lock());
    let answer = match Command::parse() {
        Command::Job { shape, instructions } => {
            json!(Job::sized(shape, instructions, &Settings::default())?.0)
        }
        Command::Vello => {
            json!(corpus::vello()?.into_iter().map(|shader| shader.source).max_by_key(String::len))
        }
        Command::Choices => {
            json!({ "targets": BUILT_IN.iter().map(|(name, _)| name).collect::<Vec<_>>(), "allocators": Allocator::WORDS })
        }
        Command::Output => json!(given()?.compile().ok().map(|compilation| compilation.code.output)),
        Command::Time => {
            let job = given()?;
            json!(1e3 * job.time()?.min(job.time()?))
        }
    };
    println!("{answer}");
    Ok(())
}
