//! What the user forces on the selected value: its register, and its turn to be spilled or taken.

use regscope_ir::Reg;
use regscope_ir::settings::Words;
use yew::prelude::*;

use crate::state::Store;
use crate::widgets::Select;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub store: Store,
    pub value: usize,
}

fn joined(words: impl Iterator<Item = String>) -> String {
    Some(words.collect::<Vec<_>>().join(",")).filter(|list| !list.is_empty()).unwrap_or("none".to_owned())
}

#[component]
pub fn Force(Props { store, value }: &Props) -> Html {
    let (options, target) = (&store.config.options, &store.config.target);
    let value = &store.shown_report().values[*value];
    let Some(file) =
        store.report.files.get(value.file).filter(|_| options.applies().force_color && !value.precolored)
    else {
        return html! {};
    };
    let name = &value.name;
    let toggle = |key: &'static str, applies: bool, words: &Words, label: String| {
        let is_on = words.0.contains(name);
        let others = words.0.iter().filter(|word| *word != name).cloned();
        let onclick = store.on_click_set(key, joined(others.chain((!is_on).then(|| name.clone()))));
        applies.then(
            || html! { <button class="quiet" aria-pressed={is_on.to_string()} {onclick}>{label}</button> },
        )
    };
    let turn =
        options.force_order.0.iter().position(|word| word == name).unwrap_or(options.force_order.0.len());

    let prefix = format!("{name}:");
    let (own, others): (Vec<String>, Vec<String>) =
        options.force_color.0.iter().cloned().partition(|word| word.starts_with(&prefix));
    let forced = own.into_iter().next().unwrap_or_default();
    let registers = target.file_range(value.file.min(target.files.len() - 1)).take(file.budget).enumerate();
    let choice = |(number, reg): (usize, u16)| {
        let mentioned =
            store.report.registers.iter().find(|known| (known.file, known.number) == (value.file, number));
        let register = mentioned.map_or_else(|| target.register_name(Reg(reg)), |known| known.name.clone());
        (format!("{prefix}{register}"), register)
    };
    let choices: Vec<_> =
        [(String::new(), "any".to_owned())].into_iter().chain(registers.map(choice)).collect();
    let onchange = store.setter("force-color").reform(move |word: String| {
        joined(others.iter().cloned().chain(Some(word).filter(|word| !word.is_empty())))
    });
    html! {
        <p class="force">
            <label for="force-color">{format!("Give {name}")}</label>
            <Select id="force-color" {choices} value={forced} {onchange} />
            {for toggle("force-spill", options.applies().force_spill, &options.force_spill, format!("Spill {name} first"))}
            {for toggle("force-order", options.applies().force_order, &options.force_order, format!("Make it no. {} in the order", turn + 1))}
        </p>
    }
}
