//! `regscope reduce`: drives the core's reducer, shows its progress, and runs a user's test.

use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::{Child, Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use regscope_core::error::counted;
use regscope_core::reduce::{self, Measure, Original, Progress, Property, Reducer};
use regscope_core::settings::{Allocator, Choice};
use regscope_core::{Error, Result};
use tempfile::TempDir;

use crate::args::SettingFlags;
use crate::case::Case;
use crate::diagnostics;

const REDRAW: Duration = Duration::from_millis(100);
const POLL: Duration = Duration::from_millis(1);
const CLEAR_LINE: &str = "\r\x1b[K";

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

fn choice<T: Choice + Send + Sync>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::WORDS).try_map(|word| T::read(&word).ok_or("it is not one of the choices"))
}

fn seconds(text: &str) -> std::result::Result<Duration, &'static str> {
    text.parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok()).ok_or("it is no number of seconds")
}

impl ReduceArgs {
    pub fn run(&self) -> ExitCode {
        match Case::load(&self.file, self.allocated.as_deref(), &self.flags) {
            Ok(case) => match self.reduce(&case) {
                Ok(text) => crate::conclude(Ok(text)),
                Err(error) => crate::refuse(error, Some(&case)),
            },
            Err(error) => crate::refuse(error, None),
        }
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
        let (source, settings) = (&case.contents.source, &case.contents.settings);
        let read = regscope_shader::read_with(source, settings)?;
        let original =
            Original { source, settings, allocated: case.contents.allocated.as_deref(), read: read.as_ref() };
        let user = self.command.as_deref().map(|command| UserTest::new(command, self.timeout)).transpose()?;
        let run = |case: &reduce::Case| user.as_ref().map_or(Ok(()), |user| user.run(case));

        let mut failure = None;
        let mut first_test = |case: &reduce::Case| run(case).map_err(|cause| failure = Some(cause)).is_ok();
        let mut reducer = Reducer::new(original, self.property(), &mut first_test).map_err(|error| {
            failure.map_or(error.clone(), |cause| Error::new(format!("{error}: {cause}")))
        })?;
        self.save(&reducer)?;
        let (is_watched, mut drawn) = (io::stderr().is_terminal(), started);
        while !reducer.is_done() && self.stop_after.is_none_or(|limit| started.elapsed() < limit) {
            if reducer.step(&mut |case| run(case).is_ok()) {
                self.save(&reducer)?;
            }
            if is_watched && drawn.elapsed() >= REDRAW {
                let Progress { lines_at_first, lines, tries, pass, .. } = reducer.progress();
                let _ = write!(
                    io::stderr(),
                    "{CLEAR_LINE}{lines} of {lines_at_first} lines, {tries} tries: {pass}"
                );
                drawn = Instant::now();
            }
        }
        if is_watched {
            let _ = writeln!(io::stderr(), "{CLEAR_LINE}{}", reducer.progress());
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

struct UserTest {
    script: String,
    timeout: Duration,
    folder: TempDir,
}

impl UserTest {
    fn new(command: &str, timeout: Duration) -> Result<Self> {
        let places_path = ["$1", "${1", "$@"].iter().any(|word| command.contains(word));
        let script = if places_path { command.to_owned() } else { format!("{} \"$@\"", command.trim_end()) };
        let folder = TempDir::new().map_err(|error| Error::new(format!("cannot make a folder: {error}")))?;
        Ok(UserTest { script, timeout, folder })
    }

    /// An error says why the case is not to be kept.
    fn run(&self, case: &reduce::Case) -> std::result::Result<(), String> {
        let cannot_run = |error: io::Error| format!("it cannot be run: {error}");
        let (mut child, started) = (self.start(case).map_err(cannot_run)?, Instant::now());
        while started.elapsed() < self.timeout {
            match child.try_wait().map_err(cannot_run)? {
                Some(status) if status.success() => return Ok(()),
                Some(status) => return Err(format!("it ended with {status}")),
                None => std::thread::sleep(POLL),
            }
        }
        end(child);
        Err(format!("it ran for over {}", counted(self.timeout.as_secs_f64(), "second")))
    }

    /// The shell gets paths as arguments, and never sees the program's text.
    fn start(&self, case: &reduce::Case) -> io::Result<Child> {
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &self.script, "sh"])
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        for (name, text) in [("case.ir", Some(&case.source)), ("allocated.ir", case.allocated.as_ref())] {
            if let Some(text) = text {
                let path = self.folder.path().join(name);
                fs::write(&path, text)?;
                shell.arg(path);
            }
        }
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut shell, 0);
        shell.spawn()
    }
}

/// Ends a test, and whatever it started. It may just have ended by itself, so errors mean nothing.
fn end(mut child: Child) {
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process_group};
        let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
    }
    let _ = child.kill();
    let _ = child.wait();
}
