//! Warns of undeclared inputs that look like misspellings of other names.

use regscope_ir::{Error, Function, Var};

pub fn near_misses(function: &Function, undeclared: &[Var]) -> Vec<Error> {
    /// Each is compared with every name, so the number is bounded.
    const MOST_CHECKED: usize = 32;
    let is_near = |a: &str, b: &str| {
        let is_plain =
            |name: &str| name.len() >= 3 && !name.contains(|c: char| c.is_ascii_digit() || c == '.');
        a.eq_ignore_ascii_case(b)
            || is_plain(a)
                && is_plain(b)
                && a.len().abs_diff(b.len()) <= 1
                && a.len() < 64
                && strsim::osa_distance(a, b) == 1
    };
    let warning = |&input: &Var| {
        let name = function.name_of(input);
        let (_, meant) = function
            .vars
            .iter()
            .find(|(var, info)| is_near(name, &info.name) && undeclared.binary_search(var).is_err())?;
        let reader = function.body.iter().find(|inst| inst.arg_vars().any(|var| var == input))?;
        Some(Error::at(
            reader.span,
            format!(
                "`{name}` is read before it is written, so it is an input; did you mean `{}`?",
                meant.name
            ),
        ))
    };
    undeclared.iter().take(MOST_CHECKED).filter_map(warning).collect()
}
