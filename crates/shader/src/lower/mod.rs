//! Lowers a naga module to scalar code.

use naga::ShaderStage;
use regscope_core::Result;
use regscope_core::ir::tree;

use crate::parsed::Parsed;

pub fn lower(parsed: &Parsed, _stage: Option<ShaderStage>, _entry: Option<&str>) -> Result<tree::Program> {
    let first = parsed.module.types.iter().next().map(|(ty, _)| parsed.module.types.get_span(ty));
    Err(parsed.error(first.unwrap_or_default(), "shaders cannot be lowered yet"))
}
