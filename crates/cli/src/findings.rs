//! A result's warnings and faults, on standard error.

use annotate_snippets::Level;
use regscope_core::Diagnostic;
use regscope_core::pipeline::Compiled;
use regscope_ir::{Error, Lines};

use crate::case::Case;
use crate::diagnostics::{Origin, show, warning};

/// One mistake can leave thousands of faults behind it. `--json` lists them all.
const FAULTS_SHOWN: usize = 20;

/// The compiler's warnings, and whatever the two judges found.
pub fn tell(case: &Case, compiled: &Compiled) {
    if case.contents.source.trim().is_empty() {
        warning(&format!("{} is empty", case.source_name));
    }
    for warning in compiled.warnings() {
        show(Level::WARNING, warning, Some(case.source()));
    }
    if case.contents.output_differs(compiled.output()) {
        warning("this version of Regscope gives other code than the one that made the link");
    }
    let level = Level::ERROR.with_name("wrong");
    faults(case, compiled, &level);
    for finding in compiled.program().into_iter().flat_map(|program| program.simulator_findings()) {
        show(level.clone(), &Error::new(finding), None);
    }
}

/// What was wrong with machine code as it was `written`, before it got its waits.
pub fn tell_mended(case: &Case, written: &Compiled) {
    faults(case, written, &Level::WARNING.with_name("mended"));
}

fn faults(case: &Case, compiled: &Compiled, level: &Level) {
    let is_the_source =
        compiled.program().is_some_and(|done| done.code.is_own_source && done.code.is_as_written);
    let name = if is_the_source { &case.source_name } else { &case.code_name };
    let code = Origin { name, text: compiled.output() };
    let lines = Lines::new(code.text);
    let count = match compiled {
        Compiled::Program(program) => program.findings.faults.len(),
        Compiled::Graph(coloring) => coloring.flaws.len(),
    };
    // The checker's faults are the first diagnostics.
    for Diagnostic { line, message } in compiled.diagnostics().into_iter().take(count.min(FAULTS_SHOWN)) {
        let span = line.map(|line| lines.span(line, code.text));
        show(level.clone(), &Error { span, ..Error::new(message) }, Some(code));
    }
    if count > FAULTS_SHOWN {
        let message = format!("{count} faults in all; --json lists them");
        show(Level::NOTE, &Error::new(message), None);
    }
}
