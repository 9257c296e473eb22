//! Finds the shaders in a dump, and picks one.
//!
//! A driver prints its own shaders first, softpipe over a hundred, so the last is the default.

use regscope_ir::error::suggest;
use regscope_ir::{Error, Result, Span, Stage};

use super::cursor::{Cursor, lines};

const STAGES: [(&str, Stage); 6] = [
    ("VERT", Stage::Vertex),
    ("FRAG", Stage::Fragment),
    ("GEOM", Stage::Auto),
    ("TESS_CTRL", Stage::Auto),
    ("TESS_EVAL", Stage::Auto),
    ("COMP", Stage::Compute),
];

/// A first shader whose stage's line was left out.
const UNNAMED: &str = "shader1";

/// One shader, and the log that follows it.
#[derive(Default)]
pub struct Section<'a> {
    /// Its stage and its place in the dump, as in `frag12`.
    pub name: String,
    pub stage: Stage,
    /// Of the stage's line, which `lines` lacks.
    pub span: Span,
    pub lines: Vec<Cursor<'a>>,
}

/// Whether the text has a line that only TGSI has.
pub fn is_tgsi(source: &str) -> bool {
    lines(source).any(opens_shader)
}

/// There is at least one. Each but the first starts at its stage's line.
pub fn sections(source: &str) -> Vec<Section<'_>> {
    let first = lines(source).position(opens_shader).unwrap_or(0);
    let mut sections = vec![Section { name: UNNAMED.to_owned(), ..Section::default() }];
    for line in lines(source).skip(first) {
        if let Some((word, stage)) = stage_named(line) {
            sections.pop_if(|last| last.name == UNNAMED && last.lines.is_empty());
            let name = format!("{}{}", word.to_lowercase(), sections.len() + 1);
            sections.push(Section { name, stage, span: line.rest_span(), lines: Vec::new() });
        } else if let Some(last) = sections.last_mut() {
            last.lines.push(line);
        }
    }
    sections
}

/// The one with this name, or else the last of the stage, or else the last.
pub fn choose<'a, 's>(
    sections: &'s [Section<'a>],
    stage: Stage,
    name: Option<&str>,
) -> Result<&'s Section<'a>> {
    let Some(name) = name else {
        let of_stage = sections.iter().rfind(|section| stage != Stage::Auto && section.stage == stage);
        return Ok(of_stage.unwrap_or(&sections[sections.len() - 1]));
    };
    sections.iter().find(|section| section.name == name).ok_or_else(|| {
        let hint = suggest(name, sections.iter().map(|section| section.name.as_str()));
        Error::new(format!("the dump has no shader `{name}`{hint}"))
    })
}

fn stage_named(mut line: Cursor) -> Option<(&'static str, Stage)> {
    let word = line.word_as_written();
    STAGES.into_iter().find(|stage| stage.0 == word && line.is_empty())
}

fn opens_shader(line: Cursor) -> bool {
    let mut rest = line;
    let declares = match rest.word_as_written() {
        "DCL" | "dcl" => !rest.word_as_written().is_empty() && rest.sees("["),
        "IMM" => rest.take_while(|c| c != '{').contains("32") && rest.sees("{"),
        "PROPERTY" => rest.word_as_written().contains('_') && !rest.word().is_empty() && rest.is_empty(),
        _ => false,
    };
    declares || stage_named(line).is_some()
}
