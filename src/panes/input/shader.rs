//! The strip above a shader: its language, stage and entry point.

use regscope_core::settings::{Choice, Language, Stage};
use yew::prelude::*;

use crate::chrome::Select;
use crate::state::Store;

pub fn shader_strip(store: &Store) -> Html {
    let (report, options) = (&store.report, &store.config.options);
    let language = match options.language {
        Language::Wgsl => "WGSL",
        Language::Glsl => "GLSL",
        Language::Spirv => "SPIR-V",
        Language::Ir | Language::Tgsi | Language::Graph => return html! {},
    };
    let stage = Some(report.stage).filter(|&stage| stage != Stage::Auto).map_or("", Stage::word);
    let choices: Vec<_> = report.entry_points.iter().map(|name| (name.clone(), name.clone())).collect();
    html! {
        <span class="shader">
            <span><strong>{language}</strong>{format!(" {stage} shader")}</span>
            if choices.len() > 1 {
                <label for="entry">{"Entry point"}</label>
                <Select id="entry" {choices} value={report.entry_point.clone()} onchange={store.setter("entry")} />
            }
        </span>
    }
}
