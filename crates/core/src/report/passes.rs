//! The code after each pass, set against the code before it.

use imara_diff::{Algorithm, Diff, Hunk, InternedInput};
use serde::{Deserialize, Serialize};

use crate::Lines;
use crate::compilation::Compilation;
use crate::text::Printer;

#[derive(Debug, Serialize, Deserialize)]
pub struct PassReport {
    pub name: String,
    pub instructions: u32,
    pub peak_pressure: u32,
    /// Its code, with the lines that it removed where they stood.
    pub lines: Vec<PassLine>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PassLine {
    pub text: String,
    pub source_line: Option<usize>,
    pub change: Change,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Change {
    Kept,
    Added,
    Removed,
}

impl PassReport {
    /// One for each of `compilation.passes`, of which the first is the program as it was read.
    pub fn all(compilation: &Compilation, source: &str) -> Vec<PassReport> {
        let source_lines = Lines::new(source);
        let mut before: Option<Vec<PassLine>> = None;
        let report = |pass: &crate::history::Pass| {
            let mut after = Vec::new();
            Printer::each_line(&pass.program, &compilation.machine.target, |line| {
                let span = line.inst.map(|inst| pass.program.functions[line.function].body[inst].span);
                let source_line = span.map(|span| source_lines.line(span) as usize - 1);
                after.push(PassLine { text: line.text.clone(), source_line, change: Change::Kept });
            });
            let lines = before.as_ref().map_or_else(|| after.clone(), |before| merged(before, &after));
            before = Some(after);
            let (instructions, peak_pressure) = (pass.instructions, pass.peak_pressure);
            PassReport { name: pass.name.to_owned(), instructions, peak_pressure, lines }
        };
        compilation.passes.iter().map(report).collect()
    }
}

/// The runs of lines in which two texts differ.
pub(crate) fn hunks(before: &[&str], after: &[&str]) -> Vec<Hunk> {
    let mut input = InternedInput::default();
    input.update_before(before.iter().copied());
    input.update_after(after.iter().copied());
    Diff::compute(Algorithm::Myers, &input).hunks().collect()
}

fn merged(before: &[PassLine], after: &[PassLine]) -> Vec<PassLine> {
    let [old, new] =
        [before, after].map(|lines| lines.iter().map(|line| line.text.as_str()).collect::<Vec<_>>());
    let (mut lines, mut done) = (Vec::new(), 0);
    for hunk in hunks(&old, &new) {
        lines.extend_from_slice(&after[done..hunk.after.start as usize]);
        done = hunk.after.end as usize;
        for (side, range, change) in
            [(before, hunk.before, Change::Removed), (after, hunk.after, Change::Added)]
        {
            lines.extend(range.map(|index| PassLine { change, ..side[index as usize].clone() }));
        }
    }
    lines.extend_from_slice(&after[done..]);
    lines
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Request, Settings, compile_with};

    #[test]
    fn each_diff_leads_from_the_code_before_to_the_code_after() {
        let source = "#! unroll=on fold-constants=on cse=on naming=webs propagate-copies=on dead-code=on
            i = 0
            while i < 8 { out (x + i) * (x + i); i = i + 1 }";
        let request = Request { passes: true, ..Request::default() };
        let compilation =
            compile_with(source, &Settings::default().with("unroll-limit", 8), &request).unwrap();
        let passes = PassReport::all(&compilation, source);
        let without = |pass: &PassReport, change| {
            let lines = pass.lines.iter().filter(|line| line.change != change);
            lines.map(|line| line.text.clone()).collect::<Vec<_>>()
        };
        assert!(passes.len() > 2);
        for pair in passes.windows(2) {
            assert_eq!(without(&pair[0], Change::Removed), without(&pair[1], Change::Added));
            assert!(pair[1].lines.iter().any(|line| line.change != Change::Kept));
        }
    }
}
