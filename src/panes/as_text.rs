//! A drawing's text equivalent: a plain table with a row for each value, a page at a time. Unlike a
//! scrolled listing it is all in the document, so a screen reader can walk it.

use regscope_core::report::Subject;
use yew::prelude::*;

use super::why::chip;
use crate::focus::{Focus, use_focus};

const PAGE: usize = 25;
/// A cell lists this many things, unless its value is selected.
const MOST_IN_A_CELL: usize = 24;

/// What a drawing shows, in words.
pub struct Wording {
    pub drawing: &'static str,
    pub headings: &'static [&'static str],
    pub summary: fn(&Focus) -> String,
    /// For a value, a list under each heading.
    pub cells: fn(&Focus, usize) -> Vec<Vec<String>>,
}

impl PartialEq for Wording {
    fn eq(&self, other: &Self) -> bool {
        self.drawing == other.drawing
    }
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub wording: &'static Wording,
    #[prop_or_default]
    pub children: Html,
}

/// The drawing, after a button that puts the table in its place. Like a skip link, the button is
/// out of sight until the keyboard reaches it.
#[component]
pub fn OrText(props: &Props) -> Html {
    let is_text = use_state(|| false);
    let onclick = {
        let is_text = is_text.clone();
        move |_| is_text.set(!*is_text)
    };
    html! {
        <>
            <button class="quiet as-text" aria-pressed={is_text.to_string()} {onclick}>
                {format!("{} as text", props.wording.drawing)}
            </button>
            if *is_text {
                <Table wording={props.wording} />
            } else {
                {props.children.clone()}
            }
        </>
    }
}

#[component]
fn Table(&Props { wording, .. }: &Props) -> Html {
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
