//! Listens to a target outside Yew's tree, such as the window.

use gloo::events::{EventListener, EventListenerOptions, EventListenerPhase};
use wasm_bindgen::JsCast;
use web_sys::EventTarget;
use yew::prelude::*;

/// Calls the latest `handler` for each event called `name`, while the component lives.
#[hook]
pub fn use_listener<E, F>(target: EventTarget, name: &'static str, handler: F)
where
    E: JsCast + 'static,
    F: Fn(E) + 'static,
{
    use_listener_in(EventListenerPhase::Bubble, target, name, handler);
}

/// Likewise, but before the elements inside `target` hear of the event.
#[hook]
pub fn use_first_listener<E, F>(target: EventTarget, name: &'static str, handler: F)
where
    E: JsCast + 'static,
    F: Fn(E) + 'static,
{
    use_listener_in(EventListenerPhase::Capture, target, name, handler);
}

#[hook]
fn use_listener_in<E, F>(phase: EventListenerPhase, target: EventTarget, name: &'static str, handler: F)
where
    E: JsCast + 'static,
    F: Fn(E) + 'static,
{
    let latest = use_mut_ref(Callback::noop);
    *latest.borrow_mut() = Callback::from(handler);
    use_effect_with((), move |()| {
        let options = EventListenerOptions { phase, passive: false };
        let listener = EventListener::new_with_options(&target, name, options, move |event| {
            let handler = latest.borrow().clone();
            handler.emit(event.clone().unchecked_into());
        });
        move || drop(listener)
    });
}
