//! Inputs to start from, made of the repository's examples, lessons, targets and stored links.

use std::fs;
use std::path::Path;

use regscope_core::compile;
use regscope_core::generate::{self, Shape};
use regscope_explain::exercise::fresh;
use regscope_ir::choice::Choice;
use regscope_ir::order::Order;
use regscope_ir::reduction::Case;
use regscope_ir::settings::{Language, Settings};
use regscope_ir::targets::{BUILT_IN, FOR_MIR, Target, for_mir};
use regscope_readers::language_of;
use regscope_view::exercise::{Answers, Kind, Recipe, Size};
use regscope_view::lesson::Lesson;
use regscope_view::link::Link;
use serde_json::Value;

fn files(folder: &str, extension: &str) -> Vec<String> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder)).unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|own| own == extension));
    paths.order();
    paths.iter().map(|path| fs::read_to_string(path).unwrap()).collect()
}

/// The lessons' examples in one language.
fn scenes(language: Language) -> Vec<String> {
    let mut sources = Vec::new();
    for text in lessons() {
        for page in Lesson::read(&text).unwrap().pages {
            let example = page.opening.example;
            if language_of(&example.source) == language {
                let settings = example.settings.0.iter().map(|(key, value)| format!("#! {key}={value}\n"));
                sources.push(format!("{}\n{}", example.source, settings.collect::<String>()));
            }
        }
    }
    sources
}

/// A short program that uses all that the target has.
pub fn generated(seed: u64, target: &Target) -> String {
    let shape =
        Shape { statements: 8, values: 4, control_flow: true, gotos: true, tuples: true, constraints: true };
    generate::program(seed, shape, target)
}

pub fn programs() -> Vec<String> {
    let for_target = |((name, json), seed): (&(&str, &str), u64)| {
        format!("#! target={name}\n{}", generated(seed, &Target::from_json(json).unwrap()))
    };
    [
        files("examples", "ir"),
        course("ir"),
        course("tac"),
        scenes(Language::Ir),
        BUILT_IN.iter().zip(0..).map(for_target).collect(),
    ]
    .concat()
}

pub fn allocated() -> Vec<String> {
    let with_its_code = |source: String| {
        let allocated = Some(compile(&source, &Settings::default()).ok()?.output);
        Some(Case { source, allocated }.text())
    };
    programs().into_iter().chain(graphs()).filter_map(with_its_code).collect()
}

pub fn tgsi() -> Vec<String> {
    files("examples/mesa", "tgsi")
}

pub fn graphs() -> Vec<String> {
    let dot = "graph g {\n  node [shape=circle]\n  a -- { b c } -- \"d e\"\n  a -- x [style=dashed]\n}\n";
    [files("examples", "graph"), course("live"), scenes(Language::Graph), vec![dot.to_owned()]].concat()
}

pub fn glsl() -> Vec<String> {
    [files("examples/mesa", "frag"), files("examples/mesa", "vert"), files("examples/shaders", "frag")]
        .concat()
}

pub fn amdgpu() -> Vec<String> {
    [files("examples/assembly", "s"), files("fuzz/seeds", "s"), scenes(Language::Amdgpu)].concat()
}

pub fn aco() -> Vec<String> {
    [files("examples/assembly", "aco"), files("fuzz/seeds", "aco")].concat()
}

pub fn mir() -> Vec<String> {
    [files("examples/mir", "mir"), files("fuzz/seeds", "mir")].concat()
}

pub fn ir3() -> Vec<String> {
    [files("examples/assembly", "ir3"), files("fuzz/seeds", "ir3")].concat()
}

/// With every field spelled out, each on its own line.
pub fn targets() -> Vec<String> {
    let spelled_out = |json| serde_json::to_string_pretty(&Target::from_json(json).unwrap()).unwrap();
    let for_mir = FOR_MIR.into_iter().filter_map(for_mir).map(String::from);
    BUILT_IN.iter().map(|(_, json)| spelled_out(json)).chain(for_mir).collect()
}

/// Links as they are sent, and the JSON inside them.
pub fn links() -> Vec<String> {
    let stored: Vec<Value> = serde_json::from_str(&files("crates/core/tests/links", "json")[0]).unwrap();
    let urls: Vec<String> = stored.iter().map(|kept| kept["url"].as_str().unwrap().to_owned()).collect();
    let exercises = Kind::VALUES.iter().map(|&kind| Link {
        answers: Some(Answers::default()),
        ..fresh(Recipe { kind, size: Size::Small, number: 1 })
    });
    let links = urls.iter().map(|url| Link::decode(url).unwrap()).chain(exercises);
    links.map(|link| serde_json::to_string_pretty(&link).unwrap()).chain(urls.clone()).collect()
}

pub fn lessons() -> Vec<String> {
    files("lessons", "lesson")
}

pub fn course(extension: &str) -> Vec<String> {
    [files("examples/courses", extension), files("fuzz/seeds", extension)].concat()
}
