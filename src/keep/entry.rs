//! A tab's work, in its history entry. That survives a reload, needs no storage, and makes Back
//! return to what was open before.

use gloo::utils::{history, window};
use wasm_bindgen::JsValue;
use web_sys::Storage;

use crate::state::Work;

pub fn tab_storage() -> Option<Storage> {
    window().session_storage().ok()?
}

fn href() -> String {
    window().location().href().unwrap_or_default()
}

/// The page's address with this fragment.
fn address(fragment: &str) -> String {
    format!("{}{fragment}", href().split('#').next().unwrap_or_default())
}

/// The query that makes the page a frame in someone else's.
const EMBED: &str = "?embed";

/// An embedded page leaves the drafts and the history alone: they are the viewer's, and not its own.
pub fn is_embedded() -> bool {
    window().location().search().is_ok_and(|query| query.split('&').next() == Some(EMBED))
}

/// The address of the whole page, even from a frame.
pub fn full_address(fragment: &str) -> String {
    format!("{}{fragment}", href().split(['?', '#']).next().unwrap_or_default())
}

pub fn embed_address(fragment: &str) -> String {
    full_address(&format!("{EMBED}{fragment}"))
}

/// Where a frame keeps a student's answers, for as long as the tab lives.
fn embed_key() -> String {
    format!("regscope.embed.{}", href())
}

/// Where a work waits that its entry was left without.
fn late_key(work: &Work) -> String {
    format!("regscope.late.{}", work.entry)
}

fn forget_late(work: &Work) {
    let _ = tab_storage().map(|storage| storage.remove_item(&late_key(work)));
}

fn in_tab_storage(key: &str) -> Option<Work> {
    serde_json::from_str(&tab_storage()?.get_item(key).ok()??).ok()
}

fn put_in_tab_storage(key: &str, work: &Work) {
    let _ = tab_storage().map(|storage| storage.set_item(key, &json(work)));
}

fn json(work: &Work) -> String {
    serde_json::to_string(work).expect("work is plain data")
}

/// The caller writes what it gets, since a late work is handed over only once.
pub fn read() -> Option<Work> {
    let work =
        history().state().ok().and_then(|state| serde_json::from_str::<Work>(&state.as_string()?).ok());
    if is_embedded() {
        return work.or_else(|| in_tab_storage(&embed_key()));
    }
    let work = work?;
    in_tab_storage(&late_key(&work)).inspect(forget_late).or(Some(work))
}

// A browser may refuse any of these writes. The draft remains.

pub fn write(work: &Work) {
    if is_embedded() {
        // The crossing is over.
        if history().state().is_ok_and(|state| !state.is_null()) {
            let _ = history().replace_state(&JsValue::NULL, "");
        }
        return write_answers(work);
    }
    let json = JsValue::from(json(work));
    let url = address(work.fragment.as_deref().unwrap_or_default());
    // A needless write could cross with Back or Forward, and land in the next entry.
    if url != href() || history().state().as_ref() != Ok(&json) {
        let _ = history().replace_state_with_url(&json, "", Some(&url));
    }
    forget_late(work);
}

fn write_answers(work: &Work) {
    if work.own && work.exercise.is_some() {
        put_in_tab_storage(&embed_key(), work);
    }
}

/// Takes an embed's work through one reload, which the reader did not ask for.
pub fn write_crossing(work: &Work) {
    let _ = history().replace_state(&json(work).into(), "");
}

/// For an entry that can no longer be written: Back has left it, or a reload has begun.
pub fn write_late(work: &Work) {
    if is_embedded() { write_answers(work) } else { put_in_tab_storage(&late_key(work), work) }
}

pub fn start_new(work: &Work) {
    if !is_embedded() {
        let _ = history().push_state_with_url(&JsValue::NULL, "", Some(&address("")));
    }
    write(work);
}

/// Random, since tabs cannot count together. Zero is none.
pub fn new_id() -> u32 {
    1 + (js_sys::Math::random() * f64::from(u32::MAX - 1)) as u32
}
