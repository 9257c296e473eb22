//! The programs in the Examples menu.

use crate::state::{Pane, Work};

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

/// What a newcomer sees; www/first.mjs names its file too. These have names so that the first download can do
/// without the others.
pub const FIRST: Example =
    example!("sum.ir", "A sum", "The first screen: a loop that is one register short.");
pub const SHADER: Example =
    example!("shaders/marble.frag", "Marble", "GLSL 3.30. A ray-traced ball, its shadow and a reflection.");
pub const PAIR: Example = example!(
    "overwritten.case",
    "A compiler's fault",
    "A program, and allocated code that overwrites a value."
);

pub const KERNEL: Example = example!(
    "assembly/saxpy.s",
    "A wait that is too loose",
    "AMDGPU, as llc prints it. One count is off by one."
);

pub const EXAMPLES: &[Example] = &[
    FIRST,
    example!("gcd.ir", "Greatest common divisor", "Labels and gotos, as on a slide."),
    example!("copies.ir", "Copies", "Coalescing removes the copies whose ends do not interfere."),
    example!("holes.ir", "A hole in an interval", "Linear scan spills where colouring need not."),
    example!("texels.ir", "A row of texels", "A loop on a GPU, with its waits."),
    example!("waits.ir", "Waits across a branch", "Slow results, and what happens when nothing waits."),
    example!("calls.ir", "Calls", "Argument registers, and values that outlive a call."),
    example!("unroll.ir", "Unrolling", "Raise unroll-limit, and pressure rises until it spills."),
    example!("tour.ir", "The language", "Most of the IR in one program."),
    PAIR,
    example!("square.graph", "A square", "Four nodes and two colours, which only optimism finds."),
    example!("exam.graph", "An exam's graph", "Moves, precoloured nodes and spill costs, without any code."),
    example!("mesa/phong.tgsi", "Phong shading", "A small shader as Mesa prints it, in TGSI."),
    example!(
        "mesa/sphere_trace.tgsi",
        "Sphere tracing",
        "A ray marcher in TGSI. Lower the budget to make it spill."
    ),
    example!(
        "shaders/julia.wgsl",
        "Julia set",
        "WGSL. Neighbouring pixels leave its loop at different times."
    ),
    example!("shaders/tunnel.frag", "Tunnel", "WebGL 1. Switch a hazard rule off, and the picture breaks."),
    SHADER,
    example!("shaders/sunset.frag", "Sunset", "In Shadertoy's style, with a function that is inlined twice."),
    example!(
        "shaders/stained_glass.frag",
        "Stained glass",
        "In Shadertoy's style, with two nested loops to unroll."
    ),
    example!(
        "varyings.frag",
        "Interpolation",
        "On GCN a fragment shader fetches its own inputs, through M0."
    ),
    KERNEL,
    example!(
        "assembly/report.s",
        "A bug report",
        "AMDGPU: a fragment with a gap and a remark, which names no chip."
    ),
    example!(
        "assembly/branch.s",
        "Lanes that part",
        "AMDGPU. A load is under way in one arm, and the other reuses its register."
    ),
    example!("assembly/clobber.aco", "A value in the wrong register", "ACO's dump after allocation."),
    example!("assembly/stale.ir3", "A missing (sy)", "Adreno's ir3, with repeats and half registers."),
    example!(
        "mir/blend.mir",
        "LLVM's own allocation",
        "MIR for x86-64, with spills and folded reloads. Try All allocators."
    ),
    example!(
        "mir/stale_slot.mir",
        "A store that is missing",
        "MIR for RISC-V. The second trip reloads an old sum."
    ),
    example!("courses/slides.tac", "Three-address code", "As textbooks have it, with an array and a call."),
    example!(
        "courses/convention.ir",
        "A convention of its own",
        "Caller-saved and callee-saved registers, and a call."
    ),
    example!("courses/gcd.x86", "x86-64 with variables", "Two-address code, a division and a call."),
    example!("courses/dot.riscv", "RISC-V with temporaries", "A loop over two arrays."),
    example!(
        "courses/factorial.mips",
        "MIPS with temporaries",
        "A value that lives across a recursive call."
    ),
    example!("courses/block.iloc", "ILOC", "A block that spills to 32768."),
    example!("courses/collatz.bril", "Bril", "A loop with two arms."),
    example!("courses/power.ll", "LLVM IR", "A loop in SSA form."),
    example!("courses/sort.c", "A C function", "Insertion sort on an array."),
    example!("courses/scan.intervals", "Intervals alone", "Five intervals for two registers."),
    example!("courses/exam.live", "Live sets alone", "The graph follows from the sets."),
];

impl Example {
    pub fn work(&self) -> Work {
        let mut work = Work::of_file(self.title, self.file, self.source);
        work.view.picture = self.file.starts_with("shaders/");
        if work.allocated.is_some() {
            (work.view.editing, work.view.tab) = (true, Pane::Allocated);
        }
        work
    }

    /// Its heading in the menu.
    pub fn group(&self) -> &'static str {
        match self.file.rsplit('.').next() {
            _ if self.file.starts_with("courses/") => "Courses' notations",
            Some("ir" | "case") => "Programs",
            Some("mir") => "LLVM's MIR",
            Some("graph") => "Graphs",
            Some("s" | "aco" | "ir3") => "GPU assembly",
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
            // Most listings are there for their one fault.
            let faults =
                report.faults.iter().filter(|fault| !fault.is_doubt || !report.language.is_listing());
            assert!(faults.count() <= usize::from(report.language.is_listing()), "{name}");
            assert!(report.warnings.is_empty(), "{name}");
            assert!(report.has_picture || !view.picture, "{name}");
        }
    }
}
