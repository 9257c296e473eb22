//! What must stay true, and the judge of that.

use std::fmt;
use std::mem::{Discriminant, discriminant};

use regscope_ir::choice::Choice;
use regscope_ir::error::counted;
use regscope_ir::limits::COMPILE_STEPS;
use regscope_ir::settings::Settings;
use regscope_ir::{Error, Result};
use regscope_judge::check::{Fault, FaultKind, Flaw, counterpart};

use super::draft::{Id, Printed};
use super::{Measure, Original, Property};
use crate::pipeline::{Compilation, Compiled, Request, Verdict, compile_with};
use crate::stats::Stats;

fn figure(measure: Measure, stats: &Stats) -> u64 {
    match measure {
        Measure::Spills => (stats.stores + stats.reloads + stats.memory_operands).into(),
        Measure::Moves => stats.moves.into(),
        Measure::Registers => stats.registers.into(),
        Measure::Instructions => stats.instructions.into(),
        Measure::Cycles => stats.cycles,
    }
}

/// A fault, without what changes as the program shrinks.
#[derive(Clone, PartialEq)]
struct Symptom {
    kind: Discriminant<FaultKind>,
    /// What else tells it from others of its kind, such as which hazard it is. It is only compared.
    detail: String,
    /// In code that is judged as written: the instruction at fault, and the one that is the cause.
    at: Option<Id>,
    cause: Option<Id>,
}

impl Symptom {
    /// One for each fault. With `printed`, they are held to its instructions.
    fn all(compiled: &Compiled, printed: Option<&Printed>) -> Vec<Symptom> {
        match compiled {
            Compiled::Program(compilation) => {
                let faults = compilation.findings.faults.iter();
                faults.map(|fault| Symptom::of(fault, compilation, printed)).collect()
            }
            Compiled::Graph(coloring) => coloring.flaws.iter().map(Symptom::of_flaw).collect(),
        }
    }

    /// A wrong colour is a broken constraint, at no instruction.
    fn of_flaw(flaw: &Flaw) -> Symptom {
        let kind = discriminant(&FaultKind::Constraint(String::new()));
        Symptom { kind, detail: without_particulars(&flaw.message), at: None, cause: None }
    }

    fn of(fault: &Fault, compilation: &Compilation, printed: Option<&Printed>) -> Symptom {
        let id = |inst: usize| {
            let line = compilation.code.lines.get(fault.function)?.get(inst).filter(|_| inst > 0)?;
            printed?.ids.get(line).copied()
        };
        let in_source = |inst: usize| {
            let source = compilation.checked_against();
            source.functions[counterpart(source, &compilation.code.program, fault.function)?].body.get(inst)
        };
        let (detail, cause) = match &fault.kind {
            FaultKind::Constraint(sentence) => (without_particulars(sentence), None),
            FaultKind::OpenHazard { hazard, dependency, producer, .. } => {
                let name = &compilation.machine.target.hazards[*hazard].name;
                let code = &compilation.code.program.functions[fault.function];
                let unit = compilation.machine.target.unit_of(&code.body[*producer], code);
                (format!("{name} {dependency:?} {unit:?}"), Some(*producer))
            }
            FaultKind::WrongValue { inst, operand, holds, writer, .. } => {
                let wants_name = in_source(*inst).is_some_and(|inst| inst.operand(*operand).var().is_some());
                (format!("{wants_name} {} {}", holds.is_some(), writer.is_some()), *writer)
            }
            FaultKind::Told(told) => (
                without_particulars(told.sentence.split(", by way").next().unwrap_or_default()),
                told.writers.first().copied(),
            ),
            FaultKind::Mismatch { expected } => {
                let expected =
                    expected.and_then(in_source).map(|inst| (discriminant(&inst.op), inst.op.opcode()));
                (format!("{expected:?}"), None)
            }
            _ => (String::new(), None),
        };
        Symptom { kind: discriminant(&fault.kind), detail, at: id(fault.inst), cause: cause.and_then(id) }
    }
}

/// A sentence without its names and numbers.
fn without_particulars(sentence: &str) -> String {
    let is_general = |word: &&str| !word.contains(|c: char| c == '`' || c.is_ascii_digit());
    sentence.split(' ').filter(is_general).collect::<Vec<_>>().join(" ")
}

/// The rule of the first fault, if that is a hazard.
fn broken_rule(Compilation { machine, findings, .. }: &Compilation) -> Option<String> {
    let FaultKind::OpenHazard { hazard, .. } = findings.faults.first()?.kind else { return None };
    Some(machine.target.rule_for(&machine.target.hazards[hazard])?.name.clone())
}

/// A step limit with room for a run like the source's, or 0 if that never ends.
fn short_limit(compilation: &Compilation) -> u64 {
    let run = &compilation.findings.expected;
    let steps: u64 = run.counts.iter().flatten().map(|&count| u64::from(count)).sum();
    if run.finished { (2 * steps + 1000).min(COMPILE_STEPS) } else { 0 }
}

fn source_finishes(compiled: &Compiled) -> bool {
    compiled.program().is_none_or(|compilation| compilation.findings.expected.finished)
}

pub struct Judge {
    property: Property,
    /// The faults at the start. The first is the one to keep, and no other sort may appear.
    symptoms: Vec<Symptom>,
    /// Whether the faults are held to their instructions, as well as to their kinds.
    is_pinned: bool,
    is_written: bool,
    must_finish: bool,
    must_store: bool,
    /// A short step limit, where only the checker matters. Many candidates loop for ever.
    steps: Option<u64>,
    /// The rule of the fault to keep, if it is a hazard.
    rule: Option<String>,
}

impl Judge {
    /// Also gives the result that has the property.
    pub fn of(original: Original, property: Property) -> Result<(Compiled, Judge)> {
        let request = Request { allocated: original.allocated, read: original.read, ..Request::default() };
        let compiled = compile_with(original.source, original.settings, &request)?;
        let is_written = original.allocated.is_some()
            || compiled.is_machine_code()
            || compiled.config().options.language.is_listing();
        if matches!(property, Property::WorseThan(..)) && is_written {
            return Err(Error::new("no allocator runs on code that is allocated already"));
        }
        let symptoms = Symptom::all(&compiled, None);
        let needs_only_checker = property == Property::Wrong && !symptoms.is_empty();
        let judge = Judge {
            property,
            symptoms,
            is_pinned: false,
            is_written,
            must_finish: source_finishes(&compiled),
            must_store: property == Property::Spills && compiled.stats().stores > 0,
            steps: if needs_only_checker { compiled.program().map(short_limit) } else { None },
            rule: compiled.program().and_then(broken_rule),
        };
        match judge.objection(&compiled, original.source, original.settings, &request)? {
            Some(reason) => Err(Error::new(format!("there is nothing to reduce: {reason}"))),
            None => Ok((compiled, judge)),
        }
    }

    /// The settings without which the property would be about something else.
    pub fn fixed_keys(&self) -> Vec<&'static str> {
        let is_about_allocator = !matches!(self.property, Property::Wrong | Property::Compiles);
        let keys = [("target", true), ("allocator", is_about_allocator)];
        keys.into_iter().filter(|key| key.1).map(|key| key.0).collect()
    }

    /// Deleting a wait or a copy from written code makes a new fault of the same kind. So from here on,
    /// a fault counts only at its own instruction, and with its own cause.
    pub fn pin_fault(&mut self, printed: &Printed) {
        if self.is_written
            && let Ok(compiled) = compile(printed, self.steps)
        {
            let kept = self.symptoms.first().cloned();
            self.symptoms = Symptom::all(&compiled, Some(printed));
            let is_like = |kept: &Symptom, it: &Symptom| (it.kind, &it.detail) == (kept.kind, &kept.detail);
            if let Some(at) = kept.and_then(|kept| self.symptoms.iter().position(|it| is_like(&kept, it))) {
                self.symptoms.swap(0, at);
            }
            self.is_pinned = true;
        }
    }

    pub fn accepts(&self, printed: &Printed) -> bool {
        let Ok(compiled) = compile(printed, self.steps) else { return false };
        if self.property == Property::Compiles {
            return true;
        }
        let symptoms = Symptom::all(&compiled, self.is_pinned.then_some(printed));
        let is_old = |new: &Symptom| self.symptoms.iter().any(|old| (old.kind, old.at) == (new.kind, new.at));
        let kept = self.symptoms.first().filter(|_| self.property == Property::Wrong);
        let objection =
            || self.objection(&compiled, &printed.case.source, &Settings::default(), &Request::default());
        // An input that only the source has would be missed by any code.
        let is_pair = printed.case.allocated.is_some() && !printed.ids.is_empty();
        let has_undeclared = compiled.program().is_some_and(|done| !done.source.undeclared_inputs.is_empty());
        symptoms.iter().all(is_old)
            && kept.is_none_or(|kept| symptoms.contains(kept))
            && (source_finishes(&compiled) || !self.must_finish)
            && (compiled.stats().stores > 0 || !self.must_store)
            && (!has_undeclared || !is_pair)
            && objection() == Ok(None)
    }

    /// Why the result of `source` lacks the property, if it does.
    fn objection(
        &self,
        compiled: &Compiled,
        source: &str,
        settings: &Settings,
        request: &Request,
    ) -> Result<Option<String>> {
        let stats = compiled.stats();
        Ok(match self.property {
            Property::Wrong => (compiled.verdict() != Verdict::Wrong)
                .then(|| format!("the verdict is {}", compiled.verdict().word())),
            Property::Spills => (figure(Measure::Spills, stats) == 0 && compiled.spilled().is_empty())
                .then(|| format!("nothing spills in {}", counted(compiled.machine().budgets[0], "register"))),
            Property::MoreRegistersThan(most) => (stats.registers <= most)
                .then(|| format!("it uses {}, not more than {most}", counted(stats.registers, "register"))),
            Property::WorseThan(other, measure) => {
                let rival = compile_with(source, &settings.clone().with("allocator", other.word()), request)?;
                if measure == Measure::Cycles && (stats.cut_off || rival.stats().cut_off) {
                    return Ok(Some(
                        "a run is cut off at the step limit, so its cycles are not known".to_owned(),
                    ));
                }
                let (own, theirs) = (figure(measure, stats), figure(measure, rival.stats()));
                let (name, other) = (compiled.config().options.allocator.word(), other.word());
                (own <= theirs).then(|| {
                    format!(
                        "in {}, `{name}` has {own} and `{other}` {theirs}, so it is no worse",
                        measure.word()
                    )
                })
            }
            Property::Compiles => None,
        })
    }
}

/// From its text alone, so that what is accepted will reproduce.
fn compile(Printed { case, .. }: &Printed, steps: Option<u64>) -> Result<Compiled> {
    let request = Request { allocated: case.allocated.as_deref(), steps, ..Request::default() };
    compile_with(&case.source, &Settings::default(), &request)
}

/// A clause that can follow "while".
impl fmt::Display for Judge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.property, &self.rule) {
            (Property::Wrong, Some(rule)) => write!(f, "the hazard of rule `{rule}` is open"),
            (Property::Wrong, None) => write!(f, "the verdict is wrong in the same way"),
            (Property::Spills, _) => write!(f, "it spills"),
            (Property::MoreRegistersThan(most), _) => write!(f, "it uses over {}", counted(most, "register")),
            (Property::WorseThan(other, measure), _) => {
                write!(f, "it has more {} than with `{}`", measure.word(), other.word())
            }
            (Property::Compiles, _) => write!(f, "the test passes"),
        }
    }
}
