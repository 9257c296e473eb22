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
    /// The program or graph.
    pub source: String,
    /// The code or assignment that is judged against it, if the case has one.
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

    /// The whole case as one file.
    pub fn text(&self) -> String {
        match &self.allocated {
            Some(allocated) => format!("{}{DIVIDER}\n{allocated}", self.source),
            None => self.source.clone(),
        }
    }

    /// How many lines that file has.
    pub fn lines(&self) -> usize {
        self.text().lines().count()
    }
}

/// What must stay true of a case as it shrinks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Property {
    /// The verdict is wrong, for the same reason.
    Wrong,
    /// Some value spends time in memory.
    Spills,
    /// The code uses more of the main file's registers than this.
    MoreRegistersThan(u32),
    /// The allocator that is set has a higher figure than this other one.
    WorseThan(Allocator, Measure),
    /// It compiles. The caller's own test does the rest.
    Compiles,
}

/// A figure by which two allocators are compared.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Measure {
    /// Stores, reloads and memory operands together.
    Spills,
    /// Copies and swaps between registers.
    Moves,
    /// The main file's registers that are used.
    Registers,
    /// The length of the final code.
    Instructions,
    /// What the simulated run takes.
    Cycles,
}

impl Choice for Measure {
    const VALUES: &[Self] = &[Self::Spills, Self::Moves, Self::Registers, Self::Instructions, Self::Cycles];
    const WORDS: &[&str] = &["spills", "moves", "registers", "instructions", "cycles"];
}

/// How far a reduction has come.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// The lines of the first candidate, which is all of the program.
    pub lines_at_first: usize,
    /// The lines of the best so far.
    pub lines: usize,
    /// The candidates that have been judged.
    pub tries: usize,
    /// What stays true, in words.
    pub keeping: String,
    /// The pass at work, in words.
    pub pass: String,
    /// Whether no pass helps any more.
    pub is_done: bool,
}

impl std::fmt::Display for Progress {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Progress { lines_at_first, lines, tries, keeping, .. } = self;
        let from = counted(lines_at_first, "line");
        write!(f, "Reduced from {from} to {lines} while {keeping} (candidates tried: {tries}).")
    }
}
