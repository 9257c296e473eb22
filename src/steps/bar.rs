//! The step bar: the choice of walk, the controls, and the step's sentence.

use gloo::timers::callback::Timeout;
use regscope_core::steps::{Moment, Walk};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::keys::Go;
use super::{StepTask, Stepping};
use crate::chrome::Switch;
use crate::hooks::use_listener;
use crate::icon::Icon;
use crate::prose::prose;
use crate::state::{Action, Store};
use crate::worker::{Task, use_worker};

/// While playing, a step stays for this long, and longer for each character of its sentence.
const PAUSE_MS: u32 = 600;
const CHARACTER_MS: u32 = 15;

/// Opens the stepper, or closes it.
pub fn steps_button(store: &Store) -> Html {
    let allocator = store.config.options.allocator;
    let onclick = store.view_setter(move |view, _| match view.steps {
        Some(_) => view.steps = None,
        None if view.live_table => view.start_walk(Walk::Liveness, allocator),
        None => view.start_walk(Walk::Allocation, allocator),
    });
    html! {
        if store.pin().is_none() {
            <button class="action steps-button" aria-pressed={store.work.view.steps.is_some().to_string()} {onclick}>
                {Icon::Forward.html()}{"Steps"}
            </button>
        }
    }
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub store: Store,
    pub task: StepTask,
}

/// Has the moments made. Its worker lives only while the stepper is open.
#[component]
fn Fetcher(Props { store, task }: &Props) -> Html {
    let dispatcher = store.dispatcher();
    use_worker(store.job_on_report(Task::Step(*task)), move |_, answer| {
        dispatcher.dispatch(Action::Stepped(answer))
    });
    html! {}
}

#[component]
pub fn StepBar(Props { store, task }: &Props) -> Html {
    let (moment, task) = (store.moment(), *task);
    let (step, last) = moment.as_ref().map_or((0, 0), |moment| (task.step.min(moment.last), moment.last));
    let playing = use_state_eq(|| false);
    // From the view as it is by then, so that quick presses all count.
    let move_on = store.view_setter(move |view, go: Go| {
        let step = go.from(view.steps.map_or(task.step, |stepping| stepping.step), last);
        view.steps = Some(Stepping { walk: task.walk, step });
    });
    let go = {
        let (playing, move_on) = (playing.clone(), move_on.clone());
        Callback::from(move |go: Go| {
            playing.set(go == Go::PlayOrPause && !*playing);
            move_on.emit(go);
        })
    };
    use_effect_with((*playing, moment.clone(), step == last), {
        let playing = playing.setter();
        move |(is_playing, moment, is_at_end)| {
            if *is_at_end {
                playing.set(false);
            }
            let timer = moment.as_ref().filter(|_| *is_playing).map(|moment| {
                let pause = PAUSE_MS + CHARACTER_MS * moment.sentence.len() as u32;
                Timeout::new(pause, move || move_on.emit(Go::Forward))
            });
            move || drop(timer)
        }
    });
    use_listener(gloo::utils::document().into(), "keydown", {
        let go = go.clone();
        move |event: KeyboardEvent| {
            if let Some(key) = Go::of_key(&event) {
                event.prevent_default();
                go.emit(key);
            }
        }
    });

    // Yew sets a field's value before its `max`, which would cut the value down to the old one.
    let scrubber = use_node_ref();
    use_effect({
        let scrubber = scrubber.clone();
        move || scrubber.cast::<HtmlInputElement>().expect("the node is mounted").set_value(&step.to_string())
    });

    // Not `disabled`, which would drop the keyboard's focus at either end.
    let button = |icon: Icon, label: &'static str, keys: &str, to: Go, is_idle: bool| {
        html! {
            <button
                class="icon-button" aria-label={label} title={format!("{label} ({keys})")}
                aria-disabled={is_idle.to_string()} onclick={go.reform(move |_| to)}
            >
                {icon.html()}
            </button>
        }
    };
    let (play_icon, play_label) = if *playing { (Icon::Pause, "Pause") } else { (Icon::Play, "Play") };
    let oninput = go.reform(|event: InputEvent| {
        Go::To(event.target_unchecked_into::<HtmlInputElement>().value_as_number() as usize)
    });
    let allocator = store.config.options.allocator;
    let onchange = store.view_setter(move |view, walk: usize| view.start_walk(Walk::ALL[walk], allocator));
    let is_busy = store.stepper.refusal.is_none()
        && moment.as_ref().is_none_or(|moment| (moment.walk, moment.step) != (task.walk, step));
    html! {
        <section class={classes!("pane", "stepper", store.error.is_some().then_some("outdated"))} aria-label="Steps" aria-busy={is_busy.to_string()}>
            if store.has_own_report() {
                <Fetcher key={store.opened} store={store.clone()} {task} />
            }
            <div class="step-controls">
                if task.pin.is_none() {
                    if !store.report.is_graph() || task.walk != Walk::Allocation {
                        <Switch labels={vec!["Liveness", "Allocator", "Hazards"]} chosen={task.walk as usize} {onchange} />
                    }
                }
                <span class="step-buttons">
                    {button(Icon::First, "First step", "Home", Go::First, step == 0)}
                    {button(Icon::Back, "Step back", "Left", Go::Back, step == 0)}
                    {button(play_icon, play_label, "Space", Go::PlayOrPause, last == 0)}
                    {button(Icon::Forward, "Step forward", "Right", Go::Forward, step == last)}
                    {button(Icon::Last, "Last step", "End", Go::Last, step == last)}
                </span>
                <input
                    type="range" class="scrubber" aria-label="Step" list="chapters" min="0"
                    max={last.to_string()} ref={scrubber} {oninput}
                    aria-valuetext={format!("{} of {}", step + 1, last + 1)}
                />
                {moment.as_deref().map(place)}
                if task.pin.is_none() {
                    {Icon::Cross.button("Close the steps", store.view_setter(|view, _| view.steps = None))}
                }
            </div>
            <p class="step-sentence" aria-live="polite" tabindex="0">
                if let Some(refusal) = &store.stepper.refusal {
                    {prose(&format!("Refused: {refusal}"))}
                }
                {moment.as_ref().map(|moment| prose(&moment.sentence))}
            </p>
        </section>
    }
}

/// Where the step is, with a tick on the slider for each chapter.
fn place(moment: &Moment) -> Html {
    html! {
        <span class="step-count">
            <strong>{moment.chapter()}</strong>{format!(" {}/{}", moment.step + 1, moment.last + 1)}
            <datalist id="chapters">
                for chapter in &moment.chapters {
                    <option value={chapter.first.to_string()} />
                }
            </datalist>
        </span>
    }
}
