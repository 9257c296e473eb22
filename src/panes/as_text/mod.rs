//! The text equivalents of the timeline and the graph.

mod graph;
mod table;
mod timeline;

use yew::prelude::*;

use crate::lazy::lazy;

#[derive(Clone, Copy, PartialEq)]
pub enum Drawing {
    Timeline,
    Graph,
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub drawing: Drawing,
    pub children: Html,
}

/// The drawing, after a button that puts a table in its place. Like a skip link, the button is out
/// of sight until the keyboard reaches it.
#[component]
pub fn OrText(props: &Props) -> Html {
    let (drawing, is_text) = (props.drawing, use_state(|| false));
    let onclick = {
        let is_text = is_text.clone();
        move |_| is_text.set(!*is_text)
    };
    html! {
        <>
            <button class="quiet as-text" aria-pressed={is_text.to_string()} {onclick}>
                {if drawing == Drawing::Graph { "Graph as text" } else { "Timeline as text" }}
            </button>
            if *is_text {
                {lazy!(tools, |drawing: Drawing| <table::Table {drawing} />)}
            } else {
                {props.children.clone()}
            }
        </>
    }
}
