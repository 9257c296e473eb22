//! An interference graph that comes without code, as exams give it, and its colouring.

mod assignment;

use crate::error::Span;
use crate::program::Reg;
pub use assignment::{Assignment, no_such_register};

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

/// A name as settings and assignments can hold it: with `_` for what separates words there.
pub fn plain_name(name: &str) -> String {
    let separates = |c: char| c.is_whitespace() || c.is_control() || ",:=#".contains(c);
    name.trim().replace(separates, "_").replace("//", "_")
}
