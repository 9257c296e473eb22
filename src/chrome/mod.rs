//! What stands above the panes: the header, the controls and the verdict.

mod controls;
mod header;
mod help;
mod library;
mod open_file;
mod options;
mod share;
mod status;
mod target_editor;
mod theme;
mod widgets;

use yew::prelude::*;

pub use controls::Controls;
pub use header::Header;
pub use library::item as menu_item;
pub use share::copy;
pub use status::Status;
pub use widgets::{Popover, Select, Switch, menu_button, on_number};

use crate::state::{Store, Work};

#[derive(PartialEq, Properties)]
pub struct StoreProps {
    pub store: Store,
}

/// For a component that can also open another work, in a new history entry.
#[derive(PartialEq, Properties)]
pub struct OpenProps {
    pub store: Store,
    pub open: Callback<Work>,
}
