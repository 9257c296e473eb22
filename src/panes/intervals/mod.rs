//! The Live intervals pane: a bar for each value, running down beside the lines of code.

mod bars;
mod columns;
mod pressure;
mod table;

use std::ops::Range;

use regscope_core::report::{Report, Subject};
use web_sys::Element;
use yew::prelude::*;

use super::ROW;
use super::code_text::code_text;
use super::lanes::{lane_count, pack};
use super::scrolling::{ScrollLink, use_reveal};
use crate::focus::{Arrow, Focus, arrow_keys, step, tag, use_focus};
use crate::hooks::{NARROW_SCREEN, Viewport, use_media_query, use_viewport};
use crate::shared::Shared;
use bars::Drawing;
use columns::Columns;
pub use table::LiveSets;

/// As high as the strip above the editor, so that rows are level with lines; `--heading`.
const HEADING: f32 = 46.0;
/// Each value has its own column if there are this few, or if each can be this wide.
const FEW_VALUES: usize = 16;
const READABLE_PITCH: f32 = 10.0;
const LOOP_PITCH: f32 = 6.0;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub by_register: bool,
    pub beside_input: bool,
    pub link: Shared<ScrollLink>,
}

#[component]
pub fn Intervals(props: &Props) -> Html {
    let focus = use_focus();
    let report = &focus.report;
    let (node, by_register) = (&props.link.timeline, props.by_register);
    let viewport = use_viewport(node);
    let narrow = use_media_query(NARROW_SCREEN);
    let level_with_input = report.as_typed && props.beside_input && !narrow;
    use_effect_with((level_with_input, report.clone(), viewport.height), {
        let link = props.link.clone();
        move |(level, ..)| {
            link.joined.set(*level);
            link.level_timeline();
        }
    });
    use_reveal(node, &focus, |related| &related.rows, HEADING);
    let loop_lanes = use_memo(report.clone(), |report| pack(&report.loops));

    // A second file is charted only if it comes near its budget.
    let is_charted = |&file: &usize| file == 0 || 2 * report.files[file].peak > report.files[file].budget;
    let files: Vec<_> = (0..report.files.len()).filter(is_charted).collect();
    let listing_width = if level_with_input { 0.0 } else { (0.44 * viewport.width).min(360.0) };
    let loops_width = 14.0 + LOOP_PITCH * lane_count(&loop_lanes) as f32;
    let left_width = listing_width + loops_width;
    let room = viewport.width - left_width - pressure::WIDTH * files.len() as f32 - 6.0;
    let shared = report.values.len() > FEW_VALUES.max((room / READABLE_PITCH) as usize);
    let columns = use_memo((report.clone(), by_register, shared), |_| match by_register {
        true => Columns::by_register(report),
        false => Columns::by_value(report, shared),
    });
    let pitch = (room / columns.heads.len().max(1) as f32).clamp(5.0, if by_register { 80.0 } else { 44.0 });
    let bars_width = pitch * columns.heads.len() as f32;

    use_effect_with((focus.selection(), by_register), {
        let (node, columns) = (node.clone(), columns.clone());
        move |(selection, _)| {
            let x =
                selection.and_then(|subject| columns.column_of(subject)).map(|column| column as f32 * pitch);
            if let Some(x) = x.filter(|x| !(viewport.left..viewport.left + room - pitch).contains(x)) {
                node.cast::<Element>().expect("the node is mounted").set_scroll_left((x - room / 2.0) as _);
            }
        }
    });

    let rows = viewport.rows(ROW, report.rows.len());
    let columns_in_view = Viewport { width: room, ..viewport }.columns(pitch, columns.heads.len());
    let drawing =
        Drawing { focus: &focus, columns: &columns, by_register, pitch, rows: rows.clone(), columns_in_view };
    let top = format!("top: {}px", HEADING + rows.start as f32 * ROW);
    let layer = |width: f32, content: Html| {
        let [width, height] = [width, rows.len() as f32 * ROW].map(|size| size.to_string());
        html! { <svg class="layer" ~style={top.clone()} {width} {height} aria-hidden="true">{content}</svg> }
    };
    let bands = |with_code| {
        html! {
            <div class="bands" ~style={top.clone()}>{bands(&focus, rows.clone(), with_code)}</div>
        }
    };
    let onscroll = {
        let link = props.link.clone();
        move |event: Event| {
            link.timeline_scrolled(event.target_unchecked_into::<Element>().scroll_top() as f32)
        }
    };
    html! {
        <div
            class="scroller timeline" ref={node} tabindex="0" role="group" {onscroll}
            aria-label="Timeline. Up and down select a line, left and right a column."
            onkeydown={arrow_keys(&focus, move |focus, arrow| next(focus, arrow, by_register))}
        >
            <div class="tracks" ~style={format!("--rows: {}", report.rows.len())}>
                <div class="track listing" ~style={format!("width: {left_width}px; --loops: {loops_width}px")}>
                    <div class="track-heading">
                        if !report.as_typed && !report.rows.is_empty() {
                            <span>{focus.moment.as_ref().filter(|moment| moment.is_rewritten).map_or("The code that was allocated", |_| "This round's code")}</span>
                        }
                    </div>
                    {bands(!level_with_input)}
                    {layer(loops_width, loops(report, &loop_lanes, &rows))}
                </div>
                <div class="track bars" ~style={format!("min-width: {bars_width}px")}>
                    <div class="track-heading">
                        <svg width={bars_width.to_string()} height={HEADING.to_string()} aria-hidden="true">
                            <pattern
                                id="hatch" width="5" height="5" patternUnits="userSpaceOnUse"
                                patternTransform="rotate(45)"
                            >
                                <rect width="5" height="5" /><path d="M1 0v5" />
                            </pattern>
                            {drawing.headings(viewport.top)}
                        </svg>
                    </div>
                    {bands(false)}
                    {layer(bars_width, html! { <>{drawing.scan_line(room)}<g>{drawing.bars()}</g></> })}
                </div>
                <div class="pressures">
                    for file in files {
                        <div class="track pressure" ~style={format!("width: {}px", pressure::WIDTH)}>
                            <div class="track-heading">{pressure::heading(report, file)}</div>
                            {bands(false)}
                            {layer(pressure::WIDTH, pressure::chart(report, file, rows.clone()))}
                        </div>
                    }
                </div>
            </div>
        </div>
    }
}

/// A band behind each row, shaded in loops, which can hold the row's code.
fn bands(focus: &Focus, rows: Range<usize>, with_code: bool) -> Html {
    let report = &focus.report;
    let band = |index: usize| {
        let row = &report.rows[index];
        let class = classes!(
            "band",
            report.in_loop(index).then_some("in-loop"),
            focus.lights_line(|related| &related.rows, index).then_some("lit-line"),
        );
        html! {
            <div key={index} {class} data-subject={tag(Subject::Row(index))}>
                if with_code {
                    <span class="number">{row.source_line.map(|line| line + report.first_line)}</span>
                    {code_text(focus, &row.text, &report.row_tokens(index))}
                }
            </div>
        }
    };
    rows.map(band).collect()
}

/// An arrow from the end of each loop back to its start.
fn loops(report: &Report, lanes: &[usize], rows: &Range<usize>) -> Html {
    let y = |row: usize| (row as f32 - rows.start as f32 + 0.5).clamp(-1.0, rows.len() as f32 + 1.0) * ROW;
    let tip = 12.0 + LOOP_PITCH * lane_count(lanes) as f32;
    let in_view =
        report.loops.iter().zip(lanes).filter(|([first, last], _)| *first < rows.end && *last >= rows.start);
    let arrow = |(&[first, last], &lane): (&[usize; 2], &usize)| {
        let (x, top, bottom) = (8.0 + LOOP_PITCH * lane as f32, y(first) - 4.0, y(last) + 4.0);
        html! { <path class="loop" d={format!("M{tip} {bottom}H{x}V{top}H{tip}m-4 -4l4 4l-4 4")} /> }
    };
    in_view.map(arrow).collect()
}

fn next(focus: &Focus, arrow: Arrow, by_register: bool) -> Option<Subject> {
    let report = &focus.report;
    let related = focus.selected.as_ref().map(|lit| &lit.related);
    match (arrow, focus.selection()) {
        (Arrow::Vertical(down), _) => {
            let row = related.and_then(|related| related.rows.first().copied());
            step(row, down, report.rows.len()).map(Subject::Row)
        }
        (Arrow::Horizontal(right), selection) if by_register => {
            let register = if let Some(Subject::Register(at)) = selection { Some(at) } else { None };
            step(register, right, report.registers.len()).map(Subject::Register)
        }
        (Arrow::Horizontal(right), _) => {
            let value = related.and_then(|related| related.values.first().copied());
            step(value, right, report.values.len()).map(Subject::Value)
        }
    }
}
