//! Compiling happens in a worker, so that the page never waits and can stop a runaway job.

mod client;
pub mod front_end;
mod job;

use gloo::events::EventListener;
use js_sys::{Array, Uint8Array};
use regscope_core::report::Parcel;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

pub use client::{use_answer, use_worker};
pub use job::{Answer, Job, Task};

/// What a worker sends.
#[derive(Serialize, Deserialize)]
enum Reply {
    Ready,
    /// An answer, and the number of parcels that follow it.
    Answer(Box<Answer>, usize),
    /// A part of a large report. Each is read in a task of its own, so the page stays responsive.
    Parcel(Parcel),
}

fn encode(message: &impl Serialize) -> Uint8Array {
    postcard::to_allocvec(message).expect("messages are plain data").as_slice().into()
}

fn decode<T: DeserializeOwned>(event: &web_sys::Event) -> T {
    let bytes: Uint8Array = event.unchecked_ref::<MessageEvent>().data().unchecked_into();
    postcard::from_bytes(&bytes.to_vec()).expect("both ends are one module")
}

fn post(reply: &Reply) {
    let (scope, bytes) = (js_sys::global().unchecked_into::<DedicatedWorkerGlobalScope>(), encode(reply));
    scope.post_message_with_transfer(&bytes, &Array::of1(&bytes.buffer())).unwrap_throw();
}

async fn answer(job: Job) {
    let (mut answer, mut replies) = (job.run().await, Vec::new());
    if let Answer::Report(report) = &mut answer {
        report.make_index();
        while let Some(parcel) = report.take_parcel() {
            replies.push(Reply::Parcel(parcel));
        }
    }
    replies.push(Reply::Answer(Box::new(answer), replies.len()));
    replies.iter().rev().for_each(post);
}

/// Answers jobs, in a worker.
pub fn serve() {
    // A panic aborts without its message; an error carries it to the page.
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
    let scope: DedicatedWorkerGlobalScope = js_sys::global().unchecked_into();
    EventListener::new(&scope, "message", |event| wasm_bindgen_futures::spawn_local(answer(decode(event))))
        .forget();
    post(&Reply::Ready);
}
