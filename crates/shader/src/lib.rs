//! Reads WGSL, GLSL and SPIR-V into the core's tree.
//!
//! A module per language turns text into a naga module, and `lower` turns that into scalar code.

mod entry;
mod glsl;
mod lower;
mod parsed;
mod validate;
mod wgsl;

pub use naga::ShaderStage;
use regscope_core::Result;
use regscope_core::ir::tree;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Wgsl,
    Glsl,
}

/// Reads a shader. Without `entry`, the first entry point of the stage is used.
pub fn read(
    source: &str,
    language: Language,
    stage: Option<ShaderStage>,
    entry: Option<&str>,
) -> Result<tree::Program> {
    let parsed = match language {
        Language::Wgsl => wgsl::parse(source)?,
        Language::Glsl => glsl::parse(source, stage)?,
    };
    let entry = entry::choose(&parsed, stage, entry)?;
    // GLSL is checked as it is read, by its own rules, which allow more than naga's.
    if language != Language::Glsl {
        validate::validate(&parsed)?;
    }
    lower::lower(&parsed, entry, language == Language::Wgsl)
}
