//! The worker that a link or a keystroke waits for. It only compiles, so it is soon downloaded.

use regscope_ir::settings::Settings;
use regscope_view::job::{Job, Task};
use wasm_bindgen::prelude::*;

fn main() {
    regscope_worker::serve(regscope_worker::report);
}

/// For www/first.mjs: the job of compiling `source` as it stands, and its answer.
#[wasm_bindgen]
pub fn answer_ahead(source: &str) -> Result<Vec<u8>, JsError> {
    let job = Job {
        task: Task::Compile,
        source: source.into(),
        allocated: None,
        settings: Settings::default(),
        exercise: None,
    };
    Ok(postcard::to_allocvec(&(&job, regscope_worker::report(&job)?))?)
}
