//! What a lecturer puts round the panes: a title and a note, a lesson, and the two other guises of
//! the page, for a projector and for a frame in a course page. The styles do the rearranging.

mod keys;
mod present;
mod qr;

use regscope_view::link::Link;
use yew::prelude::*;

use crate::keep::{full_address, is_embedded};
use crate::lesson::{LessonPanel, use_reading};
use crate::state::{OpenProps, State, Work};
pub use present::present_button;
use present::{Extras, presenter_tools};
pub use qr::QrButton;

/// The link for those who watch or read: the same view, in the ordinary page.
pub fn for_audience(mut link: Link) -> Link {
    if let Some(presenting) = link.view.get_mut("presenting") {
        *presenting = false.into();
    }
    link
}

#[component]
pub fn Room(OpenProps { store, open }: &OpenProps) -> Html {
    let reading = use_reading(store, open);
    let extras = use_state(Extras::default);
    keys::use_room_keys(store, reading.clone().and_then(Result::ok), &extras);

    let Work { title, note, .. } = &store.work;
    use_effect_with(title.clone(), |title| {
        let separator = if title.is_empty() { "" } else { " · " };
        gloo::utils::document().set_title(&format!("{title}{separator}Regscope"));
        || gloo::utils::document().set_title("Regscope")
    });
    let (presenting, embedded) = (is_presenting(store), is_embedded());
    let class = classes!(
        "banner",
        embedded.then_some("embedded"),
        presenting.then_some("presenting"),
        extras.controls.then_some("with-controls"),
        extras.no_text.then_some("without-text"),
        store.work.view.selection.is_some().then_some("with-why"),
    );
    let heading = match &reading {
        _ if !title.is_empty() => title,
        Some(Ok(reading)) if presenting => reading.title(),
        _ if embedded || presenting => "Regscope",
        _ => "",
    };
    html! {
        <>
            if !heading.is_empty() || !note.is_empty() {
                <section {class} aria-label="Title and note">
                    if !heading.is_empty() {
                        <h1>{heading}</h1>
                    }
                    if presenting {
                        {presenter_tools(store, &extras)}
                    }
                    if embedded {
                        <a class="action" target="_blank" rel="noopener" href={full_address(&for_audience(store.link()).encode())}>
                            {"Open in full"}
                        </a>
                    }
                    if !note.is_empty() {
                        <p tabindex="0">{note}</p>
                    }
                </section>
            }
            if let Some(reading) = reading {
                <LessonPanel store={store.clone()} {open} {reading} />
            }
        </>
    }
}

pub fn is_presenting(state: &State) -> bool {
    state.work.view.presenting && !is_embedded()
}

pub fn is_needed(state: &State) -> bool {
    let Work { title, note, lesson, view, .. } = &state.work;
    !title.is_empty() || !note.is_empty() || lesson.is_some() || view.presenting || is_embedded()
}
