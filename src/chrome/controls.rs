//! The row of controls, made from the tables of settings and from the target's description.

use regscope_ir::choice::Choice;
use regscope_ir::settings::{Allocator, Language, OPTIONS, PRESETS, Preset, Settings};
use regscope_ir::targets::Rule;
use yew::prelude::*;

use super::options::Options;
use super::target_choice::{TargetChoice, set_target};
use super::target_editor::TargetEditor;
use crate::events::text_of;
use crate::icon::Icon;
use crate::lazy::lazy;
use crate::state::{LLVM, Store, StoreProps, choose_allocator, course};
use crate::widgets::{Field, Popover, Select, on_number};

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
    // A listing has its registers already.
    let (allocates, is_mir) = (config.options.allocates(), store.is_mir());
    let allocators = is_mir.then(|| (LLVM.to_owned(), "LLVM's own".to_owned())).into_iter().chain(allocators);
    let choose = store.configurer(move |settings, word: String| choose_allocator(settings, &word, is_mir));
    // A phone shows the budget, and names the rest until they are unfolded.
    let is_unfolded = use_state_eq(|| false);
    use_effect_with((store.opened, store.work.view.tab), {
        let is_unfolded = is_unfolded.setter();
        move |_| is_unfolded.set(false)
    });
    let followed = course::followed(config);
    let method = followed.map_or(allocator.description().0, |course| course.title);
    let changed: Vec<String> =
        if followed.is_some() { Vec::new() } else { changed_options(&store.work.settings) };
    let changes = if changed.is_empty() { String::new() } else { format!(" +{}", changed.len()) };
    html! {
        <div class={classes!("controls", is_unfolded.then_some("unfolded"))}>
            {for (0..files).filter(|_| allocates).map(|file| budget(store, file))}
            <button class="quiet unfold" aria-expanded={is_unfolded.to_string()} onclick={move |_| is_unfolded.set(!*is_unfolded)}>
                if allocates {
                    <span><small>{"Course, target, options"}</small>{" "}{format!("{} · {method}", config.target.name)}{&changes}</span>
                } else {
                    <span><small>{"Target, rules, tools"}</small>{" "}{&config.target.name}</span>
                }
                {Icon::Down.html()}
            </button>
            if allocates && !is_mir && (followed.is_some() || !config.options.language.is_shader()) {
                {course_choice(store, followed)}
            }
            <div class="control" hidden={!store.has_allocators()}>
                <label for="allocator">{"Allocator"}</label>
                <Select
                    id="allocator" choices={allocators.collect::<Vec<_>>()} value={if allocates { allocator.word() } else { LLVM }}
                    title={allocates.then_some(allocator.description().1)} onchange={choose}
                />
            </div>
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
            if !is_graph && !config.options.language.has_named_values() {
                {rules(store)}
            }
            if allocates && !is_mir {
                {idle_note(store)}
            }
            <div class="control more" hidden={!allocates}>
                <button popovertarget="options" aria-label="Options" title={changed.join(" ")}>{"Options"}{changes}{Icon::Down.html()}</button>
                <Popover id="options" label="Options" class="sheet">
                    {lazy!(menus, |store: Store| <Options {store} />)}
                </Popover>
            </div>
        </div>
    }
}

/// The options that were set and have no control in sight, such as those that a lesson left.
fn changed_options(settings: &Settings) -> Vec<String> {
    let is_hidden = |key: &&str| !["allocator", "language", "stage", "reallocate"].contains(key);
    let keys = OPTIONS.iter().map(|option| option.key).filter(is_hidden);
    keys.filter_map(|key| Some(format!("{key}={}", settings.get(key)?))).collect()
}

fn course_choice(store: &Store, followed: Option<&'static Preset>) -> Html {
    let courses = PRESETS.iter().map(|preset| (preset.name.to_owned(), preset.title.to_owned()));
    let choices: Vec<_> = [(String::new(), "None".to_owned())].into_iter().chain(courses).collect();
    let onchange = course::follower(store).reform(|name: String| Preset::named(&name).ok());
    let title =
        followed.map_or("Follow the conventions of a course, a book or a paper", |course| course.help);
    html! {
        <div class="control">
            <label for="course">{"Course"}</label>
            <Select id="course" {choices} value={followed.map_or("", |course| course.name)} {title} {onchange} />
        </div>
    }
}

/// A switch for each rule; or, where there is none, the way to a machine that has some.
fn rules(store: &Store) -> Html {
    let count = store.config.rules.len();
    let to_a_gpu = store.configurer(|settings, _| set_target(settings, "adreno".to_owned()));
    html! {
        <div class="control rules" role="group" aria-label="Hazard rules">
            <span>{"Hazard rules"}</span>
            {for (0..count).map(|rule| rule_switch(store, rule))}
            if count == 0 {
                <i>{"none here."}</i>
                <button class="action" data-then=".rule" onclick={to_a_gpu}>{"See it on a GPU"}{Icon::Right.html()}</button>
            }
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

fn budget(store: &Store, file: usize) -> Html {
    let target = &store.config.target;
    let (described, key) = (&target.files[file], target.budget_key(file));
    let (value, capacity) = (store.budget(file), described.capacity());
    // A processor has several files that most functions never use.
    let is_idle =
        store.is_mir() && file > 0 && store.report.files.get(file).is_none_or(|file| file.peak == 0);
    if capacity == 1 && value == 1 || described.budget == 0 || is_idle {
        return html! {};
    }
    // The slider spends its length where budgets matter; the field takes any number.
    let peak = store.report.files.get(file).map_or(0, |file| file.peak as u32);
    let reach = (2 * peak).max(10).min(capacity);
    let set = store.setter(&key);
    // What was typed shows, even if it is refused.
    let typed = store.work.settings.get(&key).map_or(value.to_string(), str::to_owned);
    html! {
        <div class={classes!("control", "budget", (file > 0).then_some("minor"))} key={key.clone()}>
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
    let Rule { title, prevents, .. } = &rules[index];
    // Where the bar is full, "Vector memory (vmcnt)" goes by "vmcnt".
    let short =
        title.strip_suffix(')').and_then(|title| title.rsplit_once('(')).map(|(_, short)| short.to_owned());
    html! {
        <button
            class="rule" aria-pressed={on[index].to_string()} aria-label={title.clone()} data-short={short}
            title={format!("{title}: {prevents}")}
            onclick={store.on_click_set("hazards", toggled(rules, on, index))}
        >
            {if on[index] { Icon::Check } else { Icon::Cross }.html()}<span>{title}</span>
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
