//! What the user should know of their drafts: that one is not saved, or that they have later work.

use gloo::utils::window;
use regscope_core::exercise::Answers;
use yew::prelude::*;

use super::drafts::{self, Draft};
use super::keeper;
use crate::hooks::use_listener;
use crate::icon::Icon;
use crate::state::Work;

const STRANDED: &str = "Storage is blocked or full, so your latest work lasts only as long as this tab. \
                        Delete some drafts, or keep a copy with Share link.";

/// A draft that the user may prefer to the open work.
#[derive(Clone, PartialEq)]
struct Offer {
    sentence: String,
    label: &'static str,
    draft: Draft,
}

/// A later version of the work's own draft, from another tab or another entry of this one.
fn later_version(work: &Work) -> Option<Offer> {
    let draft = drafts::read(work.draft.as_ref()?)?;
    let sentence = format!("This draft has a later version, of {}.", draft.when());
    let is_later = draft.saved > work.drafted && !draft.work.has_content_of(work);
    is_later.then_some(Offer { sentence, label: "Open it", draft })
}

/// The latest work on the exercise that a link has just opened.
fn earlier_answers(work: &Work) -> Option<Offer> {
    if work.draft.is_some() || work.exercise.is_none() {
        return None;
    }
    let has_answers =
        |draft: &Draft| draft.work.is_same_exercise(work) && draft.work.answers != Answers::default();
    let draft = drafts::list().into_iter().find(has_answers)?;
    let sentence = format!("You worked on this exercise on {}.", draft.when());
    (draft.work.answers != work.answers).then_some(Offer { sentence, label: "Continue my work", draft })
}

#[derive(PartialEq, Properties)]
pub struct Props {
    /// Changes when another work is opened.
    pub opened: u32,
    pub open: Callback<Work>,
}

#[component]
pub fn Notices(Props { opened, open }: &Props) -> Html {
    let (is_stranded, offer) = (use_state_eq(drafts::any_stranded), use_state_eq(|| None));
    use_listener(window().into(), "storage", {
        let (is_stranded, offer) = (is_stranded.setter(), offer.setter());
        move |_: Event| {
            drafts::rescue();
            is_stranded.set(drafts::any_stranded());
            if let Some(later) = later_version(&keeper::work()) {
                offer.set(Some(later));
            }
        }
    });
    use_effect_with(*opened, {
        let (is_stranded, offer) = (is_stranded.setter(), offer.setter());
        move |_| {
            keeper::on_drafts_changed(Callback::from(move |()| is_stranded.set(drafts::any_stranded())));
            drafts::rescue();
            keeper::drafts_changed();
            let work = keeper::work();
            offer.set(later_version(&work).or_else(|| earlier_answers(&work)));
        }
    });
    let dismiss = Callback::from({
        let offer = offer.setter();
        move |_| offer.set(None)
    });
    html! {
        <>
            if *is_stranded {
                <div class="notice" role="alert">{Icon::Warning.html()}<span>{STRANDED}</span></div>
            }
            if let Some(Offer { sentence, label, draft }) = (*offer).clone() {
                <div class="notice offer" role="status">
                    <span>{sentence}{" "}<button class="quiet" onclick={open.reform(move |_| draft.work.clone())}>{label}</button></span>
                    {Icon::Cross.button("Dismiss", dismiss)}
                </div>
            }
        </>
    }
}
