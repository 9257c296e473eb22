//! The editor for the user's allocated code, under what the judges make of it.

use std::rc::Rc;

use regscope_view::job::Task;
use regscope_view::report::Subject;
use yew::prelude::*;

use super::Allocated;
use super::paint::{CodePainter, told_fault};
use crate::code::ROW;
use crate::code::scrolling::revealing;
use crate::focus::{Focus, use_focus};
use crate::hooks::use_size;
use crate::icon::Icon;
use crate::panes::blank::code_invitation;
use crate::panes::editor::{Document, EditorHandle, diagnostic, use_editor};
use crate::prose::prose;
use crate::state::{Action, CodeChange, Pane, Store, StoreProps};

const EMPTY: &str = "Paste allocated code here, or an assignment such as `a=r1 b=r2 c=spill`.";

const EMPTY_MIR: &str = "Paste the MIR from after `virtregrewriter` here.";

#[component]
pub fn CodeEditor(StoreProps { store }: &StoreProps) -> Html {
    let focus = use_focus();
    let node = use_node_ref();
    let [_, height] = use_size(&node);
    let stalls = store.work.view.stalls && store.config.target.has_hazards();
    let is_of_own_code = store.job_on_report(Task::Compile).allocated.is_some();
    let outdated = store.error.is_some() || !is_of_own_code;
    let painter = CodePainter { focus: focus.clone(), stalls, outdated };
    let onedit = store.callback(|text| Action::Code(CodeChange::Type(text)));
    let document = Document {
        text: store.work.allocated.as_deref().unwrap_or_default(),
        owner: [store.work.id, store.turns],
        version: store.opened + store.replacements,
    };
    let editor =
        use_editor(&node, "Your allocated code", document, Rc::new(painter), onedit, Callback::noop());

    use_effect_with(store.error.clone().filter(|error| error.in_allocated), {
        let editor = editor.clone();
        move |error| {
            editor.get().set_problems(error.iter().filter_map(|error| diagnostic(error, "error")).collect())
        }
    });
    use_effect_with((focus.version(), stalls, outdated), {
        let editor = editor.clone();
        move |_| editor.get().repaint()
    });
    use_effect_with((focus.selection(), height > 0.0), {
        let (editor, focus) = (editor.clone(), focus.clone());
        move |_| {
            let lines = focus.selected.iter().flat_map(|lit| &lit.related.code_lines);
            let lines: Vec<usize> = lines.filter_map(|&line| focus.report.written_at(line)).collect();
            if let Some(top) = revealing(&lines, ROW, editor.get().scroll_top(), height) {
                editor.get().scroll_to(top);
            }
        }
    });

    // An empty editor that the user has turned to is there to be pasted into.
    let is_awaited = store.awaited_text() == Some(Pane::Allocated) && store.work.view.tab == Pane::Allocated;
    use_effect_with(is_awaited, {
        let editor = editor.clone();
        move |&is_awaited| {
            if is_awaited {
                editor.get().go_to(0, 0);
            }
        }
    });

    let is_assignment = is_of_own_code && !focus.report.as_written;
    html! {
        <div class="own-code">
            <div class="finding" aria-live="polite">{finding(store, &focus, &editor)}</div>
            <div class="editor own-text finds-subjects" ref={node} />
            if store.work.allocated.as_deref() == Some("") {
                {code_invitation()}
            }
            if is_assignment && !focus.report.code.is_empty() {
                <div class="made">
                    <p class="caption">{"The code that this assignment gives"}</p>
                    <Allocated {stalls} />
                </div>
            }
        </div>
    }
}

/// The error or the fault, as a button that puts the caret there; or else the verdict.
fn finding(store: &Store, focus: &Focus, editor: &EditorHandle) -> Html {
    let report = &focus.report;
    let (text, place, subject) = match (&store.error, told_fault(focus)) {
        _ if store.work.allocated.as_ref().is_some_and(|text| text.trim().is_empty()) => {
            return html! { <p>{prose(if store.is_mir() { EMPTY_MIR } else { EMPTY })}</p> };
        }
        _ if store.awaited_text().is_some() => {
            return html! { <p>{"Now paste the program under Input, to have this code judged against it."}</p> };
        }
        (Some(error), _) if error.in_allocated => {
            (error.to_string(), error.place.as_ref().map(|place| (place.line, place.columns.start)), None)
        }
        (Some(error), _) => (format!("The program is refused: {error}"), None, None),
        (None, _) if !store.has_own_report() => return html! {},
        (None, Some(index)) => {
            let fault = &report.faults[index];
            let sentence =
                Some(&fault.message).filter(|message| !message.is_empty()).or(report.difference.as_ref());
            let line = fault.line.and_then(|line| report.written_at(line));
            (sentence.cloned().unwrap_or_default(), line.map(|line| (line, 0)), Some(Subject::Fault(index)))
        }
        (None, None) if report.files.is_empty() => return html! {},
        (None, None) => return html! { <p class="right">{Icon::Check.html()}{report.verdict()}</p> },
    };
    let (editor, select) = (editor.clone(), focus.select.clone());
    let onclick = move |_| {
        if let Some((line, column)) = place {
            editor.get().go_to(line, column);
        }
        select.emit(subject);
    };
    html! { <button class="problem error" {onclick}>{Icon::Warning.html()}<span>{prose(&text)}</span></button> }
}
