//! Turns a [`Compilation`] into a [`Report`]. The steps are in `values`, `code` and `faults`.

use std::collections::BTreeSet;

use super::rows::Layout;
use super::values::Part;
use super::{File, Problem, Register, Report, figures};
use crate::compilation::Compilation;
use crate::pipeline::compile;
use crate::settings::Conflicts;
use crate::target::Reg;
use crate::{Settings, link};

/// Unrolling can put any number of operands on a line, and each word of it is looked up among them.
const MOST_ON_A_SOURCE_LINE: usize = 512;

pub struct Builder<'a> {
    pub compilation: &'a Compilation,
    pub report: Report,
    /// The register behind each of the report's, in rising order.
    registers: Vec<Reg>,
}

impl Report {
    /// Compiles, and describes the result or the refusal.
    pub fn of(source: &str, settings: &Settings) -> Result<Report, Problem> {
        let compilation = compile(source, settings).map_err(|error| Problem::new(error, source))?;
        Ok(Report::new(&compilation, source))
    }

    pub fn new(compilation: &Compilation, source: &str) -> Report {
        let Compilation { input, read, .. } = compilation;
        let Layout { as_typed, rows, slots } = Layout::of(compilation, source);
        let mut builder = Builder::new(
            compilation,
            Report {
                finished: compilation.finished(),
                warnings: compilation
                    .warnings
                    .iter()
                    .map(|warning| Problem::new(warning.clone(), source))
                    .collect(),
                figures: figures::figures(compilation),
                gain: figures::gain(&compilation.stats),
                tries: compilation.allocations[0].tries.clone(),
                fingerprint: link::fingerprint(&compilation.output),
                language: compilation.config.options.language,
                stage: read.stage,
                entry_point: read.entry_point.clone(),
                entry_points: read.entry_points.clone(),
                has_picture: compilation.has_picture(),
                as_typed,
                rows,
                edges: Some(Vec::new()),
                edges_are_overlaps: compilation.interference().conflicts == Conflicts::Overlap
                    && compilation.graph.is_none(),
                ..Report::default()
            },
        );
        if let Some(colored) = &compilation.graph {
            builder.add_graph(colored, source);
            return builder.finish();
        }
        let part = |index: usize| Part {
            index,
            input: &input.functions[index],
            output: &compilation.code.functions[index],
            flow: &compilation.flows[index],
            allocation: &compilation.allocations[index],
            slots: &slots[index],
        };
        let ids: Vec<_> = (0..input.functions.len()).map(|index| builder.add_function(part(index))).collect();
        let lines = builder.add_code(&ids, &slots);
        builder.add_faults(&lines);
        builder.finish()
    }
}

impl<'a> Builder<'a> {
    fn new(compilation: &'a Compilation, mut report: Report) -> Self {
        let Compilation { code, machine, stats, .. } = compilation;
        let mentioned = code.functions.iter().flat_map(|function| {
            let operands = function.body.iter().flat_map(|inst| inst.operands());
            operands.filter_map(|operand| function.vars[operand.var()?].register)
        });
        let colors =
            compilation.graph.iter().flat_map(|colored| colored.assignment.0.iter().flatten().copied());
        let registers = Vec::from_iter(mentioned.chain(colors).collect::<BTreeSet<_>>());
        report.registers.extend(registers.iter().map(|&reg| {
            let (file, number) = machine.target.locate(reg);
            Register { name: code.register_name(reg, &machine.target), file, number: number as usize }
        }));
        report.files.extend(stats.files.iter().enumerate().map(|(index, file)| File {
            noun: figures::register_noun(&machine.target, index).to_owned(),

            name: file.name.clone(),
            budget: file.budget as usize,
            used: file.registers as usize,
            peak: file.max_live as usize,
            peak_row: 0,
        }));
        Builder { compilation, report, registers }
    }

    pub fn register_id(&self, reg: Reg) -> Option<usize> {
        self.registers.binary_search(&reg).ok()
    }

    fn finish(self) -> Report {
        let Builder { compilation, mut report, .. } = self;
        for (index, file) in report.files.iter_mut().enumerate() {
            file.peak_row = report.rows.iter().position(|row| row.pressure(index) == file.peak).unwrap_or(0);
        }
        // By name, since passes renumber the variables. Inputs are the entry's first values.
        let entry = compilation.read.entry();
        let undeclared: BTreeSet<_> =
            compilation.undeclared_inputs.iter().map(|&var| entry.name_of(var)).collect();
        let inputs = report.values.iter().take(compilation.input.entry().params().len()).enumerate();
        report.undeclared_inputs = inputs
            .filter(|(_, value)| undeclared.contains(value.name.as_str()))
            .map(|(index, _)| index)
            .collect();
        for row in report.rows.iter().filter(|_| !report.as_typed) {
            let Some(line) = row.source_line else { continue };
            let lines = &mut report.source_operands;
            lines.resize_with(lines.len().max(line + 1), Vec::new);
            let room = MOST_ON_A_SOURCE_LINE - lines[line].len();
            lines[line].extend(row.operands.iter().take(room));
        }
        report.moves.sort_by_key(|edge| edge.values);
        report.moves.dedup_by_key(|edge| edge.values);
        report
    }
}
