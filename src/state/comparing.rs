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

    /// The settings in use, each spelled out.
    pub fn settings_to_keep(&self) -> Settings {
        let budgets: Vec<u32> = (0..self.config.budgets.len()).map(|file| self.budget(file)).collect();
        self.config.spelled_out(&budgets)
    }

    pub fn kept_settings(&self) -> Settings {
        let kept = self.work.view.compare.as_ref().map(|comparing| comparing.kept.clone());
        let kept = for_same_program(&kept.unwrap_or_default(), &self.config);
        // A link may give only some of them.
        spelled_out(&self.work.source, &kept).unwrap_or(kept)
    }
}
