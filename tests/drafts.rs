//! Drafts against the browser's real storage.
#![cfg(target_arch = "wasm32")]

use regscope::keep::drafts::{self, Writer};
use regscope::state::Work;
use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};

wasm_bindgen_test_configure!(run_in_browser);

fn start_with(source: &str) -> Work {
    drafts::storage().unwrap().clear().unwrap();
    let work = Work::new("mine", source);
    Writer::new(&work).save(&work).unwrap();
    drafts::list().remove(0).work
}

fn type_into(writer: &mut Writer, mut work: Work, source: &str) {
    work.edit(source);
    writer.save(&work).unwrap();
}

fn kept() -> Vec<String> {
    let mut sources: Vec<_> = drafts::list().iter().map(|draft| draft.work.source.to_string()).collect();
    sources.sort();
    sources
}

#[wasm_bindgen_test]
fn one_tab_keeps_one_draft() {
    let work = start_with("ret 1");
    let mut tab = Writer::new(&work);
    type_into(&mut tab, work.clone(), "ret 2");
    type_into(&mut tab, work, "ret 3");
    assert_eq!(kept(), ["ret 3"]);
}

#[wasm_bindgen_test]
fn two_tabs_on_one_draft_both_keep_their_text() {
    let work = start_with("ret 1");
    let (mut first, mut second) = (Writer::new(&work), Writer::new(&work));
    type_into(&mut first, work.clone(), "ret 2");
    type_into(&mut second, work.clone(), "ret 3");
    type_into(&mut first, work, "ret 4");
    assert_eq!(kept(), ["ret 3", "ret 4"]);
}

#[wasm_bindgen_test]
fn a_damaged_draft_does_not_hide_the_others() {
    let key = start_with("ret 1").draft.unwrap();
    drafts::storage().unwrap().set_item(&format!("{key}x"), "{").unwrap();
    assert_eq!(kept(), ["ret 1"]);
}
