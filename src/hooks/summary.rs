//! Work on a whole report that can lag a moment behind the panes.

use std::rc::Rc;

use gloo::timers::callback::Timeout;
use regscope_view::report::Report;
use yew::prelude::*;

use crate::shared::Shared;

/// What `make` makes of `report`, and whether it is still that of an earlier one.
///
/// For a large report it is made in a task of its own, so that no one task does every pane's work.
#[hook]
pub fn use_summary<T>(report: &Shared<Report>, make: fn(&Report) -> T) -> (Rc<T>, bool)
where
    T: Default + 'static,
{
    let (latest, redraw) = (use_mut_ref(|| (Rc::<T>::default(), true)), use_force_update());
    let slot = latest.clone();
    // A newer report drops the timer, which cancels it.
    use_memo(report.clone(), move |report| {
        slot.borrow_mut().1 = true;
        let (report, is_large) = (report.clone(), report.needs_parcels());
        let work = move || *slot.borrow_mut() = (Rc::new(make(&report)), false);
        if !is_large {
            work();
            return None;
        }
        Some(Timeout::new(0, move || {
            work();
            redraw.force_update();
        }))
    });
    (*latest).borrow().clone()
}
