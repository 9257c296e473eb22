//! Runs the page's jobs in a web worker. `src/worker` is the page's end, and www/worker.ts lies between.

#![warn(clippy::disallowed_methods)]

mod compile;
mod kept;
mod tools;

use regscope_ir::Result;
use regscope_view::job::{Answer, Job, Reply};
use regscope_view::report::Problem;
use wasm_bindgen::prelude::*;

pub use compile::report;
pub use tools::answer;

#[wasm_bindgen(js_namespace = regscopeWorker)]
extern "C" {
    fn listen(on_job: JsValue);
    fn post(reply: Vec<u8>);
}

fn reply(reply: &Reply) {
    post(postcard::to_allocvec(reply).expect("a reply is plain data"));
}

/// Answers each job that the page sends from now on.
pub fn serve(answer: fn(&Job) -> Result<Answer>) {
    // A panic aborts without its message; an error carries it to the page.
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
    let on_job = move |message: Vec<u8>| {
        let job: Job = postcard::from_bytes(&message).expect("both ends are of one build");
        send(answer(&job).unwrap_or_else(|error| Answer::Refused(Problem::new(error, &job.source))));
        compile::release();
    };
    listen(Closure::<dyn Fn(Vec<u8>)>::new(on_job).into_js_value());
    reply(&Reply::Ready);
}

fn send(mut answer: Answer) {
    let mut replies = Vec::new();
    if let Answer::Report(report) = &mut answer {
        report.make_index();
        while let Some(parcel) = report.take_parcel() {
            replies.push(Reply::Parcel(parcel));
        }
    }
    replies.push(Reply::Answer(Box::new(answer), replies.len()));
    replies.iter().rev().for_each(reply);
}
