//! Keeps the user's work: a tab's in its history entry, and what the user typed as a draft too.

pub mod drafts;
mod entry;
mod keeper;
mod notices;

use gloo::events::EventListener;
use gloo::utils::{document, window};
use yew::prelude::*;

use crate::hooks::use_listener;
use crate::state::{Action, Store, Work};
pub use entry::{embed_address, full_address, is_embedded};
pub use keeper::{arrive, observe, save};
pub use notices::Notices;

/// www/guard.ts is about to reload the page, since its release has left the server. See www/signals.ts.
const UPDATING: &str = "regscope-updating";

/// Follows the tab's history, and returns the way to open another work in a new entry of it.
#[hook]
pub fn use_keeper(store: &Store) -> Callback<Work> {
    use_listener(window().into(), UPDATING, |_: Event| {
        keeper::save();
        if is_embedded() {
            entry::write_crossing(&keeper::work());
        }
    });
    use_listener(document().into(), "visibilitychange", |_: Event| keeper::save());
    use_listener(window().into(), "beforeunload", |event: Event| {
        keeper::part();
        if !is_embedded() && drafts::any_stranded() {
            // The browser asks whether to leave.
            event.prevent_default();
        }
    });
    let arrive = store.callback(|_: Event| Action::Open(Box::new(keeper::arrive())));
    // Not in an effect, which comes some time after the work was found: a link followed meanwhile would be lost.
    use_memo((), |()| EventListener::new(&window(), "popstate", move |event| arrive.emit(event.clone())));
    store.callback(|work| Action::Open(Box::new(keeper::open(work))))
}

/// Deletes a draft, which may make room for those that storage refused.
pub fn delete_draft(key: &str) {
    drafts::delete(key);
    keeper::drafts_changed();
}
