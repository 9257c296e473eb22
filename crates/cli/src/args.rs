//! The commands and flags. Help on settings comes from the core's own tables.

use std::fmt::Write;

use clap::{Args, Parser, ValueEnum};
use regscope_core::settings::{Allocator, Choice, OPTIONS, Options, PRESETS};
use regscope_core::target::BUILT_IN;

pub const LOCAL_PAGE: &str = "http://127.0.0.1:8080/";
const EPILOGUE: &str = "\
Examples:
  regscope alloc loop.ir --regs 3 --allocator linear
  regscope run shader.tgsi --in in0.x=0.5 --json
  regscope run blur.wgsl --entry fs_main --in uv.x=0.25
  regscope check loop.ir my-answer.ir

Exit status: 0 checked and right, 1 found wrong, 2 refused.";

/// Shows what a shader compiler's back end does to a program, and checks the result.
#[derive(Parser)]
#[command(name = "regscope", version, after_help = EPILOGUE, max_term_width = 110)]
pub enum Command {
    /// Print the allocated code, its figures and the verdict
    Alloc {
        #[command(flatten)]
        common: Common,
    },
    /// Run the final code and print its results
    Run {
        #[command(flatten)]
        common: Common,
        /// Set an input or a uniform (repeatable). In TGSI a decimal point makes it a float
        #[arg(long = "in", value_name = "NAME=VALUE", value_parser = pair)]
        inputs: Vec<(String, String)>,
    },
    /// Judge machine code as it is written, alone or against its source
    Check {
        #[command(flatten)]
        common: Common,
        /// Machine code for FILE. Without it, FILE itself is machine code
        allocated: Option<String>,
    },
    /// Shrink a case while it stays wrong, or keeps another property
    Reduce(crate::reduce::ReduceArgs),
    /// Print a permalink that opens the case in the page
    Link {
        #[command(flatten)]
        common: Common,
        /// Machine code or an assignment for FILE, to pin in the link
        allocated: Option<String>,
        /// Pin the allocated code, with the target and the function that entered the allocator
        #[arg(long)]
        pin: bool,
        /// Print a bug report in Markdown, with a pinned link
        #[arg(long, conflicts_with = "json")]
        report: bool,
        /// Where the page is served
        #[arg(long, value_name = "URL", default_value = LOCAL_PAGE)]
        base: String,
        /// A heading to show above the panes
        #[arg(long, value_name = "TEXT")]
        title: Option<String>,
        /// A few sentences to show under the heading
        #[arg(long, value_name = "TEXT")]
        note: Option<String>,
    },
    /// Check a lesson's stated results, and print a permalink to it
    Lesson {
        /// A lesson file, or `-` for standard input
        file: String,
        /// Where the page is served
        #[arg(long, value_name = "URL", default_value = LOCAL_PAGE)]
        base: String,
    },
    /// Print the link of an exercise, made from a program or graph or from a number
    Exercise(crate::exercise::ExerciseArgs),
    /// Replay students' links against an exercise, and print a CSV
    Grade(crate::grade::GradeArgs),
}

#[derive(Args)]
#[command(after_long_help = settings_help())]
pub struct Common {
    /// IR, TGSI, WGSL, GLSL or SPIR-V: a path, `-` for standard input, or a permalink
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

/// These override the source's `#!` line and a link's settings.
#[derive(Args, Default)]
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
    /// Any other setting (repeatable); --help lists them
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

fn pair(text: &str) -> Result<(String, String), &'static str> {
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
