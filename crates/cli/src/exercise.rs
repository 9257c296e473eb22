//! `regscope exercise`: prints the link of an exercise.

use clap::Args;
use regscope_core::pipeline::Request;
use regscope_explain::exercise::{Grader, extent, fresh};
use regscope_ir::{Error, Result};
use regscope_view::exercise::{Exercise, Goal, Kind, Part, Recipe, Size};

use crate::args::{Page, SettingFlags, choice};
use crate::case::Case;
use crate::diagnostics::warning;
use crate::output::{Status, print};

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
    #[command(flatten)]
    page: Page,
    #[command(flatten)]
    flags: SettingFlags,
}

impl ExerciseArgs {
    pub fn run(&self) -> Result<Status> {
        let case = match self.new {
            Some(kind) => Case::of_link(fresh(Recipe { kind, size: self.size, number: self.number })),
            None => Case::load(self.file.as_deref().unwrap_or_default(), None, &self.flags)?,
        };
        case.with(|case| self.set_on(case))
    }

    fn set_on(&self, case: &mut Case) -> Result<Status> {
        case.contents.allocated = None;
        let compiled = case.compile(Request::default())?;
        let mut link = case.contents.clone();
        let mut exercise = link.exercise.take().unwrap_or_else(|| {
            let (values, rows) = extent(&compiled);
            Exercise::usual(&compiled.config().options, values, rows)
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
        link.settings = compiled.settings();
        let link = link.with_exercise(exercise);
        let sheet = Grader::new(&link)?.sheet;
        if let Some(missed) = sheet.goal.missed_by(sheet.score) {
            warning(&format!(
                "the allocator's own choices miss the goal of {missed}; make sure that others meet it"
            ));
        }
        print(&(link.url(&self.page.base) + "\n"))?;
        Ok(Status::Right)
    }
}
