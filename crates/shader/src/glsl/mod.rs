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
mod fragment;
mod parse;
mod preprocess;
mod shadertoy;
mod syntax;
mod token;

use naga::ShaderStage;
use regscope_ir::Result;

use crate::parsed::Parsed;
use preprocess::Preprocessed;
use syntax::Item;
use token::Token;

pub fn parse(source: &str, stage: Option<ShaderStage>) -> Result<Parsed> {
    let Preprocessed { tokens, version, section } = preprocess::preprocess(source, stage)?;
    if tokens[0].is("shader_type") {
        return tokens[0].refuse(
            "this is Godot's shading language, not GLSL; paste the GLSL that Godot makes of it, which its shader editor shows under \"Inspect Native Shader Code\"",
        );
    }
    let stage = section.or(stage).unwrap_or_else(|| infer_stage(&tokens));
    let items = parse::shader(&tokens)?;
    let build = |channels| build::module(&items, stage, version, channels);
    let is_shadertoy =
        items.iter().any(|item| matches!(item, Item::Function(f) if shadertoy::is_main(&f.name)));
    let (module, layouts) = match is_shadertoy {
        true => shadertoy::infer_channels(&tokens, |channels| build(Some(channels)))?,
        false => build(None)?,
    };
    let fragments =
        module.entry_points.iter().map(|entry| (entry.name.clone(), fragment::fragment(&items))).collect();
    Ok(Parsed { module, layouts, fragments, demotes: false, origin: Box::new(Some) })
}

/// Goes by the first word that only one stage has, in the code that the preprocessor kept.
fn infer_stage(tokens: &[Token]) -> ShaderStage {
    let stage_of = |token: &Token| match &*token.text {
        "local_size_x" | "local_size_x_id" | "local_size_y" | "local_size_z" => Some(ShaderStage::Compute),
        "attribute" | "ftransform" => Some(ShaderStage::Vertex),
        "discard" => Some(ShaderStage::Fragment),
        _ if shadertoy::is_main(token) => Some(ShaderStage::Fragment),
        name if name.starts_with("gl_") => build::only_stage_with(name),
        _ => None,
    };
    tokens.iter().find_map(stage_of).unwrap_or(ShaderStage::Fragment)
}
