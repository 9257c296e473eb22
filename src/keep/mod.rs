//! Keeps the user's work: a tab's in its history entry, and the user's own texts as drafts too.

pub mod drafts;
mod entry;

use std::rc::Rc;

use gloo::timers::callback::Timeout;
use gloo::utils::{document, window};
use regscope_core::link::{Link, is_link};
use yew::prelude::*;

use crate::crash;
use crate::examples;
use crate::hooks::use_listener;
use crate::state::{Action, Author, Found, Store, Work};
use drafts::Writer;
pub use entry::{address, embed_address, full_address, is_embedded};

/// Browsers limit how often a page may write its history entry.
const SAVE_DELAY_MS: u32 = 250;
const NOT_SAVED: &str = "Storage is blocked or full, so your text lasts only as long as this tab. \
                         Share link keeps a copy.";

/// What this tab was showing; or else the link; or else the latest draft; or else an example.
pub fn find_work() -> Found {
    if !is_embedded()
        && let Some(work) = entry::read()
    {
        return (work, None);
    }
    let fragment = window().location().hash().unwrap_or_default();
    let notice = match is_link(&fragment).then(|| Link::decode(&fragment)) {
        Some(Ok(link)) => return (Work::from_link(link, &fragment), None),
        Some(Err(error)) => Some(format!("The link did not open: {error}.")),
        None => None,
    };
    let drafts = if is_embedded() { Vec::new() } else { drafts::list() };
    let mut own = drafts.into_iter().map(|draft| draft.work).filter(|work| !work.from_link);
    (own.next().unwrap_or_else(|| examples::FIRST.work()), notice)
}

struct Keeper {
    writer: Writer,
    unsaved: Option<Work>,
    /// Whether `unsaved` has reached its draft, and lacks only its history entry.
    is_drafted: bool,
    /// The state's count of turns, and what the user had typed as allocated code, when last seen.
    turns: u32,
    typed_code: Option<Rc<str>>,
    warned: bool,
    warn: Callback<()>,
}

impl Keeper {
    fn write_draft(&mut self) {
        let is_due =
            !std::mem::replace(&mut self.is_drafted, true) && !is_embedded() && !crash::has_stopped();
        let Some(work) = self.unsaved.as_ref().filter(|work| is_due && work.own) else { return };
        if self.writer.save(work).is_err() && !std::mem::replace(&mut self.warned, true) {
            let warn = self.warn.clone();
            // Later, since rendering comes back to the keeper.
            Timeout::new(0, move || warn.emit(())).forget();
        }
    }

    /// Returns what the history entry lacks.
    fn save_draft(&mut self) -> Option<Work> {
        self.write_draft();
        let work = self.unsaved.take().filter(|_| !is_embedded() && !crash::has_stopped())?;
        Some(Work { draft: self.writer.key.clone(), ..work })
    }

    /// A turn to other code gets its own history entry, and its own draft if it replaces typed code.
    fn take(&mut self, work: &Work, turns: u32) {
        if std::mem::replace(&mut self.turns, turns) != turns && !is_embedded() {
            self.save();
            if self.typed_code.is_some() && self.typed_code.as_ref() != work.kept_code() {
                self.writer.key = None;
            }
            entry::start_new(&Work { draft: self.writer.key.clone(), ..work.clone() });
        }
        self.typed_code = work.kept_code().filter(|_| work.author == Author::User).cloned();
        (self.unsaved, self.is_drafted) = (Some(work.clone()), false);
    }

    fn save(&mut self) {
        if let Some(work) = self.save_draft() {
            entry::write(&work);
        }
    }
}

/// Keeps the store's work, and returns the way to open another in a new history entry.
#[hook]
pub fn use_keeper(store: &Store) -> Callback<Work> {
    let keeper = use_mut_ref(|| Keeper {
        writer: Writer::new(&store.work),
        unsaved: None,
        is_drafted: false,
        turns: store.turns,
        typed_code: None,
        warned: false,
        warn: store.callback(|()| Action::Notice(Some(NOT_SAVED.to_owned()))),
    });
    let save = Callback::from({
        let keeper = keeper.clone();
        move |()| keeper.borrow_mut().save()
    });
    // Not an effect: on a busy page Yew puts effects off, and skips those that a later render overtakes.
    // The work that a history entry is left with would then be an earlier one than the user saw.
    use_memo((store.work.clone(), store.turns), |(work, turns)| {
        crash::remember(work);
        keeper.borrow_mut().take(work, *turns);
        let (keeper, save) = (keeper.clone(), save.clone());
        // Two tasks, since each write of a huge text takes a while.
        [
            Timeout::new(SAVE_DELAY_MS - 1, move || keeper.borrow_mut().write_draft()),
            Timeout::new(SAVE_DELAY_MS, move || save.emit(())),
        ]
    });
    use_listener(document().into(), "visibilitychange", {
        let save = save.clone();
        move |_: Event| save.emit(())
    });
    use_listener(window().into(), "beforeunload", {
        let keeper = keeper.clone();
        move |_: Event| {
            if let Some(work) = keeper.borrow_mut().save_draft() {
                entry::write_parting(&work);
            }
        }
    });

    let show = store.callback({
        let keeper = keeper.clone();
        move |found: Found| {
            keeper.borrow_mut().writer = Writer::new(&found.0);
            Action::Open(Box::new(found))
        }
    });
    use_listener(window().into(), "popstate", {
        let show = show.clone();
        move |_: Event| {
            // The entry has changed already, so the work that is left can only go to its draft.
            keeper.borrow_mut().save_draft();
            show.emit(find_work());
        }
    });
    show.reform(move |work| {
        save.emit(());
        if !is_embedded() {
            entry::start_new(&work);
        }
        (work, None)
    })
}
