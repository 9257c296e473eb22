//! The commands and flags. Help on settings comes from the core's own tables.

use std::fmt::Write;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, ValueEnum};
use regscope_core::pipeline::Request;
use regscope_ir::choice::Choice;
use regscope_ir::settings::{Allocator, OPTIONS, Options, PRESETS};
use regscope_ir::targets::BUILT_IN;

use crate::{compile, exercise, grade, lesson, link, reduce};

const EPILOGUE: &str = "\
Examples:
  printf 'c = a * b\\nret c, a\\n' | regscope alloc - --regs 2
  regscope run shader.frag --in uv.x=0.5
  regscope check loop.ir my-answer.ir

Exit status: 0 checked and right, 1 found wrong, 2 refused.";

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
    ))]
    Check(compile::CheckArgs),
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
);

/// What the commands that compile once have in common.
#[derive(Args)]
pub struct Common {
    /// IR, a graph, TGSI, WGSL, GLSL or SPIR-V: a path, `-` for standard input, or a permalink
    pub file: String,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    /// Add analyses of the program as it enters the allocator
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    pub show: Vec<Show>,
    #[command(flatten)]
    pub flags: SettingFlags,
}

impl Common {
    pub fn request(&self) -> Request<'static> {
        Request {
            passes: self.show.contains(&Show::Passes),
            trace: self.show.contains(&Show::Steps) || self.show.contains(&Show::HazardSteps),
            ..Request::default()
        }
    }
}

#[derive(Args)]
pub struct Page {
    /// Where the page is served
    #[arg(long, value_name = "URL", default_value = "http://127.0.0.1:8080/")]
    pub base: String,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Show {
    /// The names that are live before and after each instruction
    Live,
    /// The interference graph, before any spilling or coalescing
    Graph,
    /// The code after each pass that changed it
    Passes,
    /// Each decision of the allocator
    Steps,
    /// Each step to the liveness fixed point
    LivenessSteps,
    /// Each step of the dataflow that places waits and delays
    HazardSteps,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Settings, which override a `#!` line or a link's")]
pub struct SettingFlags {
    #[arg(long, value_name = "NAME|PATH",
        help = one_of("The machine: a target's JSON file, or", BUILT_IN.iter().map(|target| target.0)))]
    pub target: Option<String>,
    #[arg(long, value_name = "NAME", help = one_of("The allocator:", Allocator::WORDS.iter().copied()))]
    pub allocator: Option<String>,
    #[arg(long, value_name = "NAME",
        help = one_of("A group of settings:", PRESETS.iter().map(|preset| preset.name)))]
    pub preset: Option<String>,
    /// The budget of the main register file
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub regs: Option<String>,
    /// The hazard rules that insert waits. `all,-RULE` leaves one out
    #[arg(long, value_name = "all|none|RULE,…")]
    pub hazards: Option<String>,
    /// The function or entry point to start from
    #[arg(long, value_name = "NAME")]
    pub entry: Option<String>,
    /// Any other setting (repeatable); `regscope alloc --help` lists them
    #[arg(long, value_name = "KEY=VALUE", value_parser = pair)]
    pub set: Vec<(String, String)>,
}

impl SettingFlags {
    /// Every key and value that was given. A later one wins.
    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        let named = [
            ("target", &self.target),
            ("allocator", &self.allocator),
            ("preset", &self.preset),
            ("regs", &self.regs),
            ("hazards", &self.hazards),
            ("entry", &self.entry),
        ];
        let others = self.set.iter().map(|(key, value)| (key.as_str(), value.as_str()));
        others.chain(named.into_iter().filter_map(|(key, value)| Some((key, value.as_deref()?))))
    }
}

pub fn choice<T: Choice + Send + Sync>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::WORDS).map(|word| T::read(&word).expect("it is one of the words"))
}

pub fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("it has no `=`")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}

fn one_of<'a>(lead: &str, names: impl Iterator<Item = &'a str>) -> String {
    format!("{lead} {}", names.collect::<Vec<_>>().join(", "))
}

fn settings_help() -> String {
    let defaults = Options::default().spelled_out();
    let mut help = "Settings for --set, with the defaults for IR files:\n  regs.FILE=N\n      \
                    The budget of another register file.\n"
        .to_owned();
    for option in OPTIONS {
        let (key, choices) =
            (option.key, if option.choices.is_empty() { "N".to_owned() } else { option.choices.join("|") });
        let _ = write!(help, "  {key}={choices} [{}]", defaults.get(key).unwrap_or_default());
        if !option.allocators.is_empty() {
            let _ = write!(help, " for {}", option.allocators.join(", "));
        }
        let _ = writeln!(help, "\n      {}", option.help);
    }
    help
}
