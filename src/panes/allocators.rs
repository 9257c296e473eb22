//! The table of every allocator on the current program.

use regscope_ir::choice::Choice;
use regscope_ir::settings::{Allocator, FORCING, Settings};
use regscope_view::export::markdown;
use regscope_view::job::{Answer, Task};
use regscope_view::report::{Comparison, Figure};
use yew::prelude::*;

use super::Props;

use crate::code::{nothing_to_allocate, unanswered};
use crate::icon::Icon;
use crate::panes::export::markdown_button;
use crate::prose::prose;
use crate::state::{Action, CodeChange, LLVM, Store, choose_allocator};
use crate::worker::use_answer;

#[component]
pub fn AllocatorTable(Props { store }: &Props) -> Html {
    let mut job = store.work.job(Task::Compare);
    // Choosing a row changes nothing in the table.
    job.settings.0.remove("allocator");
    job.settings.0.remove("reallocate");
    job.allocated = job.allocated.filter(|_| store.is_mir());
    let (answer, busy) = use_answer(job);
    let excuse = nothing_to_allocate(store);
    let has_table = excuse.is_none() && matches!(answer.as_deref(), Some(Answer::Allocators(_)));
    let body = excuse.unwrap_or_else(|| match answer.as_deref() {
        Some(Answer::Allocators(rows)) => table(store, rows),
        other => unanswered(other),
    });
    let text = move || match answer.as_deref() {
        Some(Answer::Allocators(rows)) => markdown::allocators(rows),
        _ => String::new(),
    };
    html! {
        <section class="pane allocators" aria-label="All allocators" data-then=".all-allocators" aria-busy={busy.to_string()}>
            <div class="scroller" tabindex="0">{body}</div>
            if has_table {
                {markdown_button("allocators.md", text)}
            }
            {Icon::Cross.button("Close the table", store.view_setter(|view, _| view.allocator_table = false))}
        </section>
    }
}

fn table(store: &Store, rows: &[Comparison]) -> Html {
    let results = || rows.iter().filter_map(|row| row.as_ref().ok());
    let columns = results().next().map_or(&[][..], |result| &result.figures);
    // Wrong code can be as cheap as it likes.
    let rivals =
        |column: usize| results().filter(|other| other.right).map(move |other| &other.figures[column]);
    let (options, is_mir) = (&store.config.options, store.is_mir());
    let is_own = store.work.judged_code().is_some() && !is_mir;
    let allocators = Allocator::VALUES.iter().map(|own| (own.word(), own.description()));
    let allocators = allocators.chain([(LLVM, ("LLVM", "The allocation that the MIR comes with"))]);
    let mut in_order: Vec<_> = rows.iter().zip(allocators).collect();
    in_order.rotate_right(usize::from(rows.len() > Allocator::VALUES.len()));
    let row = |(row, (word, (title, help))): (&Comparison, (&'static str, (&'static str, &'static str)))| {
        let current = !is_own && word == if options.allocates() { options.allocator.word() } else { LLVM };
        let unforced = row.as_ref().is_ok_and(|result| result.unforced);
        let choose = move |settings: &mut Settings| {
            choose_allocator(settings, word, is_mir);
            FORCING.iter().filter(|_| unforced).for_each(|key| settings.set(key, "none"));
        };
        let configure = store.configurer(move |settings, ()| choose(settings));
        let set_aside = store.callback(|()| Action::Code(CodeChange::SetAside));
        let onclick = move |_| {
            if is_own {
                set_aside.emit(());
            }
            configure.emit(());
        };
        let cells = match row {
            Err(problem) => {
                html! {
                    <td class="refusal" colspan={(columns.len() + 1).to_string()}>
                        {prose(&problem.to_string())}
                    </td>
                }
            }
            Ok(result) => html! {
                <>
                    for (column, figure) in result.figures.iter().enumerate() {
                        <td
                            class={(result.right && figure.is_best(rivals(column))).then_some("best")}
                            title={figure.note.clone()}
                        >
                            {figure.digits()}
                        </td>
                    }
                    <td title={unforced.then_some("The forced decisions do not fit this allocator, and were left out")}>
                        {result.word()}{unforced.then_some(", unforced")}
                    </td>
                </>
            },
        };
        html! {
            <tr class={current.then_some("lit-line")}>
                <th scope="row">
                    <button
                        class="action" title={help} aria-pressed={current.to_string()}
                        {onclick}
                    >
                        {title}
                    </button>
                </th>
                {cells}
                <td>
                    if row.is_ok() && (!current || store.work.allocated.is_some() && !is_mir) {
                        <button
                            class="action" aria-label={format!("Compare with {title}")}
                            onclick={crate::compare::compare_with(store, choose)}
                        >
                            {"Compare"}
                        </button>
                    }
                </td>
            </tr>
        }
    };
    html! {
        <table>
            <thead>
                <tr>
                    <th scope="col"><h2>{"All allocators"}</h2></th>
                    for figure in columns {
                        <th scope="col">{format!("{}s", figure.noun)}</th>
                    }
                    <th scope="col">{"verdict"}</th>
                    <td />
                </tr>
            </thead>
            <tbody>
                if is_own && store.error.is_none() {
                    {own_row(store, columns)}
                }
                {for in_order.into_iter().map(row)}
            </tbody>
        </table>
    }
}

/// The user's code, beside what the allocators make of the same program.
fn own_row(store: &Store, columns: &[Figure]) -> Html {
    let report = &store.report;
    let number = |column: &Figure| Some(report.figures.iter().find(|own| own.noun == column.noun)?.digits());
    html! {
        <tr class="lit-line">
            <th scope="row">{store.work.code_title()}</th>
            for column in columns {
                <td>{number(column)}</td>
            }
            <td>{if report.faults.is_empty() { "checked" } else { "wrong" }}</td>
            <td />
        </tr>
    }
}
