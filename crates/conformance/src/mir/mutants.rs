//! Makes one mistake of an allocator's in a function's MIR after allocation.

use fastrand::Rng;

#[derive(Clone, Copy, Debug)]
pub enum Mistake {
    WrongRegister,
    DroppedReload,
    WrongSlot,
    KeptAcrossCall,
}

pub const MISTAKES: [Mistake; 4] =
    [Mistake::WrongRegister, Mistake::DroppedReload, Mistake::WrongSlot, Mistake::KeptAcrossCall];

/// For each processor, the names of a callee-saved register and of a caller-saved one that carries no argument.
const SWAPS: [(&str, &[[&str; 2]]); 3] = [
    ("riscv64", &[["$x9", "$x29"]]),
    ("aarch64", &[["$x20", "$x15"], ["$w20", "$w15"]]),
    ("x86_64", &[["$r14", "$r10"], ["$r14d", "$r10d"], ["$r14w", "$r10w"], ["$r14b", "$r10b"]]),
];

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split_inclusive([' ', ',', '\n', ')'])
}

fn bare(word: &str) -> &str {
    word.trim_end_matches([' ', ',', '\n', ')'])
}

/// Registers of one kind and size have the same.
fn shape(register: &str) -> String {
    match register.strip_prefix("$e").filter(|rest| rest.len() == 2) {
        Some(_) => "$rd".to_owned(),
        None if register.starts_with("$r") && !register.contains(|c: char| c.is_ascii_digit()) => {
            "$r".to_owned()
        }
        None => register.replace(|c: char| c.is_ascii_digit(), ""),
    }
}

/// `None` if the function has no place for it.
pub fn make(mistake: Mistake, function: &str, processor: &str, rng: &mut Rng) -> Option<String> {
    let (head, body) = function.split_at(function.find("\nbody:")?);
    let mut lines: Vec<String> = body.split_inclusive('\n').map(str::to_owned).collect();
    let is_reload = |line: &str| {
        let reads_more = line
            .split(" = ")
            .nth(1)
            .is_some_and(|rest| rest.contains("renamable") || rest.contains("eflags"));
        line.contains(") from %stack.") && line.contains(" = ") && !reads_more
    };
    let mut pick = |wanted: &dyn Fn(&str) -> bool, lines: &[String]| {
        rng.choice((0..lines.len()).filter(|&at| wanted(&lines[at])).collect::<Vec<_>>())
    };
    match mistake {
        Mistake::DroppedReload => _ = lines.remove(pick(&is_reload, &lines)?),
        Mistake::WrongSlot => {
            let slot = |line: &str| {
                words(line).map(bare).find(|word| word.starts_with("%stack.")).map(str::to_owned)
            };
            let size = |line: &str| {
                line.split("(load ").nth(1).and_then(|rest| rest.split(')').next()).map(str::to_owned)
            };
            let at = pick(&is_reload, &lines)?;
            let (own, bytes) = (slot(&lines[at])?, size(&lines[at]));
            let other = pick(
                &|line| is_reload(line) && size(line) == bytes && slot(line).as_ref() != Some(&own),
                &lines,
            )?;
            lines[at] = lines[at].replace(&own, &slot(&lines[other])?);
        }
        Mistake::WrongRegister => {
            // Only a last source is changed, which no result is tied to.
            let last = |line: &str| {
                let (start, rest) = line.rsplit_once("renamable ")?;
                let name = bare(words(rest).next()?);
                let is_source =
                    (start.contains(" = ") || !line.contains(" = ")) && line.matches(name).count() == 1;
                (is_source && !line.contains("KILL") && !line.contains("undef")).then(|| name.to_owned())
            };
            let at = pick(&|line| last(line).is_some(), &lines)?;
            let own = last(&lines[at])?;
            let other = pick(
                &|line| last(line).is_some_and(|other| other != own && shape(&other) == shape(&own)),
                &lines,
            )?;
            lines[at] = lines[at].replace(&own, &last(&lines[other])?);
        }
        Mistake::KeptAcrossCall => {
            let swaps = SWAPS.iter().find(|own| own.0 == processor)?.1;
            let has = |side: usize| words(body).any(|word| swaps.iter().any(|own| own[side] == bare(word)));
            if !has(0) || has(1) || !body.contains("csr_") {
                return None;
            }
            let swap = |word: &str| {
                swaps
                    .iter()
                    .find(|own| own[0] == bare(word))
                    .map_or(word.to_owned(), |own| word.replace(own[0], own[1]))
            };
            lines = vec![words(body).map(swap).collect()];
        }
    }
    Some(head.to_owned() + &lines.concat())
}
