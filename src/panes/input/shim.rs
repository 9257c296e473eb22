//! Bindings to www/editor, the shim round CodeMirror. Lines count from 0, columns in UTF-16.

use std::cell::RefCell;
use std::rc::Rc;

use js_sys::Array;
use regscope_core::report::{Problem, Subject, Token};
use wasm_bindgen::prelude::*;
use web_sys::HtmlElement;
use yew::prelude::*;

use crate::focus::Focus;
use crate::panes::code_text::token_classes;
use crate::panes::scrolling::ScrollLink;
use crate::shared::Shared;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = RegscopeEditor)]
    #[derive(Clone)]
    pub type Editor;

    #[wasm_bindgen(constructor, js_class = RegscopeEditor)]
    pub fn new(parent: &HtmlElement, host: Host) -> Editor;
    #[wasm_bindgen(method, js_name = setText)]
    pub fn set_text(this: &Editor, text: &str);
    #[wasm_bindgen(method, js_name = setProblems)]
    pub fn set_problems(this: &Editor, problems: Array);
    #[wasm_bindgen(method)]
    pub fn repaint(this: &Editor);
    #[wasm_bindgen(method)]
    pub fn lock(this: &Editor, locked: bool);
    #[wasm_bindgen(method, js_name = countFrom)]
    pub fn count_from(this: &Editor, first: usize);
    #[wasm_bindgen(method, js_name = scrollTo)]
    pub fn scroll_to(this: &Editor, top: f32);
    #[wasm_bindgen(method, js_name = scrollTop)]
    pub fn scroll_top(this: &Editor) -> f32;
    #[wasm_bindgen(method, js_name = goTo)]
    pub fn go_to(this: &Editor, line: usize, column: usize);
    #[wasm_bindgen(method)]
    pub fn destroy(this: &Editor);
}

/// A problem as `setProblems` takes it, if it has a place.
pub fn diagnostic(problem: &Problem, severity: &str) -> Option<Array> {
    let place = problem.place.as_ref()?;
    let numbers = [place.line, place.columns.start, place.columns.end].map(JsValue::from);
    Some(numbers.into_iter().chain([severity, &problem.message].map(JsValue::from)).collect())
}

/// What the editor calls back; `Host` in www/editor/host.ts.
#[wasm_bindgen]
pub struct Host {
    /// The focus, and whether the answers are hidden.
    pub(super) latest: Rc<RefCell<(Focus, bool)>>,
    pub(super) link: Shared<ScrollLink>,
    pub(super) onedit: Callback<String>,
}

#[wasm_bindgen]
impl Host {
    pub fn paint(&self, line: usize, text: &str) -> Array {
        let (focus, plain) = self.latest.borrow().clone();
        let span = |token: &Token| {
            let [from, to] = columns(text, token).map(JsValue::from);
            Array::of3(&from, &to, &token_classes(&focus, token).to_string().into())
        };
        let tokens = focus.report.source_tokens(line, text);
        let spans: Array =
            tokens.iter().filter(|token| !plain || token.subject().is_none()).map(span).collect();
        // Where the text does not name the values, their lines stand for them.
        let lit = !plain
            && focus.lit().any(|lit| {
                (lit.related.whole_lines || !focus.report.as_typed)
                    && lit.related.source_lines.binary_search(&line).is_ok()
            });
        Array::of2(&(if lit { "lit-line" } else { "" }).into(), &spans)
    }

    pub fn edited(&self, text: String) {
        self.onedit.emit(text);
    }

    pub fn hovered(&self, line: usize, text: &str, column: usize) {
        self.focus().hover.emit(Some(self.subject_at(line, text, column)));
    }

    pub fn picked(&self, line: usize, text: &str, column: usize) {
        self.focus().select.emit(Some(self.subject_at(line, text, column)));
    }

    pub fn scrolled(&self, top: f32) {
        self.link.editor_scrolled(top);
    }
}

impl Host {
    /// A copy, since emitting a callback renders and so replaces the focus.
    fn focus(&self) -> Focus {
        self.latest.borrow().0.clone()
    }

    fn subject_at(&self, line: usize, text: &str, column: usize) -> Subject {
        let tokens = self.focus().report.source_tokens(line, text);
        let here = tokens.iter().filter(|token| {
            let [from, to] = columns(text, token);
            (from..=to).contains(&column)
        });
        here.filter_map(Token::subject).next().unwrap_or(Subject::SourceLine(line))
    }
}

fn columns(text: &str, token: &Token) -> [usize; 2] {
    [token.range.start, token.range.end].map(|offset| regscope_core::report::utf16_column(text, offset))
}
