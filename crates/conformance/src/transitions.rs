//! The `gl-transitions` suite: each shader as GLSL, and as SPIR-V from glslang.

use anyhow::Result;
use regscope_conformance::corpus::{self, Shader};

use crate::suite::{Count, Share, judge_everywhere};

const QUICK: usize = 10;

pub fn run(share: Share) -> Result<Vec<Count>> {
    let judge = |(_, compiled): &(String, Result<Shader>)| {
        compiled.as_ref().map_err(ToString::to_string).and_then(judge_everywhere)
    };
    let spirv = share.of(corpus::transitions_as_spirv()?, QUICK);
    Ok(vec![
        Count::of_shaders("gl-transitions", &share.of(corpus::transitions()?, QUICK)),
        Count::of("gl-transitions as SPIR-V", &spirv, |case| case.0.clone(), judge),
    ])
}
