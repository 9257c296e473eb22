//! The way of a program: the one list of passes, from source text to judged machine code.

use crate::alloc::{self, Allocation, Event, Trace};
use crate::analysis::Flow;
use crate::compilation::Compilation;
use crate::error::{Error, Lines, Result, counted};
use crate::ir::{Function, Inst, Program, Var, tree};
use crate::passes::{calls, inputs, interpolation, jumps, lower::lower, shelter::shelter, uniform, webs};
use crate::settings::{Config, Language, Naming, Scope, Settings};
use crate::sim::{self, World};
use crate::stats::Stats;
use crate::target::{Class, Machine, Target};
use crate::text::{self, Printer};
use crate::{check, hazard, limits, tgsi};

/// What to do beyond the defaults of [`compile`].
#[derive(Clone, Debug, Default)]
pub struct Request<'a> {
    /// Names of inputs and uniforms, with values as the user typed them.
    pub inputs: &'a [(String, String)],
    /// The simulator's step limit. By default it is small, for a quick answer.
    pub steps: Option<u64>,
    /// Code to judge as written, instead of allocating the source.
    pub allocated: Option<&'a str>,
    /// Whether to record the allocator's events.
    pub trace: bool,
}

/// Compiles, checks and simulates. An error is a refusal; wrong code is a [`Compilation`] with faults.
pub fn compile(source: &str, settings: &Settings) -> Result<Compilation> {
    compile_with(source, settings, &Request::default())
}

pub fn compile_with(source: &str, settings: &Settings, request: &Request) -> Result<Compilation> {
    check_size(source)?;
    let config = Config::resolve(source, settings)?;
    let tree = match config.options.language {
        Language::Ir => text::parse(source, &config.target)?,
        Language::Tgsi => tgsi::read(source)?,
    };
    let (read, undeclared_inputs) = flatten(tree, &config.target, config.entry.as_deref())?;
    let warnings = inputs::near_misses(read.entry(), &undeclared_inputs);
    let mut machine = config.machine(&read);
    let is_machine_code = read.is_machine_code();

    let mut input = read.clone();
    for function in &mut input.functions {
        if !is_machine_code {
            prepare(function, &config, &machine)?;
        }
        function.body.iter_mut().zip(0..).for_each(|(inst, index)| inst.origin.inst = index);
    }
    let flows = input.functions.iter().map(Flow::of).collect::<Result<Vec<_>>>()?;

    let mut trace = if request.trace { Trace::recording() } else { Trace::default() };
    let (mut allocations, mut waits) = (Vec::new(), Vec::new());
    let code = if let Some(allocated) = request.allocated {
        let code =
            read_machine_code(allocated, &config).map_err(|error| in_allocated_code(allocated, error))?;
        machine = config.machine(&code);
        code
    } else {
        let mut code = if is_machine_code {
            require_named_registers_fit(&input, &machine, &config)?;
            input.clone()
        } else {
            machine = meet_least_budget(&input, &flows, machine, &config)?;
            allocate(&input, &flows, &machine, &config, &mut allocations, &mut trace)?
        };
        for function in &mut code.functions {
            waits.push(hazard::insert(function, &config));
            if !is_machine_code {
                hazard::add_notes(function, &config.target);
            }
        }
        code
    };
    allocations.resize_with(input.functions.len(), Allocation::default);
    waits.resize_with(code.functions.len(), Vec::new);

    let checked_against = if is_machine_code && request.allocated.is_none() { &code } else { &input };
    let faults = check::check(checked_against, &code, &machine, config.options.memory_operands);
    let is_uniform = |position: usize| {
        let var = input.entry().params()[position].var().map(|var| &input.entry().vars[var]);
        var.is_some_and(|var| var.uniform || machine.is_per_wave(machine.class_of(var)))
    };
    let world = World::new(
        &read,
        is_uniform,
        request.inputs,
        is_machine_code || config.options.language == Language::Tgsi,
    )?;
    let steps = request.steps.unwrap_or(limits::COMPILE_STEPS + 2 * code.instructions().count() as u64);
    let expected = sim::run(&read, &machine, &world, false, steps);
    let actual = sim::run(&code, &machine, &world, true, steps);

    let stats = Stats::of(&input, &flows, &code, &machine, &actual);
    let as_written =
        request.allocated.or((is_machine_code && config.options.scope == Scope::Written).then_some(source));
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
        config,
        machine,
        warnings,
        read,
        undeclared_inputs,
        input,
        flows,
        allocations,
        events,
        code,
        is_own_source,
        output,
        code_lines,
        waits,
        faults,
        expected,
        actual,
        stats,
    })
}

fn check_size(text: &str) -> Result<()> {
    match text.len() <= limits::SOURCE_BYTES {
        true => Ok(()),
        false => Err(Error::new(format!(
            "the text has {} bytes, and the limit is {} MiB",
            text.len(),
            limits::SOURCE_BYTES >> 20
        ))),
    }
}

/// The program as flat code with a total meaning, and the entry's undeclared inputs.
fn flatten(tree: tree::Program, target: &Target, entry: Option<&str>) -> Result<(Program, Vec<Var>)> {
    let mut program = tree.with_functions(tree.functions.iter().map(lower).collect::<Result<_>>()?);
    let mut takes_inputs = tree.entry().body.implicit_inputs;
    drop(tree);
    if let Some(inst) =
        program.instructions().filter(|inst| inst.op.is_instruction()).nth(limits::INSTRUCTIONS)
    {
        return Err(Error::at(
            inst.span,
            format!("a program may have at most {} instructions", limits::INSTRUCTIONS),
        ));
    }
    if let Some(name) = entry {
        takes_inputs &= !calls::start_from(&mut program, name)?;
    }
    calls::check(&program, target)?;
    let (is_machine_code, mut undeclared) = (program.is_machine_code(), Vec::new());
    for function in &mut program.functions {
        if function.is_entry() && takes_inputs {
            undeclared = inputs::add_as_inputs(function)?;
        } else if !is_machine_code {
            inputs::set_to_zero(function)?;
        }
    }
    Ok((program, undeclared))
}

/// The passes between reading a function and allocating it.
fn prepare(function: &mut Function, config: &Config, machine: &Machine) -> Result<()> {
    let slot = function
        .body
        .iter()
        .find(|inst| inst.operands().any(|operand| operand.slot().is_some()))
        .map(|inst| inst.span);
    if let Some(span) =
        slot.or(function.arrays.values().find(|array| array.base.is_some()).map(|array| array.span))
    {
        return Err(Error::at(
            span,
            "this belongs in machine code, where a `registers` line lists every name that is used",
        ));
    }
    if config.options.naming == Naming::Webs {
        webs::rename(function)?;
    }
    interpolation::expand(function, machine, config.options.m0)?;
    shelter(function, machine)?;
    uniform::classify(function, machine)
}

/// Raises a budget that the user did not set to the least that works, and refuses one that they did.
fn meet_least_budget(input: &Program, flows: &[Flow], machine: Machine, config: &Config) -> Result<Machine> {
    let mut raised = machine.clone();
    let mut refusal = None;
    for (function, flow) in input.functions.iter().zip(flows) {
        for alloc::Shortage { file, least, inst } in
            alloc::least_budget(function, flow, &raised, &config.options)
        {
            let error = too_few_registers(input, function, &function.body[inst], &machine, file, least);
            raised = raised.with_budget(file, least.ok_or_else(|| error.clone())?);
            refusal = config.budgets[file].map(|_| error).or(refusal);
        }
    }
    refusal.map_or(Ok(raised), Err)
}

fn too_few_registers(
    program: &Program,
    function: &Function,
    inst: &Inst,
    machine: &Machine,
    file: usize,
    least: Option<u32>,
) -> Error {
    let target = &machine.target;
    let text = Printer::instruction_text(program, target, function, inst);
    let what = if text.len() > 3 && text.len() <= 80 { format!("`{text}`") } else { "this".to_owned() };
    let noun =
        if file == 0 { "register".to_owned() } else { format!("`{}` register", target.files[file].name) };
    match least {
        Some(least) => {
            let message = format!(
                "{what} needs at least {}, and the budget is {}",
                counted(least, &noun),
                machine.budgets[file]
            );
            Error::at(inst.span, message).remedied_by(&target.budget_key(file), least)
        }
        None => Error::at(
            inst.span,
            format!("{what} needs more {noun}s of its classes at once than {} has", target.name),
        ),
    }
}

/// Code that is judged as written gets a fault for this instead.
fn require_named_registers_fit(code: &Program, machine: &Machine, config: &Config) -> Result<()> {
    let mentions = code.functions.iter().flat_map(|function| {
        function.body.iter().flat_map(move |inst| {
            inst.operands()
                .filter_map(move |operand| Some((function.vars[operand.var()?].register?, function, inst)))
        })
    });
    match mentions
        .filter(|mention| !machine.in_budget(mention.0))
        .min_by_key(|mention| std::cmp::Reverse(mention.0))
    {
        Some((reg, function, inst)) if config.options.scope != Scope::Written => {
            let (file, index) = machine.target.locate(reg);
            Err(too_few_registers(code, function, inst, machine, file, Some(index + 1)))
        }
        _ => Ok(()),
    }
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
    let in_budget = (0..target.files.len()).flat_map(|file| machine.registers(Class(file as u8)));
    code.registers = in_budget.map(|&reg| (reg, input.register_name(reg, target))).collect();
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

fn read_machine_code(text: &str, config: &Config) -> Result<Program> {
    check_size(text)?;
    let (code, _) = flatten(text::parse_allocated(text, &config.target)?, &config.target, None)?;
    for function in &code.functions {
        for inst in &function.body {
            if let Some(var) = inst
                .operands()
                .filter_map(|operand| operand.var())
                .find(|&var| function.vars[var].register.is_none())
            {
                let span = function
                    .body
                    .iter()
                    .skip(1)
                    .find(|inst| inst.operands().any(|operand| operand == var.into()))
                    .unwrap_or(inst)
                    .span;
                return Err(Error::at(
                    span,
                    format!("`{}` is not a register; a `registers` line lists them", function.name_of(var)),
                ));
            }
        }
    }
    Ok(code)
}

/// An error's span is taken to be the source's, so one in other text gets its line spelled out.
fn in_allocated_code(text: &str, error: Error) -> Error {
    let place = error.line(text).map(|line| format!(", line {line}")).unwrap_or_default();
    Error::new(format!("in the allocated code{place}: {}", error.message))
}
