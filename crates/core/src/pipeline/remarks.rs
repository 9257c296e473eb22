//! What stands beside a verdict: what is in doubt, what was not looked for, and the waits that could be weaker.

use regscope_backend::hazard::{WrittenWait, explain_waits};
use regscope_ir::settings::Language;
use regscope_ir::targets::{Rule, WaitStyle};
use regscope_ir::text::{mark_text, wait_text};
use regscope_ir::{Lines, Mark, Op};
use serde::{Deserialize, Serialize};

use super::{Compilation, Diagnostic};

/// A wait that is right, but waits for more than any register needs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Note {
    /// In the final code, from 1.
    pub line: u32,
    /// How much of the wait could go.
    pub kind: NoteKind,
    /// A whole sentence.
    pub message: String,
}

/// How much of a wait could go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum NoteKind {
    /// No register needs it.
    Needless,
    /// A higher count would do.
    TooStrict,
}

impl Compilation {
    /// Why the verdict is no more than `partial`: what may be a fault, and the lines that were not read.
    pub fn doubts(&self) -> Vec<Diagnostic> {
        let doubtful = self
            .findings
            .doubts
            .iter()
            .map(|doubt| Diagnostic { line: self.line_of(doubt), message: self.explain(doubt) });
        let mut doubts: Vec<_> = self.findings.on_other_chips.iter().cloned().chain(doubtful).collect();
        if let Some(facts) = self.source.listing.as_ref().filter(|facts| !facts.unread.is_empty()) {
            let lines = Lines::new(&self.code.output);
            doubts.extend(facts.unread.iter().map(|error| {
                let line = error.span.map(|span| lines.line(span));
                let place = line
                    .map_or("The text is not checked".to_owned(), |line| format!("Line {line} was not read"));
                Diagnostic { line, message: format!("{place}: {}.", error.message) }
            }));
        }
        doubts
    }

    /// The kinds of fault that were not looked for, as sentences.
    pub fn unchecked(&self) -> Vec<String> {
        let Some(facts) = &self.source.listing else {
            let sentence = "Which value a register holds is not checked, since the code has no source.";
            let of_assembly = "The stack's alignment, the range of immediates, and the upper halves of values \
                               where widths are mixed are not checked.";
            let is_assembly = self.code.is_as_written && self.config.options.language.own_target().is_some();
            let sentences = [self.code.is_own_source.then_some(sentence), is_assembly.then_some(of_assembly)];
            return sentences.into_iter().flatten().map(str::to_owned).collect();
        };
        let (config, mut sentences) = (&self.config, Vec::new());
        sentences.extend(
            self.rules_off()
                .map(|rule| format!("The rule `{}` is off, so its faults are not looked for.", rule.name)),
        );
        if !config.other_chips.is_empty() {
            let (own, others) = (&config.target.name, config.other_chips.join(", "));
            sentences.push(format!(
                "The text names no one chip. The figures are for {own}, and it was also checked for {others}."
            ));
        }
        sentences.extend(facts.unchecked.iter().cloned());
        sentences
    }

    /// The rules whose faults are not looked for. Only in assembly does a rule decide that.
    pub fn rules_off(&self) -> impl Iterator<Item = &Rule> {
        let is_assembly = self.source.listing.is_some() && !self.config.options.language.has_named_values();
        let rules = self.config.target.rules.iter().zip(&self.config.rules);
        rules.filter(move |(_, is_on)| is_assembly && !**is_on).map(|(rule, _)| rule)
    }

    /// What each wait of a function of the final code is for.
    pub fn written_waits(&self, function: usize) -> Vec<WrittenWait> {
        let starts_midway =
            self.source.listing.as_ref().is_some_and(|facts| facts.kernels[function].starts_midway);
        explain_waits(&self.code.program.functions[function], &self.machine.target, starts_midway)
    }

    /// For code that is judged as written. All of them can be followed at once.
    pub fn notes(&self) -> Vec<Note> {
        let functions = (0..self.code.program.functions.len())
            .filter(|_| self.code.is_as_written || self.source.listing.is_some());
        let of_function = |function| {
            self.written_waits(function).into_iter().filter_map(move |wait| self.note(function, &wait))
        };
        functions.flat_map(of_function).collect()
    }

    /// A wait in wrong code gets none, since mending changes what it is for.
    pub fn note(&self, function: usize, wait: &WrittenWait) -> Option<Note> {
        let (target, at, queue) = (&self.machine.target, wait.holder as usize, wait.queue);
        let is_counter = target.wait(queue).style == WaitStyle::Counter;
        // A count that rides on another instruction costs no line.
        let stands_alone = !is_counter || self.code.program.functions[function].body[at].op == Op::Wait;
        let is_wrong = || self.findings.faults.iter().any(|fault| fault.function == function);
        // ir3 does not print every register that an instruction reads.
        let shows_all = self.config.options.language != Language::Ir3;
        let could_be = wait.could_be(target).filter(|_| stands_alone && shows_all && !is_wrong())?;
        let (line, written) =
            (self.code.lines[function][at], mark_text(Mark::Wait { queue, count: wait.count }, target));
        let (kind, message) = match could_be {
            Some(count) => {
                let weaker = wait_text(queue, count, target, self.source.listing.is_some());
                (
                    NoteKind::TooStrict,
                    format!(
                        "Line {line}'s {written} waits for more than its registers need: `{weaker}` would do."
                    ),
                )
            }
            None if wait.causes.is_empty() => {
                (NoteKind::Needless, format!("Line {line}'s {written} waits for nothing."))
            }
            None => (NoteKind::Needless, format!("No register needs line {line}'s {written}.")),
        };
        Some(Note { line, kind, message })
    }
}
