//! The Interference pane: the graph of the allocator in use, drawn or as a matrix.

mod camera;
mod crowd;
mod graph;
mod layout;
mod matrix;
mod node;
mod scene;
mod subgraph;

use regscope_view::report::{Report, Subject};
use regscope_view::steps::Beside;
use yew::prelude::*;

use super::as_text::{Drawing, OrText};
use crate::focus::{Arrow, arrow_keys, step, use_focus};
use crate::lazy::lazy;
use crate::shared::Shared;
use crate::steps::Trays;
use subgraph::MOST_NEIGHBOURS;
pub use subgraph::{Centre, Subgraph};

/// The nodes that are drawn above a crowd.
const ABOVE_A_CROWD: usize = 8;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub matrix: bool,
    #[prop_or_default]
    pub presenting: bool,
}

#[component]
pub fn Interference(&Props { matrix, presenting }: &Props) -> Html {
    html! {
        <>
            <OrText drawing={Drawing::Graph}><Drawn {matrix} {presenting} /></OrText>
            <Trays beside={Beside::Interference} />
        </>
    }
}

#[component]
fn Drawn(props: &Props) -> Html {
    let focus = use_focus();
    let centre = Centre::of(&focus.report, focus.followed().map(|lit| &lit.related));
    let last_crowd = use_mut_ref(|| None);
    let crowd = *use_memo((focus.report.clone(), centre), |(report, centre)| {
        let row = crowded_row(report, *centre, last_crowd.take());
        last_crowd.replace(row);
        row
    });
    // While the steps colour the graph, it needs the whole pane.
    let crowd =
        crowd.filter(|_| !props.matrix && focus.moment.as_ref().is_none_or(|moment| moment.nodes.is_empty()));
    let most = match crowd {
        Some(_) => ABOVE_A_CROWD,
        None if props.matrix || focus.report.is_graph() => MOST_NEIGHBOURS,
        None => layout::RING_LIMIT,
    };
    let shown =
        use_memo((focus.report.clone(), focus.moment.clone(), centre, most), |(report, moment, ..)| {
            Shared::new(
                Subgraph::around(report, centre, most)
                    .at(moment.as_ref().map_or(&[], |moment| &moment.nodes)),
            )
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
                <graph::Graph shown={shown.clone()} {onkeydown} presenting={props.presenting} />
            }
            <p class="caption">if !focus.report.files.is_empty() { {&shown.caption} }</p>
            if let Some(row) = crowd {
                {lazy!(tools, |row: usize| <crowd::Crowds {row} />)}
            }
        </>
    }
}

/// The row whose live values are listed, if they are too many to draw. A value has its fullest row,
/// unless it is live in the `last` one, which then stays.
fn crowded_row(report: &Report, centre: Centre, last: Option<usize>) -> Option<usize> {
    let row = match centre {
        Centre::Everything => None,
        Centre::Row(row) => Some(row),
        Centre::Value(value) => last
            .filter(|&row| report.values[value].is_live_in([row as f32, row as f32 + 1.0]))
            .or_else(|| report.fullest_in_life(value)),
    }?;
    let live: usize = report.rows.get(row)?.pressures.iter().map(|pressure| pressure.live).sum();
    (live > layout::RING_LIMIT).then_some(row)
}

const KEYS: &str = "Interference. The arrow keys select a value.";
