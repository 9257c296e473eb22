//! Tells a source's language and stage from its content, or from its file's name.

use regscope_ir::choice::Choice;
use regscope_ir::settings::{Config, Detector, Language, Settings};
use regscope_ir::{Result, Stage};

use crate::{assembly, course};

/// The extensions that say something, with the stage that each implies.
pub const EXTENSIONS: &[(&str, Language, Stage)] = &[
    ("ir", Language::Ir, Stage::Auto),
    ("tgsi", Language::Tgsi, Stage::Auto),
    ("wgsl", Language::Wgsl, Stage::Auto),
    ("spv", Language::Spirv, Stage::Auto),
    ("spvasm", Language::Spirv, Stage::Auto),
    ("glsl", Language::Glsl, Stage::Auto),
    ("frag", Language::Glsl, Stage::Fragment),
    ("fs", Language::Glsl, Stage::Fragment),
    ("vert", Language::Glsl, Stage::Vertex),
    ("vs", Language::Glsl, Stage::Vertex),
    ("comp", Language::Glsl, Stage::Compute),
    ("c", Language::C, Stage::Auto),
    ("ll", Language::Llvm, Stage::Auto),
    ("mir", Language::Mir, Stage::Auto),
    ("bril", Language::Bril, Stage::Auto),
    ("iloc", Language::Iloc, Stage::Auto),
    ("dot", Language::Graph, Stage::Auto),
    ("gv", Language::Graph, Stage::Auto),
    ("graph", Language::Graph, Stage::Auto),
    ("edges", Language::Graph, Stage::Auto),
];

/// What `settings` mean for `source`, with every default filled in.
pub fn configure(source: &str, settings: &Settings) -> Result<Config> {
    let chips = |source: &str, language| match language {
        Language::Mir => Ok(vec![crate::mir::processor(source)]),
        _ => assembly::chips(source, language),
    };
    Config::new(source, settings, Detector { language: language_of, chips })
}

/// The first thing that only one language has decides. Without any, the source is IR,
/// unless it is evidently an edge list and no program.
pub fn language_of(source: &str) -> Language {
    let start = until_plainly_ir(source);
    if crate::tgsi::is_tgsi(start) {
        return Language::Tgsi;
    }
    if crate::mir::is_of_llc(source) || crate::mir::is_mir(start) {
        return Language::Mir;
    }
    if crate::graph::is_dot(source) {
        return Language::Graph;
    }
    if let Some(language) = assembly::language_of(start) {
        return language;
    }
    if let Some(language) = course::language_of(start) {
        return language;
    }
    let (mut previous, mut in_comment) = ("", false);
    for mut line in start.trim_start_matches('\u{feff}').split(['\n', '\r']).map(str::trim_start) {
        if line
            .strip_prefix("#version")
            .is_some_and(|rest| rest.trim_start().starts_with(|c: char| c.is_ascii_digit()))
        {
            return Language::Glsl;
        }
        in_comment |= line.starts_with("/*");
        if in_comment {
            let Some((_, code)) = line.split_once("*/") else { continue };
            (line, in_comment) = (code, false);
        }
        let code = line.split('#').next().and_then(|code| code.split("//").next()).unwrap_or_default();
        if let Some(language) = telltale(code, previous) {
            return language;
        }
        previous = code;
    }
    let is_graph = crate::graph::is_edge_list(source) || crate::graph::are_live_sets(source);
    // Pairs in parentheses may be edges too.
    if crate::intervals::are_intervals(source) && (!is_graph || source.contains('[')) {
        return Language::Intervals;
    }
    is_graph.then_some(Language::Graph).or_else(|| assembly::cpu::language_of(start)).unwrap_or(Language::Ir)
}

/// What a file's name adds to its content: the language, if nothing there tells it, and the stage.
pub fn settings_of_file_name(name: &str, source: &str) -> Settings {
    let mut extensions = name
        .rsplit('.')
        .take(name.matches('.').count())
        .map_while(|extension| EXTENSIONS.iter().find(|known| known.0.eq_ignore_ascii_case(extension)))
        .peekable();
    let (mut settings, mut language) = (Settings::default(), language_of(source));
    let is_open = matches!(language, Language::Ir | Language::Graph | Language::C);
    // A `void main` alone is taken for GLSL.
    let overrules =
        |known: &&&(_, Language, _)| is_open || (language, known.1) == (Language::Glsl, Language::C);
    if let Some(&&(_, named, _)) = extensions.peek().filter(overrules) {
        language = named;
        settings.set("language", language.word());
    }
    // As in `blur.frag.glsl`.
    if let Some((_, _, stage)) = extensions.find(|known| known.2 != Stage::Auto && language == Language::Glsl)
    {
        settings.set("stage", stage.word());
    }
    let own = Settings::of_source(source).unwrap_or_default().0;
    settings.0.retain(|key, _| own.get(key).is_none());
    settings
}

/// The text as far as it is worth searching for another language: no other has this many bare assignments.
/// The page asks at every keystroke.
fn until_plainly_ir(source: &str) -> &str {
    const ASSIGNMENTS: usize = 200;
    let (mut end, mut found) = (0, 0);
    for line in source.split_inclusive('\n') {
        end += line.len();
        let is_assignment = line.split_ascii_whitespace().nth(1) == Some("=");
        found += usize::from(is_assignment && !line.contains(';') && !line.contains('%'));
        if found == ASSIGNMENTS {
            break;
        }
    }
    &source[..end]
}

fn telltale(line: &str, previous_line: &str) -> Option<Language> {
    const WGSL: [&str; 7] =
        ["@vertex", "@fragment", "@compute", "@group(", "@location(", "@builtin(", "var<private>"];
    const GLSL_TYPES: [&str; 6] = ["void", "vec2", "vec3", "vec4", "sampler2D", "precision"];
    let mut words = line.split_whitespace();
    let (first, second) = (words.next()?, words.next().unwrap_or_default());
    let is_name = |word: &str| word.starts_with(|c: char| c.is_ascii_alphabetic());
    if ["OpCapability", "OpMemoryModel", "OpEntryPoint"].contains(&first) && is_name(second) {
        Some(Language::Spirv)
    } else if line.contains(['@', '<']) && WGSL.iter().any(|mark| line.contains(mark)) {
        Some(Language::Wgsl)
    } else if GLSL_TYPES.contains(&first) && is_name(second)
        || line.contains("void main")
        || previous_line.trim() == "void" && first.starts_with("main")
    {
        Some(Language::Glsl)
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_names_in_ir_are_no_telltales() {
        for source in [
            "# void main() of @fragment\nvoid = vec2 + 1",
            "precision = 3 // @vertex",
            "p@m0 = 1\n#version of a",
        ] {
            assert_eq!(language_of(source), Language::Ir, "{source}");
        }
        assert_eq!(language_of("/* like\n@vertex */\nvoid\nmain() {}"), Language::Glsl);
        assert_eq!(language_of("// from void main()\n@compute @workgroup_size(1)"), Language::Wgsl);
    }

    #[test]
    fn a_file_name_fills_in_what_the_content_leaves_open() {
        let of = |name, source| settings_of_file_name(name, source);
        assert_eq!(of("a.b/blur.VERT.glsl", "void main() {}"), Settings::default().with("stage", "vertex"));
        assert_eq!(of("x.comp", "#! stage=vertex"), Settings::default().with("language", "glsl"));
        assert_eq!(of("frag", ""), Settings::default());
        assert_eq!(of("x.frag", "@fragment fn main() {}"), Settings::default());
    }
}
