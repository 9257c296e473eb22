//! Finds out which register holds which input, in code that has no `in` line.
//!
//! This is a guess that the judges then test like any other order.

use super::annotate::annotate;
use crate::ir::{Operand, Program, Var};
use crate::target::Machine;

pub fn put_in_order(source: &Program, code: &mut Program, machine: &Machine) {
    let wanted = source.entry().params();
    let mut places = code.entry().params().to_vec();
    let mut unused = (code.entry().slot_count()..).map(Operand::Slot);
    code.functions[0].body[0].defs.extend(unused.by_ref().take(wanted.len().saturating_sub(places.len())));
    annotate(source, code, machine);

    let first_read_as = |place: Operand| -> Option<Var> {
        let mut body = code.entry().body[1..].iter();
        body.find_map(|inst| {
            inst.args.iter().position(|&arg| arg == place).map(|arg| inst.values[inst.defs.len() + arg])
        })?
    };
    let mut read_as: Vec<Option<Var>> =
        places.iter().map(|&place| first_read_as(place).map(|var| origin(source, var))).collect();
    let found = |input: &Operand| {
        let at = read_as.iter().position(|&var| var == input.var())?;
        read_as.remove(at);
        Some(places.remove(at))
    };
    let ordered: Vec<Option<Operand>> = wanted.iter().map(found).collect();
    let filled = ordered.into_iter().filter_map(|place| place.or_else(|| unused.next()));
    code.functions[0].body[0].defs = filled.chain(places).collect();
}

/// What a variable is a copy of, if the source starts by copying it.
fn origin(source: &Program, var: Var) -> Var {
    let body = &source.entry().body;
    let first_definition = |var: Var| body.iter().position(|inst| inst.def_vars().any(|def| def == var));
    let copied = |&(var, before): &(Var, usize)| {
        let at = first_definition(var).filter(|&at| at < before)?;
        Some((body[at].as_copy()?.1, at))
    };
    std::iter::successors(Some((var, body.len())), copied).last().map_or(var, |last| last.0)
}
