//! Small controls that several parts of the page use.

mod field;

use web_sys::{HtmlElement, HtmlSelectElement};
use yew::prelude::*;

use crate::events::text_of;
use crate::icon::Icon;
pub use field::{Field, on_number};

#[derive(PartialEq, Properties)]
pub struct PopoverProps {
    /// The id by which buttons open and close it.
    pub id: &'static str,
    pub label: &'static str,
    #[prop_or_default]
    pub class: &'static str,
    pub children: Html,
}

/// A panel over the page. The browser handles Escape, focus order and clicks outside it.
/// Its content exists only while it is open, so it is fresh each time.
#[component]
pub fn Popover(props: &PopoverProps) -> Html {
    let open = use_state_eq(|| false);
    let setter = open.setter();
    let ontoggle = move |event: Event| {
        setter.set(event.target_unchecked_into::<HtmlElement>().matches(":popover-open") == Ok(true));
    };
    html! {
        <div id={props.id} popover="auto" class={props.class} role="dialog" aria-label={props.label} {ontoggle}>
            if *open {
                {props.children.clone()}
            }
        </div>
    }
}

pub fn menu_button(id: &'static str, label: &'static str) -> Html {
    html! { <button popovertarget={id}>{label}{Icon::Down.html()}</button> }
}

#[derive(PartialEq, Properties)]
pub struct SelectProps {
    pub id: AttrValue,
    /// Each choice's value and label.
    pub choices: Vec<(String, String)>,
    pub value: AttrValue,
    pub onchange: Callback<String>,
    #[prop_or_default]
    pub title: Option<AttrValue>,
}

#[component]
pub fn Select(props: &SelectProps) -> Html {
    let node = use_node_ref();
    // Once the user has chosen, the browser no longer heeds an option's `selected` attribute.
    use_effect({
        let (node, value) = (node.clone(), props.value.clone());
        move || {
            let select: HtmlSelectElement = node.cast().expect("the node is mounted");
            // Setting it has the browser lay it out again.
            if select.value() != *value {
                select.set_value(&value);
            }
        }
    });
    let onchange = props.onchange.reform(text_of);
    html! {
        <select id={&props.id} ref={node} title={&props.title} {onchange}>
            for (value, label) in &props.choices {
                <option value={value.clone()} selected={*value == *props.value}>{label}</option>
            }
        </select>
    }
}

#[derive(PartialEq, Properties)]
pub struct SwitchProps {
    pub labels: Vec<&'static str>,
    pub chosen: usize,
    pub onchange: Callback<usize>,
}

/// Chooses one of a few views.
#[component]
pub fn Switch(props: &SwitchProps) -> Html {
    let button = |(index, label): (usize, &&'static str)| {
        let onclick = props.onchange.reform(move |_| index);
        html! { <button aria-pressed={(props.chosen == index).to_string()} {onclick}>{*label}</button> }
    };
    html! { <span class="switch">{for props.labels.iter().enumerate().map(button)}</span> }
}

pub fn menu_item(menu: &'static str, title: &str, detail: &str, onclick: Callback<MouseEvent>) -> Html {
    html! {
        <button class="item" popovertarget={menu} popovertargetaction="hide" {onclick}>
            <strong>{title}</strong><span>{detail}</span>
        </button>
    }
}

pub fn copy(text: String, copied: UseStateSetter<String>) {
    let clipboard = gloo::utils::window().navigator().clipboard();
    // Pages served over plain HTTP have no clipboard.
    if !clipboard.is_undefined() {
        let written = clipboard.write_text(&text);
        yew::platform::spawn_local(async move {
            if written.await.is_ok() {
                copied.set(text);
            }
        });
    }
}
