//! Mesa's dumps compile everywhere, and the final code computes what Mesa rendered.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use regscope_core::Verdict;
use regscope_core::pipeline::{Compilation, Request, compile_program};
use regscope_ir::choice::Choice;
use regscope_ir::limits::RUN_STEPS;
use regscope_ir::settings::{Allocator, PRESETS, Settings};
use regscope_ir::targets::{BUILT_IN, Target};
use serde::Deserialize;

#[derive(Deserialize)]
struct Rendered {
    p: [f32; 4],
    color: [f32; 4],
}

struct Dump {
    name: String,
    source: String,
    rendered: Vec<Rendered>,
}

fn dumps() -> Vec<Dump> {
    let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../examples/mesa");
    let expected = fs::read_to_string(folder.join("expected.json")).unwrap();
    let mut expected: BTreeMap<String, Vec<Rendered>> = serde_json::from_str(&expected).unwrap();
    let mut dumps = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.extension().is_some_and(|extension| extension == "tgsi") {
            let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
            let rendered = expected.remove(&name).unwrap_or_default();
            dumps.push(Dump { name, source: fs::read_to_string(path).unwrap(), rendered });
        }
    }
    assert!(!dumps.is_empty() && expected.is_empty(), "expected.json names a dump that is missing");
    dumps
}

/// Compiles at the budget in `settings`, or at the least one if that is higher.
fn judge(dump: &Dump, settings: &Settings, rendered: Option<&Rendered>) -> Compilation {
    let context = format!("{} with {:?}", dump.name, settings.0);
    let values = rendered.iter().flat_map(|rendered| "xyzw".chars().zip(rendered.p));
    let inputs: Vec<_> = values.map(|(c, value)| (format!("in0.{c}"), format!("{value:?}"))).collect();
    let request = Request { inputs: &inputs, steps: Some(RUN_STEPS), ..Request::default() };
    let compilation = compile_program(&dump.source, settings, &request)
        .or_else(|error| match &error.remedy {
            Some((key, least)) if key == "regs" => {
                compile_program(&dump.source, &settings.clone().with(key, least), &request)
            }
            _ => Err(error),
        })
        .unwrap_or_else(|error| panic!("{context}: {error}"));
    assert_eq!(compilation.verdict(), Verdict::Ok, "{context}");
    assert!(compilation.finished(), "{context}");
    if let Some(Rendered { color, .. }) = rendered {
        let (names, bits): (Vec<_>, Vec<_>) = compilation.outputs().into_iter().unzip();
        assert_eq!(names, ["out0.x", "out0.y", "out0.z", "out0.w"], "{context}");
        for (actual, expected) in bits.into_iter().map(f32::from_bits).zip(color) {
            let tolerance = 1e-3 * expected.abs().max(1.0);
            assert!((actual - expected).abs() <= tolerance, "{context}: {actual}, not {expected}");
        }
    }
    compilation
}

#[test]
fn every_rendered_value_is_computed() {
    for dump in dumps() {
        for rendered in &dump.rendered {
            judge(&dump, &Settings::default(), Some(rendered));
        }
    }
}

/// The cases take turns at the rendered values.
fn at_each_budget_on_each_target(key: &str, value: &str) {
    for dump in dumps() {
        let mut rendered = dump.rendered.iter().cycle();
        for (target, json) in BUILT_IN {
            let capacity = Target::from_json(json).unwrap().files[0].capacity();
            for budget in [6, 12, 64.min(capacity)] {
                let settings =
                    Settings::default().with(key, value).with("target", target).with("regs", budget);
                // Some dumps loop without a bound, which `flat` rightly refuses.
                let settings = settings.with("no-loops", "off");
                judge(&dump, &settings, rendered.next());
            }
        }
    }
}

#[test]
fn every_allocator_that_spills_is_right_at_every_budget() {
    for allocator in Allocator::VALUES.iter().filter(|&&allocator| allocator != Allocator::Trivial) {
        at_each_budget_on_each_target("allocator", allocator.word());
    }
}

#[test]
fn every_preset_is_right_at_every_budget() {
    for preset in PRESETS {
        at_each_budget_on_each_target("preset", preset.name);
    }
}

#[test]
fn the_trivial_allocator_is_right_where_registers_abound() {
    let settings = Settings::parse("allocator=trivial target=tgsi").unwrap();
    for dump in dumps() {
        assert_eq!(judge(&dump, &settings, dump.rendered.first()).stats().spills, 0);
    }
}
