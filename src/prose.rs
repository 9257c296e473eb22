//! Shows the compiler's messages, which quote code in backticks.

use yew::prelude::*;

pub fn prose(text: &str) -> Html {
    let pieces: Vec<_> = text.split('`').collect();
    // With an odd number of backticks, one of them is itself being quoted.
    if pieces.len().is_multiple_of(2) {
        return html! { {text} };
    }
    let piece = |(index, piece): (usize, &str)| match index % 2 {
        0 => html! { {piece} },
        _ => html! { <code class="quoted">{piece}</code> },
    };
    pieces.into_iter().enumerate().map(piece).collect()
}
