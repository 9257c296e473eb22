//! What the user should know of their drafts: that one is not saved, or that they have later work.

use gloo::utils::window;
use regscope_ir::error::counted;
use regscope_view::exercise::Answers;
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

/// The latest sheet of the exercise that a link has just opened, and the fullest if that is another.
/// One stray tick on a fresh sheet makes it the latest.
fn earlier_answers(work: &Work) -> Vec<Offer> {
    if work.draft.is_some() || work.exercise.is_none() {
        return Vec::new();
    }
    let mut sheets = drafts::list();
    sheets.retain(|draft| draft.work.is_same_exercise(work) && draft.work.answers != Answers::default());
    let Some(latest) = sheets.first() else { return Vec::new() };
    let fullest = sheets.iter().rev().max_by_key(|draft| draft.work.answer_count()).unwrap_or(latest);
    let offer = |lead: &str, label, draft: &Draft| {
        let answers = counted(draft.work.answer_count(), "answer");
        Offer {
            sentence: format!("{lead} {}, and gave {answers}.", draft.when()),
            label,
            draft: draft.clone(),
        }
    };
    let mut offers = vec![offer("You worked on this exercise on", "Continue my work", latest)];
    if fullest.key() != latest.key() {
        offers.push(offer("You got further on", "Continue that", fullest));
    }
    offers.retain(|offer| offer.draft.work.answers != work.answers);
    offers
}

#[derive(PartialEq, Properties)]
pub struct Props {
    /// Changes when another work is opened.
    pub opened: u32,
    pub open: Callback<Work>,
}

#[component]
pub fn Notices(Props { opened, open }: &Props) -> Html {
    let (is_stranded, offers) = (use_state_eq(drafts::any_stranded), use_state_eq(Vec::new));
    use_listener(window().into(), "storage", {
        let (is_stranded, offers) = (is_stranded.setter(), offers.setter());
        move |_: Event| {
            drafts::rescue();
            is_stranded.set(drafts::any_stranded());
            if let Some(later) = later_version(&keeper::work()) {
                offers.set(vec![later]);
            }
        }
    });
    use_effect_with(*opened, {
        let (is_stranded, offers) = (is_stranded.setter(), offers.setter());
        move |_| {
            keeper::on_drafts_changed(Callback::from(move |()| is_stranded.set(drafts::any_stranded())));
            drafts::rescue();
            keeper::drafts_changed();
            let work = keeper::work();
            offers.set(later_version(&work).map_or_else(|| earlier_answers(&work), |later| vec![later]));
        }
    });
    let dismiss = Callback::from({
        let offers = offers.setter();
        move |_| offers.set(Vec::new())
    });
    html! {
        <>
            if *is_stranded {
                <div class="notice" role="alert">{Icon::Warning.html()}<span>{STRANDED}</span></div>
            }
            for Offer { sentence, label, draft } in (*offers).clone() {
                <div class="notice offer" role="status">
                    <span>{sentence}{" "}<button class="quiet" onclick={open.reform(move |_| draft.work.clone())}>{label}</button></span>
                    {Icon::Cross.button("Dismiss", dismiss.clone())}
                </div>
            }
        </>
    }
}
