//! Regscope's compiler as a library: register allocators, wait insertion, a checker and a simulator.
//! It has no I/O and no clock, and gives the same bytes on every platform.
//!
//! [`compile`] does everything to a text in any of Regscope's languages:
//!
//! ```
//! use regscope_core::{Settings, Verdict, compile};
//!
//! let compilation = compile("c = a * b\nret c, a", &Settings::default().with("regs", 2))?;
//! assert_eq!(compilation.verdict(), Verdict::Ok);
//! assert_eq!(compilation.stats.registers, 2);
//! # Ok::<(), regscope_core::Error>(())
//! ```
//!
//! The same pipeline can be run a step at a time:
//!
//! | To | Use |
//! |---|---|
//! | Make a [`Function`] | [`Builder`] or [`parse`] |
//! | Ask whether a machine can run it | [`validate`] |
//! | Give it registers and waits | [`allocate`] |
//! | Judge anyone's allocation of it | [`check`] |
//! | Run an allocation | [`simulate`] |
//! | Make random programs, or shrink a failing one | [`generate`], [`reduce`] |
//! | See every analysis, event and run | [`pipeline`] |
//!
//! [`Settings`] choose the target, the allocator and the budget. Bad input is an [`Error`], never a panic.
//!
//! TGSI, WGSL, GLSL and SPIR-V need the feature `shaders`, which is on by default.

#![deny(missing_docs)]
#![warn(clippy::disallowed_methods)]

// The steps name nodes as the `moves` setting does, and so share this.
#[doc(hidden)]
pub mod chooser;
pub mod generate;
mod library;
mod pasted;
pub mod pipeline;
pub mod reduce;
pub mod stats;

pub use regscope_ir::error::{ErrorKind, Shortage};
pub use regscope_ir::settings::Settings;
pub use regscope_ir::{Error, Opcode, Result, Span, Type};

pub use library::{
    Allocated, Builder, Function, Label, Run, Summary, Value, allocate, check, compile, parse, simulate,
    validate,
};
pub use pipeline::{Diagnostic, Verdict};
