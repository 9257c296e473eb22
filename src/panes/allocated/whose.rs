//! The strip that says whose code the pane shows, with the ways between the allocator's and the user's.

use yew::prelude::*;

use crate::icon::Icon;
use crate::state::{Action, CodeChange, Store};

pub fn whose_strip(store: &Store) -> Html {
    let work = &store.work;
    let change = |make: fn() -> CodeChange| store.callback(move |_: MouseEvent| Action::Code(make()));
    let button = |label: &'static str, title: &'static str, onclick: Callback<MouseEvent>| {
        html! { <button key={label} class="quiet" {title} {onclick}>{label}</button> }
    };
    let (is_own, kept) = (work.judged_code().is_some(), work.kept_code().is_some());
    if store.is_practising() || !kept && (work.view.presenting || work.view.steps.is_some()) {
        return html! {};
    }
    let is_editing = is_own && work.view.editing && !work.view.picture && !store.is_debugging();
    let edit = match is_own {
        true => store.view_setter(move |view, _| view.set_editing(!is_editing)),
        false => {
            let report = store.report.clone();
            store.callback(move |_| Action::Code(CodeChange::StartFrom(report.output.clone())))
        }
    };
    // One button in each place, whatever it does, so that the keyboard's focus survives a click.
    let (other, about, turn) = match is_own {
        true => {
            ("Allocator's", "Show the allocator's code. This text is kept.", change(|| CodeChange::SetAside))
        }
        false if work.code_title() == "Your code" => {
            ("Back to yours", "Show your code again", change(|| CodeChange::TakeBack))
        }
        false => ("Back", "Show the code that came with the link again", change(|| CodeChange::TakeBack)),
    };
    let title = match (is_own, store.report.as_written) {
        (true, _) => work.code_title(),
        (false, true) if work.view.steps.is_none() => "As written",
        (false, _) => "The allocator's code",
    };
    let mended = store.report.mended.clone().filter(|_| store.settled && (is_own || !kept));
    let mend = mended.map(|text| store.callback(move |_| Action::Code(CodeChange::StartFrom(text.clone()))));
    html! {
        <div class={classes!("whose", is_own.then_some("own"))}>
            <strong>{title}</strong>
            <button
                class="quiet" aria-pressed={is_editing.to_string()} onclick={edit}
                disabled={!is_own && !store.settled}
                title={(kept && !is_own).then_some("Start again from this code. What you typed stays under Drafts.")}
            >
                {Icon::Edit.html()}{if kept && !is_own { "Edit anew" } else { "Edit" }}
            </button>
            if let Some(mend) = mend {
                {button("Mend", "Open a copy that has the missing waits", mend)}
            }
            if is_editing {
                {button("Clear", "Empty the editor, to paste code or an assignment", change(|| CodeChange::StartFrom(String::new())))}
            }
            if kept {
                <button class="quiet" title={about} onclick={turn}>{other}</button>
            }
        </div>
    }
}

/// For MIR whose code after allocation is a text of its own, or is still to come.
pub fn mir_strip(store: &Store) -> Html {
    let (is_apart, is_editing) = (store.work.allocated.is_some(), store.work.view.editing);
    if !is_apart && store.report.figures.iter().any(|figure| figure.noun == "reload") {
        return html! {};
    }
    let (title, label, onclick) = match is_apart {
        true => ("After allocation", "Edit", store.view_setter(move |view, _| view.set_editing(!is_editing))),
        false => {
            let start = store.callback(|_: MouseEvent| Action::Code(CodeChange::StartFrom(String::new())));
            ("Not allocated yet", "Paste the code after allocation", start)
        }
    };
    html! {
        <div class="whose">
            <strong>{title}</strong>
            <button class="quiet" aria-pressed={(is_apart && is_editing).to_string()} {onclick}>{Icon::Edit.html()}{label}</button>
        </div>
    }
}
