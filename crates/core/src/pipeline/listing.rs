//! The way of a real compiler's listing: it is read, perhaps mended, and checked. It is never run.

use std::sync::OnceLock;

use regscope_backend::alloc::Allocation;
use regscope_backend::analysis::{Flow, Liveness};
use regscope_backend::cost::Counts;
use regscope_backend::hazard::AppliedRemedy;
use regscope_backend::passes;
use regscope_ir::listing::{Facts, Listing};
use regscope_ir::order::Order;
use regscope_ir::settings::{Config, Language, Scope};
use regscope_ir::targets::{Machine, Target};
use regscope_ir::{Error, Function, Lines, Mark, Op, Opaque, Operand, Program, Reason, Result, Unit, limits};
use regscope_judge::check::{self, Explainer, Fault, FaultKind, check_listing};
use regscope_judge::sim::Run;
use regscope_readers::assembly;

use super::judge::Author;
use super::{Code, Compilation, Diagnostic, Findings, Pending, Request, Source};
use regscope_ir::tree;

use crate::pasted;
use crate::stats::Stats;

/// Mending repeats this often at most. All rounds but the last add only what the checker asks for.
const MENDING_ROUNDS: usize = 4;

/// All that is particular to listings, and to the notations of courses. The page's worker loads it on first use, and then calls [`Listings::install`].
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Listings {
    pub(super) make: fn(&str, Config, &Request) -> Result<Compilation<Pending>>,
    pub(super) judge: fn(Compilation<Pending>) -> Compilation,
    pub(super) mended: fn(&Compilation) -> Option<String>,
    pub(super) read_course: fn(&str, &Config) -> Result<tree::Program>,
    pub(super) read_answer: ReadAnswer,
}

type ReadAnswer = fn(&str, &str, Language, &Target) -> Result<(tree::Program, Vec<Error>)>;

static INSTALLED: OnceLock<Listings> = OnceLock::new();

impl Listings {
    pub const LINKED: Listings = Listings {
        make,
        judge: Compilation::judge_listing,
        mended: Compilation::mended_listing,
        read_course: regscope_readers::course::read,
        read_answer: assembly::cpu::read_answer,
    };

    pub fn install(self) {
        INSTALLED.get_or_init(|| self);
    }

    pub(crate) fn get() -> Result<Listings> {
        #[cfg(not(all(feature = "listings-on-demand", target_family = "wasm")))]
        Listings::LINKED.install();
        INSTALLED.get().copied().ok_or_else(|| Error::new("the readers of assembly are not loaded"))
    }
}

fn make(source: &str, config: Config, request: &Request) -> Result<Compilation<Pending>> {
    if config.options.language == Language::Mir {
        return super::mir::make(source, config, request);
    } else if let Some(code) = request.allocated.filter(|&code| code != source) {
        let message = format!("the source is {}, which is judged by itself", config.options.language.title());
        return Err(Error::new(message).in_allocated_code(code));
    }
    let mut listing = read(source, &config, &config.target)?;
    let mended = if request.mend { mend(source, &listing, &config) } else { None };
    if let Some(text) = &mended {
        listing = read(text, &config, &config.target)?;
    }
    let is_as_written = mended.is_none();
    let output = mended.unwrap_or_else(|| source.to_owned());

    let Listing { program: mut input, allocated, facts } = listing;
    let is_own_source = allocated.is_none();
    let analyse =
        |function: &mut Function| if is_own_source { with_inputs(function) } else { Flow::of(function) };
    let flows = input.functions.iter_mut().map(analyse).collect::<Result<_>>()?;
    let program = allocated.unwrap_or_else(|| input.clone());
    let code = Code { is_own_source, is_as_written, ..written_code(program, output) };
    let machine = whole_machine(&config.target);
    let warnings = other_chip_warning(&code.output, &config).into_iter().collect();
    let source = Source::of_listing(input, flows, facts);
    Ok(Compilation { config, machine, warnings, source, code, findings: Pending(Author::Compiler) })
}

/// `output` is what the program's spans are of.
pub(super) fn written_code(program: Program, output: String) -> Code {
    let count = program.functions.len();
    Code {
        lines: lines_of(&program, &output),
        program,
        output,
        is_own_source: false,
        is_as_written: false,
        allocations: vec![Allocation::default(); count],
        events: Vec::new(),
        question: None,
        waits: vec![Vec::new(); count],
        hazard_events: vec![Vec::new(); count],
    }
}

impl Source {
    pub(super) fn of_listing(input: Program, flows: Vec<Flow>, facts: Facts) -> Source {
        Source {
            read: input.with_functions(vec![Function::default()]),
            undeclared_inputs: Vec::new(),
            passes: Vec::new(),
            input,
            lowered: None,
            unscheduled: None,
            schedules: Vec::new(),
            flows,
            listing: Some(facts),
        }
    }
}

fn read(text: &str, config: &Config, target: &Target) -> Result<Listing> {
    assembly::read(text, config.options.language, target, config.entry.as_deref())
}

fn whole_machine(target: &Target) -> Machine {
    Machine::new(target.clone(), target.files.iter().map(|file| file.capacity()).collect())
}

fn lines_of(program: &Program, text: &str) -> Vec<Vec<u32>> {
    let lines = Lines::new(text);
    program
        .functions
        .iter()
        .map(|code| code.body.iter().map(|inst| lines.line(inst.span)).collect())
        .collect()
}

/// What is live at the start becomes the function's inputs.
pub(super) fn with_inputs(function: &mut Function) -> Result<Flow> {
    let Flow { cfg, liveness, loops } = Flow::of(function)?;
    let inputs = function.vars.keys().filter(|var| liveness.bits.is_live_in(var.as_u32() as usize, 0));
    function.body[0].defs.extend(inputs.map(Operand::Var));
    Ok(Flow { liveness: Liveness::of(function, &cfg)?, cfg, loops })
}

fn other_chip_warning(text: &str, config: &Config) -> Option<Error> {
    let [named] = assembly::chips(text, config.options.language).ok()?[..] else { return None };
    let differs = config.target.isa.as_deref() != Some(named) && text.contains(named);
    differs.then(|| {
        Error::new(format!(
            "the text names {named}, but it is judged for the target `{}`",
            config.target.name
        ))
    })
}

/// The faults and doubts of the hazards whose rules are on.
fn open_hazards(code: &Program, machine: &Machine, config: &Config) -> Vec<Fault> {
    let is_off = |name: &String| {
        let rules = config.target.rules.iter().zip(&config.rules);
        rules.filter(|(rule, _)| rule.hazards.contains(name)).map(|(_, is_on)| *is_on).max() == Some(false)
    };
    let off: Vec<bool> = machine.target.hazards.iter().map(|hazard| is_off(&hazard.name)).collect();
    check_listing(None, code, machine, &off).faults
}

/// The text with the waits that it lacks, if the rules add any.
fn mend(written: &str, listing: &Listing, config: &Config) -> Option<String> {
    let (machine, mut config) = (whole_machine(&config.target), config.clone());
    config.options.scope = Scope::Dataflow;
    let (mut text, mut code) = (written.to_owned(), listing.program.clone());
    for round in
        (1..=MENDING_ROUNDS).filter(|_| listing.allocated.is_none() && listing.program.is_machine_code())
    {
        let faults = open_hazards(&code, &machine, &config);
        // The inserter would lengthen a nop that it finds, but the user's lines stay as they are.
        for inst in code.functions.iter_mut().flat_map(|function| &mut function.body) {
            inst.op = if inst.op == Op::Nop { Op::Opaque(Opaque::on(Unit::Nop)) } else { inst.op };
        }
        let waits = passes::insert_waits(&mut code, &config, false);
        for (index, (function, inserted)) in code.functions.iter_mut().zip(waits.inserted).enumerate() {
            let originals: Vec<usize> = (0..function.body.len())
                .filter(|&at| function.body[at].origin.reason == Reason::Source)
                .collect();
            // No line can be added between two instructions of one macro's expansion.
            let span = |at: usize| function.body[originals[at]].span;
            let is_in_macro = |fault: &Fault| {
                fault.producer().is_some_and(|at| at < fault.inst && span(at) == span(fault.inst))
            };
            let is_own = |fault: &&Fault| !fault.is_doubt() && !is_in_macro(fault);
            let first = faults.partition_point(|fault| fault.function < index);
            let own: Vec<&Fault> =
                faults[first..].iter().take_while(|fault| fault.function == index).filter(is_own).collect();
            // The inserter does not tell lanes apart, so it would add waits that nothing needs.
            let takes_all = !own.is_empty() && (round == MENDING_ROUNDS || own.len() >= check::MOST_FAULTS);
            let producers: Vec<usize> =
                own.iter().filter_map(|fault| Some(originals[fault.producer()?])).collect();
            let mut is_wanted = vec![takes_all; function.body.len()];
            for entry in inserted
                .iter()
                .filter(|entry| entry.awaited.iter().any(|one| producers.contains(&(one.producer as usize))))
            {
                let before = (0..entry.consumer as usize)
                    .rev()
                    .take_while(|&at| function.body[at].origin.reason == Reason::Hazard);
                before
                    .chain([entry.holder as usize, entry.consumer as usize])
                    .for_each(|at| is_wanted[at] = true);
            }
            for entry in inserted.iter().filter(|entry| !is_wanted[entry.holder as usize]) {
                if let AppliedRemedy::Wait { queue, count } = entry.remedy {
                    function.body[entry.holder as usize]
                        .marks
                        .retain(|&mark| mark != Mark::Wait { queue, count });
                }
            }
            let mut is_wanted = is_wanted.into_iter();
            function
                .body
                .retain(|inst| is_wanted.next() == Some(true) || inst.origin.reason == Reason::Source);
        }
        let mended = assembly::mend(&text, config.options.language, &config.target, &code.functions);
        if mended == text || limits::check_size(&mended).is_err() {
            break;
        }
        code = read(&mended, &config, &config.target).ok()?.program;
        text = mended;
    }
    (text != written).then_some(text)
}

impl Compilation<Pending> {
    fn judge_listing(self) -> Compilation {
        let Compilation { config, machine, warnings, source, mut code, findings: Pending(author) } = self;
        let facts = source.listing.as_ref().expect("it was read as a listing");
        let is_mir = config.options.language == Language::Mir;
        let mut checked = match code.is_own_source {
            _ if let Author::Pasted(faults) = author => {
                check::Findings { faults, ..check::Findings::default() }
            }
            _ if is_mir => check::check(&source.input, &code.program, &machine, false),
            true if code.program.is_machine_code() => check::Findings {
                faults: open_hazards(&code.program, &machine, &config),
                ..check::Findings::default()
            },
            true => check::Findings::default(),
            false => check_listing(Some(&source.input), &code.program, &machine, &[]),
        };
        if !code.is_own_source && !is_mir {
            code.allocations = pasted::describe(&source.input, &mut code.program, &checked.matches);
        }
        // The layers of a function share their lines.
        checked.faults.order_by(|fault| code.lines[fault.function][fault.inst]);
        let on_other_chips = compare_chips(&mut checked.faults, &code, &config);
        let (doubts, faults) = checked.faults.into_iter().partition(Fault::is_doubt);
        let (mut stats, target) =
            Stats::of_listing(&source.input, &source.flows, &code.program, facts, &machine);
        let cost = || {
            code.program.functions.iter().map(|own| Counts::weighted(own).cost()).sum::<f64>().round() as u64
        };
        stats.spill_cost = (is_mir && code.program.is_machine_code()).then(cost);
        // The gauges show the pressure against what a wave takes, or else what a CPU has.
        let taken = stats.files.iter().map(|file| file.budget).collect();
        let machine = if machine.has_own_convention() { machine } else { Machine::new(target, taken) };
        let [expected, actual] = [(); 2].map(|()| Run { finished: true, ..Run::default() });
        let findings = Findings {
            faults,
            doubts,
            on_other_chips,
            matches: checked.matches,
            has_moved: false,
            inputs: Vec::new(),
            expected,
            actual,
            stats,
        };
        Compilation { config, machine, warnings, source, code, findings }
    }
}

/// Where the chip is a guess, code is wrong only if it is so on each that it may be for. If it is not, its
/// faults give way to a sentence for each chip that has any.
fn compare_chips(faults: &mut Vec<Fault>, code: &Code, config: &Config) -> Vec<Diagnostic> {
    // A dump's registers are judged alike on every chip.
    if config.other_chips.is_empty() || config.options.language == Language::Aco {
        return Vec::new();
    }
    let first_fault = |program: &Program, target: &Target, faults: &[Fault]| {
        let fault = faults.iter().find(|fault| !fault.is_doubt())?;
        let lines = lines_of(program, &code.output);
        let explainer = Explainer { source: program, code: program, target, lines: &lines };
        Some((target.name.clone(), lines[fault.function][fault.inst], explainer.sentence(fault)))
    };
    let mut found = vec![first_fault(&code.program, &config.target, faults)];
    for target in config.other_chips.iter().filter_map(|chip| Target::from_setting(chip).ok()) {
        // A chip that lacks some of the instructions is not the one.
        let Ok(Listing { program, facts, .. }) = read(&code.output, config, &target) else { continue };
        if facts.unread.len() <= code.program.instructions().filter(|inst| inst.is_gap()).count() {
            found.push(first_fault(
                &program,
                &target,
                &open_hazards(&program, &whole_machine(&target), config),
            ));
        }
    }
    if found.iter().all(Option::is_some) {
        return Vec::new();
    }
    faults.retain(Fault::is_doubt);
    let mut found: Vec<_> = found.into_iter().flatten().collect();
    let mut diagnostics = Vec::new();
    while let Some((_, line, sentence)) = found.first().cloned() {
        let chips: Vec<String> =
            found.extract_if(.., |other| other.2 == sentence).map(|other| other.0).collect();
        let message = format!(
            "The verdict depends on the chip, which is not named. It is wrong on {}: {sentence}",
            chips.join(", ")
        );
        diagnostics.push(Diagnostic { line: Some(line), message });
    }
    diagnostics
}

impl Compilation {
    /// A listing's text with the waits that it lacks.
    fn mended_listing(&self) -> Option<String> {
        let has_hazard =
            self.findings.faults.iter().any(|fault| matches!(fault.kind, FaultKind::OpenHazard { .. }));
        let listing = Listing {
            program: Some(&self.code.program).filter(|_| has_hazard)?.clone(),
            ..Listing::default()
        };
        mend(&self.code.output, &listing, &self.config)
    }
}
