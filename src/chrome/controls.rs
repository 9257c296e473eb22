//! The row of controls. Each is made from the core's tables or the target's description.

use regscope_ir::choice::Choice;
use regscope_ir::settings::{Allocator, Language, Settings};
use regscope_ir::targets::{BUILT_IN, Rule, Target};
use yew::prelude::*;

use super::options::Options;
use super::target_editor::TargetEditor;
use crate::events::text_of;
use crate::icon::Icon;
use crate::lazy::lazy;
use crate::state::{Store, StoreProps};
use crate::widgets::{Field, Popover, Select, menu_button, on_number};

#[component]
pub fn Controls(StoreProps { store }: &StoreProps) -> Html {
    let config = &store.config;
    let (allocator, is_graph) = (config.options.allocator, config.options.language == Language::Graph);
    let allocators = Allocator::VALUES
        .iter()
        .filter(|one| !is_graph || one.colors_graphs() || **one == allocator)
        .map(|one| (one.word().to_owned(), one.description().0.to_owned()));
    // A graph is coloured with the main file.
    let files = if is_graph { 1 } else { config.target.files.len() };
    html! {
        <div class="controls">
            <div class="control">
                <label for="target">{"Target"}</label>
                <TargetChoice store={store.clone()} />
                <button
                    class="icon-button" popovertarget="target-editor" aria-label="Edit the target"
                    title="Edit the target"
                >
                    {Icon::Edit.html()}
                </button>
                <Popover id="target-editor" label="Edit the target" class="sheet wide">
                    {lazy!(menus, |store: Store| <TargetEditor {store} />)}
                </Popover>
            </div>
            <div class="control">
                <label for="allocator">{"Allocator"}</label>
                <Select
                    id="allocator" choices={allocators.collect::<Vec<_>>()} value={allocator.word()}
                    title={allocator.description().1} onchange={store.setter("allocator")}
                />
            </div>
            {for (0..files).map(|file| budget(store, file))}
            if !config.rules.is_empty() && !is_graph {
                <div class="control rules" role="group" aria-label="Hazard rules">
                    <span>{"Hazard rules"}</span>
                    {for (0..config.rules.len()).map(|rule| rule_switch(store, rule))}
                </div>
            }
            {idle_note(store)}
            <div class="control more">
                {menu_button("options", "Options")}
                <Popover id="options" label="Options" class="sheet">
                    {lazy!(menus, |store: Store| <Options {store} />)}
                </Popover>
            </div>
        </div>
    }
}

/// Says which controls have no hold on the code that is shown.
fn idle_note(store: &Store) -> Html {
    let as_written = store.report.as_written && store.work.view.steps.is_none();
    let code = match store.work.judged_code() {
        Some(_) => store.work.code_title().to_lowercase(),
        None if as_written => "code that is judged as written".to_owned(),
        None => return html! {},
    };
    // The rules still insert the waits of an assignment.
    let has_idle_rules = as_written && !store.config.rules.is_empty() && !store.report.is_graph();
    let idle = if has_idle_rules { "The allocator and the rules do" } else { "The allocator does" };
    html! { <p class="control idle-note">{format!("{idle} not change {code}.")}</p> }
}

/// Sets the target, and lets go of the settings that named the old one's parts.
fn set_target(settings: &mut Settings, target: String) {
    settings.0.retain(|key, _| !key.starts_with("regs.") && key != "simd");
    settings.set("hazards", "all");
    settings.set("target", target);
}

/// The built-in targets, and then the user's own, which go by their places in the list.
#[component]
fn TargetChoice(StoreProps { store }: &StoreProps) -> Html {
    let (config, work) = (&store.config, &store.work);
    let edited: Vec<String> = work.edited_targets().map(str::to_owned).collect();
    let names = use_memo(edited.clone(), |edited| edited_names(edited));
    let mut choices: Vec<_> = BUILT_IN.iter().map(|(name, _)| (name.to_string(), name.to_string())).collect();
    choices.extend(names.iter().enumerate().map(|(place, name)| (place.to_string(), name.clone())));
    let chosen = match work.edited_target() {
        Some(_) => "0".to_owned(),
        None => work.settings.get("target").unwrap_or(&config.target_setting).to_lowercase(),
    };
    let onchange = store.configurer(move |settings, choice: String| {
        let own = choice.parse().ok().and_then(|place: usize| edited.get(place).cloned());
        set_target(settings, own.unwrap_or(choice));
    });
    html! { <Select id="target" {choices} value={chosen} title={config.target.description.clone()} {onchange} /> }
}

/// "adreno (edited)", "adreno (edited) 2"
fn edited_names(targets: &[String]) -> Vec<String> {
    let name = |json: &String| Target::from_json(json).map_or("unfinished".to_owned(), |target| target.name);
    let names: Vec<String> = targets.iter().map(name).collect();
    let label = |(place, name): (usize, &String)| {
        let earlier = names[..place].iter().filter(|&other| other == name).count();
        if earlier == 0 { format!("{name} (edited)") } else { format!("{name} (edited) {}", earlier + 1) }
    };
    names.iter().enumerate().map(label).collect()
}

fn budget(store: &Store, file: usize) -> Html {
    let target = &store.config.target;
    let (described, key) = (&target.files[file], target.budget_key(file));
    let (value, capacity) = (store.budget(file), described.capacity());
    if capacity == 1 && value == 1 {
        return html! {};
    }
    // The slider spends its length where budgets matter; the field takes any number.
    let peak = store.report.files.get(file).map_or(0, |file| file.peak as u32);
    let reach = (2 * peak).max(16).min(capacity);
    let set = store.setter(&key);
    // What was typed shows, even if it is refused.
    let typed = store.work.settings.get(&key).map_or(value.to_string(), str::to_owned);
    html! {
        <div class="control budget" key={key.clone()}>
            <label for={key.clone()}>{&described.title}</label>
            <input
                type="range" min="1" max={reach.to_string()} value={value.to_string()}
                aria-label={format!("{} slider", described.title)} oninput={set.reform(text_of)}
            />
            <Field id={key} is_number=true max={capacity.to_string()} value={typed} oninput={on_number(set)} />
        </div>
    }
}

/// The value of the `hazards` setting with one rule switched over.
fn toggled(rules: &[Rule], on: &[bool], switched: usize) -> String {
    let off = (0..rules.len()).filter(|&rule| on[rule] == (rule == switched));
    off.fold("all".to_owned(), |list, rule| format!("{list},-{}", rules[rule].name))
}

fn rule_switch(store: &Store, index: usize) -> Html {
    let (rules, on) = (&store.config.target.rules, &store.config.rules);
    html! {
        <button
            class="rule" aria-pressed={on[index].to_string()} title={rules[index].prevents.clone()}
            onclick={store.on_click_set("hazards", toggled(rules, on, index))}
        >
            {if on[index] { Icon::Check } else { Icon::Cross }.html()}{&rules[index].title}
        </button>
    }
}

#[cfg(test)]
mod tests {
    use regscope_readers::configure;

    use super::*;

    #[test]
    fn a_switch_changes_its_own_rule_only() {
        let with = |hazards: &str| {
            configure("#! target=adreno", &Settings::default().with("hazards", hazards)).unwrap()
        };
        for before in [with("all"), with("none")] {
            let after = with(&toggled(&before.target.rules, &before.rules, 1));
            let changed = (0..before.rules.len()).filter(|&rule| before.rules[rule] != after.rules[rule]);
            assert_eq!(changed.collect::<Vec<_>>(), [1]);
        }
    }
}
