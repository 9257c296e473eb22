//! What the listings of code share: rows of which only those in view exist, and diffs.

use std::ops::Range;

use regscope_ir::error::counted;
use yew::prelude::*;

use crate::code::ROW;

/// Unchanged lines that show on each side of a change.
const CONTEXT: usize = 2;

/// Room for `count` lines whose numbers have so many `digits`, of which those `in_view` are drawn.
pub fn listing(count: usize, digits: usize, in_view: Range<usize>, line: &dyn Fn(usize) -> Html) -> Html {
    html! {
        <div class="code" ~style={format!("--rows: {count}; --digits: {digits}")}>
            <div class="lines" ~style={format!("padding-top: {}px", in_view.start as f32 * ROW)}>
                {for in_view.clone().map(line)}
            </div>
        </div>
    }
}

#[derive(Debug, PartialEq)]
pub enum Shown {
    Line(usize),
    Unchanged(usize),
}

impl Shown {
    pub fn html(&self, line: &dyn Fn(usize) -> Html) -> Html {
        match *self {
            Self::Line(index) => line(index),
            Self::Unchanged(count) => {
                html! { <div class="line elided">{counted(count, "unchanged line")}</div> }
            }
        }
    }
}

/// The changed lines with their neighbours, and a count for each run between them.
pub fn changes(count: usize, is_changed: &dyn Fn(usize) -> bool) -> Vec<Shown> {
    let is_near =
        |index: usize| (index.saturating_sub(CONTEXT)..count.min(index + CONTEXT + 1)).any(is_changed);
    let mut shown = Vec::new();
    for index in 0..count {
        match shown.last_mut() {
            _ if is_near(index) => shown.push(Shown::Line(index)),
            Some(Shown::Unchanged(count)) => *count += 1,
            _ => shown.push(Shown::Unchanged(1)),
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_far_from_a_change_are_counted() {
        let shown = changes(12, &|at| at == 5);
        let expected = [Shown::Unchanged(3)].into_iter().chain((3..8).map(Shown::Line));
        assert_eq!(shown, expected.chain([Shown::Unchanged(4)]).collect::<Vec<_>>());
    }
}
