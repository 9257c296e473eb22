//! How the editor draws a line of the source.

use regscope_ir::settings::Settings;
use regscope_view::report::{Fault, Subject};
use yew::prelude::*;

use crate::focus::Focus;
use crate::panes::editor::{Paint, Painter};

pub struct SourcePainter {
    pub focus: Focus,
    /// Whether the answers are hidden.
    pub plain: bool,
    /// What the controls set.
    pub settings: Settings,
}

impl Painter for SourcePainter {
    fn focus(&self) -> &Focus {
        &self.focus
    }

    fn gauge(&self, line: usize) -> Option<[usize; 3]> {
        let report = &self.focus.report;
        let (row, file) = (&report.rows[report.fullest_on_source_line(line)?], report.files.first()?);
        (!self.plain && !row.pressures.is_empty()).then(|| [row.pressure(0), file.peak, file.budget])
    }

    fn paint(&self, line: usize, text: &str) -> Paint {
        let Self { focus, plain, settings } = self;
        let mut tokens = focus.report.source_tokens(line, text);
        tokens.retain(|token| !plain || token.subject().is_none());
        // Where the text does not name the values, their lines stand for them.
        let lit = !plain
            && focus.lit().any(|lit| {
                (lit.related.whole_lines || !focus.report.as_typed)
                    && lit.related.source_lines.binary_search(&line).is_ok()
            });
        let report = &focus.report;
        let is_here =
            |fault: &&Fault| fault.line.is_some_and(|code| report.code[code].number == Some(line + 1));
        let fault = report.faults.iter().filter(|_| report.is_in_source && !plain).find(is_here);
        let classes = classes!(
            lit.then_some("lit-line"),
            fault.map(|fault| if fault.is_doubt { "doubt" } else { "wrong" })
        );
        Paint { classes, tokens, subject: Some(Subject::SourceLine(line)), note: overruled(text, settings) }
    }
}

/// Says which settings of a `#!` line the controls have changed.
fn overruled(line: &str, controls: &Settings) -> String {
    let (written, _) = Settings::of_source(line).unwrap_or_default();
    let mut note = String::new();
    for (key, value) in &written.0 {
        // A target's JSON is too long to show.
        if let Some(now) = controls.get(key).filter(|now| now != value && !now.contains('{')) {
            note += &format!("{} {key}={now}", if note.is_empty() { "now" } else { "" });
        }
    }
    note
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_control_changed_is_noted() {
        let controls = Settings::parse("regs=4 allocator=linear hints=off").unwrap();
        assert_eq!(overruled("#! regs=3 allocator=linear target=adreno", &controls), "now regs=4");
        assert_eq!(overruled("regs = 3", &controls), "");
    }
}
