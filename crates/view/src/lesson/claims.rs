//! What a lesson can state about a compilation.

use regscope_ir::error::suggest;

use super::{Run, Scene};

/// A question about a compilation, such as `live-in 4`.
#[derive(Debug, PartialEq)]
pub struct Fact {
    pub name: String,
    pub about: String,
}

const OF_THE_WHOLE: [&str; 22] = [
    "verdict",
    "least",
    "budget",
    "registers",
    "span",
    "pressure",
    "instructions",
    "spilled-values",
    "spills",
    "stores",
    "reloads",
    "memory-operands",
    "moves",
    "waits",
    "nops",
    "cycles",
    "stalls",
    "waves",
    "edges",
    "spilled",
    "code",
    "culprit",
];

const OF_A_LINE: [&str; 2] = ["live-in", "live-out"];

const OF_A_VALUE: [&str; 4] = ["register", "interval", "neighbours", "degree"];

const KINDS_OF_FAULT: [&str; 8] =
    ["value", "raw", "waw", "war", "order", "constraint", "mismatch", "unrestored"];

impl Fact {
    pub(super) fn read(text: &str) -> Result<Fact, String> {
        let (name, about) = text.trim().split_once(' ').unwrap_or((text.trim(), ""));
        let known = || OF_THE_WHOLE.into_iter().chain(OF_A_LINE).chain(OF_A_VALUE).chain(["fault"]);
        if !known().any(|fact| fact == name) {
            Err(format!("there is no fact `{name}`{}", suggest(name, known())))
        } else if OF_A_LINE.contains(&name) && about.trim().parse::<u32>().is_err() {
            Err(format!("`{name}` needs a line of the program, as in `{name} 3`"))
        } else if OF_A_VALUE.contains(&name) && about.is_empty() {
            Err(format!("`{name}` needs a value's name, as in `{name} x`"))
        } else if name == "fault" && !KINDS_OF_FAULT.contains(&about.trim()) {
            Err(format!("`fault` needs a kind, one of {}", KINDS_OF_FAULT.join(", ")))
        } else if OF_THE_WHOLE.contains(&name) && !about.is_empty() {
            Err(format!("nothing may follow `{name}`"))
        } else {
            Ok(Fact { name: name.to_owned(), about: about.trim().to_owned() })
        }
    }
}

impl Scene {
    /// What each claim states, its fact and its line.
    pub fn claims(&self) -> impl Iterator<Item = (&str, &Fact, usize)> {
        self.prose.iter().chain(&self.footnotes).flatten().filter_map(|run| match run {
            Run::Claim { stated, fact, line } => Some((stated.as_str(), fact, *line)),
            _ => None,
        })
    }

    /// Whether it says what is wrong with its code, and not only that something is.
    pub fn names_faults(&self) -> bool {
        self.claims().any(|(_, fact, _)| fact.name == "fault")
    }
}
