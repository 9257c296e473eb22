//! Runs piglit's shader tests: both stages are compiled, and their final code draws in the simulator.

mod canvas;
mod script;
mod stage;

use anyhow::Result;
use regscope_conformance::corpus::{self, PiglitTest};
use regscope_conformance::glslang;

use crate::suite::{Count, Outcome, Share, TARGETS};
use canvas::Canvas;
use script::Script;
use stage::Stage;

fn file_name(test: &PiglitTest) -> &str {
    test.path.rsplit('/').next().unwrap_or_default()
}

const FUNCTIONS: &str = "built-in-functions";
const INDEXING: &str = "variable-indexing";

/// Whether it is one of the generated fragment tests of these versions and topics.
fn is_generated(test: &PiglitTest, versions: &[&str], topics: &[&str]) -> bool {
    let is_in = |version, topic| {
        test.path.starts_with(&format!("generated_tests/spec/glsl-{version}/execution/{topic}/fs-"))
    };
    versions.iter().any(|version| topics.iter().any(|topic| is_in(version, topic)))
}

fn is_of_control_flow(test: &PiglitTest) -> bool {
    let topic = test.path.strip_prefix("tests/spec/glsl-1.10/execution/").unwrap_or_default();
    ["loop", "unroll", "return"].iter().any(|word| topic.contains(word))
}

pub fn run(share: Share) -> Result<Vec<Count>> {
    let tests = corpus::piglit()?;
    let count = |title: &str, wanted: &dyn Fn(&PiglitTest) -> bool| {
        let cases = share.of(tests.iter().filter(|test| wanted(test)).collect(), 20);
        Count::of(title, &cases, |test| file_name(test).to_owned(), |test| draws_as_expected(&test.text))
    };
    let for_glslang = |test: &&PiglitTest| {
        is_of_control_flow(test) || is_generated(test, &["1.10", "1.20", "1.30"], &[FUNCTIONS, INDEXING])
    };
    let as_spirv = share.of(tests.iter().filter(for_glslang).collect(), 20);
    Ok(vec![
        count("piglit 1.10, built-in functions and indexing", &|test| {
            is_generated(test, &["1.10"], &[FUNCTIONS, INDEXING])
        }),
        count("piglit 1.10, loops, unrolling and returns", &is_of_control_flow),
        count("piglit 1.20 and 1.30, built-in functions and indexing", &|test| {
            is_generated(test, &["1.20", "1.30"], &[FUNCTIONS, INDEXING])
        }),
        Count::of(
            "piglit as SPIR-V",
            &as_spirv,
            |test| file_name(test).to_owned(),
            |test| draws_as_spirv(&test.text),
        ),
    ])
}

fn draws_as_expected(text: &str) -> Outcome {
    let script = Script::read(text)?;
    TARGETS.into_iter().try_for_each(|target| draw(&script, &script.fragment, "glsl", target))
}

/// The fragment shader goes through glslang, and is drawn before `spirv-opt -O` on one target, and after it
/// on the other.
fn draws_as_spirv(text: &str) -> Outcome {
    // SPIR-V lacks the old built-in variables, and a shader may not declare names that start with `gl_`.
    const HEAD: &str = "#version 330\n#define varying in
        in vec4 old_Color; in vec4 old_TexCoord[8]; out vec4 old_FragColor;\n";
    let script = Script::read(text)?;
    let lines = script.fragment.lines().filter(|line| !line.starts_with("#version"));
    let mut glsl = lines.fold(HEAD.to_owned(), |glsl, line| glsl + line + "\n");
    for name in ["Color", "TexCoord", "FragColor"] {
        glsl = glsl.replace(&format!("gl_{name}"), &format!("old_{name}"));
    }
    let forms =
        glslang::spirv(&glsl, &["-G", "--auto-map-locations"]).map_err(|cause| format!("{cause:#}"))?;
    for (source, target) in forms.iter().zip(TARGETS) {
        draw(&script, &source.replace("\"old_", "\"gl_"), "spirv", target)?;
    }
    Ok(())
}

fn draw(script: &Script, fragment: &str, language: &str, target: &str) -> Outcome {
    let run = || {
        let vertex = Stage::compile(&script.vertex, "glsl", "vertex", target)?;
        let fragment = Stage::compile(fragment, language, "fragment", target)?;
        let mut canvas = Canvas::new(&vertex, &fragment);
        script.commands.iter().try_for_each(|command| canvas.obey(command))
    };
    run().map_err(|cause| format!("{target}: {cause}"))
}
