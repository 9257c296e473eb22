//! Messages on standard error, each with the line that it is about.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use regscope_ir::{Error, Lines, Span};

use crate::output::{Status, tell};

/// A text and what to call it.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    pub name: &'a str,
    pub text: &'a str,
}

impl<'a> Origin<'a> {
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

/// The error is in one of these two texts, if it has a place.
pub fn refuse(error: &Error, source: Option<Origin>, code: Option<Origin>) -> Status {
    match error.in_allocated.as_ref().and_then(|found| found.span) {
        Some(span) => show(Level::ERROR, &Error { span: Some(span), ..error.clone() }, code),
        None => show(Level::ERROR, error, source),
    }
    Status::Refused
}

pub fn warning(message: &str) {
    show(Level::WARNING, &Error::new(message), None);
}

pub fn show(level: Level, error: &Error, origin: Option<Origin>) {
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
