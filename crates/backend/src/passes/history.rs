//! The code after each pass that changed it, for the Passes view and `--show passes`.

use regscope_ir::targets::Target;
use regscope_ir::{Program, Result, text};

use crate::analysis::{Cfg, Liveness};

#[derive(Clone, Debug)]
pub struct Pass {
    pub name: &'static str,
    /// The flat code after it, with its spans, and as text.
    pub program: Program,
    pub text: String,
    pub instructions: u32,
    /// The most values that are live at once.
    pub peak_pressure: u32,
}

#[derive(Clone)]
pub struct History<'a> {
    target: &'a Target,
    /// `None` while nothing is recorded.
    passes: Option<Vec<Pass>>,
}

impl<'a> History<'a> {
    pub fn new(target: &'a Target, is_recording: bool) -> Self {
        History { target, passes: is_recording.then(Vec::new) }
    }

    pub fn record(&mut self, name: &'static str, program: impl FnOnce() -> Result<Program>) -> Result<()> {
        let Some(passes) = &mut self.passes else { return Ok(()) };
        let program = program()?;
        let text = text::print(&program, self.target);
        if passes.last().is_some_and(|last| last.text == text) {
            return Ok(());
        }
        let mut peak_pressure = 0;
        for function in &program.functions {
            let cfg = Cfg::of(function);
            let pressure = Liveness::of(function, &cfg)?.pressure(function, &cfg, |_| true);
            peak_pressure = pressure.into_iter().fold(peak_pressure, u32::max);
        }
        let instructions = program.instructions().filter(|inst| inst.op.is_instruction()).count() as u32;
        passes.push(Pass { name, program, text, instructions, peak_pressure });
        Ok(())
    }

    pub fn finish(self) -> Vec<Pass> {
        self.passes.unwrap_or_default()
    }
}
