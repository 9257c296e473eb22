//! The parser's state: its place in the tokens, and the names in scope.

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::lexer::{Lexeme, Token, lex};
use crate::error::{Error, Result, Span, suggest};
use crate::ir::tree::{self, Stmt};
use crate::ir::{Array, Inst, Label, Op, Operand, Symbol, Type, Var, VarInfo};
use crate::limits;
use crate::order::{Order, SortedSet};
use crate::target::{Reg, Target};

pub(super) struct Parser<'a> {
    pub source: &'a str,
    pub target: &'a Target,
    pub tokens: Vec<Lexeme>,
    pub at: usize,
    pub program: tree::Program,
    pub scope: Scope<'a>,
    pub registers: FxHashMap<String, Reg>,
    /// In allocated code, the registers that its source names.
    pub inherited: &'a [(Reg, String)],
    pub uniforms: FxHashMap<&'a str, Type>,
    /// The names after `fn`, wherever they stand, since a call may come first.
    pub function_names: FxHashSet<&'a str>,
    pub defined_functions: FxHashSet<&'a str>,
    pub chances: u32,
    symbols: FxHashMap<&'a str, Symbol>,
    depth: usize,
    instructions: usize,
}

/// The function being read.
#[derive(Default)]
pub(super) struct Scope<'a> {
    pub function: tree::Function,
    /// The statements of the innermost open block.
    pub block: Vec<Stmt>,
    pub vars: FxHashMap<&'a str, Var>,
    /// Whether each variable was last declared or defined as `f32`.
    pub is_float: SecondaryMap<Var, bool>,
    pub arrays: FxHashMap<&'a str, Array>,
    /// The elements of all its arrays.
    pub elements: u32,
    pub params: FxHashSet<Operand>,
    pub loops: usize,
    labels: FxHashMap<&'a str, Label>,
    defined: SecondaryMap<Label, bool>,
    jumps: Vec<(Label, Span)>,
    temporaries: u32,
}

/// Reads a program. Its registers, classes and marks are those of `target`.
pub fn parse(source: &str, target: &Target) -> Result<tree::Program> {
    Ok(parse_text(source, target, None)?.0)
}

/// Reads allocated code, and says whether it has a `registers` line. Even without one, the target's names
/// are registers, and so are those that its source lists, the `inherited` ones.
pub fn parse_allocated(
    source: &str,
    target: &Target,
    inherited: &[(Reg, String)],
) -> Result<(tree::Program, bool)> {
    parse_text(source, target, Some(inherited))
}

fn parse_text(
    source: &str,
    target: &Target,
    inherited: Option<&[(Reg, String)]>,
) -> Result<(tree::Program, bool)> {
    let tokens = lex(source)?;
    let text = |span: Span| &source[span.bytes()];
    let heads = tokens
        .windows(2)
        .filter(|pair| pair[1].0 == Token::Word && text(pair[0].1).eq_ignore_ascii_case("fn"));
    let mut parser = Parser {
        source,
        target,
        function_names: heads.map(|pair| text(pair[1].1)).collect(),
        tokens,
        at: 0,
        program: tree::Program::default(),
        scope: Scope::default(),
        registers: FxHashMap::default(),
        inherited: inherited.unwrap_or_default(),
        uniforms: FxHashMap::default(),
        defined_functions: FxHashSet::default(),
        chances: 0,
        symbols: FxHashMap::default(),
        depth: 0,
        instructions: 0,
    };
    parser.scope.function.body.implicit_inputs = true;
    let words = || parser.tokens.iter().filter(|token| token.0 == Token::Word).map(|token| text(token.1));
    let lists_registers = words().any(|word| word.eq_ignore_ascii_case("registers"));
    if let Some(inherited) = inherited
        && !lists_registers
    {
        let used: FxHashSet<&str> = words().collect();
        let mut listed: Vec<(Reg, String)> =
            inherited.iter().filter(|(_, name)| used.contains(name.as_str())).cloned().collect();
        let named: SortedSet<Reg> =
            words().filter_map(|word| target.register_named(word)).chain([Reg(0)]).collect();
        for &reg in named.iter() {
            let name = target.register_name(reg);
            if listed.iter().all(|other| other.0 != reg && other.1 != name) {
                listed.push((reg, name));
            }
        }
        listed.order();
        parser.program.registers = listed;
        parser.registers = parser.program.registers.iter().map(|(reg, name)| (name.clone(), *reg)).collect();
    }
    parser.statements()?;
    if parser.peek() != Token::End {
        return Err(Error::at(parser.span(), "this `}` closes nothing"));
    }
    let entry = parser.close_scope(Scope::default())?;
    parser.program.functions.insert(0, entry);
    Ok((parser.program, lists_registers))
}

impl<'a> Parser<'a> {
    fn lexeme(&self, ahead: usize) -> Lexeme {
        self.tokens[(self.at + ahead).min(self.tokens.len() - 1)]
    }

    pub fn peek(&self) -> Token {
        self.peek_at(0)
    }

    pub fn peek_at(&self, ahead: usize) -> Token {
        self.lexeme(ahead).0
    }

    pub fn span(&self) -> Span {
        self.lexeme(0).1
    }

    /// From `start` to the last token that was consumed.
    pub fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.at.saturating_sub(1)].1)
    }

    pub fn text_at(&self, ahead: usize) -> &'a str {
        &self.source[self.lexeme(ahead).1.bytes()]
    }

    pub fn advance(&mut self) -> &'a str {
        let text = self.text_at(0);
        self.at = (self.at + 1).min(self.tokens.len() - 1);
        text
    }

    pub fn is(&self, ahead: usize, sign: &'static str) -> bool {
        self.peek_at(ahead) == Token::Sign(sign)
    }

    pub fn is_keyword(&self, ahead: usize, keyword: &str) -> bool {
        self.peek_at(ahead) == Token::Word && self.text_at(ahead).eq_ignore_ascii_case(keyword)
    }

    pub fn eat(&mut self, sign: &'static str) -> bool {
        let found = self.is(0, sign);
        self.at += usize::from(found);
        found
    }

    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        let found = self.is_keyword(0, keyword);
        self.at += usize::from(found);
        found
    }

    /// How many tokens the `=` or `<-` that stands `ahead` takes.
    pub fn assignment_at(&self, ahead: usize) -> Option<usize> {
        let is_arrow = self.is(ahead, "<")
            && self.is(ahead + 1, "-")
            && self.lexeme(ahead).1.end == self.lexeme(ahead + 1).1.start;
        if is_arrow { Some(2) } else { self.is(ahead, "=").then_some(1) }
    }

    /// How far ahead the token after the bracket that matches the one `ahead` stands.
    pub fn past_brackets(&self, mut ahead: usize) -> usize {
        let mut open = 0;
        loop {
            match self.peek_at(ahead) {
                Token::Sign("(" | "[") => open += 1,
                Token::Sign(")" | "]") => open -= 1,
                Token::Newline | Token::End => return ahead,
                _ => {}
            }
            ahead += 1;
            if open <= 0 {
                return ahead;
            }
        }
    }

    pub fn at_statement_end(&self) -> bool {
        matches!(self.peek(), Token::Newline | Token::End | Token::Sign(";" | "}"))
    }

    /// Whether a statement ends here, but for a predicate.
    pub fn at_operation_end(&self) -> bool {
        let opens_operand =
            matches!(self.peek_at(1), Token::Word | Token::Int | Token::Hex | Token::Sign("["));
        self.at_statement_end() || self.is_keyword(0, "when") && opens_operand
    }

    pub fn expected<T>(&self, what: &str) -> Result<T> {
        let found = match self.peek() {
            Token::Newline => "the end of the line".to_owned(),
            Token::End => "the end of the text".to_owned(),
            _ => format!("`{}`", self.text_at(0)),
        };
        Err(Error::at(self.span(), format!("expected {what}, but found {found}")))
    }

    pub fn expect(&mut self, sign: &'static str) -> Result<()> {
        if self.eat(sign) { Ok(()) } else { self.expected(&format!("`{sign}`")) }
    }

    pub fn word(&mut self, what: &str) -> Result<&'a str> {
        if self.peek() == Token::Word { Ok(self.advance()) } else { self.expected(what) }
    }

    pub fn count(&mut self, what: &str, most: u32) -> Result<u32> {
        if self.peek() != Token::Int {
            return self.expected(what);
        }
        let span = self.span();
        let number = self.advance().parse().ok().filter(|&number| number <= most);
        number.ok_or_else(|| Error::at(span, format!("{what} may be at most {most}")))
    }

    /// One or more items with commas between them.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// A list in parentheses, perhaps empty.
    pub fn parenthesised<T>(&mut self, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.expect("(")?;
        let items = if self.is(0, ")") { Vec::new() } else { self.list(item)? };
        self.expect(")")?;
        Ok(items)
    }

    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == limits::NESTING {
            return Err(limits::too_deep(self.span()));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    pub fn emit(&mut self, inst: Inst) -> Result<()> {
        self.instructions += usize::from(inst.op.is_instruction());
        if self.instructions > limits::INSTRUCTIONS {
            return Err(limits::too_many_instructions(inst.span));
        }
        self.scope.block.push(Stmt::Inst(inst));
        Ok(())
    }

    pub fn var(&mut self, name: &'a str) -> Var {
        let Scope { vars, function, .. } = &mut self.scope;
        let info = || VarInfo { register: self.registers.get(name).copied(), ..VarInfo::named(name) };
        *vars.entry(name).or_insert_with(|| function.vars.push(info()))
    }

    /// A variable for part of an expression. It gets its name when all the others are known.
    pub fn temporary(&mut self) -> Var {
        self.scope.function.vars.push(VarInfo::default())
    }

    pub fn symbol(&mut self, name: &'a str) -> Symbol {
        *self.symbols.entry(name).or_insert_with(|| self.program.symbols.push(name.to_owned()))
    }

    pub fn label(&mut self, name: &'a str) -> Label {
        let is_number = name.starts_with(|c: char| c.is_ascii_digit());
        let (key, shown) = if is_number { (name.trim_start_matches('0'), "") } else { (name, name) };
        let Scope { labels, function, .. } = &mut self.scope;
        *labels.entry(key).or_insert_with(|| function.labels.push(shown.to_owned()))
    }

    pub fn define_label(&mut self, name: &'a str, span: Span) -> Result<()> {
        let label = self.label(name);
        if std::mem::replace(&mut self.scope.defined[label], true) {
            return Err(Error::at(span, format!("the label `{name}` is defined twice")));
        }
        self.emit(Inst::new(Op::Label(label), [], [], span))
    }

    pub fn jump_to(&mut self, span: Span) -> Label {
        let label = self.label(&self.source[span.bytes()]);
        self.scope.jumps.push((label, span));
        label
    }

    /// Finishes the function being read and goes on in `outer`.
    pub fn close_scope(&mut self, outer: Scope<'a>) -> Result<tree::Function> {
        let mut scope = std::mem::replace(&mut self.scope, outer);
        if let Some(&(_, span)) = scope.jumps.iter().find(|(label, _)| !scope.defined[*label]) {
            let name = &self.source[span.bytes()];
            let labels = scope
                .function
                .labels
                .iter()
                .filter(|(label, name)| scope.defined[*label] && !name.is_empty());
            let known = suggest(name, labels.map(|(_, name)| name.as_str()));
            return Err(Error::at(span, format!("there is no label `{name}`{known}")));
        }
        for var in scope.function.vars.values_mut().filter(|var| var.name.is_empty()) {
            while var.name.is_empty() || scope.vars.contains_key(var.name.as_str()) {
                scope.temporaries += 1;
                var.name = format!("${}", scope.temporaries);
            }
        }
        scope.function.body.statements = scope.block;
        Ok(scope.function)
    }
}
