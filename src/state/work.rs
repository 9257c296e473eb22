//! What the user is working on: a text, their settings and their view.

use std::rc::Rc;

use regscope_core::Settings;
use regscope_core::exercise::{Answers, Exercise};
use regscope_core::link::{Link, without_defaults};
use regscope_core::reduce::Case;
use regscope_core::settings::{Choice, Language};
use serde::{Deserialize, Serialize};

use super::View;
use super::own_code::{Author, Original};
use crate::worker::{Job, Task};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Work {
    /// The example, file or link that it began as.
    pub name: String,
    pub source: Rc<str>,
    /// The user's allocated code or assignment, which is judged in place of the allocator's.
    pub allocated: Option<Rc<str>>,
    /// That code, while the allocator's shows.
    pub set_aside: Option<Rc<str>>,
    pub author: Author,
    /// The input that a link pins, until a compile shows whether the source still gives it.
    pub pinned_input: Option<Rc<str>>,
    pub original: Option<Original>,
    /// What the controls set. They win over the source's `#!` line.
    pub settings: Settings,
    /// The last target given as JSON, which outlasts a change to another target.
    pub edited_target: Option<String>,
    pub view: View,
    /// While it is set, the text and the settings are locked.
    pub exercise: Option<Exercise>,
    pub answers: Answers,
    /// What the author of its link says of it.
    pub title: String,
    pub note: String,
    /// The text of the lesson that it belongs to. The view holds the bookmark.
    pub lesson: Option<Rc<str>>,

    /// Whether the text or the target is the user's own, and so is kept as a draft.
    pub own: bool,
    /// The key of the draft that it was read from.
    pub draft: Option<String>,
    pub from_link: bool,
    /// The link that it is, until the text or a setting changes.
    pub fragment: Option<String>,
    /// The fingerprint of the output that this link's author saw.
    pub fingerprint: Option<String>,
}

impl Work {
    pub fn new(name: &str, source: &str) -> Self {
        Self { name: name.to_owned(), source: source.into(), ..Self::default() }
    }

    /// With the language and stage that the file's extension gives, and the allocated code of a reduced pair.
    pub fn of_file(name: &str, file: &str, text: &str) -> Self {
        let Case { source, allocated } = Case::of_text(text);
        let mut settings = Settings::of_file_name(file, &source);
        // IR is the default, and as a setting it would outlast the pasting of a shader.
        settings.0.retain(|_, value| value != Language::Ir.word());
        let author = if allocated.is_some() { Author::User } else { Author::default() };
        Self { settings, author, allocated: allocated.map(Rc::from), ..Self::new(name, &source) }
    }

    pub fn from_link(mut link: Link, fragment: &str) -> Self {
        link.adopt_pinned_target();
        // A link spells out even the language, which would stick when another program is pasted.
        let mut settings = without_defaults(&link.source, link.settings.clone());
        // A default that was dropped would give way to the `#!` line of the link's code.
        let (asked, _) =
            Settings::of_source(link.allocated.as_deref().unwrap_or_default()).unwrap_or_default();
        settings.0.extend(link.settings.0.into_iter().filter(|(key, _)| asked.get(key).is_some()));
        Self {
            settings,
            pinned_input: link.pinned.and_then(|pinned| pinned.input).map(Rc::from),
            // A view that cannot be read is no reason to withhold the program.
            view: serde_json::from_value(link.view).unwrap_or_default(),
            allocated: link.allocated.map(Rc::from),
            from_link: true,
            fragment: Some(fragment.to_owned()),
            fingerprint: link.fingerprint,
            exercise: link.exercise,
            answers: link.answers.unwrap_or_default(),
            title: link.title,
            note: link.note,
            lesson: link.lesson.map(Rc::from),
            ..Self::new("Shared link", &link.source)
        }
    }

    /// The controls' settings, and the machine that the user's code asks for where nothing else names one.
    pub fn settings_in_force(&self) -> Settings {
        let asked = self.allocated.as_ref().map(|code| self.settings.with_machine_of(code, &self.source));
        asked.and_then(Result::ok).unwrap_or_else(|| self.settings.clone())
    }

    pub fn job(&self, task: Task) -> Job {
        let exercise = self.exercise.clone();
        let playing = exercise.as_ref().map(|exercise| exercise.playing(&self.settings, &self.answers));
        Job {
            task,
            source: self.source.clone(),
            allocated: self.judged_code().cloned(),
            settings: playing.unwrap_or_else(|| self.settings_in_force()),
            exercise,
            withholds_places: self.view.withholds_places(),
        }
    }

    /// Takes an edit. A setting that the edit changes on the `#!` line is the source's again.
    pub fn edit(&mut self, source: &str) {
        if let Ok((new, _)) = Settings::of_source(source) {
            let (old, _) = Settings::of_source(&self.source).unwrap_or_default();
            self.settings.0.retain(|key, _| new.get(key).is_none() || new.get(key) == old.get(key));
        }
        self.follow_language(source);
        self.source = source.into();
        (self.own, self.original) = (true, None);
        self.leave_link();
    }

    /// A program pasted in another language lets go of what was chosen for the last one.
    fn follow_language(&mut self, source: &str) {
        const OF_ONE_PROGRAM: [&str; 5] = ["language", "stage", "entry", "passes", "raw"];
        if OF_ONE_PROGRAM.iter().all(|key| self.settings.get(key).is_none()) {
            return;
        }
        let (old, new) = (Language::detect(&self.source), Language::detect(source));
        if new != old && self.settings.get("language") != Some(new.word()) {
            // A shader that is half typed can look like IR, to which only `entry` matters.
            let stale = if new == Language::Ir { &["entry"][..] } else { &OF_ONE_PROGRAM };
            self.settings.0.retain(|key, _| !stale.contains(&key.as_str()));
        }
    }

    pub fn configure(&mut self, settings: Settings) {
        let json = |settings: &Settings| {
            settings.get("target").filter(|target| target.contains('{')).map(str::to_owned)
        };
        let (before, now) = (json(&self.settings), json(&settings));
        self.own |= now.is_some() && now != before;
        self.edited_target = now.or(before).or(self.edited_target.take());
        (self.settings, self.original) = (settings, None);
        self.leave_link();
    }

    pub(super) fn leave_link(&mut self) {
        self.pinned_input = None;
        self.fragment = None;
        self.fingerprint = None;
    }
}

#[cfg(test)]
mod tests {
    use regscope_core::Config;

    use super::*;

    #[test]
    fn editing_the_settings_line_takes_a_setting_back_from_the_controls() {
        let mut work = Work::new("", "#! regs=4 allocator=color\nret 1");
        work.configure(Settings::parse("regs=9 allocator=linear").unwrap());
        work.edit("#! regs=5 allocator=color\nret 1");
        assert_eq!(work.settings, Settings::parse("allocator=linear").unwrap());
    }

    #[test]
    fn a_shader_in_another_language_does_not_inherit_the_stage_or_entry() {
        let mut work = Work::new("", "void main() {}");
        work.configure(Settings::parse("stage=vertex entry=main regs=9").unwrap());
        work.edit("void main() { }");
        assert_eq!(work.settings.0.len(), 3);
        work.edit("@fragment fn paint() {}");
        assert_eq!(work.settings, Settings::parse("regs=9").unwrap());
    }

    #[test]
    fn the_users_code_names_its_target_but_a_link_has_the_last_word() {
        let (source, code) = ("ret 1", "#! target=adreno\nret 1");
        let target = |work: Work| work.job(Task::Compile).settings.get("target").map(str::to_owned);
        assert_eq!(target(Work { allocated: Some(code.into()), ..Work::new("", source) }).unwrap(), "adreno");
        let settings = Config::resolve(source, &Settings::default()).unwrap().spelled_out(&[]);
        let link = Link { source: source.into(), allocated: Some(code.into()), settings, ..Link::default() };
        assert_eq!(target(Work::from_link(link, "#v1.x")).unwrap(), "textbook");
    }

    #[test]
    fn a_link_keeps_only_the_settings_that_differ() {
        let source = "#! target=adreno\nret 1";
        let chosen = Settings::parse("allocator=linear").unwrap();
        let settings = Config::resolve(source, &chosen).unwrap().spelled_out(&[7]);
        let view = serde_json::json!({ "tab": "no such pane" });
        let link = Link { source: source.into(), settings, view, ..Link::default() };
        let work = Work::from_link(link, "#v1.x");
        assert_eq!(work.settings, chosen.with("regs", 7));
        assert_eq!(work.view, View::default());
    }
}
