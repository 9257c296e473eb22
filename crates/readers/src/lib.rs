//! Readers of other notations than the IR's own, and telling which notation a text is in.
//!
//! WGSL, GLSL and SPIR-V are read by `regscope-shader`, which is a download of its own.

#![warn(clippy::disallowed_methods)]

pub mod assembly;
mod bril;
mod c;
pub mod course;
mod detect;
pub mod familiar;
pub mod foreign;
pub mod graph;
mod intervals;
mod llvm;
mod lowering;
pub mod mir;
pub mod tgsi;

pub use detect::{EXTENSIONS, configure, language_of, settings_of_file_name};
