//! Each pane's tabs, and the view that its chosen tab shows. Views are keyed by the work, so that
//! opening another starts from the top.

use regscope_view::steps::Beside;
use yew::prelude::*;

use super::{PanesProps, allocated, blank, cover, flow, input, interference, intervals, passes, picture};
use crate::code::unanswered;
use crate::debugger::Debugger;
use crate::lazy::lazy;
use crate::room::is_presenting;
use crate::state::{InputTab, Pane, Store, View, Work};
use crate::steps::Trays;
use crate::widgets::Switch;

pub struct Shown {
    pub tabs: Html,
    pub body: Html,
}

/// A tab's label, whether it is the chosen one, and how to choose it.
type Tab = (&'static str, bool, fn(&mut View));

fn switch(store: &Store, tabs: Vec<Tab>) -> Html {
    let labels: Vec<_> = tabs.iter().map(|tab| tab.0).collect();
    let chosen = tabs.iter().position(|tab| tab.1).unwrap_or(0);
    let onchange = store.view_setter(move |view, tab: usize| tabs[tab].2(view));
    html! { if labels.len() > 1 { <Switch {labels} {chosen} {onchange} /> } }
}

/// `row` is the height of a line of the source.
pub fn of(pane: Pane, props: &PanesProps, onedit: &Callback<String>, row: f32) -> Shown {
    let store = &props.store;
    let is_blank = match store.awaited_text() {
        None => false,
        Some(_) if pane == Pane::Allocated => store.work.judged_code().is_none(),
        // An assignment is written from the last result's graph.
        Some(awaited) => awaited == Pane::Input || store.report.values.is_empty(),
    };
    let (mut tabs, body) = match pane {
        _ if let Some(veil) = store.veil(pane) => (Vec::new(), cover::cover(store, pane, veil)),
        Pane::Input => input(props, onedit.clone(), row),
        _ if is_blank => (Vec::new(), blank::promise(pane)),
        Pane::Intervals => intervals(props, row),
        Pane::Interference => interference(store),
        Pane::Allocated => allocated(store),
    };
    if store.work.view.graph_alone && pane != Pane::Interference {
        tabs.clear();
    }
    Shown { tabs: switch(store, tabs), body }
}

fn input(
    PanesProps { store, open, link }: &PanesProps,
    onedit: Callback<String>,
    row: f32,
) -> (Vec<Tab>, Html) {
    let chosen = store.work.view.shown_input_tab();
    let mut tabs: Vec<Tab> = vec![
        ("Source", chosen == InputTab::Source, |view| view.input_tab = InputTab::Source),
        ("Passes", chosen == InputTab::Passes, |view| view.input_tab = InputTab::Passes),
        ("Flow graph", chosen == InputTab::FlowGraph, |view| view.input_tab = InputTab::FlowGraph),
    ];
    tabs.retain(|tab| tab.0 != "Passes" || !store.is_listing());
    tabs.retain(|_| !store.work.view.is_on_board());
    let error = store.error.clone().filter(|error| !error.in_allocated && store.awaited_text().is_none());
    let (source, opened, is_pair) =
        (store.work.source.clone(), store.opened, store.work.judged_code().is_some());
    let (language, about) = (input::reading::language(store), input::about_strip(store));
    let body = html! {
        <>
            // It stays mounted, so that it keeps its undo history.
            <div class="source" hidden={chosen != InputTab::Source}>
                <input::Input
                    first_line={store.config.options.lines_from.number()} {row} {source} {opened} owner={store.work.id} {error}
                    {onedit} {language} {about} plain={store.hides_answers()} locked={store.is_practising()} link={link.clone()}
                    settings={store.work.settings.clone()}
                />
                if store.work.source.is_empty() {
                    {lazy!(menus, |is_pair: bool, open: Callback<Work>| {blank::invitation(is_pair, &open)})}
                }
            </div>
            {match chosen {
                InputTab::Source => html! {},
                InputTab::Passes if store.hides_answers() => cover::withheld(),
                InputTab::Passes => lazy!(tools, |opened: u32, store: Store| <passes::Passes key={opened} {store} />),
                InputTab::FlowGraph => lazy!(tools, |opened: u32, store: Store| <flow::FlowGraph key={opened} {store} />),
            }}
        </>
    };
    (tabs, body)
}

fn intervals(PanesProps { store, link, .. }: &PanesProps, row: f32) -> (Vec<Tab>, Html) {
    let view = &store.work.view;
    let (by_register, table) = (view.by_register, view.live_table);
    let tabs: Vec<Tab> = vec![
        ("By value", !by_register && !table, |view| (view.by_register, view.live_table) = (false, false)),
        ("By register", by_register && !table, |view| (view.by_register, view.live_table) = (true, false)),
        ("Table", table, |view| (view.by_register, view.live_table) = (false, true)),
    ];
    let body = html! {
        <>
            if table {
                {lazy!(teaching, |store: Store| <intervals::LiveSets key={store.opened} store={store.clone()} />)}
            } else {
                <intervals::Intervals key={store.opened} {by_register} {row} beside_input={view.shows_source()} link={link.clone()} />
            }
            <Trays beside={Beside::Intervals} />
        </>
    };
    (tabs, body)
}

fn interference(store: &Store) -> (Vec<Tab>, Html) {
    let (view, lists) = (&store.work.view, store.lists_variables());
    let mut tabs: Vec<Tab> = vec![
        ("Graph", !view.matrix && !lists, |view| (view.matrix, view.variables) = (false, Some(false))),
        ("Matrix", view.matrix, |view| view.matrix = true),
    ];
    if store.may_list_variables() {
        tabs.push(("Variables", lists, View::list_variables));
    }
    let body = if lists {
        lazy!(tools, |store: Store| <interference::Variables key={store.opened} store={store.clone()} />)
    } else {
        html! { <interference::Interference key={store.opened} matrix={view.matrix} presenting={is_presenting(store)} /> }
    };
    (tabs, body)
}

fn allocated(store: &Store) -> (Vec<Tab>, Html) {
    fn show(view: &mut View, stalls: bool, picture: bool, debug: bool) {
        (view.stalls, view.picture) = (stalls, picture);
        view.set_debugging(debug);
    }
    if store.is_listing() {
        let takes_code = store.is_mir() && !store.config.options.reallocate;
        let body = match takes_code && store.work.view.editing && store.work.allocated.is_some() {
            true => lazy!(tools, |store: Store| <allocated::CodeEditor {store} />),
            false => html! { <allocated::Allocated key={store.opened} stalls=false /> },
        };
        return (Vec::new(), html! { <>{takes_code.then(|| allocated::mir_strip(store))}{body}</> });
    }
    let (view, debug) = (&store.work.view, store.is_debugging());
    let has_picture = store.shown_report().has_picture;
    let picture = view.picture && has_picture && !debug;
    let has_stalls = store.config.target.has_hazards();
    let stalls = view.stalls && has_stalls;
    let mut tabs: Vec<Tab> =
        vec![("Code", !stalls && !picture && !debug, |view| show(view, false, false, false))];
    if has_stalls {
        tabs.push(("Stalls", stalls && !picture && !debug, |view| show(view, true, false, false)));
    }
    if has_picture {
        tabs.push(("Picture", picture, |view| show(view, false, true, false)));
    }
    if store.pin().is_none() {
        tabs.push(("Debug", debug, |view| show(view, false, false, true)));
    }
    let body = match debug {
        true if store.hides_answers() => cover::withheld(),
        true if !store.has_own_report() => unanswered(None),
        true => lazy!(tools, |store: Store| <Debugger key={store.opened} store={store.clone()} />),
        false if picture => lazy!(tools, |store: Store| <picture::Picture {store} />),
        false if view.editing && store.work.judged_code().is_some() => {
            lazy!(tools, |store: Store| <allocated::CodeEditor {store} />)
        }
        false => html! { <allocated::Allocated key={store.opened} {stalls} /> },
    };
    (tabs, html! { <>{allocated::whose_strip(store)}{body}</> })
}
