//! Has a worker make a new exercise, and opens it.

use regscope_view::exercise::Recipe;
use regscope_view::job::{Answer, Task};
use regscope_view::link::Link;
use yew::prelude::*;

use crate::state::{Action, Store, Work};
use crate::worker::use_worker;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub store: Store,
    pub recipe: Recipe,
    pub open: Callback<Work>,
}

#[component]
pub fn FreshExercise(Props { store, recipe, open }: &Props) -> Html {
    let (dispatcher, open) = (store.dispatcher(), open.clone());
    let task = Task::Exercise(*recipe);
    use_worker(Work::default().job(task.clone()), move |job, answer| {
        if job.task != task {
            return;
        }
        dispatcher.dispatch(Action::Order(None));
        match answer {
            Answer::Exercise(link) => {
                open.emit(Work::of_exercise(Link::decode(&link).expect("the worker made it")))
            }
            Answer::Refused(problem) => {
                dispatcher.dispatch(Action::Notice(Some(format!("No exercise was made: {problem}."))));
            }
            _ => unreachable!("the task was to make an exercise"),
        }
    });
    html! { <p class="caption downloading" role="status">{"Making the exercise…"}</p> }
}
