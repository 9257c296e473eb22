//! The version of a shader, and the macros that come with it.

use regscope_ir::Result;

use super::macros::Macros;
use crate::glsl::shadertoy;
use crate::glsl::token::{Kind, Token};

const ES_VERSIONS: [u32; 4] = [100, 300, 310, 320];
const DESKTOP_VERSIONS: [u32; 13] = [110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460];

/// Extensions whose features are all present. Shaders test for them with `#ifdef`.
const WEBGL_1_EXTENSIONS: &str =
    "GL_OES_standard_derivatives GL_EXT_shader_texture_lod GL_EXT_frag_depth GL_EXT_draw_buffers";
const DESKTOP_EXTENSIONS: &str = "GL_ARB_texture_rectangle GL_ARB_draw_buffers GL_ARB_shader_texture_lod \
    GL_ARB_explicit_attrib_location GL_ARB_explicit_uniform_location GL_ARB_separate_shader_objects \
    GL_ARB_uniform_buffer_object GL_ARB_shader_bit_encoding GL_ARB_shading_language_packing \
    GL_ARB_shading_language_420pack GL_ARB_arrays_of_arrays GL_ARB_derivative_control GL_EXT_shader_integer_mix";

#[derive(Clone, Copy)]
pub struct Version {
    pub number: u32,
    is_compatible: bool,
    /// Whether the shader leaves it to its host, as those for WebGL 1 and for OpenGL 2 both do.
    is_guessed: bool,
}

impl Version {
    /// For a shader without `#version`.
    pub fn guess(tokens: &[Token]) -> Version {
        // Shadertoy puts its own `#version` in front of what the user writes.
        if tokens.iter().any(shadertoy::is_main) {
            return Version { number: 300, is_compatible: false, is_guessed: false };
        }
        // GLSL 1.10 has no `precision`, so a shader for both keeps that under an `#if`.
        let (mut open, mut is_es) = (0, false);
        for line in tokens.split(|token| token.kind == Kind::LineBreak) {
            match line {
                [hash, name, ..] if hash.is("#") && name.text.starts_with("if") => open += 1,
                [hash, name, ..] if hash.is("#") && name.is("endif") => open -= 1,
                [first, second, ..] => {
                    is_es |= open == 0 && first.is("precision") && second.kind == Kind::Word
                }
                _ => {}
            }
        }
        Version { number: if is_es { 100 } else { 110 }, is_compatible: false, is_guessed: !is_es }
    }

    /// From what follows `#version`.
    pub fn written(directive: &Token, rest: &[Token]) -> Result<Version> {
        match rest.first().and_then(|number| number.text.parse().ok()) {
            Some(number) if ES_VERSIONS.contains(&number) || DESKTOP_VERSIONS.contains(&number) => {
                let is_compatible = rest.get(1).is_some_and(|profile| profile.is("compatibility"));
                Ok(Version { number, is_compatible, is_guessed: false })
            }
            _ => directive.refuse("`#version` takes a GLSL version from 100 to 460, such as `330`"),
        }
    }

    fn is_es(self) -> bool {
        ES_VERSIONS.contains(&self.number)
    }

    /// The number of the line after `#line n`, less `n`. Until 3.30 the directive numbered its own line.
    pub fn line_shift(self) -> i64 {
        i64::from(!self.is_es() && self.number < 330)
    }

    pub fn define_macros(self, macros: &mut Macros) {
        macros.predefine("__VERSION__", &self.number.to_string());
        let flags = [
            ("GL_ES", self.is_es()),
            ("GL_FRAGMENT_PRECISION_HIGH", self.is_es() || self.number >= 130 || self.is_guessed),
            ("GL_core_profile", !self.is_es() && self.number >= 150),
            ("GL_compatibility_profile", self.is_compatible),
            (WEBGL_1_EXTENSIONS, self.number == 100 || self.is_guessed),
            (DESKTOP_EXTENSIONS, !self.is_es()),
        ];
        for (names, is_defined) in flags {
            for name in names.split(' ') {
                if is_defined { macros.predefine(name, "1") } else { macros.undefine(name) }
            }
        }
    }
}
