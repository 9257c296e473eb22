//! The Options panel: presets and every setting that bears on the chosen allocator.

use regscope_core::settings::{Choice, OPTIONS, OptionInfo, PRESETS, Preset};
use regscope_core::{Config, Settings};
use yew::prelude::*;

use super::StoreProps;
use super::widgets::Select;
use crate::state::Store;

#[component]
pub fn Options(StoreProps { store }: &StoreProps) -> Html {
    let allocator = store.config.options.allocator;
    let current = store.config.options.spelled_out();
    let row = |option: &'static OptionInfo| {
        let choices: Vec<_> = option.choices.iter().map(|word| (*word, word.to_string())).collect();
        let id = format!("option-{}", option.key);
        let value = current.get(option.key).unwrap_or_default().to_owned();
        html! {
            <div class="option" key={option.key}>
                <label for={id.clone()}>{option.key}</label>
                <Select {id} {choices} {value} onchange={store.setter(option.key)} />
                <span>{option.help}</span>
            </div>
        }
    };
    let own = OPTIONS.iter().filter(|option| option.allocators.contains(&allocator.word()));
    // The allocator has its control in the main row.
    let shared = OPTIONS.iter().filter(|option| option.allocators.is_empty() && option.key != "allocator");
    let (title, about) = allocator.description();
    let rules = &store.config.target.rules;
    html! {
        <>
            <h2>{title}</h2>
            <p>{about}</p>
            <div>{for own.map(row)}</div>
            <h2>{"Every allocator"}</h2>
            <div>{for shared.map(row)}</div>
            <h2>{"Presets"}</h2>
            {for PRESETS.iter().map(|preset| preset_row(store, preset, &current))}
            if !rules.is_empty() {
                <h2>{"What each hazard rule prevents"}</h2>
                for rule in rules {
                    <p><strong>{&rule.title}</strong>{" "}{&rule.prevents}</p>
                }
            }
            <button class="quiet" onclick={store.configurer(|settings, _| settings.0.clear())}>
                {"Reset all settings"}
            </button>
        </>
    }
}

fn preset_row(store: &Store, preset: &Preset, current: &Settings) -> Html {
    // Spelled out, since the `preset` key would yield to the source's `#!` line.
    let language = store.config.options.language.word();
    let named = Settings::default().with("preset", preset.name).with("language", language);
    let mut chosen = Config::resolve("", &named).expect("presets are valid").options.spelled_out();
    let active = chosen == *current;
    chosen.0.remove("language");
    let onclick = store.configurer(move |settings, _| settings.0.extend(chosen.0.clone()));
    html! {
        <div class="option preset">
            <button class="quiet" aria-pressed={active.to_string()} {onclick}>{preset.name}</button>
            <span>{preset.help}</span>
        </div>
    }
}
