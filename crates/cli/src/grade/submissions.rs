//! Makes one submission of each student's record: finds the link's column, the heading and the name.

use std::collections::{BTreeMap, HashSet};

use regscope_core::{Error, Result};

use super::heading::{self, is_address, is_time};
use super::links;
use super::marks::{Graded, Mark, Marker};
use super::records::{self, Record};
use crate::diagnostics::warning;

/// How much of a cell without a link a note quotes.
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
        submission.choose(marker.marks(text), "");
        submission
    }

    /// Takes the last attempt among `marks`, or else the last link. `cell` is where it should have been.
    fn choose(&mut self, marks: Vec<Mark>, cell: &str) {
        let attempts: HashSet<u64> = marks.iter().filter_map(attempt).map(|graded| graded.digest).collect();
        if attempts.len() > 1 {
            self.notes.push(format!("Of {} different answers here, the last is graded.", attempts.len()));
        }
        // A broken link is more likely the student's own than the one that was handed out.
        self.mark = marks.into_iter().max_by_key(|mark| (attempt(mark).is_some(), !is_unanswered(mark)));
        if self.mark.is_none() {
            let quoted: String = cell.chars().take(MOST_QUOTED).collect();
            self.notes.push(match cell {
                "" => "There is no link.".to_owned(),
                _ => format!("There is no Regscope link in `{quoted}`."),
            });
        }
        if self.name.is_empty() {
            let in_link = self.graded().map(|graded| graded.name.clone());
            self.name = self.address.clone().or(in_link).unwrap_or_default();
        }
    }
}

/// What a file's columns hold.
struct Layout<'a> {
    link: Option<usize>,
    heading: Option<&'a Record>,
    /// How many cells a record should have.
    width: usize,
    titles: Vec<String>,
    names: Vec<Vec<usize>>,
}

/// `heading_line` is the user's word on where the heading is; 0 is nowhere.
pub fn of_file(path: &str, heading_line: Option<usize>, marker: &mut Marker) -> Result<Vec<Submission>> {
    let text = records::read_text(path)?;
    // Moodle and Canvas give out a page for each student.
    let is_page = path.ends_with(".html") || path.ends_with(".htm");
    if text.trim().is_empty() || is_page && !has_several_answers(&marker.marks(&text)) {
        return Ok(vec![Submission::of_text(&text, String::new(), path.to_owned(), marker)]);
    }
    let records = records::parse(&text, path)?;
    let link = link_column(&records, marker);
    let has_link = |record: &&Record| link.is_some_and(|link| !links::find(record.cell(link)).is_empty());
    let handed_in: Vec<&Record> = records.iter().filter(has_link).collect();
    let heading = match heading_line {
        Some(0) => None,
        Some(line) => Some(records.iter().position(|record| record.line == line).ok_or_else(|| {
            Error::new(format!("--heading {line}: no record of {path} starts on that line"))
        })?),
        None => {
            let lead = records.iter().take_while(|record| !is_surely_a_students(record, marker)).count();
            heading::find(&records[..lead], &handed_in, link)
        }
    };
    if let Some(index @ 1..) = heading {
        warning(&format!(
            "{path}: what stands above the heading on line {} is left out",
            records[index].line
        ));
    }
    let body = &records[heading.map_or(0, |index| index + 1)..];
    let layout = Layout::new(link, heading.map(|index| &records[index]), body, &handed_in);
    // Files that were joined end to end repeat their heading.
    let body =
        body.iter().filter(|record| layout.heading.is_none_or(|heading| heading.cells != record.cells));
    let mut all: Vec<_> = body.map(|record| layout.submission(record, path, marker)).collect();
    match all.first_mut() {
        None => warning(&format!("{path} holds no submission")),
        Some(first) if heading.or(heading_line).is_none() && !is_surely_a_students(&records[0], marker) => {
            if first.mark.is_none() {
                first.notes.push(format!("If this is a heading, give --heading {}.", records[0].line));
            }
        }
        Some(_) => {}
    }
    Ok(all)
}

impl<'a> Layout<'a> {
    fn new(link: Option<usize>, heading: Option<&'a Record>, body: &[Record], handed_in: &[&Record]) -> Self {
        let cells = heading.map_or(&[][..], |heading| &heading.cells);
        let widest = body.iter().map(|record| record.cells.len()).max().unwrap_or(0);
        let mut taken = HashSet::new();
        let title = |column: usize| {
            let given = cells.get(column).filter(|cell| !cell.is_empty());
            let title = given.cloned().unwrap_or_else(|| format!("column {}", column + 1));
            if taken.insert(title.clone()) { title } else { format!("{title} (column {})", column + 1) }
        };
        let mut names = heading::name_columns(cells);
        names.retain(|columns| link.is_none_or(|link| !columns.contains(&link)));
        let width = heading.or(handed_in.first().copied()).map_or(0, |record| record.cells.len());
        Layout { link, heading, width, titles: (0..widest).map(title).collect(), names }
    }

    fn submission(&self, record: &Record, path: &str, marker: &mut Marker) -> Submission {
        let own_cell = self.link.map_or("", |link| record.cell(link));
        let others = || record.cells.iter().enumerate().filter(|&(column, _)| Some(column) != self.link);
        let mut marks = marker.marks(own_cell);
        if marks.iter().all(is_unanswered) {
            // It may be in the wrong field. Any other link there answers another question, unless the cells have slipped.
            let has_slipped = record.cells.len() != self.width;
            let astray = others().flat_map(|(_, cell)| marker.marks(cell));
            marks.extend(astray.filter(|mark| has_slipped || attempt(mark).is_some()));
        }
        let mut submission = Submission {
            place: format!("{path}:{}", record.line),
            name: self.name(record),
            address: record.filled().find(|cell| is_address(cell)).map(str::to_owned),
            others: others().map(|(column, cell)| (self.titles[column].clone(), cell.clone())).collect(),
            ..Submission::default()
        };
        submission.choose(marks, own_cell);
        submission
    }

    fn name(&self, record: &Record) -> String {
        let words_in = |columns: &[usize]| {
            let texts = columns.iter().map(|&column| links::beside(record.cell(column)));
            let words = texts.filter(|text| !text.is_empty() && !is_address(text) && !is_time(text));
            words.collect::<Vec<_>>().join(" ")
        };
        let all: Vec<usize> = (0..record.cells.len()).collect();
        let has_link = self.link.is_some_and(|link| !links::find(record.cell(link)).is_empty());
        // In a list the name shares the link's cell, and a comma outside quotes spreads it over two.
        let is_listed = all.len() == 1 || self.heading.is_none() && has_link;
        if is_listed || all.len() > self.width && !has_link {
            return words_in(&all);
        }
        if !self.names.is_empty() {
            let mut names = self.names.iter().map(|columns| words_in(columns));
            return names.find(|name| !name.is_empty()).unwrap_or_default();
        }
        let is_free = |&column: &usize| Some(column) != self.link && !is_time(record.cell(column));
        let free: Vec<usize> = all.into_iter().filter(is_free).collect();
        // Under a heading that names no name, several columns may hold anything.
        if self.heading.is_some() && free.len() > 1 { String::new() } else { words_in(&free) }
    }
}

/// The one with the most attempts at this exercise, or else with the most links: a form may ask for several.
fn link_column(records: &[Record], marker: &mut Marker) -> Option<usize> {
    let mut counts: BTreeMap<usize, (usize, usize)> = BTreeMap::new();
    for (column, cell) in records.iter().flat_map(|record| record.cells.iter().enumerate()) {
        let marks = marker.marks(cell);
        if !marks.is_empty() {
            let (attempts, links) = counts.entry(column).or_default();
            *attempts += usize::from(marks.iter().any(|mark| attempt(mark).is_some()));
            *links += 1;
        }
    }
    // Of equals the first, since a stray delimiter moves a link to the right.
    counts.into_iter().rev().max_by_key(|&(_, counts)| counts).map(|(column, _)| column)
}

/// A heading may be a question that quotes the exercise's link, but it holds no other link and no address.
fn is_surely_a_students(record: &Record, marker: &mut Marker) -> bool {
    record.filled().any(|cell| is_address(cell) || !marker.marks(cell).iter().all(is_unanswered))
}

fn has_several_answers(marks: &[Mark]) -> bool {
    let mut digests = marks.iter().filter_map(attempt).map(|graded| graded.digest);
    digests.next().is_some_and(|first| digests.any(|other| other != first))
}

fn attempt(mark: &Mark) -> Option<&Graded> {
    mark.as_ref().as_ref().ok().filter(|graded| graded.is_attempt())
}

fn is_unanswered(mark: &Mark) -> bool {
    mark.as_ref().as_ref().is_ok_and(|graded| !graded.has_answers)
}
