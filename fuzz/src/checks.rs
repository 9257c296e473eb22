//! What must hold for any input. Each check says whether the input was accepted.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use regscope_core::Verdict;
use regscope_core::pipeline::{Compiled, Request, compile_with};
use regscope_explain::exercise::Grader;
use regscope_explain::lesson::check as check_lesson;
use regscope_explain::{report, steps};
use regscope_ir::choice::Choice;
use regscope_ir::reduction::Case;
use regscope_ir::settings::{Allocator, Language, Scope, Settings};
use regscope_ir::targets::{Remedy, Target};
use regscope_readers::language_of;
use regscope_view::lesson::{Bookmark, Lesson};
use regscope_view::link::{Link, settings_for_pinned_input};
use regscope_view::report::{Problem, Report, Subject};
use regscope_view::steps::Walk;
use serde_json::Value;

use crate::seeds;

/// Simulator steps. With more, endless loops would take most of the time.
const STEPS: u64 = 500;
/// How many values, lines and so on are explained.
const EXPLAINED: usize = 6;

pub fn source(text: &str, language: &str) -> bool {
    language_of(text);
    allocates(text, &Settings::default().with("language", language))
}

/// Whatever it is detected as is judged too. Mending never adds a fault, or spoils a line.
pub fn listing(text: &str, language: &str) -> bool {
    if language_of(text).is_listing() {
        judge(text, None, &Settings::default());
    }
    let settings = Settings::default().with("language", language);
    let Some((first, report)) = judge(text, None, &settings) else { return false };
    if let Some(mended) = &report.mended {
        let (again, _) = judge(mended, None, &first.settings()).expect("mended text is read");
        let unread = |compiled: &Compiled| {
            compiled.program().and_then(|done| Some(done.source.listing.as_ref()?.unread.len()))
        };
        assert!(unread(&again) <= unread(&first), "mending spoils a line: {}", findings(&again));
    }
    true
}

/// Both as LLVM left it, and as an allocator does it again.
pub fn mir(text: &str) -> bool {
    let allocator = Allocator::WORDS[text.len() % Allocator::WORDS.len()];
    let again =
        Settings::default().with("language", "mir").with("reallocate", "on").with("allocator", allocator);
    if let Some((compiled, _)) = judge(text, None, &again) {
        assert!(compiled.verdict() == Verdict::Ok, "{allocator} is wrong: {}", findings(&compiled));
    }
    listing(text, "mir")
}

/// A source and code for it, as `regscope reduce` prints them.
pub fn allocated(text: &str) -> bool {
    let Case { source, allocated } = Case::of_text(text);
    judge(&source, allocated.as_deref(), &Settings::default()).is_some()
}

pub fn target(json: &str) -> bool {
    let Ok(target) = Target::from_json(json) else { return false };
    let printed = serde_json::to_string(&target).unwrap();
    // Each edit of the target meets another program and allocator.
    let seed = json.bytes().map(usize::from).sum::<usize>();
    let settings = Settings::default().with("target", printed);
    let settings = settings.with("allocator", Allocator::WORDS[seed % Allocator::WORDS.len()]);
    Target::from_setting(settings.get("target").unwrap()).expect("a target reads back");
    allocates(&seeds::generated(seed as u64 % 64, &target), &settings);
    for text in seeds::mir().iter().filter(|_| target.mir.is_some()) {
        judge(text, None, &settings);
    }
    true
}

/// A link, or the JSON for one: edits of deflated bytes would hardly ever inflate.
pub fn link(text: &str) -> bool {
    let deflated = miniz_oxide::deflate::compress_to_vec(text.as_bytes(), 0);
    let wrapped = format!("#v1.{}", URL_SAFE_NO_PAD.encode(deflated));
    let Ok(mut link) = Link::decode(text).or_else(|_| Link::decode(&wrapped)) else { return false };
    // JSON's floats may read back a last digit apart.
    let without_json = |link: &Link| Link { view: Value::Null, pinned: None, ..link.clone() };
    assert_eq!(Link::decode(&link.encode()).map(|again| without_json(&again)), Ok(without_json(&link)));

    link.adopt_pinned_target();
    let Link { source, settings, allocated, pinned, .. } = &link;
    if let Some((_, report)) = judge(source, allocated.as_deref(), settings) {
        link.bug_report("", &report);
    }
    if let Some(input) = pinned.as_ref().and_then(|pinned| pinned.input.as_ref()) {
        judge(input, allocated.as_deref(), &settings_for_pinned_input(source, settings));
    }
    if let Ok(grader) = Grader::new(&link) {
        grader.grade(&link);
    }
    true
}

pub fn lesson(text: &str) -> bool {
    let Ok(lesson) = Lesson::read(text) else { return false };
    check_lesson(&lesson);
    let link = lesson.link(Bookmark { page: usize::MAX, tried: Some(0) });
    Lesson::read(&link.lesson.unwrap()).expect("a lesson reads back from its link");
    true
}

/// The final code, and the program that entered the allocator, read back to the same verdict.
fn allocates(source: &str, settings: &Settings) -> bool {
    let Some((first, report)) = judge(source, None, settings) else { return false };
    let is_in_other_notation = report.warnings.iter().any(|warning| warning.message.contains("shown as IR"));
    if first.verdict() != Verdict::Ok || first.is_machine_code() || is_in_other_notation {
        return true;
    }
    let (source, settings) = match &report.input {
        Some(input) => (input.as_str(), settings_for_pinned_input(source, &first.settings())),
        None => (source, first.settings()),
    };
    let request = Request { allocated: Some(first.output()), steps: Some(STEPS), ..Request::default() };
    let again = compile_with(source, &settings, &request)
        .unwrap_or_else(|error| panic!("it does not read back: {error}\n{source}\n{}", first.output()));
    assert!(again.verdict() == Verdict::Ok, "it reads back wrong: {}\n{source}", findings(&again));
    true
}

/// Compiles, and says all that the page could say of the result or the refusal.
fn judge(source: &str, allocated: Option<&str>, settings: &Settings) -> Option<(Compiled, Report)> {
    let request = Request { allocated, steps: Some(STEPS), trace: true, ..Request::default() };
    let compiled = match compile_with(source, settings, &request) {
        Ok(compiled) => compiled,
        Err(error) => {
            // The page cannot catch a panic, and the GLSL reader is not naga's.
            let is_glsl = settings.get("language") == Some(Language::Glsl.word());
            assert!(!(is_glsl && error.message.starts_with("naga cannot read")), "{error}");
            Problem::new(error, source);
            return None;
        }
    };
    let is_right = compiled.verdict() != Verdict::Wrong;
    if allocated.is_none() && must_be_right(&compiled) {
        assert!(is_right, "the compiler's own code is wrong: {}", findings(&compiled));
    }
    let is_proved_wrong = compiled.program().is_none_or(|program| !program.findings.faults.is_empty());
    assert!(is_right || is_proved_wrong, "the checker missed: {}", findings(&compiled));

    let report = report::of(&compiled, source);
    explain(&report);
    if allocated.is_none() {
        for walk in [Walk::Allocation, Walk::Hazards] {
            // A program that is too large for steps is refused.
            let _ = steps::sentences(&compiled, source, walk);
        }
    }
    Some((compiled, report))
}

/// Whether the compiler chose the registers, with a rule on for each hazard.
fn must_be_right(compiled: &Compiled) -> bool {
    let config = compiled.config();
    let mut hazards = config.target.hazards.iter().enumerate();
    !compiled.is_machine_code()
        && !config.options.language.is_listing()
        && config.options.scope != Scope::Written
        && hazards.all(|(index, hazard)| matches!(hazard.remedy, Remedy::Interlock) || config.guards(index))
}

fn explain(report: &Report) {
    use Subject::{CodeLine, Edge, Fault, Register, Row, SourceLine, Value, Wait};
    report.why(None);
    let subjects = (0..EXPLAINED).flat_map(|at| {
        [Value(at), Register(at), Edge(0, at), SourceLine(at), Row(at), CodeLine(at), Wait(at), Fault(at)]
    });
    for subject in subjects.filter(|&subject| report.has(subject)) {
        report.why(Some(subject));
        report.related(subject);
    }
}

fn findings(compiled: &Compiled) -> String {
    let messages = compiled.diagnostics().into_iter().map(|found| found.message);
    let lines = messages.chain([compiled.output().to_owned()]);
    lines.collect::<Vec<_>>().join("\n")
}
