//! Regscope's compiler. It has no I/O and no clock, and gives the same bytes on every platform.

pub mod error;
pub mod ir;
pub mod limits;
pub mod link;
pub mod settings;
pub mod target;
pub mod tgsi;

pub use error::{Error, Lines, Result, Span};
pub use settings::{Config, Settings};
