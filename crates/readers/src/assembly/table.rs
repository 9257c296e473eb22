//! A dialect's instructions as a table: which mnemonics, what their operands are for, and which unit runs them.

use std::rc::Rc;

use regscope_ir::{Effect, Unit};
use rustc_hash::FxHashMap;

/// The first row that fits an instruction is its own.
pub struct Row {
    /// Patterns with spaces between. `*` stands for any text, and `{a,b}` before any `*` for either word.
    pub mnemonics: &'static str,
    /// A letter for each operand; see [`Role`]. Further operands are read. `r:vcc` is one that is not written out.
    /// After `!`, the row is only for instructions with just these operands.
    pub roles: &'static str,
    pub unit: Unit,
    pub effect: Effect,
}

pub const fn row(mnemonics: &'static str, roles: &'static str, unit: Unit) -> Row {
    Row { mnemonics, roles, unit, effect: Effect::None }
}

impl Row {
    pub const fn with(self, effect: Effect) -> Row {
        Row { effect, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// `r`
    Read,
    /// `w`
    Write,
    /// `x`: read, and then written.
    Both,
    /// `k`: written in part, so the rest is kept.
    Keep,
    /// `d`: read as the data of a store or an export.
    Data,
    /// `l`: where a branch leads.
    Label,
    /// `-`: no register, whatever it looks like.
    Ignored,
}

/// A row with its roles read.
pub struct Form {
    pub unit: Unit,
    pub effect: Effect,
    pub explicit: Vec<Role>,
    pub implicit: Vec<(Role, &'static str)>,
    is_exact: bool,
}

pub struct Table {
    rows: &'static [Row],
    /// A text has few mnemonics, and each is matched once.
    known: FxHashMap<String, Vec<Rc<Form>>>,
}

impl Table {
    pub fn new(rows: &'static [Row]) -> Table {
        Table { rows, known: FxHashMap::default() }
    }

    pub fn form(&mut self, mnemonic: &str, operands: usize) -> Option<Rc<Form>> {
        if !self.known.contains_key(mnemonic) {
            let rows = self.rows.iter().filter(|row| matches_any(row.mnemonics, mnemonic));
            self.known.insert(mnemonic.to_owned(), rows.map(|row| Rc::new(Form::of(row))).collect());
        }
        self.known[mnemonic].iter().find(|form| !form.is_exact || form.explicit.len() == operands).cloned()
    }
}

impl Form {
    fn of(&Row { roles, unit, effect, .. }: &Row) -> Form {
        let mut form = Form {
            unit,
            effect,
            explicit: Vec::new(),
            implicit: Vec::new(),
            is_exact: roles.starts_with('!'),
        };
        for word in roles.trim_start_matches('!').split_whitespace() {
            let role = match word.as_bytes()[0] {
                b'w' => Role::Write,
                b'x' => Role::Both,
                b'k' => Role::Keep,
                b'd' => Role::Data,
                b'l' => Role::Label,
                b'-' => Role::Ignored,
                _ => Role::Read,
            };
            match word.split_once(':') {
                Some((_, register)) => form.implicit.push((role, register)),
                None => form.explicit.push(role),
            }
        }
        form
    }
}

pub fn matches_any(patterns: &str, word: &str) -> bool {
    patterns.split_whitespace().any(|pattern| match pattern.split_once('{') {
        Some((head, rest)) if let Some((choices, tail)) = rest.split_once('}') => {
            let rest = word.strip_prefix(head);
            rest.is_some_and(|rest| {
                choices.split(',').filter_map(|choice| rest.strip_prefix(choice)).any(|rest| {
                    if tail.contains('{') { matches_any(tail, rest) } else { matches(tail, rest) }
                })
            })
        }
        _ => matches(pattern, word),
    })
}

pub fn matches(pattern: &str, word: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else { return pattern == word };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = word.strip_prefix(head).and_then(|word| word.strip_suffix(tail));
    between
        .and_then(|between| middle.split('*').try_fold(between, |text, part| Some(text.split_once(part)?.1)))
        .is_some()
}
