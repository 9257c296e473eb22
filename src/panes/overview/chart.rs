//! Pressure along the whole program, as a slider that selects a row. The drawings are a unit wide
//! for each row, and are stretched to fit.

use std::ops::Range;

use regscope_core::report::{Report, Subject};
use web_sys::Element;
use yew::prelude::*;

use super::Props;
use crate::focus::{Focus, use_focus};

/// The most columns that are drawn. Each is as high as the fullest of its rows.
const COLUMNS: usize = 1200;
/// The pointer goes to the fullest row within this many pixels.
const REACH: f64 = 2.0;
/// So many presses of an arrow key cross the program.
const PRESSES: usize = 50;

#[component]
pub fn Chart(Props { link }: &Props) -> Html {
    let (focus, node, redraw) = (use_focus(), use_node_ref(), use_force_update());
    let report = &focus.report;
    use_effect_with(link.clone(), move |link| {
        link.overview.replace(Callback::from(move |()| redraw.force_update()));
    });
    let drawing = use_memo(report.clone(), |report| {
        let files = report.charted_files().into_iter().map(|file| pressure(report, file));
        html! { <>{for files}{spill_code(report)}</> }
    });
    let (count, in_view) = (report.rows.len(), link.in_view.borrow().clone());
    let selected = focus.followed().and_then(|lit| report.fullest(&lit.related.rows));
    let at = selected.unwrap_or(in_view.start).min(count - 1);

    let point = {
        let (focus, node) = (focus.clone(), node.clone());
        Callback::from(move |event: PointerEvent| {
            let element: Element = node.cast().expect("it sent the event");
            let bounds = element.get_bounding_client_rect();
            let [first, last] = [-REACH, REACH].map(|offset| {
                let share = (f64::from(event.client_x()) + offset - bounds.left()) / bounds.width();
                ((share * count as f64) as usize).min(count - 1)
            });
            let row = fullest(&focus.report, first..last + 1);
            if event.buttons() != 1 {
                focus.hover.emit(row);
            } else if event.type_() == "pointerdown" || row != focus.selection() {
                // This fails only when the pointer is gone, and then there is no drag to follow.
                let _ = element.set_pointer_capture(event.pointer_id());
                focus.select.emit(row);
            }
        })
    };
    let onkeydown = {
        let focus = focus.clone();
        move |event: KeyboardEvent| {
            let stride = if event.shift_key() { 1 } else { count.div_ceil(PRESSES) };
            let (start, part) = (at - at % stride, |start: usize| start..count.min(start + stride));
            let rows = match event.key().as_str() {
                _ if event.alt_key() || event.meta_key() => return,
                "ArrowLeft" | "ArrowUp" => part(start.saturating_sub(stride)),
                "ArrowRight" | "ArrowDown" => part((start + stride).min(count - 1)),
                "Home" => 0..1,
                "End" => count - 1..count,
                _ => return,
            };
            event.prevent_default();
            focus.select.emit(fullest(&focus.report, rows));
        }
    };
    let mark = |class: &'static str, rows: Range<usize>| {
        let [left, width] = [rows.start, rows.len()].map(|rows| 100.0 * rows as f32 / count as f32);
        html! { <div {class} ~style={format!("left: {left}%; width: {width}%")} /> }
    };
    let lines = focus.lit().filter(|lit| lit.related.whole_lines);
    html! {
        <div
            class="profile finds-subjects" ref={node} tabindex="0" role="slider"
            aria-label="Pressure along the program" aria-valuemin="1" aria-valuemax={count.to_string()}
            title="Pressure along the program. The ticks under it are spills, and under those reloads."
            aria-valuenow={(at + 1).to_string()}
            aria-valuetext={format!("{}: {} live", report.row_name(at), report.rows[at].pressure(0))}
            onpointerdown={&point} onpointermove={point} {onkeydown}
        >
            {(*drawing).clone()}
            {life(&focus)}
            if !in_view.is_empty() {
                {mark("in-view", in_view)}
            }
            for row in lines.filter_map(|lit| report.fullest(&lit.related.rows)) {
                {mark("cursor", row..row + 1)}
            }
        </div>
    }
}

fn fullest(report: &Report, rows: Range<usize>) -> Option<Subject> {
    report.fullest(&rows.collect::<Vec<_>>()).map(Subject::Row)
}

/// Heights run upward, from 0 at the bottom to `-top`.
fn strip(report: &Report, class: &'static str, top: usize, paths: &[(&'static str, String)]) -> Html {
    html! {
        <svg {class} viewBox={format!("0 -{top} {} {top}", report.rows.len())} preserveAspectRatio="none" aria-hidden="true">
            for (class, d) in paths {
                <path class={*class} d={d.clone()} />
            }
        </svg>
    }
}

/// How many rows share a column.
fn stride(report: &Report) -> usize {
    report.rows.len().div_ceil(COLUMNS)
}

fn pressure(report: &Report, index: usize) -> Html {
    let (file, count, stride) = (&report.files[index], report.rows.len(), stride(report));
    let (budget, top) = (file.budget, file.chart_top());
    let (mut within, mut over, mut live) = ("M0 0".to_owned(), format!("M0 -{budget}"), 0);
    for (column, rows) in report.rows.chunks(stride).enumerate() {
        // A label or a comment has no pressure of its own, and makes no dip.
        live = rows.iter().filter_map(|row| Some(row.pressures.get(index)?.live)).max().unwrap_or(live);
        let end = column * stride + rows.len();
        within += &format!("V-{}H{end}", live.min(budget));
        over += &format!("V-{}H{end}", live.max(budget));
    }
    let paths = [
        ("within", within + "V0"),
        ("over", format!("{over}V-{budget}")),
        ("budget", format!("M0 -{budget}H{count}")),
    ];
    let label = format!("peak {}, budget {}", file.peak, report.count_registers(index, budget));
    // The label stands at the end that is further from the peak.
    let class = classes!("one-file", (2 * file.peak_row < count).then_some("early"));
    html! { <div {class}>{strip(report, "", top, &paths)}<span>{label}</span></div> }
}

/// A stroke between two heights at each of `rows`, but at most one in a column.
fn ticks(report: &Report, rows: impl Iterator<Item = usize>, heights: &str) -> String {
    let stride = stride(report);
    let mut columns: Vec<_> = rows.map(|row| row / stride).collect();
    columns.dedup();
    columns.iter().map(|&column| format!("M{} {heights}", (column as f32 + 0.5) * stride as f32)).collect()
}

/// Spills above, and reloads below.
fn spill_code(report: &Report) -> Html {
    let rows = |stores| {
        report.code.iter().filter(move |line| line.stores() == Some(stores)).filter_map(|line| line.row)
    };
    let paths =
        [("spills", ticks(report, rows(true), "-2v1")), ("reloads", ticks(report, rows(false), "-1v1"))];
    strip(report, "spill-code", 2, &paths)
}

/// Where the lit value is live, and the rows that mention it.
fn life(focus: &Focus) -> Html {
    let report = &focus.report;
    let Some(value) = focus.lit().find_map(|lit| lit.related.values.first()) else { return html! {} };
    let value = &report.values[*value];
    let runs = value.live.chunk_by(|a, b| b[0] - a[1] < stride(report) as f32);
    let live = runs.map(|run| format!("M{} -1H{}", run[0][0], run[run.len() - 1][1])).collect();
    let mentions = ticks(report, value.marks.iter().map(|mark| mark.at as usize), "-2v2");
    strip(report, "life", 2, &[("live", live), ("mentions", mentions)])
}
