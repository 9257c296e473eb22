//! What the pointer is over, and who must be drawn again when that changes.
//!
//! A component learns of the hover only by asking, and its [`Watcher`] keeps the questions of its last render.
//! A move of the pointer redraws just those components for which an answer is now another.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use regscope_view::report::{Report, Subject};
use yew::Callback;

use super::{Lit, light};
use crate::shared::Shared;

type Question = Box<dyn Fn(Option<&Lit>) -> bool>;

#[derive(Default)]
pub struct Hover {
    report: RefCell<Shared<Report>>,
    lit: RefCell<Option<Shared<Lit>>>,
    watchers: RefCell<Vec<Weak<Watcher>>>,
}

pub struct Watcher {
    hover: Shared<Hover>,
    questions: RefCell<Vec<Question>>,
    /// Whether it has seen the hover itself, so that any change concerns it.
    has_looked: Cell<bool>,
    redraw: Callback<()>,
}

impl Hover {
    fn get(&self) -> Option<Shared<Lit>> {
        self.lit.borrow().clone()
    }

    /// A pane that has yet to be drawn anew may still point into an earlier report.
    pub fn point(&self, report: &Shared<Report>, subject: Option<Subject>) {
        let subject = subject.filter(|&subject| report.has(subject));
        if *report == *self.report.borrow() && subject != self.get().map(|lit| lit.subject) {
            self.set(light(report, subject));
        }
    }

    fn set(&self, new: Option<Shared<Lit>>) {
        let old = self.lit.replace(new.clone());
        let watchers: Vec<_> = self.watchers.borrow().iter().filter_map(Weak::upgrade).collect();
        for watcher in watchers {
            let differs = |question: &Question| question(old.as_deref()) != question(new.as_deref());
            if watcher.has_looked.get() || watcher.questions.borrow().iter().any(differs) {
                watcher.redraw.emit(());
            }
        }
    }

    /// Drops the hover, and all questions about the last report. Everyone is about to be drawn anyway.
    pub fn turn_to(&self, report: &Shared<Report>) {
        self.report.replace(report.clone());
        self.lit.take();
        for watcher in self.watchers.borrow().iter().filter_map(Weak::upgrade) {
            watcher.begin_render();
        }
    }
}

impl Watcher {
    pub fn new(hover: &Shared<Hover>, redraw: Callback<()>) -> Rc<Self> {
        let (questions, has_looked) = Default::default();
        let watcher = Rc::new(Self { hover: hover.clone(), questions, has_looked, redraw });
        let mut watchers = hover.watchers.borrow_mut();
        if watchers.len() == watchers.capacity() {
            watchers.retain(|watcher| watcher.strong_count() > 0);
        }
        watchers.push(Rc::downgrade(&watcher));
        watcher
    }

    pub fn begin_render(&self) {
        self.questions.borrow_mut().clear();
        self.has_looked.set(false);
    }

    pub fn ask(&self, question: impl Fn(Option<&Lit>) -> bool + 'static) -> bool {
        let answer = question(self.hover.lit.borrow().as_deref());
        if !self.has_looked.get() {
            self.questions.borrow_mut().push(Box::new(question));
        }
        answer
    }

    pub fn look(&self) -> Option<Shared<Lit>> {
        self.has_looked.set(true);
        self.hover.get()
    }
}

#[cfg(test)]
mod tests {
    use regscope_view::report::Related;

    use super::*;

    #[test]
    fn a_move_redraws_only_those_whose_answers_change() {
        let (hover, drawn) = (Shared::<Hover>::default(), Rc::new(RefCell::new(String::new())));
        let watcher = |name: char| {
            let drawn = drawn.clone();
            Watcher::new(&hover, Callback::from(move |()| drawn.borrow_mut().push(name)))
        };
        let [a, b, why, _frame] = ['a', 'b', 'w', 'f'].map(watcher);
        for (watcher, value) in [(&a, 0), (&b, 1)] {
            assert!(!watcher.ask(move |lit| lit.is_some_and(|lit| lit.subject == Subject::Value(value))));
        }
        why.look();
        let point_at = |value| {
            hover.set(Some(Shared::new(Lit { subject: Subject::Value(value), related: Related::default() })));
            drawn.take()
        };
        assert_eq!([0, 1, 7, 8].map(point_at), ["aw", "abw", "bw", "w"]);
        a.begin_render();
        drop(why);
        assert_eq!(point_at(0), "");
    }
}
