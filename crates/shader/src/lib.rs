//! Reads WGSL, GLSL and SPIR-V into the core's tree.
//!
//! A module per language turns text into a naga module, and `lower` turns that into scalar code.
//!
//! ```
//! use regscope_core::{Request, Settings, Verdict};
//!
//! let source = "@fragment fn main(@location(0) p: vec2f) -> @location(0) f32 { return length(p); }";
//! let compilation = regscope_shader::compile_with(source, &Settings::default(), &Request::default())?;
//! assert_eq!(compilation.verdict(), Verdict::Ok);
//! # Ok::<(), regscope_core::Error>(())
//! ```

mod entry;
mod glsl;
mod guard;
mod lower;
mod parsed;
mod returns;
pub mod spirv;
mod validate;
mod wgsl;

use regscope_core::ir::tree;

use regscope_core::settings::{Language, Stage};
use regscope_core::{Compilation, Config, Error, Request, Result, Settings, foreign, limits};

/// Reads a shader. Without `entry`, the first entry point of the stage is used.
///
/// SPIR-V is given as assembly, which [`spirv::disassemble`] makes from a binary module.
pub fn read(source: &str, language: Language, stage: Stage, entry: Option<&str>) -> Result<tree::Program> {
    limits::check_size(source)?;
    let stage = entry::naga_stage(stage);
    let parsed = guard::catch(|| match language {
        Language::Wgsl => wgsl::parse(source),
        Language::Glsl => glsl::parse(source, stage),
        Language::Spirv => spirv::parse(source),
        Language::Ir | Language::Tgsi | Language::Graph => {
            Err(Error::new("the shader front end reads WGSL, GLSL and SPIR-V"))
        }
    })
    .map_err(|error| foreign::explain(error, source, language))?;
    let entry = entry::choose(&parsed, stage, entry)?;
    let mut program = lower::lower(source, &parsed, entry, language == Language::Wgsl)?;
    program.stage = entry::core_stage(entry.stage);
    program.entry_point.clone_from(&entry.name);
    program.entry_points = parsed.module.entry_points.iter().map(|entry| entry.name.clone()).collect();
    Ok(program)
}

/// Reads a source as its settings say. It gives `None` for the languages that the core reads itself.
pub fn read_with(source: &str, settings: &Settings) -> Result<Option<tree::Program>> {
    let Config { options, entry, .. } = Config::resolve(source, settings)?;
    let is_shader = options.language.needs_front_end();
    is_shader.then(|| read(source, options.language, options.stage, entry.as_deref())).transpose()
}

/// [`regscope_core::compile_with`] for a source in any language.
pub fn compile_with(source: &str, settings: &Settings, request: &Request) -> Result<Compilation> {
    let tree = read_with(source, settings)?;
    regscope_core::compile_with(source, settings, &Request { read: tree.as_ref(), ..request.clone() })
}
