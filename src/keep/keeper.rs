//! Follows the state, and writes the work to its history entry and its draft a moment after each change.

use std::cell::RefCell;

use gloo::timers::callback::Timeout;
use gloo::utils::window;
use regscope_view::link::{Link, is_link};
use yew::Callback;

use super::{drafts, entry, is_embedded};
use crate::state::{Found, State, Work};
use crate::{crash, examples};

/// Browsers limit how often a page may write its history entry.
const SAVE_DELAY_MS: u32 = 250;

#[derive(Default)]
struct Keeper {
    /// The state's work, but with the entry and the draft that it has come to be in since it was opened.
    work: Work,
    turns: u32,
    draft_is_due: bool,
    entry_is_due: bool,
    /// Two tasks, since each write of a huge text takes a while.
    timers: Option<[Timeout; 2]>,
    on_drafts_changed: Callback<()>,
}

thread_local! {
    static KEEPER: RefCell<Keeper> = RefCell::default();
}

/// After a crash, what the crash's report saved must stand.
fn keeps() -> bool {
    !crash::has_stopped()
}

impl Keeper {
    fn adopt(&mut self, work: &mut Work) {
        for id in [&mut work.id, &mut work.entry] {
            if *id == 0 {
                *id = entry::new_id();
            }
        }
        self.work = work.clone();
        // A file that was just opened, or a work that a reload took from a tab with no storage at all.
        self.draft_is_due = work.draft.is_none() || drafts::storage().is_none();
        self.save_soon();
    }

    fn save_soon(&mut self) {
        self.entry_is_due = true;
        self.timers = Some([
            Timeout::new(SAVE_DELAY_MS - 1, || KEEPER.with_borrow_mut(Keeper::write_draft)),
            Timeout::new(SAVE_DELAY_MS, save),
        ]);
    }

    fn write_draft(&mut self) {
        let is_due = std::mem::take(&mut self.draft_is_due) && self.work.own && !self.work.is_blank();
        if is_due && keeps() && !is_embedded() {
            drafts::save(&mut self.work);
            // Later, since it renders, and rendering asks the keeper.
            Timeout::new(0, drafts_changed).forget();
        }
    }

    fn save(&mut self) {
        self.write_draft();
        if std::mem::take(&mut self.entry_is_due) && keeps() {
            entry::write(&self.work);
        }
    }

    /// Saves a work whose entry is being left.
    fn part(&mut self) {
        self.write_draft();
        // A later write of the entry would undo this, and come too late for a reload.
        if std::mem::take(&mut self.entry_is_due) && keeps() {
            entry::write_late(&self.work);
        }
    }

    fn observe(&mut self, state: &State) {
        let placed = |old: &Work| Work {
            entry: old.entry,
            draft: old.draft.clone(),
            drafted: old.drafted,
            ..state.work.clone()
        };
        let (work, has_turned) = (placed(&self.work), self.turns != state.turns);
        if work == self.work && !has_turned {
            return;
        }
        let has_changed = !work.has_content_of(&self.work);
        let is_pasted_over = has_changed && work.pastes_over(&self.work);
        // What is about to be replaced must reach its draft first.
        if has_turned || is_pasted_over || has_changed && self.draft_is_due && !work.carries_on(&self.work) {
            self.save();
        }
        if is_pasted_over {
            self.work.draft = None;
        }
        (self.work, self.turns) = (placed(&self.work), state.turns);
        self.draft_is_due |= has_changed;
        if has_turned && keeps() {
            self.work.entry = entry::new_id();
            entry::start_new(&self.work);
        }
        self.save_soon();
    }
}

/// What this tab was showing; or else the link; or else the latest draft; or else an example.
fn find_work() -> Found {
    let drafts =
        || if is_embedded() { Vec::new() } else { drafts::list() }.into_iter().map(|draft| draft.work);
    if let Some(work) = entry::read() {
        // If the tab's own storage is blocked or full, the last keys before Back are in a draft alone.
        let later =
            |draft: &Work| work.entry != 0 && draft.entry == work.entry && draft.drafted > work.drafted;
        return (drafts().find(later).unwrap_or(work), None);
    }
    let fragment = window().location().hash().unwrap_or_default();
    let notice = match is_link(&fragment).then(|| Link::decode(&fragment)) {
        Some(Ok(link)) => return (Work::from_link(link, &fragment), None),
        Some(Err(error)) => Some(format!("The link did not open: {error}.")),
        None => None,
    };
    let work = drafts().find(|work| !work.from_link).unwrap_or_else(|| examples::FIRST.work());
    (Work { id: 0, entry: 0, ..work }, notice)
}

/// The work of the history entry that the page is now at.
pub fn arrive() -> Found {
    KEEPER.with_borrow_mut(|keeper| {
        keeper.part();
        let mut found = find_work();
        // A duplicated tab loads with the entry of its original.
        if keeper.work.entry == 0 {
            found.0.entry = 0;
        }
        keeper.adopt(&mut found.0);
        // At once, or Back might leave an entry that nothing can tell again.
        entry::write(&found.0);
        crash::remember(&found.0);
        found
    })
}

/// Starts a new history entry with this work.
pub fn open(work: Work) -> Found {
    let mut work = Work { id: 0, entry: 0, ..work };
    KEEPER.with_borrow_mut(|keeper| {
        keeper.save();
        keeper.adopt(&mut work);
    });
    if keeps() {
        entry::start_new(&work);
    }
    (work, None)
}

pub fn observe(state: &State) {
    crash::remember(&state.work);
    KEEPER.with_borrow_mut(|keeper| keeper.observe(state));
}

pub fn save() {
    KEEPER.with_borrow_mut(Keeper::save);
}

/// Saves as the page closes or reloads.
pub fn part() {
    KEEPER.with_borrow_mut(Keeper::part);
}

/// The open work, with the draft that it is now in.
pub fn work() -> Work {
    KEEPER.with_borrow(|keeper| keeper.work.clone())
}

pub fn on_drafts_changed(callback: Callback<()>) {
    KEEPER.with_borrow_mut(|keeper| keeper.on_drafts_changed = callback);
}

pub fn drafts_changed() {
    KEEPER.with_borrow(|keeper| keeper.on_drafts_changed.clone()).emit(());
}
