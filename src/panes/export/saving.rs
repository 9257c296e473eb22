//! Carries out one export. It is mounted until that is done.

use regscope_view::export::markdown;
use regscope_view::job::{Answer, Task};
use yew::prelude::*;

use super::stage::Stage;
use super::{Content, Export, Format, OnScreen, shim, text};
use crate::focus::use_focus;
use crate::state::Store;
use crate::worker::use_answer;

#[derive(Clone, PartialEq, Properties)]
pub(super) struct Props {
    pub store: Store,
    pub export: Export,
    /// With the reason, if nothing was saved.
    pub ondone: Callback<Option<String>>,
}

#[component]
pub(super) fn Saving(props: &Props) -> Html {
    let is_stepping = use_focus().moment.is_some();
    match props.export {
        Export(_, Format::Svg | Format::Png) => html! { <Stage ..props.clone() /> },
        Export(Content::LiveSets, _) if !is_stepping => html! { <LiveSets ..props.clone() /> },
        _ => html! { <Text ..props.clone() /> },
    }
}

#[component]
fn Text(props: &Props) -> Html {
    let (focus, on_screen) = (use_focus(), use_context::<OnScreen>().unwrap_or_default());
    let Props { store, export, ondone } = props.clone();
    use_effect_with((), move |()| {
        let text = text::make(export, &store, &focus, &on_screen);
        ondone.emit(text.map(|text| shim::save_text(&export.file_name(), &text)).err());
    });
    html! {}
}

/// Outside the stepper the live sets come from a worker.
#[component]
fn LiveSets(props: &Props) -> Html {
    let (answer, _) = use_answer(props.store.job_on_report(Task::LiveTable));
    let (name, ondone) = (props.export.file_name(), props.ondone.clone());
    use_effect_with(answer, move |answer| match answer.as_deref() {
        Some(Answer::LiveTable(table)) => {
            shim::save_text(&name, &markdown::live_sets(table));
            ondone.emit(None);
        }
        Some(Answer::Refused(problem)) => ondone.emit(Some(format!("Nothing was exported: {problem}."))),
        _ => {}
    });
    html! {}
}
