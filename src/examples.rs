//! The programs in the Examples menu.

use crate::state::Work;

pub struct Example {
    pub title: &'static str,
    pub about: &'static str,
    file: &'static str,
    source: &'static str,
}

macro_rules! example {
    ($file:literal, $title:literal, $about:literal) => {
        Example {
            title: $title,
            about: $about,
            file: $file,
            source: include_str!(concat!("../examples/", $file)),
        }
    };
}

macro_rules! examples {
    ($($file:literal, $title:literal, $about:literal;)*) => { &[FIRST, $(example!($file, $title, $about)),*] };
}

/// What a newcomer sees. It has a name so that the first download can do without the others.
pub const FIRST: Example =
    example!("texels.ir", "A row of texels", "A loop that is one register short, with its waits.");

pub const EXAMPLES: &[Example] = examples! {
    "gcd.ir", "Greatest common divisor", "Labels and gotos, as on a slide.";
    "copies.ir", "Copies", "Coalescing removes the copies whose ends do not interfere.";
    "holes.ir", "A hole in an interval", "Linear scan spills where colouring need not.";
    "waits.ir", "Waits across a branch", "Slow results, and what happens when nothing waits.";
    "calls.ir", "Calls", "Argument registers, and values that outlive a call.";
    "unroll.ir", "Unrolling", "Raise unroll-limit, and pressure rises until it spills.";
    "tour.ir", "The language", "Most of the IR in one program.";
    "square.graph", "A square", "Four nodes and two colours, which only optimism finds.";
    "exam.graph", "An exam's graph", "Moves, precoloured nodes and spill costs, without any code.";
    "mesa/phong.tgsi", "Phong shading", "A small shader as Mesa prints it, in TGSI.";
    "mesa/sphere_trace.tgsi", "Sphere tracing", "A ray marcher in TGSI. Lower the budget to make it spill.";
    "shaders/julia.wgsl", "Julia set", "WGSL. Neighbouring pixels leave its loop at different times.";
    "shaders/tunnel.frag", "Tunnel", "WebGL 1. Switch a hazard rule off, and the picture breaks.";
    "shaders/marble.frag", "Marble", "GLSL 3.30. A ray-traced ball, its shadow and a reflection.";
    "shaders/sunset.frag", "Sunset", "In Shadertoy's style, with a function that is inlined twice.";
    "shaders/stained_glass.frag", "Stained glass", "In Shadertoy's style, with two nested loops to unroll.";
    "varyings.frag", "Interpolation", "On GCN a fragment shader fetches its own inputs, through M0.";
};

impl Example {
    pub fn work(&self) -> Work {
        let mut work = Work::of_file(self.title, self.file, self.source);
        work.view.picture = self.file.starts_with("shaders/");
        work
    }

    /// Its heading in the menu.
    pub fn group(&self) -> &'static str {
        match self.file.rsplit('.').next() {
            Some("ir") => "Programs",
            Some("graph") => "Graphs",
            _ => "Shaders",
        }
    }
}

#[cfg(all(test, not(target_family = "wasm")))]
mod tests {
    use regscope_core::pipeline::Request;
    use regscope_explain::report;

    use super::*;

    #[test]
    fn every_example_compiles_without_fault_or_warning() {
        for Work { name, source, settings, view, .. } in EXAMPLES.iter().map(Example::work) {
            let compilation = regscope_core::pipeline::compile_with(&source, &settings, &Request::default());
            let report = report::of(&compilation.unwrap_or_else(|error| panic!("{name}: {error}")), &source);
            assert!(report.faults.is_empty() && report.warnings.is_empty(), "{name}");
            assert!(report.has_picture || !view.picture, "{name}");
        }
    }
}
