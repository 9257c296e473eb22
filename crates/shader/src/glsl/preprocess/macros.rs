//! Macro definition and expansion, by C's rules: a macro is not expanded inside its own expansion.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use regscope_ir::error::counted;
use regscope_ir::limits::NESTING;
use regscope_ir::{Lines, Result, Span};

use crate::glsl::token::{Kind, Token, cover, tokenize};

/// Tokens that all of a shader's macros may read and write. A pasted token counts by its length.
const EXPANSION_LIMIT: usize = 1_000_000;

struct Macro {
    parameters: Option<BTreeMap<Rc<str>, usize>>,
    body: Vec<Token>,
}

#[derive(Clone)]
struct Piece {
    token: Token,
    /// It named a macro inside that macro's expansion, and so stays as it is for good.
    spent: bool,
}

enum Pending {
    Piece(Piece),
    EndOfExpansion(Rc<str>),
}

pub struct Macros {
    defined: BTreeMap<Rc<str>, Rc<Macro>>,
    expanding: BTreeSet<Rc<str>>,
    work: usize,
    lines: Lines,
    /// What `#line` adds to the number of a line.
    line_offset: i64,
}

impl Macros {
    pub fn new(source: &str) -> Self {
        Macros {
            defined: BTreeMap::new(),
            expanding: BTreeSet::new(),
            work: 0,
            lines: Lines::new(source),
            line_offset: 0,
        }
    }

    pub fn is_defined(&self, name: &str) -> bool {
        self.defined.contains_key(name) || name == "__LINE__"
    }

    pub fn predefine(&mut self, name: &str, number: &str) {
        let body = vec![Token::new(Kind::Number, number, Span::default())];
        self.defined.insert(name.into(), Rc::new(Macro { parameters: None, body }));
    }

    pub fn number_line_after(&mut self, token: &Token, number: i64) {
        self.line_offset = number.wrapping_sub(i64::from(self.lines.line(token.span)) + 1);
    }

    pub fn undefine(&mut self, name: &str) {
        self.defined.remove(name);
    }

    pub fn define(&mut self, name: &Token, rest: &[Token]) -> Result<()> {
        let definition = match rest {
            // A space before the parenthesis would make it part of the body.
            [open, rest @ ..] if open.is("(") && open.span.start == name.span.end => {
                let Some(close) = rest.iter().position(|token| token.is(")")) else {
                    return open.refuse(format!("the parameters of `{name}` have no closing `)`"));
                };
                Macro {
                    parameters: Some(parameters(name, &rest[..close])?),
                    body: rest[close + 1..].to_vec(),
                }
            }
            body => Macro { parameters: None, body: body.to_vec() },
        };
        self.defined.insert(name.text.clone(), Rc::new(definition));
        Ok(())
    }

    pub fn expand(&mut self, text: Vec<Token>) -> Result<Vec<Token>> {
        let pieces = text.into_iter().map(|token| Piece { token, spent: false }).collect();
        Ok(self.rescan(pieces, 0)?.into_iter().map(|piece| piece.token).collect())
    }

    fn rescan(&mut self, pieces: Vec<Piece>, depth: usize) -> Result<Vec<Piece>> {
        let mut pending: Vec<Pending> = pieces.into_iter().rev().map(Pending::Piece).collect();
        let mut output = Vec::new();
        while let Some(mut piece) = self.next(&mut pending) {
            let name = &piece.token;
            if name.is("__LINE__") {
                let line = self.line_offset.wrapping_add(self.lines.line(name.span).into());
                piece.token = Token::new(Kind::Number, &line.to_string(), name.span);
            } else if let Some(definition) = self.defined.get(&name.text).filter(|_| !piece.spent).cloned()
                && let Some((arguments, span)) = self.arguments(name, &definition, &mut pending)?
            {
                if depth + self.expanding.len() >= NESTING {
                    return name.refuse(format!("macros are nested more than {NESTING} deep"));
                }
                let call = Token { span, ..name.clone() };
                let expansion = self.substitute(&call, &definition, &arguments, depth)?;
                self.expanding.insert(call.text.clone());
                pending.push(Pending::EndOfExpansion(call.text));
                pending.extend(expansion.into_iter().rev().map(Pending::Piece));
                continue;
            }
            output.push(piece);
        }
        Ok(output)
    }

    fn next(&mut self, pending: &mut Vec<Pending>) -> Option<Piece> {
        loop {
            match pending.pop()? {
                Pending::EndOfExpansion(name) => self.expanding.remove(&name),
                Pending::Piece(mut piece) => {
                    piece.spent |= self.expanding.contains(&piece.token.text);
                    return Some(piece);
                }
            };
        }
    }

    /// A use's arguments and its whole span, or nothing if the macro needs arguments and none follow.
    fn arguments(
        &mut self,
        name: &Token,
        definition: &Macro,
        pending: &mut Vec<Pending>,
    ) -> Result<Option<(Vec<Vec<Piece>>, Span)>> {
        let Some(parameters) = &definition.parameters else { return Ok(Some((Vec::new(), name.span))) };
        match self.next(pending) {
            Some(open) if open.token.is("(") => {}
            other => {
                pending.extend(other.map(Pending::Piece));
                return Ok(None);
            }
        }
        let (mut arguments, mut current, mut open) = (Vec::new(), Vec::new(), 0usize);
        let close = loop {
            let Some(piece) = self.next(pending) else {
                return name.refuse(format!("the arguments of `{name}` have no closing `)`"));
            };
            self.charge(name, 1)?;
            match &*piece.token.text {
                ")" if open == 0 => break piece.token,
                "," if open == 0 => arguments.push(std::mem::take(&mut current)),
                text => {
                    open = open + usize::from(text == "(") - usize::from(text == ")");
                    current.push(piece);
                }
            }
        };
        if !(parameters.is_empty() && arguments.is_empty() && current.is_empty()) {
            arguments.push(current);
        }
        if arguments.len() != parameters.len() {
            let wanted = counted(parameters.len(), "argument");
            return name.refuse(format!("the macro `{name}` takes {wanted}, not {}", arguments.len()));
        }
        Ok(Some((arguments, cover(name.span, close.span))))
    }

    fn substitute(
        &mut self,
        call: &Token,
        definition: &Macro,
        arguments: &[Vec<Piece>],
        depth: usize,
    ) -> Result<Vec<Piece>> {
        let body = &definition.body;
        let is_paste = |at: Option<usize>| at.and_then(|at| body.get(at)).is_some_and(|token| token.is("##"));
        let mut expanded: Vec<Option<Vec<Piece>>> = vec![None; arguments.len()];
        let mut output: Vec<Piece> = Vec::new();
        // Where the left side of a `##` starts. An empty argument leaves nothing to paste to.
        let mut left = 0;
        for (at, token) in body.iter().enumerate().filter(|(_, token)| !token.is("##")) {
            let follows_paste = is_paste(at.checked_sub(1));
            let parameter = definition.parameters.as_ref().and_then(|names| names.get(&token.text));
            let mut pieces = match parameter {
                None => vec![Piece { token: Token { span: call.span, ..token.clone() }, spent: false }],
                Some(&index) if follows_paste || is_paste(Some(at + 1)) => arguments[index].clone(),
                Some(&index) => match &mut expanded[index] {
                    Some(pieces) => pieces.clone(),
                    unset => unset.insert(self.rescan(arguments[index].clone(), depth + 1)?).clone(),
                },
            };
            self.charge(call, pieces.len().max(1))?;
            if !follows_paste {
                left = output.len();
            } else if let (Some(last), Some(first)) = (output[left..].last_mut(), pieces.first()) {
                *last = self.paste(call, &last.token, &first.token)?;
                pieces.remove(0);
            }
            output.extend(pieces);
        }
        Ok(output)
    }

    fn paste(&mut self, call: &Token, left: &Token, right: &Token) -> Result<Piece> {
        let text = format!("{left}{right}");
        self.charge(call, text.len())?;
        match tokenize(&text).as_deref() {
            Ok([token]) => Ok(Piece { token: Token { span: call.span, ..token.clone() }, spent: false }),
            _ => call.refuse(format!("pasting `{left}` to `{right}` does not give one token")),
        }
    }

    fn charge(&mut self, call: &Token, tokens: usize) -> Result<()> {
        self.work += tokens;
        if self.work > EXPANSION_LIMIT {
            return call.refuse(format!("macros expand to more than {EXPANSION_LIMIT} tokens here"));
        }
        Ok(())
    }
}

fn parameters(name: &Token, list: &[Token]) -> Result<BTreeMap<Rc<str>, usize>> {
    let mut indices = BTreeMap::new();
    for item in list.split(|token| token.is(",")).filter(|_| !list.is_empty()) {
        match item {
            [word] if word.kind == Kind::Word && !indices.contains_key(&word.text) => {
                indices.insert(word.text.clone(), indices.len())
            }
            _ => return name.refuse(format!("the parameters of `{name}` must be distinct names")),
        };
    }
    Ok(indices)
}
