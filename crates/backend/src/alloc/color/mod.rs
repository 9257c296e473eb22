//! Graph colouring, after Chaitin (1982), Briggs, Cooper and Torczon (1994), and George and Appel,
//! "Iterated Register Coalescing" (1996).
//!
//! A node's degree is the sum of what its neighbours can take from it, and it is insignificant when
//! that is below its number of colours: Runeson and Nyström's p/q test, as in Mesa. For single
//! registers of one class this is the textbook's "fewer than K neighbours".

mod candidates;
mod coalesce;
mod conservative;
mod neighbors;
mod simplify;

use cranelift_entity::EntityRef;
use fixedbitset::FixedBitSet;
use regscope_ir::decision::{Cause, NodeId};
use regscope_ir::order::Order;
use regscope_ir::settings::{Options, Pick, Simplify};
use regscope_ir::{Class, Reg, Result};

use self::simplify::{Coloring, State};
use super::graph::{Colors, Graph, choose_color};
use super::round::{Binding, Round};
use super::{Event, Outcome, Trace};

pub fn allocate(round: &Round, trace: &mut Trace) -> Result<Outcome> {
    let graph = Graph::of(round)?;
    let order = if round.options.simplify == Simplify::Sweep { round.by_number() } else { Vec::new() };
    let unit = if round.nodes.iter().any(|node| node.is_vector) { 4 } else { 1 };
    let (bases, spilled) =
        color_within(graph, &order, round.machine.registers(Class::MAIN), unit, round.options, trace);
    Ok(round.outcome(&bases, spilled))
}

/// With `doubling`, it tries 4, 8, 16… times `unit` registers before all of the main file.
pub fn color_within(
    graph: Graph,
    order: &[NodeId],
    main_file: &[Reg],
    unit: usize,
    options: &Options,
    trace: &mut Trace,
) -> Colors {
    if options.doubling {
        for registers in std::iter::successors(Some(4 * unit), |count| Some(count * 2))
            .take_while(|&count| count < main_file.len())
        {
            trace.try_with(registers);
            let (bases, spilled) = color(confined(&graph, &main_file[registers..]), order, options, trace);
            if spilled.is_empty() {
                return (bases, spilled);
            }
        }
        trace.try_with(main_file.len());
    }
    color(graph, order, options, trace)
}

/// The graph without the colours that would touch any of the `barred` registers.
fn confined(graph: &Graph, barred: &[Reg]) -> Graph {
    let mut graph = graph.clone();
    for node in &mut graph.nodes {
        let end = node.colors.len().min(barred[barred.len() - 1].index() + 1);
        node.colors.remove_range((barred[0].index() + 1).saturating_sub(node.width.into()).min(end)..end);
    }
    graph
}

/// `order` ranks the nodes for Mesa's sweeps.
fn color(graph: Graph, order: &[NodeId], options: &Options, trace: &mut Trace) -> Colors {
    let costs: Vec<f32> = graph.nodes.iter().map(|node| node.cost).collect();
    let widths: Vec<u8> = graph.nodes.iter().map(|node| node.width).collect();
    let mut coloring = Coloring::new(graph, options, trace);
    match options.simplify {
        Simplify::Worklist => coloring.simplify_by_worklists(),
        Simplify::Sweep => coloring.simplify_by_sweeps(order),
    }
    coloring.select();

    let mut spilled = Vec::new();
    let roots: Vec<Binding> =
        NodeId::all(costs.len()).map(|node| coloring.resolve(Binding::Node(node, 0))).collect();
    let mut has_tuple = vec![false; costs.len()];
    for (node, root) in roots.iter().enumerate() {
        if let Binding::Node(root, _) = *root {
            has_tuple[root.index()] |= widths[node] > 1 && costs[node].is_finite();
        }
    }
    for (node, root) in roots.iter().enumerate() {
        let Binding::Node(root, _) = *root else { continue };
        let State::Spilled(cause) = coloring.states[root.index()] else { continue };
        // Of what was merged, the mildest cure comes first: undo tuples, then spill, then pin.
        let is_first_to_go =
            match (has_tuple[root.index()], coloring.graph.nodes[root.index()].cost.is_finite()) {
                (true, _) => widths[node] > 1 && costs[node].is_finite(),
                (false, can_spill) => !can_spill || costs[node].is_finite(),
            };
        spilled.extend(is_first_to_go.then_some((NodeId::new(node), cause)));
    }
    (roots.iter().map(|root| root.register(&coloring.bases)).collect(), spilled)
}

impl Coloring<'_> {
    /// Pops the stack, giving each node a colour that its neighbours leave.
    fn select(&mut self) {
        let (mut free, mut last) = (FixedBitSet::new(), None);
        while let Some(node) = self.stack.pop() {
            self.graph.free_colors(node, &self.bases, &mut free);
            let hints = if self.options.hints { self.hints(node) } else { Vec::new() };
            let after = last.filter(|_| self.options.pick == Pick::RoundRobin);
            let chosen = self.graph.chosen_color(node, &self.bases, self.trace);
            match choose_color(&free, chosen.into_iter().chain(hints), after) {
                Some(base) => {
                    self.trace.emit(|| Event::Assign { node, base });
                    self.bases[node.index()] = Some(base);
                    last = Some(base);
                }
                None => self.spill(node, Cause::NoColor { candidate: self.candidates[node.index()] }),
            }
        }
    }

    /// The colours that would remove a copy which was not coalesced, the heaviest first.
    fn hints(&mut self, node: NodeId) -> Vec<Reg> {
        let mut moves = self.moves_of[node.index()].clone();
        moves.order();
        let hint = |index: u32| match self.ends_of(index) {
            [Binding::Node(own, offset), other] | [other, Binding::Node(own, offset)] if own == node => {
                other.register(&self.bases)?.0.checked_sub(offset.into()).map(Reg)
            }
            _ => None,
        };
        moves.into_iter().filter_map(hint).collect()
    }
}
