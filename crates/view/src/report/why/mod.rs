//! The sentences of the Why pane. They are made on demand, from the report alone.

mod code;
mod edges;
mod graph;
mod listing;
mod registers;
mod result;
mod spills;
mod values;
mod waves;

use regscope_ir::error::counted;
use regscope_ir::settings::Language;

use super::{CodeLine, Report, Subject};

/// Longer lists end in "and 12 more".
const MOST_MENTIONS: usize = 10;

#[derive(Debug, PartialEq)]
pub enum Phrase {
    Text(String),
    Strong(String),
    /// A word that can be selected.
    Mention(String, Subject),
}

#[derive(Debug, Default)]
pub struct Explanation {
    pub paragraphs: Vec<Vec<Phrase>>,
    /// The register file whose budget caused a spill that is explained.
    pub spilled_file: Option<usize>,
    /// Whether that spill would go if calls were plain uses.
    pub offers_plain_calls: bool,
    /// With a listing's result, what was not looked for.
    pub unchecked: Vec<String>,
}

impl std::fmt::Display for Explanation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        for paragraph in &self.paragraphs {
            for phrase in paragraph {
                match phrase {
                    Phrase::Text(text) | Phrase::Strong(text) => f.write_str(text)?,
                    Phrase::Mention(label, _) => write!(f, "[{label}]")?,
                }
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

impl Report {
    /// Explains `subject`, which must be in this report, or else the result as a whole. The result's first
    /// paragraph is one short line that can stand alone.
    pub fn why(&self, subject: Option<Subject>) -> Explanation {
        let mut writer = Writer { report: self, explanation: Explanation::default() };
        match subject {
            None => writer.result(),
            Some(Subject::Clique) => writer.about_clique(),
            Some(Subject::Hole) => writer.about_hole(),
            Some(subject) if self.is_graph() => writer.about_graph(subject),
            Some(Subject::Value(value)) => writer.about_value(value),
            Some(Subject::Register(register)) => writer.about_register(register),
            Some(Subject::Edge(a, b)) => writer.about_edge(a, b),
            Some(Subject::SourceLine(line)) => writer.about_rows(&self.rows_of_source_line(line)),
            Some(Subject::Row(row)) => writer.about_rows(&[row]),
            Some(Subject::CodeLine(line)) => writer.about_code_line(line),
            Some(Subject::Wait(wait)) => writer.about_wait(&self.waits[wait]),
            Some(Subject::Fault(fault)) => writer.about_fault(fault),
        }
        writer.explanation
    }

    /// How many waves fit, and how many registers must go to gain one. `None` on a target without occupancy.
    pub fn why_waves(&self) -> Option<Explanation> {
        let mut writer = Writer { report: self, explanation: Explanation::default() };
        writer.about_waves(self.occupancy.as_ref()?);
        Some(writer.explanation)
    }

    /// Whether it is of a dump from before allocation.
    pub fn is_unallocated(&self) -> bool {
        self.language == Language::Aco && self.registers.is_empty()
    }

    /// The verdict in a few words.
    pub fn verdict(&self) -> String {
        let word = if self.is_wrong() { "Wrong" } else { "Partial" };
        let sure = self.faults.iter().take_while(|fault| fault.is_doubt != self.is_wrong()).count();
        match &self.faults[..sure] {
            [] if self.is_unallocated() => "Read: no registers to check yet".to_owned(),
            [] if self.language.has_named_values() => "Checked: each register holds its value".to_owned(),
            [] if self.rules_off > 0 => format!("Checked, but with {} off", counted(self.rules_off, "rule")),
            [] if self.language.is_listing() => "Checked: no wait is missing".to_owned(),
            [] if self.is_graph() => "Checked: no neighbours share a register".to_owned(),
            [] if self.ran_nothing => "Checked: proved right, but not run".to_owned(),
            [] if self.has_outgrown => "Checked: proved right; the run stopped early".to_owned(),
            [] if self.language == Language::Intervals => {
                "Checked: no two that overlap share a register".to_owned()
            }
            [] if !self.finished => "Checked: same results up to the step limit".to_owned(),
            [] if self.has_hazards => "Checked: same results, no hazard".to_owned(),
            [] => "Checked: same results as the input".to_owned(),
            [_] => format!("{word}: {}", self.fault_title(0)),
            [_, rest @ ..] => format!("{word}: {}, and {} more", self.fault_title(0), rest.len()),
        }
    }
}

struct Writer<'a> {
    report: &'a Report,
    explanation: Explanation,
}

impl Writer<'_> {
    fn paragraph(&mut self) -> &mut Self {
        self.explanation.paragraphs.push(Vec::new());
        self
    }

    fn push(&mut self, phrase: Phrase) -> &mut Self {
        self.explanation.paragraphs.last_mut().expect("a paragraph is open").push(phrase);
        self
    }

    fn say(&mut self, text: impl Into<String>) -> &mut Self {
        self.push(Phrase::Text(text.into()))
    }

    fn strong(&mut self, text: impl Into<String>) -> &mut Self {
        self.push(Phrase::Strong(text.into()))
    }

    fn value(&mut self, value: usize) -> &mut Self {
        self.push(Phrase::Mention(self.report.values[value].name.clone(), Subject::Value(value)))
    }

    fn register(&mut self, register: usize) -> &mut Self {
        self.push(Phrase::Mention(self.report.registers[register].name.clone(), Subject::Register(register)))
    }

    fn row(&mut self, row: usize) -> &mut Self {
        self.push(Phrase::Mention(self.report.row_name(row), Subject::Row(row)))
    }

    /// A line of the final code, with its text, since a bare number could be taken for the source's.
    fn code_line(&mut self, line: usize) -> &mut Self {
        let CodeLine { number, text, .. } = &self.report.code[line];
        let label = number.map_or(text.clone(), |number| format!("{number}: {text}"));
        self.push(Phrase::Mention(label, Subject::CodeLine(line)))
    }

    /// "on line 3", "from line 3 to line 9", or across functions "from line 9 to line 3 (in f)"
    fn between(&mut self, [from, to]: [f32; 2]) -> &mut Self {
        let [first, last] = [from, to].map(|height| self.report.row_at(height));
        let report = self.report;
        let [start, end] = [first, last].map(|row| report.function_at(row));
        if report.rows[first].source_line == report.rows[last].source_line {
            self.say("on ").row(first)
        } else if start == end {
            self.say("from ").row(first).say(" to ").row(last)
        } else {
            self.say("from ").row(first).within(start).say(" to ").row(last).within(end)
        }
    }

    fn within(&mut self, function: Option<&str>) -> &mut Self {
        match function {
            Some(name) => self.say(format!(" (in {name})")),
            None => self,
        }
    }

    fn each(&mut self, items: &[usize], mut mention: impl FnMut(&mut Self, usize) -> &mut Self) -> &mut Self {
        for &item in items.iter().take(MOST_MENTIONS) {
            mention(self, item);
        }
        if items.len() > MOST_MENTIONS {
            self.say(format!(" and {} more", items.len() - MOST_MENTIONS));
        }
        self
    }
}
