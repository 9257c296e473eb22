//! The verdict and the figures, or why the program was refused; and any notice.

use regscope_ir::error::counted;
use regscope_view::report::{Figure, Problem, Report, Subject};
use yew::prelude::*;

use crate::crash::{failure, report_button};
use crate::focus::tag;
use crate::icon::Icon;
use crate::state::{Action, Comparing, OpenProps, Pane, Store, Work};

#[component]
pub fn Status(OpenProps { store, open }: &OpenProps) -> Html {
    let reduce = crate::reduce::use_reduce(store, open);
    let table = store.work.view.allocator_table;
    html! {
        <>
            if let Some(notice) = &store.notice {
                <div class="notice" role="alert">
                    {Icon::Warning.html()}<span>{notice}</span>{report_button(notice)}
                    {Icon::Cross.button("Dismiss", store.callback(|_| Action::Notice(None)))}
                </div>
            }
            <div class="status" aria-busy={(!store.settled).to_string()}>
                if store.work.judged_code().is_some() && store.awaited_text().is_none() && !store.is_mir() {
                    <span class="own-tag">{store.work.code_title()}</span>
                }
                <span role="status">{verdict(store)}</span>
                {mend_button(store, open)}
                {reduce.button}
                if store.awaited_text().is_none() {
                    if let Some(error) = &store.error {
                        {way_out(store, error)}
                        {crate::manual::about_problem(error, store.config.options.language)}
                    } else if store.has_own_report() && !store.hides_answers() && !store.is_mid_walk() {
                        {figures(store)}
                    }
                    <span class="working">{"Compiling…"}</span>
                    {crate::compare::compare_button(store)}
                    <button
                        class="action all-allocators" aria-pressed={table.to_string()} hidden={store.hides_answers() || store.is_mid_walk() || !store.has_allocators()}
                        onclick={store.view_setter(move |view, _| view.allocator_table = !table)}
                    >
                        {"All allocators"}
                    </button>
                    {reduce.menu}
                    {crate::steps::steps_button(store)}
                }
            </div>
            {reduce.bar}
        </>
    }
}

fn verdict(store: &Store) -> Html {
    let report = &store.report;
    match (&store.error, report.faults.first()) {
        _ if let Some(pane) = store.awaited_text() => {
            let text =
                if pane == Pane::Input { "Waiting for a program" } else { "Now paste the allocated code" };
            // On a phone the empty editor may be behind another tab.
            let onclick = store.view_setter(move |view, _| view.tab = pane);
            html! { <button class="verdict awaiting" {onclick}>{text}{Icon::Right.html()}</button> }
        }
        (Some(error), _) => {
            html! {
                <span class="verdict refused">
                    {Icon::Warning.html()}<span>{failure(error)}</span>
                </span>
            }
        }
        (None, _) if store.hides_answers() => {
            html! { <span class="verdict veiled">{Icon::Hidden.html()}{"Answers hidden"}</span> }
        }
        (None, _) if store.is_mid_walk() => {
            html! { <span class="verdict veiled">{"Under way: no verdict yet"}</span> }
        }
        (None, _) if !store.has_own_report() => html! {},
        (None, Some(_)) if !report.is_wrong() => html! {
            <button class="verdict partial" data-subject={tag(Subject::Fault(0))}>
                {Icon::Warning.html()}{report.verdict()}
            </button>
        },
        (None, Some(_)) => html! {
            <button class="verdict wrong" data-subject={tag(Subject::Fault(0))}>
                {Icon::Cross.html()}{report.verdict()}
            </button>
        },
        (None, None) if report.files.is_empty() => html! {},
        (None, None) if report.rules_off > 0 || report.is_unallocated() => {
            html! { <span class="verdict awaiting">{report.verdict()}</span> }
        }
        (None, None) => html! { <span class="verdict right">{Icon::Check.html()}{report.verdict()}</span> },
    }
}

/// Opens a listing with the waits that it lacks, as a work of its own.
fn mend_button(store: &Store, open: &Callback<Work>) -> Html {
    let is_current = store.is_listing() && store.settled && store.error.is_none() && !store.hides_answers();
    if !is_current || store.report.mended.is_none() {
        return html! {};
    }
    let (store, open) = (store.clone(), open.clone());
    let onclick = move |_| {
        let (before, text) = (&store.work, store.report.mended.as_deref().unwrap_or_default());
        let mut work = Work {
            own: true,
            settings: before.settings.clone(),
            ..Work::new(&format!("{}, mended", before.name), text)
        };
        work.view.compare = Some(Comparing { exact: true, ..store.kept_as_a(Comparing::default()) });
        open.emit(work);
    };
    html! { <button class="action mend" title="Add the missing waits to the text, and show what changed" {onclick}>{"Mend"}</button> }
}

fn way_out(store: &Store, error: &Problem) -> Html {
    let (label, onclick) = match &error.remedy {
        Some((key, value)) => (format!("Set {key} to {value}"), store.on_click_set(key, value)),
        // No line is to blame, so a setting may be; perhaps one from a link that has no control.
        None if error.place.is_none() && !error.in_allocated && !store.work.settings.0.is_empty() => {
            ("Reset all settings".to_owned(), store.configurer(|settings, _| settings.0.clear()))
        }
        None => return html! {},
    };
    html! { <button class="action remedy" {onclick}>{label}{Icon::Right.html()}</button> }
}

fn figures(store: &Store) -> Html {
    let report: &Report = &store.report;
    let Some(main) = report.files.first() else { return html! {} };
    let shown: Vec<_> =
        report.figures.iter().filter(|figure| figure.number > 0 || !figure.is_detail).collect();
    html! {
        <span class="totals">
            if main.peak > 0 {
                <button
                    class="figure" title={format!("Go to the peak, at {}", report.row_name(main.peak_row))}
                    data-subject={tag(Subject::Row(main.peak_row))}
                >
                    {"pressure "}<strong>{main.peak}</strong>
                </button>
            }
            for figure in &shown {
                <span class="figure" title={figure.note.clone()}>
                    <strong>{figure.digits()}</strong>{words(figure)}
                </span>
            }
        </span>
    }
}

/// What follows the number: " spilled", " cycles (5% ran)".
fn words(figure: &Figure) -> String {
    let digits = figure.digits();
    let text = counted(&digits, &figure.noun);
    let noun = if figure.noun == "spilled value" { " spilled" } else { &text[digits.len()..] };
    figure.aside.as_ref().map_or(noun.to_owned(), |aside| format!("{noun} ({aside})"))
}
