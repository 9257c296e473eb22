//! The figures of a compilation, and those of each allocator beside one another.

use regscope_ir::Workgroup;
use serde::{Deserialize, Serialize};

use super::Problem;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Figure {
    /// In the singular.
    pub noun: String,
    pub number: usize,
    /// Whether the count was stopped at this number.
    pub is_cut_off: bool,
    /// Whether a line of figures leaves it out at zero, where another says as much.
    pub is_detail: bool,
    /// A few words that the number needs beside it, and a sentence for where there is room.
    pub aside: Option<String>,
    pub note: Option<String>,
    pub more_is_better: bool,
}

impl Figure {
    pub fn new(noun: &str, number: impl Into<u64>) -> Figure {
        Figure { noun: noun.to_owned(), number: number.into() as usize, ..Figure::default() }
    }

    /// "157", or "50016+" if it was cut off.
    pub fn digits(&self) -> String {
        format!("{}{}", self.number, if self.is_cut_off { "+" } else { "" })
    }

    /// Whether it is beaten by none of `others` and beats one. Nothing ranks beside a count that was cut off.
    pub fn is_best<'a>(&self, others: impl Iterator<Item = &'a Figure>) -> bool {
        let mut beats_one = false;
        for other in others {
            let differs = other.number != self.number;
            if other.is_cut_off || differs && (self.number > other.number) != self.more_is_better {
                return false;
            }
            beats_one |= differs;
        }
        beats_one && !self.is_cut_off
    }
}

/// The budget at which more waves would fit.
#[derive(Debug, Serialize, Deserialize)]
pub struct Gain {
    pub file: usize,
    pub budget: usize,
}

/// How many waves fit, and what it would take for more.
#[derive(Debug, Serialize, Deserialize)]
pub struct Occupancy {
    /// The target's name.
    pub target: String,
    pub waves: usize,
    /// As many as the machine can hold.
    pub most: usize,
    /// For each file, the registers that a wave takes.
    pub spans: Vec<usize>,
    /// The budgets that together let `gained` waves fit. Empty if fewer registers would gain nothing.
    pub needs: Vec<Gain>,
    pub gained: usize,
    /// Set if the workgroup is the limit, with whether that is for its shared memory or its size.
    pub workgroup: Option<Workgroup>,
    pub by_shared_memory: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub right: bool,
    /// Whether it is not right, but nothing is found wrong either.
    pub partial: bool,
    /// Whether the run ended, without which its cycles say little.
    pub finished: bool,
    /// Whether the settings in [`regscope_ir::settings::FORCING`] did not fit, and were left out.
    pub unforced: bool,
    pub figures: Vec<Figure>,
}

impl Outcome {
    /// Its verdict in a table.
    pub fn word(&self) -> &'static str {
        match (self.right, self.partial) {
            (true, _) => "checked",
            (_, true) => "partial",
            _ => "wrong",
        }
    }
}

pub type Comparison = Result<Outcome, Problem>;
