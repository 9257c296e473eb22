//! Words, numbers and punctuation within one line.

use regscope_ir::{Error, Result, Span};

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    /// What is left of the line. It neither starts nor ends with white space.
    rest: &'a str,
    /// Where the line ends in the source.
    end: usize,
    /// Where the last thing that was taken ends.
    taken_to: usize,
}

/// The lines that hold something, without comments or the marks of a quoted mail.
pub fn lines(source: &str) -> impl Iterator<Item = Cursor<'_>> + Clone {
    let mut next_start = 0;
    source.split(['\n', '\r']).filter_map(move |line| {
        let start = next_start;
        next_start += line.len() + 1;
        let code = line.split(['#', ';']).next()?.split("//").next()?.trim_end();
        let rest = code.trim_start_matches(|c: char| c.is_whitespace() || "\u{feff}>".contains(c));
        (!rest.is_empty()).then_some(Cursor { rest, end: start + code.len(), taken_to: start })
    })
}

impl<'a> Cursor<'a> {
    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn position(&self) -> usize {
        self.end - self.rest.len()
    }

    pub fn span_from(&self, start: usize) -> Span {
        Span::new(start..self.taken_to.max(start))
    }

    pub fn rest_span(&self) -> Span {
        Span::new(self.position()..self.end)
    }

    /// The longest run of characters that pass the test.
    pub fn take_while(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|c| !test(c)).unwrap_or(self.rest.len()))
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        if length > 0 {
            self.taken_to = self.position() + length;
        }
        self.rest = rest.trim_start();
        taken
    }

    /// The next word, which is empty if none comes next.
    pub fn word_as_written(&mut self) -> &'a str {
        self.take_while(|c| c.is_alphanumeric() || c == '_')
    }

    /// The next word in upper case.
    pub fn word(&mut self) -> String {
        self.word_as_written().to_uppercase()
    }

    pub fn peek_word(mut self) -> String {
        self.word()
    }

    pub fn sees(&self, mark: &str) -> bool {
        self.rest.starts_with(mark)
    }

    pub fn sees_digit(&self) -> bool {
        self.rest.starts_with(|c: char| c.is_ascii_digit())
    }

    pub fn eat(&mut self, mark: &str) -> bool {
        let seen = self.sees(mark);
        if seen {
            self.take(mark.len());
        }
        seen
    }

    /// A minus, also as typesetting spells it.
    pub fn eat_minus(&mut self) -> bool {
        self.eat("-") || self.eat("−")
    }

    pub fn expect(&mut self, mark: &str) -> Result<()> {
        if self.eat(mark) {
            return Ok(());
        }
        Err(self.expected(&format!("`{mark}`")))
    }

    pub fn expect_end(&self) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        Err(self.expected("the end of the line"))
    }

    /// A number that also fits an `i32`, so that offsets can be negated.
    pub fn number(&mut self) -> Result<u32> {
        if !self.sees_digit() {
            return Err(self.expected("a number"));
        }
        let start = self.position();
        let number = self.take_while(|c| c.is_ascii_digit()).parse::<i32>();
        number
            .map(i32::cast_unsigned)
            .map_err(|_| Error::at(self.span_from(start), "this number is too large"))
    }

    /// The `12:` before an instruction.
    pub fn instruction_number(&mut self) -> Option<u32> {
        let mut ahead = *self;
        let number = ahead.number().ok().filter(|_| ahead.eat(":"))?;
        *self = ahead;
        Some(number)
    }

    pub fn expected(&self, what: &str) -> Error {
        let found = match self.rest.split([' ', '\t']).next() {
            Some("") | None => "the line ends".to_owned(),
            Some(next) => format!("found `{next:.24}`"),
        };
        Error::at(self.rest_span(), format!("expected {what}, but {found}"))
    }
}
