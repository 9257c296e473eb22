//! `regscope exercise`: prints the link of an exercise.

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use regscope_core::exercise::{Exercise, Goal, Grader, Kind, Part, Recipe, Size};
use regscope_core::link::Link;
use regscope_core::settings::Choice;
use regscope_core::{Error, Result};
use regscope_shader::compile_with;

use crate::args::{LOCAL_PAGE, SettingFlags};
use crate::case::Case;

#[derive(Args)]
pub struct ExerciseArgs {
    /// A program or graph: a path, `-` for standard input, or a permalink
    #[arg(required_unless_present = "new")]
    file: Option<String>,
    /// What the student does [default: live-out, edges and decisions, where they apply]
    #[arg(long, value_delimiter = ',', value_parser = choice::<Part>())]
    parts: Vec<Part>,
    /// The goal: at most N values spilled
    #[arg(long, value_name = "N")]
    max_spills: Option<u32>,
    /// The goal: at most N copies left
    #[arg(long, value_name = "N")]
    max_copies: Option<u32>,
    /// The goal: at most N registers used
    #[arg(long, value_name = "N")]
    max_registers: Option<u32>,
    /// Instead of FILE, make a program that needs this
    #[arg(long, value_parser = choice::<Kind>(), conflicts_with_all = ["file", "SettingFlags"])]
    new: Option<Kind>,
    /// The new program's size
    #[arg(long, value_parser = choice::<Size>(), default_value = "small", conflicts_with = "file")]
    size: Size,
    /// Each number gives its own new program
    #[arg(long, value_name = "N", default_value_t = 1, conflicts_with = "file")]
    number: u32,
    /// Where the page is served
    #[arg(long, value_name = "URL", default_value = LOCAL_PAGE)]
    base: String,
    #[command(flatten)]
    flags: SettingFlags,
}

fn choice<T: Choice + Send + Sync>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::WORDS).map(|word| T::read(&word).expect("it is one of the words"))
}

impl ExerciseArgs {
    pub fn run(&self) -> Result<String> {
        let mut link = match self.new {
            Some(kind) => Recipe { kind, size: self.size, number: self.number }.link(),
            None => Case::load(self.file.as_deref().unwrap_or_default(), None, &self.flags)?.contents,
        };
        let compilation = compile_with(&link.source, &link.settings, &Default::default())
            .map_err(|error| with_line(error, &link))?;
        let mut exercise = link.exercise.take().unwrap_or_else(|| {
            let (values, rows) = Exercise::extent(&compilation);
            Exercise::usual(&compilation.config.options, values, rows)
        });
        if !self.parts.is_empty() {
            exercise.parts = self.parts.clone();
        }
        let own = exercise.goal;
        exercise.goal = Goal {
            spills: self.max_spills.or(own.spills),
            copies: self.max_copies.or(own.copies),
            registers: self.max_registers.or(own.registers),
        };
        if exercise.goal != own && !exercise.parts.contains(&Part::Decisions) {
            return Err(Error::new("a goal needs the part `decisions`"));
        }
        link.settings = compilation.settings();
        let link = exercise.set_on(link);
        let sheet = Grader::new(&link, compile_with)?.sheet;
        if let Some(missed) = sheet.goal.missed_by(sheet.score) {
            eprintln!(
                "warning: the allocator's own choices miss the goal of {missed}; make sure that others meet it"
            );
        }
        Ok(link.url(&self.base) + "\n")
    }
}

/// For an error in a link's program, which is not shown beside it.
pub fn with_line(error: Error, link: &Link) -> Error {
    match error.line(&link.source) {
        Some(line) => Error::new(format!("line {line}: {error}")),
        None => error,
    }
}
