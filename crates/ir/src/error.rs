//! Source positions, and the one error type: a refusal with its cause and place.

use serde::{Deserialize, Serialize};

/// A range of bytes in the source text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    /// The first byte.
    pub start: u32,
    /// The byte after the last.
    pub end: u32,
}

impl Span {
    /// The span of these bytes.
    pub fn new(bytes: std::ops::Range<usize>) -> Self {
        Span { start: bytes.start as u32, end: bytes.end as u32 }
    }

    /// From the start of this one to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end.max(self.start) }
    }

    /// The range by which to slice the text.
    pub fn bytes(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Turns byte offsets into line numbers.
#[derive(Clone, Debug)]
pub struct Lines {
    starts: Vec<u32>,
}

impl Lines {
    pub fn new(text: &str) -> Self {
        let ends_line = |&(at, mark): &(usize, &str)| mark == "\n" || !text[at..].starts_with("\r\n");
        let breaks = text.match_indices(['\n', '\r']).filter(ends_line).map(|(at, _)| at as u32 + 1);
        Lines { starts: std::iter::once(0).chain(breaks).collect() }
    }

    /// The line on which `span` starts, counted from 1.
    pub fn line(&self, span: Span) -> u32 {
        self.starts.partition_point(|&start| start <= span.start) as u32
    }

    /// A line of the text that these were made from, without its line break.
    pub fn span(&self, line: u32, text: &str) -> Span {
        let start = self.starts[line.saturating_sub(1) as usize] as usize;
        Span::new(start..text[start..].find(['\n', '\r']).map_or(text.len(), |length| start + length))
    }
}

/// Why Regscope refuses its input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Error {
    /// What a program can tell it by.
    pub kind: ErrorKind,
    /// What is wrong, for a person.
    pub message: String,
    /// In the source.
    pub span: Option<Span>,
    /// Set if it is about allocated code that came with the source.
    pub in_allocated: Option<Box<InAllocated>>,
    /// The setting that would let the program through, such as the least budget.
    pub remedy: Option<(String, String)>,
}

/// The refusals that a program may want to tell apart.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The budget is below what one instruction needs. Boxed, to keep every `Result` small.
    TooFewRegisters(Box<Shortage>),
    /// A setting is unknown or has a wrong value, or the target is not valid.
    Settings,
    /// A function was built wrongly.
    IllFormed,
    /// Any other, such as a text that cannot be read or a limit that is passed.
    Other,
}

/// What an instruction needs of a register file, and the budget does not give.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shortage {
    /// The instruction as text; in a bare graph, the precoloured node.
    pub instruction: String,
    /// The name of the register file.
    pub file: String,
    /// The least budget that works for an allocator that can spill.
    pub needed: u32,
    /// The budget that was set.
    pub budget: u32,
}

/// Where an error is in the allocated code, if it has a place there.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InAllocated {
    pub span: Option<Span>,
    pub place: Option<TextPlace>,
}

/// A run of one line, as an editor counts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TextPlace {
    /// From 0.
    pub line: usize,
    /// In UTF-16 units.
    pub columns: std::ops::Range<usize>,
}

impl TextPlace {
    pub fn of(span: Span, text: &str) -> Self {
        let bytes = span.bytes();
        let start = text[..bytes.start].rfind(['\n', '\r']).map_or(0, |at| at + 1);
        let line = text[start..].split(['\n', '\r']).next().unwrap_or_default();
        let column = |byte: usize| line[..(byte - start).min(line.len())].encode_utf16().count();
        TextPlace {
            line: Lines::new(text).line(span) as usize - 1,
            columns: column(bytes.start)..column(bytes.end),
        }
    }
}

/// A value, or a refusal.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// An error without a place.
    pub fn new(message: impl Into<String>) -> Self {
        Error {
            kind: ErrorKind::Other,
            message: message.into(),
            span: None,
            in_allocated: None,
            remedy: None,
        }
    }

    /// An error at a place in the source.
    pub fn at(span: Span, message: impl Into<String>) -> Self {
        Error { span: Some(span), ..Error::new(message) }
    }

    /// The same error, with the setting that would let the program through.
    pub fn remedied_by(self, key: &str, value: impl ToString) -> Self {
        Error { remedy: Some((key.to_owned(), value.to_string())), ..self }
    }

    /// The same error, of this kind.
    pub fn of_kind(self, kind: ErrorKind) -> Self {
        Error { kind, ..self }
    }

    /// The same error, of which the span is in the allocated code `text`.
    pub fn in_allocated_code(self, text: &str) -> Self {
        let place = self.span.map(|span| TextPlace::of(span, text));
        Error { span: None, in_allocated: Some(Box::new(InAllocated { span: self.span, place })), ..self }
    }

    /// The line of `source` that it is about, from 1.
    pub fn line(&self, source: &str) -> Option<u32> {
        self.span.map(|span| Lines::new(source).line(span))
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.in_allocated.as_ref().map(|found| &found.place) {
            Some(Some(place)) => write!(f, "in the allocated code, line {}: ", place.line + 1)?,
            Some(None) => f.write_str("in the allocated code: ")?,
            None => {}
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Ends a message about an unknown word with the nearest known one, or with all of them if few.
pub fn suggest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let lower = word.to_lowercase();
    let nearest = known.iter().map(|name| (strsim::osa_distance(&lower, &name.to_lowercase()), name)).min();
    match nearest {
        Some((distance, name)) if distance <= (word.len() / 3).min(2) => {
            format!("; did you mean `{name}`?")
        }
        Some(_) if known.len() <= 12 => format!("; choose from {}", known.join(", ")),
        _ => String::new(),
    }
}

/// `1 register`, `2 registers`.
pub fn counted(count: impl std::fmt::Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}
