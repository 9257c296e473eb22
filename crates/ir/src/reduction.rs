//! A reduction as data: the case, what must stay true of it, and how far it has come.

use serde::{Deserialize, Serialize};

use crate::choice::Choice;
use crate::error::counted;
use crate::settings::Allocator;

/// In one file, the line between a source and its allocated code.
const DIVIDER: &str = "# ---- allocated ----";

/// A text that needs nothing else: its settings are on its `#!` line.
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

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Property {
    /// The verdict is wrong, for the same reason.
    Wrong,
    Spills,
    /// The code uses more of the main file's registers than this.
    MoreRegistersThan(u32),
    /// The allocator that is set has a higher figure than this other one.
    WorseThan(Allocator, Measure),
    /// It compiles. The caller's own test does the rest.
    Compiles,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Measure {
    /// Stores, reloads and memory operands together.
    Spills,
    Moves,
    Registers,
    Instructions,
    Cycles,
}

impl Choice for Measure {
    const VALUES: &[Self] = &[Self::Spills, Self::Moves, Self::Registers, Self::Instructions, Self::Cycles];
    const WORDS: &[&str] = &["spills", "moves", "registers", "instructions", "cycles"];
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// The lines of the first candidate, which is all of the program, and of the best so far.
    pub lines_at_first: usize,
    pub lines: usize,
    pub tries: usize,
    /// What stays true, and the pass at work, in words.
    pub keeping: String,
    pub pass: String,
    pub is_done: bool,
}

impl std::fmt::Display for Progress {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Progress { lines_at_first, lines, tries, keeping, .. } = self;
        let from = counted(lines_at_first, "line");
        write!(f, "Reduced from {from} to {lines} while {keeping} (candidates tried: {tries}).")
    }
}
