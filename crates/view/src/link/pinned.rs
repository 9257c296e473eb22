//! Pins allocated code to the target and to the function that it was allocated from, so that its
//! verdict no longer depends on a front end, a pass, an allocator, a default or a built-in target.

use regscope_ir::choice::Choice;
use regscope_ir::settings::{Language, OPTIONS, Options, Settings};
use regscope_ir::targets::{built_in, for_mir};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Link;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pinned {
    /// The whole of a target's file.
    pub target: Map<String, Value>,
    /// The program as it entered the allocator, in IR. A graph has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub input: Option<String>,
}

/// The settings that are about the source's text, and not about what is allocated from it.
const OF_THE_SOURCE: [&str; 3] = ["language", "stage", "lines-from"];

impl Link {
    /// Pins the link's code, or else `output`. A listing is its own code. Its settings must be spelled out. If no subject is
    /// selected and the code `is_wrong`, the first fault is.
    pub fn pin(&mut self, input: Option<String>, output: &str, is_wrong: bool) {
        if !self.settings.get("language").and_then(Language::read).is_some_and(Language::is_listing) {
            self.allocated.get_or_insert_with(|| output.to_owned());
        }
        self.pinned = target_json(&self.settings).map(|target| Pinned { target, input });
        if is_wrong && (self.view.is_null() || self.view.is_object()) && self.view["selection"].is_null() {
            self.view["selection"] = serde_json::json!({ "fault": 0 });
        }
    }

    /// Puts the pinned target in the settings, unless the one that they name is still the same.
    pub fn adopt_pinned_target(&mut self) {
        let Some(Pinned { target, .. }) = &self.pinned else { return };
        if target_json(&self.settings).as_ref() != Some(target) {
            self.settings.set("target", Value::from(target.clone()));
        }
    }
}

fn target_json(settings: &Settings) -> Option<Map<String, Value>> {
    let (setting, is_mir) = (settings.get("target")?, settings.get("language") == Some(Language::Mir.word()));
    let file = is_mir.then(|| for_mir(setting)).flatten().or_else(|| built_in(setting));
    serde_json::from_str(file.unwrap_or(setting.into()).trim_start_matches('\u{feff}')).ok()
}

/// The settings under which a pinned input is judged, given those of the source that it came from.
/// A setting that this version cannot read is left out.
pub fn settings_for_pinned_input(source: &str, settings: &Settings) -> Settings {
    let (mut all, _) = Settings::of_source(source).unwrap_or_default();
    all.0.extend(settings.0.clone());
    all.0.retain(|key, value| match OPTIONS.iter().find(|option| option.key == key) {
        Some(option) => {
            !option.is_list
                && !OF_THE_SOURCE.contains(&option.key)
                && Options::default().set(key, value).is_ok()
        }
        None => ["target", "hazards", "regs"].contains(&key.as_str()) || key.starts_with("regs."),
    });
    all.with("language", "ir").with("passes", "off").with("raw", "on")
}
