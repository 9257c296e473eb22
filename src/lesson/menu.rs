//! The built-in lessons. They are files of the site, fetched when one is chosen.

use regscope_view::lesson::{BUILT_IN, MUSEUM};
use wasm_bindgen::prelude::*;
use yew::prelude::*;

use super::first_page;
use crate::state::{Action, OpenProps, Store, Work};
use crate::widgets::menu_item;

#[wasm_bindgen]
extern "C" {
    /// In www/page.ts.
    #[wasm_bindgen(catch, js_namespace = regscopeSite, js_name = download)]
    async fn download_file(name: &str) -> Result<JsValue, JsValue>;
}

async fn download(name: &str) -> Option<String> {
    download_file(&format!("lessons/{name}.lesson")).await.ok()?.as_string()
}

/// A click handler that opens a built-in lesson.
pub fn opener(
    store: &Store,
    open: &Callback<Work>,
    (name, title, _): (&'static str, &'static str, &str),
) -> Callback<MouseEvent> {
    let (store, open) = (store.clone(), open.clone());
    Callback::from(move |_| {
        let (store, open) = (store.clone(), open.clone());
        yew::platform::spawn_local(async move {
            let text = download(name).await.ok_or_else(|| "it could not be fetched".to_owned());
            match text.and_then(|text| first_page(&text)) {
                Ok(mut work) => {
                    work.view.presenting = store.work.view.presenting;
                    open.emit(work);
                }
                Err(cause) => store.dispatch(Action::Notice(Some(format!("{title} did not open: {cause}.")))),
            }
        });
    })
}

#[component]
pub fn LessonMenu(OpenProps { store, open }: &OpenProps) -> Html {
    html! {
        <>
            for (index, lesson) in BUILT_IN.into_iter().enumerate() {
                {menu_item("lessons", &format!("{}. {}", index + 1, lesson.1), lesson.2, opener(store, open, lesson))}
            }
            {menu_item("lessons", MUSEUM.1, MUSEUM.2, opener(store, open, MUSEUM))}
            <p class="caption">{"Open file also takes a lesson of your own."}</p>
        </>
    }
}
