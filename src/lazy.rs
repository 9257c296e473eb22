//! Code that is downloaded on first use.
//!
//! A release build cuts the module along these two macros: whatever only they can reach goes to a file of
//! its own, named after the part. The parts are `menus`, `room`, `teaching` and `tools`.

use std::pin::Pin;

use regscope_view::job::NOT_LOADED;
use yew::prelude::*;

/// A part could not be downloaded. The next use tries again.
pub struct NotLoaded;

#[cfg(split)]
impl From<wasm_split_helpers::SplitLoaderError> for NotLoaded {
    fn from(_: wasm_split_helpers::SplitLoaderError) -> Self {
        Self
    }
}

/// `load!(part, TYPE, value)` is a future of the value, such as a function, once its part is here.
macro_rules! load {
    ($part:ident, $type:ty, $value:expr) => {{
        #[cfg_attr(split, wasm_split_helpers::wasm_split($part, fallible))]
        fn $part() -> std::result::Result<$type, $crate::lazy::NotLoaded> {
            Ok($value)
        }
        #[cfg(split)]
        let loading = $part();
        #[cfg(not(split))]
        let loading = std::future::ready($part());
        loading
    }};
}
pub(crate) use load;

/// `lazy!(part, |name: TYPE, …| HTML)` draws the HTML, with clones of the variables so named, and
/// downloads its part when it is first mounted.
macro_rules! lazy {
    ($part:ident, |$($name:ident: $type:ty),* $(,)?| $($html:tt)*) => {{
        type Draw = fn($($type),*) -> yew::Html;
        thread_local!(static DRAW: std::cell::Cell<Option<Draw>> = const { std::cell::Cell::new(None) });
        let load = || -> $crate::lazy::Loading {
            Box::pin(async {
                let draw = $crate::lazy::load!($part, Draw, |$($name),*| yew::html! { $($html)* });
                DRAW.set(Some(draw.await?));
                Ok(())
            })
        };
        $(let $name = <$type>::clone(&$name);)*
        $crate::lazy::mount(load, yew::Callback::from(move |()| Some(DRAW.get()?($(<$type>::clone(&$name)),*))))
    }};
}
pub(crate) use lazy;

pub type Loading = Pin<Box<dyn Future<Output = Result<(), NotLoaded>>>>;

pub fn mount(load: fn() -> Loading, draw: Callback<(), Option<Html>>) -> Html {
    // One place can hold different views in turn.
    html! { <Lazy key={load as usize} {load} {draw} /> }
}

#[derive(Properties)]
struct Props {
    load: fn() -> Loading,
    /// Gives nothing until `load` has succeeded.
    draw: Callback<(), Option<Html>>,
}

impl PartialEq for Props {
    fn eq(&self, other: &Self) -> bool {
        self.draw == other.draw
    }
}

#[component]
fn Lazy(Props { load, draw }: &Props) -> Html {
    let (failed, drawn) = (use_state(|| false), draw.emit(()));
    use_effect_with(drawn.is_none() && !*failed, {
        let (load, failed) = (*load, failed.setter());
        move |&is_wanted| {
            if is_wanted {
                yew::platform::spawn_local(async move { failed.set(load().await.is_err()) });
            }
        }
    });
    match drawn {
        Some(html) => html,
        None if *failed => html! {
            <p class="caption" role="alert">
                {format!("Not shown: {NOT_LOADED}. ")}
                <button class="quiet" onclick={move |_| failed.set(false)}>{"Try again"}</button>
            </p>
        },
        None => html! { <p class="caption downloading">{"Loading…"}</p> },
    }
}
