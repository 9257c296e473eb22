//! Gathers what either reader finds into a graph, and refuses what no colouring could meet.

use regscope_ir::graph::{Edge, Graph, Node, no_such_register, plain_name};
use regscope_ir::limits::{GRAPH_EDGES, GRAPH_NODES};
use regscope_ir::targets::Target;
use regscope_ir::{Error, Reg, Result, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::scanner::Token;

/// A node, and the place that names it.
pub type Mention = (usize, Span);

#[derive(Default)]
pub struct Builder {
    pub graph: Graph,
    /// By plain name: the node, and its name as it was written.
    ids: FxHashMap<String, (usize, String)>,
    joined: FxHashSet<([usize; 2], bool)>,
    /// Edges as they were written, repeats included.
    written: usize,
    /// The registers that nodes are given, by name.
    given: Vec<(usize, String, Span)>,
    /// Those that a heading calls precoloured without giving a register.
    precolored: Vec<Mention>,
    warnings: Vec<Error>,
}

impl Builder {
    pub fn node(&mut self, token: &Token) -> Result<Mention> {
        let (name, span, nodes) = (plain_name(&token.text), token.span, &mut self.graph.nodes);
        let id = match self.ids.get(&name) {
            Some((id, written)) if *written == token.text => *id,
            Some((_, written)) => {
                let message = format!("`{written}` and `{}` would both be called `{name}`", token.text);
                return Err(Error::at(span, message + "; rename one"));
            }
            None if name.is_empty() => return Err(Error::at(span, "a node needs a name")),
            None if nodes.len() == GRAPH_NODES => {
                return Err(Error::at(span, format!("a graph may have at most {GRAPH_NODES} nodes")));
            }
            None => {
                if name != token.text && self.warnings.is_empty() {
                    let message = "a name cannot hold a space or any of `,:=#`, so this node is called";
                    self.warnings.push(Error::at(span, format!("{message} `{name}`")));
                }
                self.ids.insert(name.clone(), (nodes.len(), token.text.to_string()));
                nodes.push(Node { name, register: None, cost: 1.0, mentions: Vec::new() });
                nodes.len() - 1
            }
        };
        nodes[id].mentions.push(span);
        Ok((id, span))
    }

    /// Joins each of `from` to each of `to`.
    pub fn join(&mut self, from: &[Mention], to: &[Mention], is_move: bool) -> Result<()> {
        for (&(a, _), &(b, span)) in to.iter().flat_map(|b| from.iter().map(move |a| (a, b))) {
            self.written += 1;
            if self.written > GRAPH_EDGES {
                return Err(Error::at(span, format!("a graph may have at most {GRAPH_EDGES} edges")));
            }
            if a == b && !is_move {
                let name = &self.graph.nodes[a].name;
                return Err(Error::at(span, format!("`{name}` cannot interfere with itself")));
            }
            let ends = [a.min(b), a.max(b)];
            if a != b && self.joined.insert((ends, is_move)) {
                if is_move { &mut self.graph.moves } else { &mut self.graph.edges }.push(Edge { ends, span });
            }
        }
        Ok(())
    }

    pub fn set_cost(&mut self, node: usize, value: &Token) -> Result<()> {
        let cost = value.text.replace('∞', "inf").parse::<f32>().ok().filter(|cost| *cost >= 0.0);
        self.graph.nodes[node].cost =
            cost.ok_or_else(|| value.unexpected("a cost of 0 or more, or `inf`"))?.abs();
        Ok(())
    }

    pub fn set_register(&mut self, node: usize, value: &Token) {
        self.given.push((node, value.text.to_string(), value.span));
    }

    pub fn expect_registers(&mut self, nodes: impl Iterator<Item = Mention>) {
        self.precolored.extend(nodes);
    }

    pub fn finish(self, target: &Target) -> Result<(Graph, Vec<Error>)> {
        let Builder { mut graph, given, precolored, mut warnings, .. } = self;
        for node in &mut graph.nodes {
            node.register = target.register_named(&node.name);
        }
        if given.is_empty() {
            warnings.extend(doubt_about_names(&graph, target));
        }
        let mut earlier = FxHashMap::default();
        for (node, word, span) in given {
            let register = register(&word, target).map_err(|message| Error::at(span, message))?;
            let name = &graph.nodes[node].name;
            if earlier.insert(node, register).is_some_and(|earlier| earlier != register) {
                return Err(Error::at(span, format!("`{name}` has been given another register already")));
            }
            graph.nodes[node].register = register;
        }
        if let Some(&(node, span)) =
            precolored.iter().find(|&&(node, _)| graph.nodes[node].register.is_none())
        {
            let (name, first) = (&graph.nodes[node].name, target.register_name(Reg(0)));
            return Err(Error::at(span, format!("`{name}` is given no register; write `{name}={first}`")));
        }
        for edge in &graph.edges {
            let [a, b] = edge.ends.map(|node| &graph.nodes[node]);
            if let Some(register) = a.register.filter(|_| a.register == b.register) {
                let (a, b, register) = (&a.name, &b.name, target.register_name(register));
                let message = format!("`{a}` and `{b}` interfere, but both are precoloured {register}");
                return Err(Error::at(edge.span, message));
            }
        }
        Ok((graph, warnings))
    }
}

/// `none` makes an ordinary node of one that is named like a register.
fn register(word: &str, target: &Target) -> std::result::Result<Option<Reg>, String> {
    match target.register_named(word).or_else(|| target.register_named(&word.to_lowercase())) {
        Some(register) => Ok(Some(register)),
        None if word.eq_ignore_ascii_case("none") => Ok(None),
        None if word.parse::<f32>().is_ok() => Err(format!(
            "`{word}` is not a register; write a cost as `cost a={word}`, and the budget as `#! regs={word}`"
        )),
        None => Err(no_such_register(word, target)),
    }
}

/// Courses call their variables `r1` too, or count their registers from 0.
fn doubt_about_names(graph: &Graph, target: &Target) -> Option<Error> {
    let first = graph.nodes.iter().find(|node| node.register.is_some())?;
    let zeroth = format!("{}0", target.files[0].prefix);
    if let Some(node) = graph.nodes.iter().find(|node| node.name == zeroth && node.register.is_none()) {
        let message = format!("{}, so this node is not precoloured", no_such_register(&zeroth, target));
        return Some(Error::at(node.mentions[0], message));
    }
    let message =
        "every node is named like a register, and so is precoloured; rename those that are to be coloured";
    graph.nodes.iter().all(|node| node.register.is_some()).then(|| Error::at(first.mentions[0], message))
}
