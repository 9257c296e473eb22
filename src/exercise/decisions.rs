//! The allocator's decisions: the student chooses a verb, then what it acts on.
//!
//! An illegal move looks like any other until it is tried.

use regscope_core::alloc::{Offer, Question, Verb};
use yew::prelude::*;

use super::{PartProps, Reply, Tone};

fn title(verb: Verb) -> &'static str {
    match verb {
        Verb::Simplify => "Simplify",
        Verb::Coalesce => "Coalesce",
        Verb::Freeze => "Freeze",
        Verb::Spill => "Spill",
        Verb::Pick => "Pick",
        Verb::Color => "Colour",
    }
}

/// "Simplify a", "Coalesce a with b", "Put a in r1"
fn phrase(Offer { answer, label, .. }: &Offer) -> String {
    match (answer.verb, &answer.other) {
        (Verb::Color, Some(register)) => format!("Put {label} in {register}"),
        (verb, Some(other)) => format!("{} {label} with {other}", title(verb)),
        (verb, None) => format!("{} {label}", title(verb)),
    }
}

/// Spilling is the last resort, so it is never the verb that is chosen for the student.
fn verbs(question: &Question) -> Vec<Verb> {
    const ORDER: [Verb; 6] = [Verb::Simplify, Verb::Coalesce, Verb::Freeze, Verb::Pick, Verb::Color, Verb::Spill];
    ORDER.into_iter().filter(|&verb| question.offers.iter().any(|offer| offer.answer.verb == verb)).collect()
}

#[component]
pub(super) fn Decisions(PartProps { store, reply, onact, tools, .. }: &PartProps) -> Html {
    // The choice lasts for one decision.
    let chosen = use_state_eq(|| None::<(usize, Verb)>);
    let answers = &store.work.answers;
    let Some(question) = store.sheet().and_then(|sheet| sheet.question.as_ref()) else {
        return html! { <p class="caption">{"Compiling…"}</p> };
    };
    let (verbs, turn) = (verbs(question), answers.moves.len());
    let verb = chosen.filter(|chosen| chosen.0 == turn && verbs.contains(&chosen.1)).map_or(verbs[0], |chosen| chosen.1);
    // Until the last move has been compiled, the offers are those that it answered.
    let is_stale = !store.settled;

    let play = Callback::from({
        let (answers, onact) = (answers.clone(), onact.clone());
        move |offer: Offer| {
            let mut answers = answers.clone();
            let reply = match &offer.refusal {
                _ if is_stale => return,
                Some(refusal) => {
                    answers.refusals = answers.refusals.saturating_add(1);
                    Reply::new(Tone::Refused, refusal.clone())
                }
                None => {
                    answers.moves.push(offer.answer.to_string());
                    Reply::new(Tone::Right, format!("Move {}: {}.", answers.moves.len(), phrase(&offer)))
                }
            };
            onact.emit((answers, reply));
        }
    });
    let hint = {
        let hinted = question.offers.iter().find(|offer| offer.answer == question.hint).map(phrase).unwrap_or_default();
        let (answers, chosen, verb) = (answers.clone(), chosen.setter(), question.hint.verb);
        let text = format!("The allocator's own choice: {hinted}.");
        let is_new = reply.text != text;
        let onact = onact.clone();
        move |_| {
            if !is_stale {
                chosen.set(Some((turn, verb)));
                let mut answers = answers.clone();
                answers.hints = answers.hints.saturating_add(is_new.into());
                onact.emit((answers, Reply::new(Tone::Hint, text.clone())));
            }
        }
    };
    let verb_button = |&own: &Verb| {
        let chosen = chosen.setter();
        let onclick = move |_| chosen.set(Some((turn, own)));
        html! { <button class="quiet" aria-pressed={(own == verb).to_string()} {onclick}>{title(own)}</button> }
    };
    let offer_button = |(index, offer): (usize, &Offer)| {
        let (text, colour) = match (verb, &offer.answer.other) {
            (Verb::Color, Some(register)) => (register.clone(), Some(format!("register c{}", index % 10))),
            (_, Some(other)) => (format!("{} with {other}", offer.label), None),
            (_, None) => (offer.label.clone(), None),
        };
        let own = offer.clone();
        html! {
            <button
                class={classes!(colour, (index == 0).then_some("first-stop"))} aria-label={phrase(offer)}
                aria-disabled={is_stale.to_string()} onclick={play.reform(move |_| own.clone())}
            >
                {text}
            </button>
        }
    };
    let offers = question.offers.iter().filter(|offer| offer.answer.verb == verb);
    html! {
        <>
            <div class="work">
                <p aria-live="polite">{&question.prompt}</p>
                <div class="tools" role="group" aria-label="What to do">{for verbs.iter().map(verb_button)}</div>
                <div class="offers" role="group" aria-label={title(verb)}>{for offers.enumerate().map(offer_button)}</div>
            </div>
            <footer>
                {reply.html()}
                <div class="tools"><button class="quiet" onclick={hint}>{"Hint"}</button>{tools.clone()}</div>
            </footer>
        </>
    }
}
