//! The keys of lessons and of presenting. A clicker sends Page Down and Page Up.

use yew::prelude::*;

use super::present::{Extras, TOGGLES};
use crate::events::is_typing;
use crate::hooks::use_first_listener;
use crate::lesson::Reading;
use crate::room::is_presenting;
use crate::state::{Action, Pane, Stepping, Store, View};

/// It hears each key before the editor does, so a clicker still works after an edit.
#[hook]
pub fn use_room_keys(store: &Store, reading: Option<Reading>, extras: &UseStateHandle<Extras>) {
    let (store, extras) = (store.clone(), extras.clone());
    use_first_listener(gloo::utils::window().into(), "keydown", move |event: KeyboardEvent| {
        if event.ctrl_key() || event.alt_key() || event.meta_key() {
            return;
        }
        let panel_is_open =
            matches!(gloo::utils::document().query_selector(":popover-open, :modal"), Ok(Some(_)));
        let (key, presenting) = (event.key(), is_presenting(&store));
        let toggle = TOGGLES.iter().find(|(name, _)| name.eq_ignore_ascii_case(&key));
        let forward = key == "PageDown";
        match (key.as_str(), &reading, toggle) {
            (_, _, Some((_, toggle))) if presenting && !is_typing(&event) => toggle.switch(&store, &extras),
            _ if panel_is_open => return,
            ("PageDown" | "PageUp", Some(reading), _) if !presenting || event.shift_key() => {
                reading.turn_page(forward)
            }
            ("PageDown" | "PageUp", _, _) if presenting => click(&store, reading.as_ref(), forward),
            // With a selection, Escape clears that first.
            ("Escape", _, _) if presenting && store.work.view.selection.is_none() => {
                change(&store, |view| view.presenting = false)
            }
            _ => return,
        }
        event.prevent_default();
        event.stop_propagation();
    });
}

fn change(store: &Store, change: impl FnOnce(&mut View) + 'static) {
    store.dispatch(Action::View(Box::new(change)));
}

/// One press of a clicker: it reveals a pane, or else takes a step, or else moves on in the lesson.
fn click(store: &Store, reading: Option<&Reading>, forward: bool) {
    let view = &store.work.view;
    if forward && let Some(pane) = view.next_veiled() {
        change(store, move |view| view.reveal(pane));
    } else if let Some(stepping) = next_step(store, forward) {
        change(store, move |view| view.steps = Some(stepping));
    } else if let Some(reading) = reading {
        reading.turn_scene(forward);
    } else if !forward {
        let revealed = |pane: &Pane| *pane != Pane::Input && !view.veiled.contains(pane);
        let last = view.shown().into_iter().rfind(revealed);
        change(store, move |view| view.veiled.extend(last));
    }
}

/// `None` at either end of the walk, or while the stepper is closed.
fn next_step(store: &Store, forward: bool) -> Option<Stepping> {
    let task = store.step_task()?;
    // The walk's length is not known until its first moment arrives.
    let last = store.moment().map_or(usize::MAX, |moment| moment.last);
    let step = task.step.min(last).checked_add_signed(if forward { 1 } else { -1 })?;
    (step <= last && store.stepper.refusal.is_none()).then_some(Stepping { walk: task.walk, step })
}
