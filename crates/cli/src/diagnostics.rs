//! Refusals, warnings and faults on standard error, each with the line that it is about.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use regscope_core::Diagnostic;
use regscope_core::pipeline::Compiled;
use regscope_ir::{Error, Lines, Span};

use crate::case::Case;
use crate::output::{Status, tell};

/// One mistake can leave thousands of faults behind it. `--json` lists them all.
const FAULTS_SHOWN: usize = 20;

/// A text and what to call it.
#[derive(Clone, Copy)]
struct Origin<'a> {
    name: &'a str,
    text: &'a str,
}

impl<'a> Origin<'a> {
    fn source_of(case: &'a Case) -> Self {
        Origin { name: &case.source_name, text: &case.contents.source }
    }

    /// The line on which `span` starts, with the span marked.
    fn snippet(self, span: Span) -> Snippet<'a, annotate_snippets::Annotation<'a>> {
        let lines = Lines::new(self.text);
        let number = lines.line(span);
        let line = lines.span(number, self.text).bytes();
        let within = |offset: u32| (offset as usize).clamp(line.start, line.end) - line.start;
        let text = &self.text[line.clone()];
        let indent = text.len() - text.trim_start().len();
        let marked =
            AnnotationKind::Primary.span(within(span.start).max(indent)..within(span.end).max(indent));
        Snippet::source(text).line_start(number as usize).path(self.name).annotation(marked)
    }
}

pub fn refuse(error: &Error, case: Option<&Case>) -> Status {
    let code =
        case.and_then(|case| Some(Origin { name: &case.code_name, text: case.contents.allocated.as_ref()? }));
    match error.in_allocated.as_ref().and_then(|found| found.span) {
        Some(span) => show(Level::ERROR, &Error { span: Some(span), ..error.clone() }, code),
        None => show(Level::ERROR, error, case.map(Origin::source_of)),
    }
    Status::Refused
}

pub fn warning(message: &str) {
    show(Level::WARNING, &Error::new(message), None);
}

/// The compiler's warnings, and whatever the two judges found.
pub fn findings(case: &Case, compiled: &Compiled) {
    if case.contents.source.trim().is_empty() {
        warning(&format!("{} is empty", case.source_name));
    }
    for warning in compiled.warnings() {
        show(Level::WARNING, warning, Some(Origin::source_of(case)));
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
pub fn mended(case: &Case, written: &Compiled) {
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

fn show(level: Level, error: &Error, origin: Option<Origin>) {
    let snippet = origin.zip(error.span).map(|(origin, span)| origin.snippet(span));
    let remedy = error.remedy.as_ref().map(|(key, value)| match key.as_str() {
        "regs" | "allocator" => format!("try --{key} {value}"),
        _ => format!("try --set {key}={value}"),
    });
    let group = Group::with_title(level.primary_title(error.to_string()))
        .elements(snippet)
        .elements(remedy.map(|remedy| Level::HELP.message(remedy)));
    tell(Renderer::styled().render(&[group]));
}
