//! Regscope's compiler. It has no I/O and no clock, and gives the same bytes on every platform.
//!
//! ```
//! use regscope_core::{Settings, Verdict, compile};
//!
//! let compilation = compile("c = a * b\nret c, a", &Settings::default().with("regs", 2))?;
//! assert_eq!(compilation.verdict(), Verdict::Ok);
//! assert_eq!(compilation.stats.registers, 2);
//! # Ok::<(), regscope_core::Error>(())
//! ```

#![warn(clippy::disallowed_methods)]

pub mod chooser;

pub mod generate;
mod pasted;
pub mod pipeline;
pub mod reduce;
pub mod stats;
mod summary;

pub use regscope_ir::settings::Settings;
pub use regscope_ir::{Error, Result};

pub use pipeline::{Diagnostic, Verdict};
pub use summary::{Summary, compile};
