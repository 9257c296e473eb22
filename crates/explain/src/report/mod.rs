//! Describes a result as a [`Report`]: a program in `values`, `code` and `faults`, and a bare graph in `graph`.

mod blocks;
mod code;
mod faults;
mod figures;
mod flow;
mod graph;
mod listing;
mod origin;
mod passes;
mod rows;
mod scene;
mod source;
#[cfg(test)]
mod tests;
mod values;

use regscope_core::pipeline::{Compilation, Compiled, Request, compile_with};
use regscope_core::stats::Stats;
use regscope_ir::order::{Order, SortedSet};
use regscope_ir::settings::{Config, Conflicts, Language, Settings};
use regscope_ir::targets::Target;
use regscope_ir::{Error, Function, Reg};
use regscope_judge::check::counterpart;
use regscope_view::link;
use regscope_view::report::{File, Problem, Register, Report};

pub use self::blocks::{block_names, blocks};
pub use self::figures::{budget_without_spills, compare_allocators};
pub(crate) use self::figures::{compile_fitting, outcome};
pub(crate) use self::graph::partly_colored;
pub(crate) use self::passes::hunks;
pub use self::passes::passes;
pub(crate) use self::rows::Layout;
pub(crate) use self::scene::Scene;
use self::values::Part;
pub(crate) use self::values::ValueIds;
use crate::small_graph::SmallGraph;

/// Unrolling can put any number of operands on a line, and each word of it is looked up among them.
const MOST_ON_A_SOURCE_LINE: usize = 512;

struct Builder<'a> {
    compilation: &'a Compilation,
    report: Report,
    /// The register behind each of the report's, in rising order.
    registers: Vec<Reg>,
    /// Whether the allocation is unfinished, so that a value which is nowhere is yet to be placed.
    is_under_way: bool,
}

/// Compiles, and describes the result or the refusal.
pub fn of_source(source: &str, settings: &Settings) -> Result<Report, Problem> {
    let compiled = compile_with(source, settings, &Request::default());
    Ok(of(&compiled.map_err(|error| Problem::new(error, source))?, source))
}

pub fn of(compiled: &Compiled, source: &str) -> Report {
    match compiled {
        Compiled::Program(compilation) => of_program(compilation, source),
        Compiled::Graph(coloring) => with_shape(graph::of_graph(coloring, source)),
    }
}

/// A listing's nodes are registers already.
fn with_shape(report: Report) -> Report {
    let shape =
        SmallGraph::of(&report).filter(|_| !report.language.is_listing()).and_then(|graph| graph.shape());
    Report { shape, ..report }
}

pub fn of_program(compilation: &Compilation, source: &str) -> Report {
    let (input, code) = (&compilation.source.input, &compilation.code.program);
    let Layout { as_typed, rows, bands } = Layout::of(compilation, source);
    let report = Report {
        finished: compilation.finished(),
        has_outgrown: compilation.outgrown().is_some(),
        warnings: problems(&compilation.warnings, &compilation.config, source),
        figures: figures::of_program(compilation),
        gain: figures::gain(compilation.stats()).filter(|_| compilation.source.listing.is_none()),
        occupancy: figures::occupancy(compilation.stats(), &compilation.machine.target),
        tries: compilation.code.allocations[0].tries.clone(),
        fingerprint: link::fingerprint(&compilation.code.output),
        output: compilation.code.output.clone(),
        input: compilation.input_text(),
        as_written: compilation.code.is_as_written,
        mended: compilation.mended(),
        unchecked: compilation.unchecked(),
        is_in_source: compilation.source.listing.is_some() && compilation.code.output == source,
        aliases: compilation.source.listing.as_ref().map(|facts| facts.aliases.clone()).unwrap_or_default(),
        rules_off: compilation.rules_off().count(),
        has_picture: compilation.has_picture(),
        as_typed,
        rows,
        ..about(compilation)
    };
    let mentioned = code.functions.iter().flat_map(|function| {
        let operands = function.body.iter().flat_map(|inst| inst.operands());
        operands.filter_map(|operand| function.vars[operand.var()?].register)
    });
    let named =
        input.functions.iter().flat_map(|function| function.vars.values().filter_map(|var| var.register));
    let named = named.filter(|_| {
        compilation.source.listing.is_none() || compilation.config.options.language == Language::Mir
    });
    let mut builder =
        Builder::new(compilation, report, SortedSet::from_iter(mentioned.chain(named)).into_vec());
    // Code that a user wrote may lack a function.
    let missing = Function::default();
    let part = |index: usize| Part {
        index,
        input: &input.functions[index],
        output: counterpart(code, input, index).map_or(&missing, |own| &code.functions[own]),
        flow: &compilation.source.flows[index],
        allocation: &compilation.code.allocations[index],
        bands: &bands[index],
    };
    let ids: Vec<_> = (0..input.functions.len()).map(|index| builder.add_function(part(index))).collect();
    builder.add_source_lines(&ids, source);
    let lines = match compilation.source.listing {
        Some(_) => builder.add_listing(&ids, &bands),
        None => builder.add_code(&ids, &bands),
    };
    builder.add_faults(&lines);
    with_shape(builder.finish())
}

/// What holds of a compilation before anything is allocated.
fn about(compilation: &Compilation) -> Report {
    let (read, config) = (&compilation.source.read, &compilation.config);
    Report {
        language: config.options.language,
        stage: read.stage,
        entry_point: read.entry_point.clone(),
        entry_points: read.entry_points.clone(),
        first_line: config.options.lines_from.number(),
        callee_saved: compilation
            .machine
            .convention()
            .callee_saved
            .iter()
            .filter(|&&reg| compilation.machine.in_budget(reg))
            .count(),
        has_hazards: compilation.machine.target.has_hazards(),
        owner_names: compilation.source.input.owner_names.clone(),
        edges: Some(Vec::new()),
        edges_are_overlaps: compilation.interference().conflicts == Conflicts::Overlap,
        ..Report::default()
    }
}

fn problems(warnings: &[Error], config: &Config, source: &str) -> Vec<Problem> {
    let lines_from = config.options.lines_from;
    warnings.iter().map(|warning| Problem { lines_from, ..Problem::new(warning.clone(), source) }).collect()
}

/// Lists the register files, and those of their `registers` that the panes show.
fn add_registers(
    report: &mut Report,
    target: &Target,
    stats: &Stats,
    registers: &[Reg],
    name: &dyn Fn(Reg) -> String,
) {
    report.registers.extend(registers.iter().map(|&reg| {
        let (file, number) = target.locate(reg);
        Register { name: name(reg), file, number: number as usize }
    }));
    report.files.extend(stats.files.iter().enumerate().map(|(index, file)| File {
        noun: figures::register_noun(target, index).to_owned(),
        is_counted: target.files[index].is_counted(),
        name: file.name.clone(),
        budget: file.budget as usize,
        used: file.registers as usize,
        peak: file.max_live as usize,
        peak_row: 0,
    }));
}

impl<'a> Builder<'a> {
    fn new(compilation: &'a Compilation, mut report: Report, registers: Vec<Reg>) -> Self {
        let name = |reg| compilation.register_name(reg);
        add_registers(&mut report, &compilation.machine.target, compilation.stats(), &registers, &name);
        Builder { compilation, report, registers, is_under_way: compilation.source.listing.is_some() }
    }

    fn register_id(&self, reg: Reg) -> Option<usize> {
        self.registers.binary_search(&reg).ok()
    }

    fn finish(self) -> Report {
        let Builder { compilation, mut report, .. } = self;
        for (index, file) in report.files.iter_mut().enumerate() {
            file.peak_row = report.rows.iter().position(|row| row.pressure(index) == file.peak).unwrap_or(0);
        }
        // By name, since passes renumber the variables. Inputs are the entry's first values.
        let entry = compilation.source.read.entry();
        let undeclared: SortedSet<_> =
            compilation.source.undeclared_inputs.iter().map(|&var| entry.name_of(var)).collect();
        let inputs = report.values.iter().take(compilation.source.input.entry().params().len()).enumerate();
        report.undeclared_inputs = inputs
            .filter(|(_, value)| undeclared.contains(&value.name.as_str()))
            .map(|(index, _)| index)
            .collect();
        for row in report.rows.iter().filter(|_| !report.as_typed) {
            let Some(line) = row.source_line else { continue };
            let lines = &mut report.source_operands;
            lines.resize_with(lines.len().max(line + 1), Vec::new);
            let room = MOST_ON_A_SOURCE_LINE - lines[line].len();
            lines[line].extend(row.operands.iter().take(room));
        }
        report.moves.order_by(|edge| edge.values);
        report.moves.dedup_by_key(|edge| edge.values);
        report
    }
}
