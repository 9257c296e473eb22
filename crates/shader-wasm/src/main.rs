//! The shader front end for the page. crates/worker is the other end.

use regscope_shader::spirv;
use wasm_bindgen::prelude::*;

/// From the arguments of [`regscope_shader::read`] to its result, both in postcard's format.
#[wasm_bindgen]
pub fn read(request: &[u8]) -> Result<Vec<u8>, JsError> {
    let (source, language, stage, entry) = postcard::from_bytes(request)?;
    Ok(postcard::to_allocvec(&regscope_shader::read(source, language, stage, entry))?)
}

/// The text of a SPIR-V module, or nothing for a file of another kind.
#[wasm_bindgen]
pub fn disassemble(file: &[u8]) -> Result<Option<String>, JsError> {
    Ok(spirv::is_binary(file).then(|| spirv::disassemble(file)).transpose()?)
}

/// It is quicker than the standard library's, and smaller.
#[cfg(target_family = "wasm")]
#[global_allocator]
static HEAP: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

fn main() {
    // A panic aborts without its message; an error carries it to the page.
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
}
