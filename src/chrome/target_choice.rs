//! The menu of targets.

use regscope_ir::settings::{AUTO, Config, Language, Settings};
use regscope_ir::targets::{ADRENOS, BUILT_IN, Chip, FOR_MIR, Target};
use yew::prelude::*;

use crate::state::StoreProps;
use crate::widgets::Select;

/// Sets the target, and lets go of the settings that named the old one's parts.
pub fn set_target(settings: &mut Settings, target: String) {
    settings.0.retain(|key, _| !key.starts_with("regs.") && key != "simd");
    settings.set("hazards", "all");
    settings.set("target", target);
}

/// The built-in targets, and then the user's own, which go by their places in the list.
#[component]
pub fn TargetChoice(StoreProps { store }: &StoreProps) -> Html {
    let (config, work) = (&store.config, &store.work);
    let edited: Vec<String> = work.edited_targets().map(str::to_owned).collect();
    let names = use_memo(edited.clone(), |edited| edited_names(edited));
    let set = work.settings.get("target").filter(|target| !target.eq_ignore_ascii_case(AUTO));
    let is_told = set.is_none() && config.options.language.is_listing() && !work.source.contains("target=");
    let chosen = match work.edited_target() {
        Some(_) => "0".to_owned(),
        None if is_told => AUTO.to_owned(),
        None if config.target.isa.is_some() => config.target.name.clone(),
        None => set.unwrap_or(&config.target_setting).to_lowercase(),
    };
    let mut choices = built_in_choices(config, is_told);
    if work.edited_target().is_none() && choices.iter().all(|choice| choice.0 != chosen) {
        choices.push((chosen.clone(), with_maker(&chosen)));
    }
    choices.extend(names.iter().enumerate().map(|(place, name)| (place.to_string(), name.clone())));
    let onchange = store.configurer(move |settings, choice: String| {
        let own = choice.parse().ok().and_then(|place: usize| edited.get(place).cloned());
        set_target(settings, own.unwrap_or(choice));
    });
    html! { <Select id="target" {choices} value={chosen} title={config.target.description.clone()} {onchange} /> }
}

/// A listing is offered its maker's chips, and other code one chip of each family.
fn built_in_choices(config: &Config, is_told: bool) -> Vec<(String, String)> {
    let names: Vec<&str> = match config.options.language {
        Language::Ir3 => ADRENOS.to_vec(),
        Language::Mir => FOR_MIR.to_vec(),
        Language::Iloc => vec!["textbook"],
        language if let Some(own) = language.own_target() => vec![own],
        language if language.is_listing() => Chip::names().collect(),
        _ => BUILT_IN
            .iter()
            .map(|target| target.0)
            .chain(Chip::of_each_family().map(|chip| chip.name))
            .collect(),
    };
    let told = match config.other_chips.len() {
        _ if !is_told => "from the text".to_owned(),
        0 => format!("{}, from the text", config.target.name),
        _ => format!("{}? Not in the text", config.target.name),
    };
    let told = config.options.language.is_listing().then(|| (AUTO.to_owned(), told));
    told.into_iter().chain(names.into_iter().map(|name| (name.to_owned(), with_maker(name)))).collect()
}

/// A shader's author knows a GPU by its maker.
fn with_maker(target: &str) -> String {
    let maker = match target {
        "adreno" => "Qualcomm",
        "gfx6" | "gfx9" => "AMD",
        "gen6" => "Intel",
        "scoreboard" => "like NVIDIA",
        _ if let Some(chip) = Chip::named(target) => chip.family,
        _ => return target.to_owned(),
    };
    format!("{target} ({maker})")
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
