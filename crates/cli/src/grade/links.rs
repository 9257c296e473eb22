//! Finds links in what students wrote: among words or HTML, inside a mail filter's address, or wrapped.

use std::ops::Range;

use regscope_view::link::{Link, LinkError};

/// No word or name is this long, so such a run of a link's characters belongs to a link.
const LONGER_THAN_A_WORD: usize = 30;

pub struct Found {
    /// The whole address.
    pub span: Range<usize>,
    /// From its `v1.` on, without white space.
    pub fragment: String,
}

/// Whole or not, and of any version.
pub fn find(text: &str) -> Vec<Found> {
    let mut found: Vec<Found> = Vec::new();
    for (at, _) in text.match_indices('v') {
        let from = found.last().map_or(0, |last| last.span.end);
        let Some(before) = text.get(from..at) else { continue };
        let Some(length) = fragment_length(before, &text[at..]) else { continue };
        let start = from + before.trim_end_matches(|c| !ends_an_address(c)).len();
        // A name may touch the address, as in `Ana:https://`.
        let start = start + text[start..at].find("http").unwrap_or(0);
        let (mut fragment, mut end) = (text[at..at + length].to_owned(), at + length);
        let (pieces, ends) = pieces_after(text, end);
        for (piece, piece_end) in pieces.iter().zip(ends).take(wrapped_pieces(&fragment, &pieces)) {
            fragment += piece;
            end = piece_end;
        }
        // A filter's address goes on after the one that it quotes.
        if before.ends_with("%23") {
            end = text.len() - text[end..].trim_start_matches(|c| !ends_an_address(c)).len();
        }
        found.push(Found { span: start..end, fragment });
    }
    found
}

/// The words of `text` that belong to no link.
pub fn beside(text: &str) -> String {
    let (mut rest, mut from) = (String::new(), 0);
    for Found { span, .. } in find(text) {
        rest.extend([&text[from..span.start], " "]);
        from = span.end;
    }
    if from == 0 {
        return text.to_owned();
    }
    rest += &text[from..];
    // Brackets and dashes only set the link off.
    let words: Vec<_> = rest.split_whitespace().filter(|word| word.contains(char::is_alphanumeric)).collect();
    words.join(" ").trim_end_matches([':', '：', ';', ',']).to_owned()
}

/// Whether the text could be a later line of a wrapped link.
pub fn is_piece(text: &str) -> bool {
    !text.is_empty() && run_length(text) == text.len()
}

/// How many of the `pieces` that follow `fragment` are the rest of it.
pub fn wrapped_pieces(fragment: &str, pieces: &[&str]) -> usize {
    if pieces.is_empty() {
        return 0;
    }
    let decode = |count: usize| Link::decode(&(fragment.to_owned() + &pieces[..count].concat()));
    let counts: Vec<usize> = (0..pieces.len()).collect();
    let needed = counts.partition_point(|&count| decode(count) == Err(LinkError::CutOff));
    if decode(needed).is_ok() {
        return needed;
    }
    // It is broken as well as wrapped. A short piece may be the next student's name.
    pieces.iter().take_while(|piece| piece.len() >= LONGER_THAN_A_WORD).count()
}

/// The length of the `v1.PAYLOAD` that `text` opens with.
fn fragment_length(before: &str, text: &str) -> Option<usize> {
    // Mail filters and redirects quote the address that they lead to.
    let has_mark = before.ends_with('#') || before.ends_with("%23");
    if !has_mark && before.ends_with(|c| !ends_an_address(c)) {
        return None;
    }
    let after_version = text[1..].trim_start_matches(|c: char| c.is_ascii_digit());
    let payload = after_version.strip_prefix('.')?;
    let (has_version, length) = (after_version.len() + 1 < text.len(), run_length(payload));
    (has_version && (has_mark || length >= LONGER_THAN_A_WORD)).then(|| text.len() - payload.len() + length)
}

/// The runs of a link's characters that follow `end` with only white space between, and where each ends.
fn pieces_after(text: &str, mut end: usize) -> (Vec<&str>, Vec<usize>) {
    let (mut pieces, mut ends) = (Vec::new(), Vec::new());
    loop {
        let rest = text[end..].trim_start();
        let length = run_length(rest);
        if length == 0 {
            return (pieces, ends);
        }
        end = text.len() - rest.len() + length;
        pieces.push(&rest[..length]);
        ends.push(end);
    }
}

fn run_length(text: &str) -> usize {
    text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte)).count()
}

fn ends_an_address(c: char) -> bool {
    c.is_whitespace() || ",;|\"<>(".contains(c)
}
