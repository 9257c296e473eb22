//! A field that keeps what is being typed in it.

use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::events::text_of;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub value: AttrValue,
    pub oninput: Callback<String>,
    #[prop_or_default]
    pub id: Option<AttrValue>,
    #[prop_or_default]
    pub class: Classes,
    #[prop_or_default]
    pub placeholder: Option<AttrValue>,
    /// Makes it a field for whole numbers.
    #[prop_or_default]
    pub is_number: bool,
    #[prop_or_default]
    pub max: Option<AttrValue>,
}

/// Yew writes an input's `value` at every render, which wipes a text that is not yet a value, such as an
/// empty number. This writes only when the value changes, and when the user leaves the field.
#[component]
pub fn Field(props: &Props) -> Html {
    let node = use_node_ref();
    let show = {
        let (node, value) = (node.clone(), props.value.clone());
        move || {
            let Some(field) = node.cast::<HtmlInputElement>() else { return };
            if field.value() != *value {
                field.set_value(&value);
            }
        }
    };
    // A later value is written as it is rendered, since an effect may come after the next key.
    use_memo(props.value.clone(), |_| show());
    let first = use_memo((), |()| props.value.clone());
    html! {
        <input
            ref={node} id={&props.id} class={props.class.clone()} placeholder={&props.placeholder}
            type={if props.is_number { "number" } else { "text" }} min={props.is_number.then_some("0")} max={&props.max}
            spellcheck="false" autocapitalize="off" ~defaultValue={first.to_string()}
            oninput={props.oninput.reform(text_of)} onblur={move |_| show()}
        />
    }
}

/// Passes on what a field holds whenever that is a whole number.
pub fn on_number(set: Callback<String>) -> Callback<String> {
    Callback::from(move |text: String| {
        if let Ok(number) = text.parse::<u32>() {
            set.emit(number.to_string());
        }
    })
}
