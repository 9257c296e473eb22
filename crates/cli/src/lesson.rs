//! `regscope lesson`: checks a lesson's stated results, and prints its link.

use std::process::ExitCode;

use regscope_core::Result;
use regscope_core::error::counted;
use regscope_core::lesson::{Bookmark, Lesson, Mistake};

use crate::{REFUSED, WRONG, case, print};

pub fn run(file: &str, base: &str) -> Result<ExitCode> {
    let report = |Mistake { line, message }: &Mistake| eprintln!("{file}:{line}: {message}");
    let Ok(lesson) = Lesson::read(&case::read(file)?).inspect_err(report) else {
        return Ok(ExitCode::from(REFUSED));
    };
    let mistakes = lesson.check(regscope_shader::compile_with);
    if !mistakes.is_empty() {
        mistakes.iter().for_each(report);
        return Ok(ExitCode::from(WRONG));
    }
    let claims = lesson.scenes().flat_map(|scene| scene.claims()).count();
    eprintln!("{file}: {}, {} checked", counted(lesson.pages.len(), "page"), counted(claims, "claim"));
    print(&format!("{}\n", lesson.link(Bookmark::default()).url(base)))?;
    Ok(ExitCode::SUCCESS)
}
