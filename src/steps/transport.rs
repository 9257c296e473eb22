//! The buttons, slider and keys that move through numbered steps, in the stepper and the debugger.

use gloo::timers::callback::Timeout;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::Go;
use crate::hooks::use_listener;
use crate::icon::Icon;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub step: usize,
    pub last: usize,
    /// The step that shows, and for how many milliseconds it stays while playing.
    pub pause: Option<(usize, u32)>,
    pub onmove: Callback<Go>,
}

#[component]
pub fn Transport(props: &Props) -> Html {
    let (step, last, move_on) = (props.step, props.last, props.onmove.clone());
    let playing = use_state_eq(|| false);
    let go = {
        let (playing, move_on) = (playing.clone(), move_on.clone());
        Callback::from(move |go: Go| {
            playing.set(go == Go::PlayOrPause && !*playing);
            move_on.emit(go);
        })
    };
    use_effect_with((*playing, props.pause, step == last), {
        let playing = playing.setter();
        move |(is_playing, pause, is_at_end)| {
            if *is_at_end {
                playing.set(false);
            }
            let timer = pause
                .filter(|_| *is_playing)
                .map(|(_, pause)| Timeout::new(pause, move || move_on.emit(Go::Forward)));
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
    html! {
        <>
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
        </>
    }
}
