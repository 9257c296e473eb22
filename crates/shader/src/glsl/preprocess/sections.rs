//! Godot's `.glsl` files, which hold a shader for each stage under headings such as `#[compute]`.

use naga::ShaderStage;
use regscope_ir::Result;

use crate::glsl::token::Token;

fn heading(line: &[Token]) -> Option<&Token> {
    match line {
        [hash, open, name, close] if hash.is("#") && open.is("[") && close.is("]") => Some(name),
        _ => None,
    }
}

fn stage_of(heading: &Token) -> Option<ShaderStage> {
    match &*heading.text {
        "vertex" => Some(ShaderStage::Vertex),
        "fragment" => Some(ShaderStage::Fragment),
        "compute" => Some(ShaderStage::Compute),
        _ => None,
    }
}

/// If there are sections, it keeps the lines of the wanted stage's, or else of the first, and gives its stage.
pub fn keep_one(lines: &mut Vec<&[Token]>, wanted: Option<ShaderStage>) -> Result<Option<ShaderStage>> {
    let Some(first) = lines.iter().copied().find_map(heading) else { return Ok(None) };
    let suits = |(at, line): (usize, &&[Token])| {
        let stage = stage_of(heading(line)?)?;
        wanted.is_none_or(|wanted| wanted == stage).then_some((at, stage))
    };
    let Some((start, stage)) = lines.iter().enumerate().find_map(suits) else {
        return first.refuse(match wanted {
            Some(stage) => format!("the file has no section `#[{stage:?}]`").to_lowercase(),
            None => "the file has no section `#[vertex]`, `#[fragment]` or `#[compute]`".to_owned(),
        });
    };
    lines.drain(..=start);
    lines.truncate(lines.iter().position(|line| heading(line).is_some()).unwrap_or(lines.len()));
    Ok(Some(stage))
}
