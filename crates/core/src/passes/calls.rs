//! Checks calls against the functions that they name.

use crate::error::{Error, Result, counted, suggest};
use crate::ir::{Op, Program, tree};
use crate::target::Target;

/// Replaces the entry with a copy of the named function.
pub fn start_from(program: &mut tree::Program, name: &str) -> Result<()> {
    let named = || {
        program
            .functions
            .iter()
            .filter_map(|function| Some((program.symbols[function.name?].as_str(), function)))
    };
    match named().find(|(known, _)| *known == name) {
        Some((_, function)) => program.functions[0] = tree::Function { name: None, ..function.clone() },
        // A shader's own code is what its language calls `main`.
        None if name == "main" => {}
        None => {
            return Err(Error::new(format!(
                "there is no function `{name}` to start from{}",
                suggest(name, named().map(|entry| entry.0))
            )));
        }
    }
    Ok(())
}

pub fn check(program: &Program, target: &Target) -> Result<()> {
    let callees = program.callees();
    let mut calls = vec![Vec::new(); program.functions.len()];
    for (caller, function) in program.functions.iter().enumerate() {
        for inst in &function.body {
            let Op::Call(symbol) = inst.op else { continue };
            let Some(callee) = callees[symbol] else { continue };
            let wanted = program.functions[callee].params().len();
            if inst.plain_args().len() != wanted {
                let message = format!(
                    "`{}` takes {}, not {}",
                    program.symbols[symbol],
                    counted(wanted, "argument"),
                    inst.plain_args().len()
                );
                return Err(Error::at(inst.span, message));
            }
            calls[caller].push((callee, symbol, inst.span));
        }
    }
    if target.recursion {
        return Ok(());
    }
    // A depth-first walk that meets a function which is still open has found a cycle.
    let (mut is_open, mut is_done) = (vec![false; calls.len()], vec![false; calls.len()]);
    for root in 0..calls.len() {
        let mut stack = vec![root];
        while let Some(&caller) = stack.last() {
            is_open[caller] = true;
            match calls[caller].pop() {
                Some((callee, symbol, span)) if is_open[callee] => {
                    let message = format!(
                        "this call to `{}` is recursive, and {} has no call stack for that",
                        program.symbols[symbol], target.name
                    );
                    return Err(Error::at(span, message).remedied_by("target", "textbook"));
                }
                Some((callee, ..)) => stack.extend((!is_done[callee]).then_some(callee)),
                None => {
                    (is_open[caller], is_done[caller]) = (false, true);
                    stack.pop();
                }
            }
        }
    }
    Ok(())
}
