//! Reads SPIR-V assembly, as `spirv-dis` and the disassembler here write it.

use regscope_ir::error::suggest;
use regscope_ir::{Error, Opcode, Result, Span};
use rspirv::grammar::{self, GLSL_STD_450_INSTRUCTION_TABLE, INSTRUCTION_TABLE, OperandKind as Kind};
use rspirv::spirv::Op;
use rustc_hash::FxHashMap;

use super::grammar::{Expected, GLSL_SET, NumberType, is_id, parse_enumerant, read_string, string_words};
use super::{Instruction, Module};

type Token<'a> = (&'a str, Span);

fn tokens(source: &str) -> Result<Vec<Token<'_>>> {
    let is_space = |c: char| c.is_whitespace() || c == '\u{feff}';
    let (mut tokens, mut rest) = (Vec::new(), source.trim_start_matches(is_space));
    while let Some(first) = rest.chars().next() {
        let (start, is_comment) = (source.len() - rest.len(), matches!(first, ';' | '#'));
        let len = if first == '"' {
            let mut is_escaped = true;
            let closes = |c: char| {
                let was_escaped = is_escaped;
                is_escaped = !was_escaped && c == '\\';
                !was_escaped && c == '"'
            };
            1 + rest
                .find(closes)
                .ok_or_else(|| Error::at(Span::new(start..start + 1), "this string never ends"))?
        } else {
            rest.find(|c| if is_comment { c == '\n' || c == '\r' } else { is_space(c) || c == ';' })
                .unwrap_or(rest.len())
        };
        if !is_comment {
            tokens.push((&rest[..len], Span::new(start..start + len)));
        }
        rest = rest[len..].trim_start_matches(is_space);
    }
    Ok(tokens)
}

fn is_opcode(word: &str) -> bool {
    word.strip_prefix("Op").is_some_and(|name| name.starts_with(|c: char| c.is_ascii_uppercase()))
}

#[derive(Default)]
struct Assembler<'a> {
    opcodes: FxHashMap<&'static str, &'static grammar::Instruction<'static>>,
    ids: FxHashMap<&'a str, u32>,
    /// For each id from 1, where it is first mentioned and whether it is defined.
    mentions: Vec<(Token<'a>, bool)>,
    number_types: FxHashMap<u32, NumberType>,
    glsl_set: Option<u32>,
}

pub fn assemble(source: &str) -> Result<Module<'_>> {
    let opcodes = INSTRUCTION_TABLE.iter().map(|known| (known.opname, known)).collect();
    let mut assembler = Assembler { opcodes, ..Assembler::default() };
    let (tokens, mut instructions) = (tokens(source)?, Vec::new());
    let mut rest = &tokens[..];
    while !rest.is_empty() {
        let (result, head) =
            if let [result, ("=", _), _, ..] = rest { (Some(*result), 3) } else { (None, 1) };
        let starts_next =
            |at: &usize| is_opcode(rest[*at].0) || rest.get(at + 1).is_some_and(|next| next.0 == "=");
        let end = (head..rest.len()).find(starts_next).unwrap_or(rest.len());
        let span = rest[0].1.to(rest[end - 1].1);
        instructions.push(assembler.instruction(result, rest[head - 1], &rest[head..end], span)?);
        rest = &rest[end..];
    }
    match assembler.mentions.iter().find(|(_, is_defined)| !is_defined) {
        Some(((name, span), _)) => Err(Error::at(*span, format!("`{name}` is never defined"))),
        None => {
            Ok(Module { instructions, ids: assembler.mentions.iter().map(|mention| mention.0.0).collect() })
        }
    }
}

impl<'a> Assembler<'a> {
    fn id(&mut self, token: Token<'a>) -> Option<u32> {
        token.0.starts_with('%').then(|| {
            *self.ids.entry(token.0).or_insert_with(|| {
                self.mentions.push((token, false));
                self.mentions.len() as u32
            })
        })
    }

    fn define(&mut self, token: Token<'a>) -> Result<u32> {
        let id = self.id(token).ok_or_else(|| Error::at(token.1, "a result's name starts with `%`"))?;
        if std::mem::replace(&mut self.mentions[id as usize - 1].1, true) {
            return Err(Error::at(token.1, format!("`{}` is defined twice", token.0)));
        }
        Ok(id)
    }

    fn instruction(
        &mut self,
        mut result: Option<Token<'a>>,
        (name, name_span): Token<'a>,
        operands: &[Token<'a>],
        span: Span,
    ) -> Result<Instruction> {
        let stem = name.strip_prefix("Op");
        let find = |stem: &str| self.opcodes.get(stem).copied();
        // An instruction that has joined the core specification may still have its vendor's suffix.
        let known = stem.and_then(|stem| {
            find(stem).or_else(|| {
                ["GOOGLE", "EXT", "KHR"].iter().find_map(|suffix| find(stem.strip_suffix(suffix)?))
            })
        });
        let grammar = known.ok_or_else(|| {
            let advice = suggest(stem.unwrap_or(name), INSTRUCTION_TABLE.iter().map(|known| known.opname));
            Error::at(
                name_span,
                format!("`{name}` is not a SPIR-V instruction{}", advice.replace("mean `", "mean `Op")),
            )
        })?;
        let (op, mut expected, mut words) = (grammar.opcode, Expected::of(grammar.operands), Vec::new());
        let result_position = grammar.operands.iter().position(|operand| operand.kind == Kind::IdResult);
        let mut operands = operands.iter();
        loop {
            if Some(words.len()) == result_position {
                let missing = || Error::at(span, format!("`{name}` needs a result, as in `%x = {name} …`"));
                words.push(self.define(result.take().ok_or_else(missing)?)?);
                expected.take();
            }
            // Other sets hold debug information, with a grammar of their own.
            let is_foreign = op == Op::ExtInst && words.len() == 3 && Some(words[2]) != self.glsl_set;
            let Some(&token) = operands.next().filter(|_| !is_foreign) else { break };
            let kind = expected.take();
            let parsed = self.operand(kind, token, &words).ok_or_else(|| match kind {
                Some(kind) => Error::at(token.1, format!("`{}` is not a valid {kind:?} operand", token.0)),
                None => Error::at(token.1, format!("`{name}` takes no more operands")),
            })?;
            kind.into_iter().for_each(|kind| expected.saw(kind, parsed[0]));
            words.extend(parsed);
        }
        if result.is_some() && result_position.is_none() {
            return Err(Error::at(span, format!("`{name}` has no result")));
        } else if !(expected.is_satisfied()
            || op == Op::ExtInst && words.len() == 3 && Some(words[2]) != self.glsl_set)
        {
            return Err(Error::at(span, format!("`{name}` needs more operands")));
        }
        self.number_types.extend(NumberType::declared(op, &words));
        if op == Op::ExtInstImport && read_string(&words[1..]).0 == GLSL_SET {
            self.glsl_set = Some(words[0]);
        }
        Ok(Instruction { op, words, span })
    }

    fn operand(&mut self, kind: Option<Kind>, token: Token<'a>, earlier: &[u32]) -> Option<Vec<u32>> {
        let text = token.0;
        let word = |text: &str| u32::try_from(integer(text)?).ok();
        if let Some(raw) = text.strip_prefix('!') {
            return Some(vec![word(raw)?]);
        }
        let single = match kind? {
            Kind::LiteralString => {
                return Some(string_words(&unescaped(text.strip_prefix('"')?.strip_suffix('"')?)));
            }
            Kind::LiteralContextDependentNumber => {
                return number(*self.number_types.get(earlier.first()?)?, text);
            }
            Kind::LiteralInteger => integer(text).map(|value| value as u32),
            Kind::LiteralExtInstInteger => {
                let known = GLSL_STD_450_INSTRUCTION_TABLE.iter().find(|known| known.opname == text);
                known.map(|known| known.opcode.into()).or(word(text))
            }
            kind if is_id(kind) => self.id(token),
            kind => parse_enumerant(kind, text).or(word(text)),
        };
        Some(vec![single?])
    }
}

fn unescaped(text: &str) -> String {
    let mut chars = text.chars();
    std::iter::from_fn(|| chars.next().and_then(|c| if c == '\\' { chars.next() } else { Some(c) })).collect()
}

fn integer(text: &str) -> Option<i128> {
    text.strip_prefix("0x").map_or_else(|| text.parse().ok(), |digits| i128::from_str_radix(digits, 16).ok())
}

fn number(ty: NumberType, text: &str) -> Option<Vec<u32>> {
    let single = || text.parse::<f32>().ok().map(f32::to_bits).or_else(|| hex_float(text));
    let bits: u64 = match (ty.is_float, ty.width) {
        (false, _) => integer(text)? as u64,
        (true, 64) => {
            text.parse().ok().or_else(|| single().map(|bits| f64::from(f32::from_bits(bits))))?.to_bits()
        }
        (true, 16) => Opcode::F2h.evaluate(&[single()?])?.into(),
        (true, _) => single()?.into(),
    };
    Some([bits as u32, (bits >> 32) as u32][..if ty.width > 32 { 2 } else { 1 }].to_vec())
}

/// `spirv-dis` writes denormals as `0x1.8p-140`, and infinities and NaNs with the exponent 128.
fn hex_float(text: &str) -> Option<u32> {
    let (sign, magnitude) = text.strip_prefix('-').map_or((0, text), |magnitude| (1 << 31, magnitude));
    let (digits, exponent) = magnitude.strip_prefix("0x")?.split_once('p')?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mantissa = u64::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
    let exponent = i32::from(exponent.parse::<i16>().ok()?);
    let scaled = |power: i32| {
        Opcode::Ldexp.evaluate(&[(mantissa as f32).to_bits(), (power - 4 * fraction.len() as i32) as u32])
    };
    Some(sign | if exponent == 128 { f32::INFINITY.to_bits() | scaled(0)? } else { scaled(exponent)? })
}
