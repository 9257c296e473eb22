//! An error or a warning, placed as an editor counts.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::utf16_column;
use crate::settings::FirstLine;
use crate::{Error, Lines};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    pub message: String,
    pub place: Option<TextPlace>,
    /// A setting and the value that would let the program through.
    pub remedy: Option<(String, String)>,
    /// How its line is counted when it is shown.
    pub lines_from: FirstLine,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TextPlace {
    pub line: usize,
    /// In UTF-16 units.
    pub columns: Range<usize>,
}

impl Problem {
    pub fn new(error: Error, source: &str) -> Problem {
        let place = error.span.map(|span| {
            let bytes = span.bytes();
            let start = source[..bytes.start].rfind(['\n', '\r']).map_or(0, |at| at + 1);
            let line = source[start..].split(['\n', '\r']).next().unwrap_or_default();
            let column = |byte: usize| utf16_column(line, (byte - start).min(line.len()));
            TextPlace {
                line: Lines::new(source).line(span) as usize - 1,
                columns: column(bytes.start)..column(bytes.end),
            }
        });
        Problem { message: error.message, place, remedy: error.remedy, lines_from: FirstLine::One }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.place {
            Some(place) => write!(f, "line {}: {}", place.line + self.lines_from.number(), self.message),
            None => f.write_str(&self.message),
        }
    }
}
