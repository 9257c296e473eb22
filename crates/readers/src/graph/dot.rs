//! Reads Graphviz's DOT. A dashed or dotted edge is a move, and a node may have a `register` and a `cost`.

use regscope_ir::limits::NESTING;
use regscope_ir::{Error, Result};

use super::builder::{Builder, Mention};
use super::scanner::{Kind, Scanner, Token};

type Attributes<'a> = Vec<(Token<'a>, Token<'a>)>;

/// What `edge […]` and `node […]` have set, until the end of their subgraph.
#[derive(Clone, Default)]
struct Defaults<'a> {
    style: Style,
    cost: Option<Token<'a>>,
    register: Option<Token<'a>>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Style {
    #[default]
    Solid,
    Dashed,
    /// Such edges only steer Graphviz's layout.
    Invisible,
}

struct Reader<'a, 'b> {
    tokens: Scanner<'a>,
    builder: &'b mut Builder,
    /// Every mention so far, of which a subgraph's are a run.
    mentions: Vec<Mention>,
}

pub fn is_dot(source: &str) -> bool {
    body(source).is_some()
}

/// The tokens from the `{` of `strict graph name {` on.
fn body(source: &str) -> Option<Scanner<'_>> {
    let mut tokens = Scanner::new(source, true);
    if tokens.next.is_among("strict") {
        tokens.advance();
    }
    tokens.advance().is_among("graph digraph").then_some(())?;
    let _ = tokens.name();
    (tokens.next.kind == Kind::Sign('{')).then_some(tokens)
}

pub fn read(source: &str, builder: &mut Builder) -> Result<()> {
    let Some(tokens) = body(source) else { return Ok(()) };
    let mut reader = Reader { tokens, builder, mentions: Vec::new() };
    reader.block(Defaults::default(), 0)?;
    reader.tokens.eat(';');
    match &reader.tokens.next {
        Token { kind: Kind::End, .. } => Ok(()),
        other => Err(other.unexpected("nothing after the graph")),
    }
}

impl<'a> Reader<'a, '_> {
    fn block(&mut self, mut defaults: Defaults<'a>, depth: usize) -> Result<()> {
        let open = self.tokens.next.span;
        if !self.tokens.eat('{') {
            return Err(self.tokens.next.unexpected("`{`"));
        }
        if depth == NESTING {
            return Err(Error::at(open, format!("subgraphs may nest at most {NESTING} deep")));
        }
        while !self.tokens.eat('}') {
            if self.tokens.next.kind == Kind::End {
                return Err(Error::at(open, "this `{` is never closed"));
            }
            if !self.tokens.eat(';') {
                self.statement(&mut defaults, depth)?;
            }
        }
        Ok(())
    }

    fn statement(&mut self, defaults: &mut Defaults<'a>, depth: usize) -> Result<()> {
        if self.tokens.next.is_among("graph node edge") {
            let (subject, attributes) = (self.tokens.advance(), self.attributes()?);
            if subject.is_among("edge") {
                defaults.style = style(&attributes).unwrap_or(defaults.style);
            } else if subject.is_among("node") {
                defaults.cost = find(&attributes, "cost").or(defaults.cost.as_ref()).cloned();
                defaults.register = find(&attributes, "register reg").or(defaults.register.as_ref()).cloned();
            }
            return Ok(());
        }
        if self.tokens.next.is_name() && self.tokens.second().kind == Kind::Sign('=') {
            return self.attribute().map(drop);
        }
        let is_subgraph = self.at_subgraph();
        let mut ends = vec![self.end(defaults, depth)?];
        while self.tokens.next.kind == Kind::Edge {
            self.tokens.advance();
            ends.push(self.end(defaults, depth)?);
        }
        let attributes = self.attributes()?;
        if ends.len() == 1 && !is_subgraph {
            for at in ends[0].clone() {
                self.describe(
                    self.mentions[at].0,
                    find(&attributes, "cost"),
                    find(&attributes, "register reg"),
                )?;
            }
        }
        let style = style(&attributes).unwrap_or(defaults.style);
        for pair in ends.windows(2).filter(|_| style != Style::Invisible) {
            let [from, to] = [0, 1].map(|side| &self.mentions[pair[side].clone()]);
            self.builder.join(from, to, style == Style::Dashed)?;
        }
        Ok(())
    }

    fn at_subgraph(&self) -> bool {
        self.tokens.next.is_among("subgraph") || self.tokens.next.kind == Kind::Sign('{')
    }

    /// One end of an edge: a subgraph, or nodes with commas between. Returns its run of mentions.
    fn end(&mut self, defaults: &Defaults<'a>, depth: usize) -> Result<std::ops::Range<usize>> {
        let first = self.mentions.len();
        if self.at_subgraph() {
            if self.tokens.next.kind == Kind::Word {
                self.tokens.advance();
                let _ = self.tokens.name();
            }
            self.block(defaults.clone(), depth + 1)?;
            return Ok(first..self.mentions.len());
        }
        loop {
            let known = self.builder.graph.nodes.len();
            let name = self.string()?;
            let mention = self.builder.node(&name)?;
            if mention.0 == known {
                self.describe(known, defaults.cost.as_ref(), defaults.register.as_ref())?;
            }
            self.mentions.push(mention);
            // Ports only say where an edge is drawn.
            while self.tokens.eat(':') {
                self.string()?;
            }
            if !self.tokens.eat(',') {
                return Ok(first..self.mentions.len());
            }
        }
    }

    fn describe(&mut self, node: usize, cost: Option<&Token>, register: Option<&Token>) -> Result<()> {
        register.into_iter().for_each(|register| self.builder.set_register(node, register));
        cost.map_or(Ok(()), |cost| self.builder.set_cost(node, cost))
    }

    /// A name, or quoted parts with `+` between.
    fn string(&mut self) -> Result<Token<'a>> {
        let mut token = self.tokens.name()?;
        while token.kind == Kind::Quoted && self.tokens.eat('+') {
            token.text.to_mut().push_str(&self.tokens.name()?.text);
        }
        Ok(token)
    }

    fn attribute(&mut self) -> Result<(Token<'a>, Token<'a>)> {
        let key = self.string()?;
        if !self.tokens.eat('=') {
            return Err(self.tokens.next.unexpected("`=`"));
        }
        Ok((key, self.string()?))
    }

    fn attributes(&mut self) -> Result<Attributes<'a>> {
        let mut attributes = Vec::new();
        while self.tokens.eat('[') {
            while !self.tokens.eat(']') {
                attributes.push(self.attribute()?);
                let _ = self.tokens.eat(',') || self.tokens.eat(';');
            }
        }
        Ok(attributes)
    }
}

/// The last value of any of `keys`, which spaces separate.
fn find<'t, 'a>(attributes: &'t Attributes<'a>, keys: &str) -> Option<&'t Token<'a>> {
    attributes.iter().rfind(|(key, _)| keys.split(' ').any(|known| known == key.text)).map(|pair| &pair.1)
}

fn style(attributes: &Attributes) -> Option<Style> {
    find(attributes, "style").map(|style| match &*style.text {
        text if text.contains("invis") => Style::Invisible,
        text if text.contains("dashed") || text.contains("dotted") => Style::Dashed,
        _ => Style::Solid,
    })
}
