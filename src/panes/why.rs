//! The Why pane: explains what is under the pointer, or else the selection, or else the result.

use regscope_view::job::{Answer, Task};
use regscope_view::report::{Gain, Phrase, Subject};
use yew::prelude::*;

use crate::focus::{tag, use_focus};
use crate::hooks::use_is_still;
use crate::icon::Icon;
use crate::prose::prose;
use crate::state::Store;
use crate::worker::use_answer;

const MOST_ROWS_UNASKED: usize = 20_000;

/// A button that selects `subject`.
pub fn chip(label: &str, subject: Subject) -> Html {
    html! { <button class="chip" data-subject={tag(subject)}>{label}</button> }
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub store: Store,
}

#[component]
pub fn Why(Props { store }: &Props) -> Html {
    let focus = use_focus();
    let hovered = focus.hovered().map(|lit| lit.subject);
    let subject = hovered.or(focus.selection());
    // Part-way through a walk there is no result to explain, so it recalls the steps before.
    let recalls = subject.is_none() && store.is_mid_walk();
    let is_allocators = store.work.judged_code().is_none();
    let can_force = is_allocators
        && store.pin().is_none()
        && focus.moment.as_ref().is_none_or(|moment| !moment.is_rewritten);
    let earlier = focus.moment.iter().flat_map(|moment| moment.earlier.iter().rev());
    let explanation = use_memo((focus.report.clone(), subject), |(report, subject)| report.why(*subject));
    let phrase = |phrase: &Phrase| match phrase {
        Phrase::Text(text) => prose(text),
        Phrase::Strong(text) => html! { <strong>{text}</strong> },
        Phrase::Mention(label, subject) => chip(label, *subject),
    };
    // Only for a selection: the search compiles several times, and a hover passes quickly.
    let spilled_file = explanation.spilled_file.filter(|_| {
        is_allocators && subject == focus.selection() && store.error.is_none() && !store.is_mid_walk()
    });
    html! {
        <section class={classes!("pane", "why", store.error.is_some().then_some("outdated"))} aria-label="Why">
            <h2>{if recalls { "Before" } else { "Why" }}</h2>
            <div
                class="sentences" tabindex="0"
                aria-live={if hovered.is_some() || recalls { "off" } else { "polite" }}
            >
                if recalls {
                    for sentence in earlier {
                        <p class="earlier">{prose(sentence)}</p>
                    }
                } else {
                    for paragraph in &explanation.paragraphs {
                        <p>{for paragraph.iter().map(phrase)}</p>
                    }
                }
                if let Some(Subject::Value(value)) = subject.filter(|_| subject == focus.selection() && can_force) {
                    <super::force::Force store={store.clone()} {value} />
                }
                if let Some(file) = spilled_file {
                    <AvoidSpills  store={store.clone()} {file} />
                }
                if is_allocators && subject.is_none() && store.error.is_none() && !store.is_mid_walk() {
                    {for store.report.gain.iter().map(|gain| gain_waves(store, gain))}
                }
            </div>
            if focus.selected.is_some() {
                {Icon::Cross.button("Clear the selection", focus.select.reform(|_| None))}
            }
        </section>
    }
}

fn gain_waves(store: &Store, gain: &Gain) -> Html {
    // The report may still be of the target before.
    let key = store.config.target.budget_key(gain.file.min(store.config.target.files.len() - 1));
    html! {
        <button class="action" onclick={store.on_click_set(&key, gain.budget)}>
            {format!("With {} more waves fit", store.report.count_registers(gain.file, gain.budget))}
            {Icon::Right.html()}
        </button>
    }
}

#[derive(PartialEq, Properties)]
struct AvoidSpillsProps {
    store: Store,
    file: usize,
}

/// The search compiles several times, so it waits for a pause, and in a huge program until it is asked for.
#[component]
fn AvoidSpills(AvoidSpillsProps { store, file }: &AvoidSpillsProps) -> Html {
    let result = &store.report.fingerprint;
    let (is_still, asked_of) = (use_is_still(result), use_state(String::new));
    let (is_asked, result) = (*asked_of == *result, result.clone());
    html! {
        if store.report.rows.len() > MOST_ROWS_UNASKED && !is_asked {
            <button class="action" onclick={move |_| asked_of.set(result.clone())}>
                {"Find a budget at which nothing spills"}
            </button>
        } else if is_still {
            <Budget store={store.clone()} file={*file} {is_asked} />
        }
    }
}

#[derive(PartialEq, Properties)]
struct BudgetProps {
    store: Store,
    file: usize,
    is_asked: bool,
}

/// Offers a budget that was tried and did not spill.
#[component]
fn Budget(BudgetProps { store, file, is_asked }: &BudgetProps) -> Html {
    let (answer, busy) = use_answer(store.job_on_report(Task::AvoidSpills { file: *file }));
    let busy = busy || !store.settled;
    let (Some(Answer::Budget(Some(budget))), false) = (answer.as_deref(), busy) else {
        let news = if busy { "Trying larger budgets…" } else { "No budget without spills was found." };
        return html! { if *is_asked { <p>{news}</p> } };
    };
    let target = &store.config.target;
    html! {
        <button class="action" onclick={store.on_click_set(&target.budget_key(*file), budget)}>
            {format!("With {} nothing spills", store.report.count_registers(*file, *budget as usize))}
            {Icon::Right.html()}
        </button>
    }
}
