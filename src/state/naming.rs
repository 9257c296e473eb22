//! What a work is called in a list.

use regscope_ir::error::counted;

use super::likeness::is_telling;
use super::work::SHARED_LINK;
use super::{UNTITLED, Work};

const MOST_CHARACTERS: usize = 60;

/// The first line that says something, without the marks of a comment.
fn first_line(text: &str) -> Option<&str> {
    let line = text.lines().map(str::trim).find(|line| is_telling(line))?;
    Some(line.trim_start_matches(['#', '/', '*', ';', ' ']).trim_end_matches(['*', '/', ' ']))
}

impl Work {
    /// Its title, or else its first line.
    pub fn heading(&self) -> String {
        let recipe = self.exercise.as_ref().and_then(|exercise| exercise.recipe);
        let heading = match (self.title.trim(), recipe) {
            ("", Some(recipe)) => return format!("Exercise {}", recipe.number),
            ("", None) => first_line(&self.source).unwrap_or(UNTITLED),
            (title, _) => title,
        };
        match heading.char_indices().nth(MOST_CHARACTERS) {
            Some((end, _)) => format!("{}…", &heading[..end]),
            None => heading.to_owned(),
        }
    }

    /// What tells it from others of the same heading.
    pub fn facts(&self) -> Vec<String> {
        let mut facts = Vec::new();
        if ![UNTITLED, SHARED_LINK, ""].contains(&self.name.as_str()) {
            facts.push(self.name.clone());
        }
        if self.exercise.is_some() {
            let answers = counted(self.answer_count(), "answer");
            facts.push(match self.answers.name.trim() {
                "" => answers,
                name => format!("{answers} of {name}"),
            });
        }
        if self.edited_targets().next().is_some() {
            facts.push("edited target".to_owned());
        }
        let code = if self.kept_code().is_some() { ", with allocated code" } else { "" };
        facts.push(format!("{}{code}", counted(self.source.lines().count(), "line")));
        facts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_work_goes_by_its_title_or_by_the_first_line_that_says_something() {
        let heading = |source: &str| Work::new(UNTITLED, source).heading();
        assert_eq!(heading("#! regs=2\n\n# Euclid\nret 1"), "Euclid");
        assert_eq!(heading("#version 300 es\nprecision highp float;\n/*\n * A tunnel */"), "A tunnel");
        assert_eq!(heading("in vec2 uv;\nvoid main() {\n  // blur\n}"), "blur");
        assert_eq!(heading("x = a * b\nret x"), "x = a * b");
        assert_eq!(heading(&"é".repeat(99)), "é".repeat(60) + "…");
        assert_eq!(heading("\n"), UNTITLED);
        assert_eq!(Work { title: "Week 3".into(), ..Work::new("", "ret 1") }.heading(), "Week 3");
    }
}
