//! What every view of code shares: highlighted lines, listings, scrolling, and what shows in their place.

pub mod code_text;
pub mod listing;
pub mod scrolling;

use regscope_view::job::{Answer, Task};
use yew::prelude::*;

use crate::crash::failure;
use crate::state::State;

/// The height in pixels of a line of code in every pane; `--row` in the styles.
pub const ROW: f32 = 26.0;

/// What a view shows in place of the answer that it asked a worker for.
pub fn unanswered(answer: Option<&Answer>) -> Html {
    let text =
        if let Some(Answer::Refused(problem)) = answer { failure(problem) } else { "Compiling…".into() };
    html! { <p class="caption">{text}</p> }
}

/// Why there is nothing to ask the allocators, if the program is machine code.
pub fn nothing_to_allocate(state: &State) -> Option<Html> {
    const TEXT: &str = "This code already has its registers, so no allocator or budget changes it.";
    let is_machine_code = state.report.as_written && state.job_on_report(Task::Compile).allocated.is_none();
    (is_machine_code && state.error.is_none()).then(|| html! { <p class="caption">{TEXT}</p> })
}
