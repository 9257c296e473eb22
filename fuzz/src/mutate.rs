//! Edits by lines, words and settings. Most of libFuzzer's own edits, by bytes, end at the parser.

use fastrand::Rng;
use regscope_ir::Opcode;
use regscope_ir::choice::Choice;
use regscope_ir::settings::{Allocator, OPTIONS, PRESETS};
use regscope_ir::targets::BUILT_IN;

const NUMBERS: [&str; 14] =
    ["0", "1", "2", "3", "4", "7", "16", "33", "255", "256", "65536", "2147483648", "4294967295", "1e38"];

/// `None` leaves this turn to libFuzzer.
pub fn mutate(text: &str, seed: u32) -> Option<String> {
    let rng = &mut Rng::with_seed(seed.into());
    let mut lines: Vec<&str> = text.lines().collect();
    let (here, there) = (rng.choice(0..lines.len())?, rng.usize(..lines.len()));
    match rng.u8(..12) {
        0 => _ = lines.remove(here),
        1 => lines.insert(there, lines[here]),
        2 => lines.swap(here, there),
        3 => _ = lines.drain(here.min(there)..here.max(there)),
        4 if !text.starts_with('{') => return Some(format!("{text}\n#! {}", setting(rng)?)),
        4..9 => return replace_word(text, rng),
        _ => return None,
    }
    Some(lines.join("\n"))
}

fn setting(rng: &mut Rng) -> Option<String> {
    Some(match rng.u8(..8) {
        0 => format!("target={}", rng.choice(BUILT_IN)?.0),
        1 => format!("allocator={}", rng.choice(Allocator::WORDS)?),
        2 => format!("preset={}", rng.choice(PRESETS)?.name),
        3 => format!("regs={}", rng.u8(1..12)),
        _ => {
            let option = rng.choice(OPTIONS)?;
            format!("{}={}", option.key, rng.choice(option.choices)?)
        }
    })
}

/// A number gives way to a number, an opcode to an opcode, and any word to another of the text.
fn replace_word(text: &str, rng: &mut Rng) -> Option<String> {
    let words: Vec<&str> =
        text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect();
    let old = *rng.choice(&words)?;
    let new = match old.parse::<u32>() {
        Ok(_) => rng.choice(NUMBERS)?,
        Err(_) if Opcode::named(old).is_some() => rng.choice(Opcode::ALL)?.name(),
        Err(_) => rng.choice(&words)?,
    };
    let start = old.as_ptr().addr() - text.as_ptr().addr();
    Some([&text[..start], new, &text[start + old.len()..]].concat())
}
