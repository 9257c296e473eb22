//! Frees a large report a little at a time. All at once, it would hold up the page.

use gloo::timers::callback::Timeout;
use regscope_view::report::Report;
use yew::prelude::*;

use crate::shared::Shared;

/// How long to wait for the panes to let go of a report.
const RETRY_MS: u32 = 200;

/// Holds `report` until another replaces it, so that no pane is the last to hold it.
#[hook]
pub fn use_gradual_release(report: &Shared<Report>) {
    use_effect_with(report.clone(), |report| {
        let large = report.needs_parcels().then(|| report.clone());
        move || large.into_iter().for_each(|report| release(report, RETRY_MS))
    });
}

fn release(mut report: Shared<Report>, delay: u32) {
    let next = move || match report.get_mut().map(|report| report.take_parcel().is_some()) {
        None => release(report, RETRY_MS),
        Some(true) => release(report, 0),
        Some(false) => {}
    };
    Timeout::new(delay, next).forget();
}
