//! Keeps panes level with each other, and brings the selection into view.

use std::cell::{Cell, RefCell};

use web_sys::Element;
use yew::prelude::*;

use super::ROW;
use crate::focus::{Focus, Lines};

/// Joins the editor and the timeline while they show the same lines.
#[derive(Default)]
pub struct ScrollLink {
    pub joined: Cell<bool>,
    top: Cell<f32>,
    pub editor: RefCell<Callback<f32>>,
    pub timeline: NodeRef,
}

impl ScrollLink {
    pub fn editor_scrolled(&self, top: f32) {
        if self.is_news(top) {
            self.level_timeline();
        }
    }

    pub fn timeline_scrolled(&self, top: f32) {
        if self.joined.get() && self.is_news(top) {
            self.editor.borrow().emit(top);
        }
    }

    pub fn level_timeline(&self) {
        if let Some(timeline) = self.timeline.cast::<Element>().filter(|_| self.joined.get()) {
            timeline.set_scroll_top(self.top.get().round() as _);
        }
    }

    /// Scrolling one pane makes the other report the same offset, which must not come back.
    fn is_news(&self, top: f32) -> bool {
        (self.top.replace(top) - top).abs() >= 1.0
    }
}

/// Where to scroll so that one of `lines` shows, unless one does already.
pub fn revealing(lines: &[usize], top: f32, height: f32) -> Option<f32> {
    let in_view = |line: &usize| (top - ROW / 2.0..top + height - ROW / 2.0).contains(&(*line as f32 * ROW));
    let first = lines.first().filter(|_| !lines.iter().any(in_view))?;
    Some((*first as f32 * ROW - height / 3.0).max(0.0))
}

/// Scrolls `node`, whose heading covers `heading` pixels, to a new selection or step.
#[hook]
pub fn use_reveal(node: &NodeRef, focus: &Focus, lines: Lines, heading: f32) {
    use_scroll_to(
        node,
        focus.stepped.as_ref().map(|lit| lines(&lit.related).to_vec()).unwrap_or_default(),
        heading,
    );
    let (node, selected) = (node.clone(), focus.selected.clone());
    // A pane that comes back from being hidden catches up.
    let shown = node.cast::<Element>().is_some_and(|element| element.client_height() > 0);
    use_effect_with((focus.selection(), shown), move |_| {
        if let (Some(element), Some(selected), true) = (node.cast::<Element>(), selected, shown) {
            let height = element.client_height() as f32 - heading;
            if let Some(top) = revealing(lines(&selected.related), element.scroll_top() as f32, height) {
                element.set_scroll_top(top as _);
            }
        }
    });
}

/// Scrolls `node` so that one of `lines` shows, whenever they change.
#[hook]
pub fn use_scroll_to(node: &NodeRef, lines: Vec<usize>, heading: f32) {
    let node = node.clone();
    // A pane that comes back from being hidden catches up.
    let shown = node.cast::<Element>().is_some_and(|element| element.client_height() > 0);
    use_effect_with((lines, shown), move |(lines, _)| {
        if let Some(element) = node.cast::<Element>().filter(|_| shown) {
            let height = element.client_height() as f32 - heading;
            if let Some(top) = revealing(lines, element.scroll_top() as f32, height) {
                element.set_scroll_top(top as _);
            }
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scrolls_only_when_no_line_of_the_selection_shows() {
        assert_eq!(revealing(&[2, 105], 100.0 * ROW, 9.0 * ROW), None);
        assert_eq!(revealing(&[50, 300], 100.0 * ROW, 9.0 * ROW), Some(47.0 * ROW));
        assert_eq!(revealing(&[], 100.0 * ROW, 9.0 * ROW), None);
    }
}
