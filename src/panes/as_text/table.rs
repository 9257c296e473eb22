//! A plain table with a row for each value, a page at a time. Unlike a scrolled listing it is all in
//! the document, so a screen reader can walk it.

use regscope_view::report::Subject;
use yew::prelude::*;

use super::{Drawing, graph, timeline};
use crate::focus::{Focus, use_focus};
use crate::panes::why::chip;

const PAGE: usize = 25;
/// A cell lists this many things, unless its value is selected.
const MOST_IN_A_CELL: usize = 24;

/// What a drawing shows, in words.
pub struct Wording {
    pub headings: &'static [&'static str],
    pub summary: fn(&Focus) -> String,
    /// For a value, a list under each heading.
    pub cells: fn(&Focus, usize) -> Vec<Vec<String>>,
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub drawing: Drawing,
}

#[component]
pub fn Table(props: &Props) -> Html {
    let wording = if props.drawing == Drawing::Graph { graph::WORDING } else { timeline::WORDING };
    let focus = use_focus();
    let count = focus.report.values.len();
    let followed = focus.followed().and_then(|lit| lit.related.values.first().copied());
    let page = use_state_eq(|| 0);
    use_effect_with(followed, {
        let page = page.setter();
        move |followed| followed.iter().for_each(|value| page.set(value / PAGE))
    });
    let last = count.saturating_sub(1) / PAGE;
    let at = last.min(*page);
    let values = at * PAGE..count.min((at + 1) * PAGE);
    let table = use_memo((focus.report.clone(), focus.moment.clone(), at, followed), |_| {
        let row = |value: usize| {
            let most = if followed == Some(value) { usize::MAX } else { MOST_IN_A_CELL };
            html! {
                <tr>
                    <th scope="row">{chip(&focus.report.values[value].name, Subject::Value(value))}</th>
                    for items in (wording.cells)(&focus, value) {
                        <td>{listed(&items, most)}</td>
                    }
                </tr>
            }
        };
        html! {
            <table>
                <caption>{(wording.summary)(&focus)}</caption>
                <thead>
                    <tr>for heading in ["Value"].iter().chain(wording.headings) { <th scope="col">{*heading}</th> }</tr>
                </thead>
                <tbody>{for values.clone().map(row)}</tbody>
            </table>
        }
    });
    let turn = |label: &'static str, to: usize| {
        let page = page.setter();
        html! { <button class="quiet" onclick={move |_| page.set(to)}>{label}</button> }
    };
    html! {
        <div class="scroller in-words">
            if last > 0 {
                <p>
                    {turn("Previous page", at.checked_sub(1).unwrap_or(last))}
                    {turn("Next page", (at + 1) % (last + 1))}
                    <span aria-live="polite">{format!("Values {} to {} of {count}", values.start + 1, values.end)}</span>
                </p>
            }
            {(*table).clone()}
        </div>
    }
}

/// "a, b, and 3 more"
pub fn listed(items: &[String], most: usize) -> String {
    match items.len() {
        0 => "none".to_owned(),
        count if count <= most => items.join(", "),
        count => format!("{}, and {} more", items[..most].join(", "), count - most),
    }
}
