//! Holds Regscope's liveness against LLVM's `killed` and `dead`.

use regscope_ir::{Op, Var};

use super::check;
use crate::suite::Outcome;

/// A flagged value must not be live afterwards. Right after LLVM's own analysis, any other must be.
pub fn agree(text: &str) -> Outcome {
    let done = check(text, None, "")?;
    let (function, flow) = (&done.source.input.functions[0], &done.source.flows[0]);
    let (is_fresh, mut outcome) = (text.contains(" = PHI "), Ok(()));
    flow.liveness.walk_back(function, &flow.cfg, |_, inst, live| {
        let line = &text[inst.span.bytes()];
        let mentions = |flag: &str, var: Var| {
            let (wanted, line) =
                (format!("{flag} {}", function.name_of(var)), line.replace("early-clobber ", ""));
            line.match_indices(&wanted)
                .any(|(at, _)| !line[at + wanted.len()..].starts_with(|c: char| c.is_ascii_digit()))
        };
        let is_value =
            |var: &Var| function.vars[*var].register.is_none() && !function.name_of(*var).contains('.');
        let results = inst.def_vars().map(|var| ("dead", var));
        let sources =
            inst.arg_vars().filter(|&var| !inst.defs.contains(&var.into())).map(|var| ("killed", var));
        for (flag, var) in results.chain(sources).filter(|own| is_value(&own.1) && !line.is_empty()) {
            let (is_flagged, is_live) = (mentions(flag, var), live.vars().contains(&var));
            // LLVM has a phi's source live to the block's very end, which is past its branches.
            let must_be_flagged = is_fresh && !matches!(inst.op, Op::Branch(..)) && !line.contains("BR");
            if is_flagged && is_live || !is_flagged && !is_live && must_be_flagged {
                outcome = Err(format!(
                    "{} is {}live after `{line}`",
                    function.name_of(var),
                    if is_live { "" } else { "not " }
                ));
            }
        }
    });
    outcome
}
