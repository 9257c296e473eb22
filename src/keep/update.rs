//! When its release has left the server, www/guard.ts reloads the page. A whole page keeps its
//! work as in any reload. An embed keeps only answers, so its work crosses in its address.

use gloo::utils::{history, window};
use wasm_bindgen::JsValue;
use yew::prelude::*;

use super::{embed_address, is_embedded};
use crate::hooks::use_listener;
use crate::state::Store;

/// `UPDATING` in www/signals.ts.
const UPDATING: &str = "regscope-updating";

#[hook]
pub fn use_crossing(store: &Store) {
    let store = store.clone();
    use_listener(window().into(), UPDATING, move |_: Event| {
        if is_embedded() {
            let mut link = store.link();
            // The output to compare with is the one that the link's author saw, if nothing was edited.
            link.fingerprint = store.work.fingerprint.clone();
            let _ =
                history().replace_state_with_url(&JsValue::NULL, "", Some(&embed_address(&link.encode())));
        }
    });
}
