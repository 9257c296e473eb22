//! The Debug view of the Allocated pane: the final code, stepped in the simulator.

mod listing;
mod machine;

use regscope_view::debug::{Divergence, Position, Snapshot};
use regscope_view::job::{Answer, Task};
use yew::prelude::*;

use crate::code::unanswered;
use crate::icon::Icon;
use crate::prose::prose;
use crate::state::{Store, StoreProps};
use crate::steps::{Go, Transport};
use crate::worker::use_answer;
use listing::Listing;

const PAUSE_MS: u32 = 500;

fn setter<T: 'static>(store: &Store, set: impl Fn(&mut Position, T) + Clone + 'static) -> Callback<T> {
    store.view_setter(move |view, input| set(view.debug.get_or_insert_default(), input))
}

#[component]
pub fn Debugger(StoreProps { store }: &StoreProps) -> Html {
    let position = store.work.view.debug.clone().unwrap_or_default();
    let (answer, busy) = use_answer(store.job_on_report(Task::Debug(position.clone())));
    let Some(Answer::Snapshot(snapshot)) = answer.as_deref() else { return unanswered(answer.as_deref()) };
    let (step, last) = (position.step.min(snapshot.last), snapshot.last);
    let onmove = setter(store, move |position, go: Go| position.step = go.from(position.step, last));
    html! {
        <div class="debugger" aria-busy={(busy || !store.settled).to_string()}>
            <div class="step-controls">
                <Transport {step} {last} pause={(snapshot.step, PAUSE_MS)} onmove={onmove.clone()} />
                <span class="step-count">{format!("{step}/{last} run")}</span>
            </div>
            <div class="debug-story">
                <p aria-live="polite">{story(snapshot)}</p>
                {snapshot.divergence.map(|divergence| first_difference(store, divergence))}
            </div>
            <div class="debug-body">
                <Listing answer={answer.clone()} {onmove} />
                <div class="machine" tabindex="0" role="group" aria-label="The machine">
                    {machine::machine(store, &position, snapshot)}
                </div>
            </div>
        </div>
    }
}

/// At the first difference it is told in place of the step. That there is none is told at both ends.
fn story(snapshot: &Snapshot) -> Html {
    match snapshot.divergence {
        Some(at) if at.step == snapshot.step => html! {
            <span class="differs">{Icon::Warning.html()}{" "}{prose(&snapshot.finding)}</span>
        },
        None if [0, snapshot.last].contains(&snapshot.step) => {
            html! { {format!("{} {}", snapshot.sentence, snapshot.finding)} }
        }
        _ => html! { {&snapshot.sentence} },
    }
}

fn first_difference(store: &Store, at: Divergence) -> Html {
    let onclick = setter(store, move |position, _| (position.step, position.lane) = (at.step, at.lane));
    html! { <button class="quiet" {onclick}>{"First difference"}</button> }
}
