//! The flags that commands share. Help on settings comes from the tables of `regscope_ir::settings`.

use std::fmt::Write;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use regscope_core::pipeline::Request;
use regscope_ir::choice::Choice;
use regscope_ir::settings::{Allocator, OPTIONS, Options, PRESETS};
use regscope_ir::targets::BUILT_IN;
use regscope_view::exercise::Goal;

/// What the commands that compile once have in common.
#[derive(Args)]
pub struct Common {
    /// A program, a shader, a graph, assembly or MIR: a path, `-` for standard input, or a permalink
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
            without_views: self.show.is_empty() && !self.json,
            trace: [Show::Steps, Show::HazardSteps, Show::ScheduleSteps]
                .iter()
                .any(|own| self.show.contains(own)),
            ..Request::default()
        }
    }
}

#[derive(Args)]
pub struct GoalFlags {
    /// The goal: at most N values spilled
    #[arg(long, value_name = "N")]
    max_spills: Option<u32>,
    /// The goal: at most N copies left
    #[arg(long, value_name = "N")]
    max_copies: Option<u32>,
    /// The goal: at most N registers used
    #[arg(long, value_name = "N")]
    max_registers: Option<u32>,
}

impl GoalFlags {
    /// `own` has the limits that no flag sets.
    pub fn over(&self, own: Goal) -> Goal {
        Goal {
            spills: self.max_spills.or(own.spills),
            copies: self.max_copies.or(own.copies),
            registers: self.max_registers.or(own.registers),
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
    /// Each step from chains of definitions and uses to webs
    WebSteps,
    /// Each step into SSA form and out of it
    SsaSteps,
    /// Each pick of the scheduler
    ScheduleSteps,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Settings, which override a `#!` line or a link's")]
pub struct SettingFlags {
    #[arg(long, value_name = "NAME|PATH",
        help = one_of("The machine: a target's JSON file, or", BUILT_IN.iter().map(|target| target.0).chain(["a chip such as gfx1100"])))]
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

pub fn settings_help() -> String {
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
