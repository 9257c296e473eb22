//! The way to www/export/save.ts, which copies pictures from the document and saves files.

use wasm_bindgen::prelude::*;
use web_sys::Element;

#[wasm_bindgen(js_namespace = regscopeExport)]
extern "C" {
    #[wasm_bindgen(js_name = saveText)]
    pub fn save_text(name: &str, text: &str);
    #[wasm_bindgen(catch, js_name = saveView)]
    pub async fn save_view(name: &str, stage: &Element) -> Result<(), JsValue>;
    #[wasm_bindgen(catch, js_name = saveGraph)]
    pub async fn save_graph(name: &str, stage: &Element) -> Result<(), JsValue>;
    #[wasm_bindgen(js_name = colourOf)]
    pub fn colour_of(class: &str) -> String;
}
