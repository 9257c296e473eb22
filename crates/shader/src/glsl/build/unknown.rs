//! The error for a name that means nothing here. If it belongs to a feature that is left out, it says which.

use regscope_ir::Error;

use super::Builder;
use crate::glsl::token::Token;

/// Each feature and its names. A `*` stands for any ending.
const UNSUPPORTED: [(&str, &str); 11] = [
    ("64-bit types", "double dvec* dmat* int64_t uint64_t i64vec* u64vec* packDouble2x32"),
    ("8-bit and 16-bit types", "float16_t f16vec* f16mat* int16_t uint16_t int8_t uint8_t i16vec* u16vec*"),
    ("subgroups", "subgroup* gl_Subgroup* gl_NumSubgroups"),
    (
        "ray tracing shaders",
        "rayQuery* accelerationStructure* traceRay* rayPayload* hitAttribute* gl_Launch*",
    ),
    ("geometry and tessellation shaders", "EmitVertex EndPrimitive gl_in gl_out gl_Tess* gl_InvocationID"),
    ("atomic counters and image atomics", "atomic_uint atomicCounter* imageAtomic*"),
    ("subroutines", "subroutine"),
    ("subpass inputs", "subpassInput* subpassLoad"),
    ("the built-in noise functions", "noise1 noise2 noise3 noise4"),
    ("explicit interpolation functions", "interpolateAt*"),
    ("level queries and gathers with four offsets", "textureQueryLod textureGatherOffsets"),
];

impl Builder {
    pub(super) fn unknown(&self, name: &Token, what: &str, hint: &str) -> Error {
        let matches = |pattern: &str| {
            pattern.strip_suffix('*').map_or(name.is(pattern), |start| name.text.starts_with(start))
        };
        let message = match UNSUPPORTED.into_iter().find(|(_, names)| names.split(' ').any(matches)) {
            Some((feature, _)) => format!("`{name}`: {feature} are not supported"),
            None if self.channels.is_some() => {
                let stop = if hint.ends_with('?') { "" } else { "." };
                format!(
                    "`{name}` is not {what}{hint}{stop} If Shadertoy's Common tab has it, paste that tab above this one"
                )
            }
            None => format!("`{name}` is not {what}{hint}"),
        };
        Error::at(name.span, message)
    }
}
