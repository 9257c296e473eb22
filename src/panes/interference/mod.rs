//! The Interference pane: the graph of the allocator in use, drawn or as a matrix.

mod camera;
mod graph;
mod layout;
mod matrix;
mod subgraph;

use regscope_core::report::Subject;
use regscope_core::steps::Beside;
use yew::prelude::*;

use crate::focus::{Arrow, arrow_keys, step, use_focus};
use crate::shared::Shared;
use crate::steps::Trays;
pub use subgraph::{Centre, Subgraph};

#[derive(PartialEq, Properties)]
pub struct Props {
    pub matrix: bool,
}

#[component]
pub fn Interference(props: &Props) -> Html {
    let focus = use_focus();
    let centre = Centre::of(&focus.report, focus.followed().map(|lit| &lit.related));
    let shown = use_memo((focus.report.clone(), focus.moment.clone(), centre), |(report, moment, centre)| {
        Shared::new(Subgraph::around(report, *centre).at(moment.as_ref().map_or(&[], |moment| &moment.nodes)))
    });
    let shown = (*shown).clone();
    let onkeydown = arrow_keys(&focus, {
        let shown = shown.clone();
        move |focus, (Arrow::Vertical(forward) | Arrow::Horizontal(forward))| {
            let at = shown.values.iter().position(|&value| focus.selection() == Some(Subject::Value(value)));
            step(at, forward, shown.values.len()).map(|node| Subject::Value(shown.values[node]))
        }
    });
    html! {
        <>
            if props.matrix {
                <matrix::Matrix shown={shown.clone()} {onkeydown} />
            } else {
                <graph::Graph shown={shown.clone()} {onkeydown} />
            }
            <p class="caption">if !focus.report.files.is_empty() { {&shown.caption} }</p>
            <Trays beside={Beside::Interference} />
        </>
    }
}

const KEYS: &str = "Interference. The arrow keys select a value.";
