//! A graph alone, as exams give it: an edge list or DOT, with moves, precoloured nodes and costs.

mod assignment;
mod builder;
mod compile;
mod dot;
mod edge_list;
mod evidence;
mod scanner;

pub use assignment::{Assignment, Flaw};
pub use compile::Colored;
pub(crate) use compile::compile;
pub(crate) use dot::is_dot;
pub(crate) use edge_list::is_edge_list;

use self::builder::Builder;
use crate::error::{Error, Result, Span};
use crate::target::{Reg, Target};

#[derive(Clone, Debug)]
pub struct Node {
    pub name: String,
    /// Set if it is precoloured.
    pub register: Option<Reg>,
    pub cost: f32,
    /// Where the text names it.
    pub mentions: Vec<Span>,
}

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    /// Indices of nodes, the lower first.
    pub ends: [usize; 2],
    pub span: Span,
}

/// Everything is in the order of its first mention, and no edge is there twice.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    pub moves: Vec<Edge>,
}

impl Graph {
    /// The graph, and warnings about it.
    pub fn read(source: &str, target: &Target) -> Result<(Graph, Vec<Error>)> {
        let mut builder = Builder::default();
        match dot::is_dot(source) {
            true => dot::read(source, &mut builder)?,
            false => edge_list::read(source, &mut builder)?,
        }
        builder.finish(target)
    }
}

/// A name as settings and assignments can hold it: with `_` for what separates words there.
pub fn plain_name(name: &str) -> String {
    let separates = |c: char| c.is_whitespace() || c.is_control() || ",:=#".contains(c);
    name.trim().replace(separates, "_").replace("//", "_")
}
