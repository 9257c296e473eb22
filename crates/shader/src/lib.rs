//! Reads WGSL, GLSL and SPIR-V into the core's tree.
//!
//! A module per language turns text into a naga module, and `lower` turns that into scalar code.

mod entry;
mod glsl;
mod guard;
mod lower;
mod parsed;
pub mod spirv;
mod validate;
mod wgsl;

pub use naga::ShaderStage;
use regscope_core::Result;
use regscope_core::ir::tree;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Wgsl,
    Glsl,
    Spirv,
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
        Language::Spirv => spirv::parse(source)?,
    };
    let entry = entry::choose(&parsed, stage, entry)?;
    lower::lower(source, &parsed, entry, language == Language::Wgsl)
}
