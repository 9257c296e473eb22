//! The four linked panes, and the ones below them.

mod allocated;
mod allocators;
mod code_text;
mod frame;
mod input;
mod interference;
mod intervals;
mod lanes;
mod scrolling;
mod splitter;
mod why;

use regscope_core::report::Problem;
use yew::prelude::*;

pub use allocators::AllocatorTable;
pub use why::Why;

use crate::shared::Shared;
use crate::state::{Action, Pane, Store};
use frame::{Frame, Switch};
use scrolling::ScrollLink;
use splitter::Splitter;

/// The height in pixels of a line of code in every pane; `--row` in the styles.
const ROW: f32 = 26.0;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub store: Store,
}

#[component]
pub fn Panes(Props { store }: &Props) -> Html {
    let view = &store.work.view;
    let shown = view.shown();
    let widths = view.widths(!store.report.as_typed);
    let link = (*use_state(Shared::<ScrollLink>::default)).clone();
    let dispatcher = store.dispatcher();
    let onedit = use_callback((), move |text, ()| dispatcher.dispatch(Action::Edit(text)));

    // Keyed by the work, so that opening another starts from the top.
    let pane = |pane: Pane| {
        let (tools, body) = match pane {
            Pane::Input => {
                let error: Option<Problem> = store.error.clone();
                let (source, opened) = (store.work.source.clone(), store.opened);
                let onedit = onedit.clone();
                (html! {}, html! { <input::Input {source} {opened} {error} {onedit} link={link.clone()} /> })
            }
            Pane::Intervals => {
                let by_register = view.by_register;
                let onchange = store.view_setter(|view, on| view.by_register = on);
                let beside_input = shown.contains(&Pane::Input);
                (
                    html! { <Switch labels={["By value", "By register"]} second={by_register} {onchange} /> },
                    html! {
                        <intervals::Intervals
                            key={store.opened} {by_register} {beside_input} link={link.clone()}
                        />
                    },
                )
            }
            Pane::Interference => {
                let onchange = store.view_setter(|view, on| view.matrix = on);
                (
                    html! { <Switch labels={["Graph", "Matrix"]} second={view.matrix} {onchange} /> },
                    html! { <interference::Interference key={store.opened} matrix={view.matrix} /> },
                )
            }
            Pane::Allocated => {
                let onchange = store.view_setter(|view, on| view.stalls = on);
                (
                    html! { <Switch labels={["Values", "Stalls"]} second={view.stalls} {onchange} /> },
                    html! { <allocated::Allocated key={store.opened}  stalls={view.stalls} /> },
                )
            }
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
        html! { <button aria-label={format!("Show {}", pane.title())} {onclick}>{pane.title()}</button> }
    };
    html! {
        <>
            <nav class="pane-tabs" aria-label="Panes">{for Pane::ALL.map(tab)}</nav>
            <div class={classes!("panes", store.error.is_some().then_some("outdated"))}>
                {for Pane::ALL.map(pane)}
                if !view.hidden.is_empty() {
                    <div class="hidden-panes">{for view.hidden.iter().copied().map(restore)}</div>
                }
            </div>
        </>
    }
}
