//! Glue between components and the browser.

mod listener;
mod media;
mod pause;
mod release;
mod summary;
mod viewport;

pub use listener::{use_first_listener, use_listener};
pub use media::{NARROW_SCREEN, use_media_query};
pub use pause::use_is_still;
pub use release::use_gradual_release;
pub use summary::use_summary;
pub use viewport::{Viewport, use_size, use_viewport};
