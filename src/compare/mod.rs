//! The Compare panel: settings that were kept, A, against those of the controls, B.

mod chart;
mod diff;
mod sweep;
mod trade;

use regscope_ir::settings::Settings;
use regscope_view::link::without_defaults;
use yew::prelude::*;

use crate::icon::Icon;
use crate::state::{Action, Comparing, Store, StoreProps};
use crate::widgets::Switch;

fn setter<T: 'static>(store: &Store, set: impl Fn(&mut Comparing, T) + Clone + 'static) -> Callback<T> {
    store.view_setter(move |view, input| {
        view.allocator_table = false;
        set(view.compare.get_or_insert_default(), input)
    })
}

/// Makes A the settings in use, with a change.
pub fn compare_with(store: &Store, change: impl Fn(&mut Settings) + Clone + 'static) -> Callback<MouseEvent> {
    let state = store.clone();
    setter(store, move |comparing, _| {
        *comparing = state.kept_as_a(comparing.clone());
        change(&mut comparing.kept);
    })
}

fn close(store: &Store) -> Callback<MouseEvent> {
    store.view_setter(|view, _| view.compare = None)
}

pub fn compare_button(store: &Store) -> Html {
    let is_open = store.work.view.shows_compare();
    let onclick = match store.work.view.compare {
        Some(_) if is_open => close(store),
        Some(_) => setter(store, |_, _| ()),
        None => compare_with(store, |_| ()),
    };
    html! {
        <button
            class="action compare-button" aria-pressed={is_open.to_string()} hidden={store.hides_answers() || store.is_mid_walk()}
            title={if !store.has_allocators() { "Keep this text as A, and paste another as B" } else { "Two configurations side by side, and a chart against the budget" }}
            {onclick}
        >
            {"Compare"}
        </button>
    }
}

fn swap(store: &Store) -> Callback<MouseEvent> {
    let (store, keep) = (store.clone(), compare_with(store, |_| ()));
    Callback::from(move |click| {
        let kept = without_defaults(&store.work.source, store.kept_settings());
        keep.emit(click);
        store.dispatch(Action::Configure(Box::new(move |settings| *settings = kept)));
    })
}

#[component]
pub fn Compare(StoreProps { store }: &StoreProps) -> Html {
    let comparing = store.work.view.compare.clone().unwrap_or_default();
    let onchange = setter(store, |comparing, chosen: usize| comparing.chart = chosen == 1);
    html! {
        <section class="pane compare" aria-label="Compare" data-then=".compare-button">
            <header>
                <h2>{"Compare"}</h2>
                if !store.is_listing() {
                    <Switch labels={vec!["Code", "Budget chart"]} chosen={usize::from(comparing.chart)} {onchange} />
                }
                <button class="action keep" onclick={compare_with(store, |_| ())}>{"Keep as A"}</button>
                if store.work.allocated.is_none() && !store.is_listing() {
                    <button class="action" title="Give the controls A's settings, and keep B's as A" onclick={swap(store)}>{"Swap"}</button>
                }
                {Icon::Cross.button("Close the comparison", close(store))}
            </header>
            if comparing.chart {
                <sweep::Sweep store={store.clone()} />
            } else {
                <diff::Diff store={store.clone()} />
            }
        </section>
    }
}
