//! What stands in place of an answer that is hidden.

use yew::prelude::*;

use crate::icon::Icon;
use crate::state::{Pane, Store, Veil};

/// The body of a veiled pane.
pub fn cover(store: &Store, pane: Pane, veil: Veil) -> Html {
    let way_in = match veil {
        Veil::UntilSolved => html! { <p>{"Yours to work out"}</p> },
        Veil::UntilRevealed => {
            let onclick = store.view_setter(move |view, _| view.reveal(pane));
            html! { <button class="quiet" aria-label={format!("Reveal {}", pane.title())} {onclick}>{"Reveal"}</button> }
        }
    };
    html! { <div class="cover">{Icon::Hidden.html()}{way_in}</div> }
}

/// The body of a view that would give away what a veiled pane holds. Its own pane is not covered.
pub fn withheld() -> Html {
    html! { <div class="withheld">{Icon::Hidden.html()}<p>{"This would give the answers away."}</p></div> }
}
