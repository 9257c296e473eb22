//! A reduction under way. Its worker ends when the bar goes.

use regscope_ir::reduction::{Case, Progress, Property};
use regscope_view::job::{Answer, Task};
use web_sys::HtmlElement;
use yew::prelude::*;

use crate::prose::prose;
use crate::state::{Action, Store, Work};
use crate::worker::use_worker;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub store: Store,
    pub property: Property,
    pub open: Callback<Work>,
    pub close: Callback<()>,
}

#[component]
pub fn ReduceBar(Props { store, property, open, close }: &Props) -> Html {
    let work = use_memo((), |()| store.work.clone());
    let slice = use_state_eq(|| 0);
    let best = use_state(|| None::<(Progress, Case)>);
    // The focus is not left on a button of the menu, which has closed.
    let cancel = use_node_ref();
    use_effect_with(cancel.clone(), |cancel| _ = cancel.cast::<HtmlElement>().map(|button| button.focus()));

    let finish = Callback::from({
        let (name, open, close, dispatcher) =
            (work.name.clone(), open.clone(), close.clone(), store.dispatcher());
        move |(case, notice): (Option<Case>, String)| {
            close.emit(());
            if let Some(Case { source, allocated }) = case {
                let name = format!("{}, reduced", name.trim_end_matches(", reduced"));
                open.emit(Work {
                    allocated: allocated.map(Into::into),
                    own: true,
                    author: crate::state::Author::User,
                    ..Work::new(&name, &source)
                });
            }
            dispatcher.dispatch(Action::Notice(Some(notice.replace('`', ""))));
        }
    });
    let deliver = finish.reform(|(progress, case): (Progress, Case)| {
        (Some(case), format!("{progress} Your browser's Back button returns to the original."))
    });
    use_worker(work.job(Task::Reduce { property: *property, slice: *slice }), {
        let (best, deliver) = (best.clone(), deliver.clone());
        move |_, answer| match answer {
            Answer::Reduced(progress, case) if progress.is_done => deliver.emit((progress, case)),
            Answer::Reduced(progress, case) => {
                best.set(Some((progress, case)));
                slice.set(*slice + 1);
            }
            Answer::Refused(problem) => {
                let case = best.as_ref().map(|(_, case)| case.clone());
                finish.emit((case, format!("Reducing stopped: {}.", problem.message)));
            }
            _ => unreachable!("the task was to reduce"),
        }
    });

    html! {
        <div class="reducing" role="group" aria-label="Reducing" data-then="[popovertarget=reduce]">
            if let Some((progress, case)) = (*best).clone() {
                <progress
                    aria-label="Lines removed" max={progress.lines_at_first.to_string()}
                    value={progress.lines_at_first.saturating_sub(progress.lines).to_string()}
                />
                <span>
                    {prose(&format!("Reducing while {}: ", progress.keeping))}
                    <strong>{progress.lines}</strong>
                    {format!(" of {} lines left, {}", progress.lines_at_first, progress.pass)}
                </span>
                <button class="action" onclick={deliver.reform(move |_| (progress.clone(), case.clone()))}>
                    {"Stop and open"}
                </button>
            } else {
                <progress aria-label="Lines removed" />
                <span>{"Reducing…"}</span>
            }
            <button class="action" ref={cancel} onclick={close.reform(|_| ())}>{"Cancel"}</button>
        </div>
    }
}
