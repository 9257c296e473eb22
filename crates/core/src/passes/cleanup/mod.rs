//! Clean-ups on the flow graph. Each says whether it changed anything, and keeps results bit for bit.
//!
//! They need every variable to be written before it is read, and leave alone the operands that name
//! a register or have a class.

mod arrays;
mod constants;
mod dead;
mod redundancy;

pub use arrays::split_arrays;
pub use constants::fold_constants;
pub use dead::remove_dead_code;
pub use redundancy::{merge_subexpressions, propagate_copies};

use crate::analysis::{Cfg, Liveness, Ssa};
use crate::error::Result;
use crate::ir::{Function, Var};

fn ssa_of(function: &Function) -> Result<(Cfg, Ssa)> {
    let cfg = Cfg::of(function);
    let ssa = Ssa::of(function, &cfg, &Liveness::of(function, &cfg)?);
    Ok((cfg, ssa))
}

fn is_ordinary(function: &Function, var: Var) -> bool {
    function.vars[var].register.is_none() && function.vars[var].class.is_none()
}

/// Keeps the instructions whose entry is true, and says whether any went.
fn retain(function: &mut Function, keep: Vec<bool>) -> bool {
    let (before, mut keep) = (function.body.len(), keep.into_iter());
    function.body.retain(|_| keep.next() == Some(true));
    function.body.len() < before
}

/// Removes the blocks that nothing reaches, and the jumps and labels that this makes needless.
fn remove_unreachable(function: &mut Function) -> bool {
    let (cfg, before) = (Cfg::of(function), function.body.len());
    let mut keep = vec![false; before];
    cfg.depth_first().0.into_iter().for_each(|block| keep[cfg.blocks[block as usize].insts()].fill(true));
    retain(function, keep);
    super::jumps::resolve(function);
    function.body.len() < before
}
