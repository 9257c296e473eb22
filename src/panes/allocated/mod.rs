//! The Allocated pane: the final code, with its waits, what was inserted, and what is wrong.

mod arrows;
mod edit;
mod paint;
mod whose;

use regscope_ir::Reason;
use regscope_ir::error::counted;
use regscope_view::report::{Report, Subject, WaitKind};
use regscope_view::steps::Beside;
use yew::prelude::*;

use crate::code::ROW;
use crate::code::code_text::code_text;
use crate::code::lengths::{character, lengths};
use crate::code::scrolling::{Heights, use_reveal};
use crate::focus::{Arrow, Focus, arrow_keys, part, step, tag, use_focus};
use crate::hooks::{use_summary, use_viewport};
use crate::icon::Icon;
use crate::steps::Trays;
use arrows::Arrows;
pub use edit::CodeEditor;
pub use whose::{mir_strip, whose_strip};

/// In pixels: the line numbers, the margin of waits and their arrows, and a value's name after a line.
const NUMBERS: f32 = 52.0;
const WAITS: f32 = 62.0;
const NOTE: f32 = 48.0;

/// The width that most lines need, and that all do with their notes.
pub fn widths(report: &Report) -> [f32; 2] {
    let margins = if report.waits.is_empty() { NUMBERS } else { NUMBERS + WAITS };
    let [most, all] =
        lengths(&report.code, |line| line.text.len()).map(|length| margins + length * character(report));
    // A listing's note says what is wrong, in more words than a name.
    [most, all + if report.language.is_listing() { 2.0 * NOTE } else { NOTE }]
}

#[derive(PartialEq, Properties)]
pub struct Props {
    /// Whether the margin gives stall cycles in place of the values' names.
    pub stalls: bool,
}

#[component]
pub fn Allocated(&Props { stalls }: &Props) -> Html {
    let focus = use_focus();
    let report = &focus.report;
    let node = use_node_ref();
    let viewport = use_viewport(&node);
    let lines = viewport.rows(ROW, report.code.len());
    use_reveal(&node, viewport, &focus, |related| &related.code_lines, Heights::PLAIN, true);
    let (arrows, are_outdated) = use_summary(report, Arrows::new);

    let style = format!(
        "--rows: {}; --digits: {}; --lanes: {}px; --labels: {}px",
        report.code.len(),
        report.code.iter().rev().find_map(|line| line.number).unwrap_or(0).to_string().len(),
        arrows.lanes_width,
        arrows.labels_width,
    );
    html! {
        <>
            <div
                class="scroller" ref={node} tabindex="0" role="group" onkeydown={arrow_keys(&focus, next)}
                aria-label="Allocated code. Up and down select a line, left and right a wait."
            >
                <div class="code" ~style={style}>
                    <div class="lines" ~style={format!("padding-top: {}px", lines.start as f32 * ROW)}>
                        {for lines.clone().map(|index| part(&focus, index, move |focus| line(focus, index, stalls)))}
                    </div>
                    <svg
                        class="layer" ~style={format!("top: {}px", lines.start as f32 * ROW)} width="1"
                        height="1" aria-hidden="true"
                    >
                        if !are_outdated { {part(&focus, 0, move |focus| arrows.draw(focus, &lines))} }
                    </svg>
                </div>
            </div>
            <Trays beside={Beside::Allocated} />
        </>
    }
}

fn line(focus: &Focus, index: usize, stalls: bool) -> Html {
    let report = &focus.report;
    let line = &report.code[index];
    let fault = report.faults.iter().position(|fault| fault.line == Some(index));
    let judged = report.clone();
    let on_path = focus.any_lit(move |lit| match lit.subject {
        Subject::Fault(fault) => judged.faults[fault].path.iter().any(|run| run.contains(&index)),
        _ => false,
    });
    let class = classes!(
        "line",
        line.inserted.map(|reason| if reason == Reason::Hazard { "inserted idle" } else { "inserted" }),
        fault.map(|fault| if report.faults[fault].is_doubt { "doubt" } else { "wrong" }),
        on_path.then_some("on-path"),
        focus.lights_line(|related| &related.code_lines, index).then_some("lit-line"),
    );
    let wait = |index: usize| {
        let (wait, subject) = (&report.waits[index], Subject::Wait(index));
        let class = classes!(
            "wait",
            (wait.kind != WaitKind::Wait).then_some("minor"),
            wait.missing.then_some("missing"),
            focus.is_on(subject).then_some("lit")
        );
        html! { <span {class} data-subject={tag(subject)}>{&wait.label}</span> }
    };
    let waits = || report.waits_on(index).map(wait).collect::<Html>();
    let missing = report.waits_on(index).find(|&wait| report.waits[wait].missing);
    let noted = report
        .waits_on(index)
        .find_map(|wait| Some((wait, report.waits[wait].note.as_ref().filter(|_| !stalls)?)));
    let note = match (fault, missing) {
        (Some(fault), _) => html! {
            <span class="note flag" data-subject={tag(Subject::Fault(fault))}>
                {Icon::Warning.html()}{&report.faults[fault].label}
            </span>
        },
        (None, Some(wait)) => html! {
            <span class="note flag" data-subject={tag(Subject::Wait(wait))}>
                {Icon::Warning.html()}{"was missing"}
            </span>
        },
        _ if let Some((wait, [kind, _])) = noted => html! {
            <span class="note loose" data-subject={tag(Subject::Wait(wait))}>{kind}</span>
        },
        _ if let Some(awaited) = focus.moment.as_ref().and_then(|moment| moment.awaited.get(index)) => {
            html! { <span class="note pending">{awaited}</span> }
        }
        _ if stalls => {
            html! { <span class="note">{(line.stall > 0).then(|| counted(line.stall, "cycle"))}</span> }
        }
        _ => html! { <span class="note">{report.names_on(index)}</span> },
    };
    html! {
        <div {class} data-subject={tag(Subject::CodeLine(index))}>
            <span class="number">{line.number}</span>
            <span class="waits margin">{(!line.waits_follow).then(waits)}</span>
            {code_text(focus, &line.text, &report.code_tokens(index))}
            <span class="waits after">{line.waits_follow.then(waits)}</span>
            {note}
        </div>
    }
}

fn next(focus: &Focus, arrow: Arrow) -> Option<Subject> {
    let report = &focus.report;
    let line = match focus.selection() {
        Some(Subject::Wait(wait)) => Some(report.waits[wait].line),
        _ => focus.selected.as_ref().and_then(|lit| lit.related.code_lines.first().copied()),
    };
    match (arrow, focus.selection()) {
        (Arrow::Vertical(down), _) => step(line, down, report.code.len()).map(Subject::CodeLine),
        (Arrow::Horizontal(right), Some(Subject::Wait(wait))) => {
            step(Some(wait), right, report.waits.len()).map(Subject::Wait)
        }
        (Arrow::Horizontal(_), _) => {
            Some(Subject::Wait(report.waits_on(line.unwrap_or(0)).start)).filter(|wait| report.has(*wait))
        }
    }
}
