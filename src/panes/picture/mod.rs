//! The Picture view: a fragment shader as it was read, beside what its final code draws.

mod canvas;
mod painting;
mod run;

use regscope_ir::error::counted;
use regscope_view::job::{Answer, Task};
use regscope_view::picture::{Input, SIZES, STEPS};
use yew::prelude::*;

use super::Props;
use crate::crash::report_button;
use crate::events::text_of;
use crate::icon::Icon;
use crate::prose::prose;
use crate::state::Store;
use crate::widgets::Select;
use crate::worker::use_answer;
use canvas::{Canvas, Image};
use painting::{Painting, use_painting};

#[component]
pub fn Picture(Props { store }: &Props) -> Html {
    let setup = &store.work.view.setup;
    let size = setup.size();
    let picked = store.work.view.pixel.filter(|pixel| pixel.iter().all(|&at| at < size));
    let (painting, painters) = use_painting(store);
    let (answer, busy) =
        use_answer(store.job_on_report(Task::Inspect { setup: setup.clone(), pixel: picked }));
    let (inputs, run) = match answer.as_deref() {
        Some(Answer::Inspection(inputs, run)) => (&inputs[..], run.as_ref()),
        _ => (&[][..], None),
    };
    let onpick = store.view_setter(|view, pixel| view.pixel = Some(pixel));
    let canvas =
        |image| html! { <Canvas {image} painting={painting.clone()} {picked} onpick={onpick.clone()} /> };
    let choices: Vec<_> = SIZES.iter().map(|size| (size.to_string(), format!("{size} × {size}"))).collect();
    let onchange = store.view_setter(|view, size: String| {
        (view.setup.size, view.pixel) = (size.parse().unwrap_or_default(), None);
    });
    // Nothing is drawn during an error. The last picture stays, but says nothing of code that cannot be read.
    let error = store.error.as_ref().filter(|error| error.in_allocated || !painting.is_done());
    let refusal = error.map(ToString::to_string).or(painting.refusal.clone());
    let is_busy = busy || !store.settled || refusal.is_none() && !painting.is_done();
    html! {
        <div class="scroller picture" aria-busy={is_busy.to_string()}>
            {painters}
            <div class="images">
                {for [Image::AsRead, Image::Final, Image::Differences].map(canvas)}
                <div class="summary">
                    {summary(&painting, refusal)}
                    <label for="picture-size">{"Size"}</label>
                    <Select id="picture-size" {choices} value={size.to_string()} {onchange} />
                    if picked.is_none() {
                        <p>{"Click a pixel to see its run."}</p>
                    }
                </div>
            </div>
            {picked.zip(run).map(|(pixel, run)| run::pixel_run(store, pixel, run))}
            if !inputs.is_empty() {
                <h3>{"Inputs and uniforms"}</h3>
                <div class="givens">{for inputs.iter().map(|input| field(store, input))}</div>
                <p>{prose("An input takes a number, or a range across the picture such as `-1..1 in x`.")}</p>
            }
        </div>
    }
}

fn summary(painting: &Painting, refusal: Option<String>) -> Html {
    let differing = painting.pixels().filter(|pixel| pixel.differs).count();
    let unfinished = painting.pixels().filter(|pixel| pixel.unfinished).count();
    let drawn = painting.pixels().count();
    let (class, icon, text) = match refusal {
        Some(refusal) => ("differs", Some(Icon::Warning), format!("Not drawn: {refusal}")),
        None if differing > 0 => {
            ("differs", Some(Icon::Cross), format!("{differing} of {drawn} pixels differ"))
        }
        None if !painting.is_done() => ("", None, "Drawing…".to_owned()),
        None if drawn == unfinished => ("", Some(Icon::Warning), "No pixel finished".to_owned()),
        None => ("agrees", Some(Icon::Check), format!("All {} pixels agree", drawn - unfinished)),
    };
    html! {
        <>
            <p class={classes!("outcome", class)}>{icon.map(Icon::html)}{" "}{prose(&text)}{report_button(&text)}</p>
            if unfinished > 0 {
                <p>{format!("{} did not finish in {STEPS} steps.", counted(unfinished, "pixel"))}</p>
            }
        </>
    }
}

fn field(store: &Store, input: &Input) -> Html {
    let name = input.name.clone();
    let value = store.work.view.setup.values.get(&name).unwrap_or(&input.default).clone();
    let set = store.view_setter(move |view, text: String| _ = view.setup.values.insert(name.clone(), text));
    let oninput = set.reform(text_of);
    let name = input.name.clone();
    let reset = store.view_setter(move |view, _| _ = view.setup.values.remove(&name));
    let id = format!("input-{}", input.name);
    html! {
        <div class="field" key={id.clone()}>
            <label for={id.clone()} title={if input.is_uniform { "A uniform" } else { "An input" }}>{&input.name}</label>
            <input {id} type="text" spellcheck="false" value={value.clone()} {oninput} />
            if value != input.default {
                {Icon::Cross.button(format!("Reset {}", input.name), reset)}
            }
        </div>
    }
}
