//! `regscope`, the command line. It only gathers a case and presents what the core makes of it.

mod args;
mod case;
mod diagnostics;
mod exercise;
mod grade;
mod lesson;
mod reduce;
mod summary;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use regscope_core::limits::RUN_STEPS;
use regscope_core::link::{Link, SAFE_LENGTH};
use regscope_core::report::Report;
use regscope_core::settings::Language;
use regscope_core::{Compilation, Config, Error, Request, Result, Verdict};
use regscope_shader::compile_with;

use args::{Command, Common, Show};
use case::Case;

use summary::Summary;

const WRONG: u8 = 1;
const REFUSED: u8 = 2;

fn main() -> ExitCode {
    let command = Command::parse();

    let (common, allocated) = match &command {
        Command::Lesson { file, base } => {
            return lesson::run(file, base).unwrap_or_else(|error| refuse(error, None));
        }
        Command::Alloc { common } | Command::Run { common, .. } => (common, None),
        Command::Check { common, allocated } | Command::Link { common, allocated, .. } => {
            (common, allocated.as_deref())
        }
        Command::Exercise(args) => return conclude(args.run()),
        Command::Grade(args) => return conclude(args.run()),
        Command::Reduce(args) => return args.run(),
    };

    let mut case = match Case::load(&common.file, allocated, &common.flags) {
        Ok(case) => case,
        Err(error) => return refuse(error, None),
    };
    execute(&command, common, &mut case).unwrap_or_else(|error| refuse(error, Some(&case)))
}

fn refuse(error: Error, case: Option<&Case>) -> ExitCode {
    diagnostics::refusal(&error, case);
    ExitCode::from(REFUSED)
}

/// Ends a command that has no verdict of its own.
fn conclude(output: Result<String>) -> ExitCode {
    output.and_then(|text| print(&text)).map_or_else(|error| refuse(error, None), |()| ExitCode::SUCCESS)
}

fn execute(command: &Command, common: &Common, case: &mut Case) -> Result<ExitCode> {
    let request = Request {
        passes: common.show.contains(&Show::Passes),
        trace: common.show.contains(&Show::Steps) || common.show.contains(&Show::HazardSteps),
        ..Request::default()
    };
    let compilation = match command {
        Command::Run { inputs, .. } => compile(case, Request { inputs, steps: Some(RUN_STEPS), ..request })?,
        Command::Check { .. } if case.contents.allocated.is_none() => check_alone(case)?,
        _ => compile(case, request)?,
    };
    let mut summary = Summary::new(&compilation, &case.contents.source, &common.show)?;
    match command {
        Command::Run { .. } if compilation.graph.is_some() => {
            return Err(Error::new("a graph has no code to run; `regscope alloc` colours it"));
        }
        Command::Run { .. } => summary.add_outputs(),
        Command::Link { base, title, note, pin, report, .. } => {
            let link = &mut case.contents;
            link.title = title.as_ref().unwrap_or(&link.title).clone();
            link.note = note.as_ref().unwrap_or(&link.note).clone();
            let link = case.link(&compilation, *pin || *report)?;
            summary.link = Some(match report {
                true => link
                    .bug_report(base, &Report::new(&compilation, &case.contents.source))
                    .trim_end()
                    .to_owned(),
                false => link.url(base),
            });
            if !report && link.url(base).len() > SAFE_LENGTH {
                diagnostics::warning(&format!(
                    "the link has over {SAFE_LENGTH} characters, and some programs cut long links off; save it as a file, which the page and every command open"
                ));
            }
        }
        _ => {}
    }
    let mut text = String::new();
    if common.json {
        text = summary.into_json();
    } else {
        let with_code = matches!(command, Command::Alloc { .. });
        summary.write_text(&mut text, with_code).expect("a string takes any text");
    }
    print(&text)?;
    diagnostics::findings(case, &compilation);
    Ok(if compilation.verdict() == Verdict::Wrong { ExitCode::from(WRONG) } else { ExitCode::SUCCESS })
}

fn compile(case: &Case, request: Request) -> Result<Compilation> {
    let Link { source, settings, allocated, .. } = &case.contents;
    compile_with(source, settings, &Request { allocated: allocated.as_deref(), ..request })
}

/// Machine code is its own source. A graph, or a link to any other program, is judged as the page
/// shows it.
fn check_alone(case: &mut Case) -> Result<Compilation> {
    let config = Config::resolve(&case.contents.source, &case.contents.settings)?;
    if case.is_from_link || config.options.language == Language::Graph {
        let compilation = compile(case, Request::default())?;
        if !compilation.is_own_source {
            return Ok(compilation);
        }
    }
    case.code_name = case.source_name.clone();
    case.contents.allocated = Some(case.contents.source.clone());
    case.contents.fingerprint = None;
    compile(case, Request::default())
}

fn print(text: &str) -> Result<()> {
    match io::stdout().write_all(text.as_bytes()) {
        // A reader such as `head` has seen all that it wants.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}
