//! The preprocessor: follows directives and expands macros, keeping each token's place in the source.

mod condition;
mod macros;

use regscope_core::{Result, Span};

use super::token::{Kind, Token, cover, tokenize};
use macros::Macros;

/// Extensions that shaders test for with `#ifdef`, and whose features are all present.
const EXTENSIONS: [&str; 6] = [
    "GL_OES_standard_derivatives",
    "GL_EXT_shader_texture_lod",
    "GL_EXT_frag_depth",
    "GL_EXT_draw_buffers",
    "GL_ARB_texture_rectangle",
    "GL_ARB_draw_buffers",
];

const VERSIONS: [&str; 17] = [
    "100", "110", "120", "130", "140", "150", "300", "310", "320", "330", "400", "410", "420", "430", "440",
    "450", "460",
];

/// An open `#if`.
struct Conditional {
    opening: Token,
    active: bool,
    /// No later branch can be taken.
    settled: bool,
    seen_else: bool,
}

struct Preprocessor {
    macros: Macros,
    conditionals: Vec<Conditional>,
    /// Text since the macros last changed. It waits because a macro's arguments may span lines.
    unexpanded: Vec<Token>,
    output: Vec<Token>,
}

/// The tokens for the parser, closed by an `End`.
pub fn preprocess(source: &str) -> Result<Vec<Token>> {
    let tokens = tokenize(source)?;
    let mut state = Preprocessor {
        macros: Macros::new(source),
        conditionals: Vec::new(),
        unexpanded: Vec::new(),
        output: Vec::new(),
    };
    for name in EXTENSIONS.into_iter().chain(["GL_FRAGMENT_PRECISION_HIGH"]) {
        state.macros.predefine(name, "1");
    }
    state.macros.predefine("__FILE__", "0");
    // Shadertoy puts its own `#version` in front of what the user writes.
    let is_shadertoy = tokens.iter().any(|token| token.is("mainImage"));
    state.set_version(if is_shadertoy { "300" } else { "110" });

    for line in tokens.split(|token| token.kind == Kind::LineBreak) {
        match line {
            [hash, name, rest @ ..] if hash.is("#") => state.directive(name, rest)?,
            [hash] if hash.is("#") => {}
            _ if state.is_active() => state.unexpanded.extend_from_slice(line),
            _ => {}
        }
    }
    if let Some(Conditional { opening, .. }) = state.conditionals.last() {
        return opening.refuse(format!("this `#{opening}` has no `#endif`"));
    }
    state.flush()?;
    let end = state.output.last().map_or(Span::default(), |last| last.span);
    state.output.push(Token::new(Kind::End, "", end));
    Ok(state.output)
}

impl Preprocessor {
    fn is_active(&self) -> bool {
        self.conditionals.last().is_none_or(|conditional| conditional.active)
    }

    fn flush(&mut self) -> Result<()> {
        let text = std::mem::take(&mut self.unexpanded);
        self.output.extend(self.macros.expand(text)?);
        Ok(())
    }

    fn set_version(&mut self, version: &str) {
        self.macros.predefine("__VERSION__", version);
        if matches!(version, "100" | "300" | "310" | "320") {
            self.macros.predefine("GL_ES", "1");
        } else {
            self.macros.undefine("GL_ES");
        }
    }

    fn directive(&mut self, name: &Token, rest: &[Token]) -> Result<()> {
        match &*name.text {
            "if" | "ifdef" | "ifndef" => {
                let outer = self.is_active();
                let active = outer && self.holds(name, rest)?;
                let settled = active || !outer;
                self.conditionals.push(Conditional {
                    opening: name.clone(),
                    active,
                    settled,
                    seen_else: false,
                });
            }
            "elif" | "else" | "endif" => self.next_branch(name, rest)?,
            _ if !self.is_active() => {}
            "define" => {
                self.flush()?;
                self.macros.define(macro_name(name, rest)?, &rest[1..])?;
            }
            "undef" => {
                self.flush()?;
                self.macros.undefine(&macro_name(name, rest)?.text);
            }
            "version" => match rest.first() {
                Some(version) if VERSIONS.contains(&&*version.text) => self.set_version(&version.text),
                _ => return name.refuse("`#version` takes a GLSL version from 100 to 460, such as `330`"),
            },
            "error" => {
                let span = rest.iter().fold(name.span, |span, token| cover(span, token.span));
                let words: Vec<&str> = rest.iter().map(|token| &*token.text).collect();
                return Err(regscope_core::Error::at(span, format!("#error {}", words.join(" "))));
            }
            "include" => {
                return name.refuse("`#include` cannot reach other files; paste the file in its place");
            }
            // Errors name the line in the editor whatever `#line` says, and `#!` holds Regscope's settings.
            "extension" | "pragma" | "line" | "!" => {}
            _ => return name.refuse(format!("`#{name}` is not a directive")),
        }
        Ok(())
    }

    fn next_branch(&mut self, name: &Token, rest: &[Token]) -> Result<()> {
        let Some(mut conditional) = self.conditionals.pop() else {
            return name.refuse(format!("this `#{name}` has no `#if`"));
        };
        if name.is("endif") {
            return Ok(());
        }
        if conditional.seen_else {
            return name.refuse(format!("`#{name}` cannot follow `#else`"));
        }
        conditional.seen_else = name.is("else");
        conditional.active = !conditional.settled && (conditional.seen_else || self.holds(name, rest)?);
        conditional.settled |= conditional.active;
        self.conditionals.push(conditional);
        Ok(())
    }

    fn holds(&mut self, directive: &Token, rest: &[Token]) -> Result<bool> {
        match &*directive.text {
            "ifdef" => Ok(self.macros.is_defined(&macro_name(directive, rest)?.text)),
            "ifndef" => Ok(!self.macros.is_defined(&macro_name(directive, rest)?.text)),
            _ => condition::holds(&mut self.macros, directive, rest),
        }
    }
}

fn macro_name<'a>(directive: &Token, rest: &'a [Token]) -> Result<&'a Token> {
    match rest.first() {
        Some(name) if name.kind == Kind::Word => Ok(name),
        _ => directive.refuse(format!("`#{directive}` needs a macro's name")),
    }
}
