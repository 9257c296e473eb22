//! Pressure along the whole program, as a slider that selects a row.

use std::ops::Range;

use regscope_view::report::{Report, Subject};
use web_sys::Element;
use yew::prelude::*;

use super::Props;
use super::strips::{life, pressure, spill_code};
use crate::focus::use_focus;
use crate::hooks::use_summary;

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
    let (drawing, _) = use_summary(report, |report| {
        let files = report.charted_files().into_iter().map(|file| pressure(report, file));
        html! { <>{for files}{spill_code(report)}</> }
    });
    let (count, in_view) = (report.rows.len(), link.in_view.borrow().clone());
    let selected = focus.followed().and_then(|lit| report.fullest(&lit.related.rows));
    let at = selected.unwrap_or(in_view.start).min(count - 1);

    // Keys can come faster than the page is drawn, and each goes on from the one before.
    let reached = use_mut_ref(|| 0);
    use_effect_with(at, {
        let reached = reached.clone();
        move |&at| *reached.borrow_mut() = at
    });

    let point = {
        let (focus, node) = (focus.clone(), node.clone());
        Callback::from(move |event: PointerEvent| {
            let element: Element = node.cast().expect("it sent the event");
            let bounds = element.get_bounding_client_rect();
            let [first, last] = [-REACH, REACH].map(|offset| {
                let share = (f64::from(event.client_x()) + offset - bounds.left()) / bounds.width();
                ((share * count as f64) as usize).min(count - 1)
            });
            let row = fullest(&focus.report, first..last + 1).map(Subject::Row);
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
            let at = *reached.borrow();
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
            let row = fullest(&focus.report, rows);
            reached.replace(row.unwrap_or(at));
            focus.select.emit(row.map(Subject::Row));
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
            title="Pressure along the program. The ticks under it are stores, and under those reloads."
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

fn fullest(report: &Report, rows: Range<usize>) -> Option<usize> {
    report.fullest(&rows.collect::<Vec<_>>())
}
