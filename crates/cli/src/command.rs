//! The commands, with the examples in their help.

use clap::Parser;

use crate::args::{Common, settings_help};
use crate::{check, compile, exercise, grade, lesson, link, reduce};

const EPILOGUE: &str = "\
Examples:
  printf 'c = a * b\\nret c, a\\n' | regscope alloc - --regs 2
  regscope run shader.frag --in uv.x=0.5
  regscope check loop.ir my-answer.ir
  regscope check kernel.s --target gfx1100

Exit status: 0 checked and right, 1 found wrong, 2 refused, 3 checked only in part.";

/// A command's examples, each as its arguments and what it does.
macro_rules! examples {
    ($($command:literal: $effect:literal,)*) => {
        concat!("Examples:", $("\n  regscope ", $command, "\n      ", $effect),*)
    };
}

/// Shows what a shader compiler's back end does to a program, and checks the result.
#[derive(Parser)]
#[command(name = "regscope", version, after_help = EPILOGUE, max_term_width = 110)]
pub enum Command {
    /// Print the allocated code, its figures and the verdict
    #[command(after_help = ALLOC, after_long_help = format!("{}\n{ALLOC}", settings_help()))]
    Alloc(Common),
    /// Run the final code and print its results
    #[command(after_help = examples!(
        "run gcd.ir --in a=12 --in b=18": "Inputs that are not set hold fixed pseudo-random values.",
        "run blur.wgsl --entry fs_main --in uv.x=0.25": "A shader's inputs are named by component.",
    ))]
    Run(compile::RunArgs),
    /// Judge machine code as it is written, alone or against its source
    #[command(after_help = examples!(
        "check loop.ir answer.ir": "Exits with 1, and lists the faults, unless answer.ir does what loop.ir does.",
        "check code.ir --target adreno": "Looks for missing waits.",
        "check kernel.s": "The same in every function of a GPU compiler's assembly.",
        "check before.mir after.mir": "Judges LLVM's register allocation of every function.",
        "check programs/ answers/ --regs 4 --max-spills 2": "Prints a CSV with each answer's verdict and cost.",
    ))]
    Check(check::CheckArgs),
    /// Shrink a case while it stays wrong, or keeps another property
    #[command(after_help = examples!(
        "reduce bug.frag --hazards none": "Prints a few lines of IR that go wrong in the same way.",
        "reduce big.ir --regs 4 --spills": "Prints a few lines that still spill.",
    ))]
    Reduce(reduce::ReduceArgs),
    /// Print a permalink that opens the case in the page
    #[command(after_help = examples!(
        "link loop.ir --regs 3 --base https://example.org/regscope/": "The whole case is in the link.",
        "link bug.ir code.ir --report": "Prints Markdown for an issue tracker.",
    ))]
    Link(link::LinkArgs),
    /// Check a lesson's stated results, and print a permalink to it
    #[command(after_help = examples!(
        "lesson week3.lesson": "Exits with 1, and lists the lines, if a stated result does not hold.",
    ))]
    Lesson(lesson::LessonArgs),
    /// Print the link of an exercise, made from a program or graph or from a number
    #[command(after_help = examples!(
        "exercise loop.ir --regs 3 --max-spills 1": "Students find the live sets and edges, and then allocate.",
        "exercise --new coalesce --number 17": "Makes up a program; the same number gives the same one.",
    ))]
    Exercise(exercise::ExerciseArgs),
    /// Replay students' links against an exercise, and print a CSV
    #[command(after_help = examples!(
        "grade exercise.txt responses.csv > grades.csv": "Prints a row for each link in responses.csv.",
    ))]
    Grade(grade::GradeArgs),
}

const ALLOC: &str = examples!(
    "alloc loop.ir --regs 3 --allocator linear": "All but the code is comments, so the output reads back.",
    "alloc shader.frag --target gfx9 --json": "Prints the code, the figures and the faults as one object.",
    "alloc kernel.s > mended.s": "Prints assembly with the waits that it lacks, and nothing else.",
);
