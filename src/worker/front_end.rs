//! The way to the shader front end, which is a wasm module of its own: crates/shader-wasm.

use js_sys::Uint8Array;
use regscope_core::ir::tree;
use regscope_core::{Result, Settings};
use wasm_bindgen::prelude::*;
use web_sys::Worker;

#[wasm_bindgen]
extern "C" {
    /// In www/workers.ts.
    #[wasm_bindgen(catch, js_namespace = regscopeSite, js_name = startWorker)]
    pub fn start_worker(compiler: &JsValue, with_front_end: bool) -> std::result::Result<Worker, JsValue>;
    #[wasm_bindgen(catch, js_namespace = regscopeSite, js_name = disassemble)]
    async fn disassemble_file(file: Uint8Array) -> std::result::Result<JsValue, JsValue>;

    /// Only in a worker that was started with the front end.
    #[wasm_bindgen(js_namespace = regscopeShaders, js_name = read)]
    fn read_shader(request: &[u8]) -> Vec<u8>;
}

pub fn read(source: &str, settings: &Settings) -> Result<Option<tree::Program>> {
    let request = postcard::to_allocvec(&(source, settings)).expect("settings are plain data");
    postcard::from_bytes(&read_shader(&request)).expect("both modules are of one build")
}

/// The text of a SPIR-V module, or `None` for a file of another kind.
pub async fn disassemble(file: &[u8]) -> std::result::Result<Option<String>, String> {
    let text = disassemble_file(file.into()).await;
    text.map(|text| text.as_string())
        .map_err(|error| error.unchecked_into::<js_sys::Error>().message().into())
}
