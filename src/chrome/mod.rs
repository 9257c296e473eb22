//! What stands above the panes: the header, the welcome, the controls and the verdict.

mod controls;
mod header;
mod help;
mod library;
mod open_file;
mod options;
mod share;
mod status;
mod target_choice;
mod target_editor;
mod theme;
mod welcome;

pub use controls::Controls;

pub use header::{Header, SharePanel};
pub use status::Status;
pub use welcome::welcome;
