//! The timeline in words.

use regscope_view::report::{Place, Report};

use super::table::{Wording, listed};
use crate::focus::Focus;

pub const WORDING: Wording = Wording { headings: &["Live", "Kept in", "Written", "Read"], summary, cells };

/// The summary names this many loops, and as many places over budget.
const MOST_PLACES: usize = 12;

fn summary(focus: &Focus) -> String {
    let report = &focus.report;
    let mut text = String::new();
    for index in report.charted_files() {
        let file = &report.files[index];
        let (line, budget) = (report.row_name(file.peak_row), report.count_registers(index, file.budget));
        text += &format!("Pressure peaks at {} on {line}, and the budget is {budget}. ", file.peak);
    }
    let over: Vec<_> = report.places_over_budget().into_iter().map(|row| report.row_name(row)).collect();
    let loops: Vec<_> = report.loops.iter().map(|rows| lines(report, rows.map(|row| row as f32))).collect();
    format!(
        "{text}Places over budget: {}. Loops: {}.",
        listed(&over, MOST_PLACES),
        listed(&loops, MOST_PLACES)
    )
}

fn cells(focus: &Focus, value: usize) -> Vec<Vec<String>> {
    let report = &focus.report;
    let value = &report.values[value];
    let kept = value.stretches.iter().map(|stretch| {
        let place = match stretch.place {
            Place::Register(register) => &report.registers[register].name,
            Place::Memory => "memory",
            Place::Open => "no place yet",
        };
        format!("{place} ({})", lines(report, [stretch.from, stretch.to]))
    });
    let marks = |written: bool| {
        let marks = value.marks.iter().filter(|mark| mark.written == written);
        marks.map(|mark| lines(report, [mark.at; 2])).collect()
    };
    let live = value.live.iter().map(|&range| lines(report, range));
    let mut cells: Vec<Vec<_>> = vec![live.collect(), kept.collect(), marks(true), marks(false)];
    cells.iter_mut().for_each(Vec::dedup);
    cells
}

/// "line 3", or "line 3 to line 9"
fn lines(report: &Report, heights: [f32; 2]) -> String {
    let [first, last] = heights.map(|height| report.row_name(report.row_at(height)));
    if first == last { first } else { format!("{first} to {last}") }
}
