//! Opens a file that the user picks, or drops anywhere on the page.

use gloo::file::File;
use gloo::file::callbacks::read_as_bytes;
use gloo::utils::window;
use regscope_core::lesson::is_lesson;
use regscope_core::limits::SOURCE_BYTES;
use regscope_core::link::{Link, is_saved_case};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::hooks::use_listener;
use crate::lesson::first_page;
use crate::state::Work;
use crate::worker::front_end;

pub const CASE_EXTENSION: &str = ".regscope";

#[derive(PartialEq, Properties)]
pub struct Props {
    pub open: Callback<Work>,
    pub refuse: Callback<String>,
}

#[component]
pub fn OpenFile(props: &Props) -> Html {
    let reading = use_mut_ref(|| None);
    let (open, refuse) = (props.open.clone(), props.refuse.clone());
    let read = Callback::from(move |file: web_sys::File| {
        let (file, open) = (File::from(file), open.clone());
        let name = file.name();
        let refuse = refuse.reform(move |cause: String| format!("{name} did not open: {cause}."));
        // A saved case holds three texts, compressed.
        let limit = if file.name().ends_with(CASE_EXTENSION) { 2 * SOURCE_BYTES } else { SOURCE_BYTES };
        if file.size() > limit as u64 {
            return refuse.emit(format!("it is over the limit of {} MiB", limit >> 20));
        }
        let name = file.name();
        *reading.borrow_mut() = Some(read_as_bytes(&file, move |bytes| {
            yew::platform::spawn_local(async move {
                let work =
                    async { work_of(name, &text_of(bytes.map_err(|error| error.to_string())?).await?) };
                work.await.map_or_else(|cause| refuse.emit(cause), |work| open.emit(work));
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

fn work_of(name: String, text: &str) -> Result<Work, String> {
    if is_saved_case(text) {
        let link = Link::decode(text).map_err(|error| error.to_string())?;
        Ok(Work { name, fragment: None, ..Work::from_link(link, "") })
    } else if is_lesson(text) {
        first_page(text)
    } else {
        Ok(Work { own: true, ..Work::of_file(&name, &name, text) })
    }
}

/// A file's text, or its disassembly if it is a SPIR-V module. Every module holds a zero byte.
async fn text_of(bytes: Vec<u8>) -> Result<String, String> {
    let module = if bytes.contains(&0) { front_end::disassemble(&bytes).await? } else { None };
    module
        .or_else(|| String::from_utf8(bytes).ok())
        .ok_or_else(|| "it is not UTF-8 text or SPIR-V".to_owned())
}
