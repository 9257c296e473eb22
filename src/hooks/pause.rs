//! Waits for a pause in the user's changes.

use gloo::timers::callback::Timeout;
use yew::prelude::*;

const PAUSE_MS: u32 = 300;

/// Whether `key` has stayed the same for a moment.
#[hook]
pub fn use_is_still(key: &str) -> bool {
    let still = use_state(|| None::<String>);
    let setter = still.setter();
    use_effect_with(key.to_owned(), move |key| {
        let key = key.clone();
        let timer = Timeout::new(PAUSE_MS, move || setter.set(Some(key)));
        move || drop(timer)
    });
    still.as_deref() == Some(key)
}
