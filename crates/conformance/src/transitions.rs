//! The `gl-transitions` suite: each shader as GLSL, and as glslang's SPIR-V before and after `spirv-opt -O`.

use anyhow::Result;
use regscope_conformance::corpus::{self, Shader};
use regscope_conformance::glslang;
use regscope_ir::settings::Settings;

use crate::suite::{Count, Outcome, Share, judge_everywhere};

const QUICK: usize = 10;

pub fn run(share: Share) -> Result<Vec<Count>> {
    let for_glslang = share.of(corpus::transitions_for_glslang()?, QUICK);
    Ok(vec![
        Count::of_shaders("gl-transitions", &share.of(corpus::transitions()?, QUICK)),
        Count::of("gl-transitions as SPIR-V", &for_glslang, |case| case.0.clone(), judge_as_spirv),
    ])
}

fn judge_as_spirv((name, glsl): &(String, String)) -> Outcome {
    // `-R` gathers loose uniforms into a block.
    let flags = ["-V", "-R", "--auto-map-bindings", "--auto-map-locations"];
    let settings = Settings::default().with("language", "spirv");
    for source in glslang::spirv(glsl, &flags).map_err(|cause| format!("{cause:#}"))? {
        judge_everywhere(&Shader { name: name.clone(), source, settings: settings.clone() })?;
    }
    Ok(())
}
