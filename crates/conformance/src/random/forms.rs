//! The forms in which a random shader is read, and what Mesa draws for it.

use anyhow::{Context, Result, ensure};
use regscope_conformance::glslang;

use super::compare::Form;
use super::generate::INPUTS;
use super::tools::Tools;
use super::tree::Shader;
use super::{Input, Pixel, in_turn, mesa, print};

/// Seeds take these in turn. There are four, so that each meets each of the three targets.
const ENVIRONMENTS: [&str; 4] = ["vulkan1.0", "vulkan1.2", "opengl", "vulkan1.3"];

/// There is no TGSI to judge, through no fault of ours.
#[derive(Debug)]
pub struct NoDump(&'static str);

impl std::fmt::Display for NoDump {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.0)
    }
}

pub fn from_source(
    shader: &Shader,
    seed: u64,
    inputs: &[Input],
    tools: &Tools,
) -> Result<(Vec<Form>, Vec<Pixel>)> {
    let glsl = print::glsl(shader);
    let [plain, optimised] = glslang::spirv(&glsl, &["--target-env", in_turn(&ENVIRONMENTS, seed)])?;
    let (pixels, _) = tools.draw(&print::glsl(&mesa::without_deep_continues(shader)), inputs)?;
    let form = |title, language, extension, source| Form {
        title,
        language,
        extension,
        source,
        vectors: INPUTS.map(|(name, _)| name.to_owned()),
    };
    let forms = vec![
        form("GLSL", "glsl", "frag", glsl),
        form("WGSL", "wgsl", "wgsl", print::wgsl(shader)),
        form("SPIR-V", "spirv", "spvasm", plain),
        form("optimised SPIR-V", "spirv", "opt.spvasm", optimised),
    ];
    Ok((forms, pixels))
}

/// The source is all that softpipe printed, so the reader must find the shader in it.
pub fn as_tgsi(shader: &Shader, _: u64, inputs: &[Input], tools: &Tools) -> Result<(Vec<Form>, Vec<Pixel>)> {
    let drawn = tools.draw(&print::glsl(&mesa::without_deep_continues(shader)), inputs);
    let (pixels, source) = drawn.context(NoDump("softpipe cannot draw the shader"))?;
    let (_, last) = source.rsplit_once("FRAG\n").context("softpipe printed no TGSI")?;
    ensure!(
        !last.contains("DCL CONST[0]"),
        NoDump("Mesa moved a constant array to uniforms that it does not show")
    );
    // Mesa numbers the inputs that are read, and its semantic gives each one's location.
    let input_at = |location: usize| {
        let declaration = last
            .lines()
            .find(|line| line.starts_with("DCL IN[") && line.contains(&format!("GENERIC[{location}]")));
        let number = declaration.and_then(|line| line.split(['[', ']']).nth(1));
        format!("in{}", number.unwrap_or("_unread"))
    };
    let vectors = [input_at(0), input_at(1), input_at(2), "buffer1.const0".to_owned()];
    Ok((vec![Form { title: "TGSI", language: "tgsi", extension: "tgsi", source, vectors }], pixels))
}
