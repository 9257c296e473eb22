//! Reads a file of submissions as CSV records. A plain list is a file with one column.

use regscope_ir::Result;

use super::links;
use crate::case::{read_bytes, unreadable};

/// Room for a hundred thousand students.
const MOST_BYTES: usize = 256 << 20;
/// Of two that fit a file equally well, the later is taken.
const DELIMITERS: [u8; 4] = [b'|', b';', b'\t', b','];
/// Read after the file's last line. Only a quote that is never closed keeps it from being a record.
const LAST_RECORD: &str = "\0";

pub struct Record {
    /// Where it starts, counted from 1.
    pub line: usize,
    pub cells: Vec<String>,
    /// Whether a cell of several lines goes on after its closing quote, which no program writes.
    has_stray_quote: bool,
}

impl Record {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    /// The cells but that of `column`, each with its own column.
    pub fn outside(&self, column: Option<usize>) -> impl Iterator<Item = (usize, &str)> {
        self.cells.iter().map(String::as_str).enumerate().filter(move |&(own, _)| Some(own) != column)
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(String::as_str).filter(|cell| !cell.is_empty())
    }
}

/// The file's text, with `\n` for every line break.
pub fn read_text(path: &str) -> Result<String> {
    let bytes = read_bytes(path, MOST_BYTES, MOST_BYTES >> 20)?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if is_malformed || text.contains('\0') {
        let line = text.split(['\0', char::REPLACEMENT_CHARACTER]).next().unwrap_or_default().split('\n');
        return Err(unreadable(
            path,
            format!(
                "line {} is not UTF-8 text, or UTF-16 with a byte-order mark; \
                 open the file in a spreadsheet and save it as \"CSV UTF-8\"",
                line.count()
            ),
        ));
    }
    Ok(text)
}

/// The records that hold anything, each with the whole of its link.
pub fn parse(text: &str, path: &str) -> Result<Vec<Record>> {
    let text = format!("{text}\n{LAST_RECORD}");
    let mut records = match declared_delimiter(&text) {
        Some(delimiter) => split(&text, delimiter).split_off(1),
        None => (DELIMITERS.iter().map(|&delimiter| split(&text, delimiter)))
            .max_by_key(|records| fit(records))
            .unwrap_or_default(),
    };
    if let Some(last) = records.pop()
        && last.cells != [LAST_RECORD]
    {
        return Err(unreadable(path, format!("a quote on line {} is never closed", last.line)));
    }
    if let Some(Record { line, .. }) = records.iter().find(|record| record.has_stray_quote) {
        let cause =
            format!("a quote on line {line} is closed in the middle of a later line's cell; remove it");
        return Err(unreadable(path, cause));
    }
    Ok(unwrapped(records))
}

/// Excel's first line `sep=;`.
fn declared_delimiter(text: &str) -> Option<u8> {
    let line = text.lines().next()?.trim_matches('"').to_ascii_lowercase();
    line.strip_prefix("sep=")?.bytes().next().filter(u8::is_ascii)
}

fn split(text: &str, delimiter: u8) -> Vec<Record> {
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).trim(csv::Trim::All).delimiter(delimiter);
    let mut records = Vec::new();
    let (mut reader, mut record) = (builder.from_reader(text.as_bytes()), csv::StringRecord::new());
    while reader.read_record(&mut record).expect("text that is cut at ASCII signs stays text") {
        let start = record.position().expect("a record that was read has a position");
        // A record's position is that of the empty lines before it.
        let empty_lines = text.as_bytes()[start.byte() as usize..].iter().take_while(|&&byte| byte == b'\n');
        let line = start.line() as usize + empty_lines.count();
        // A list that was copied from a chat may stand between Markdown's fences.
        let is_fence =
            record.len() == 1 && record[0].starts_with("```") && links::find(&record[0]).is_empty();
        if !is_fence && record.iter().any(|cell| !cell.is_empty()) {
            let written = &text[start.byte() as usize..reader.position().byte() as usize];
            let has_stray_quote = record
                .iter()
                .any(|cell| cell.contains('\n') && !written.contains(&cell.replace('"', "\"\"")));
            records.push(Record { line, cells: record.iter().map(str::to_owned).collect(), has_stray_quote });
        }
    }
    records
}

/// The right delimiter gives links a cell of their own, and else at least splits the most records.
fn fit(records: &[Record]) -> (usize, usize) {
    let split = || records.iter().filter(|record| record.cells.len() > 1);
    let is_link = |cell: &str| links::find(cell).first().is_some_and(|link| link.span == (0..cell.len()));
    (split().filter(|record| record.filled().any(is_link)).count(), split().count())
}

/// Mail wraps a long link, and its later lines are no records of their own.
fn unwrapped(records: Vec<Record>) -> Vec<Record> {
    fn piece(record: &Record) -> Option<&str> {
        let piece = record.cell(0).trim_end_matches(['>', '.']);
        (record.filled().count() == 1 && links::is_piece(piece)).then_some(piece)
    }
    let (mut whole, mut rest) = (Vec::new(), records.into_iter());
    while let Some(mut record) = rest.next() {
        if let Some(last) = record.cells.iter_mut().rfind(|cell| !cell.is_empty())
            && let Some(link) = links::find(last).pop()
            && link.span.end == last.len()
        {
            let pieces: Vec<_> = rest.as_slice().iter().map_while(piece).collect();
            let count = links::wrapped_pieces(&link.fragment, &pieces);
            last.extend(rest.by_ref().take(count).flat_map(|record| record.cells));
        }
        whole.push(record);
    }
    whole
}
