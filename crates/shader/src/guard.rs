//! naga panics on some malformed shaders. Where a panic can be caught, it becomes a refusal.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use regscope_ir::{Error, Result};

thread_local! {
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
}

pub fn catch<T>(naga: impl FnOnce() -> Result<T>) -> Result<T> {
    static SILENCE: Once = Once::new();
    if cfg!(panic = "abort") {
        return naga();
    }
    SILENCE.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_CATCHING.get() {
                report(info);
            }
        }));
    });
    let was_catching = IS_CATCHING.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(naga));
    IS_CATCHING.set(was_catching);
    outcome.unwrap_or_else(|cause| {
        let detail =
            cause.downcast_ref::<String>().map(String::as_str).or(cause.downcast_ref::<&str>().copied());
        Err(Error::new(format!("naga cannot read this shader: {}", detail.unwrap_or("it gives no cause"))))
    })
}
