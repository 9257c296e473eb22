//! What to draw on a line of allocated code that is in the user's editor.

use super::{Operand, Report, Token};

/// Each word of a line is looked up among its operands.
const MOST_OPERANDS: usize = 512;

#[derive(Debug, Default)]
pub struct WrittenLine {
    pub tokens: Vec<Token>,
    /// The lines of [`Report::code`] that it holds.
    pub code_lines: Vec<usize>,
    /// The first fault on it.
    pub fault: Option<usize>,
}

impl Report {
    /// A line of the user's text, counted from 0. Its `text` may be newer than this report.
    pub fn written_line(&self, line: usize, text: &str) -> WrittenLine {
        let is_here = |&at: &usize| self.as_written && self.code[at].number == Some(line + 1);
        let near = self.index.code_of_number.around(&[line + 1], self.code.len());
        let code_lines: Vec<usize> = near.filter(is_here).collect();
        let operands = code_lines.iter().flat_map(|&at| self.code[at].operands.iter().copied());
        let operands: Vec<Operand> = operands.take(MOST_OPERANDS).collect();
        let tokens = match (self.as_written, self.is_graph()) {
            (true, false) => self.machine_tokens(text, &operands),
            (true, true) => self.assignment_tokens(text, &operands),
            (false, _) => self.assignment_tokens(text, &self.homes()),
        };
        let is_on_it = |at: usize| code_lines.binary_search(&at).is_ok();
        let fault = self.faults.iter().position(|fault| fault.line.is_some_and(is_on_it));
        WrittenLine { tokens, code_lines, fault }
    }

    /// Each value in the register that it starts in.
    fn homes(&self) -> Vec<Operand> {
        let home = |value: usize| Operand {
            value: Some(value),
            register: self.values[value].home(),
            ..Operand::default()
        };
        (0..self.values.len().min(MOST_OPERANDS)).map(home).collect()
    }

    /// The line of the user's text, from 0, that a line of the code is on.
    pub fn written_at(&self, code_line: usize) -> Option<usize> {
        self.code[code_line].number.filter(|_| self.as_written)?.checked_sub(1)
    }
}
