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
mod compilation;
pub mod generate;
mod pasted;
mod pipeline;
pub mod reduce;
pub mod stats;

pub use regscope_ir::settings::Settings;
pub use regscope_ir::{Error, Result};

pub use compilation::{Compilation, Verdict};
pub use pipeline::{Colored, Request, compile, compile_with};
