//! Holds what a lesson states against the compiler.

use regscope_core::{Compilation, Request, Verdict, compile_with};
use regscope_ir::Lines;
use regscope_ir::error::suggest;
use regscope_ir::order::Order;
use regscope_ir::targets::Dependency;
use regscope_judge::check::{Fault, FaultKind};
use regscope_view::lesson::{Fact, Lesson, Mistake, Scene};
use regscope_view::report::Report;

use crate::report;

/// The word by which a `fault` claim names it.
fn kind_of(fault: &Fault) -> &'static str {
    match fault.kind {
        FaultKind::WrongValue { .. } => "value",
        FaultKind::OpenHazard { dependency: Some(Dependency::Raw), .. } => "raw",
        FaultKind::OpenHazard { dependency: Some(Dependency::Waw), .. } => "waw",
        FaultKind::OpenHazard { dependency: Some(Dependency::War), .. } => "war",
        FaultKind::OpenHazard { .. } => "order",
        FaultKind::Constraint(_) => "constraint",
        FaultKind::NotRestored(_) => "unrestored",
        _ => "mismatch",
    }
}

/// The line that wrote the wrong value, or that started the operation which is still open.
fn culprit(compilation: &Compilation, fault: &Fault) -> Option<u32> {
    let inst = match fault.kind {
        FaultKind::WrongValue { writer, .. } => writer?,
        FaultKind::OpenHazard { producer, .. } => producer,
        _ => return None,
    };
    Some(compilation.code_lines[fault.function][inst])
}

fn list_lines(lines: impl Iterator<Item = u32>) -> String {
    let mut lines: Vec<u32> = lines.collect();
    lines.dedup();
    lines.iter().map(|line| format!("line {line}")).collect::<Vec<_>>().join(", ")
}

/// The compiler's answer, in words that a claim could use.
fn answer(fact: &Fact, compilation: &Compilation, source: &str) -> Result<String, String> {
    let stats = &compilation.stats;
    let number = match fact.name.as_str() {
        "verdict" if compilation.verdict() == Verdict::Ok => return Ok("right".to_owned()),
        "verdict" => return Ok("wrong".to_owned()),
        "spilled" => return Ok(compilation.spilled().join(", ")),
        "fault" => {
            let faults = compilation.faults.iter().filter(|fault| kind_of(fault) == fact.about);
            return Ok(list_lines(faults.filter_map(|fault| compilation.line_of(fault))));
        }
        "live-in" | "live-out" => return live_set(fact, compilation, source),
        "least" => return Err("`least` is known only where the budget is refused".to_owned()),
        "cycles" | "stalls" if stats.cut_off => {
            return Err(format!("the run is cut off at the step limit, so `{}` is not known", fact.name));
        }
        "budget" => stats.files[0].budget.into(),
        "registers" => stats.registers.into(),
        "pressure" => stats.max_live.into(),
        "instructions" => stats.instructions.into(),
        "span" => stats.span.into(),
        "spilled-values" => compilation.spilled().len() as u64,
        "stores" => stats.stores.into(),
        "memory-operands" => stats.memory_operands.into(),
        "spills" => stats.spills.into(),
        "reloads" => stats.reloads.into(),
        "moves" => stats.moves.into(),
        "waits" => stats.waits.into(),
        "nops" => stats.nops.into(),
        "cycles" => stats.cycles,
        "stalls" => stats.stalls,
        "waves" => stats.waves.ok_or("this target has no waves")?.into(),
        "edges" => compilation.edges(0).map_err(|error| error.message)?.len() as u64,
        _ => return of_value(fact, &report::report(compilation, source)),
    };
    Ok(number.to_string())
}

fn live_set(fact: &Fact, compilation: &Compilation, source: &str) -> Result<String, String> {
    let lines = Lines::new(source);
    let instructions = compilation.input.instructions().filter(|inst| inst.op.is_instruction());
    let mut here = instructions
        .zip(compilation.live_sets())
        .filter(|(inst, _)| Ok(lines.line(inst.span)) == fact.about.parse());
    let set = match fact.name.as_str() {
        "live-in" => here.next().map(|(_, (before, _))| before),
        _ => here.last().map(|(_, (_, after))| after),
    };
    Ok(set.ok_or_else(|| format!("line {} of the program has no instruction", fact.about))?.join(", "))
}

fn of_value(fact: &Fact, report: &Report) -> Result<String, String> {
    let names = || report.values.iter().map(|value| value.name.as_str());
    let value = names().position(|name| name == fact.about).ok_or_else(|| {
        format!("the program has no value `{}`{}", fact.about, suggest(&fact.about, names()))
    })?;
    let neighbours = report.neighbours(value).into_iter().map(|other| report.values[other].name.as_str());
    Ok(match fact.name.as_str() {
        "register" => report.place_name(value),
        "degree" => neighbours.count().to_string(),
        "neighbours" => neighbours.collect::<Vec<_>>().join(", "),
        _ => report.values[value].extent().map(|end| report.row_name(report.row_at(end))).join(" to "),
    })
}

/// Why `stated` is not so, if it is not.
fn objection(
    fact: &Fact,
    stated: &str,
    compiled: &regscope_ir::Result<Compilation>,
    source: &str,
) -> Option<String> {
    let answer = match (fact.name.as_str(), compiled) {
        ("code", Ok(compilation)) => {
            let code = stated.trim_matches('`');
            let has_it = compilation.output.lines().any(|line| has_phrase(line, code));
            return (!has_it).then(|| format!("the final code has no `{code}`"));
        }
        ("culprit", Ok(compilation)) => {
            let lines = || compilation.faults.iter().filter_map(|fault| culprit(compilation, fault));
            if lines().any(|line| items(stated) == [line.to_string()]) {
                return None;
            }
            Ok(list_lines(lines()))
        }
        (_, Ok(compilation)) => answer(fact, compilation, source),
        ("verdict", Err(_)) => Ok("refused".to_owned()),
        ("least", Err(regscope_ir::Error { remedy: Some((key, least)), .. })) if key.starts_with("regs") => {
            Ok(least.clone())
        }
        (_, Err(error)) => Err(format!("the example is refused: {error}")),
    };
    match answer {
        Ok(answer) if items(&answer) == items(stated) => None,
        Ok(answer) => {
            let answer = if answer.is_empty() { "nothing" } else { &answer };
            let fact = format!("{} {}", fact.name, fact.about);
            Some(format!("`{}` is {answer}, not {stated}", fact.trim_end()))
        }
        Err(objection) => Some(objection),
    }
}

/// Whether the words of `phrase` stand in a row in `line`, so that `r1` does not match `r12`.
fn has_phrase(line: &str, phrase: &str) -> bool {
    let [line, phrase] = [line, phrase].map(|text| text.split_whitespace().collect::<Vec<_>>());
    !phrase.is_empty() && line.windows(phrase.len()).any(|run| run == phrase)
}

/// The names or numbers in a phrase, sorted. Zero and the empty list are the same.
fn items(phrase: &str) -> Vec<String> {
    const FILLERS: [&str; 10] = ["", "allocated", "and", "to", "line", "lines", "no", "none", "nothing", "0"];
    const NUMBERS: [&str; 10] =
        ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
    let item = |word: &str| {
        let lower = word.to_lowercase();
        let number = (1..).zip(NUMBERS).find(|(_, name)| *name == lower);
        let word = number.map_or(word.to_owned(), |(number, _): (u32, _)| number.to_string());
        (!FILLERS.contains(&lower.as_str())).then_some(word)
    };
    let mut items: Vec<_> = phrase.split([' ', ',', '`', '{', '}']).filter_map(item).collect();
    items.order();
    items
}

/// A fault of a kind that no claim accounts for.
fn unnamed_fault(scene: &Scene, compilation: &Compilation) -> Option<String> {
    let is_named = |fault: &&Fault| {
        scene.claims().any(|(_, fact, _)| fact.name == "fault" && fact.about == kind_of(fault))
    };
    let fault = compilation.faults.iter().find(|fault| !is_named(fault))?;
    Some(format!("no `fault {}` claim covers this: {}", kind_of(fault), compilation.explain(fault)))
}

fn check_scene(scene: &Scene) -> Vec<Mistake> {
    let example = &scene.example;
    let request = Request { allocated: example.allocated.as_deref(), ..Request::default() };
    let compiled = compile_with(&example.source, &example.settings, &request);
    let foreseen = scene.claims().any(|(_, fact, _)| fact.name == "verdict" || fact.name == "least");
    let surprise = match &compiled {
        Err(error) if !foreseen => Some(format!("the example is refused: {error}")),
        Ok(compilation) if scene.names_faults() => unnamed_fault(scene, compilation),
        Ok(compilation) if compilation.verdict() == Verdict::Wrong && !foreseen => {
            Some("the example's code is wrong, and no `[wrong](verdict)` says so".to_owned())
        }
        _ => None,
    };
    if let Some(message) = surprise {
        return vec![Mistake { line: scene.line, message }];
    }
    let mistake = |(stated, fact, line): (&str, &Fact, usize)| {
        Some(Mistake { line, message: objection(fact, stated, &compiled, &example.source)? })
    };
    scene.claims().filter_map(mistake).collect()
}

/// Compiles every example, and lists the claims that do not hold.
pub fn check(lesson: &Lesson) -> Vec<Mistake> {
    lesson.scenes().flat_map(check_scene).collect()
}
