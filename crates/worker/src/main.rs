//! Runs the page's jobs in a web worker. `src/worker` is the page's end, and www/worker.ts lies between.

#![warn(clippy::disallowed_methods)]

/// `load!(part, TYPE, value)` awaits the value, such as a function. A release keeps whatever only that value reaches
/// in a file of its own, named after the part, so that a link to plain IR does not wait for it.
macro_rules! load {
    ($part:ident, $type:ty, $value:expr) => {{
        #[cfg(split)]
        #[wasm_split_helpers::wasm_split($part, fallible)]
        fn $part() -> std::result::Result<$type, wasm_split_helpers::SplitLoaderError> {
            Ok($value)
        }
        #[cfg(split)]
        let value = $part().await.map_err(|_| regscope_ir::Error::new(regscope_view::job::NOT_LOADED))?;
        #[cfg(not(split))]
        let value: $type = $value;
        value
    }};
}

mod compile;
mod kept;
mod tools;

use regscope_ir::Result;
use regscope_view::job::{Answer, Job, Reply, Task};
use regscope_view::report::Problem;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = regscopeWorker)]
extern "C" {
    fn listen(on_job: JsValue);
    fn post(reply: Vec<u8>);
}

fn reply(reply: &Reply) {
    post(postcard::to_allocvec(reply).expect("a reply is plain data"));
}

/// It is quicker than the standard library's, and smaller.
#[cfg(target_family = "wasm")]
#[global_allocator]
static HEAP: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

fn main() {
    // A panic aborts without its message; an error carries it to the page.
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
    let on_job = |message: Vec<u8>| {
        let job: Job = postcard::from_bytes(&message).expect("both ends are of one build");
        wasm_bindgen_futures::spawn_local(async move {
            send(
                answer(&job).await.unwrap_or_else(|error| Answer::Refused(Problem::new(error, &job.source))),
            );
            compile::release();
        });
    };
    listen(Closure::<dyn Fn(Vec<u8>)>::new(on_job).into_js_value());
    reply(&Reply::Ready);
}

async fn answer(job: &Job) -> Result<Answer> {
    compile::choose_reader(job).await?;
    if job.task == Task::Compile && job.exercise.is_none() {
        return compile::report(job);
    }
    load!(jobs, fn(&Job) -> Result<Answer>, tools::answer)(job)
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

/// For www/first.mjs: the job of compiling `source` as it stands, and its answer.
#[wasm_bindgen]
pub fn answer_ahead(source: &str) -> std::result::Result<Vec<u8>, JsError> {
    let job = Job { source: source.into(), ..Job::default() };
    Ok(postcard::to_allocvec(&(&job, compile::report(&job)?))?)
}
