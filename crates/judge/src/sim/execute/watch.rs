//! What the debugger reads from the simulator between two instructions.

use regscope_ir::{Reg, Unit};

use super::{Simulator, Values};
use crate::sim::timing::{Issue, Outstanding, Timing};
use crate::sim::{Lanes, Run, memory_operands};

impl Simulator<'_> {
    /// As [`Self::take`], and returns the arguments as the instruction saw them, stale or not.
    pub fn take_watching(&mut self, issue: Issue) -> Values {
        let args = self.args(&self.program.functions[issue.function].body[issue.inst]);
        self.misread = None;
        self.take(issue);
        self.misread.take().unwrap_or(args)
    }

    pub fn cycles(&self) -> u64 {
        let (clock, load_cycles) = match &self.timing {
            Some(timing) => (timing.clock, timing.target.latency(Unit::Load)),
            None => (self.steps, 1),
        };
        clock + memory_operands::cycles(self.program, &self.run.counts, load_cycles)
    }

    pub fn so_far(&self) -> &Run {
        &self.run
    }

    pub fn outstanding(&self) -> Vec<Outstanding> {
        self.timing.as_ref().map(Timing::outstanding).unwrap_or_default()
    }

    pub fn register(&self, reg: Reg) -> Lanes {
        self.cells.get(reg.index()).copied().unwrap_or_default()
    }
}
