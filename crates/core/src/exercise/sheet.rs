//! An exercise's questions and their answers, as plain data that can cross from a worker.

use cranelift_entity::SecondaryMap;
use serde::{Deserialize, Serialize};

use super::{Answers, Exercise, Goal, Part, Score, Table};
use crate::alloc::Question;
use crate::error::{Error, Lines, Result};
use crate::ir::{Op, Var};
use crate::settings::{Choice, Conflicts, Language, Options};
use crate::text::Printer;
use crate::{Compilation, Verdict};

/// Nobody would fill in a larger table.
const MOST_VALUES: usize = 40;
const MOST_ROWS: usize = 200;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sheet {
    pub parts: Vec<Part>,
    pub goal: Goal,
    /// The tables' rows and columns. Empty if the exercise has only decisions.
    pub rows: Vec<Row>,
    pub values: Vec<Value>,
    /// Two values, the lower first, and the row that makes them interfere.
    pub(super) edges: Vec<[usize; 3]>,
    pub(super) conflicts: Conflicts,
    pub(super) excepts_copies: bool,
    /// The first decision that the moves leave open.
    pub question: Option<Question>,
    /// Of the result, in which the allocator has made the decisions that are still open.
    pub score: Score,
    pub passes_judges: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Value {
    pub name: String,
    pub(super) function: usize,
    pub(super) file: usize,
    pub(super) is_register: bool,
}

/// An instruction, or a function's inputs. The lists index the sheet's values, or its rows.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Row {
    /// With the labels that lead to it.
    pub text: String,
    /// Its source line, with a letter if it shares that line.
    pub line: String,
    pub(super) function: usize,
    pub(super) is_inputs: bool,
    pub(super) is_copy: bool,
    pub(super) reads: Vec<usize>,
    pub(super) writes: Vec<usize>,
    pub(super) live_in: Vec<usize>,
    pub(super) live_out: Vec<usize>,
    pub(super) next: Vec<usize>,
}

impl Part {
    /// Refuses a part that cannot be set under these settings, for a program of this size.
    pub fn require(self, options: &Options, values: usize, rows: usize) -> Result<()> {
        let reason = match self {
            Part::Decisions if options.applies("moves") => return Ok(()),
            Part::Decisions => {
                format!("the `{}` allocator leaves no decisions to make", options.allocator.word())
            }
            _ if options.language == Language::Graph => {
                "a bare graph has no live sets, and its edges are given".into()
            }
            _ if values > MOST_VALUES || rows > MOST_ROWS => {
                format!("a table to fill in has at most {MOST_VALUES} values and {MOST_ROWS} instructions")
            }
            _ => return Ok(()),
        };
        Err(Error::new(reason))
    }
}

impl Sheet {
    /// `compilation` was asked for its question, under [`Exercise::playing`].
    pub fn new(compilation: &Compilation, source: &str, exercise: &Exercise) -> Result<Sheet> {
        let parts = exercise.parts();
        if parts.is_empty() {
            return Err(Error::new("this exercise has no parts"));
        }
        if compilation.is_own_source {
            return Err(Error::new("machine code is allocated already, so it makes no exercise"));
        }
        let (values, rows) = Exercise::extent(compilation);
        parts.iter().try_for_each(|part| part.require(&compilation.config.options, values, rows))?;
        let convention = compilation.interference();
        let mut sheet = Sheet {
            goal: exercise.goal,
            conflicts: convention.conflicts,
            excepts_copies: convention.move_exception && convention.conflicts == Conflicts::Definition,
            question: compilation.question.clone().filter(|_| parts.contains(&Part::Decisions)),
            score: Score::of(compilation),
            passes_judges: compilation.verdict() == Verdict::Ok,
            parts,
            ..Sheet::default()
        };
        if sheet.parts != [Part::Decisions] {
            let (printed, lines) =
                (Printer::lines(&compilation.input, &compilation.machine.target), Lines::new(source));
            for (index, function) in compilation.input.functions.iter().enumerate() {
                let mut texts = vec![""; function.body.len()];
                for line in printed.iter().filter(|line| line.function == index) {
                    line.inst.into_iter().for_each(|inst| texts[inst] = &line.text);
                }
                sheet.add_function(compilation, index, &texts, &lines)?;
            }
            sheet.letter_shared_lines();
        }
        Ok(sheet)
    }

    fn add_function(
        &mut self,
        compilation: &Compilation,
        index: usize,
        texts: &[&str],
        lines: &Lines,
    ) -> Result<()> {
        let Compilation { input, machine, .. } = compilation;
        let (function, flow) = (&input.functions[index], &compilation.flows[index]);
        let prefix = function.name.map_or(String::new(), |name| format!("{}.", input.symbols[name]));
        let mut ids: SecondaryMap<Var, Option<usize>> = SecondaryMap::new();
        for var in function.body.iter().flat_map(|inst| inst.def_vars().chain(inst.arg_vars())) {
            let info = &function.vars[var];
            ids[var].get_or_insert_with(|| {
                let (name, file) =
                    (format!("{prefix}{}", info.name), machine.file_of(machine.class_of(info)));
                self.values.push(Value { name, function: index, file, is_register: info.register.is_some() });
                self.values.len() - 1
            });
        }
        let list = |vars: &mut dyn Iterator<Item = Var>| vars.filter_map(|var| ids[var]).collect::<Vec<_>>();

        // A label has no row of its own, so it stands for the row after it.
        let has_row =
            |at: usize| function.body[at].op.is_instruction() || at == 0 && !function.params().is_empty();
        let mut row_at = vec![self.rows.len()];
        (0..function.body.len()).for_each(|at| row_at.push(row_at[at] + usize::from(has_row(at))));
        let (end, positions) = (row_at[function.body.len()], function.label_positions());
        let mut text = String::new();
        for (at, (before, after)) in
            flow.liveness.per_instruction(function, &flow.cfg).into_iter().enumerate()
        {
            let inst = &function.body[at];
            text = format!("{text} {}", texts[at]);
            if !has_row(at) {
                continue;
            }
            self.rows.push(Row {
                text: std::mem::take(&mut text).trim().to_owned(),
                line: (lines.line(inst.span) as usize - 1 + compilation.config.options.lines_from.number())
                    .to_string(),
                function: index,
                is_inputs: inst.op == Op::Params,
                is_copy: inst.as_copy().is_some(),
                reads: list(&mut inst.arg_vars()),
                writes: list(&mut inst.def_vars()),
                live_in: list(&mut before.into_iter()),
                live_out: list(&mut after.into_iter()),
                next: function
                    .successors(&positions, at)
                    .map(|at| row_at[at])
                    .filter(|&row| row < end)
                    .collect(),
            });
        }
        for edge in compilation.edges(index)? {
            if let (Some(a), Some(b)) = (ids[edge.a], ids[edge.b]) {
                self.edges.push([a.min(b), a.max(b), row_at[edge.inst as usize].min(end - 1)]);
            }
        }
        Ok(())
    }

    /// Reasons name rows by their lines, so no two may have the same.
    fn letter_shared_lines(&mut self) {
        let lines: Vec<String> = self.rows.iter().map(|row| row.line.clone()).collect();
        for (index, row) in self.rows.iter_mut().enumerate() {
            let sharing = |lines: &[String]| lines.iter().filter(|line| **line == row.line).count();
            if sharing(&lines) > 1 {
                let earlier = sharing(&lines[..index]);
                (0..=earlier / 26).for_each(|_| row.line.push(char::from(b'a' + (earlier % 26) as u8)));
            }
        }
    }

    /// Whether a part is complete and right. For decisions, the sheet must be of these answers.
    pub fn is_right(&self, part: Part, answers: &Answers) -> bool {
        match part {
            Part::Decisions => self.question.is_none(),
            _ => Table::new(self, part, answers).mistakes().is_empty(),
        }
    }

    /// The part that the student is at; `None` once all are finished.
    pub fn open_part(&self, answers: &Answers) -> Option<Part> {
        let is_finished = |part| {
            (part == Part::Decisions || answers.checked.contains(&part)) && self.is_right(part, answers)
        };
        self.parts.iter().copied().find(|&part| !is_finished(part))
    }
}
