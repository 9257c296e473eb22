//! What a new exercise is made from.

use regscope_ir::choice::Choice;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Colouring, with more values live at once than there are registers.
    Spill,
    /// Colouring, with copies that stay unless they are coalesced.
    Coalesce,
    /// A linear scan that must spill.
    Scan,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Size {
    /// Straight code.
    Small,
    /// With a loop.
    Medium,
    /// With a branch in its loop.
    Large,
}

impl Choice for Kind {
    const VALUES: &[Kind] = &[Kind::Spill, Kind::Coalesce, Kind::Scan];
    const WORDS: &[&str] = &["spill", "coalesce", "scan"];
}

impl Choice for Size {
    const VALUES: &[Size] = &[Size::Small, Size::Medium, Size::Large];
    const WORDS: &[&str] = &["small", "medium", "large"];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recipe {
    pub kind: Kind,
    pub size: Size,
    pub number: u32,
}
