//! The menus of examples and of the user's drafts.

use regscope_core::error::counted;
use yew::prelude::*;

use crate::examples::{EXAMPLES, Example};
use crate::icon::Icon;
use crate::keep::drafts::{self, Draft};
use crate::state::Work;

const NEW_PROGRAM: &str = "What you type is kept here, in this browser only.";

pub fn item(menu: &'static str, title: &str, detail: &str, onclick: Callback<MouseEvent>) -> Html {
    html! {
        <button class="item" popovertarget={menu} popovertargetaction="hide" {onclick}>
            <strong>{title}</strong><span>{detail}</span>
        </button>
    }
}

pub fn examples(open: &Callback<Work>) -> Html {
    let example = |example: &'static Example| {
        item("examples", example.title, example.about, open.reform(|_| example.work()))
    };
    html! {
        for title in ["Programs", "Graphs", "Shaders"] {
            <h2>{title}</h2>
            {for EXAMPLES.iter().filter(|example| example.group() == title).map(example)}
        }
    }
}

#[derive(PartialEq, Properties)]
pub struct DraftsProps {
    pub open: Callback<Work>,
}

#[component]
pub fn Drafts(DraftsProps { open }: &DraftsProps) -> Html {
    let redraw = use_force_update();
    let row = |Draft { saved, work }: Draft| {
        let when = js_sys::Date::new(&saved.into()).to_locale_string("default", &js_sys::Object::new());
        let code = if work.kept_code().is_some() { ", with allocated code" } else { "" };
        let detail = format!("{when} · {}{code}", counted(work.source.lines().count(), "line"));
        let (key, redraw) = (work.draft.clone().unwrap_or_default(), redraw.clone());
        let question = format!("Delete the draft “{}”?", work.name);
        let delete = Callback::from(move |_| {
            if gloo::dialogs::confirm(&question) {
                drafts::delete(&key);
                redraw.force_update();
            }
        });
        let name = work.name.clone();
        html! {
            <div class="draft">
                {item("drafts", &name, &detail, open.reform(move |_| work.clone()))}
                {Icon::Cross.button(format!("Delete {name}"), delete)}
            </div>
        }
    };
    html! {
        <>
            {item("drafts", "New program", NEW_PROGRAM, open.reform(|_| Work::new("Untitled", "")))}
            {for drafts::list().into_iter().map(row)}
        </>
    }
}
