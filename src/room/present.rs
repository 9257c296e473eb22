//! The way into presenting, and the presenter's few controls.

use regscope_ir::settings::Allocator;
use yew::prelude::*;

use crate::icon::Icon;
use crate::state::{Action, Pane, Store, View};
use crate::widgets::{Popover, menu_button};

/// What the presenter calls up or puts away for a moment. It is not in links.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Extras {
    pub controls: bool,
    pub no_text: bool,
}

/// Something that the presenter switches, by its key or in the Show menu.
#[derive(Clone, Copy)]
pub enum Toggle {
    Pane(Pane),
    Answers,
    Controls,
    Text,
}

pub const TOGGLES: [(&str, Toggle); 7] = [
    ("1", Toggle::Pane(Pane::Input)),
    ("2", Toggle::Pane(Pane::Intervals)),
    ("3", Toggle::Pane(Pane::Interference)),
    ("4", Toggle::Pane(Pane::Allocated)),
    ("A", Toggle::Answers),
    ("C", Toggle::Controls),
    ("T", Toggle::Text),
];

impl Toggle {
    fn label(self) -> &'static str {
        match self {
            Self::Pane(pane) => pane.title(),
            Self::Answers => "Answers",
            Self::Controls => "Controls",
            Self::Text => "Note and lesson",
        }
    }

    fn is_on(self, view: &View, extras: Extras) -> bool {
        match self {
            Self::Pane(pane) => view.shown().contains(&pane),
            Self::Answers => !view.hides_answers(),
            Self::Controls => extras.controls,
            Self::Text => !extras.no_text,
        }
    }

    pub fn switch(self, store: &Store, extras: &UseStateHandle<Extras>) {
        let on = self.is_on(&store.work.view, **extras);
        let change = |change: Box<dyn FnOnce(&mut View)>| store.dispatch(Action::View(change));
        match self {
            Self::Pane(pane) => change(Box::new(move |view| switch_pane(view, pane))),
            Self::Answers if on => change(Box::new(|view| view.veiled = Pane::RESULTS.to_vec())),
            Self::Answers => change(Box::new(|view| view.veiled.clear())),
            Self::Controls => extras.set(Extras { controls: !on, ..**extras }),
            Self::Text => extras.set(Extras { no_text: on, ..**extras }),
        }
    }
}

/// Shows or hides a pane, unless it is the only one.
fn switch_pane(view: &mut View, pane: Pane) {
    let shown = view.shown();
    if shown != [pane] {
        view.enlarged = None;
        view.hidden = Pane::ALL.into_iter().filter(|one| shown.contains(one) == (*one == pane)).collect();
    }
}

pub fn present_button(store: &Store) -> Html {
    // Four panes do not fit in large type, so the picture that the allocator does not use goes.
    let colours = matches!(store.config.options.allocator, Allocator::Color | Allocator::Greedy);
    let spare = if colours { Pane::Intervals } else { Pane::Interference };
    let onclick = store.view_setter(move |view, _| {
        view.presenting = true;
        if view.shown().len() == Pane::ALL.len() {
            view.hidden.push(spare);
        }
    });
    html! { <button class="present" {onclick}>{"Present"}</button> }
}

pub fn presenter_tools(store: &Store, extras: &UseStateHandle<Extras>) -> Html {
    let row = |(key, toggle): (&'static str, Toggle)| {
        let on = toggle.is_on(&store.work.view, **extras);
        let (store, extras) = (store.clone(), extras.clone());
        html! {
            <button
                class="item" aria-pressed={on.to_string()} aria-keyshortcuts={key}
                onclick={move |_| toggle.switch(&store, &extras)}
            >
                {Icon::Check.html()}{toggle.label()}<kbd aria-hidden="true">{key}</kbd>
            </button>
        }
    };
    html! {
        <div class="tools" data-then=".present">
            {menu_button("show", "Show")}
            <Popover id="show" label="Show" class="toggles">
                {for TOGGLES.map(row)}
                <p class="caption">{"Page Down reveals and moves on; Page Up goes back."}</p>
            </Popover>
            <button popovertarget="share">{"Share"}</button>
            {Icon::Cross.button("Stop presenting", store.view_setter(|view, _| view.presenting = false))}
        </div>
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pane_joins_an_enlarged_one_and_the_last_pane_stays() {
        let mut view = View { enlarged: Some(Pane::Allocated), ..View::default() };
        switch_pane(&mut view, Pane::Input);
        assert_eq!(view.shown(), [Pane::Input, Pane::Allocated]);
        switch_pane(&mut view, Pane::Allocated);
        switch_pane(&mut view, Pane::Input);
        assert_eq!(view.shown(), [Pane::Input]);
    }
}
