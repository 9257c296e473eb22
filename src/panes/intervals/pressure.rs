//! Register pressure on each row, against the budget.

use std::ops::Range;

use regscope_view::report::{File, Report, Subject};
use yew::prelude::*;

use crate::code::ROW;
use crate::focus::tag;

pub const WIDTH: f32 = 64.0;
const FULL: f32 = WIDTH - 8.0;

pub fn heading(report: &Report, file: usize) -> Html {
    let File { noun, budget, peak_row, .. } = &report.files[file];
    let title = if report.files.len() > 1 { format!("{noun}s") } else { "pressure".to_owned() };
    html! {
        <button class="pressure-heading" title="Go to the peak" data-subject={tag(Subject::Row(*peak_row))}>
            {title}<br />{format!("budget {budget}")}
        </button>
    }
}

pub fn chart(report: &Report, file: usize, rows: Range<usize>) -> Html {
    let (budget, scale) = (report.files[file].budget, FULL / report.files[file].chart_top() as f32);
    let bar = |row: usize| {
        let live = report.rows[row].pressure(file);
        let top = (row - rows.start) as f32 * ROW;
        let block = |from: usize, to: usize| {
            format!("M{} {}H{}v{}H{0}z", from as f32 * scale, top + 3.0, to as f32 * scale, ROW - 6.0)
        };
        html! {
            <g key={row}>
                if live > 0 {
                    <path class="within" d={block(0, live.min(budget))} />
                    if live > budget {
                        <path class="over" d={block(budget, live)} />
                    }
                    <text x="4" y={(top + ROW / 2.0).to_string()}>{live}</text>
                }
            </g>
        }
    };
    let line = format!("M{} 0v{}", budget as f32 * scale, rows.len() as f32 * ROW);
    html! { <><g>{for rows.clone().map(bar)}</g><path class="budget" d={line} /></> }
}
