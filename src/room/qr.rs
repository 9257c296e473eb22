//! A link as a QR code that fills the screen, for a class to scan.

use std::fmt::Write;

use qrcodegen::{QrCode, QrCodeEcc};
use yew::prelude::*;

use crate::icon::Icon;
use crate::widgets::Popover;

/// What the largest QR code holds.
const MOST_BYTES: usize = 2953;
/// The blank border that scanners need, in modules.
const MARGIN: i32 = 4;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub url: AttrValue,
}

#[component]
pub fn QrButton(Props { url }: &Props) -> Html {
    if url.len() > MOST_BYTES {
        return html! { <span>{format!("Too long for a QR code, which holds {MOST_BYTES} characters.")}</span> };
    }
    html! {
        <>
            <button class="quiet" popovertarget="qr">{"QR code"}</button>
            <Popover id="qr" label="QR code" class="qr">
                <Code {url} />
                <button class="icon-button" popovertarget="qr" aria-label="Close the QR code">{Icon::Cross.html()}</button>
            </Popover>
        </>
    }
}

#[component]
fn Code(Props { url }: &Props) -> Html {
    // A screen does not get smudged, and less correction makes for larger modules.
    let Ok(code) = QrCode::encode_binary(url.as_bytes(), QrCodeEcc::Low) else { return html! {} };
    let mut path = String::new();
    for y in 0..code.size() {
        for x in (0..code.size()).filter(|&x| code.get_module(x, y)) {
            let _ = write!(path, "M{} {}h1v1h-1z", x + MARGIN, y + MARGIN);
        }
    }
    let side = code.size() + 2 * MARGIN;
    html! {
        <svg viewBox={format!("0 0 {side} {side}")} role="img" aria-label="The link as a QR code">
            <path d={path} />
        </svg>
    }
}
