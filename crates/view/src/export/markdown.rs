//! Tables in GitHub's Markdown.

use regscope_ir::choice::Choice;
use regscope_ir::settings::Allocator;

use super::Sketch;
use crate::report::{Comparison, Figure, Place, Report};
use crate::steps::{LiveRow, LiveTable};

/// Where each value lives.
pub fn assignment(report: &Report) -> String {
    let row = |(index, value): (usize, &crate::report::Value)| {
        let mut places = Vec::new();
        for stretch in &value.stretches {
            let place = match stretch.place {
                Place::Register(register) => report.registers[register].name.clone(),
                Place::Memory => report.place_name(index),
                Place::Open => continue,
            };
            if !places.contains(&place) {
                places.push(place);
            }
        }
        vec![value.name.clone(), places.join(", ")]
    };
    table(cells(&["value", "place"]), report.values.iter().enumerate().map(row).collect())
}

pub fn live_sets(live: &LiveTable) -> String {
    let headings = live.headings();
    let row = |row: &LiveRow| {
        let sets = [&row.successors, &row.uses, &row.defs, &row.live_in, &row.live_out, &row.next_uses];
        let sets = sets[..headings.len() - 2].iter().map(|names| names.join(", "));
        cells(&[&row.label, &row.text]).into_iter().chain(sets).collect()
    };
    table(cells(&headings), live.rows.iter().map(row).collect())
}

/// `x` where two values interfere, and `m` where a move joins them.
pub fn matrix(sketch: &Sketch) -> String {
    let names = || sketch.nodes.iter().map(|node| node.name.clone());
    let blank_row = |name| [vec![name], vec![String::new(); sketch.nodes.len()]].concat();
    let mut rows: Vec<_> = names().map(blank_row).collect();
    for (edges, mark) in [(&sketch.edges, 'x'), (&sketch.moves, 'm')] {
        for [row, column] in edges.iter().flat_map(|&[a, b]| [[a, b], [b, a]]) {
            rows[row][column + 1].push(mark);
        }
    }
    table([String::new()].into_iter().chain(names()).collect(), rows)
        + "\nx: they interfere. m: a move joins them.\n"
}

/// `outcomes` are one for each allocator, in order.
pub fn allocators(outcomes: &[Comparison]) -> String {
    let figures = outcomes.iter().flatten().next().map_or(&[][..], |outcome| &outcome.figures);
    let nouns = figures.iter().map(|figure| format!("{}s", figure.noun)).collect();
    let row = |(outcome, title): (&Comparison, &str)| {
        let (numbers, verdict) = match outcome {
            Ok(outcome) => (outcome.figures.iter().map(Figure::digits).collect(), outcome.word().to_owned()),
            Err(problem) => {
                (vec![String::new(); figures.len()], format!("refused: {}", problem.message.replace('`', "")))
            }
        };
        [cells(&[title]), numbers, vec![verdict]].concat()
    };
    let heading = [cells(&["allocator"]), nouns, cells(&["verdict"])].concat();
    let titles = Allocator::VALUES.iter().map(|allocator| allocator.description().0).chain(["LLVM"]);
    table(heading, outcomes.iter().zip(titles).map(row).collect())
}

fn cells(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&text| text.to_owned()).collect()
}

/// Columns are padded, up to a point, so that the text reads well too.
fn table(heading: Vec<String>, rows: Vec<Vec<String>>) -> String {
    let mut widths = vec![3; heading.len()];
    let mut rows: Vec<_> = [heading].into_iter().chain(rows).collect();
    for (cell, column) in rows.iter_mut().flat_map(|row| row.iter_mut().zip(0..)) {
        *cell = escaped(cell);
        widths[column] = cell.chars().count().min(40).max(widths[column]);
    }
    rows.insert(1, widths.iter().map(|&width| "-".repeat(width)).collect());
    let line = |row: &Vec<String>| {
        let padded: String =
            row.iter().zip(&widths).map(|(cell, &width)| format!("| {cell:width$} ")).collect();
        padded + "|\n"
    };
    rows.iter().map(line).collect()
}

fn escaped(text: &str) -> String {
    let escape = |c: char| match c {
        '<' => "&lt;".to_owned(),
        '&' => "&amp;".to_owned(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => format!("\\{c}"),
        _ if c.is_control() => " ".to_owned(),
        _ => c.to_string(),
    };
    text.chars().map(escape).collect()
}
