//! Light or dark: the system's choice, until the user makes one.

use gloo::utils::document_element;
use yew::prelude::*;

use crate::hooks::use_media_query;
use crate::icon::Icon;
use crate::keep::drafts::storage;

const KEY: &str = "regscope.theme";

#[component]
pub fn ThemeButton() -> Html {
    let system_is_dark = use_media_query("(prefers-color-scheme: dark)");
    let chosen = use_state(|| storage().and_then(|storage| storage.get_item(KEY).ok()?));
    let dark = chosen.as_ref().map_or(system_is_dark, |theme| theme == "dark");
    use_effect_with(dark, |dark| document_element().set_class_name(if *dark { "dark" } else { "light" }));
    let other = if dark { "light" } else { "dark" };
    let onclick = Callback::from(move |_| {
        // Without storage the choice lasts until the page is closed.
        let _ = storage().map(|storage| storage.set_item(KEY, other));
        chosen.set(Some(other.to_owned()));
    });
    Icon::Theme.button(format!("Use the {other} theme"), onclick)
}
