//! Weighs whether a text that can be read as an edge list is one. Much can: `movq p, s`, `name,age`
//! and `well-known` all have an edge's form.

use regscope_ir::graph::Graph;
use rustc_hash::FxHashSet;

/// How an edge is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// `a -- b`, `a <-> b` or `a ~ b`, which little else has.
    Distinctive,
    /// `a-b` or `(a, b)`, as hyphenated words and tuples are.
    Signed,
    /// A later link of `a-b-c`, as dates and packages' names have.
    Chained,
    /// `a b`, `a, b` or `a: b`, as assembly, CSV and YAML are.
    Bare,
}

#[derive(Default)]
pub struct Evidence {
    /// A heading such as `edges:`, or a distinctive sign.
    pub is_announced: bool,
    /// Something that other texts have and edge lists do not, such as stray words or `ls -l`.
    pub is_contradicted: bool,
    has_sign: bool,
    /// The nodes that some edge starts from, and those that some edge ends at.
    starts: FxHashSet<usize>,
    ends: FxHashSet<usize>,
}

impl Evidence {
    pub fn note_edge(&mut self, from: usize, to: usize, form: Form) {
        self.is_announced |= form == Form::Distinctive;
        self.has_sign |= form != Form::Bare;
        if form != Form::Chained {
            self.starts.insert(from);
        }
        self.ends.insert(to);
    }

    pub fn suffices(&self, graph: &Graph) -> bool {
        let count =
            |holds: &dyn Fn(&str) -> bool| graph.nodes.iter().filter(|node| holds(&node.name)).count();
        let all = graph.nodes.len();
        // Nodes are counted from 0 or 1, and years and prices are not.
        let numbers = count(&|name| number(name).is_some_and(|number| number <= 100 * all));
        let symbols = count(&|name| is_symbol(name, if self.has_sign { 2 } else { 1 }));
        // A table's columns keep apart, as do mnemonics and operands. A graph's nodes are on both sides.
        let is_linked = 4 * self.starts.intersection(&self.ends).count() >= all;
        let has_numerals = count(&|name| name.starts_with(|c: char| c.is_ascii_digit())) > 0;
        match self {
            _ if self.is_contradicted => false,
            _ if self.is_announced => true,
            // `move a, b` alone is MIPS.
            _ if graph.edges.is_empty() => false,
            _ if self.has_sign => 2 * symbols > all || 4 * numbers > 3 * all || is_linked && !has_numerals,
            _ => symbols == all || numbers == all || is_linked && !has_numerals && !opens_with_titles(graph),
        }
    }
}

fn number(name: &str) -> Option<usize> {
    if name.len() > 1 && name.starts_with('0') { None } else { name.parse().ok() }
}

/// `a`, `x'`, `%1`, `t0.x` or `tmp12`: a name that is no word.
fn is_symbol(name: &str, most_letters: usize) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end_matches(['\'', '’', '′']);
    let letters = stem.trim_start_matches(['%', '$']).trim_end_matches(char::is_numeric);
    let is_numbered = stem.ends_with(char::is_numeric) && !stem.starts_with(char::is_numeric);
    letters.trim_end_matches('_').chars().all(char::is_alphabetic)
        && (is_numbered || (1..=most_letters).contains(&letters.chars().count()))
}

/// Whether the first two names never come again, as a table's heading does not.
fn opens_with_titles(graph: &Graph) -> bool {
    graph.nodes.iter().take(2).all(|node| node.mentions.len() == 1)
}
