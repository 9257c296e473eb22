//! The code after a pass, set against the code before it.

use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
pub struct PassReport {
    pub name: String,
    pub instructions: u32,
    pub peak_pressure: u32,
    /// Its code, with the lines that it removed where they stood.
    pub lines: Vec<PassLine>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PassLine {
    pub text: String,
    pub source_line: Option<usize>,
    pub change: Change,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Change {
    Kept,
    Added,
    Removed,
}
