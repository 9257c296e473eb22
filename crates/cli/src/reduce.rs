//! `regscope reduce`: drives the reducer, with a user's test if there is one.

use std::fs;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;
use regscope_core::reduce::{self, Original, Reducer};
use regscope_ir::reduction::{Measure, Progress, Property};
use regscope_ir::settings::Allocator;
use regscope_ir::{Error, Result};

use crate::args::{SettingFlags, choice};
use crate::case::Case;
use crate::output::{Status, print, tell};
use crate::user_test::UserTest;
use crate::{diagnostics, progress};

#[derive(Args)]
pub struct ReduceArgs {
    /// A program in any language, or machine code: a path, `-` for standard input, or a permalink
    file: String,
    /// Machine code for FILE, to shrink together with it
    allocated: Option<String>,
    /// Keep the verdict wrong, with the same fault [the default]
    #[arg(long, group = "property", help_heading = "Property")]
    wrong: bool,
    /// Keep it spilling
    #[arg(long, group = "property", help_heading = "Property")]
    spills: bool,
    /// Keep it using more than N registers
    #[arg(long, value_name = "N", group = "property", help_heading = "Property")]
    more_regs_than: Option<u32>,
    /// Keep the allocator that is set worse than this one
    #[arg(long, value_name = "ALLOCATOR", value_parser = choice::<Allocator>(), group = "property",
        help_heading = "Property")]
    worse_than: Option<Allocator>,
    /// What it is worse by; `spills`, the default, counts reloads too
    #[arg(long, value_name = "FIGURE", value_parser = choice::<Measure>(), requires = "worse_than",
        help_heading = "Property")]
    by: Option<Measure>,
    /// Keep this shell command exiting with 0. The candidate's path is $1, or else is appended
    #[arg(long, value_name = "CMD", help_heading = "Property")]
    command: Option<String>,
    /// How long one run of the command may take before it counts as failed
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds, help_heading = "Property")]
    timeout: Duration,
    /// Stop after this long, and print the best so far
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = None::<&str>)]
    stop_after: Option<Duration>,
    /// Also write each new best to this file, so that an interrupted run loses nothing
    #[arg(long, value_name = "PATH")]
    save: Option<PathBuf>,
    #[command(flatten)]
    flags: SettingFlags,
}

fn seconds(text: &str) -> std::result::Result<Duration, &'static str> {
    text.parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok()).ok_or("it is no number of seconds")
}

impl ReduceArgs {
    pub fn run(&self) -> Result<Status> {
        Case::load(&self.file, self.allocated.as_deref(), &self.flags)?.with(|case| {
            print(&self.reduce(case)?)?;
            Ok(Status::Right)
        })
    }

    fn property(&self) -> Property {
        match (self.more_regs_than, self.worse_than) {
            (Some(most), _) => Property::MoreRegistersThan(most),
            (_, Some(other)) => Property::WorseThan(other, self.by.unwrap_or(Measure::Spills)),
            _ if self.spills => Property::Spills,
            _ if self.command.is_some() && !self.wrong => Property::Compiles,
            _ => Property::Wrong,
        }
    }

    fn reduce(&self, case: &Case) -> Result<String> {
        let started = Instant::now();
        progress::show(format!("Compiling and checking {}", case.source_name));
        let (source, settings) = (&case.contents.source, &case.contents.settings);
        let original =
            Original { source, settings, allocated: case.contents.allocated.as_deref(), read: None };
        let user = self.command.as_deref().map(|command| UserTest::new(command, self.timeout)).transpose()?;
        let run = |case: &reduce::Case| user.as_ref().map_or(Ok(()), |user| user.run(case));

        let mut failure = None;
        let mut first_test = |case: &reduce::Case| run(case).map_err(|cause| failure = Some(cause)).is_ok();
        let mut reducer = Reducer::new(original, self.property(), &mut first_test).map_err(|error| {
            failure.map_or(error.clone(), |cause| Error::new(format!("{error}: {cause}")))
        })?;
        self.save(&reducer)?;
        while !reducer.is_done() && self.stop_after.is_none_or(|limit| started.elapsed() < limit) {
            if reducer.step(&mut |case| run(case).is_ok()) {
                self.save(&reducer)?;
            }
            let Progress { lines_at_first, lines, tries, pass, .. } = reducer.progress();
            progress::show(format!("{lines} of {lines_at_first} lines, {tries} tries: {pass}"));
        }
        if io::stderr().is_terminal() {
            tell(reducer.progress());
        }
        if !reducer.is_done() {
            diagnostics::warning("time ran out, so this may shrink further");
        }
        Ok(reducer.best().text())
    }

    fn save(&self, reducer: &Reducer) -> Result<()> {
        let Some(path) = &self.save else { return Ok(()) };
        fs::write(path, reducer.best().text())
            .map_err(|error| Error::new(format!("cannot write {}: {error}", path.display())))
    }
}
