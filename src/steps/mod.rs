//! The stepper: walks through liveness, the allocator or the hazards, with every pane at one moment.

mod bar;
mod keys;
mod transport;
mod trays;

pub use bar::{StepBar, steps_button};
pub use keys::Go;
pub use transport::Transport;
pub use trays::Trays;
