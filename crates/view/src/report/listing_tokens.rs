//! Finds what to highlight and link in one line of a listing.

use regscope_ir::settings::Language;

use super::{Operand, Report, Token, TokenKind};

impl Report {
    pub(super) fn listing_tokens(&self, text: &str, operands: &[Operand]) -> Vec<Token> {
        if self.language == Language::Mir {
            return self.mir_tokens(text, operands);
        }
        let comment = [";", "//", "/*", "#!"].iter().filter_map(|mark| text.find(mark)).min();
        // In a test, the code stands in a comment.
        let comment = comment.filter(|&at| operands.is_empty() || !text[..at].trim().is_empty());
        let code = &text[..comment.unwrap_or(text.len())];
        let is_in_word = |c: char| c.is_ascii_alphanumeric() || "_.%".contains(c);
        let (mut tokens, mut end, mut has_mnemonic) = (Vec::new(), 0, false);
        while let Some(start) = code[end..].find(is_in_word).map(|offset| end + offset) {
            end = code[start..].find(|c| !is_in_word(c)).map_or(code.len(), |length| start + length);
            let word = &code[start..end];
            // `v[4:7]` goes by its first register.
            let range = code[end..]
                .strip_prefix('[')
                .filter(|_| word.len() == 1)
                .and_then(|rest| rest.split_once(']'));
            let first =
                range.map(|(range, _)| format!("{word}{}", range.split([':', '-']).next().unwrap_or(range)));
            end += range.map_or(0, |(range, _)| range.len() + 2);
            let name = first.as_deref().unwrap_or(word);
            let is_named =
                |own: &String| own.strip_prefix(name).is_some_and(|rest| matches!(rest, "" | "_lo" | ".0"));
            let names_it = |operand: &&Operand| {
                operand.value.is_some_and(|value| is_named(&self.values[value].name))
                    || operand.register.is_some_and(|register| is_named(&self.registers[register].name))
            };
            // The result comes first.
            let is_first = !tokens.iter().any(|token: &Token| token.subject().is_some());
            match operands.iter().filter(names_it).min_by_key(|operand| operand.written != is_first) {
                Some(&operand) => tokens.push(Token { range: start..end, kind: TokenKind::Operand(operand) }),
                None if !has_mnemonic
                    && (!operands.is_empty() || code[..start].trim().is_empty())
                    && word.starts_with(|c: char| c.is_ascii_lowercase())
                    && is_mnemonic(word, &code[end..]) =>
                {
                    has_mnemonic = true;
                    tokens.push(Token { range: start..end, kind: TokenKind::Keyword });
                }
                None => {}
            }
        }
        tokens.extend(comment.map(|start| Token { range: start..text.len(), kind: TokenKind::Comment }));
        tokens
    }
}

/// Not a label, a class such as `v1:`, or a flag such as `(sy)`.
fn is_mnemonic(word: &str, rest: &str) -> bool {
    (word.contains(['_', '.']) || word.len() <= 5 && !word.contains(|c: char| c.is_ascii_digit()))
        && !rest.starts_with([':', ')', ','])
}
