//! Which tests count. The rule reads only a test's name and text, never how Regscope does on it.

use regscope_conformance::corpus::PiglitTest;

use super::script::{Command, Script, words};

/// Parts of the names of what the manual lists as not read.
const REFUSED: [&str; 10] =
    ["double", "dvec", "dmat", "int64", "atomic_uint", "subroutine", "noise1", "noise2", "noise3", "noise4"];
/// Parts of names that need what the canvas lacks: textures, neighbouring pixels, clipping and samples.
const NOT_DRAWN: [&str; 9] = [
    "sampler",
    "image",
    "dFd",
    "fwidth",
    "interpolateAt",
    "gl_Clip",
    "gl_Sample",
    "origin_upper_left",
    "pixel_center_integer",
];
/// Tests with these in their names want tiny results flushed to 0. GLSL allows either, and the IR keeps them.
const ABOUT_SUBNORMALS: [&str; 2] = ["underflow", "ldexp"];

/// A test counts if it probes a colour, and has only sections, commands and names that the runner knows.
pub fn script(test: &PiglitTest) -> Option<Script> {
    let script = Script::read(&test.text)?;
    let is_left_out = |word: &str| REFUSED.iter().chain(&NOT_DRAWN).any(|part| word.contains(part));
    let reasons_against = [
        !script.commands.iter().any(|command| matches!(command, Command::Probe(..))),
        words(&script.vertex).chain(words(&script.fragment)).any(is_left_out),
        ABOUT_SUBNORMALS.iter().any(|topic| test.path.contains(topic)),
        // The canvas joins the stages by name, not by location and component.
        words(&script.vertex).any(|word| word == "component"),
        // A limit on memory marks the tests that forbid inlining every call.
        test.text.contains("\nrlimit "),
    ];
    (!reasons_against.contains(&true)).then_some(script)
}
