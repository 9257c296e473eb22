//! A case as text that needs nothing else: its settings are on its `#!` line.

use serde::{Deserialize, Serialize};

use crate::settings::Settings;

/// In one file, the line between a source and its allocated code.
const DIVIDER: &str = "# ---- allocated ----";

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Case {
    pub source: String,
    pub allocated: Option<String>,
}

impl Case {
    /// Reads what [`Case::text`] writes. Any other text is a source alone.
    pub fn of_text(text: &str) -> Case {
        let mut start = 0;
        for line in text.split_inclusive('\n') {
            if line.trim() == DIVIDER {
                let allocated = Some(text[start + line.len()..].to_owned());
                return Case { source: text[..start].to_owned(), allocated };
            }
            start += line.len();
        }
        Case { source: text.to_owned(), allocated: None }
    }

    pub fn text(&self) -> String {
        match &self.allocated {
            Some(allocated) => format!("{}{DIVIDER}\n{allocated}", self.source),
            None => self.source.clone(),
        }
    }

    pub fn lines(&self) -> usize {
        self.text().lines().count()
    }
}

/// The `#!` line, with the target first.
pub(super) fn settings_line(settings: &Settings) -> String {
    let (target, others): (Vec<_>, Vec<_>) = settings.0.iter().partition(|(key, _)| *key == "target");
    let pairs = target.into_iter().chain(others).map(|(key, value)| format!(" {key}={value}"));
    format!("#!{}\n", pairs.collect::<String>())
}

/// A target's JSON as one word, without the characters that end a value on a `#!` line.
pub(super) fn target_word(setting: &str) -> String {
    let Ok(json) = serde_json::from_str::<serde_json::Value>(setting.trim_start_matches('\u{feff}')) else {
        return setting.to_owned();
    };
    // In compact JSON these occur only within strings, where an escape means the same.
    let escaped = |c: char| match c.is_whitespace() || "=#/".contains(c) {
        true => format!("\\u{:04x}", c as u32),
        false => c.to_string(),
    };
    json.to_string().chars().map(escaped).collect()
}
