//! Clean-ups on the flow graph. Each says whether it changed anything, and keeps results bit for bit.
//!
//! They need every variable to be written before it is read, and leave alone the operands that name
//! a register or have a class.

mod analyses;
mod arrays;
mod constants;
mod dead;
mod redundancy;

use regscope_ir::{Function, Result, Var};

use self::analyses::Analyses;
pub use self::arrays::split_arrays;
pub use self::constants::fold_constants;
pub use self::dead::remove_dead_code;
pub use self::redundancy::{merge_subexpressions, propagate_copies};
use super::naming;
use super::runner::Flat;

type Pass = fn(&mut Function, &mut Analyses) -> Result<bool>;

/// One run of each clean-up. They share each function's analyses until one changes it.
pub struct Round<'r, 'a, 't> {
    code: &'r mut Flat<'a, 't>,
    analyses: Vec<Analyses>,
    has_changed: bool,
}

impl<'r, 'a, 't> Round<'r, 'a, 't> {
    pub fn new(code: &'r mut Flat<'a, 't>) -> Self {
        let analyses = code.program.functions.iter().map(|_| Analyses::default()).collect();
        Round { code, analyses, has_changed: false }
    }

    pub fn run(&mut self, name: &'static str, is_on: bool, pass: Pass) -> Result<()> {
        let mut analyses = self.analyses.iter_mut();
        self.code.run(name, is_on, |function| {
            self.has_changed |= apply(pass, function, analyses.next().expect("one for each function"))?;
            Ok(())
        })
    }

    /// Says whether anything changed, and if so drops the variables that are no longer mentioned.
    pub fn finish(self) -> bool {
        if self.has_changed {
            self.code.program.functions.iter_mut().for_each(naming::compact);
        }
        self.has_changed
    }
}

fn apply(pass: Pass, function: &mut Function, analyses: &mut Analyses) -> Result<bool> {
    let changed = pass(function, analyses)?;
    Ok(analyses.forget_if(changed))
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

fn remove_unreachable(function: &mut Function, analyses: &mut Analyses) -> bool {
    let (cfg, before) = (analyses.cfg(function), function.body.len());
    super::jumps::drop_unreachable(function, cfg);
    analyses.forget_if(function.body.len() < before)
}
