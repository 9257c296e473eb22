//! The border between two panes, moved by dragging or with the arrow keys.

use web_sys::Element;
use yew::prelude::*;

use crate::state::{Pane, share, with_share};

const KEY_STEP: f32 = 0.04;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub between: [Pane; 2],
    pub widths: [f32; 4],
    pub onresize: Callback<[f32; 4]>,
}

fn bounds(pane: Pane) -> Option<web_sys::DomRect> {
    let selector = format!(".pane[aria-label='{}']", pane.title());
    Some(gloo::utils::document().query_selector(&selector).ok()??.get_bounding_client_rect())
}

#[component]
pub fn Splitter(props: &Props) -> Html {
    let (between, widths) = (props.between, props.widths);
    let current = share(widths, between);
    let resize = props.onresize.reform(move |share| with_share(widths, between, share));
    let onpointerdown = |event: PointerEvent| {
        // This fails only when the pointer is gone, and then there is no drag to follow.
        let _ = event.target_unchecked_into::<Element>().set_pointer_capture(event.pointer_id());
    };
    let drag = resize.filter_reform(move |event: PointerEvent| {
        let dragging = event.target_unchecked_into::<Element>().has_pointer_capture(event.pointer_id());
        dragging.then_some(())?;
        let (left, right) = (bounds(between[0])?.left(), bounds(between[1])?.right());
        Some(((f64::from(event.client_x()) - left) / (right - left)) as f32)
    });
    let nudge = resize.filter_reform(move |event: KeyboardEvent| match event.key().as_str() {
        "ArrowLeft" => Some(current - KEY_STEP),
        "ArrowRight" => Some(current + KEY_STEP),
        _ => None,
    });
    html! {
        <div
            class="splitter" role="separator" tabindex="0" aria-orientation="vertical"
            aria-label={format!("Width of {}", between[0].title())}
            aria-valuenow={format!("{:.0}", 100.0 * current)}
            {onpointerdown}
            onpointermove={move |event| { drag.emit(event); }}
            onkeydown={move |event| { nudge.emit(event); }}
        />
    }
}
