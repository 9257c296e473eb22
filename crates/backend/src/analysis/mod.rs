//! Facts about one function. Each is computed afresh from the code, except that spilling keeps liveness.

mod cfg;
pub mod clobbers;
mod divergence;
mod dominators;
mod interference;
mod intervals;
mod lists;
mod live_bits;
mod liveness;
mod loops;
mod ssa;

use regscope_ir::settings::{Arrays, Config};
use regscope_ir::targets::Machine;
use regscope_ir::{Function, Program, Result, Var};

pub use cfg::{Block, Cfg, PhiEdge, ways_in};
pub use divergence::Regions;
pub use dominators::Dominators;
pub use interference::{Edge, Interference};
pub use intervals::{Intervals, Position, Range};
pub(crate) use lists::Lists;
pub use live_bits::{LiveBits, Mentions, ones};
pub use liveness::{LiveSet, Liveness};
pub use loops::{Loop, Loops};
pub use ssa::{Phi, Ssa, Value};

/// The analyses that nearly every pass needs.
#[derive(Clone, Debug)]
pub struct Flow {
    pub cfg: Cfg,
    pub liveness: Liveness,
    pub loops: Loops,
}

impl Flow {
    pub fn of_each(program: &Program) -> Result<Vec<Flow>> {
        program.functions.iter().map(Flow::of).collect()
    }

    pub fn of(function: &Function) -> Result<Flow> {
        let cfg = Cfg::of(function);
        Ok(Flow { liveness: Liveness::of(function, &cfg)?, loops: Loops::of(&cfg), cfg })
    }

    /// Follows the function through a rewriting that takes the variables that `are_gone` out of it,
    /// and adds only variables that live within a block.
    pub fn follow(
        &mut self,
        original: &Cfg,
        rewritten: &Function,
        are_gone: impl Fn(Var) -> bool,
    ) -> Result<()> {
        let cfg = Cfg::of(rewritten);
        // A block vanishes if all its copies do, and then the lists no longer line up.
        if [&cfg, &self.cfg].iter().all(|cfg| cfg.blocks.len() == original.blocks.len()) {
            self.liveness.remove(are_gone);
        } else {
            self.liveness = Liveness::of(rewritten, &cfg)?;
        }
        (self.loops, self.cfg) = (Loops::of(&cfg), cfg);
        Ok(())
    }
}

/// The most values of one file that are live at once.
pub fn peak_pressure(function: &Function, flow: &Flow, machine: &Machine, file: usize) -> u32 {
    let is_in_file = |var| machine.file_of(machine.class_of(&function.vars[var])) == file;
    flow.liveness.pressure(function, &flow.cfg, is_in_file).into_iter().max().unwrap_or(0)
}

/// Where registers cost waves, a longer array is left in memory, as Mesa's drivers leave it.
const LONGEST_ARRAY: u32 = 64;

/// The pressure together with the arrays that belong in registers.
pub fn with_arrays(peak: u32, function: &Function, machine: &Machine, config: &Config) -> u32 {
    let file = &machine.target.files[0];
    let longest = match config.options.arrays {
        _ if !machine.target.relative_addressing => 0,
        Arrays::Memory => 0,
        Arrays::Fit if !file.occupancy.is_empty() => LONGEST_ARRAY,
        Arrays::Fit | Arrays::Registers => u32::MAX,
    };
    let mut registers = peak;
    for array in function.arrays.values() {
        if array.len <= longest.min(file.capacity().saturating_sub(registers)) {
            registers += array.len;
        }
    }
    registers
}
