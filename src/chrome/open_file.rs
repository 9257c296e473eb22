//! Opens a file that the user picks, or drops anywhere on the page.

use gloo::file::callbacks::read_as_text;
use gloo::file::{Blob, File};
use gloo::utils::window;
use js_sys::Uint8Array;
use regscope_ir::limits::{FILE_BYTES, SOURCE_BYTES};
use regscope_ir::targets::Target;
use regscope_view::job::NOT_LOADED;
use regscope_view::lesson::is_lesson;
use regscope_view::link::{Link, is_saved_case};
use wasm_bindgen_futures::JsFuture;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::hooks::use_listener;
use crate::lazy::{NotLoaded, load};
use crate::lesson::first_page;
use crate::state::Work;
use crate::worker::modules;

#[derive(Clone, PartialEq, Properties)]
pub struct Props {
    pub open: Callback<Work>,
    pub set_target: Callback<String>,
    pub refuse: Callback<String>,
}

#[component]
pub fn OpenFile(props: &Props) -> Html {
    let reading = use_mut_ref(|| None);
    let props = props.clone();
    let read = Callback::from(move |file: web_sys::File| {
        let (file, props) = (File::from(file), props.clone());
        let name = file.name();
        let refuse = props.refuse.reform(move |cause: String| format!("{name} did not open: {cause}."));
        if file.size() > FILE_BYTES as u64 {
            return refuse.emit(too_large());
        }
        // The browser decodes UTF-8, or UTF-16 after a byte-order mark, as the command line does.
        *reading.borrow_mut() = Some(read_as_text(&file.clone(), move |text| {
            yew::platform::spawn_local(async move {
                let opening = async {
                    let text = unless_binary(text.map_err(|error| error.to_string())?, &file).await?;
                    let open = load!(menus, fn(&str, String, &Props) -> Result<(), String>, open).await;
                    open.map_err(|NotLoaded| NOT_LOADED)?(&file.name(), text, &props)
                };
                opening.await.unwrap_or_else(|cause| refuse.emit(cause));
            });
        }));
    });

    use_listener(window().into(), "dragover", |event: DragEvent| {
        if event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0)) {
            event.prevent_default();
        }
    });
    let dropped = read.clone();
    use_listener(window().into(), "drop", move |event: DragEvent| {
        if let Some(file) = event.data_transfer().and_then(|data| data.files()?.get(0)) {
            event.prevent_default();
            dropped.emit(file);
        }
    });
    let onchange = move |event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        if let Some(file) = input.files().and_then(|files| files.get(0)) {
            read.emit(file);
        }
        // So that choosing the same file again is a change too.
        input.set_value("");
    };
    html! { <label class="file">{"Open file"}<input type="file" {onchange} /></label> }
}

fn open(name: &str, text: String, Props { open, set_target, .. }: &Props) -> Result<(), String> {
    if is_saved_case(&text) {
        let link = Link::decode(&text).map_err(|error| error.to_string())?;
        open.emit(Work { name: name.to_owned(), fragment: None, ..Work::from_link(link, "") });
    } else if text.len() > SOURCE_BYTES {
        return Err(too_large());
    } else if is_lesson(&text) {
        open.emit(first_page(&text)?);
    } else if name.to_ascii_lowercase().ends_with(".json") {
        Target::from_json(&text).map_err(|error| error.message)?;
        set_target.emit(text);
    } else {
        open.emit(Work { own: true, ..Work::of_file(name, name, &text) });
    }
    Ok(())
}

fn too_large() -> String {
    format!("it is over the limit of {} MiB", SOURCE_BYTES >> 20)
}

/// The file's `text`, or its disassembly if it is a SPIR-V module. Every module holds a zero byte.
async fn unless_binary(text: String, file: &Blob) -> Result<String, String> {
    if !text.contains('\0') {
        return Ok(text);
    }
    let blob: &web_sys::Blob = file.as_ref();
    let buffer = JsFuture::from(blob.array_buffer()).await.map_err(|_| "it cannot be read")?;
    let module = modules::disassemble(&Uint8Array::new(&buffer).to_vec()).await?;
    let is_text = !text.contains(char::REPLACEMENT_CHARACTER);
    module.or(is_text.then_some(text)).ok_or_else(|| "it is not UTF-8 text or SPIR-V".to_owned())
}
