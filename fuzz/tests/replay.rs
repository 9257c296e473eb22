//! Replays what the fuzzer once found, and makes sure that it still starts from inputs that go deep.

use std::fs;
use std::panic::catch_unwind;

use regscope_fuzz::{FuzzTarget, TARGETS};

#[test]
fn each_find_stays_mended() {
    for folder in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/finds")).unwrap() {
        let folder = folder.unwrap();
        let target = FuzzTarget::named(folder.file_name().to_str().unwrap()).unwrap();
        for path in fs::read_dir(folder.path()).unwrap().map(|file| file.unwrap().path()) {
            let text = String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned();
            assert!(catch_unwind(|| (target.check)(&text)).is_ok(), "{}", path.display());
        }
    }
}

#[test]
fn most_seeds_are_accepted() {
    for target in TARGETS {
        let seeds = (target.seeds)();
        let accepted = seeds.iter().filter(|seed| (target.check)(seed)).count();
        assert!(2 * accepted > seeds.len(), "{}: {accepted} of {}", target.name, seeds.len());
    }
}
