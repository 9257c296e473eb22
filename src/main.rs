/// It is quicker than the standard library's, and smaller.
#[cfg(target_family = "wasm")]
#[global_allocator]
static HEAP: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

fn main() {
    regscope::watch_the_page();
    yew::Renderer::<regscope::App>::new().render();
}
