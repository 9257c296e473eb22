//! Judges the colouring of a graph that comes without code.

use regscope_ir::Reg;
use regscope_ir::graph::{Assignment, Edge, Graph};
use regscope_ir::targets::Machine;

/// What is wrong with a node's colour.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flaw {
    pub node: usize,
    pub message: String,
}

/// No flaws means that it is a colouring of the graph, within the machine's budget.
pub fn check_coloring(assignment: &Assignment, graph: &Graph, machine: &Machine) -> Vec<Flaw> {
    let place = |color: Option<Reg>| Assignment::place(color, &machine.target);
    let mut flaws = Vec::new();
    for (index, (node, &color)) in graph.nodes.iter().zip(&assignment.0).enumerate() {
        let name = &node.name;
        let message = match (node.register, color) {
            (Some(_), _) if color != node.register => {
                format!(
                    "`{name}` is precoloured {}, and cannot be given `{}`",
                    place(node.register),
                    place(color)
                )
            }
            (None, Some(reg)) if !machine.in_budget(reg) => {
                format!(
                    "`{name}` has {}, which is outside the budget of {}",
                    place(color),
                    machine.budgets[machine.target.locate(reg).0]
                )
            }
            _ => continue,
        };
        flaws.push(Flaw { node: index, message });
    }
    for &Edge { ends: [a, b], .. } in &graph.edges {
        if assignment.0[a].is_some() && assignment.0[a] == assignment.0[b] {
            let [first, second] = [a, b].map(|node| &graph.nodes[node].name);
            let message =
                format!("`{first}` and `{second}` interfere, and both have {}", place(assignment.0[a]));
            flaws.push(Flaw { node: b, message });
        }
    }
    flaws
}
