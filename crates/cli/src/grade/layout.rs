//! Finds what a file's columns hold, and reads a student's record by that.

use std::collections::{BTreeMap, HashSet};

use regscope_explain::exercise::Standing;

use super::heading::{self, is_address, is_time};
use super::links;
use super::marks::{Marker, attempt, is_unanswered};
use super::records::Record;
use super::submissions::Submission;

pub struct Layout<'a> {
    link: Option<usize>,
    /// Whether another column holds answers too, so that `link` is a guess.
    has_rival: bool,
    heading: Option<&'a Record>,
    /// How many cells a record should have.
    width: usize,
    titles: Vec<String>,
    names: Vec<Vec<usize>>,
    addresses: Vec<usize>,
}

/// The one with the most attempts at this exercise, or else with the most links: a form may ask for several.
pub fn link_column(records: &[Record], marker: &mut Marker) -> Option<usize> {
    let mut counts: BTreeMap<usize, [usize; 3]> = BTreeMap::new();
    for (column, cell) in records.iter().flat_map(|record| record.cells.iter().enumerate()) {
        let marks = marker.marks(cell);
        if !marks.is_empty() {
            let [attempts, broken, links] = counts.entry(column).or_default();
            if marks.iter().any(|mark| attempt(mark).is_some()) {
                *attempts += 1;
            } else if marks.iter().any(|mark| mark.is_err()) {
                *broken += 1;
            }
            *links += 1;
        }
    }
    // A broken link among attempts was one too.
    let rank = |[attempts, broken, links]: [usize; 3]| (attempts > 0, attempts + broken, links);
    // Of equals the first, since a stray delimiter moves a link to the right.
    counts.into_iter().rev().max_by_key(|&(_, counts)| rank(counts)).map(|(column, _)| column)
}

impl<'a> Layout<'a> {
    pub fn new(
        link: Option<usize>,
        heading: Option<&'a Record>,
        body: &[Record],
        handed_in: &[&Record],
        marker: &mut Marker,
    ) -> Self {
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
        let in_place = body.iter().filter(|record| record.cells.len() <= width);
        let has_rival =
            in_place.flat_map(|record| record.outside(link)).any(|(_, cell)| marker.has_attempt(cell));
        let (titles, addresses) = ((0..widest).map(title).collect(), heading::address_columns(cells));
        Layout { link, has_rival, heading, width, titles, names, addresses }
    }

    pub fn submission(&self, record: &Record, path: &str, marker: &mut Marker) -> Submission {
        let column = self.graded_column(record, marker);
        let mut addresses = self.addresses.iter().map(|&column| record.cell(column));
        let kept =
            record.outside(self.link).map(|(column, cell)| (self.titles[column].clone(), cell.to_owned()));
        let mut submission = Submission {
            place: format!("{path}:{}", record.line),
            name: self.name(record),
            address: addresses.find(|cell| is_address(cell)).map(str::to_owned),
            others: kept.collect(),
            ..Submission::default()
        };
        if submission.name.is_empty() && submission.address.is_none() {
            submission.name = self.lone_address(record).unwrap_or_default().to_owned();
        }
        submission.choose(column.map_or("", |column| record.cell(column)), marker);
        if let Some(column) = column
            && submission.mark.is_some()
            && (self.has_rival || Some(column) != self.link)
        {
            submission.notes.push(format!("The link in `{}` is graded.", self.titles[column]));
        }
        let digest = submission.graded().map(|graded| graded.digest);
        for (other, cell) in record.outside(column) {
            let marks = marker.marks(cell);
            if let Some(graded) =
                marks.iter().filter_map(attempt).rfind(|graded| Some(graded.digest) != digest)
            {
                let result = if graded.grade.standing == Standing::Passed { "passes" } else { "fails" };
                submission
                    .notes
                    .push(format!("`{}` holds another answer, which {result}.", self.titles[other]));
            }
        }
        submission
    }

    /// The link's own, unless it has no answer and another has.
    fn graded_column(&self, record: &Record, marker: &mut Marker) -> Option<usize> {
        if !marker.marks(record.cell(self.link?)).iter().all(is_unanswered) {
            return self.link;
        }
        let mut astray = record.outside(self.link).filter(|(_, cell)| marker.has_attempt(cell)).last();
        // Any other link there answers another question, unless the cells have slipped.
        if astray.is_none() && record.cells.len() != self.width {
            astray = record.outside(self.link).filter(|(_, cell)| !links::find(cell).is_empty()).last();
        }
        astray.map(|(column, _)| column).or(self.link)
    }

    /// Under a title that is not known, an address is the student's only if nothing else could be.
    fn lone_address<'r>(&self, record: &'r Record) -> Option<&'r str> {
        let free: Vec<&str> =
            record.outside(self.link).map(|(_, cell)| cell).filter(|cell| !is_time(cell)).collect();
        free.iter().copied().find(|cell| is_address(cell) && (self.heading.is_none() || free.len() == 1))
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
