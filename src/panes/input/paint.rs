//! How the editor draws a line of the source.

use regscope_view::report::Subject;
use yew::prelude::*;

use crate::focus::Focus;
use crate::panes::editor::{Paint, Painter};

pub struct SourcePainter {
    pub focus: Focus,
    /// Whether the answers are hidden.
    pub plain: bool,
}

impl Painter for SourcePainter {
    fn focus(&self) -> &Focus {
        &self.focus
    }

    fn paint(&self, line: usize, text: &str) -> Paint {
        let Self { focus, plain } = self;
        let mut tokens = focus.report.source_tokens(line, text);
        tokens.retain(|token| !plain || token.subject().is_none());
        // Where the text does not name the values, their lines stand for them.
        let lit = !plain
            && focus.lit().any(|lit| {
                (lit.related.whole_lines || !focus.report.as_typed)
                    && lit.related.source_lines.binary_search(&line).is_ok()
            });
        let (classes, subject) = (classes!(lit.then_some("lit-line")), Some(Subject::SourceLine(line)));
        Paint { classes, tokens, subject, note: String::new() }
    }
}
