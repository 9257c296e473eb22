//! Writes the grades as CSV in which a spreadsheet finds no formula.

use std::collections::{HashMap, HashSet};

use regscope_explain::exercise::Standing;
use regscope_ir::choice::Choice;
use regscope_view::exercise::Part;

use super::duplicates;
use super::submissions::Submission;

const AFTER_THE_PARTS: [&str; 9] =
    ["spills", "copies", "registers", "hints", "refusals", "name in link", "from", "note", "duplicate"];
/// Excel's cells hold 32,767 characters.
const MOST_IN_A_CELL: usize = 32_000;

pub fn csv(parts: &[Part], all: &[Submission]) -> String {
    let own = ["name", "result"].into_iter().chain(parts.iter().map(|part| part.word()));
    let mut heading: Vec<String> = own.chain(AFTER_THE_PARTS).map(str::to_owned).collect();
    // Files share the columns whose titles they share.
    let mut columns = HashMap::new();
    let mut taken: HashSet<String> = heading.iter().cloned().collect();
    for (title, _) in all.iter().flat_map(|submission| &submission.others) {
        columns.entry(title).or_insert_with(|| {
            let mut title = title.clone();
            while !taken.insert(title.clone()) {
                title += " in file";
            }
            heading.push(title);
            heading.len() - 1
        });
    }

    let mut table = csv::Writer::from_writer(Vec::new());
    let mut write = |cells: &[String]| {
        table.write_record(cells.iter().map(|cell| inert(cell))).expect("rows are as long as the heading");
    };
    write(&heading);
    for (submission, duplicate) in all.iter().zip(duplicates::marks(all)) {
        let mut cells = row(parts, submission);
        cells.push(duplicate);
        cells.resize(heading.len(), String::new());
        for (title, cell) in &submission.others {
            cells[columns[title]].clone_from(cell);
        }
        write(&cells);
    }
    String::from_utf8(table.into_inner().expect("memory takes any record")).expect("the cells are text")
}

/// The cells from `name` to `note`.
fn row(parts: &[Part], submission: &Submission) -> Vec<String> {
    let (mut cells, mut notes) = (vec![submission.name.clone()], submission.notes.clone());
    if let Some(graded) = submission.graded() {
        let grade = &graded.grade;
        let result = match grade.standing {
            Standing::Passed => "passed",
            Standing::Failed => "failed",
            Standing::Changed => "changed",
        };
        cells.push(result.to_owned());
        cells.extend(grade.parts.iter().cloned());
        let score = grade.score.map(|score| [score.spills, score.copies, score.registers]);
        cells.extend(score.map(|score| score.map(|count| count.to_string())).unwrap_or_default());
        cells.extend([graded.hints.to_string(), graded.refusals.to_string(), graded.name.clone()]);
        if !graded.has_answers && grade.standing == Standing::Failed {
            notes.push("The link holds no answers.".to_owned());
        }
        notes.extend(grade.notes.iter().cloned());
    } else {
        cells.push("unreadable".to_owned());
        let before_from = AFTER_THE_PARTS.iter().take_while(|&&title| title != "from").count();
        cells.resize(cells.len() + parts.len() + before_from, String::new());
        if let Some(Err(error)) = submission.mark.as_deref() {
            notes.push(error.to_string());
        }
    }
    cells.extend([submission.place.clone(), notes.join(" ")]);
    cells
}

/// A spreadsheet runs a cell that begins like a formula, and may begin a cell at any tab or semicolon.
fn inert(cell: &str) -> String {
    let plain = |c: char| match c {
        ';' => ',',
        _ if c.is_control() => ' ',
        _ => c,
    };
    let text: String = cell.chars().take(MOST_IN_A_CELL).map(plain).collect();
    let text = text.trim();
    let guard = if text.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) { "'" } else { "" };
    format!("{guard}{text}")
}
