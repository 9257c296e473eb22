//! A decision as the `moves` setting writes it: `simplify:g`, `coalesce:c:d`, `color:a:r1`.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::choice::Choice;
use crate::error::{Error, Result, suggest};

/// The settings that make an allocator's decisions for it.
pub const FORCING: [&str; 4] = ["moves", "force-order", "force-spill", "force-color"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Verb {
    Simplify,
    Coalesce,
    Freeze,
    Spill,
    Pick,
    Color,
}

impl Choice for Verb {
    const VALUES: &[Verb] =
        &[Verb::Simplify, Verb::Coalesce, Verb::Freeze, Verb::Spill, Verb::Pick, Verb::Color];
    const WORDS: &[&str] = &["simplify", "coalesce", "freeze", "spill", "pick", "color"];
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answer {
    pub verb: Verb,
    pub name: String,
    /// The other end of the copy, or the register.
    pub other: Option<String>,
}

impl FromStr for Answer {
    type Err = Error;

    fn from_str(text: &str) -> Result<Answer> {
        let parts: Vec<&str> = text.split(':').collect();
        let verb = Verb::read(parts[0]).ok_or_else(|| {
            Error::new(format!(
                "there is no move `{}`{}",
                parts[0],
                suggest(parts[0], Verb::WORDS.iter().copied())
            ))
        })?;
        let operands = match verb {
            Verb::Coalesce => &["NAME", "NAME"][..],
            Verb::Color => &["NAME", "REGISTER"],
            _ => &["NAME"],
        };
        if parts.len() != 1 + operands.len() {
            return Err(Error::new(format!(
                "write the move `{text}` as `{}:{}`",
                verb.word(),
                operands.join(":")
            )));
        }
        Ok(Answer { verb, name: parts[1].to_owned(), other: parts.get(2).map(|&other| other.to_owned()) })
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.verb.word(), self.name)?;
        self.other.iter().try_for_each(|other| write!(f, ":{other}"))
    }
}
