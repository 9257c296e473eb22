//! A lesson's prose: text, `code`, *emphasis*, and claims such as `[3](registers)`.

use super::{Fact, Mistake};

pub type Paragraph = Vec<Run>;

#[derive(Debug, PartialEq)]
pub enum Run {
    Text(String),
    Code(String),
    Emphasis(String),
    /// What the reader sees, which must be the compiler's answer for `fact`.
    Claim {
        stated: String,
        fact: Fact,
        line: usize,
    },
}

/// Reads one line. A mark that is not closed on that line is plain text.
pub(super) fn read_line(text: &str, line: usize) -> Result<Vec<Run>, Mistake> {
    let (mut runs, mut plain, mut rest) = (Vec::new(), String::new(), text);
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        let marked = match first {
            '`' => after.split_once('`').map(|(code, after)| (Run::Code(code.to_owned()), after)),
            '*' => emphasis(after),
            '[' => claim(after)
                .map(|(stated, fact, after)| {
                    let fact = Fact::read(fact).map_err(|message| Mistake { line, message })?;
                    Ok((Run::Claim { stated: stated.to_owned(), fact, line }, after))
                })
                .transpose()?,
            _ => None,
        };
        match marked {
            Some((run, after)) => {
                runs.extend([Run::Text(std::mem::take(&mut plain)), run]);
                rest = after;
            }
            None => {
                plain.push(first);
                rest = after;
            }
        }
    }
    runs.push(Run::Text(plain));
    Ok(runs)
}

/// The stars of `a * b * c` have space inside them, and so are text.
fn emphasis(text: &str) -> Option<(Run, &str)> {
    let (inner, after) = text.split_once('*')?;
    (!inner.is_empty() && inner.trim() == inner).then(|| (Run::Emphasis(inner.to_owned()), after))
}

/// What is stated, the fact, and the text after them.
fn claim(text: &str) -> Option<(&str, &str, &str)> {
    let (stated, after) = text.split_at(text.find(['[', ']'])?);
    let after = after.strip_prefix("](")?;
    let (fact, after) = after.split_at(after.find([')', '['])?);
    Some((stated, fact, after.strip_prefix(')')?))
}
