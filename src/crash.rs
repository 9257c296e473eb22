//! Crashes. The report is made by www/crash.ts, which still runs when this module has stopped.

use std::cell::RefCell;

use regscope_view::report::Problem;
use wasm_bindgen::prelude::*;
use yew::prelude::*;

use crate::prose::prose;
use crate::state::Work;

/// How the message of a worker that crashed begins.
pub const CRASHED: &str = "The compiler crashed, which is a bug in Regscope";

#[wasm_bindgen(js_namespace = regscopeCrash)]
extern "C" {
    fn watch(version: &str, work: JsValue);
    fn offer(message: &str);
    fn stop(message: &str);
    #[wasm_bindgen(js_name = hasStopped)]
    pub fn has_stopped() -> bool;
}

thread_local! {
    static LATEST: RefCell<Work> = RefCell::default();
}

/// From now on, a panic on the page's own thread saves the text and says what happened.
pub fn watch_the_page() {
    let work = || LATEST.with_borrow(|work| serde_json::to_string(work).unwrap_or_default());
    watch(env!("CARGO_PKG_VERSION"), Closure::<dyn Fn() -> String>::new(work).into_js_value());
    yew::set_custom_panic_hook(Box::new(|panic| stop(&panic.to_string())));
}

/// Notes the work that is about to be drawn.
pub fn remember(work: &Work) {
    LATEST.set(work.clone());
}

/// Why a job has no answer: it was refused, or the compiler crashed.
pub fn failure(problem: &Problem) -> Html {
    match problem.message.starts_with(CRASHED) {
        true => html! { <>{CRASHED}{". Your text is kept. "}{report_button(&problem.message)}</> },
        false => prose(&format!("Refused: {problem}")),
    }
}

/// Offers a bug report, if the message tells of a crash.
pub fn report_button(message: &str) -> Html {
    let Some(start) = message.find(CRASHED) else { return Html::default() };
    let message = message[start..].to_owned();
    html! { <button class="quiet" onclick={move |_| offer(&message)}>{"Bug report"}</button> }
}
