//! `cargo xtask bench`. `docs/performance.md` gives the method.

mod adapter;
mod inputs;
mod measure;
mod summary;
mod translate;

use std::path::PathBuf;

use clap::Parser;

#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

#[derive(Parser)]
#[command(bin_name = "cargo xtask bench")]
enum Benchmark {
    /// Run every allocator beside regalloc2's Ion and fastalloc
    Allocators {
        /// Print one JSON object, with every case
        #[arg(long)]
        json: bool,
        /// Of Regscope's allocators, run only these
        #[arg(long, value_delimiter = ',')]
        only: Vec<String>,
        /// Programs in any language. By default, real shaders from packages and generated programs
        files: Vec<PathBuf>,
    },
}

fn main() -> anyhow::Result<()> {
    let Benchmark::Allocators { json, only, files } = Benchmark::parse();
    let inputs = if files.is_empty() { inputs::standard()? } else { inputs::from_files(&files)? };
    let mut cases = Vec::new();
    for (input, number) in inputs.iter().zip(1..) {
        eprint!("\r{number}/{} {:60.60}", inputs.len(), input.name);
        cases.extend(measure::cases(input, &only).map_err(|error| error.context(input.name.clone()))?);
    }
    eprintln!();
    let summary = summary::Summary::of(cases);
    println!("{}", if json { serde_json::to_string(&summary)? } else { summary.to_string() });
    Ok(())
}
