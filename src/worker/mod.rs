//! Compiling happens in a worker, so that the page never waits and can stop a runaway job.
//! crates/worker is the other end.

mod client;
pub mod modules;

pub use client::{Compiler, use_answer, use_worker};
