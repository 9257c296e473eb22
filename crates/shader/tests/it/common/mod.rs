//! Helpers that the front end's tests share.

use regscope_core::Verdict;
use regscope_core::pipeline::{Compilation, Request, compile_program};
use regscope_ir::settings::Settings;

/// Compiles a shader that both judges must pass. `inputs` are written like settings: `p.x=1 n=2`.
pub fn right(source: &str, settings: &str, inputs: &str) -> Compilation {
    let pair = |pair: &str| pair.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned()));
    let inputs: Vec<(String, String)> = inputs.split_whitespace().filter_map(pair).collect();
    let request = Request { inputs: &inputs, ..Request::default() };
    let compilation = compile_program(source, &Settings::parse(settings).unwrap(), &request)
        .unwrap_or_else(|error| panic!("{error}, line {:?} of\n{source}", error.line(source)));
    assert_eq!(compilation.verdict(), Verdict::Ok, "{source}\n{}", compilation.code.output);
    assert!(compilation.findings.actual.finished, "{source}");
    compilation
}

pub fn bits(source: &str, inputs: &str) -> Vec<u32> {
    right(source, "", inputs).outputs().into_iter().map(|output| output.1).collect()
}

pub fn ints(source: &str, inputs: &str) -> Vec<i32> {
    bits(source, inputs).into_iter().map(u32::cast_signed).collect()
}

pub fn floats(source: &str, inputs: &str) -> Vec<f32> {
    bits(source, inputs).into_iter().map(f32::from_bits).collect()
}

pub fn result_names(compilation: &Compilation) -> Vec<String> {
    compilation.outputs().into_iter().map(|output| output.0).collect()
}

/// The line and the message of a refusal.
pub fn refusal(source: &str, settings: &str) -> (Option<u32>, String) {
    let outcome = compile_program(source, &Settings::parse(settings).unwrap(), &Request::default());
    let error = outcome.map(|done| done.code.output).expect_err(source);
    (error.line(source), error.message)
}

/// The code as the front end gives it, before any pass.
pub fn as_read(source: &str) -> String {
    let compilation = right(source, "", "");
    regscope_ir::text::print(&compilation.source.read, &compilation.config.target)
}

/// A test's own thread has no room for the deepest nesting in an unoptimised build.
pub fn on_large_stack(test: fn()) {
    let thread = std::thread::Builder::new().stack_size(regscope_ir::limits::STACK_BYTES);
    thread.spawn(test).unwrap().join().unwrap();
}
