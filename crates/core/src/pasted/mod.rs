//! Allocations that were made elsewhere: machine code, or a plain assignment of registers.
//!
//! Neither has annotations. What each instruction stands for is worked out here, so that the report
//! can draw it. The judges rely on none of that.

mod annotate;
mod assignment;
mod homes;
mod inputs;

use crate::alloc::Allocation;
use crate::analysis::Flow;
use crate::check::Fault;
use crate::error::{Error, Result};
use crate::ir::Program;
use crate::settings::Config;
use crate::target::Machine;
use crate::{limits, passes, text};

pub struct Pasted {
    pub code: Program,
    pub machine: Machine,
    pub allocations: Vec<Allocation>,
    /// For an assignment, whose code is made here, its faults as a colouring. `None` for code.
    pub flaws: Option<Vec<Fault>>,
}

pub fn read(
    text: &str,
    input: &Program,
    flows: &[Flow],
    machine: &Machine,
    config: &Config,
) -> Result<Pasted> {
    limits::check_size(text)?;
    if assignment::is_assignment(text, input) {
        return assignment::apply(text, input, flows, machine, config)
            .map_err(|error| error.in_allocated_code(text));
    }
    let (mut code, has_unlisted_inputs) =
        read_machine_code(text, config).map_err(|error| error.in_allocated_code(text))?;
    let machine = config.machine(&code);
    if has_unlisted_inputs && !input.is_machine_code() {
        inputs::put_in_order(input, &mut code, &machine);
    }
    annotate::annotate(input, &mut code, &machine);
    let allocations = homes::of(input, &code);
    Ok(Pasted { code, machine, allocations, flaws: None })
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
