//! What stands above the panes: the header, the controls and the verdict.

mod controls;
mod field;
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

use crate::state::{Store, Work};
pub use controls::Controls;
pub use field::{Field, on_number};
pub use header::{Header, SharePanel};
pub use library::item as menu_item;
pub use share::copy;
pub use status::Status;
pub use widgets::{Popover, Select, Switch, menu_button};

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
