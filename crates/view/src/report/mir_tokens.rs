//! Finds what to highlight and link in one line of MIR.

use super::{Operand, Report, Token, TokenKind};

impl Report {
    pub(super) fn mir_tokens(&self, text: &str, operands: &[Operand]) -> Vec<Token> {
        let is_remark = text.trim_start().starts_with('#');
        let comment =
            if is_remark { Some(0) } else { [" :: ", ";"].iter().filter_map(|mark| text.find(mark)).min() };
        let code = &text[..comment.unwrap_or(text.len())];
        let is_in_word = |c: char| c.is_ascii_alphanumeric() || "_.%$@&-".contains(c);
        let (mut tokens, mut end, mut has_opcode) = (Vec::new(), 0, false);
        let equals = code.find(" = ").unwrap_or(0);
        while let Some(start) = code[end..].find(is_in_word).map(|offset| end + offset) {
            end = code[start..].find(|c| !is_in_word(c)).map_or(code.len(), |length| start + length);
            let word = &code[start..end];
            let alias = self.aliases.binary_search_by(|own| own.0.as_str().cmp(word));
            let name = alias.map_or(word, |at| &self.aliases[at].1).split('.').next();
            let is_named = |own: &String| own.split('.').next() == name;
            let names_it = |operand: &&Operand| {
                operand.value.is_some_and(|value| is_named(&self.values[value].name))
                    || operand.register.is_some_and(|register| is_named(&self.registers[register].name))
            };
            let is_written = start < equals || code[..start].trim_end_matches("dead ").ends_with("def ");
            if let Some(&operand) =
                operands.iter().filter(names_it).min_by_key(|operand| operand.written != is_written)
            {
                tokens.push(Token { range: start..end, kind: TokenKind::Operand(operand) });
            } else if !has_opcode
                && !operands.is_empty()
                && word.starts_with(char::is_alphabetic)
                && word.contains(char::is_uppercase)
            {
                has_opcode = true;
                tokens.push(Token { range: start..end, kind: TokenKind::Keyword });
            }
        }
        tokens.extend(comment.map(|start| Token { range: start..text.len(), kind: TokenKind::Comment }));
        tokens
    }
}
