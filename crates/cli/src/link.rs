//! `regscope link`: prints a case's permalink, or a bug report that holds it.

use clap::Args;
use regscope_explain::report;
use regscope_ir::Result;
use regscope_view::link::SAFE_LENGTH;

use crate::args::{Common, Page};
use crate::case::Case;
use crate::diagnostics::warning;
use crate::output::Status;
use crate::summary::Summary;

#[derive(Args)]
pub struct LinkArgs {
    #[command(flatten)]
    page: Page,
    /// Pin the allocated code, with the target and the function that entered the allocator
    #[arg(long)]
    pin: bool,
    /// Print a bug report in Markdown, with a pinned link
    #[arg(long, conflicts_with = "json")]
    report: bool,
    /// A heading to show above the panes
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// A few sentences to show under the heading
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
    #[command(flatten)]
    common: Common,
    /// Machine code or an assignment for FILE, to pin in the link
    #[arg(help_heading = None::<&str>)]
    allocated: Option<String>,
}

impl LinkArgs {
    pub fn run(&self) -> Result<Status> {
        let LinkArgs { common, page: Page { base }, .. } = self;
        Case::load(&common.file, self.allocated.as_deref(), &common.flags)?.with(|case| {
            let link = &mut case.contents;
            link.title = self.title.as_ref().unwrap_or(&link.title).clone();
            link.note = self.note.as_ref().unwrap_or(&link.note).clone();
            let compiled = case.compile(common.request())?;
            let link = case.link(&compiled, self.pin || self.report)?;
            let text = match self.report {
                true => link.bug_report(base, &report::of(&compiled, &case.contents.source)),
                false => link.url(base),
            };
            if !self.report && text.len() > SAFE_LENGTH {
                warning(&format!(
                    "the link has over {SAFE_LENGTH} characters, and some programs cut long links off; \
                     save it as a file, which the page and every command open"
                ));
            }
            Summary::new(&compiled, case, common)?.with_link(text.trim_end()).print()
        })
    }
}
