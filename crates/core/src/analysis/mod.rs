//! Facts about one function. Each is computed afresh from the code and never updated.

mod cfg;
mod divergence;
mod dominators;
mod interference;
mod intervals;
mod live_bits;
mod liveness;
mod loops;
mod ssa;

pub use dominators::Dominators;
pub use ssa::{Phi, Ssa, Value};

pub use cfg::{Block, Cfg};
pub use divergence::Regions;
pub use interference::{Edge, Interference};
pub use intervals::{Intervals, Position, Range};
pub use live_bits::{LiveBits, Mentions, ones};
pub use liveness::{LiveSet, Liveness};
pub use loops::{Loop, Loops};

use crate::error::Result;
use crate::ir::Function;

/// The analyses that nearly every pass needs.
#[derive(Clone, Debug)]
pub struct Flow {
    pub cfg: Cfg,
    pub liveness: Liveness,
    pub loops: Loops,
}

impl Flow {
    pub fn of(function: &Function) -> Result<Flow> {
        let cfg = Cfg::of(function);
        Ok(Flow { liveness: Liveness::of(function, &cfg)?, loops: Loops::of(&cfg), cfg })
    }
}
