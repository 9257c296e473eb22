//! Reads TGSI, as Mesa's `tgsi_dump` prints it, into the tree that the IR parser also makes.
//!
//! [`parse`] turns the text into a [`syntax::Shader`] and reports what is wrong with it. [`lower`]
//! turns each vector instruction into scalar ones. Each component of a temporary is one variable
//! here; giving its independent uses their own names is a later pass.

mod cursor;
mod declarations;
mod instruction;
mod lower;
mod opcodes;
mod operand;
mod parse;
mod syntax;
mod workgroup;

pub use parse::is_tgsi;

use crate::Result;
use crate::ir::tree::Program;

pub fn read(source: &str) -> Result<Program> {
    Ok(Program {
        stage: parse::stage(source),
        workgroup: workgroup::workgroup(source),
        ..lower::lower(&parse::parse(source)?)?
    })
}
