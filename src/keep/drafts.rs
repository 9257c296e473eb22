//! The user's own texts, in local storage. Nothing here overwrites a text that it has not seen.

use std::rc::Rc;

use regscope_core::order::Order;
use serde::{Deserialize, Serialize};
use web_sys::Storage;

use crate::state::Work;

const PREFIX: &str = "regscope.draft.";

/// Local storage, unless the browser blocks it.
pub fn storage() -> Option<Storage> {
    gloo::utils::window().local_storage().ok()?
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    /// Milliseconds since 1970.
    pub saved: f64,
    pub work: Work,
}

fn read(key: &str) -> Option<Draft> {
    serde_json::from_str(&storage()?.get_item(key).ok()??).ok()
}

/// Every draft, the latest first.
pub fn list() -> Vec<Draft> {
    let Some(storage) = storage() else { return Vec::new() };
    let keys = (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok()?);
    let mut drafts: Vec<_> =
        keys.filter(|key| key.starts_with(PREFIX)).filter_map(|key| read(&key)).collect();
    drafts.order_by(|draft| std::cmp::Reverse(draft.saved as u64));
    drafts
}

pub fn delete(key: &str) {
    // If storage refuses, the draft stays in the list, where the user sees it.
    let _ = storage().map(|storage| storage.remove_item(key));
}

/// The source, and any allocated code.
type Texts = (Rc<str>, Option<Rc<str>>);

fn texts(work: &Work) -> Texts {
    (work.source.clone(), work.kept_code().cloned())
}

/// Writes one work's changes to its draft.
pub struct Writer {
    pub key: Option<String>,
    /// The texts that the draft held when this tab last read or wrote it.
    seen: Texts,
}

/// Storage is blocked or full.
#[derive(Debug, PartialEq)]
pub struct NotSaved;

impl Writer {
    pub fn new(work: &Work) -> Self {
        Self { key: work.draft.clone(), seen: texts(work) }
    }

    /// If another tab has changed the draft meanwhile, this starts a new one and both remain.
    pub fn save(&mut self, work: &Work) -> Result<(), NotSaved> {
        let now = js_sys::Date::now();
        let untouched = |key: &String| read(key).is_none_or(|draft| texts(&draft.work) == self.seen);
        let key = self.key.clone().filter(untouched);
        let key = key.unwrap_or_else(|| format!("{PREFIX}{now}.{}", js_sys::Math::random()));
        let draft = Draft { saved: now, work: Work { draft: Some(key.clone()), ..work.clone() } };
        let json = serde_json::to_string(&draft).expect("a draft is plain data");
        storage().ok_or(NotSaved)?.set_item(&key, &json).map_err(|_| NotSaved)?;
        (self.key, self.seen) = (Some(key), texts(work));
        Ok(())
    }
}
