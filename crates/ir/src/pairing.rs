//! A function before and after another compiler's allocation, as one list of what happens to the bytes
//! of each side. The reader of MIR makes it, and the checker judges it.

use std::ops::Range;

use crate::{Reg, Span, Var};

/// The indices of the two sides in each pair.
pub const BEFORE: usize = 0;
pub const AFTER: usize = 1;

/// Where bytes are, or what they are. Each side has its own registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Var(Var),
    Reg(Reg),
    Slot(u32),
    /// Holds a tuple in the middle of its copy, whose ends may overlap.
    Between,
    /// A number, with its sign extended as far as is asked.
    Number(i64),
    /// Any other constant, such as an address.
    Constant(u32),
    /// Before allocation anything will do for it. After, it will do for nothing else.
    Undefined,
    /// What an instruction gave that could not be followed.
    Unknown,
    /// What the step at this index wrote.
    Made(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Part {
    pub place: Place,
    pub start: u16,
    pub bytes: u16,
}

impl Part {
    pub fn end(self) -> u16 {
        self.start + self.bytes
    }
}

/// The parts of a pair have the same size.
#[derive(Clone, Debug)]
pub enum Action {
    /// Both sides must read the same.
    Read([Part; 2]),
    /// The same for two operands, which may have changed places.
    ReadEither(Box<[[Part; 2]; 2]>),
    /// Both sides get one new value.
    Write([Part; 2]),
    Copy {
        side: usize,
        to: Part,
        from: Part,
    },
    /// Overwrites what the mask at this index does not keep.
    Call(usize),
}

#[derive(Clone, Debug)]
pub struct Step {
    pub action: Action,
    /// The text of the operand on each side.
    pub spans: [Span; 2],
    /// The instruction of the allocated function that it is part of, or that comes next.
    pub inst: u32,
    /// Twice the index of the same in the source, and one more once that has written its results.
    pub moment: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub steps: Range<usize>,
    pub moments: Range<u32>,
    pub preds: Vec<Edge>,
}

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub block: usize,
    /// The steps before this one have run. An exception leaves a block in its middle.
    pub end: usize,
    /// The allocated function's jump, unless it falls through.
    pub jump: Option<u32>,
}

/// What a call leaves alone.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mask {
    /// For each register, how many of its first bytes.
    pub kept: Vec<u16>,
    /// Otherwise it may keep more.
    pub is_complete: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Pairing {
    pub steps: Vec<Step>,
    pub blocks: Vec<Block>,
    pub masks: Vec<Mask>,
}
