//! Makes exercises and their sheets, and grades the answers.

mod fresh;
mod grade;
mod sheet;

use regscope_core::{Compilation, Request};
use regscope_view::exercise::{Exercise, Part, Score};

pub use fresh::fresh;
pub use grade::{Grade, Grader, Standing};
pub use sheet::sheet;

/// How many values and instructions a program has.
pub fn extent(compilation: &Compilation) -> (usize, usize) {
    let input = &compilation.input;
    let values = input.functions.iter().map(|function| function.vars.len()).sum();
    (values, input.instructions().filter(|inst| inst.op.is_instruction()).count())
}

/// A request for the first open decision too, if decisions are the student's.
pub fn asking<'a>(exercise: &Exercise, request: &Request<'a>) -> Request<'a> {
    Request { ask: exercise.parts.contains(&Part::Decisions), ..request.clone() }
}

pub fn score(compilation: &Compilation) -> Score {
    let stats = &compilation.stats;
    Score { spills: compilation.spilled().len() as u32, copies: stats.moves, registers: stats.registers }
}
