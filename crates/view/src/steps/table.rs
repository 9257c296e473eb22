//! Live-in and live-out as a table, with the columns that slides give it.

use serde::{Deserialize, Serialize};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct LiveTable {
    pub rows: Vec<LiveRow>,
    /// The row that a step works on, and the names that it adds to that row's in and out.
    pub current: Option<usize>,
    pub gained: [Vec<String>; 2],
}

/// One instruction. Names are in alphabetical order.
#[derive(Debug, Serialize, Deserialize)]
pub struct LiveRow {
    /// Its line: `4`, or `4.2` for the second of several there.
    pub label: String,
    pub text: String,
    pub function: usize,
    /// Of the report.
    pub row: usize,
    pub successors: Vec<String>,
    pub uses: Vec<String>,
    pub defs: Vec<String>,
    pub live_in: Vec<String>,
    pub live_out: Vec<String>,
}
