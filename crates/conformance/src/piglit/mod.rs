//! Runs piglit's shader tests: both stages are compiled, and their final code draws in the simulator.

mod canvas;
mod script;
mod stage;

use anyhow::Result;
use regscope_conformance::corpus::{self, PiglitTest};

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
    Ok(vec![
        count("piglit 1.10, built-in functions and indexing", &|test| {
            is_generated(test, &["1.10"], &[FUNCTIONS, INDEXING])
        }),
        count("piglit 1.10, loops, unrolling and returns", &is_of_control_flow),
        count("piglit 1.20 and 1.30, built-in functions and indexing", &|test| {
            is_generated(test, &["1.20", "1.30"], &[FUNCTIONS, INDEXING])
        }),
    ])
}

fn draws_as_expected(text: &str) -> Outcome {
    let script = Script::read(text)?;
    for target in TARGETS {
        let draw = || {
            let vertex = Stage::compile(&script.vertex, "vertex", target)?;
            let fragment = Stage::compile(&script.fragment, "fragment", target)?;
            let mut canvas = Canvas::new(&vertex, &fragment);
            script.commands.iter().try_for_each(|command| canvas.obey(command))
        };
        draw().map_err(|cause| format!("{target}: {cause}"))?;
    }
    Ok(())
}
