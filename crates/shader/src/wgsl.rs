//! WGSL, which naga reads once it is safe from unknown extensions and from endless nesting.

use naga::front::wgsl::{EnableExtension, ImplementedEnableExtension};
use regscope_ir::limits::{NESTING, too_deep};
use regscope_ir::{Error, Result, Span};

use crate::parsed::Parsed;
use crate::validate::validate;

/// naga recurses from each declaration to those that it names, and takes quadratic time over them.
/// A chain of about 3,500 overflows a Chromium worker's stack.
const DECLARATIONS: usize = 2048;

const LINE_BREAKS: [char; 7] = ['\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'];

pub fn parse(source: &str) -> Result<Parsed> {
    let mut text = without_comments(source);
    refuse_preprocessing(&text)?;
    let deepest = check_nesting(&text)?;
    let prefix = take_directives(&mut text);
    let shift = prefix.len() as u32;
    let origin =
        move |span: Span| Some(Span { start: span.start.checked_sub(shift)?, end: span.end - shift });
    let mut module = naga::front::wgsl::parse_str(&(prefix + &text)).map_err(|error| {
        if error.notes().chain([error.message()]).any(|text| text.contains("recursion limit")) {
            return Error::at(
                deepest,
                "this is nested deeper than the limit of about 200 for brackets in WGSL",
            );
        }
        let label =
            error.labels().find_map(|(span, label)| Some((origin(Span::new(span.to_range()?))?, label)));
        let detail = label.map(|label| label.1).filter(|label| !error.message().contains(label));
        let parts: Vec<&str> =
            [error.message()].into_iter().chain(detail).chain(error.notes().take(1)).collect();
        Error { span: label.map(|label| label.0), ..Error::new(parts.join(": ")) }
    })?;
    crate::returns::drop_unreachable(&mut module);
    let parsed = Parsed {
        module,
        layouts: Default::default(),
        fragments: Default::default(),
        demotes: true,
        origin: Box::new(origin),
    };
    validate(&parsed)?;
    Ok(parsed)
}

/// WGSL has neither imports nor a preprocessor. Bevy, Vello and WESL add their own.
fn refuse_preprocessing(text: &str) -> Result<()> {
    let mut start = 0;
    for line in text.split_inclusive(LINE_BREAKS) {
        let mut words = line.split_whitespace();
        let (first, second) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
        let advice = match first {
            "#import" | "#include" | "import" if !second.is_empty() => "paste what it imports in its place",
            "#if" | "#ifdef" | "#ifndef" => "keep the lines of one branch and delete the rest",
            "#define" => "write a `const` in its place",
            "#define_import_path" => "delete the line",
            _ => {
                start += line.len();
                continue;
            }
        };
        let start = start + line.len() - line.trim_start().len();
        let message = format!("`{first}` belongs to a preprocessor such as Bevy's, not to WGSL; {advice}");
        return Err(Error::at(Span::new(start..start + first.len()), message));
    }
    Ok(())
}

/// The text with spaces for its comments, its `#!` lines and its byte-order mark.
fn without_comments(source: &str) -> String {
    let (mut text, mut rest, mut depth) = (String::with_capacity(source.len()), source, 0);
    while let Some(next) = rest.chars().next() {
        let (len, is_blank) = match (rest.get(..2), depth) {
            (Some("//" | "#!"), 0) => (rest.find(LINE_BREAKS).unwrap_or(rest.len()), true),
            (Some("/*"), _) => {
                depth += 1;
                (2, true)
            }
            (Some("*/"), 1..) => {
                depth -= 1;
                (2, true)
            }
            _ => (next.len_utf8(), depth > 0 || matches!(next, '\u{feff}' | '\u{a0}')),
        };
        if is_blank {
            text.extend(std::iter::repeat_n(' ', len))
        } else {
            text.push(next)
        }
        rest = &rest[len..];
    }
    text
}

/// Blanks the `enable` and `requires` lines, and returns one for the extensions that naga knows.
/// Only using an extension is a reason to refuse a shader.
fn take_directives(text: &mut String) -> String {
    let (mut enabled, mut start) = (Vec::new(), 0);
    while let Some(end) = text[start..].find(';').map(|length| start + length + 1) {
        let is_separator = |c: char| !c.is_alphanumeric() && c != '_';
        let mut words = text[start..end].split(is_separator).filter(|word| !word.is_empty());
        match words.next() {
            Some("enable" | "requires") => {
                let known = || {
                    ImplementedEnableExtension::all()
                        .iter()
                        .map(|&known| EnableExtension::Implemented(known).to_ident())
                };
                enabled.extend(words.filter_map(|word| known().find(|&known| known == word)));
                text.replace_range(start..end, &" ".repeat(end - start));
            }
            Some("diagnostic") => {}
            _ => break,
        }
        start = end;
    }
    enabled.iter().map(|name| format!("enable {name};")).collect()
}

/// How deep the syntax tree gets inside one pair of brackets.
#[derive(Clone, Copy, Default)]
struct Level {
    operators: usize,
    accesses: usize,
    elses: usize,
}

/// naga recurses along chains of operators, of accesses and of `else if`, and only limits brackets.
/// It does not say where they pass its limit, so this gives the deepest token.
fn check_nesting(text: &str) -> Result<Span> {
    let (mut outer, mut level, mut previous) = (Vec::new(), Level::default(), "");
    let (mut base, mut declarations, mut deepest) = (0, 0, (0, Span::default()));
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let len =
            if is_word(first) { rest.find(|c| !is_word(c)).unwrap_or(rest.len()) } else { first.len_utf8() };
        let token = &rest[..len];
        match token {
            "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "<" | "=" | "!" | "~" | ">" => {
                level = Level { operators: level.operators + 1, accesses: 0, ..level };
            }
            "fn" | "struct" | "const" | "override" | "var" | "alias" if outer.is_empty() => declarations += 1,
            "." | "[" => level.accesses += 1,
            // It stands for an `else` block and the `if` in it.
            "else" => level.elses += 2,
            "if" if previous != "else" => level.elses = 0,
            "," | ";" => level = Level::default(),
            "{" => level = Level { elses: level.elses, ..Level::default() },
            ")" | "]" | "}" => (base, level) = outer.pop().unwrap_or_default(),
            _ => {}
        }
        let depth = base + level.operators + level.accesses + level.elses;
        let at = text.len() - rest.len();
        let span = Span::new(at..at + len);
        if depth > deepest.0 {
            deepest = (depth, span);
        }

        if depth > NESTING {
            return Err(too_deep(span));
        } else if declarations > DECLARATIONS {
            return Err(Error::at(span, format!("a module may have at most {DECLARATIONS} declarations")));
        }
        if matches!(token, "(" | "[" | "{") {
            outer.push((base, std::mem::take(&mut level)));
            base = depth + 1;
        }
        (previous, rest) = (token, rest[len..].trim_start());
    }
    Ok(deepest.1)
}
