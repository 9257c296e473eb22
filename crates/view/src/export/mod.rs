//! Graphs and tables as text for other tools: DOT, TikZ and Markdown. Names stay text in each.

mod dot;
pub mod markdown;
mod tikz;

use crate::report::{Edge, Report, Value};

/// An interference graph as it is to be drawn.
#[derive(Clone, Debug, Default)]
pub struct Sketch {
    pub nodes: Vec<Node>,
    /// Pairs of indices into `nodes`.
    pub edges: Vec<[usize; 2]>,
    pub moves: Vec<[usize; 2]>,
}

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub name: String,
    /// What stands under the name: where it lives.
    pub place: String,
    /// Set if it has one register for all its life.
    pub register: Option<String>,
    pub precolored: bool,
    pub spilled: bool,
    /// What spilling it costs, in a graph alone.
    pub cost: Option<f32>,
    /// Whether a step has taken it out of the graph.
    pub has_left: bool,
    /// As `rrggbb`.
    pub fill: Option<String>,
    /// In pixels, rightward and downward.
    pub at: Option<[f32; 2]>,
}

impl Node {
    /// Without a fill or a position, which are the page's to give.
    pub fn of(report: &Report, value: usize) -> Node {
        let described: &Value = &report.values[value];
        let place = report.place_name(value);
        Node {
            name: described.name.clone(),
            register: described
                .home()
                .map(|home| report.registers[home].name.clone())
                .filter(|name| *name == place),
            place: if described.home().is_some() || described.spilled() { place } else { String::new() },
            precolored: described.precolored,
            spilled: described.spilled(),
            cost: described.cost,
            ..Node::default()
        }
    }

    /// Takes on the cost of a node that is coalesced with it. One that cannot be spilled stays behind
    /// when the rest are, so it adds nothing.
    pub fn absorb(&mut self, cost: Option<f32>) {
        self.cost = self.cost.zip(cost).map(|(own, other)| match own + other {
            sum if sum.is_finite() => sum,
            _ => own.min(other),
        });
    }

    /// Its place, unless its name says the same.
    fn caption(&self) -> Option<&str> {
        (!self.place.is_empty() && self.place != self.name).then_some(&self.place)
    }
}

impl Sketch {
    /// The whole of a report's graph, without fills or positions. `None` if it has too many edges.
    pub fn of(report: &Report) -> Option<Sketch> {
        let ends = |edges: &[Edge]| edges.iter().map(|edge| edge.values).collect();
        Some(Sketch {
            nodes: (0..report.values.len()).map(|value| Node::of(report, value)).collect(),
            edges: ends(report.edges.as_ref()?),
            moves: ends(&report.moves),
        })
    }

    /// The graph as a question: only what was given keeps its colour.
    pub fn uncolored(mut self) -> Sketch {
        for node in self.nodes.iter_mut().filter(|node| !node.precolored) {
            *node = Node {
                name: std::mem::take(&mut node.name),
                cost: node.cost,
                at: node.at,
                has_left: node.has_left,
                ..Node::default()
            };
        }
        self
    }
}
