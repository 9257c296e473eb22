fn main() {
    regscope::watch_the_page();
    yew::Renderer::<regscope::App>::new().render();
}
