//! Makes the link, puts it in the address bar and copies it.

use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::StoreProps;
use crate::keep::address;
use crate::state::Action;

/// Some chat and mail programs cut off what is longer.
const SAFE_LENGTH: usize = 8000;

#[component]
pub fn Share(StoreProps { store }: &StoreProps) -> Html {
    // Made again when a compile that was under way ends, to take its fingerprint.
    let fragment = use_memo(store.settled, |_| store.link().encode());
    let url = address(&fragment);
    let copied = use_state_eq(|| false);
    let field = use_node_ref();
    use_effect_with(fragment, {
        let (store, url, copied, field) = (store.clone(), url.clone(), copied.setter(), field.clone());
        move |fragment| {
            store.dispatch(Action::Shared(fragment.to_string()));
            field.cast::<HtmlInputElement>().expect("the node is mounted").select();
            let clipboard = gloo::utils::window().navigator().clipboard();
            // Pages served over plain HTTP have no clipboard.
            if !clipboard.is_undefined() {
                yew::platform::spawn_local(
                    async move { copied.set(clipboard.write_text(&url).await.is_ok()) },
                );
            }
        }
    });
    html! {
        <>
            <h2 aria-live="polite">{if *copied { "Link copied" } else { "Copy this link" }}</h2>
            <input class="link" ref={field} readonly=true aria-label="Link" value={url.clone()} />
            <p>{"It holds the program, every setting and this view. No server sees them."}</p>
            if url.len() > SAFE_LENGTH {
                <p>{format!("It has {} characters, and some programs cut long links off.", url.len())}</p>
            }
        </>
    }
}
