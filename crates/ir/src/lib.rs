//! What every layer of Regscope speaks: the IR and its text, targets, settings, errors and limits.
//! It analyses nothing.

#![warn(clippy::disallowed_methods)]

pub mod choice;
pub mod decision;
pub mod error;
pub mod graph;
pub mod limits;
pub mod listing;
pub mod order;
pub mod pairing;
mod program;
pub mod reduction;
pub mod settings;
pub mod targets;
pub mod text;
pub mod union_find;

pub use error::{Error, Lines, Result, Span};
pub use program::{
    Array, ArrayInfo, Atomic, Class, ColourFormat, Cond, Convention, Effect, Fragment, Function, INDEXED,
    Inst, LANES, Label, Linkage, Mark, Masking, Meaning, Note, Op, Opaque, Opcode, OpcodeInfo, Operand,
    Origin, Owner, Program, Queue, Reason, Reg, Space, Stage, Symbol, Test, Type, UNIFORM_STRIDE, Unit, Var,
    VarInfo, Varying, Width, Workgroup, component_after, split_component, tree,
};
