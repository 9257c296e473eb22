//! `regscope grade`: finds a class's links in what was handed in, and tabulates their grades as CSV.

use std::path::Path;

use clap::Args;
use regscope_core::Result;
use regscope_core::exercise::{Grader, Standing};
use regscope_core::link::{Link, is_link};
use regscope_core::settings::Choice;
use regscope_shader::compile_with;

use crate::args::SettingFlags;
use crate::case::{self, Case};
use crate::output::{Status, print};
use crate::progress;

/// A file's first line is a heading if it has one of these and no link.
const HEADINGS: [&str; 6] = ["name", "link", "url", "timestamp", "email", "answer"];
const MOST_IN_A_CELL: usize = 1000;

#[derive(Args)]
pub struct GradeArgs {
    /// The exercise's link, or a file that holds it
    exercise: String,
    /// Students' links, or files with one on each line, perhaps beside a name; `-` is standard input
    #[arg(required = true)]
    answers: Vec<String>,
}

struct Submission {
    /// The file and line, or the argument, that it comes from.
    place: String,
    /// What stands beside the link.
    label: String,
    url: String,
}

impl GradeArgs {
    pub fn run(&self) -> Result<Status> {
        Case::load(&self.exercise, None, &SettingFlags::default())?.with(|case| {
            print(&self.table(&Grader::new(&case.contents, compile_with)?)?)?;
            Ok(Status::Right)
        })
    }

    fn table(&self, grader: &Grader) -> Result<String> {
        let mut heading = vec!["name", "result"];
        heading.extend(grader.sheet.parts.iter().map(|part| part.word()));
        heading.extend([
            "spills",
            "copies",
            "registers",
            "hints",
            "refusals",
            "name in link",
            "from",
            "note",
        ]);

        let mut table = csv::Writer::from_writer(Vec::new());
        table.write_record(&heading).expect("memory takes any record");
        let submissions = self.submissions()?;
        let count = submissions.len();
        for (submission, number) in submissions.into_iter().zip(1..) {
            progress::show(format!("Grading link {number} of {count}"));
            let cells = row(grader, submission);
            table
                .write_record(cells.iter().map(|cell| inert(cell)))
                .expect("rows are as long as the heading");
        }
        Ok(String::from_utf8(table.into_inner().expect("memory takes any record"))
            .expect("the cells are text"))
    }

    fn submissions(&self) -> Result<Vec<Submission>> {
        let mut all = Vec::new();
        for (argument, number) in self.answers.iter().zip(1..) {
            let is_url = argument.contains('#') || argument.contains("://") || is_link(argument);
            if is_url && !Path::new(argument).exists() {
                all.extend(on_line(argument, format!("argument {number}")));
                continue;
            }
            let text = case::read(argument)?.replace("\r\n", "\n");
            for (line, number) in text.split(['\n', '\r']).zip(1..) {
                let found = on_line(line, format!("{argument}:{number}"));
                let lower = line.to_lowercase();
                let is_heading = number == 1
                    && !line.contains('#')
                    && lower.split(|c: char| !c.is_alphabetic()).any(|word| HEADINGS.contains(&word));
                all.extend(found.into_iter().filter(|_| !is_heading));
            }
        }
        Ok(all)
    }
}

/// A submission for each link on a line, or one without a link if the line has only other text.
fn on_line(line: &str, place: String) -> Vec<Submission> {
    let delimiter =
        [b'\t', b',', b';'].into_iter().find(|byte| line.as_bytes().contains(byte)).unwrap_or(b',');
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).delimiter(delimiter).from_reader(line.as_bytes());
    let record = reader.records().next().and_then(|record| record.ok()).unwrap_or_default();
    let words = record.iter().flat_map(|field| field.split(|c: char| c.is_whitespace() || c == ';'));
    let (mut urls, label): (Vec<&str>, Vec<&str>) = words
        .filter(|word| !word.is_empty())
        .partition(|word| is_link(word) && (word.contains('#') || word.starts_with("v1.")));
    if urls.is_empty() && !label.is_empty() {
        urls.push("");
    }
    let label: String = label.join(" ").trim_end_matches(':').chars().take(MOST_IN_A_CELL).collect();
    urls.into_iter()
        .map(|url| Submission { place: place.clone(), label: label.clone(), url: url.to_owned() })
        .collect()
}

fn row(grader: &Grader, Submission { place, label, url }: Submission) -> Vec<String> {
    let link = match Link::decode(&url) {
        Ok(link) => link,
        Err(error) => {
            let mut cells = vec![label, "unreadable".to_owned()];
            cells.resize(2 + grader.sheet.parts.len() + 6, String::new());
            cells.extend([place, error.to_string()]);
            return cells;
        }
    };
    let (grade, answers) = (grader.grade(&link), link.answers.unwrap_or_default());
    let result = match grade.standing {
        Standing::Passed => "passed",
        Standing::Failed => "failed",
        Standing::Changed => "changed",
    };
    let mut cells = vec![if label.is_empty() { answers.name.clone() } else { label }, result.to_owned()];
    cells.extend(grade.parts);
    let score =
        grade.score.map(|score| [score.spills, score.copies, score.registers].map(|count| count.to_string()));
    cells.extend(score.unwrap_or_default());
    cells.extend([
        answers.hints.to_string(),
        answers.refusals.to_string(),
        answers.name,
        place,
        grade.notes.join(" "),
    ]);
    cells
}

/// A spreadsheet runs a cell that begins like a formula, and may begin a cell at any tab or semicolon.
fn inert(cell: &str) -> String {
    let plain = |c: char| {
        if c == ';' {
            ','
        } else if c.is_control() {
            ' '
        } else {
            c
        }
    };
    let text: String = cell.chars().take(MOST_IN_A_CELL).map(plain).collect();
    let text = text.trim();
    let guard = if text.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) { "'" } else { "" };
    format!("{guard}{text}")
}
