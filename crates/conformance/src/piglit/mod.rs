//! Runs piglit's shader tests: both stages are compiled, and their final code draws in the simulator.

mod canvas;
mod scope;
mod script;
mod stage;

use anyhow::Result;
use regscope_conformance::corpus::{self, PiglitTest};
use regscope_conformance::glslang;

use crate::suite::{Count, Outcome, Share, TARGETS};
use canvas::Canvas;
use script::Script;
use stage::Stage;

const QUICK: usize = 40;

/// The generated fragment tests of built-in functions and indexing up to 1.30, and 1.10's of control flow.
fn suits_glslang(test: &PiglitTest) -> bool {
    let is_in = |version, topic| {
        test.path.starts_with(&format!("generated_tests/spec/glsl-{version}/execution/{topic}/fs-"))
    };
    let is_generated = |version| is_in(version, "built-in-functions") || is_in(version, "variable-indexing");
    let topic = test.path.strip_prefix("tests/spec/glsl-1.10/execution/").unwrap_or_default();
    ["1.10", "1.20", "1.30"].into_iter().any(is_generated)
        || ["loop", "unroll", "return"].iter().any(|word| topic.contains(word))
}

pub fn run(share: Share) -> Result<Vec<Count>> {
    let tests = corpus::piglit()?;
    let in_scope: Vec<(&PiglitTest, Script)> =
        tests.iter().filter_map(|test| Some((test, scope::script(test)?))).collect();
    let count = |title: &str, wanted: fn(&PiglitTest) -> bool, judge: fn(&Script) -> Outcome| {
        let cases = share.of(in_scope.iter().filter(|case| wanted(case.0)).collect(), QUICK);
        Count::of(title, &cases, |case| case.0.path.clone(), |case| judge(&case.1))
    };
    Ok(vec![
        count("piglit's written tests", |test| test.path.starts_with("tests/"), draws_as_glsl),
        count("piglit's generated tests", |test| test.path.starts_with("generated_tests/"), draws_as_glsl),
        count("piglit as SPIR-V", suits_glslang, draws_as_spirv),
    ])
}

fn draws_as_glsl(script: &Script) -> Outcome {
    TARGETS.into_iter().try_for_each(|target| draw(script, &script.fragment, "glsl", target))
}

/// The fragment shader goes through glslang, and is drawn before `spirv-opt -O` on one target, and after it
/// on the other.
fn draws_as_spirv(script: &Script) -> Outcome {
    // SPIR-V lacks the old built-in variables, and a shader may not declare names that start with `gl_`.
    const HEAD: &str = "#version 330\n#define varying in
        in vec4 old_Color; in vec4 old_TexCoord[8]; out vec4 old_FragColor;\n";
    let lines = script.fragment.lines().filter(|line| !line.starts_with("#version"));
    let mut glsl = lines.fold(HEAD.to_owned(), |glsl, line| glsl + line + "\n");
    for name in ["Color", "TexCoord", "FragColor"] {
        glsl = glsl.replace(&format!("gl_{name}"), &format!("old_{name}"));
    }
    let forms =
        glslang::spirv(&glsl, &["-G", "--auto-map-locations"]).map_err(|cause| format!("{cause:#}"))?;
    for (source, target) in forms.iter().zip(TARGETS) {
        draw(script, &source.replace("\"old_", "\"gl_"), "spirv", target)?;
    }
    Ok(())
}

fn draw(script: &Script, fragment: &str, language: &str, target: &str) -> Outcome {
    let run = || {
        let vertex = Stage::compile(&script.vertex, "glsl", "vertex", target)?;
        let fragment = Stage::compile(fragment, language, "fragment", target)?;
        let mut canvas = Canvas::new(&vertex, &fragment, script.window);
        script.commands.iter().try_for_each(|command| canvas.obey(command))
    };
    run().map_err(|cause| format!("{target}: {cause}"))
}
