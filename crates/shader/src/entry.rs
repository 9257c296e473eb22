//! Picks the entry point to lower.

use naga::{EntryPoint, ShaderStage};
use regscope_ir::error::suggest;
use regscope_ir::{Error, Result, Stage};

use crate::lower::first_span;
use crate::parsed::Parsed;

const STAGES: [(Stage, ShaderStage); 3] = [
    (Stage::Vertex, ShaderStage::Vertex),
    (Stage::Fragment, ShaderStage::Fragment),
    (Stage::Compute, ShaderStage::Compute),
];

pub fn naga_stage(stage: Stage) -> Option<ShaderStage> {
    STAGES.iter().find(|pair| pair.0 == stage).map(|pair| pair.1)
}

pub fn core_stage(stage: ShaderStage) -> Stage {
    STAGES.iter().find(|pair| pair.1 == stage).map_or(Stage::Auto, |pair| pair.0)
}

/// The one with this name, or else the first of the stage.
pub fn choose<'a>(
    parsed: &'a Parsed,
    stage: Option<ShaderStage>,
    name: Option<&str>,
) -> Result<&'a EntryPoint> {
    use ShaderStage::{Compute, Fragment, Mesh, Task, Vertex};
    let all = &parsed.module.entry_points;
    let named = || all.iter().filter(|entry| name.is_none_or(|name| entry.name == name));
    let of_stage = named().find(|entry| stage.is_none_or(|stage| entry.stage == stage));
    let Some(entry) = of_stage.or_else(|| name.and(named().next())) else {
        let names = all.iter().map(|entry| entry.name.as_str());
        return Err(Error::new(match (name, stage) {
            _ if all.is_empty() => {
                "the shader has no entry point; mark a function `@vertex`, `@fragment` or `@compute`"
                    .to_owned()
            }
            (None, Some(stage)) => format!("the shader has no {stage:?} entry point").to_lowercase(),
            _ => {
                let name = name.unwrap_or_default();
                format!("the shader has no entry point `{name}`{}", suggest(name, names))
            }
        }));
    };
    let family = match entry.stage {
        Vertex | Fragment | Compute => return Ok(entry),
        Task | Mesh => "task and mesh",
        _ => "ray tracing",
    };
    Err(parsed.error(first_span(&entry.function), format!("{family} shaders are not supported")))
}
