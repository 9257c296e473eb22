//! Compiling happens in a worker, so that the page never waits and can stop a runaway job.

mod client;
pub mod front_end;
mod job;

use gloo::events::EventListener;
use js_sys::Uint8Array;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

pub use client::{use_answer, use_worker};
pub use job::{Answer, Job, Task};

fn encode(message: &impl Serialize) -> JsValue {
    Uint8Array::from(postcard::to_allocvec(message).expect("messages are plain data").as_slice()).into()
}

/// Reads a message. The worker's first one is empty and says that it is ready.
fn decode<T: DeserializeOwned>(event: &web_sys::Event) -> Option<T> {
    let bytes = event.unchecked_ref::<MessageEvent>().data().dyn_into::<Uint8Array>().ok()?;
    Some(postcard::from_bytes(&bytes.to_vec()).expect("both ends are one module"))
}

fn post(message: &JsValue) {
    js_sys::global().unchecked_into::<DedicatedWorkerGlobalScope>().post_message(message).unwrap_throw();
}

/// Answers jobs, in a worker.
pub fn serve() {
    // A panic aborts without its message; an error carries it to the page.
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
    let scope: DedicatedWorkerGlobalScope = js_sys::global().unchecked_into();
    let answer = |event: &web_sys::Event| {
        if let Some(job) = decode::<Job>(event) {
            wasm_bindgen_futures::spawn_local(async move { post(&encode(&job.run().await)) });
        }
    };
    EventListener::new(&scope, "message", answer).forget();
    post(&JsValue::NULL);
}
