//! What a reader makes of a listing: the text that a real compiler printed.

use crate::error::{Error, Span};
use crate::program::{Program, Workgroup};

#[derive(Clone, Debug, Default)]
pub struct Listing {
    /// The code, in registers or else in values. Each instruction's span is its text.
    pub program: Program,
    /// Where the text names both values and registers, the same instructions in registers.
    pub allocated: Option<Program>,
    pub facts: Facts,
}

/// What a listing says beside its code, and what it leaves open.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    /// One for each function.
    pub kernels: Vec<Kernel>,
    /// The lines that were left out or not understood.
    pub unread: Vec<Error>,
    /// The kinds of fault that cannot be looked for in this text, as sentences.
    pub unchecked: Vec<String>,
    /// Whether each two functions are one, of which each has some of the values.
    pub is_layered: bool,
    /// For MIR, other names of registers, each with the name of the whole.
    pub aliases: Vec<(String, String)>,
    /// For a pair of MIR, each function's text before allocation and after.
    pub extents: Vec<[Span; 2]>,
}

/// What a function takes of the machine, as far as the text says.
#[derive(Clone, Debug, Default)]
pub struct Kernel {
    /// For each file, the registers that it and its callees use, if that is more than its code names.
    pub spans: Vec<u32>,
    /// The same for what a wave takes, which a compiler may pad to keep waves out.
    pub padded: Vec<u32>,
    /// Whether it is called, or is a fragment, so that anything may be outstanding at its start.
    pub starts_midway: bool,
    pub wave_size: Option<u32>,
    pub workgroup: Option<Workgroup>,
    /// Whether its workgroups are confined to half of the compute unit, as in RDNA's CU mode.
    pub takes_half_a_unit: bool,
}
