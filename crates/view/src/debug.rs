//! What the debugger shows: the machine as one lane sees it, after some steps.

use std::collections::BTreeMap;

use regscope_ir::text::spell_bits;
use serde::{Deserialize, Serialize};

/// How bits are shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Notation {
    /// As a float where a float operation made them, or where they look like one.
    #[default]
    Auto,
    Integer,
    Float,
    Hex,
}

impl Notation {
    pub const ALL: [Self; 4] = [Self::Auto, Self::Integer, Self::Float, Self::Hex];

    pub fn spell(self, bits: u32, is_float: bool) -> String {
        match self {
            Self::Auto if !is_float => spell_bits(bits),
            Self::Auto | Self::Float => format!("{:?}", f32::from_bits(bits)),
            Self::Integer => (bits as i32).to_string(),
            Self::Hex => format!("{bits:#010x}"),
        }
    }
}

/// Where the user is in a run. It travels in links, so the step and the lane may be out of range.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Position {
    /// How many instructions have run.
    pub step: usize,
    pub lane: usize,
    pub notation: Notation,
    /// Inputs and uniforms, as typed.
    pub inputs: BTreeMap<String, String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Input {
    pub name: String,
    /// What the lane is given.
    pub value: String,
    /// Why the text that was typed is not used.
    pub problem: Option<String>,
}

/// Where to stop in order to see the first difference.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Divergence {
    pub step: usize,
    pub lane: usize,
    pub line: u32,
}

/// A register or a slot.
#[derive(Debug, Serialize, Deserialize)]
pub struct Cell {
    pub place: String,
    /// The name of the value in it, and whether that variable has been assigned again since.
    pub holds: Option<(String, bool)>,
    pub value: String,
    /// While `value` has yet to land, what a reader that does not wait may find.
    pub meanwhile: Option<String>,
    /// Whether the last step wrote it, and whether the next one reads it.
    pub changed: bool,
    pub read_next: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Snapshot {
    pub step: usize,
    pub last: usize,
    pub lane: usize,
    /// What has just happened, and what comes next.
    pub sentence: String,
    /// The text of the code, and the line that runs next, counted from 1, with its lanes.
    pub code: String,
    pub line: Option<u32>,
    pub mask: u8,
    /// For each line of `code`, the next step at which it is about to run, or else the first.
    pub visits: Vec<Option<u32>>,
    pub registers: Vec<Cell>,
    pub slots: Vec<Cell>,
    /// A sentence for each operation that is under way.
    pub pending: Vec<String>,
    pub cycles: u64,
    pub stalls: u64,
    /// A lane that is discarded has none.
    pub results: Vec<(String, String)>,
    pub is_discarded: bool,
    pub inputs: Vec<Input>,
    pub divergence: Option<Divergence>,
    /// The first difference, or that there is none.
    pub finding: String,
}
