//! The work that the pipeline's benchmark and the page's both measure.

mod shapes;

use anyhow::{Result, ensure};
use regscope_core::Verdict;
use regscope_core::pipeline::{Compilation, Request};
use regscope_explain::report;
use regscope_ir::settings::Settings;
use serde::{Deserialize, Serialize};

pub use shapes::Shape;

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub source: String,
    /// Code to judge in place of the allocator's.
    pub allocated: Option<String>,
    pub settings: Settings,
}

impl Job {
    /// A program of about so many instructions, and how many it has.
    pub fn sized(shape: Shape, instructions: usize, settings: &Settings) -> Result<(Job, usize)> {
        let mut statements = instructions.min(2000);
        let mut tries = 1;
        loop {
            let mut job =
                Job { source: shape.source(statements), allocated: None, settings: settings.clone() };
            let compilation = job.compile()?;
            ensure!(compilation.verdict() == Verdict::Ok, "the code of {shape:?} is wrong");
            let found =
                compilation.source.input.instructions().filter(|inst| inst.op.is_instruction()).count();
            if found.abs_diff(instructions) * 20 <= instructions || tries == 8 {
                job.allocated = (shape == Shape::Pasted).then_some(compilation.code.output);
                return Ok((job, found));
            }
            (statements, tries) = ((statements * instructions).div_ceil(found), tries + 1);
        }
    }

    pub fn compile(&self) -> Result<Compilation> {
        let request = Request { allocated: self.allocated.as_deref(), ..Request::default() };
        Ok(regscope_core::pipeline::compile_program(&self.source, &self.settings, &request)?)
    }

    /// All that the page's worker does until it has answered a keystroke. Gives the seconds that the processor spent.
    pub fn time(&self) -> Result<f64> {
        let start = cpu_time::ThreadTime::now();
        let compilation = self.compile()?;
        let mut report = report::of_program(&compilation, &self.source);
        report.make_index();
        std::hint::black_box(postcard::to_allocvec(&report)?);
        Ok(start.elapsed().as_secs_f64())
    }
}

#[cfg(test)]
mod tests {
    use clap::ValueEnum;

    use super::*;

    #[test]
    fn every_shape_comes_near_the_size_asked_for() {
        for &shape in Shape::value_variants() {
            let (job, found) = Job::sized(shape, 600, &Settings::default()).unwrap();
            assert!((500..700).contains(&found), "{shape:?} has {found}");
            assert_eq!(job.compile().unwrap().verdict(), Verdict::Ok, "{shape:?}");
        }
    }
}
