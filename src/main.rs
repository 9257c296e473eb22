//! One wasm module serves twice: it is the page in a window and the compiler in a worker.

fn main() {
    if web_sys::window().is_some() {
        regscope::watch_the_page();
        yew::Renderer::<regscope::App>::new().render();
    } else {
        regscope::worker::serve();
    }
}
