//! Reads what the browser's events say.

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlInputElement};
use yew::prelude::*;

/// What the field, text area or menu that fired it holds. They all have the same property.
pub fn text_of(event: impl AsRef<Event>) -> String {
    event.as_ref().target_unchecked_into::<HtmlInputElement>().value()
}

/// The element that fired it, or its nearest ancestor, that matches.
pub fn closest(event: &Event, selector: &str) -> Option<Element> {
    event.target()?.dyn_into::<Element>().ok()?.closest(selector).ok()?
}

pub fn is_in(event: &Event, selector: &str) -> bool {
    closest(event, selector).is_some()
}

/// Whether a key is pressed where it is text, and so is no command. A menu seeks the option that is typed.
pub fn is_typing(event: &KeyboardEvent) -> bool {
    let is_digit = event.key().parse::<u8>().is_ok();
    is_in(event, "input:not([type=range], [type=checkbox], [type=number]), textarea, select, .editor")
        || is_digit && is_in(event, "input[type=number]")
}
