//! Makes one submission of each student's record, or of a student's own file.

use std::collections::HashSet;
use std::path::Path;

use regscope_ir::{Error, Result};

use super::heading::{self, is_address};
use super::layout::{Layout, link_column};
use super::links;
use super::marks::{Graded, Mark, Marker, attempt, is_unanswered};
use super::records::{self, Record};
use crate::case::unreadable;
use crate::diagnostics::warning;

/// How much of a text a note or a warning quotes.
const MOST_QUOTED: usize = 200;

#[derive(Default)]
pub struct Submission {
    /// The file and line, or the argument, that it comes from.
    pub place: String,
    pub name: String,
    pub address: Option<String>,
    /// `None` if it has no link.
    pub mark: Option<Mark>,
    pub notes: Vec<String>,
    /// The record's cells but the link's, each with its column's title.
    pub others: Vec<(String, String)>,
}

impl Submission {
    pub fn graded(&self) -> Option<&Graded> {
        self.mark.as_deref()?.as_ref().ok()
    }

    /// A text that is one student's as a whole.
    pub fn of_text(text: &str, name: String, place: String, marker: &mut Marker) -> Submission {
        let mut submission = Submission { place, name, ..Submission::default() };
        submission.choose(text, marker);
        submission
    }

    /// Takes the last attempt in `text`, or else the last link.
    pub fn choose(&mut self, text: &str, marker: &mut Marker) {
        let marks = marker.marks(text);
        let attempts: HashSet<u64> = marks.iter().filter_map(attempt).map(|graded| graded.digest).collect();
        if attempts.len() > 1 {
            self.notes.push(format!("Of {} different answers here, the last is graded.", attempts.len()));
        }
        let found: Vec<_> = links::find(text).into_iter().map(|link| link.fragment).zip(marks).collect();
        // A broken link is more likely the student's own than the one that was handed out.
        match found.iter().max_by_key(|(_, mark)| (attempt(mark).is_some(), !is_unanswered(mark))) {
            Some((chosen, mark)) => {
                // A page may show the start of a link as its label.
                if mark.is_ok()
                    && found.iter().any(|(other, mark)| mark.is_err() && !chosen.starts_with(other))
                {
                    self.notes.push("Another link here cannot be read.".to_owned());
                }
                self.mark = Some(mark.clone());
            }
            None if text.trim().is_empty() => self.notes.push("There is no link.".to_owned()),
            None => self.notes.push(format!("There is no Regscope link in {}.", quoted(text))),
        }
        if self.name.is_empty() {
            let in_link = self.graded().map(|graded| graded.name.clone());
            self.name = self.address.clone().or(in_link).unwrap_or_default();
        }
    }
}

pub struct Reading {
    /// The user's word on where the heading is; 0 is nowhere.
    pub heading_line: Option<usize>,
    pub is_one_of_several: bool,
}

pub fn of_file(path: &str, reading: &Reading, marker: &mut Marker) -> Result<Vec<Submission>> {
    let text = records::read_text(path)?;
    let extension = Path::new(path).extension().unwrap_or_default().to_ascii_lowercase();
    // Moodle and Canvas give out a page for each student.
    if text.trim().is_empty() || extension == "html" || extension == "htm" {
        return Ok(vec![Submission::of_text(&text, String::new(), path.to_owned(), marker)]);
    }
    let records = records::parse(&text, path)?;
    let link = link_column(&records, marker);
    refuse_merged(&records, link, path, marker)?;
    let has_link = |record: &&Record| link.is_some_and(|link| !links::find(record.cell(link)).is_empty());
    let handed_in: Vec<&Record> = records.iter().filter(has_link).collect();
    let lead = records.iter().take_while(|record| !is_surely_a_students(record, link, marker)).count();
    let heading = match reading.heading_line {
        Some(0) => None,
        Some(line) => Some(records.iter().position(|record| record.line == line).ok_or_else(|| {
            Error::new(format!("--heading {line}: no record of {path} starts on that line"))
        })?),
        None => heading::find(&records[..lead], &handed_in, link),
    };
    let is_unheaded = heading.or(reading.heading_line).is_none();
    let is_table = extension == "csv" || extension == "tsv" || path == "-";
    if is_unheaded && !is_table && is_a_letter(&records, reading) {
        let mut submission = Submission::of_text(&text, String::new(), path.to_owned(), marker);
        submission
            .notes
            .push("The file is read as one student's. If it is a list, give --heading 0.".to_owned());
        submission.others.push(("text".to_owned(), links::beside(&text)));
        return Ok(vec![submission]);
    }

    let body = &records[heading.map_or(0, |index| index + 1)..];
    let layout = Layout::new(link, heading.map(|index| &records[index]), body, &handed_in, marker);
    let mut all = Vec::new();
    for (index, record) in records.iter().enumerate() {
        let cause = match heading {
            Some(heading) if index < heading => "stands above the heading",
            // Files that were joined end to end repeat their heading.
            Some(heading) if record.cells == records[heading].cells => "is read as the heading",
            _ => {
                all.push(layout.submission(record, path, marker));
                continue;
            }
        };
        let cells = quoted(&record.filled().collect::<Vec<_>>().join(", "));
        warning(&format!("{path}:{}: {cells} {cause}, and gets no row", record.line));
    }
    match all.first_mut() {
        None => warning(&format!("{path} holds no submission")),
        Some(first) if is_unheaded && lead > 0 => {
            first.notes.push(format!("If this is a heading, give --heading {}.", records[0].line));
        }
        Some(_) => {}
    }
    Ok(all)
}

/// Two stray quotes make one cell of the students between them.
fn refuse_merged(records: &[Record], link: Option<usize>, path: &str, marker: &mut Marker) -> Result<()> {
    for record in records {
        if record.outside(link).any(|(_, cell)| cell.contains('\n') && marker.has_attempt(cell)) {
            let cause = format!(
                "a quote on line {} joins several lines that hold an answer, outside the link's column; \
                 remove the quote, or move the link to its column",
                record.line
            );
            return Err(unreadable(path, cause));
        }
    }
    Ok(())
}

/// A heading may be a question that quotes the exercise's link, but it holds no other link and no address.
fn is_surely_a_students(record: &Record, link: Option<usize>, marker: &mut Marker) -> bool {
    link.is_some_and(|link| is_only_a_link(record.cell(link)))
        || record.filled().any(|cell| is_address(cell) || !marker.marks(cell).iter().all(is_unanswered))
}

/// Several lines with one link among them. Words beside the link may be a name in a list,
/// so such a file is a student's own only if others come with it.
fn is_a_letter(records: &[Record], reading: &Reading) -> bool {
    let has_link = |record: &&Record| record.filled().any(|cell| !links::find(cell).is_empty());
    records.len() > 1
        && match records.iter().filter(has_link).collect::<Vec<_>>()[..] {
            [] => reading.is_one_of_several,
            [only] => reading.is_one_of_several || only.filled().all(is_only_a_link),
            _ => false,
        }
}

fn is_only_a_link(cell: &str) -> bool {
    !cell.is_empty() && links::beside(cell).is_empty()
}

fn quoted(text: &str) -> String {
    let start = text.trim().chars().take(MOST_QUOTED).map(|c| if c.is_control() { ' ' } else { c });
    format!("`{}`", start.collect::<String>())
}
