//! All that is live in one row of a large program. Those values are a clique, whose edges would say
//! nothing, so they stand in groups: by where they are kept there, and by the variable they come from.

use regscope_view::report::{Crowd, Kept, Subject};
use yew::prelude::*;

use crate::focus::{Focus, tag, use_focus};
use crate::panes::why::chip;

/// The most families that a group shows, and the most members that a family does.
const MOST_FAMILIES: usize = 80;
const MOST_MEMBERS: usize = 64;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub row: usize,
}

#[component]
pub fn Crowds(&Props { row }: &Props) -> Html {
    let focus = use_focus();
    let report = &focus.report;
    let crowds = use_memo((report.clone(), row), |(report, row)| report.crowds(*row));
    let live: usize = crowds.iter().map(count).sum();
    html! {
        <div class="scroller crowds">
            <h3>{format!("All {live} live at ")}{chip(&report.row_name(row), Subject::Row(row))}</h3>
            {for crowds.iter().map(|crowd| group(&focus, crowd))}
        </div>
    }
}

fn count(crowd: &Crowd) -> usize {
    crowd.families.iter().map(Vec::len).sum()
}

fn group(focus: &Focus, crowd: &Crowd) -> Html {
    let (report, count) = (&focus.report, count(crowd));
    let noun = &report.files[crowd.file].noun;
    let title = match crowd.kept {
        Kept::InRegisters => format!("{count} in {noun}s"),
        Kept::InMemory => format!("{count} in memory"),
        Kept::Nowhere if report.values[crowd.families[0][0].0].is_open() => {
            format!("{count} without a place yet")
        }
        Kept::Nowhere => format!("{count} made again when needed"),
    };
    let unshown: usize = crowd.families.iter().skip(MOST_FAMILIES).map(Vec::len).sum();
    html! {
        <>
            <h4>{title}</h4>
            <ul>
                {for crowd.families.iter().take(MOST_FAMILIES).map(|members| family(focus, members))}
                if unshown > 0 {
                    <li>{format!("and {unshown} more")}</li>
                }
            </ul>
        </>
    }
}

/// Its name selects its members in turn.
fn family(focus: &Focus, members: &[(usize, Option<usize>)]) -> Html {
    let dot = |&(value, register): &(usize, Option<usize>)| {
        let class = classes!("dot", focus.colour(register), focus.lights_value(value).then_some("lit"));
        html! { <i {class} data-subject={tag(Subject::Value(value))} /> }
    };
    let first = &focus.report.values[members[0].0];
    let name = if members.len() == 1 {
        first.name.clone()
    } else {
        format!("{} ×{}", first.family(), members.len())
    };
    let selected = members.iter().position(|member| focus.selection() == Some(Subject::Value(member.0)));
    let next = members[selected.map_or(0, |at| (at + 1) % members.len())].0;
    html! {
        <li>
            <button onclick={focus.select.reform(move |_| Some(Subject::Value(next)))}>{name}</button>
            {for members.iter().take(MOST_MEMBERS).map(dot)}
        </li>
    }
}
