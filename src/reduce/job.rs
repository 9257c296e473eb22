//! The worker's end of reducing. A reduction is many short jobs, and each answers with the best so far.

use std::cell::RefCell;

use js_sys::Date;
use regscope_core::reduce::{Original, Property, Reducer};
use regscope_core::{Request, Result};

use crate::worker::{Answer, Job};

const SLICE_MS: f64 = 100.0;

thread_local! {
    /// A worker serves one reduction, and ends with it.
    static REDUCER: RefCell<Option<Reducer>> = const { RefCell::new(None) };
}

/// Goes on with the reduction under way, if there is one.
pub fn resume() -> Option<Answer> {
    REDUCER.with_borrow_mut(|reducer| reducer.as_mut().map(run_slice))
}

pub fn start(job: &Job, request: &Request, property: Property) -> Result<Answer> {
    let original = Original {
        source: &job.source,
        settings: &job.settings,
        allocated: request.allocated,
        read: request.read,
    };
    let reducer = Reducer::new(original, property, &mut |_| true)?;
    Ok(REDUCER.with_borrow_mut(|kept| run_slice(kept.insert(reducer))))
}

fn run_slice(reducer: &mut Reducer) -> Answer {
    let end = Date::now() + SLICE_MS;
    while !reducer.is_done() && Date::now() < end {
        reducer.step(&mut |_| true);
    }
    Answer::Reduced(reducer.progress(), reducer.best().clone())
}
