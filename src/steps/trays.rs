//! The algorithm's own lists at the foot of a pane: the stack, the active intervals and so on.

use regscope_view::steps::{Beside, Item, Tray};
use yew::prelude::*;

use crate::focus::{Focus, tag, use_focus};

/// A longer list shows its end, which is the top of a stack.
const MOST_ITEMS: usize = 48;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub beside: Beside,
}

#[component]
pub fn Trays(props: &Props) -> Html {
    let focus = use_focus();
    let all = focus.moment.iter().flat_map(|moment| &moment.trays);
    let trays: Vec<_> = all.filter(|tray| tray.beside == props.beside).map(|own| tray(&focus, own)).collect();
    html! {
        if !trays.is_empty() {
            <div class={classes!("trays", (props.beside == Beside::Allocated).then_some("short"))} tabindex="0" role="group" aria-label="The step's lists">{trays}</div>
        }
    }
}

fn tray(focus: &Focus, tray: &Tray) -> Html {
    let skipped = tray.items.len().saturating_sub(MOST_ITEMS);
    let item = |item: &Item| {
        let lit = item.subject.is_some_and(|subject| focus.is_on(subject)).then_some("lit");
        html! {
            <li class={classes!(item.register.map(|_| classes!("coloured", focus.colour(item.register))), lit)} data-subject={item.subject.map(tag)}>
                <b>{&item.label}</b>
                if !item.detail.is_empty() {
                    {" "}{&item.detail}
                }
            </li>
        }
    };
    html! {
        <div class="tray">
            <span>{&tray.title}</span>
            <ul aria-label={tray.title.clone()}>
                if skipped > 0 {
                    <li>{format!("{skipped} more")}</li>
                }
                {for tray.items[skipped..].iter().map(item)}
            </ul>
        </div>
    }
}
