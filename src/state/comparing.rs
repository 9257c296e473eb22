//! The state of the Compare panel.

use regscope_ir::settings::Settings;
use regscope_view::compare::{for_same_program, spelled_out};
use serde::{Deserialize, Serialize};

use super::{State, View};

/// The panel's part of the view.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Comparing {
    /// A's settings, spelled out, so that an edit of the `#!` line changes only B.
    pub kept: Settings,
    /// A's text, where the source is a listing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    pub chart: bool,
    /// The register file whose budget the chart varies.
    pub file: usize,
    /// Whether lines differ that differ only in their registers, and whether unchanged lines all show.
    pub exact: bool,
    pub whole: bool,
}

impl View {
    /// The table of all allocators takes the panel's place, and leaves it as it was.
    pub fn shows_compare(&self) -> bool {
        self.compare.is_some() && !self.allocator_table
    }
}

impl State {
    pub fn is_comparing(&self) -> bool {
        self.work.view.shows_compare() && !self.hides_answers() && !self.is_mid_walk()
    }

    /// Makes A the settings in use, each spelled out, and a listing's text.
    pub fn kept_as_a(&self, comparing: Comparing) -> Comparing {
        let budgets: Vec<u32> = (0..self.config.budgets.len()).map(|file| self.budget(file)).collect();
        let text = (!self.has_allocators()).then(|| self.work.source.to_string());
        Comparing { kept: self.config.spelled_out(&budgets), text, ..comparing }
    }

    pub fn kept_text(&self) -> Option<&String> {
        self.work.view.compare.as_ref()?.text.as_ref().filter(|_| !self.has_allocators())
    }

    pub fn kept_settings(&self) -> Settings {
        let kept = self.work.view.compare.as_ref().map(|comparing| comparing.kept.clone());
        if self.kept_text().is_some() {
            return kept.unwrap_or_default();
        }
        let kept = for_same_program(&kept.unwrap_or_default(), &self.config);
        // A link may give only some of them.
        spelled_out(&self.work.source, &kept).unwrap_or(kept)
    }
}
