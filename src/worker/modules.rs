//! The site's other wasm modules, which www/workers.ts downloads on first use.

use js_sys::Uint8Array;
use regscope_view::job::{Answer, Job};
use wasm_bindgen::prelude::*;
use web_sys::Worker;

#[wasm_bindgen(js_namespace = regscopeSite)]
extern "C" {
    #[wasm_bindgen(catch, js_name = startWorker)]
    pub fn start_worker(with_front_end: bool) -> Result<Worker, JsValue>;
    #[wasm_bindgen(catch, js_name = disassemble)]
    async fn disassemble_file(file: Uint8Array) -> Result<JsValue, JsValue>;
}

/// The text of a SPIR-V module, or `None` for a file of another kind.
pub async fn disassemble(file: &[u8]) -> Result<Option<String>, String> {
    let text = disassemble_file(file.into()).await;
    text.map(|text| text.as_string())
        .map_err(|error| error.unchecked_into::<js_sys::Error>().message().into())
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(thread_local_v2, js_name = regscopeFirst)]
    static FIRST: Uint8Array;
}

/// The first example's job, and the answer that www/first.mjs got for it when the site was built.
pub fn answered_ahead() -> (Job, Answer) {
    postcard::from_bytes(&FIRST.with(Uint8Array::to_vec)).expect("both ends are of one build")
}
