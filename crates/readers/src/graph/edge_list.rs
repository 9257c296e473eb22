//! Reads an edge list as people write it: `a-b`, `a b`, `(a, b)`, `a: b c d`, with `a~b` for a move.

use regscope_ir::settings::Settings;
use regscope_ir::targets::{BUILT_IN, Target};
use regscope_ir::{Error, Result};

use super::builder::{Builder, Mention};
use super::evidence::{Evidence, Form};
use super::scanner::{Kind, Scanner};

/// A text with more lines than this that are no part of an edge list is not taken for one.
const MOST_BAD_LINES: usize = 3;
const ENOUGH_GOOD_LINES: usize = 1000;
const STATEMENTS: &str = "in out ret return goto if loop while fn array uniform registers nop live";
const NEVER_NODES: [&str; 5] = ["nop", "ret", "return", "goto", "if"];

/// What a heading makes of the items after it.
#[derive(Clone, Copy, PartialEq)]
enum Section {
    Edges,
    Moves,
    Nodes,
    Precolored,
    Costs,
}

impl Section {
    fn lists_nodes(self) -> bool {
        matches!(self, Section::Nodes | Section::Precolored)
    }
}

const HEADINGS: [(&str, Section); 5] = [
    ("edge edges interference interferences conflicts", Section::Edges),
    ("move moves copy copies", Section::Moves),
    ("node nodes vertices", Section::Nodes),
    ("precolored precoloured", Section::Precolored),
    ("cost costs", Section::Costs),
];

/// What stands between two commas.
#[derive(Default)]
struct Run {
    /// The names that stand by themselves.
    names: Vec<Mention>,
    has_others: bool,
}

struct Reader<'a, 'b> {
    tokens: Scanner<'a>,
    builder: &'b mut Builder,
    /// The last heading that stood alone, and the one that holds on this line.
    standing: Section,
    section: Section,
    /// Open brackets round whole lists, as in `E = {…}`.
    depth: usize,
    evidence: Evidence,
}

pub fn read(source: &str, builder: &mut Builder) -> Result<()> {
    let mut reader = Reader::new(source, builder);
    while reader.tokens.next.kind != Kind::End {
        reader.line()?;
    }
    Ok(())
}

/// Whether there is evidence that it is an edge list, and it mostly is, so that one with a mistake
/// gets this reader's message. A program never is one.
pub fn is_edge_list(source: &str) -> bool {
    let mut builder = Builder::default();
    let mut reader = Reader::new(source, &mut builder);
    let (mut good, mut bad) = (0, 0);
    while reader.tokens.next.kind != Kind::End && good < ENOUGH_GOOD_LINES {
        let goes_on_as_a_node =
            || matches!(reader.tokens.second().kind, Kind::Edge | Kind::Move | Kind::Sign(':'));
        if bad > MOST_BAD_LINES || reader.tokens.next.is_among(STATEMENTS) && !goes_on_as_a_node() {
            return false;
        }
        let count = |builder: &Builder| builder.graph.edges.len() + builder.graph.moves.len();
        let before = count(reader.builder);
        if reader.line().is_ok() {
            good += usize::from(count(reader.builder) > before);
            continue;
        }
        // `a-b, b-c, c-` is an edge list, and `a - b * c` is not.
        good += (count(reader.builder) - before).saturating_sub(1);
        bad += 1;
        while !matches!(reader.tokens.advance().kind, Kind::Newline | Kind::End) {}
    }
    // Only a text for Regscope has settings.
    let has_settings = Settings::of_source(source).is_ok_and(|(settings, _)| !settings.0.is_empty());
    let is_evident = reader.evidence.suffices(&reader.builder.graph) || has_settings && bad == 0;
    // A label can stand before a statement, as a node does before its neighbours.
    let has_statement = builder.graph.nodes.iter().any(|node| NEVER_NODES.contains(&node.name.as_str()));
    // Each try reads all of the text, so one has to do for a text that opens with so many edges.
    let targets = if good >= ENOUGH_GOOD_LINES && bad == 0 { &BUILT_IN[..1] } else { BUILT_IN };
    is_evident
        && good > 0
        && good >= bad
        && !has_statement
        && !targets.iter().any(|target| is_program(source, target.0))
}

/// Waits, classes and registers are read by the target's description.
fn is_program(source: &str, target: &str) -> bool {
    Target::from_setting(target).is_ok_and(|target| regscope_ir::text::parse(source, &target).is_ok())
}

impl<'a, 'b> Reader<'a, 'b> {
    fn new(source: &'a str, builder: &'b mut Builder) -> Self {
        let tokens = Scanner::new(source, false);
        Reader {
            tokens,
            builder,
            standing: Section::Edges,
            section: Section::Edges,
            depth: 0,
            evidence: Evidence::default(),
        }
    }

    fn at_line_end(&self) -> bool {
        matches!(self.tokens.next.kind, Kind::Newline | Kind::End | Kind::Sign(';'))
    }

    fn line(&mut self) -> Result<()> {
        if self.heading() && self.at_line_end() {
            self.standing = self.section;
        }
        let is_blank = self.at_line_end();
        let (mut is_first, mut is_continued) = (true, false);
        let mut runs = vec![Run::default()];
        while !self.at_line_end() {
            is_continued = self.tokens.eat(',');
            if is_continued {
                runs.push(Run::default());
                continue;
            }
            let run = runs.last_mut().expect("there is a run");
            match self.item(std::mem::take(&mut is_first))? {
                Some(name) => run.names.push(name),
                None => run.has_others = true,
            }
            // Lone names beside an edge are the words of a sentence.
            self.evidence.is_contradicted |=
                run.has_others && !run.names.is_empty() && !self.section.lists_nodes();
        }
        self.pair_up(runs)?;
        self.tokens.advance();
        if !is_blank && !is_continued && self.depth == 0 {
            self.section = self.standing;
        }
        Ok(())
    }

    /// Reads `moves:`, `move` or `V =`, if the line opens with one.
    fn heading(&mut self) -> bool {
        let first = &self.tokens.next;
        let named = HEADINGS.iter().find(|heading| first.is_among(heading.0)).map(|heading| heading.1);
        let lettered = [("V", Section::Nodes), ("E", Section::Edges), ("M", Section::Moves)];
        let lettered = lettered.iter().find(|heading| first.text == heading.0).map(|heading| heading.1);
        let Some(section) = named.or(lettered) else { return false };
        let mut ahead = self.tokens.clone();
        ahead.advance();
        if named.is_some() && ahead.next.is_among("edges nodes") {
            ahead.advance();
        }
        let is_marked = matches!(ahead.next.kind, Kind::Sign(':' | '=') | Kind::Newline);
        let is_heading = match named {
            Some(_) => {
                ahead.eat(':') || ahead.eat('=') || !matches!(ahead.next.kind, Kind::Edge | Kind::Move)
            }
            None => ahead.eat('=') && matches!(ahead.next.kind, Kind::Sign('{' | '[')),
        };
        if is_heading {
            (self.tokens, self.section) = (ahead, section);
            // `move a, b` is also an instruction.
            self.evidence.is_announced |= is_marked;
        }
        is_heading
    }

    /// Returns a name that stands by itself.
    fn item(&mut self, opens_line: bool) -> Result<Option<Mention>> {
        let is_move = self.section == Section::Moves;
        match self.tokens.next.kind {
            Kind::Sign('(' | '{' | '[') => return self.pair_or_list().map(|()| None),
            Kind::Sign(')' | '}' | ']') if self.depth > 0 => {
                self.tokens.advance();
                self.depth -= 1;
                return Ok(None);
            }
            _ => {}
        }
        let is_quoted = self.tokens.next.kind == Kind::Quoted || self.tokens.next.text.starts_with('\'');
        let (is_budget, node) = (self.tokens.next.is_among("registers regs colors colours"), self.node()?);
        if self.section == Section::Costs {
            let _ = self.tokens.eat('=') || self.tokens.eat(':');
            self.builder.set_cost(node.0, &self.tokens.advance())?;
        } else if self.tokens.eat('=') || self.section.lists_nodes() && self.tokens.eat(':') {
            self.builder.set_register(node.0, &self.tokens.name()?);
            if matches!(self.tokens.next.kind, Kind::Edge | Kind::Move | Kind::Sign('(')) {
                return Err(self.tokens.next.unexpected("a comma or a new line"));
            }
        } else if self.tokens.eat(':') {
            let neighbours = if self.at_group() { self.group()? } else { self.names()? };
            if is_budget {
                return Err(Error::at(node.1, "write the budget on a line of its own, as `#! regs=3`"));
            }
            if neighbours.is_empty() && is_move && node.1.bytes().len() > 3 {
                return Err(Error::at(
                    node.1,
                    "this is no heading; they are `edges:`, `moves:`, `nodes:` and `costs:`",
                ));
            }
            // A quoted key is JSON's or Python's.
            self.evidence.is_contradicted |= is_quoted;
            self.join(&[node], &neighbours, is_move, Form::Bare)?;
        } else if matches!(self.tokens.next.kind, Kind::Edge | Kind::Move) {
            let (mut last, mut form) = (vec![node], Form::Signed);
            while matches!(self.tokens.next.kind, Kind::Edge | Kind::Move) {
                let (is_spaced, sign) = (self.tokens.follows_space(), self.tokens.advance());
                // `ls -l` is a command.
                self.evidence.is_contradicted |=
                    is_spaced && !self.tokens.follows_space() && self.tokens.next.is_name();
                if ["<->", "↔", "~", "<~>"].contains(&&*sign.text) || sign.text == "--" && is_spaced {
                    form = Form::Distinctive;
                }
                let mut next = if self.at_group() { self.group()? } else { vec![self.node()?] };
                // As in DOT, `a -- b, c` gives `a` two neighbours.
                while opens_line && ["->", "→", "--"].contains(&&*sign.text) && self.at_comma_and_lone_name()
                {
                    self.tokens.advance();
                    next.push(self.node()?);
                }
                self.join(&last, &next, sign.kind == Kind::Move || is_move, form)?;
                (last, form) = (next, Form::Chained);
            }
        } else {
            return Ok(Some(node));
        }
        Ok(None)
    }

    fn at_comma_and_lone_name(&self) -> bool {
        let mut ahead = self.tokens.clone();
        ahead.eat(',')
            && ahead.name().is_ok()
            && matches!(ahead.next.kind, Kind::Newline | Kind::End | Kind::Sign(',' | ';'))
    }

    /// After a comma, a list of names goes on in the next line, unless that opens an item of its own.
    fn pass_wrap(&mut self) {
        let mut ahead = self.tokens.clone();
        while ahead.next.kind == Kind::Newline {
            ahead.advance();
        }
        let opens_item = matches!(ahead.second().kind, Kind::Edge | Kind::Move | Kind::Sign(':' | '='));
        if ahead.next.is_name() && !opens_item {
            self.tokens = ahead;
        }
    }

    fn join(&mut self, from: &[Mention], to: &[Mention], is_move: bool, form: Form) -> Result<()> {
        self.builder.join(from, to, is_move)?;
        for (a, b) in from.iter().flat_map(|a| to.iter().map(move |b| (a, b))) {
            self.evidence.note_edge(a.0, b.0, form);
        }
        Ok(())
    }

    fn node(&mut self) -> Result<Mention> {
        let name = self.tokens.name()?;
        if self.tokens.next.kind == Kind::Sign('(') && self.tokens.next.span.start == name.span.end {
            return Err(self.tokens.next.unexpected("an edge such as `a-b`"));
        }
        self.builder.node(&name)
    }

    fn names(&mut self) -> Result<Vec<Mention>> {
        let mut names = Vec::new();
        while self.tokens.next.is_name() && self.tokens.second().kind != Kind::Sign(':') {
            names.push(self.node()?);
            if self.tokens.eat(',') && self.tokens.next.kind == Kind::Newline {
                self.pass_wrap();
            }
        }
        Ok(names)
    }

    fn at_group(&self) -> bool {
        matches!(self.tokens.next.kind, Kind::Sign('(' | '{' | '['))
    }

    /// Names in brackets.
    fn group(&mut self) -> Result<Vec<Mention>> {
        self.tokens.advance();
        let names = self.names()?;
        match self.tokens.next.kind {
            Kind::Sign(')' | '}' | ']') => _ = self.tokens.advance(),
            _ => return Err(self.tokens.next.unexpected("a name or a closing bracket")),
        }
        Ok(names)
    }

    /// `(a, b)`, or else the bracket that opens a list of items.
    fn pair_or_list(&mut self) -> Result<()> {
        let (open, mut ahead) = (self.tokens.next.span, self.tokens.clone());
        ahead.advance();
        let holds_names = ahead.name().is_ok()
            && (ahead.next.is_name() || matches!(ahead.next.kind, Kind::Sign(',' | ')' | '}' | ']')));
        if !holds_names || self.section.lists_nodes() || self.section == Section::Costs {
            self.tokens.advance();
            self.depth += 1;
            return Ok(());
        }
        // `[1, 7]` is an interval or JSON, and `(f x)` is Lisp.
        self.evidence.is_contradicted |= self.tokens.next.kind == Kind::Sign('[');
        let form = if ahead.next.kind == Kind::Sign(',') { Form::Signed } else { Form::Bare };
        match self.group()?[..] {
            [a, b] => self.join(&[a], &[b], self.section == Section::Moves, form),
            _ => Err(Error::at(open, "an edge in brackets has two ends, as in `(a, b)`")),
        }
    }

    /// Makes edges of `a b`, of `a b, b c`, and of a line that is just `a, b`.
    fn pair_up(&mut self, mut runs: Vec<Run>) -> Result<()> {
        if self.section == Section::Precolored {
            self.builder.expect_registers(runs.iter().flat_map(|run| &run.names).copied());
        }
        if self.section.lists_nodes() {
            return Ok(());
        }
        runs.retain(|run| !run.names.is_empty() || run.has_others);
        if let [a, b] = &runs[..]
            && [a, b].iter().all(|run| run.names.len() == 1 && !run.has_others)
        {
            runs = vec![Run { names: vec![a.names[0], b.names[0]], has_others: false }];
        }
        let has_pair = runs.iter().any(|run| run.names.len() == 2);
        for Run { names, has_others } in &runs {
            match names[..] {
                [] => {}
                _ if *has_others => {}
                // It is the second operand of `mov a, b`.
                [_] => self.evidence.is_contradicted |= has_pair,
                [a, b] => self.join(&[a], &[b], self.section == Section::Moves, Form::Bare)?,
                [first, .., last] => {
                    let ways = "write a node's neighbours as `a: b c`, and lone nodes as `nodes: a b c`";
                    return Err(Error::at(first.1.to(last.1), format!("an edge has two ends; {ways}")));
                }
            }
        }
        Ok(())
    }
}
