//! Reads TGSI, as Mesa's `tgsi_dump` prints it, into the tree that the IR parser also makes.
//!
//! `parse` turns the text into a `syntax::Shader` and reports what is wrong with it. `lower`
//! turns each vector instruction into scalar ones. Each component of a temporary is one variable
//! here; giving its independent uses their own names is a later pass.

mod cursor;
mod declarations;
mod dump;
mod instruction;
mod lower;
mod opcodes;
mod operand;
mod parse;
mod properties;
mod syntax;
mod target;
mod vertices;

use regscope_ir::tree::Program;
use regscope_ir::{Result, Stage};

pub use dump::is_tgsi;

/// Reads the last shader of a dump.
pub fn read(source: &str) -> Result<Program> {
    read_entry(source, Stage::Auto, None)
}

/// Reads the shader that `entry` names, or else the last of the stage.
pub fn read_entry(source: &str, stage: Stage, entry: Option<&str>) -> Result<Program> {
    let sections = dump::sections(source);
    let section = dump::choose(&sections, stage, entry)?;
    Ok(Program {
        stage: section.stage,
        entry_point: section.name.clone(),
        entry_points: sections.iter().map(|section| section.name.clone()).collect(),
        ..lower::lower(&parse::parse(source, section)?)?
    })
}
