//! The way of a program, from source text to judged machine code.

use crate::alloc::{self, Allocation, Chooser, Event, Trace};
use crate::analysis::Flow;
use crate::compilation::Compilation;
use crate::error::{Error, Lines, Result};
use crate::history::History;
use crate::ir::{Function, Program, tree};
use crate::passes::{self, inputs, jumps};
use crate::settings::{Config, Language, Scope, Settings};
use crate::sim::{self, World};
use crate::stats::Stats;
use crate::target::Machine;
use crate::{budget, check, graph, hazard, limits, pasted, steps, text, tgsi};

/// What to do beyond the defaults of [`compile`].
#[derive(Clone, Debug, Default)]
pub struct Request<'a> {
    /// Names of inputs and uniforms, with values as the user typed them.
    pub inputs: &'a [(String, String)],
    /// The simulator's step limit. By default it is small, for a quick answer.
    pub steps: Option<u64>,
    /// Code to judge as written, instead of allocating the source; for a graph, an assignment.
    pub allocated: Option<&'a str>,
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
    let mut config = Config::resolve(source, settings)?;
    let mut tree = match (request.read, config.options.language) {
        (Some(tree), _) => tree.clone(),
        (None, Language::Ir) => text::parse(source, &config.target)?,
        (None, Language::Tgsi) => tgsi::read(source)?,
        (None, Language::Graph) => return graph::compile(source, config, request),
        (None, _) => {
            return Err(Error::new(
                "WGSL, GLSL and SPIR-V are read by the shader front end, which is not loaded",
            ));
        }
    };
    if let Some(name) = config.entry.as_deref().filter(|_| request.read.is_none()) {
        passes::calls::start_from(&mut tree, name)?;
    }
    config.adopt_stage(tree.stage);
    let (read, undeclared_inputs) = passes::as_read(&mut tree, &config.target)?;
    let warnings = inputs::near_misses(read.entry(), &undeclared_inputs);
    let mut machine = config.machine(&read);
    let is_machine_code = read.is_machine_code();

    let mut history = History::new(&config.target, request.passes);
    let input =
        passes::prepare(tree, &read, &machine, &config.options, request.allocated.is_none(), &mut history)?;
    let passes = history.finish();
    let flows = input.functions.iter().map(Flow::of).collect::<Result<Vec<_>>>()?;

    let mut trace = if request.trace || request.ask { Trace::recording() } else { Trace::default() };
    let mut question = None;
    let (is_stepped, mut hazard_events) = (request.trace && steps::check_size(&input).is_ok(), Vec::new());
    let (mut allocations, mut waits) = (Vec::new(), Vec::new());
    let (mut flaws, mut as_written) =
        (None, (is_machine_code && config.options.scope == Scope::Written).then_some(source));
    let code = if let Some(text) = request.allocated {
        let mut pasted = pasted::read(text, &input, &flows, &machine, &config)?;
        // An assignment says nothing of waits, so they are inserted.
        for function in pasted.code.functions.iter_mut().filter(|_| pasted.flaws.is_some()) {
            waits.push(hazard::insert(function, &config));
        }
        as_written = pasted.flaws.is_none().then_some(text);
        (machine, allocations, flaws) = (pasted.machine, pasted.allocations, pasted.flaws);
        pasted.code
    } else {
        let mut code = if is_machine_code {
            budget::require_named_registers_fit(&input, &machine, &config)?;
            input.clone()
        } else {
            machine = budget::meet_least(&input, &flows, machine, &config)?;
            if let Some(chooser) = Chooser::new(&input, &machine, &config.options, request.ask)? {
                trace = Trace::choosing(chooser);
            }
            let code = allocate(&input, &flows, &machine, &config, &mut allocations, &mut trace)?;
            question = trace.finish_choosing(&allocations)?;
            code
        };
        for function in &mut code.functions {
            let mut events = Vec::new();
            waits.push(hazard::insert_traced(function, &config, is_stepped.then_some(&mut events)));
            hazard_events.push(events);
            if !is_machine_code {
                hazard::add_notes(function, &config.target);
            }
        }
        code
    };
    allocations.resize_with(input.functions.len(), Allocation::default);
    waits.resize_with(code.functions.len(), Vec::new);

    let checked_against = if is_machine_code && request.allocated.is_none() { &code } else { &input };
    let memory_operands = config.options.memory_operands || flaws.is_some();
    let mut faults = flaws.unwrap_or_default();
    faults.extend(check::check(checked_against, &code, &machine, memory_operands));
    let world = World::of_compile(&read, &input, &machine, config.options.language, request.inputs)?;
    let steps = request.steps.unwrap_or(limits::COMPILE_STEPS + 2 * code.instructions().count() as u64);
    let expected = sim::run(&read, &machine, &world, false, steps);
    let actual = sim::run(&code, &machine, &world, true, steps);

    let stats = Stats::of(&input, &flows, &code, &machine, &actual);
    let (output, code_lines) = match as_written {
        Some(written) => {
            let lines = Lines::new(written);
            let of_function =
                |function: &Function| function.body.iter().map(|inst| lines.line(inst.span)).collect();
            (written.to_owned(), code.functions.iter().map(of_function).collect())
        }
        None => text::print_with_lines(&code, &config.target),
    };
    let is_own_source = is_machine_code && request.allocated.is_none();
    let events = trace.events.unwrap_or_default();
    Ok(Compilation {
        graph: None,
        config,
        machine,
        warnings,
        read,
        undeclared_inputs,
        passes,
        input,
        flows,
        allocations,
        events,
        hazard_events,
        question,
        code,
        is_own_source,
        is_as_written: as_written.is_some(),
        output,
        code_lines,
        waits,
        faults,
        expected,
        actual,
        stats,
    })
}

fn allocate(
    input: &Program,
    flows: &[Flow],
    machine: &Machine,
    config: &Config,
    allocations: &mut Vec<Allocation>,
    trace: &mut Trace,
) -> Result<Program> {
    let target = &machine.target;
    let mut code = input.with_functions(Vec::new());
    code.registers = input.registers_in_budget(machine);
    for (index, (function, flow)) in input.functions.iter().zip(flows).enumerate() {
        trace.emit(|| Event::Function(index));
        let (mut allocated, allocation) = alloc::allocate(function, flow, machine, &config.options, trace)?;
        for var in allocated.vars.values_mut() {
            var.name = var.register.map(|reg| code.register_name(reg, target)).unwrap_or_default();
        }
        jumps::resolve(&mut allocated);
        code.functions.push(allocated);
        allocations.push(allocation);
    }
    Ok(code)
}
