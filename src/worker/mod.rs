//! Compiling happens in a worker, so that the page never waits and can stop a runaway job.

mod client;

use std::rc::Rc;

use gloo::events::EventListener;
use js_sys::Uint8Array;
use regscope_core::Settings;
use regscope_core::report::{self, Comparison, Problem, Report};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

pub use client::use_worker;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Task {
    Compile,
    /// Run every allocator.
    Compare,
    /// Find a budget of this file at which nothing spills.
    AvoidSpills {
        file: usize,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub task: Task,
    pub source: Rc<str>,
    pub settings: Settings,
}

#[derive(Serialize, Deserialize)]
pub enum Answer {
    Report(Box<Report>),
    Allocators(Vec<Comparison>),
    Budget(Option<u32>),
    Refused(Problem),
}

impl Job {
    pub fn run(&self) -> Answer {
        let Self { source, settings, .. } = self;
        match self.task {
            Task::Compile => Report::of(source, settings)
                .map_or_else(Answer::Refused, |report| Answer::Report(Box::new(report))),
            Task::Compare => Answer::Allocators(report::compare_allocators(source, settings)),
            Task::AvoidSpills { file } => {
                Answer::Budget(report::budget_without_spills(source, settings, file))
            }
        }
    }
}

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
            post(&encode(&job.run()));
        }
    };
    EventListener::new(&scope, "message", answer).forget();
    post(&JsValue::NULL);
}
