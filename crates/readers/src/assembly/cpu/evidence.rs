//! Tells a CPU's assembly, and whose it is, from the mnemonics of its first lines.

use regscope_ir::settings::Language;

use super::dialects::{ILOC, MIPS, RISCV, X86};
use super::table::Dialect;
use crate::assembly::paste::{self, first_word, operands, split_label};

const MOST_LINES: usize = 200;

/// Most of its statements must be the dialect's, and one at least must have several operands.
pub fn language_of(source: &str) -> Option<Language> {
    let statements = paste::lines(source, false).take(MOST_LINES).filter_map(|line| {
        let mut code = line.code.split('#').next()?.trim_end();
        while let Some((_, rest)) = split_label(code) {
            code = rest;
        }
        (code.starts_with(char::is_alphabetic) && !code.starts_with("def ") && !code.contains(':'))
            .then(|| first_word(code))
    });
    let statements: Vec<(&str, &str)> = statements.collect();
    if !statements.iter().any(|own| own.1.contains([',', '>', '⇒'])) {
        return None;
    }
    let has_dollar = statements.iter().any(|(_, rest)| rest.contains('$'));
    let score = |dialect: &Dialect| {
        let (mut count, mut is_telling) = (0, false);
        for &(mnemonic, rest) in &statements {
            let (has_arrow, mnemonic) =
                (rest.contains("=>") || rest.contains('⇒'), mnemonic.to_ascii_lowercase());
            if !has_arrow && rest.contains('=') {
                continue;
            }
            let Some((_, suffix)) = dialect.rows_of(&mnemonic).next() else { continue };
            count += 1;
            is_telling |= match dialect.language {
                // The IR's `ret a, b, c` is none.
                _ if dialect.rows_of(&mnemonic).all(|(row, _)| row.written().count() < 2) => false,
                Language::Iloc => has_arrow || mnemonic.ends_with("ai") || mnemonic == "loadi",
                Language::X86 => {
                    rest.contains(',') && (!suffix.is_empty() || rest.contains("%r") || rest.contains("%e"))
                }
                _ if has_arrow || rest.contains(['[', '%']) && !rest.contains('(') => false,
                _ => {
                    operands(rest).count() == 3
                        || rest.contains(',') && (rest.contains(['(', '$']) || mnemonic.len() <= 2)
                }
            };
        }
        // Nothing else has ILOC's arrows, and each course adds its own opcodes.
        let thirds = if dialect.language == Language::Iloc { 1 } else { 2 };
        // On a tie, the dollar signs decide.
        (is_telling && 3 * count > thirds * statements.len())
            .then_some(2 * count + usize::from(has_dollar == (dialect.language == Language::Mips)))
    };
    let scored = [&MIPS, &RISCV, &X86, &ILOC]
        .into_iter()
        .filter_map(|dialect| Some((score(dialect)?, dialect.language)));
    scored.max_by_key(|entry| entry.0).map(|entry| entry.1)
}
