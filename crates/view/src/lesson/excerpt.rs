//! Cuts one page out of a lesson that is too long to travel whole in a link.

use super::read::{LAYOUT, MAGIC, VERSION};
use super::{Bookmark, Example, Lesson};

/// What a link holds of a lesson file that is open at `bookmark`. The bookmark fits either text, since a
/// lesson opens at the nearest page that it has.
pub fn text_for_link(text: &str, bookmark: Bookmark) -> String {
    match Lesson::read(text) {
        Ok(lesson) if lesson.is_shared_by_page => lesson.excerpt(lesson.nearest(bookmark).page),
        _ => text.to_owned(),
    }
}

impl Lesson {
    /// A lesson file with only this page, in which what it took from the page before is written out.
    fn excerpt(&self, index: usize) -> String {
        let page = &self.pages[index];
        let lines: Vec<&str> = self.text.lines().collect();
        let end = self.pages.get(index + 1).map_or(lines.len(), |next| next.opening.line - 1);
        let opening_end = page.tries.first().map_or(end, |first| first.line - 1);
        let has_program = lines[page.opening.line..opening_end]
            .iter()
            .any(|line| line.trim().strip_prefix("```").map(str::trim) == Some("program"));

        let mut text = format!("{MAGIC} {VERSION}\n# {}\n## {}\n", self.title, page.opening.title);
        if let Some(before) = self.pages[..index].last() {
            let Example { source, allocated, settings, view } = &before.opening.example;
            text += "settings:";
            for (key, value) in &settings.0 {
                text += &format!(" {key}={value}");
            }
            text += "\nview:";
            for (field, value) in view.iter().filter(|(field, _)| LAYOUT.contains(&field.as_str())) {
                text += &format!(" {field}={value}");
            }
            text += "\n";
            if !has_program {
                text += &format!("```program\n{source}\n```\n");
                text.extend(allocated.iter().map(|code| format!("```allocated\n{code}```\n")));
            }
        }
        text + &lines[page.opening.line..end].join("\n")
    }
}
