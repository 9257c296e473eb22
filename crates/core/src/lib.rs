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

pub mod alloc;
pub mod analysis;
mod budget;
pub mod check;
pub mod compare;
mod compilation;
pub mod debug;
pub mod error;
pub mod exercise;
pub mod export;
pub mod foreign;
pub mod generate;
pub mod graph;
pub mod hazard;
pub mod history;
pub mod ir;
pub mod lesson;
pub mod limits;
pub mod link;
pub mod order;
mod parallel_copy;
pub mod passes;
mod pasted;
pub mod picture;
mod pipeline;
pub mod reduce;
pub mod report;
pub mod settings;
pub mod sim;
pub mod stats;
pub mod steps;
pub mod target;
pub mod text;
pub mod tgsi;
mod union_find;

pub use compilation::{Compilation, Verdict, spell_bits};
pub use error::{Error, Lines, Result, Span};
pub use pipeline::{Request, compile, compile_if_basic, compile_with};
pub use settings::{Config, Settings};
