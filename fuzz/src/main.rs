//! Under `cargo fuzz`, the fuzzer of the target that `FUZZ_TARGET` names. One program serves all
//! the targets, so that the compiler is linked once.
//!
//! In a usual build it prepares a corpus, and replays files.
#![cfg_attr(fuzzing, no_main)]

use regscope_fuzz::FuzzTarget;

#[cfg(fuzzing)]
static TARGET: std::sync::LazyLock<&FuzzTarget> = std::sync::LazyLock::new(|| {
    FuzzTarget::named(&std::env::var("FUZZ_TARGET").unwrap_or_default()).unwrap()
});

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    (TARGET.check)(&String::from_utf8_lossy(bytes));
});

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_mutator!(|bytes: &mut [u8], size: usize, most: usize, seed: u32| {
    match regscope_fuzz::mutate(&String::from_utf8_lossy(&bytes[..size]), seed) {
        Some(text) if text.len() <= most => {
            bytes[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        _ => libfuzzer_sys::fuzzer_mutate(bytes, size, most),
    }
});

#[cfg(not(fuzzing))]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    use std::fs;

    let args: Vec<String> = std::env::args().skip(1).collect();
    match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["seed", target, folder] => {
            let seeds = (FuzzTarget::named(target)?.seeds)();
            fs::create_dir_all(folder)?;
            for (number, seed) in seeds.iter().enumerate() {
                fs::write(format!("{folder}/seed-{number}"), seed)?;
            }
        }
        ["replay", target, file] => {
            let is_accepted = (FuzzTarget::named(target)?.check)(&String::from_utf8_lossy(&fs::read(file)?));
            println!("{}", if is_accepted { "accepted" } else { "refused" });
        }
        _ => return Err("give `seed TARGET FOLDER` or `replay TARGET FILE`".into()),
    }
    Ok(())
}
