//! Allocations that were made elsewhere: machine code, or a plain assignment of registers.
//!
//! Neither has annotations. What each instruction stands for is worked out here, so that the report
//! can draw it. The judges rely on none of that.

mod annotate;
mod assignment;
mod homes;
mod inputs;

pub use self::assignment::{assign, is_assignment};
use crate::alloc::Allocation;
use crate::check::{Matches, counterpart};
use crate::error::{Error, Result};
use crate::ir::Program;
use crate::settings::Config;
use crate::target::Machine;
use crate::{passes, text};

/// The code, and the machine whose registers it names.
pub fn read_code(text: &str, input: &Program, config: &Config) -> Result<(Program, Machine)> {
    let (mut code, has_unlisted_inputs) = read_machine_code(text, config)?;
    let machine = config.machine(&code);
    if has_unlisted_inputs && !input.is_machine_code() {
        inputs::put_in_order(input, &mut code, &machine);
    }
    Ok((code, machine))
}

/// Annotates the code from the checker's matches, and gives an allocation for each function of `input`.
pub fn describe(input: &Program, code: &mut Program, matches: &[Matches]) -> Vec<Allocation> {
    let mut allocations = vec![Allocation::default(); input.functions.len()];
    for (index, matched) in matches.iter().enumerate() {
        if let Some(own) = counterpart(input, code, index) {
            annotate::annotate(&input.functions[own], &mut code.functions[index], matched);
            allocations[own] = homes::of(&code.functions[index]);
        }
    }
    allocations
}

/// Also says whether it has no `in` line.
fn read_machine_code(text: &str, config: &Config) -> Result<(Program, bool)> {
    let (code, undeclared) =
        passes::as_read(&mut text::parse_allocated(text, &config.target)?, &config.target)?;
    for function in &code.functions {
        // `Params` comes last, since a name that is only read is listed there too.
        for inst in function.body[1..].iter().chain(&function.body[..1]) {
            if let Some(var) =
                inst.def_vars().chain(inst.arg_vars()).find(|&var| function.vars[var].register.is_none())
            {
                let message =
                    format!("`{}` is not a register; a `registers` line lists them", function.name_of(var));
                return Err(Error::at(inst.span, message));
            }
        }
    }
    let has_unlisted_inputs = undeclared.len() == code.entry().params().len();
    Ok((code, has_unlisted_inputs))
}
