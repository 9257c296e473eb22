//! Colours a graph that comes without code. There is nothing to rewrite, so there is one round:
//! what gets no colour is spilled, and the rest keep the colours that they get without it.

use cranelift_entity::EntityRef;
use fixedbitset::FixedBitSet;
use regscope_ir::decision::NodeId;
use regscope_ir::graph::{self, Assignment};
use regscope_ir::order::Order;
use regscope_ir::settings::{Allocator, Options};
use regscope_ir::targets::Machine;
use regscope_ir::{Class, Reg, Var};

use super::graph::{Clash, Graph, Vertex, strike};
use super::round::{Affinity, Binding, rank_of_name};
use super::{Allocation, Event, Location, Member, Segment, Spill, Trace, color, greedy};

/// The graph's nodes count as variables, in order. The allocator is `color` or `greedy`.
pub fn color_graph(
    given: &graph::Graph,
    machine: &Machine,
    options: &Options,
    trace: &mut Trace,
) -> (Assignment, Allocation) {
    let (graph, bindings) = prepare(given, machine);
    let vars: Vec<usize> =
        (0..bindings.len()).filter(|&var| matches!(bindings[var], Binding::Node(..))).collect();
    let members = |&var: &usize| vec![Member { var: Some(Var::new(var)), inst: None }];
    trace.emit(|| Event::Function(0));
    trace.emit(|| Event::Round { number: 1, nodes: vars.iter().map(members).collect() });
    let (bases, spilled) = match options.allocator {
        Allocator::Greedy => greedy::color(graph, options, trace),
        _ => {
            let mut order: Vec<NodeId> = NodeId::all(vars.len()).collect();
            order.order_by_number(|&node| rank_of_name(&given.nodes[vars[node.index()]].name));
            color::color_within(graph, &order, machine.registers(Class::MAIN), 1, options, trace)
        }
    };
    let assignment = Assignment(bindings.iter().map(|binding| binding.register(&bases)).collect());
    let spill = |(node, cause): (NodeId, _)| Spill { var: Var::new(vars[node.index()]), cause, round: 1 };
    let allocation = Allocation {
        spills: spilled.into_iter().map(spill).collect(),
        tries: std::mem::take(&mut trace.tries),
        ..Allocation::of(&assignment)
    };
    (assignment, allocation)
}

/// The allocators' graph, and where each of the given nodes is in it.
fn prepare(given: &graph::Graph, machine: &Machine) -> (Graph, Vec<Binding>) {
    let palette: FixedBitSet = machine.registers(Class::MAIN).iter().copied().map(Reg::index).collect();
    let mut graph = Graph::default();
    let binding = |node: &graph::Node| {
        node.register.map(Binding::Fixed).unwrap_or_else(|| {
            let (colors, cost) = (palette.clone(), node.cost);
            graph.nodes.push(Vertex {
                colors,
                struck: 0,
                width: 1,
                alignment: 1,
                cost,
                is_fleeting: false,
                end: 0,
                edges: Vec::new(),
            });
            Binding::Node(NodeId::new(graph.nodes.len() - 1), 0)
        })
    };
    let bindings: Vec<Binding> = given.nodes.iter().map(binding).collect();
    let ends = |edge: &graph::Edge| edge.ends.map(|node| bindings[node]);
    for edge in &given.edges {
        match ends(edge) {
            [Binding::Node(a, _), Binding::Node(b, _)] => graph.add_edge(b, a, Clash::at(0)),
            [Binding::Node(node, _), Binding::Fixed(reg)] | [Binding::Fixed(reg), Binding::Node(node, _)] => {
                let vertex = &mut graph.nodes[node.index()];
                vertex.struck += u32::from(strike(&mut vertex.colors, reg.index()));
            }
            [Binding::Fixed(_), Binding::Fixed(_)] => {}
        }
    }
    graph.moves = given.moves.iter().map(|edge| Affinity { ends: ends(edge), weight: 1.0 }).collect();
    (graph, bindings)
}

impl Allocation {
    /// Each spilled node has a slot of its own.
    pub fn of(assignment: &Assignment) -> Allocation {
        let mut allocation = Allocation::default();
        for (node, color) in assignment.0.iter().enumerate() {
            let location = color.map_or(Location::Slot(node as u32), Location::Register);
            allocation.locations[Var::new(node)].push(Segment { from: 0, location });
        }
        allocation
    }
}
