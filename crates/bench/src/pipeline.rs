//! How the time and memory of the whole pipeline grow with a program's size.

use anyhow::Result;
use clap::ValueEnum;
use regscope_bench::{Job, Shape};
use regscope_ir::settings::Settings;

const MOST_GROWTH: f64 = 12.0;
const ROUNDS: usize = 3;

#[derive(clap::Args)]
pub struct Args {
    /// The smaller size, in instructions
    #[arg(long, default_value_t = 10_000)]
    size: usize,
    /// Settings other than the defaults, such as "allocator=ssa regs=12"
    #[arg(long, default_value = "")]
    set: String,
    /// By default, all of them
    shapes: Vec<Shape>,
}

struct Cost {
    instructions: usize,
    seconds: f64,
    bytes: usize,
}

pub fn run(Args { size, set, shapes }: Args) -> Result<()> {
    let settings = Settings::parse(&set)?;
    println!(
        "{:10}{:>28}{:>28}{:>8}{:>8}  at most {MOST_GROWTH}×",
        "", "smaller", "larger", "time", "memory"
    );
    for &shape in if shapes.is_empty() { Shape::value_variants() } else { &shapes } {
        // Allocated code is a far longer text, and would pass the limit on a text's size.
        let size = if shape == Shape::Pasted { size / 2 } else { size };
        let [small, large] = measure(shape, size, &settings)?;
        // The sizes are only near ten to one.
        let scale = 10.0 * small.instructions as f64 / large.instructions as f64;
        let time = scale * large.seconds / small.seconds;
        let memory = scale * large.bytes as f64 / small.bytes as f64;
        let verdict = if time.max(memory) <= MOST_GROWTH { "met" } else { "MISSED" };
        let name = format!("{shape:?}").to_lowercase();
        println!("{name:10}{small}{large}{time:7.1}×{memory:7.1}×  {verdict}");
    }
    Ok(())
}

/// The two sizes take turns, so that both meet the same disturbances.
fn measure(shape: Shape, size: usize, settings: &Settings) -> Result<[Cost; 2]> {
    let jobs = [Job::sized(shape, size, settings)?, Job::sized(shape, 10 * size, settings)?];
    let mut costs =
        jobs.each_ref().map(|&(_, instructions)| Cost { instructions, seconds: f64::MAX, bytes: 0 });
    for _ in 0..ROUNDS {
        for ((job, _), cost) in jobs.iter().zip(&mut costs) {
            let (seconds, bytes) = crate::with_peak_bytes(|| job.time());
            (cost.seconds, cost.bytes) = (cost.seconds.min(seconds?), bytes);
        }
    }
    Ok(costs)
}

impl std::fmt::Display for Cost {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{:10}{:7.0} ms{:5.0} MB", self.instructions, 1e3 * self.seconds, self.bytes as f64 / 1e6)
    }
}
