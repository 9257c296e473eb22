//! Finds a value, a register or a line as its name is typed, and selects it.

use regscope_ir::error::counted;
use regscope_view::report::{Report, Subject};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::events::{is_typing, text_of};
use crate::focus::use_focus;
use crate::hooks::use_listener;

/// So many matches show at once. The arrow keys go on to the rest.
const PAGE: usize = 12;

#[component]
pub fn Search() -> Html {
    let (focus, node) = (use_focus(), use_node_ref());
    let query = use_state(String::new);
    // The match that Enter would take, while the list is open.
    let active = use_state_eq(|| None::<usize>);
    let found =
        use_memo((focus.report.clone(), (*query).clone(), active.is_some()), |(report, query, is_open)| {
            if *is_open { report.find(query) } else { Vec::new() }
        });
    use_listener(gloo::utils::document().into(), "keydown", {
        let node = node.clone();
        move |event: KeyboardEvent| {
            if let Some(field) =
                node.cast::<HtmlInputElement>().filter(|_| event.key() == "/" && !is_typing(&event))
            {
                event.prevent_default();
                let _ = field.focus();
                field.select();
            }
        }
    });

    let at = active.map(|at| at.min(found.len().saturating_sub(1)));
    let choose = {
        let (select, active) = (focus.select.clone(), active.setter());
        Callback::from(move |subject| {
            active.set(None);
            select.emit(Some(subject));
        })
    };
    let oninput = {
        let (query, active) = (query.setter(), active.setter());
        move |event: InputEvent| {
            query.set(text_of(event));
            active.set(Some(0));
        }
    };
    let onkeydown = {
        let (report, query, active, choose) =
            (focus.report.clone(), query.clone(), active.clone(), choose.clone());
        move |event: KeyboardEvent| {
            let key = event.key();
            if !["ArrowDown", "ArrowUp", "Enter", "Escape"].contains(&key.as_str()) {
                return;
            }
            // Keys can come faster than the page is drawn, so the list that shows may be out of date.
            let found = report.find(&query);
            let count = found.len().max(1);
            match (key.as_str(), *active) {
                ("ArrowDown" | "ArrowUp" | "Enter", None) => active.set(Some(0)),
                ("ArrowDown", Some(at)) => active.set(Some((at + 1) % count)),
                ("ArrowUp", Some(at)) => active.set(Some((at + count - 1) % count)),
                ("Enter", Some(at)) if at < found.len() => choose.emit(found[at]),
                ("Escape", Some(_)) => active.set(None),
                _ => return,
            }
            event.prevent_default();
            event.stop_propagation();
        }
    };
    let set_active = |to: Option<usize>| {
        let active = active.setter();
        Callback::from(move |()| active.set(to))
    };
    let option = |(index, &subject): (usize, &Subject)| {
        let (name, about) = describe(&focus.report, subject);
        html! {
            <li
                id={format!("found-{index}")} role="option" aria-selected={(at == Some(index)).to_string()}
                aria-posinset={(index + 1).to_string()} aria-setsize={found.len().to_string()}
                onclick={choose.reform(move |_| subject)}
            >
                <code>{name}</code>{" "}<span>{about}</span>
            </li>
        }
    };
    let listed = at.filter(|_| !found.is_empty());
    let tally = match (at, query.trim().is_empty()) {
        (None, _) => String::new(),
        (_, true) => format!("Type a name, a register or a line. {}.", counted(found.len(), "spilled value")),
        _ => format!("{} found", found.len()),
    };
    html! {
        <div class="search">
            <input
                ref={node} role="combobox" aria-label="Find a value" placeholder="Find a value ( / )"
                aria-keyshortcuts="/" aria-autocomplete="list" aria-controls="found"
                aria-expanded={listed.is_some().to_string()}
                aria-activedescendant={listed.map(|at| format!("found-{at}"))}
                autocomplete="off" autocapitalize="off" spellcheck="false"
                onclick={set_active(Some(0)).reform(drop)} onblur={set_active(None).reform(drop)}
                {oninput} {onkeydown}
            />
            // A press here must not take the keyboard from the field, which would close the list.
            <div class={classes!(at.map(|_| "matches"))} onmousedown={|event: MouseEvent| event.prevent_default()}>
                <ul id="found" role="listbox" aria-label="Matches" hidden={listed.is_none()}>
                    {for found.iter().enumerate().skip(at.unwrap_or(0) / PAGE * PAGE).take(PAGE).map(option)}
                </ul>
                <p aria-live="polite">{tally}</p>
            </div>
        </div>
    }
}

/// A match's name, and what tells it from others.
fn describe(report: &Report, subject: Subject) -> (String, String) {
    match subject {
        Subject::Value(index) => {
            let value = &report.values[index];
            let first = value.marks.first().map(|mark| report.row_name(report.row_at(mark.at)) + " · ");
            (value.name.clone(), first.unwrap_or_default() + &report.place_name(index))
        }
        Subject::Register(register) => (report.registers[register].name.clone(), "register".to_owned()),
        Subject::SourceLine(line) => (format!("line {}", line + report.first_line), String::new()),
        _ => unreachable!("a search finds nothing else"),
    }
}
