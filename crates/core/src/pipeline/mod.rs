//! The way from source text to judged machine code, with all that is found on it.
//!
//! It has two stages. [`make_code`] reads the source, runs the passes, allocates and inserts waits.
//! [`Compiled::judge`] then runs the checker and the simulator. [`compile_with`] does both.
//!
//! Regscope's own page and command line are built on this module, and its types change with them.
//! The functions at the crate's root are the short way in.
//!
//! ```
//! use regscope_core::pipeline::{Request, make_code};
//! use regscope_core::{Settings, Verdict};
//!
//! let request = Request::default();
//! let unjudged = make_code("in a\nb = a + 1\nret b", &Settings::default(), &request)?;
//! assert!(unjudged.output().contains("r1 = r1 + 1"));
//! assert_eq!(unjudged.judge(&request)?.verdict(), Verdict::Ok);
//! # Ok::<(), regscope_core::Error>(())
//! ```

mod code;
mod compilation;
mod compiled;
mod graph;
mod judge;
mod listing;
mod mir;
mod read;
mod remarks;
mod sentences;

use regscope_backend::analysis::clobbers;
use regscope_backend::passes::{Prepared, Purpose};
use regscope_backend::{budget, passes};
use regscope_ir::settings::{Calls, Config, Language, Settings};
use regscope_ir::targets::Machine;
use regscope_ir::{Error, Function, Result, limits, tree};
use regscope_readers::{configure, familiar};

use self::code::Job;
pub use self::compilation::{Code, Compilation, Source};
pub use self::compiled::Compiled;
pub use self::graph::Coloring;
pub use self::judge::{Findings, Pending, Verdict};
pub use self::listing::Listings;
pub(crate) use self::read::read;
pub use self::remarks::{Note, NoteKind};
pub use self::sentences::Diagnostic;

/// What to do beyond the defaults of [`crate::compile`].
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
    /// Whether to record the events of the scheduler, of the allocator and of the wait inserter.
    pub trace: bool,
    /// Whether to find the first decision that the `moves` setting leaves open. It implies `trace`.
    pub ask: bool,
    /// Whether to keep the code after each pass.
    pub passes: bool,
    /// Whether nothing will be drawn or listed, so that `ssa` need not tell where each value was.
    pub without_views: bool,
    /// The source as it has been read already, from the entry point that is set.
    pub read: Option<&'a tree::Program>,
}

/// Both stages. An error is a refusal; wrong code is a result with faults.
pub fn compile_with(source: &str, settings: &Settings, request: &Request) -> Result<Compiled> {
    make_code(source, settings, request)?.judge(request)
}

/// [`compile_with`] for a caller that needs code, and so refuses a bare graph.
pub fn compile_program(source: &str, settings: &Settings, request: &Request) -> Result<Compilation> {
    compile_with(source, settings, request)?.into_program()
}

/// The first stage: the final code, on which no judge has run.
pub fn make_code(source: &str, settings: &Settings, request: &Request) -> Result<Compiled<Pending>> {
    limits::check_size(source)?;
    let config = match request.allocated {
        Some(code) => {
            limits::check_size(code).map_err(|error| error.in_allocated_code(code))?;
            configure(source, &settings.with_machine_of(code, source)?)?
        }
        None => configure(source, settings)?,
    };
    if request.read.is_none() && config.options.language == Language::Graph {
        return Ok(Compiled::Graph(Box::new(graph::color(source, config, request)?)));
    }
    if config.options.language.is_listing() {
        return Ok((Listings::get()?.make)(source, config, request)?.into());
    }
    Ok(make_program(source, config, request)?.into())
}

/// As much of [`make_code`] as comes before the allocator.
pub(crate) fn validate(text: &str, settings: &Settings, request: &Request) -> Result<()> {
    let mut config = configure(text, settings)?;
    if config.options.language.is_listing() {
        return (Listings::get()?.make)(text, config, request).map(drop);
    }
    let (Source { input, flows, .. }, machine) = prepare(text, &mut config, request)?;
    if input.is_machine_code() {
        budget::require_named_registers_fit(&input, &machine, &config)
    } else {
        budget::meet_least(&input, &flows, machine, &config).map(drop)
    }
}

fn make_program(text: &str, mut config: Config, request: &Request) -> Result<Compilation<Pending>> {
    let (mut source, machine) = prepare(text, &mut config, request)?;
    let Source { read, input, flows, undeclared_inputs, .. } = &source;

    let job = Job {
        source: text,
        input,
        without_phis: source.without_phis(),
        flows,
        machine: &machine,
        config: &config,
        request,
    };
    let (code, machine, pending) = match request.allocated {
        Some(pasted) if pasted != text || !read.is_machine_code() => job.read_pasted(pasted)?,
        _ if read.is_machine_code() => job.take_machine_code()?,
        _ => job.allocate()?,
    };

    let mut warnings = passes::near_misses(read.entry(), undeclared_inputs);
    if config.options.language == Language::Ir && !config.options.raw && !read.is_machine_code() {
        warnings.extend(familiar::warnings(text));
        warnings.extend(passes::undeclared_registers(read, &machine.target));
    }
    if !code.is_as_written
        && <dyn regscope_ir::text::Notation>::of(&code.program)
            .is_some_and(|own| own.lines(&code.program, &machine.target).is_none())
    {
        warnings.push(Error::new(format!(
            "this allocation cannot be written as {}, so it is shown as IR",
            config.options.language.title()
        )));
    }
    if let Some(pasted) = request.allocated
        && pasted != text
    {
        warnings.extend(config.overruled(pasted, &machine.budgets));
    }
    for (function, flow) in source.input.functions.iter_mut().zip(&source.flows) {
        clobbers::name_registers(function, flow, &machine, &|reg| {
            code.program.register_name(reg, &machine.target)
        });
    }
    Ok(Compilation { config, machine, warnings, source, code, findings: pending })
}

/// Reads the source, and runs the passes and analyses that come before allocation. The source's stage
/// completes the settings, and its `registers` line the machine.
fn prepare(text: &str, config: &mut Config, request: &Request) -> Result<(Source, Machine)> {
    let mut tree = match request.read {
        Some(tree) => tree.clone(),
        None => read(text, config)?,
    };
    config.adopt_stage(tree.stage);
    let machine = config.machine(&tree);
    if config.options.calls == Calls::Uses {
        passes::calls::make_plain(&mut tree);
    }
    let typed = passes::TypedPhis::of(&tree)?;
    let (read, undeclared_inputs) = passes::as_read(&mut tree, &config.target)?;
    let purpose = Purpose {
        will_allocate: request.allocated.is_none(),
        is_traced: request.trace,
        keeps_passes: request.passes,
    };
    let Prepared { input, flows, mut unscheduled, schedules, passes } =
        passes::prepare(tree, &read, typed, &machine, config, purpose, budget::spill_cost)?;
    let mut lowered = input.functions.iter().any(Function::has_phis).then(|| input.clone());
    let judged = lowered.iter_mut().chain(&mut unscheduled).flat_map(|own| &mut own.functions);
    judged.filter(|own| own.has_phis()).for_each(passes::out_of_ssa::with_swaps);
    Ok((
        Source {
            read,
            undeclared_inputs,
            passes,
            input,
            lowered,
            unscheduled,
            schedules,
            flows,
            listing: None,
        },
        machine,
    ))
}
