//! The preprocessor: follows directives and expands macros, keeping each token's place in the source.

mod condition;
mod macros;
mod sections;
mod version;

use naga::ShaderStage;
use regscope_ir::{Result, Span};

use super::shadertoy;
use super::token::{Kind, Token, cover, tokenize};
use macros::Macros;
use version::Version;

pub struct Preprocessed {
    /// Closed by an `End`.
    pub tokens: Vec<Token>,
    pub version: u32,
    /// The stage of the section that was read, in a file that has sections.
    pub section: Option<ShaderStage>,
}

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
    version: Version,
    conditionals: Vec<Conditional>,
    /// Text since the macros last changed. It waits because a macro's arguments may span lines.
    unexpanded: Vec<Token>,
    output: Vec<Token>,
}

pub fn preprocess(source: &str, stage: Option<ShaderStage>) -> Result<Preprocessed> {
    let tokens = tokenize(source)?;
    let mut state = Preprocessor {
        macros: Macros::new(source),
        version: Version::guess(&tokens),
        conditionals: Vec::new(),
        unexpanded: Vec::new(),
        output: Vec::new(),
    };
    state.version.define_macros(&mut state.macros);
    state.macros.predefine("__FILE__", "0");
    if tokens.iter().any(shadertoy::is_main) {
        // Shadertoy gives 0 only on phones.
        state.macros.predefine("HW_PERFORMANCE", "1");
    }

    let mut lines = tokens.split(|token| token.kind == Kind::LineBreak).collect();
    let section = sections::keep_one(&mut lines, stage)?;
    for line in lines {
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
    Ok(Preprocessed { tokens: state.output, version: state.version.number, section })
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

    /// `#line` changes `__LINE__` and `__FILE__`. Errors still name the line in the editor.
    fn renumber(&mut self, directive: &Token, rest: &[Token]) -> Result<()> {
        self.flush()?;
        let words = self.macros.expand(rest.to_vec())?;
        // A second number is the file's. An extension allows a quoted name there.
        let ends_operand = |token: &Token| token.kind == Kind::Number || token.is(")");
        let starts_file =
            |pair: &[Token]| ends_operand(&pair[0]) && (pair[1].kind != Kind::Punctuation || pair[1].is("("));
        let (line, file) =
            words.split_at(words.windows(2).position(starts_file).map_or(words.len(), |at| at + 1));
        let line = condition::integer(directive, line.to_vec())?;
        self.macros.number_line_after(
            rest.last().unwrap_or(directive),
            line.wrapping_add(self.version.line_shift()),
        );
        if file.first().is_some_and(|first| first.kind != Kind::Stray) {
            self.macros.predefine("__FILE__", &condition::integer(directive, file.to_vec())?.to_string());
        }
        Ok(())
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
            "version" => {
                self.version = Version::written(name, rest)?;
                self.version.define_macros(&mut self.macros);
            }
            // A driver that accepts this line has the extension, and so its macro.
            "extension" if rest.last().is_some_and(|behaviour| behaviour.is("require")) => {
                self.macros.predefine(&rest[0].text, "1");
            }
            "line" => self.renumber(name, rest)?,
            "error" => {
                let span = rest.iter().fold(name.span, |span, token| cover(span, token.span));
                let words: Vec<&str> = rest.iter().map(|token| &*token.text).collect();
                return Err(regscope_ir::Error::at(span, format!("#error {}", words.join(" "))));
            }
            "include" | "import" => {
                return name
                    .refuse(format!("`#{name}` cannot reach other files; paste the file in its place"));
            }
            "VERSION_DEFINES" => {
                return name.refuse(
                    "Godot fills in `#VERSION_DEFINES`; put one version's `#define` lines in its place",
                );
            }
            // `#!` holds Regscope's settings.
            "extension" | "pragma" | "!" => {}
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
