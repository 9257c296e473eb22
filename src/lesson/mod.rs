//! Lessons in the page. Each page of one opens as a work of its own, so Back returns from it and
//! an edit to it becomes a draft.

mod menu;
mod panel;

use regscope_view::lesson::{Bookmark, Lesson, Mistake};
use yew::prelude::*;

use crate::shared::Shared;
use crate::state::{Pane, Store, Work};
pub use menu::LessonMenu;
pub use panel::LessonPanel;

fn work_at(lesson: &Lesson, bookmark: Bookmark) -> Work {
    let name = format!("{}: {}", lesson.title, lesson.scene(bookmark).title);
    let mut work = Work { name, fragment: None, ..Work::from_link(lesson.link(bookmark), "") };
    // A phone shows one pane, and the question is about the program.
    if work.view.veiled.contains(&work.view.tab) {
        work.view.tab = Pane::Input;
    }
    work
}

/// The first page of a lesson file.
pub fn first_page(text: &str) -> Result<Work, String> {
    let lesson = Lesson::read(text).map_err(|mistake| mistake.to_string())?;
    Ok(work_at(&lesson, Bookmark::default()))
}

/// A lesson that is open, and the way to move in it.
#[derive(Clone, PartialEq)]
pub struct Reading {
    lesson: Shared<Lesson>,
    at: Bookmark,
    go: Callback<Bookmark>,
}

impl Reading {
    pub fn title(&self) -> &str {
        &self.lesson.title
    }

    fn neighbour(&self, forward: bool) -> Option<Bookmark> {
        let page = if forward { self.at.page + 1 } else { self.at.page.checked_sub(1)? };
        (page < self.lesson.pages.len()).then_some(Bookmark { page, tried: None })
    }

    pub fn turn_page(&self, forward: bool) {
        self.neighbour(forward).into_iter().for_each(|bookmark| self.go.emit(bookmark));
    }

    /// Like turning the page, but by way of each thing to try.
    pub fn turn_scene(&self, forward: bool) {
        let tries = self.lesson.pages[self.at.page].tries.len();
        let next = self.at.tried.map_or(0, |tried| tried + 1);
        match (forward, self.at.tried) {
            (true, _) if next < tries => self.go.emit(Bookmark { tried: Some(next), ..self.at }),
            (false, Some(tried)) => self.go.emit(Bookmark { tried: tried.checked_sub(1), ..self.at }),
            _ => self.turn_page(forward),
        }
    }
}

/// The work's lesson, if it has one. That of a link may be unreadable.
#[hook]
pub fn use_reading(store: &Store, open: &Callback<Work>) -> Option<Result<Reading, String>> {
    let read = use_memo(store.work.lesson.clone(), |text| {
        text.as_deref().map(|text| Lesson::read(text).map(Shared::new))
    });
    let reading = |lesson: &Shared<Lesson>| {
        let (store, turned) = (store.clone(), lesson.clone());
        let at = lesson.nearest(store.work.view.bookmark);
        let go = open.reform(move |bookmark| {
            let (title, note) = (store.work.title.clone(), store.work.note.clone());
            let mut work = Work { title, note, ..work_at(&turned, bookmark) };
            work.view.presenting = store.work.view.presenting;
            work
        });
        Reading { lesson: lesson.clone(), at, go }
    };
    Some((*read).as_ref()?.as_ref().map(reading).map_err(Mistake::to_string))
}
