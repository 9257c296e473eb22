//! GLSL of every version, as people write it.
//!
//! ```text
//! text ─ token ─ preprocess ─ parse ─▶ syntax tree ─ build ─▶ naga module
//! ```
//!
//! The tree goes to naga as a module and not as text, because naga's own reader takes only Vulkan's
//! dialect and changes the meaning of some of that: `&&` always runs both sides, `continue` skips the test
//! of a `do`, and `a[i++] += x` steps twice. The module's spans are therefore the user's own.

mod build;
mod parse;
mod preprocess;
mod syntax;
mod token;

use naga::ShaderStage;
use regscope_core::Result;

use crate::parsed::Parsed;
use token::Token;

pub fn parse(source: &str, stage: Option<ShaderStage>) -> Result<Parsed> {
    let tokens = preprocess::preprocess(source)?;
    let stage = stage.unwrap_or_else(|| infer_stage(&tokens));
    let (module, layouts) = build::module(&parse::shader(&tokens)?, stage)?;
    Ok(Parsed { module, layouts, origin: Box::new(Some) })
}

/// Goes by the first word that only one stage has, in the code that the preprocessor kept.
fn infer_stage(tokens: &[Token]) -> ShaderStage {
    let stage_of = |token: &Token| match &*token.text {
        "local_size_x" | "local_size_x_id" | "local_size_y" | "local_size_z" => Some(ShaderStage::Compute),
        "attribute" | "ftransform" => Some(ShaderStage::Vertex),
        "discard" | "mainImage" => Some(ShaderStage::Fragment),
        name if name.starts_with("gl_") => build::only_stage_with(name),
        _ => None,
    };
    tokens.iter().find_map(stage_of).unwrap_or(ShaderStage::Fragment)
}
