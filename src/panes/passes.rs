//! The Passes view: the passes that changed something, and what the chosen one did.

use regscope_view::job::{Answer, Task};
use regscope_view::report::{Change, PassLine, PassReport, Subject};
use yew::prelude::*;

use super::Props;
use crate::code::code_text::code_text;
use crate::code::listing::{Shown, changes, listing};
use crate::code::{ROW, unanswered};
use crate::focus::{Focus, tag, use_focus};
use crate::hooks::use_viewport;
use crate::shared::Shared;
use crate::widgets::Switch;
use crate::worker::use_answer;

#[component]
pub fn Passes(Props { store }: &Props) -> Html {
    let (answer, busy) = use_answer(store.job_on_report(Task::Passes));
    let Some(Answer::Passes(passes)) = answer.as_deref() else { return unanswered(answer.as_deref()) };
    let view = &store.work.view;
    let chosen = view.pass.unwrap_or(1).min(passes.len() - 1);
    let row = |(index, pass): (usize, &PassReport)| {
        let before = &passes[index.saturating_sub(1)];
        let onclick = store.view_setter(move |view, _| view.pass = Some(index));
        html! {
            <tr class={(index == chosen).then_some("lit-line")} {onclick}>
                <th scope="row"><button aria-pressed={(index == chosen).to_string()}>{&pass.name}</button></th>
                {moved(before.instructions, pass.instructions)}
                {moved(before.peak_pressure, pass.peak_pressure)}
            </tr>
        }
    };
    let whole = view.whole_pass || chosen == 0;
    let count = |change| passes[chosen].lines.iter().filter(|line| line.change == change).count();
    html! {
        <div class="passes" aria-busy={busy.to_string()}>
            <div class="pass-list">
                <table>
                    <thead>
                        <tr>
                            <th scope="col">{"Pass"}</th>
                            <th scope="col" colspan="2">{"instructions"}</th>
                            <th scope="col" colspan="2" title="Peak pressure">{"pressure"}</th>
                        </tr>
                    </thead>
                    <tbody>{for passes.iter().enumerate().map(row)}</tbody>
                </table>
            </div>
            <div class="toolbar">
                if passes.len() == 1 {
                    {"No pass changed this program. Options has the switches."}
                } else if chosen == 0 {
                    {"The program before any pass"}
                } else {
                    <Switch
                        labels={vec!["Changes", "Code after"]} chosen={usize::from(whole)}
                        onchange={store.view_setter(|view, chosen| view.whole_pass = chosen == 1)}
                    />
                    <span>{format!("{} added, {} removed", count(Change::Added), count(Change::Removed))}</span>
                }
            </div>
            <Listing key={chosen} answer={answer.clone()} pass={chosen} {whole} />
        </div>
    }
}

fn moved(before: u32, after: u32) -> Html {
    let (class, sign) = if after > before { ("rose", '+') } else { ("fell", '−') };
    html! {
        <>
            <td>{after}</td>
            <td class={classes!("moved", class)}>
                {(before != after).then(|| format!("{sign}{}", before.abs_diff(after)))}
            </td>
        </>
    }
}

#[derive(PartialEq, Properties)]
struct ListingProps {
    answer: Option<Shared<Answer>>,
    pass: usize,
    whole: bool,
}

#[component]
fn Listing(props: &ListingProps) -> Html {
    let focus = use_focus();
    let node = use_node_ref();
    let lines = match props.answer.as_deref() {
        Some(Answer::Passes(passes)) => &passes[props.pass].lines[..],
        _ => &[],
    };
    let shown = use_memo((props.answer.clone(), props.whole), |_| match props.whole {
        true => (0..lines.len()).filter(|&at| lines[at].change != Change::Removed).map(Shown::Line).collect(),
        false => changes(lines.len(), &|at| lines[at].change != Change::Kept),
    });
    let rows = use_viewport(&node).rows(ROW, shown.len());
    let row = |at: usize| shown[at].html(&|index| line(&focus, &lines[index]));
    html! {
        <div class="scroller" ref={node} tabindex="0" role="group" aria-label="The code of the chosen pass">
            {listing(shown.len(), 2, rows, &row)}
        </div>
    }
}

fn line(focus: &Focus, line: &PassLine) -> Html {
    let (class, sign) = match line.change {
        Change::Kept => (None, ""),
        Change::Added => (Some("added"), "+"),
        Change::Removed => (Some("removed"), "−"),
    };
    let lit = line.source_line.is_some_and(|line| focus.lights_line(|related| &related.source_lines, line));
    html! {
        <div
            class={classes!("line", class, lit.then_some("lit-line"))}
            data-subject={line.source_line.map(Subject::SourceLine).map(tag)}
        >
            <span class="number">{line.source_line.map(|line| line + focus.report.first_line)}</span>
            <span class="sign">{sign}</span>
            {code_text(focus, &line.text, &focus.report.instruction_tokens(line.source_line, &line.text))}
        </div>
    }
}
