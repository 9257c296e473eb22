//! What the `mesa` preset does otherwise, after the colouring of Mesa's glsl_to_tgsi (2012): it
//! simplifies in sweeps (`simplify=sweep`), and tries few registers first (`doubling`).

use regscope_ir::Reg;
use regscope_ir::decision::NodeId;
use regscope_ir::settings::{Options, Simplify};

use super::color;
use super::state::Coloring;
use crate::alloc::Trace;
use crate::alloc::choice::Occasion;
use crate::alloc::graph::Graph;
use crate::alloc::node::{Placement, VECTOR_WIDTH};
use crate::alloc::round::Round;

/// How many of its registers Mesa tries first.
const FIRST_TRY: usize = 4;

/// The nodes as Mesa numbers them, if there will be sweeps.
pub fn sweep_order(round: &Round) -> Vec<NodeId> {
    if round.options.simplify == Simplify::Sweep { round.by_number() } else { Vec::new() }
}

/// How many registers make one of Mesa's.
pub fn register_unit(round: &Round) -> usize {
    if round.nodes.values().any(|node| node.is_vector) { VECTOR_WIDTH } else { 1 }
}

/// Colours the graph. With `doubling`, it tries 4, 8, 16… times `unit` registers before the whole file.
pub fn color_within(
    graph: Graph,
    order: &[NodeId],
    main_file: &[Reg],
    unit: usize,
    options: &Options,
    trace: &mut Trace,
) -> Placement {
    if options.doubling {
        let mut registers = FIRST_TRY * unit;
        while registers < main_file.len() {
            trace.try_with(registers);
            let placement = color(confined(&graph, &main_file[registers..]), order, options, trace);
            if placement.spilled.is_empty() {
                return placement;
            }
            registers *= 2;
        }
        trace.try_with(main_file.len());
    }
    color(graph, order, options, trace)
}

/// The graph without the colours that would put part of a node on the `barred` registers.
fn confined(graph: &Graph, barred: &[Reg]) -> Graph {
    let mut graph = graph.clone();
    for node in graph.nodes.values_mut() {
        let start = (barred[0].index() + 1).saturating_sub(node.width.into());
        let end = node.colors.len().min(barred[barred.len() - 1].index() + 1);
        node.colors.remove_range(start.min(end)..end);
    }
    graph
}

impl Coloring<'_> {
    /// Empties the graph without worklists or spill costs.
    pub fn reduce_by_sweeps(&mut self, order: &[NodeId]) {
        self.coalesce_all();
        while self.follow_chooser(Occasion::Reducing) {}
        // Sweep from the highest node down, pushing what is insignificant, until a sweep pushes nothing.
        let mut left: Vec<NodeId> = order.iter().rev().copied().filter(|&node| self.in_graph(node)).collect();
        loop {
            let before = left.len();
            left.retain(|&node| {
                if !self.is_significant(node) {
                    self.push(node);
                }
                self.in_graph(node)
            });
            if left.len() == before {
                break;
            }
        }
        while self.follow_chooser(Occasion::Reducing) {}
        // Then push the rest, from the lowest up.
        left.retain(|&node| self.in_graph(node));
        for node in left.into_iter().rev() {
            if self.is_significant(node) { self.push_potential_spill(node, None) } else { self.push(node) }
        }
    }
}
