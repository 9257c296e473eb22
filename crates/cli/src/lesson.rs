//! `regscope lesson`: checks a lesson's stated results, and prints its link.

use clap::Args;
use regscope_explain::lesson::check as check_lesson;
use regscope_ir::Result;
use regscope_ir::error::counted;
use regscope_view::lesson::{Bookmark, Lesson, Mistake};

use crate::args::Page;
use crate::output::{Status, print, tell};
use crate::{case, progress};

#[derive(Args)]
pub struct LessonArgs {
    /// A lesson file, or `-` for standard input
    file: String,
    #[command(flatten)]
    page: Page,
}

impl LessonArgs {
    pub fn run(&self) -> Result<Status> {
        let file = &self.file;
        let report = |Mistake { line, message }: &Mistake| tell(format!("{file}:{line}: {message}"));
        let Ok(lesson) = Lesson::read(&case::read(file)?).inspect_err(report) else {
            return Ok(Status::Refused);
        };
        progress::show(format!("Checking {file}"));
        let mistakes = check_lesson(&lesson);
        if !mistakes.is_empty() {
            mistakes.iter().for_each(report);
            return Ok(Status::Wrong);
        }
        let claims = lesson.scenes().flat_map(|scene| scene.claims()).count();
        tell(format!(
            "{file}: {}, {} checked",
            counted(lesson.pages.len(), "page"),
            counted(claims, "claim")
        ));
        print(&format!("{}\n", lesson.link(Bookmark::default()).url(&self.page.base)))?;
        Ok(Status::Right)
    }
}
