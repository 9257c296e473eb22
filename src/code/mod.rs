//! What every view of code shares: highlighted lines, listings, scrolling, and what shows in their place.

pub mod code_text;
pub mod lengths;
pub mod listing;
pub mod scrolling;

use regscope_view::job::{Answer, Task};
use yew::prelude::*;

use crate::crash::failure;
use crate::state::State;

/// The height in pixels of a line of code; `--row` in the styles.
pub const ROW: f32 = 18.0;

/// The height of a line in the editor and the timeline. A short program has room to set its reads and writes apart.
pub fn source_row(state: &State) -> f32 {
    const ROOMY: f32 = 25.0;
    const SHORT: usize = 14;
    let is_short =
        state.work.source.lines().nth(SHORT).is_none() && !state.config.options.language.is_shader();
    if is_short && !state.work.view.presenting { ROOMY } else { ROW }
}

/// What a view shows in place of the answer that it asked a worker for.
pub fn unanswered(answer: Option<&Answer>) -> Html {
    let text =
        if let Some(Answer::Refused(problem)) = answer { failure(problem) } else { "Compiling…".into() };
    html! { <p class="caption">{text}</p> }
}

/// Why there is nothing to ask the allocators, if the program is machine code.
pub fn nothing_to_allocate(state: &State) -> Option<Html> {
    const TEXT: &str = "This code already has its registers, so no allocator or budget changes it.";
    let is_machine_code =
        state.report.as_written && !state.is_mir() && state.job_on_report(Task::Compile).allocated.is_none();
    (is_machine_code && state.error.is_none()).then(|| html! { <p class="caption">{TEXT}</p> })
}
