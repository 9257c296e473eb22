//! Greedy colouring: each node once, in an order chosen as it goes, with the lowest free colour or
//! that of a copy's other end.
//!
//! The order is Brélaz's saturation (DSATUR), or maximum cardinality search, which is optimal on
//! the chordal graphs of SSA programs (Pereira and Palsberg, 2005). Temporaries come first, since
//! they cannot be spilled. A tie in saturation goes to a node that can still take the colour of a
//! copy's other end (Siek's move biasing), and then to the highest degree.

use std::collections::BinaryHeap;

use cranelift_entity::EntityRef;
use regscope_ir::decision::{Cause, NodeId};
use regscope_ir::settings::{Options, Order, Pick};
use regscope_ir::{Reg, Result};

use super::choice::{Act, Decision, Illegal, Occasion};
use super::graph::{Colors, Graph, choose_color, strike};
use super::round::{Binding, Round, hinted, partners};
use super::{Degree, Event, Outcome, Trace};

pub fn allocate(round: &Round, trace: &mut Trace) -> Result<Outcome> {
    let (bases, spilled) = color(Graph::of(round)?, round.options, trace);
    Ok(round.outcome(&bases, spilled))
}

pub fn color(graph: Graph, options: &Options, trace: &mut Trace) -> Colors {
    let partners = partners(&graph.moves, graph.nodes.len(), options);
    let count = graph.nodes.len();
    let mut free: Vec<_> = graph.nodes.iter().map(|node| node.colors.clone()).collect();
    // Colours lost, or for maximum cardinality, neighbours visited. Named registers count in both.
    let mut scores: Vec<u32> = graph.nodes.iter().map(|node| node.struck).collect();
    let (mut bases, mut is_done, mut spilled) = (vec![None; count], vec![false; count], Vec::new());
    // The colours that would remove a copy, and are still free.
    let mut biases: Vec<Vec<Reg>> = (0..count)
        .map(|node| {
            hinted(partners.get(NodeId::new(node)), &bases)
                .filter(|reg| free[node].contains(reg.index()))
                .collect()
        })
        .collect();
    let rank = |node: NodeId, scores: &[u32], biases: &[Vec<Reg>]| {
        let vertex = &graph.nodes[node.index()];
        let tie_break = match options.order {
            Order::Saturation => {
                u32::from(!biases[node.index()].is_empty()) << 31 | vertex.edges.len() as u32
            }
            Order::Cardinality => 0,
        };
        // One number compares far faster than a tuple. The lowest node wins among equals.
        let keys = [
            u32::from(vertex.cost.is_infinite()) << 8 | u32::from(vertex.width),
            scores[node.index()],
            tie_break,
            !node.as_u32(),
        ];
        keys.into_iter().fold(0, |rank: u128, key| rank << 32 | u128::from(key))
    };
    let mut queue: BinaryHeap<_> = NodeId::all(count).map(|node| rank(node, &scores, &biases)).collect();
    let mut last = None;
    let standing = |node: NodeId, scores: &[u32]| Degree {
        node,
        degree: scores[node.index()],
        cost: graph.nodes[node.index()].cost,
        is_fleeting: graph.nodes[node.index()].is_fleeting,
    };
    trace.emit(|| Event::Degrees(NodeId::all(count).map(|node| standing(node, &scores)).collect()));
    for _ in 0..count {
        // A node is queued again whenever its rank rises, and only its first turn counts.
        let mut turns = std::iter::from_fn(|| queue.pop()).map(|rank| NodeId::from_u32(!(rank as u32)));
        let Some(best) = turns.find(|&node| !is_done[node.index()]) else { break };
        let node = chosen_node(&graph, best, &scores, &is_done, trace).unwrap_or(best);
        queue.extend((node != best).then(|| rank(best, &scores, &biases)));
        is_done[node.index()] = true;
        let hints =
            graph.chosen_color(node, &bases, trace).into_iter().chain(hinted(partners.get(node), &bases));
        let Some(base) =
            choose_color(&free[node.index()], hints, last.filter(|_| options.pick == Pick::RoundRobin))
        else {
            let cause = Cause::NoColor { candidate: None };
            trace.emit(|| Event::Spill { node, cause });
            spilled.push((node, cause));
            continue;
        };
        trace.emit(|| Event::Assign { node, base });
        (bases[node.index()], last) = (Some(base), Some(base));
        for (other, clash) in graph.neighbors(node).filter(|&(other, _)| !is_done[other.index()]) {
            let lost = clash
                .reversed()
                .blocked_by(base)
                .filter(|&color| strike(&mut free[other.index()], color))
                .count() as u32;
            let gain = if options.order == Order::Saturation { lost } else { 1 };
            if gain > 0 {
                scores[other.index()] += gain;
                biases[other.index()].retain(|reg| free[other.index()].contains(reg.index()));
                queue.push(rank(other, &scores, &biases));
            }
        }
        for &(own_offset, binding) in partners.get(node) {
            if let Binding::Node(other, offset) = binding
                && !is_done[other.index()]
                && let Some(hint) = base.plus(own_offset.into()).0.checked_sub(offset.into()).map(Reg)
                && free[other.index()].contains(hint.index())
                && !biases[other.index()].contains(&hint)
            {
                biases[other.index()].push(hint);
                queue.push(rank(other, &scores, &biases));
            }
        }
        trace.emit(|| {
            Event::Degrees(graph.neighbors(node).map(|(other, _)| standing(other, &scores)).collect())
        });
    }
    (bases, spilled)
}

/// Any node that scores as well as the best may be next.
fn chosen_node(
    graph: &Graph,
    best: NodeId,
    scores: &[u32],
    is_done: &[bool],
    trace: &mut Trace,
) -> Option<NodeId> {
    if !trace.is_choosing() {
        return None;
    }
    let urgency =
        |node: NodeId| (graph.nodes[node.index()].cost.is_infinite(), graph.nodes[node.index()].width);
    let candidate = |node: NodeId| {
        let (score, own) = (scores[best.index()], scores[node.index()]);
        let outranked = (own < score).then_some(Illegal::Outranked { by: best, score, own });
        (
            Act::Pick(node),
            (urgency(node) < urgency(best)).then_some(Illegal::First(Act::Pick(best))).or(outranked),
        )
    };
    let candidates =
        NodeId::all(scores.len()).filter(|&node| !is_done[node.index()]).map(candidate).collect();
    match trace.choose(Decision { occasion: Occasion::Picking, candidates, rivals: Vec::new() }) {
        Some(Act::Pick(node)) => Some(node),
        _ => None,
    }
}
