//! The properties that a program can be reduced with.

use regscope_ir::choice::Choice;
use regscope_ir::reduction::{Measure, Property};
use regscope_ir::settings::Allocator;
use yew::prelude::*;

use crate::state::Store;
use crate::widgets::{Field, Select, on_number};

#[derive(PartialEq, Properties)]
pub struct Props {
    pub store: Store,
    pub start: Callback<Property>,
}

fn select<T: Choice>(id: &'static str, label: &'static str, chosen: &UseStateHandle<T>) -> Html {
    let choices: Vec<_> = T::WORDS.iter().map(|word| (word.to_string(), word.to_string())).collect();
    let (value, setter) = (**chosen, chosen.setter());
    let onchange = move |word: String| setter.set(T::read(&word).unwrap_or(value));
    html! { <><label for={id}>{label}</label><Select {id} {choices} value={value.word()} {onchange} /></> }
}

#[component]
pub fn ReduceMenu(Props { store, start }: &Props) -> Html {
    let own = store.config.options.allocator;
    let registers =
        use_state(|| store.report.files.first().map_or(0, |file| file.used.saturating_sub(1) as u32));
    let rival = use_state(|| if own == Allocator::Ssa { Allocator::Color } else { Allocator::Ssa });
    let measure = use_state(|| Measure::Spills);
    let setter = registers.setter();
    let oninput = on_number(Callback::from(move |number: String| setter.set(number.parse().unwrap_or(0))));
    let row = |property: Property, name: &'static str, words: Html| {
        html! {
            <li>
                <span>{words}</span>
                <button
                    class="go" aria-label={format!("Reduce while {name}")} popovertarget="reduce"
                    popovertargetaction="hide" onclick={start.reform(move |_| property)}
                >
                    {"Reduce"}
                </button>
            </li>
        }
    };
    html! {
        <>
            <h2>{"Shrink the program while…"}</h2>
            <ul class="properties">
                {row(Property::Wrong, "it is wrong", html! {{"the verdict is wrong, with the same fault"}})}
                {row(Property::Spills, "it spills", html! {{"it spills"}})}
                {row(Property::MoreRegistersThan(*registers), "it uses more registers", html! {
                    <label>
                        {"it uses more than "}<Field is_number=true value={registers.to_string()} {oninput} />{" registers"}
                    </label>
                })}
                {row(Property::WorseThan(*rival, *measure), "it is worse", html! {
                    <>
                        {format!("{} ", own.word())}{select("reduce-measure", "has more ", &measure)}
                        {select("reduce-rival", " than ", &rival)}
                    </>
                })}
            </ul>
            <p>{"The result opens as a new draft, and Back returns to this one."}</p>
        </>
    }
}
