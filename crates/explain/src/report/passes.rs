//! The code after each pass, set against the code before it.

use imara_diff::{Algorithm, Diff, Hunk, InternedInput};
use regscope_backend::passes::history::Pass;
use regscope_core::pipeline::Compilation;
use regscope_ir::Lines;
use regscope_ir::text::Printer;
use regscope_view::report::{Change, PassLine, PassReport};

/// One for each of `compilation.source.passes`, of which the first is the program as it was read.
pub fn passes(compilation: &Compilation, source: &str) -> Vec<PassReport> {
    let source_lines = Lines::new(source);
    let mut before: Option<Vec<PassLine>> = None;
    let report = |pass: &Pass| {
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
    compilation.source.passes.iter().map(report).collect()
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
    use regscope_core::pipeline::{Request, compile_program};
    use regscope_ir::settings::Settings;

    use super::*;

    #[test]
    fn each_diff_leads_from_the_code_before_to_the_code_after() {
        let source = "#! unroll=on fold-constants=on cse=on naming=webs propagate-copies=on dead-code=on
            i = 0
            while i < 8 { out (x + i) * (x + i); i = i + 1 }";
        let request = Request { passes: true, ..Request::default() };
        let compilation =
            compile_program(source, &Settings::default().with("unroll-limit", 8), &request).unwrap();
        let passes = passes(&compilation, source);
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
