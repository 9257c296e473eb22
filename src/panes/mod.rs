//! The four linked panes, and the ones below them.

mod allocated;
mod allocators;
mod as_text;
mod cover;
mod editor;
pub mod export;
mod flow;
mod force;
mod frame;
mod input;
mod interference;
mod intervals;
mod lanes;
mod overview;
mod passes;
mod picture;
mod splitter;
mod why;

use regscope_view::report::Problem;
use regscope_view::steps::Beside;
use yew::prelude::*;

use crate::code::scrolling::ScrollLink;
use crate::code::unanswered;
use crate::debugger::Debugger;
use crate::lazy::lazy;
use crate::room::is_presenting;
use crate::shared::Shared;
use crate::state::{Action, InputTab, Pane, Store};
use crate::steps::Trays;
use crate::widgets::Switch;
pub use allocators::AllocatorTable;
use flow::FlowGraph;
use frame::Frame;
use interference::{Centre, Interference, Subgraph};
use intervals::Intervals;
use splitter::Splitter;
pub use why::Why;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub store: Store,
}

#[component]
pub fn Panes(Props { store }: &Props) -> Html {
    let view = &store.work.view;
    let shown = view.shown();
    let widths =
        view.widths(!store.report.as_typed || store.moment().is_some_and(|moment| moment.is_rewritten));
    let link = (*use_state(Shared::<ScrollLink>::default)).clone();
    let dispatcher = store.dispatcher();
    let onedit = use_callback((), move |text, ()| dispatcher.dispatch(Action::Edit(text)));

    // Keyed by the work, so that opening another starts from the top.
    let pane = |pane: Pane| {
        let (tools, body) = match pane {
            _ if let Some(veil) = store.veil(pane) => (html! {}, cover::cover(store, pane, veil)),
            Pane::Input => {
                let error: Option<Problem> = store.error.clone().filter(|error| !error.in_allocated);
                let (source, opened) = (store.work.source.clone(), store.opened);
                let onedit = onedit.clone();
                const TABS: [InputTab; 3] = [InputTab::Source, InputTab::Passes, InputTab::FlowGraph];
                let onchange = store.view_setter(|view, tab: usize| view.input_tab = TABS[tab]);
                let (labels, chosen) = (vec!["Source", "Passes", "Flow graph"], view.input_tab as usize);
                let (language, about) = (input::reading::language(store), input::about_strip(store));
                (
                    html! { <Switch {labels} {chosen} {onchange} /> },
                    html! {
                        <>
                            // It stays mounted, so that it keeps its undo history.
                            <div class="source" hidden={view.input_tab != InputTab::Source}>
                                <input::Input first_line={store.config.options.lines_from.number()} {source} {opened} owner={store.work.id} {error} {onedit} {language} {about} plain={store.hides_answers()} locked={store.is_practising()} link={link.clone()} />
                            </div>
                            {match view.input_tab {
                                InputTab::Source => html! {},
                                _ if store.hides_answers() => cover::withheld(),
                                InputTab::Passes => lazy!(tools, |opened: u32, store: Store| <passes::Passes key={opened} {store} />),
                                InputTab::FlowGraph if store.outruns_the_step() => html! {
                                    <p class="caption">{"The flow graph belongs to another step. Close the steps to see it."}</p>
                                },
                                InputTab::FlowGraph => lazy!(tools, |opened: u32, store: Store| <flow::FlowGraph key={opened} {store} />),
                            }}
                        </>
                    },
                )
            }
            Pane::Intervals => {
                let by_register = view.by_register;
                let onchange = store.view_setter(|view, chosen| {
                    (view.by_register, view.live_table) = (chosen == 1, chosen == 2)
                });
                let chosen = if view.live_table { 2 } else { usize::from(by_register) };
                let beside_input = shown.contains(&Pane::Input) && view.input_tab == InputTab::Source;
                (
                    html! { <Switch labels={vec!["By value", "By register", "Table"]} {chosen} {onchange} /> },
                    html! {
                        <>
                            if view.live_table {
                                {lazy!(teaching, |store: Store| <intervals::LiveSets key={store.opened} store={store.clone()} />)}
                            } else {
                                <intervals::Intervals
                                    key={store.opened} {by_register} {beside_input} link={link.clone()}
                                />
                            }
                            <Trays beside={Beside::Intervals} />
                        </>
                    },
                )
            }
            Pane::Interference => {
                let onchange = store.view_setter(|view, chosen| view.matrix = chosen == 1);
                (
                    html! { <Switch labels={vec!["Graph", "Matrix"]} chosen={usize::from(view.matrix)} {onchange} /> },
                    html! { <interference::Interference key={store.opened} matrix={view.matrix} presenting={is_presenting(store)} /> },
                )
            }
            Pane::Allocated => {
                let mut labels = vec!["Values", "Stalls"];
                labels.extend(store.shown_report().has_picture.then_some("Picture"));
                let debug = labels.len();
                labels.extend(store.pin().is_none().then_some("Debug"));
                let onchange = store.view_setter(move |view, chosen| {
                    (view.stalls, view.picture) = (chosen == 1, chosen == 2 && chosen != debug);
                    view.set_debugging(chosen == debug);
                });
                let (chosen, body) = match view.picture && store.shown_report().has_picture {
                    _ if store.is_debugging() && store.hides_answers() => (debug, cover::withheld()),
                    _ if store.is_debugging() && !store.has_own_report() => (debug, unanswered(None)),
                    _ if store.is_debugging() => (
                        debug,
                        lazy!(tools, |store: Store| <Debugger key={store.opened} store={store.clone()} />),
                    ),
                    true => (2, lazy!(tools, |store: Store| <picture::Picture {store} />)),
                    false if view.editing && store.work.judged_code().is_some() => (
                        usize::from(view.stalls),
                        lazy!(tools, |store: Store| <allocated::CodeEditor {store} />),
                    ),
                    false => (
                        usize::from(view.stalls),
                        html! { <allocated::Allocated key={store.opened} stalls={view.stalls} /> },
                    ),
                };
                (
                    html! { <Switch {labels} {chosen} {onchange} /> },
                    html! { <>{allocated::whose_strip(store)}{body}</> },
                )
            }
        };
        let tools = if view.graph_alone && pane != Pane::Interference {
            html! {}
        } else {
            tools
        };
        let next = shown.iter().skip_while(|shown| **shown != pane).nth(1);
        let onresize = store.view_setter(|view, widths| view.widths = Some(widths));
        html! {
            <>
                <Frame store={store.clone()} {pane} width={widths[pane as usize]} {tools}>{body}</Frame>
                if let Some(&next) = next {
                    <Splitter between={[pane, next]} {widths} {onresize} />
                }
            </>
        }
    };
    let tab = |pane: Pane| {
        let onclick = store.view_setter(move |view, _| view.tab = pane);
        html! { <button aria-pressed={(view.tab == pane).to_string()} {onclick}>{pane.title()}</button> }
    };
    let restore = |pane: Pane| {
        let onclick = store.view_setter(move |view, _| view.hidden.retain(|hidden| *hidden != pane));
        html! { <button aria-label={format!("Show {}", pane.title())} data-then={format!("[aria-label='Hide {}']", pane.title())} {onclick}>{pane.title()}</button> }
    };
    html! {
        <>
            if store.shown_report().is_long() && !store.hides_answers() && !store.is_practising() {
                {lazy!(tools, |link: Shared<ScrollLink>| <overview::Overview {link} />)}
            }
            <nav class="pane-tabs" aria-label="Panes">{for view.panes().map(tab)}</nav>
            <div class={classes!("panes", store.error.is_some().then_some("outdated"), (!store.has_own_report()).then_some("foreign"))}>
                {for Pane::ALL.map(|one| if view.has(one) { pane(one) } else { html! {} })}
                if view.panes().any(|pane| view.hidden.contains(&pane)) {
                    <div class="hidden-panes">{for view.panes().filter(|pane| view.hidden.contains(pane)).map(restore)}</div>
                }
            </div>
        </>
    }
}
