//! The way of a program, from source text to judged machine code.

mod code;
mod graph;
mod read;

use regscope_backend::analysis::Flow;
use regscope_backend::passes;
use regscope_backend::passes::history::History;
use regscope_ir::settings::{Config, Language, Settings};
use regscope_ir::{Function, Lines, Program, Result, limits, text, tree};
use regscope_judge::sim::{self, World};
use regscope_readers::{configure, tgsi};

use self::code::Job;
pub use self::graph::Colored;
use crate::compilation::Compilation;
use crate::stats::Stats;

/// What to do beyond the defaults of [`compile`].
#[derive(Clone, Debug, Default)]
pub struct Request<'a> {
    /// Names of inputs and uniforms, with values as the user typed them.
    pub inputs: &'a [(String, String)],
    /// The simulator's step limit. By default it is small, for a quick answer.
    pub steps: Option<u64>,
    /// Code to judge as written, instead of allocating the source; for a graph, an assignment.
    pub allocated: Option<&'a str>,
    /// Whether a source that is machine code gets the waits that it lacks. The code and the verdict are
    /// then the mended code's, and otherwise those of what was written.
    pub mend: bool,
    /// Whether to record the events of the allocator and of the wait inserter.
    pub trace: bool,
    /// Whether to find the first decision that the `moves` setting leaves open. It implies `trace`.
    pub ask: bool,
    /// Whether to keep the code after each pass.
    pub passes: bool,
    /// The source as a front end outside this crate has read it, from the entry point that is set.
    pub read: Option<&'a tree::Program>,
}

/// Compiles, checks and simulates. An error is a refusal; wrong code is a [`Compilation`] with faults.
pub fn compile(source: &str, settings: &Settings) -> Result<Compilation> {
    compile_with(source, settings, &Request::default())
}

pub fn compile_with(source: &str, settings: &Settings, request: &Request) -> Result<Compilation> {
    limits::check_size(source)?;
    let config = match request.allocated {
        Some(code) => {
            limits::check_size(code).map_err(|error| error.in_allocated_code(code))?;
            configure(source, &settings.with_machine_of(code, source)?)?
        }
        None => configure(source, settings)?,
    };
    if request.read.is_none() && config.options.language == Language::Graph {
        return graph::compile(source, config, request);
    }
    let tree = match (request.read, config.options.language) {
        (Some(tree), _) => tree.clone(),
        (None, Language::Ir) => read::ir(source, &config)?,
        (None, Language::Tgsi) => tgsi::read_entry(source, config.options.stage, config.entry.as_deref())?,
        (None, _) => read::shader(source, &config)?,
    };
    compile_tree(source, tree, config, request)
}

fn compile_tree(
    source: &str,
    mut tree: tree::Program,
    mut config: Config,
    request: &Request,
) -> Result<Compilation> {
    config.adopt_stage(tree.stage);
    let (read, undeclared_inputs) = passes::as_read(&mut tree, &config.target)?;
    let machine = config.machine(&read);

    let mut history = History::new(&config.target, request.passes);
    let input =
        passes::prepare(tree, &read, &machine, &config.options, request.allocated.is_none(), &mut history)?;
    let flows = input.functions.iter().map(Flow::of).collect::<Result<Vec<_>>>()?;

    let is_own_source = read.is_machine_code() && request.allocated.is_none_or(|code| code == source);
    let job = Job { source, input: &input, flows: &flows, machine: &machine, config: &config, request };
    let made = match request.allocated {
        _ if is_own_source => job.take_machine_code()?,
        Some(text) => job.read_pasted(text)?,
        None => job.allocate()?,
    };
    let (code, machine) = (made.program, made.machine);

    let world = World::of_compile(&read, &input, &machine, config.options.language, request.inputs)?;
    let steps = request.steps.unwrap_or(limits::COMPILE_STEPS + 2 * code.instructions().count() as u64);
    let expected = sim::run(&read, &machine, &world, false, steps);
    let actual = sim::run(&code, &machine, &world, true, steps);

    let (output, code_lines) = match made.as_written {
        Some(written) => (written.to_owned(), lines_in(written, &code)),
        None => text::print_with_lines(&code, &config.target),
    };
    let mut warnings = passes::near_misses(read.entry(), &undeclared_inputs);
    if let Some(code) = request.allocated.filter(|&code| code != source) {
        warnings.extend(config.overruled(code, &machine.budgets));
    }
    Ok(Compilation {
        graph: None,
        warnings,
        stats: Stats::of(&input, &flows, &code, &machine, &actual),
        passes: history.finish(),
        allocations: made.allocations,
        events: made.events,
        hazard_events: made.hazard_events,
        question: made.question,
        is_as_written: made.as_written.is_some(),
        waits: made.waits,
        faults: made.findings.faults,
        matches: made.findings.matches,
        config,
        machine,
        read,
        undeclared_inputs,
        input,
        flows,
        code,
        is_own_source,
        output,
        code_lines,
        expected,
        actual,
    })
}

/// Each instruction's line in the text that the code was read from.
fn lines_in(text: &str, code: &Program) -> Vec<Vec<u32>> {
    let lines = Lines::new(text);
    let of_function = |function: &Function| function.body.iter().map(|inst| lines.line(inst.span)).collect();
    code.functions.iter().map(of_function).collect()
}
