//! How much of one text another holds. That decides whether a draft may be overwritten, and whether an
//! edit has begun another program.

/// Taking away no more bytes than these is a correction, however short the text.
const FEW_BYTES: usize = 4;

/// Whether `new` holds most of `old`.
pub fn carries_on(old: &str, new: &str) -> bool {
    changed_span(old, new) <= FEW_BYTES || !loses(old, new, 2)
}

/// Whether one edit put other text in place of a tenth of `old` or more, as only a paste can.
/// Two short shaders may differ in no more than that.
pub fn pastes_over(old: &str, new: &str) -> bool {
    let removed = changed_span(old, new);
    let inserted = new.len() + removed - old.len();
    removed.min(inserted) > FEW_BYTES && loses(old, new, 10)
}

/// Whether neither text holds most of the other. Cutting a program down leaves it the same program,
/// but the first key that is typed over all of it does not.
pub fn is_another_program(old: &str, new: &str) -> bool {
    if new.trim().is_empty() {
        return !old.trim().is_empty();
    }
    !carries_on(old, new) && (new.len() <= FEW_BYTES || loses(new, old, 2))
}

/// The length of `old` without the start and the end that it shares with `new`.
fn changed_span(old: &str, new: &str) -> usize {
    let (old, new) = (old.as_bytes(), new.as_bytes());
    let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    old.len() - start - end
}

/// Whether `new` lacks more than one in `parts` of all the lines of `old`, or of its telling ones. A change
/// in one place is measured by its span, and changes here and there by the lines that are gone.
fn loses(old: &str, new: &str, parts: usize) -> bool {
    let span = changed_span(old, new);
    [|_: &str| true, is_telling].into_iter().any(|counts| {
        let lines = || old.lines().map(str::trim).filter(|line| counts(line));
        let size: usize = lines().map(str::len).sum();
        if parts * span < size {
            return false;
        }
        let kept: rustc_hash::FxHashSet<&str> = new.lines().map(str::trim).collect();
        parts * lines().filter(|line| !kept.contains(line)).map(str::len).sum::<usize>() > size
    })
}

/// Whether a trimmed line tells one program from another. Shaders often share all their declarations.
pub fn is_telling(line: &str) -> bool {
    const PREAMBLE: [&str; 9] = [
        "#!",
        "#version",
        "#extension",
        "#ifdef GL_ES",
        "#endif",
        "void main",
        "@group",
        "DCL ",
        "PROPERTY ",
    ];
    const QUALIFIERS: [&str; 8] =
        ["precision ", "layout", "uniform ", "in ", "out ", "flat ", "varying ", "attribute "];
    let starts_with = |starts: &[&str]| starts.iter().any(|start| line.starts_with(start));
    let is_declaration = line.ends_with(';') && starts_with(&QUALIFIERS);
    // A whole shader may stand on the line of its `main`.
    let is_preamble = starts_with(&PREAMBLE) && !line.ends_with('}');
    line.contains(char::is_alphanumeric) && !is_declaration && !is_preamble
}

#[cfg(test)]
mod tests {
    use super::*;

    const SHADER: &str = "@fragment fn paint() -> @location(0) vec4f {\n  return vec4f(1.0);\n}\n";

    #[test]
    fn only_a_paste_over_a_fair_part_of_a_text_pastes_over_it() {
        assert!(pastes_over(SHADER, &SHADER.replace("return vec4f(1.0)", "discard")));
        assert!(!pastes_over(SHADER, &SHADER.replace("  return vec4f(1.0);\n", "")));
        assert!(!pastes_over(SHADER, &SHADER.replace("  ", "\t")));
        assert!(!pastes_over(
            &SHADER.repeat(9),
            &SHADER.repeat(9).replacen("return vec4f(1.0)", "discard", 1)
        ));
    }

    #[test]
    fn declarations_are_the_users_text_too() {
        assert!(!carries_on("uniform vec3 light;\nuniform float time;", "ret 1"));
    }
}
