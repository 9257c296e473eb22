//! The Input pane: the editor, under a strip that tells of errors, warnings and inputs.

mod paint;
pub mod reading;

use std::rc::Rc;

use regscope_ir::settings::{Language, Settings};
use regscope_view::report::{Problem, Subject};
use yew::prelude::*;

use super::editor::{Document, diagnostic, use_editor};
use super::why::chip;
use crate::code::scrolling::{ScrollLink, revealing};
use crate::focus::{Focus, use_focus};
use crate::hooks::use_size;
use crate::icon::Icon;
use crate::prose::prose;
use crate::shared::Shared;
use crate::state::{Action, CodeChange, Store};
use paint::SourcePainter;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub source: AttrValue,
    /// Changes when `source` came from elsewhere than the editor.
    pub opened: u32,
    pub owner: u32,
    pub error: Option<Problem>,
    pub first_line: usize,
    /// The height of a line.
    pub row: f32,
    /// What the text was read as.
    pub language: Html,
    /// What the strip says of a shader that has no problem.
    pub about: Html,
    /// Whether the answers are hidden, so that the text shows no registers and nothing lights up in it.
    pub plain: bool,
    /// What the controls set.
    pub settings: Settings,
    pub locked: bool,
    pub onedit: Callback<String>,
    pub link: Shared<ScrollLink>,
}

#[component]
pub fn Input(props: &Props) -> Html {
    let focus = use_focus();
    let node = use_node_ref();
    let [_, height] = use_size(&node);
    let painter =
        Rc::new(SourcePainter { focus: focus.clone(), plain: props.plain, settings: props.settings.clone() });
    let link = props.link.clone();
    let onscroll = Callback::from(move |top| link.editor_scrolled(top));
    let document = Document { text: &props.source, owner: [props.owner, 0], version: props.opened };
    let handle = use_editor(&node, "Program", document, painter, props.onedit.clone(), onscroll);
    let editor = move || handle.get();
    use_effect_with((), {
        let (editor, link) = (editor.clone(), props.link.clone());
        move |()| *link.editor.borrow_mut() = Callback::from(move |top| editor().scroll_to(top))
    });

    use_effect_with(props.first_line, {
        let editor = editor.clone();
        move |first| editor().count_from(*first)
    });
    // An empty editor is there to be pasted into.
    use_effect_with(props.opened, {
        let (editor, is_empty) = (editor.clone(), props.source.is_empty());
        move |_| {
            if is_empty {
                editor().go_to(0, 0);
            }
        }
    });
    use_effect_with(props.locked, {
        let editor = editor.clone();
        move |locked| editor().lock(*locked)
    });
    use_effect_with((props.error.clone(), focus.report.clone(), props.opened), {
        let editor = editor.clone();
        move |(error, report, _)| {
            editor().set_problems(match error {
                Some(error) => diagnostic(error, "error").into_iter().collect(),
                None => report.warnings.iter().filter_map(|warning| diagnostic(warning, "warning")).collect(),
            });
        }
    });
    use_effect_with((focus.version(), props.plain, props.row), {
        let editor = editor.clone();
        move |_| editor().repaint()
    });
    // MIR may start far down, below its module's IR or other passes' dumps.
    let report = &focus.report;
    let start = (report.language == Language::Mir && height > 0.0)
        .then(|| report.rows.iter().position(|row| !row.operands.is_empty()));
    use_effect_with(
        (start.flatten().is_some(), report.entry_points.clone(), report.entry_point.clone(), props.opened),
        {
            let (editor, row) = (editor.clone(), props.row);
            move |_| {
                if let Some(line) = start
                    .flatten()
                    .filter(|&line| revealing(&[line], row, editor().scroll_top(), height).is_some())
                {
                    editor().scroll_to(line.saturating_sub(2) as f32 * row);
                }
            }
        },
    );
    // By the step's number, so that typing, which makes a new moment, does not scroll.
    let step = focus.moment.as_ref().map(|moment| moment.step);
    use_effect_with((focus.asked_for(), step, height > 0.0), {
        let (editor, selected, row) = (editor.clone(), focus.followed().cloned(), props.row);
        move |_| {
            let lines = selected.as_ref().map_or(&[][..], |lit| &lit.related.source_lines);
            if let Some(top) = revealing(lines, row, editor().scroll_top(), height) {
                editor().scroll_to(top);
            }
        }
    });

    let problem = |problem: &Problem, class: &'static str| {
        let (editor, place) = (editor.clone(), problem.place.clone());
        let onclick = move |_| {
            if let Some(place) = &place {
                editor().go_to(place.line, place.columns.start);
            }
        };
        html! {
            <button class={classes!("problem", class)} {onclick}>
                {Icon::Warning.html()}<span>{prose(&problem.to_string())}</span>
            </button>
        }
    };
    let strip = match (&props.error, focus.report.warnings.first()) {
        (Some(error), _) => problem(error, "error"),
        (None, Some(warning)) => problem(warning, "warning"),
        (None, None) if props.plain => props.about.clone(),
        (None, None) => html! { <>{props.about.clone()}{undeclared_inputs(&focus)}</> },
    };
    // Rows that are the typed lines have their pressure beside them, in the timeline.
    let is_gauged = !focus.report.as_typed && !focus.report.rows.is_empty() && !props.plain;
    html! {
        <>
            <div class="strip">
                if is_gauged {
                    <span class="gauge-heading" title="The registers that are needed at each line">{"pressure"}<br />{"by line"}</span>
                }
                {props.language.clone()}{strip}
            </div>
            <div class={classes!("editor", "finds-subjects", is_gauged.then_some("gauged"))} ref={node} ~style={format!("--row: {}px", props.row)} />
        </>
    }
}

/// What the strip says while there is no problem.
pub fn about_strip(store: &Store) -> Html {
    if store.work.original.is_none() {
        return reading::shader(store);
    }
    let onclick = store.callback(|_| Action::Code(CodeChange::ShowOriginalSource));
    html! { <span>{"The pinned function. "}<button class="action" {onclick}>{"Show its source"}</button></span> }
}

fn undeclared_inputs(focus: &Focus) -> Html {
    let report = &focus.report;
    let input = |&value: &usize| chip(&report.values[value].name, Subject::Value(value));
    html! {
        if !report.undeclared_inputs.is_empty() {
            <span class="inputs">
                {"Undeclared inputs: "}{for report.undeclared_inputs.iter().map(input)}
            </span>
        }
    }
}
