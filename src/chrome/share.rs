//! Makes the link, puts it in the address bar and copies it; also as a QR code or an embed.

use regscope_view::exercise::Answers;
use regscope_view::link::{LinkError, SAFE_LENGTH};
use web_sys::{Element, HtmlInputElement};
use yew::prelude::*;

use crate::events::text_of;
use crate::hooks::use_listener;
use crate::keep::{embed_address, full_address};
use crate::panes::export::save_text;
use crate::room::{QrButton, for_audience, is_presenting};
use crate::state::{Action, Store};
use crate::widgets::copy;

/// The text that was last copied.
pub type Copied = UseStateHandle<String>;

/// Copies the link in the very click that opens the panel. WebKit allows it no later.
#[hook]
pub fn use_copy_on_opening(store: &Store) -> Copied {
    let copied = use_state_eq(String::new);
    let (store, setter) = (store.clone(), copied.setter());
    use_listener(gloo::utils::document().into(), "click", move |event: Event| {
        let opener = "body:not(:has(#share:popover-open)) [popovertarget=share]";
        let clicked = event.target_dyn_into::<Element>();
        if clicked.is_some_and(|clicked| matches!(clicked.closest(opener), Ok(Some(_)))) {
            setter.set(String::new());
            copy(full_address(&store.link().encode()), setter.clone());
        }
    });
    copied
}

#[derive(PartialEq, Properties)]
pub struct ShareProps {
    pub store: Store,
    pub copied: Copied,
}

#[component]
pub fn Share(ShareProps { store, copied }: &ShareProps) -> Html {
    let (title, note) = (store.work.title.clone(), store.work.note.clone());
    // Made again when a compile that was under way ends, to take its fingerprint.
    let pin = use_state_eq(|| false);
    let made = use_memo((store.settled, *pin, title.clone(), note.clone()), |_| {
        let link = store.link_with(*pin);
        (link.encode(), link.fits(), is_presenting(store).then(|| for_audience(link).encode()))
    });
    let (fragment, fits, scanned) = (*made).clone();
    let url = full_address(&fragment);
    use_effect_with(fragment.clone(), {
        let store = store.clone();
        move |fragment| store.dispatch(Action::Shared(fragment.to_string()))
    });
    let copy = Callback::from({
        let copied = copied.setter();
        move |text| copy(text, copied.clone())
    });
    let field = use_node_ref();
    use_effect_with((store.settled, *pin), {
        let (url, copy, field) = (url.clone(), copy.clone(), field.clone());
        move |_| {
            field.cast::<HtmlInputElement>().expect("the node is mounted").select();
            copy.emit(url);
        }
    });
    let on_title = store.callback(|event: InputEvent| {
        let title = text_of(event);
        Action::Annotate(Box::new(|work| work.title = title))
    });
    let on_note = store.callback(|event: InputEvent| {
        let note = text_of(event);
        Action::Annotate(Box::new(|work| work.note = note))
    });
    let copy_button = |label: &'static str, text: &String| {
        let text = text.clone();
        html! { <button class="quiet" onclick={copy.reform(move |_| text.clone())}>{label}</button> }
    };
    let (is_own, is_judged) = (store.work.allocated.is_some(), store.settled && store.error.is_none());
    let on_pin = {
        let pin = pin.clone();
        move |_| pin.set(!*pin)
    };
    let on_report = {
        let store = store.clone();
        copy.reform(move |_| bug_report(&store))
    };
    let on_save = {
        let text = format!("{}\n", full_address(&fragment));
        move |_| save_text("case.regscope", &text)
    };
    let can_report = is_judged && store.work.allocated.as_ref() == store.work.judged_code();
    let is_report_copied = copied.starts_with('[');
    let frame = iframe(&embed_address(&fragment), &title);
    // A student who hands in has no use for what an author adds.
    let is_hand_in = store.is_practising() && store.work.answers != Answers::default();
    let holds = match store.work.lesson {
        _ if is_hand_in => "the exercise, your answers so far and the name that you gave",
        Some(_) => "the lesson's text, the program, every setting and this view",
        None => "the program, every setting and this view",
    };
    html! {
        <div class="share">
            <h2 aria-live="polite">{if **copied == url { "Link copied" } else { "Copy this link" }}</h2>
            <div class="row">
                <input class="link" ref={field} readonly=true aria-label="Link" value={url.clone()} />
                {copy_button("Copy", &url)}
                <QrButton url={full_address(scanned.as_ref().unwrap_or(&fragment))} />
            </div>
            <p>{format!("It holds {holds}. No server sees them.")}</p>
            if !fits {
                <p role="alert">{format!("It will not open: {}.", LinkError::TooLarge)}</p>
            } else if url.len() > SAFE_LENGTH {
                <p role="alert">
                    {format!("It has {} characters, and some programs cut long links off. Save it as a file instead.", url.len())}
                </p>
            }
            if !store.is_practising() {
                <label class="pin">
                    <input type="checkbox" checked={*pin || is_own} disabled={is_own || !is_judged} onchange={on_pin} />
                    {"Pin the allocated code, so that later versions judge the same code on the same machine"}
                </label>
            }
            <div class="row" aria-live="polite">
                if !store.is_practising() {
                    <button class="quiet" disabled={!can_report} onclick={on_report}>
                        {if is_report_copied { "Bug report copied" } else { "Copy as bug report" }}
                    </button>
                }
                <button class="quiet" onclick={on_save}>{"Save as file"}</button>
            </div>
            if !is_hand_in {
                <label class="row"><span>{"Title"}</span><input value={title} oninput={on_title} /></label>
                <div class="row">
                    <label for="note">{"Note"}</label><textarea id="note" value={note} oninput={on_note} />
                </div>
                <h2 aria-live="polite">{if **copied == frame { "HTML copied" } else { "Embed in a course page" }}</h2>
                <div class="row">
                    <input class="link" readonly=true aria-label="HTML to embed" value={frame.clone()} />
                    {copy_button("Copy HTML", &frame)}
                </div>
            }
        </div>
    }
}

fn bug_report(store: &Store) -> String {
    store.link_with(true).bug_report(&full_address(""), &store.report)
}

fn iframe(url: &str, title: &str) -> String {
    let title = if title.is_empty() { "Regscope" } else { title };
    let [url, title] =
        [url, title].map(|text| text.replace('&', "&amp;").replace('"', "&quot;").replace('<', "&lt;"));
    format!(
        r#"<iframe src="{url}" title="{title}" width="100%" height="560" allow="clipboard-write" loading="lazy"></iframe>"#
    )
}
