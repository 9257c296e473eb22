//! A case as text that needs nothing else: its settings are on its `#!` line.

use serde::{Deserialize, Serialize};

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
