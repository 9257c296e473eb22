//! The native benchmarks of `cargo xtask bench`. `docs/performance.md` gives the methods.

mod allocators;
mod frequencies;
mod greedy;
mod pipeline;
mod schedule;

use clap::Parser;

#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

#[derive(Parser)]
#[command(bin_name = "cargo xtask bench")]
enum Benchmark {
    /// Run every allocator beside regalloc2's Ion and fastalloc
    Allocators(allocators::Args),
    /// Run `ssa` beside LLVM's greedy allocator, which needs clang-19 and llc-19
    Greedy(greedy::Args),
    /// Hold the spill cost of `ssa` against the least possible, which needs the solver `cbc`
    Optimum,
    /// Compile, judge and describe programs of many shapes, at a size and at ten times that size
    Pipeline(pipeline::Args),
    /// Schedule real shaders in each way, and compare their figures
    Schedule(schedule::Args),
}

fn main() -> anyhow::Result<()> {
    match Benchmark::parse() {
        Benchmark::Allocators(args) => allocators::run(args),
        Benchmark::Greedy(args) => greedy::run(args),
        Benchmark::Optimum => allocators::optimum::run(),
        Benchmark::Pipeline(args) => pipeline::run(args),
        Benchmark::Schedule(args) => schedule::run(args),
    }
}

/// What `work` gives, and the most that the heap grew while it ran.
fn with_peak_bytes<T>(work: impl FnOnce() -> T) -> (T, usize) {
    let before = HEAP.current_usage();
    HEAP.reset_peak_usage();
    (work(), HEAP.peak_usage().saturating_sub(before))
}
