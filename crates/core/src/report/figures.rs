//! The figures of one compile, and the questions that take several compiles to answer.

use serde::{Deserialize, Serialize};

use super::Problem;
use crate::compilation::{Compilation, Verdict};
use crate::pipeline::{Request, compile_with};
use crate::settings::{Allocator, Choice};
use crate::stats::Stats;
use crate::target::{Remedy, Target};
use crate::{Config, Settings};

/// The search for a budget without spills gives up after this many compiles.
const MOST_TRIES: usize = 16;

#[derive(Debug, Serialize, Deserialize)]
pub struct Figure {
    /// In the singular.
    pub noun: String,
    pub number: usize,
    more_is_better: bool,
}

impl Figure {
    /// Whether it is beaten by none of `others` and beats one.
    pub fn is_best<'a>(&self, others: impl Iterator<Item = &'a Figure>) -> bool {
        let mut different = others.filter(|other| other.number != self.number).peekable();
        different.peek().is_some()
            && different.all(|other| (self.number > other.number) == self.more_is_better)
    }
}

/// The budget at which more waves would fit.
#[derive(Debug, Serialize, Deserialize)]
pub struct Gain {
    pub file: usize,
    pub budget: usize,
}

/// The same figures for every program on one target, so that they line up in a table.
pub(super) fn figures(compilation: &Compilation) -> Vec<Figure> {
    let (stats, target) = (&compilation.stats, &compilation.machine.target);
    let figure = |noun: &str, number: u64| Figure {
        noun: noun.to_owned(),
        number: number as usize,
        more_is_better: false,
    };
    let files =
        stats.files.iter().enumerate().filter(|&(index, _)| index == 0 || target.files[index].capacity() > 1);
    let mut figures: Vec<_> =
        files.map(|(index, file)| figure(register_noun(target, index), file.registers.into())).collect();
    if compilation.graph.is_some() {
        figures.truncate(1);
        figures.extend([figure("spill", stats.spills.into()), figure("move", stats.moves.into())]);
        return figures;
    }
    let counts = [
        ("spill", stats.spills, true),
        ("reload", stats.reloads, true),
        ("move", stats.moves, true),
        ("wait", stats.waits, !target.waits.is_empty()),
        ("nop", stats.nops, target.hazards.iter().any(|hazard| matches!(hazard.remedy, Remedy::Delay(_)))),
    ];
    figures.extend(
        counts.into_iter().filter(|count| count.2).map(|(noun, number, _)| figure(noun, number.into())),
    );
    figures.push(figure("cycle", stats.cycles));
    figures.extend(stats.waves.map(|waves| Figure { more_is_better: true, ..figure("wave", waves.into()) }));
    figures
}

/// "register", or where there are several files, the file's title in the singular: "VGPR".
pub(super) fn register_noun(target: &Target, file: usize) -> &str {
    let title = &target.files[file].title;
    if target.files.len() == 1 { "register" } else { title.strip_suffix('s').unwrap_or(title) }
}

pub(super) fn gain(stats: &Stats) -> Option<Gain> {
    stats.files.iter().enumerate().find_map(|(file, stats)| {
        Some(Gain { file, budget: (stats.registers - stats.to_gain_a_wave?) as usize })
    })
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub right: bool,
    /// Whether the run ended, without which its cycles say little.
    pub finished: bool,
    /// Whether the settings in [`FORCING`] did not fit, and were left out.
    pub unforced: bool,
    pub figures: Vec<Figure>,
}

impl Outcome {
    pub(crate) fn of(compilation: &Compilation, unforced: bool) -> Outcome {
        let (right, finished) = (compilation.verdict() == Verdict::Ok, compilation.actual.finished);
        Outcome { right, finished, unforced, figures: figures(compilation) }
    }
}

pub type Comparison = Result<Outcome, Problem>;

/// The settings that make an allocator's decisions for it.
pub const FORCING: [&str; 4] = ["moves", "force-order", "force-spill", "force-color"];

/// Compiles, without the forced decisions if they do not fit. Also says whether they were left out.
pub(crate) fn compile_fitting(
    source: &str,
    settings: &Settings,
    request: &Request,
) -> crate::Result<(Compilation, bool)> {
    compile_with(source, settings, request).map(|compilation| (compilation, false)).or_else(|error| {
        let given = Config::resolve(source, settings)?.options.spelled_out();
        if FORCING.iter().all(|key| given.get(key) == Some("none")) {
            return Err(error);
        }
        let unforced = FORCING.iter().fold(settings.clone(), |settings, key| settings.with(key, "none"));
        Ok((compile_with(source, &unforced, request)?, true))
    })
}

/// The outcome for each of [`Allocator::VALUES`].
pub fn compare_allocators(source: &str, settings: &Settings, request: &Request) -> Vec<Comparison> {
    let outcome = |allocator: &Allocator| {
        compile_fitting(source, &settings.clone().with("allocator", allocator.word()), request)
            .map(|(compilation, unforced)| Outcome::of(&compilation, unforced))
            .map_err(|error| Problem::new(error, source))
    };
    Allocator::VALUES.iter().map(outcome).collect()
}

/// The next budget of `file` at which nothing spills, if there is one near the peak pressure.
pub fn budget_without_spills(
    source: &str,
    settings: &Settings,
    request: &Request,
    file: usize,
) -> Option<u32> {
    let now = compile_with(source, settings, request).ok()?;
    let (stats, target) = (now.stats.files.get(file)?, &now.machine.target);
    let budgets = stats.max_live.max(stats.budget + 1)..=target.files[file].capacity();
    budgets.take(MOST_TRIES).find(|budget| {
        let tried = compile_with(source, &settings.clone().with(&target.budget_key(file), budget), request);
        tried.is_ok_and(|tried| tried.spilled().is_empty())
    })
}
