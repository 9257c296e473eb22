//! Runs a pass if it is on, and records the code after it. The order is in the parent module.

use regscope_ir::settings::Options;
use regscope_ir::{Function, Program, Result, tree};

use super::history::History;
use super::meaning::lower_all;
use super::{inputs, naming, structure};

/// A program that still has its ifs and loops.
pub struct Tree<'a, 't> {
    program: tree::Program,
    options: &'a Options,
    history: &'a mut History<'t>,
    has_run_any: bool,
}

impl<'a, 't> Tree<'a, 't> {
    pub fn new(program: tree::Program, options: &'a Options, history: &'a mut History<'t>) -> Self {
        Tree { program, options, history, has_run_any: false }
    }

    /// A pass on each function.
    pub fn run(
        &mut self,
        name: &'static str,
        is_on: bool,
        pass: fn(&mut tree::Function, &Options) -> Result<()>,
    ) -> Result<()> {
        self.run_on_all(name, is_on, |program, options| {
            program.functions.iter_mut().try_for_each(|function| pass(function, options))
        })
    }

    /// A pass on the whole program.
    pub fn run_on_all(
        &mut self,
        name: &'static str,
        is_on: bool,
        pass: impl FnOnce(&mut tree::Program, &Options) -> Result<()>,
    ) -> Result<()> {
        if !is_on {
            return Ok(());
        }
        self.has_run_any = true;
        pass(&mut self.program, self.options)?;
        self.history.record(name, || flat(&self.program))
    }

    /// Refuses what the hardware still cannot run. If no pass ran, the flat form is `read`.
    pub fn lower(self, read: &Program) -> Result<Flat<'a, 't>> {
        if !self.has_run_any {
            return Ok(Flat::new(read.clone(), self.history));
        }
        structure::check(&self.program, self.options)?;
        Ok(Flat::new(flat(&self.program)?, self.history))
    }
}

fn flat(tree: &tree::Program) -> Result<Program> {
    let mut program = lower_all(tree)?;
    for function in &mut program.functions {
        inputs::set_to_zero(function)?;
        naming::compact(function);
    }
    Ok(program)
}

/// A program of labels and jumps.
pub struct Flat<'a, 't> {
    pub program: Program,
    history: &'a mut History<'t>,
}

impl<'a, 't> Flat<'a, 't> {
    pub fn new(program: Program, history: &'a mut History<'t>) -> Self {
        Flat { program, history }
    }

    /// A pass on each function, in their order.
    pub fn run(
        &mut self,
        name: &'static str,
        is_on: bool,
        pass: impl FnMut(&mut Function) -> Result<()>,
    ) -> Result<()> {
        if !is_on {
            return Ok(());
        }
        self.program.functions.iter_mut().try_for_each(pass)?;
        self.history.record(name, || Ok(self.program.clone()))
    }

    /// Makes each instruction its own origin, which allocated code then refers to.
    pub fn finish(mut self) -> Program {
        for function in &mut self.program.functions {
            for (inst, index) in function.body.iter_mut().zip(0..) {
                inst.origin.inst = index;
            }
        }
        self.program
    }
}
