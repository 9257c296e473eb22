//! What the page shows of a compilation, as plain data that can cross from a worker.
//!
//! Everything refers to everything else by index, and lines count from 0. A *row* is a line of the
//! code that went into the allocator: a source line if that is what was typed, else a printed
//! instruction. A *height* is a place among the rows: 4.5 is the middle of row 4.

mod blocks;
mod course_tokens;
mod figures;
mod flow;
mod functions;
mod holdings;
mod index;
mod listing_tokens;
mod mir_tokens;
mod parcels;
mod passes;
mod problem;
mod queries;
mod subject;
mod survey;
mod together;
mod tokens;
mod unplaced;
mod why;
mod written;

use std::ops::Range;

use regscope_ir::settings::Language;
use regscope_ir::targets::Dependency;
use regscope_ir::{Note, Owner, Reason, Stage};
use serde::{Deserialize, Serialize};

pub use blocks::Block;
pub use figures::{Comparison, Figure, Gain, Occupancy, Outcome};
pub use flow::FlowBlock;
pub use functions::FunctionLines;
pub use holdings::{Array, Holder, Holdings};
pub use parcels::Parcel;
pub use passes::{Change, PassLine, PassReport};
pub use problem::{Blame, Problem};
pub use subject::{Related, Subject};
pub use tokens::{Token, TokenKind, utf16_column};
pub use why::{Explanation, Phrase};
pub use written::WrittenLine;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Report {
    /// Empty if both judges found the code right. Doubts come last.
    pub faults: Vec<Fault>,
    /// The kinds of fault that were not looked for, as sentences.
    pub unchecked: Vec<String>,
    /// Whether the lines of the code are those of a listing in the source.
    pub is_in_source: bool,
    /// In MIR, other names of registers, each with the name of the whole, in order.
    pub aliases: Vec<(String, String)>,
    /// The rules whose faults were not looked for.
    pub rules_off: usize,
    /// How the simulator's two runs differed, if they did.
    pub difference: Option<String>,
    /// Whether the simulator reached the end within its step limit.
    pub finished: bool,
    /// Whether the runs stopped at a value that 32 bits do not hold.
    pub has_outgrown: bool,
    /// How many registers of the budget calls leave alone.
    pub callee_saved: usize,
    /// Whether all the code is in functions that nothing calls, so that only the checker has judged it.
    pub ran_nothing: bool,
    pub warnings: Vec<Problem>,
    pub figures: Vec<Figure>,
    pub gain: Option<Gain>,
    /// `None` on a target that does not say how many waves fit.
    pub occupancy: Option<Occupancy>,
    /// Whether the target has any.
    pub has_hazards: bool,
    /// Of the final code, for links.
    pub fingerprint: String,
    /// The final code as text, and the program that entered the allocator: what a link pins.
    pub output: String,
    pub input: Option<String>,
    /// Whether the numbers of `code` are the lines of a text that the user gave.
    pub as_written: bool,
    /// Machine code that lacks waits, with them added.
    pub mended: Option<String>,
    pub files: Vec<File>,
    /// The registers that the final code mentions.
    pub registers: Vec<Register>,
    pub values: Vec<Value>,
    /// The names that the values' owners refer to.
    pub owner_names: Vec<String>,
    /// In the order of the text.
    pub function_lines: Vec<FunctionLines>,
    /// Those that hold registers.
    pub arrays: Vec<Array>,
    /// For each function, its blocks from the top down.
    pub flow: Vec<Vec<FlowBlock>>,
    pub undeclared_inputs: Vec<usize>,
    pub language: Language,
    pub stage: Stage,
    pub entry_point: String,
    pub entry_points: Vec<String>,
    pub has_picture: bool,
    /// For each source line, the values that its instructions mention. Empty if `as_typed`.
    pub source_operands: Vec<Vec<Operand>>,
    /// Whether the rows are the source's own lines.
    pub as_typed: bool,
    pub rows: Vec<Row>,
    /// The number that the source's first line goes by.
    pub first_line: usize,
    /// The first and last row of each loop.
    pub loops: Vec<[usize; 2]>,
    /// `None` if the graph is too large to send.
    pub edges: Option<Vec<Edge>>,
    pub edges_are_overlaps: bool,
    pub moves: Vec<Edge>,
    /// Known for a small graph.
    pub shape: Option<Shape>,
    pub code: Vec<CodeLine>,
    /// In the order of their lines.
    pub waits: Vec<Wait>,
    /// With `doubling`, the numbers of registers that colouring tried, in order.
    pub tries: Vec<u32>,
    /// While an exercise is open.
    pub sheet: Option<crate::exercise::Sheet>,
    pub index: index::Index,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct File {
    pub name: String,
    /// What one of its registers is called.
    pub noun: String,
    /// Whether its use is worth telling, which that of a lone or a special register is not.
    pub is_counted: bool,
    pub budget: usize,
    pub used: usize,
    pub peak: usize,
    pub peak_row: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Register {
    pub name: String,
    pub file: usize,
    /// Its index in its file.
    pub number: usize,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Value {
    pub name: String,
    pub owner: Owner,
    /// The last source line that computed the same, and uses this value instead.
    pub repeated_on: Option<usize>,
    pub function: usize,
    pub file: usize,
    /// The heights between which it is live, in order.
    pub live: Vec<[f32; 2]>,
    /// Its interval without holes, widened to whole loops if the allocator does that.
    pub hull: [f32; 2],
    /// Where it is kept. A reloaded value is in two places; a remade constant is mostly in none.
    pub stretches: Vec<Stretch>,
    pub marks: Vec<Mark>,
    pub spill: Option<Spill>,
    /// Whether the source gives it its register.
    pub precolored: bool,
    /// Whether it is confined to some of its file's registers.
    pub is_confined: bool,
    /// Whether `hull` is longer than its life because of a loop.
    pub is_widened: bool,
    /// What spilling it costs, in a graph alone.
    pub cost: Option<f32>,
    /// The first call that it lives across.
    pub crosses: Option<Call>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Call {
    pub row: usize,
    /// Whether `calls=uses` would make it a plain use.
    pub may_be_plain: bool,
}

/// The allocator's reason for taking a value's register away, and the row where it did.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Spill {
    pub cause: regscope_ir::decision::Cause,
    /// Counted from 1.
    pub round: u32,
    pub row: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Place {
    Register(usize),
    Memory,
    /// Part-way through allocation: not decided yet.
    Open,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stretch {
    pub place: Place,
    pub from: f32,
    pub to: f32,
}

/// A write or a read of a value.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mark {
    pub at: f32,
    pub written: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Operand {
    pub value: Option<usize>,
    pub register: Option<usize>,
    pub written: bool,
    /// Whether a judge objects to it.
    pub faulty: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Row {
    pub text: String,
    pub source_line: Option<usize>,
    pub operands: Vec<Operand>,
    /// For each file. Empty on a row without an instruction.
    pub pressures: Vec<Pressure>,
}

/// The most values of one file that are live in a row, and the heights at which that
/// instruction reads and writes.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Pressure {
    pub live: usize,
    /// The registers that arrays hold besides.
    pub in_arrays: usize,
    pub heights: [f32; 2],
    pub function: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Edge {
    /// The lower first.
    pub values: [usize; 2],
    /// The row that causes it.
    pub row: usize,
}

/// What decides how many colours a graph needs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shape {
    /// A largest one, in rising order.
    pub clique: Vec<usize>,
    /// A cycle without a chord, in its order. It is empty if the graph is chordal.
    pub hole: Vec<usize>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CodeLine {
    /// Without its waits.
    pub text: String,
    /// The number by which messages name it.
    pub number: Option<usize>,
    /// Whether its waits are the operands of its text, as with `s_waitcnt`.
    pub waits_follow: bool,
    /// The row that it is, or serves.
    pub row: Option<usize>,
    pub operands: Vec<Operand>,
    pub inserted: Option<Reason>,
    /// Cycles that the simulator's run spent stalled here.
    pub stall: usize,
    /// What may still be under way as it issues, once its waits are done.
    pub pending: Vec<Pending>,
}

/// A register that a slow instruction has yet to write, or to read.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Pending {
    pub register: usize,
    pub is_result: bool,
}

/// A wait, or another of the marks that stand before an instruction.
#[derive(Debug, Serialize, Deserialize)]
pub struct Wait {
    pub line: usize,
    /// Empty for the delay of a plain `nop`.
    pub label: String,
    pub kind: WaitKind,
    /// What it waits for.
    pub causes: Vec<Cause>,
    pub inserted: bool,
    /// Whether it had to be added to code that was written in machine registers.
    pub missing: bool,
    /// Whether it is there only because the allocator gave two values one register.
    pub for_reuse: bool,
    /// Set if it waits for more than any register needs: two words for the margin, and a sentence.
    pub note: Option<[String; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum WaitKind {
    Wait,
    Delay,
    Signal { sources: bool },
    Note(Note),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cause {
    pub producer: usize,
    pub consumer: usize,
    pub register: Option<usize>,
    /// `None` if the consumer does not depend on it, but a blunt scope or a call waits.
    pub dependency: Option<Dependency>,
    /// The title of the rule that covers it.
    pub rule: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Fault {
    /// Two or three words for the margin.
    pub label: String,
    pub message: String,
    /// Whether it only may be a fault, or is a line that was not read.
    pub is_doubt: bool,
    pub line: Option<usize>,
    /// The line that a hazard or a wrong value comes from, and the runs of lines on a way from there.
    pub producer: Option<usize>,
    pub path: Vec<Range<usize>>,
    /// The jumps and copies on that way.
    pub through: Vec<usize>,
    /// What the simulator found in the register there, and what should have been in it.
    pub stale: Option<[String; 2]>,
}
