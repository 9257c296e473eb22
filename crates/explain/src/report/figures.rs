//! The figures of one compile, and the questions that take several compiles to answer.

use regscope_core::Verdict;
use regscope_core::pipeline::{Coloring, Compilation, Compiled, Request, compile_with};
use regscope_core::stats::{Limit, Stats};
use regscope_ir::choice::Choice;
use regscope_ir::error::counted;
use regscope_ir::settings::{Allocator, FORCING, Language, Settings};
use regscope_ir::targets::{Remedy, Target};
use regscope_readers::configure;
use regscope_view::report::{Comparison, Figure, Gain, Occupancy, Outcome, Problem};

/// The search for a budget without spills gives up after this many compiles.
const MOST_TRIES: usize = 16;

pub(super) fn of_graph(coloring: &Coloring) -> Vec<Figure> {
    let Coloring { machine, stats, .. } = coloring;
    let spilled = Figure::new("spilled value", stats.spills);
    vec![registers(&machine.target, stats, 0), spilled, Figure::new("move", stats.moves)]
}

/// The same figures for every allocator on one target, so that they line up in a table.
pub(super) fn of_program(compilation: &Compilation) -> Vec<Figure> {
    let (stats, target) = (compilation.stats(), &compilation.machine.target);
    if compilation.source.listing.is_some() {
        return of_listing(stats, target, compilation.config.options.language);
    }
    let spilled = Figure::new("spilled value", compilation.spilled().len() as u64);
    let mut figures = vec![registers(target, stats, 0)];
    let other_files = (1..target.files.len())
        .filter(|&file| target.files[file].is_counted() && stats.files[file].budget > 0);
    figures.extend(other_files.map(|file| registers(target, stats, file)));
    // Machine code has no values but its registers.
    if !compilation.code.is_own_source {
        figures.push(spilled);
    }
    let detail = |noun, number: u32| Figure { is_detail: true, ..Figure::new(noun, number) };
    figures.extend([detail("store", stats.stores), detail("reload", stats.reloads)]);
    if compilation.config.options.memory_operands || stats.memory_operands > 0 {
        figures.push(detail("memory operand", stats.memory_operands));
    }
    figures.push(Figure::new("move", stats.moves));
    if !target.waits.is_empty() {
        figures.push(Figure::new("wait", stats.waits));
    }
    if target.hazards.iter().any(|hazard| matches!(hazard.remedy, Remedy::Delay(_))) {
        figures.push(Figure::new("nop", stats.nops));
    }
    figures.push(cycles(compilation));
    figures.extend(waves(stats));
    figures
}

/// A wave takes the registers up to the highest, so those are what a compiler reports.
fn of_listing(stats: &Stats, target: &Target, language: Language) -> Vec<Figure> {
    let files = stats
        .files
        .iter()
        .enumerate()
        .filter(|&(index, file)| index == 0 || target.files[index].is_counted() && file.span > 0);
    let mut figures: Vec<_> =
        files.map(|(index, file)| Figure::new(register_noun(target, index), file.span)).collect();
    if let Some(cost) = stats.spill_cost {
        let counts = [
            ("store", stats.stores),
            ("reload", stats.reloads),
            ("memory operand", stats.memory_operands),
            ("move", stats.moves),
        ];
        figures.extend(counts.map(|(noun, number)| Figure {
            is_detail: noun == "memory operand",
            ..Figure::new(noun, number)
        }));
        let note =
            "A reload costs 4, a store 1 and a move 0.2, and each loop round it makes that 8 times as much.";
        figures.push(Figure { note: Some(note.to_owned()), ..Figure::new("cost point", cost) });
    } else if !language.has_named_values() {
        figures.extend([
            Figure::new("instruction", stats.instructions),
            Figure::new("wait", stats.waits),
            Figure::new("nop", stats.nops),
        ]);
    }
    let tightest = stats.functions.iter().min_by_key(|function| function.waves);
    if let Some((function, waves)) = tightest.zip(stats.waves) {
        let whose = if stats.functions.len() > 1 {
            format!(" That is for `{}`, which has the fewest.", function.name)
        } else {
            String::new()
        };
        let lanes = function.wave_size.map_or(String::new(), |lanes| format!(" of {lanes} lanes"));
        let limit = match function.waves_limited_by {
            Some(_) => format!("limited by {}", function.limit_words(target)),
            None => "the most that it holds".to_owned(),
        };
        let verb = if waves == 1 { "fits" } else { "fit" };
        let note = format!("On {}, {}{lanes} {verb}, {limit}.{whose}", target.name, counted(waves, "wave"));
        figures.push(Figure { more_is_better: true, note: Some(note), ..Figure::new("wave", waves) });
    }
    figures
}

fn registers(target: &Target, stats: &Stats, file: usize) -> Figure {
    let stats = &stats.files[file];
    let mut figure = Figure::new(register_noun(target, file), stats.registers);
    if stats.span > stats.registers && stats.waves.is_some() {
        figure.note = Some(format!(
            "The code uses {}, with gaps: a wave takes {}.",
            counted(stats.registers, &figure.noun),
            stats.span
        ));
    }
    figure
}

fn cycles(compilation: &Compilation) -> Figure {
    let stats = compilation.stats();
    let Stats { instructions, instructions_run: ran, cut_off, .. } = *stats;
    let mut figure = Figure { is_cut_off: cut_off, ..Figure::new("cycle", stats.cycles) };
    if compilation.ran_nothing() {
        figure.aside = Some("nothing ran".to_owned());
        let note = "Nothing was run, as all the code is in functions. To run one, name it `main`, or call it below its `}`.";
        figure.note = Some(note.to_owned());
    } else if cut_off {
        figure.aside = Some("cut off".to_owned());
        figure.note = Some("The run was cut off, so the whole takes more cycles.".to_owned());
    } else if ran < instructions {
        let share = (100 * u64::from(ran) / u64::from(instructions)).max(1);
        figure.aside = Some(format!("{share}% ran"));
        figure.note = Some(format!("Cycles are of one run on made-up inputs, through {share}% of the code."));
    }
    figure
}

fn waves(stats: &Stats) -> Option<Figure> {
    let mut figure = Figure { more_is_better: true, ..Figure::new("wave", stats.waves?) };
    let Some(limit) = stats.waves_limited_by else { return Some(figure) };
    let amount = match (limit, stats.workgroup) {
        (Limit::SharedMemory, Some(group)) => format!(": {}", counted(group.shared_bytes, "byte")),
        (Limit::WorkgroupSize, Some(group)) => format!(": {}", counted(group.lanes, "lane")),
        _ => String::new(),
    };
    figure.aside = (limit != Limit::Registers).then(|| limit.words().to_owned());
    figure.note = Some(format!("The waves are limited by {}{amount}.", limit.words()));
    Some(figure)
}

/// "register", or where there are several files, the file's title in the singular: "VGPR".
pub(super) fn register_noun(target: &Target, file: usize) -> &str {
    let title = &target.files[file].title;
    if target.files.len() == 1 || title == "Registers" {
        "register"
    } else {
        title.strip_suffix('s').unwrap_or(title)
    }
}

pub(super) fn gain(stats: &Stats) -> Option<Gain> {
    stats
        .files
        .iter()
        .enumerate()
        .filter(|_| stats.functions.is_empty())
        .find_map(|(file, stats)| Some(Gain { file, budget: (stats.span - stats.to_gain_a_wave?) as usize }))
}

pub(super) fn occupancy(stats: &Stats, target: &Target) -> Option<Occupancy> {
    let waves = stats.waves?;
    let mut spans: Vec<u32> = stats.files.iter().map(|file| file.span).collect();
    let mut occupancy = Occupancy {
        target: target.name.clone(),
        waves: waves as usize,
        most: target.files.iter().filter_map(|file| file.waves(0)).min()? as usize,
        spans: spans.iter().map(|&span| span as usize).collect(),
        needs: Vec::new(),
        gained: waves as usize,
        workgroup: stats.workgroup.filter(|_| stats.waves_limited_by != Some(Limit::Registers)),
        by_shared_memory: stats.waves_limited_by == Some(Limit::SharedMemory),
    };
    if stats.waves_limited_by == Some(Limit::Registers) {
        // Where files tie, each must shrink.
        for file in (0..spans.len()).filter(|&file| stats.files[file].waves == Some(waves)) {
            spans[file] = target.files[file].occupancy.iter().rfind(|step| step.1 > waves)?.0;
            occupancy.needs.push(Gain { file, budget: spans[file] as usize });
        }
        occupancy.gained = stats.waves_with(target, &spans)? as usize;
    }
    Some(occupancy)
}

pub(crate) fn outcome(compiled: &Compiled, unforced: bool) -> Outcome {
    let figures = match compiled {
        Compiled::Program(compilation) => of_program(compilation),
        Compiled::Graph(coloring) => of_graph(coloring),
    };
    Outcome {
        right: compiled.verdict() == Verdict::Ok,
        partial: compiled.verdict() == Verdict::Partial,
        finished: !compiled.stats().cut_off,
        unforced,
        figures,
    }
}

/// Compiles, without the forced decisions if they do not fit. Also says whether they were left out.
pub(crate) fn compile_fitting(
    source: &str,
    settings: &Settings,
    request: &Request,
) -> regscope_ir::Result<(Compiled, bool)> {
    compile_with(source, settings, request).map(|compiled| (compiled, false)).or_else(|error| {
        let given = configure(source, settings)?.options.spelled_out();
        if FORCING.iter().all(|key| given.get(key) == Some("none")) {
            return Err(error);
        }
        let unforced = FORCING.iter().fold(settings.clone(), |settings, key| settings.with(key, "none"));
        Ok((compile_with(source, &unforced, request)?, true))
    })
}

/// The outcome for each of [`Allocator::VALUES`], and then LLVM's if the source is MIR that has one.
pub fn compare_allocators(source: &str, settings: &Settings, request: &Request) -> Vec<Comparison> {
    let own = Request { allocated: None, ..request.clone() };
    let is_mir = configure(source, settings).is_ok_and(|config| config.options.language == Language::Mir);
    let theirs = is_mir
        .then(|| compile_with(source, &settings.clone().with("reallocate", "off"), request).ok())
        .flatten();
    let theirs = theirs
        .filter(|compiled| compiled.stats().spill_cost.is_some())
        .map(|compiled| Ok(outcome(&compiled, false)));
    let try_one = |allocator: &Allocator| {
        compile_fitting(
            source,
            &settings.clone().with("allocator", allocator.word()).with("reallocate", "on"),
            &own,
        )
        .map(|(compiled, unforced)| outcome(&compiled, unforced))
        .map_err(|error| Problem::new(error, source))
    };
    Allocator::VALUES.iter().map(try_one).chain(theirs).collect()
}

/// The next budget of `file` at which nothing spills, if there is one near the peak pressure.
pub fn budget_without_spills(
    source: &str,
    settings: &Settings,
    request: &Request,
    file: usize,
) -> Option<u32> {
    let now = compile_with(source, settings, request).ok()?;
    let (stats, target) = (now.stats().files.get(file)?, &now.machine().target);
    let budgets = stats.max_live.max(stats.budget + 1)..=target.files[file].capacity();
    budgets.take(MOST_TRIES).find(|budget| {
        let tried = compile_with(source, &settings.clone().with(&target.budget_key(file), budget), request);
        tried.is_ok_and(|tried| tried.spilled().is_empty())
    })
}
