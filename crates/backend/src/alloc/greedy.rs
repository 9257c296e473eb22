//! Greedy colouring: each node once, in an order chosen as it goes, with the lowest free colour or
//! that of a copy's other end.
//!
//! The order is Brélaz's saturation (DSATUR), or maximum cardinality search, which is optimal on
//! the chordal graphs of SSA programs (Pereira and Palsberg, 2005). Temporaries come first, since
//! they cannot be spilled. A tie in saturation goes to a node that can still take the colour of a
//! copy's other end (Siek's move biasing), and then to the highest degree.

use std::collections::BinaryHeap;

use regscope_ir::decision::Cause;
use regscope_ir::settings::{Options, Order, Pick};
use regscope_ir::{Reg, Result};

use super::choice::{Act, Decision, Objection, Occasion};
use super::graph::{Colors, Graph, choose_color, strike};
use super::round::{NodeId, Round, Seat, hinted, partners};
use super::{Degree, Event, Outcome, Trace};

pub fn allocate(round: &Round, trace: &mut Trace) -> Result<Outcome> {
    let (bases, given_up) = color(Graph::of(round)?, round.options, trace);
    Ok(round.outcome(&bases, given_up))
}

pub fn color(graph: Graph, options: &Options, trace: &mut Trace) -> Colors {
    let partners = partners(&graph.moves, graph.nodes.len(), options);
    let count = graph.nodes.len();
    let mut free: Vec<_> = graph.nodes.iter().map(|node| node.colors.clone()).collect();
    // Colours lost, or for maximum cardinality, neighbours visited. Named registers count in both.
    let mut scores: Vec<u32> = graph.nodes.iter().map(|node| node.struck).collect();
    let (mut bases, mut is_done, mut given_up) = (vec![None; count], vec![false; count], Vec::new());
    // The colours that would remove a copy, and are still free.
    let mut biases: Vec<Vec<Reg>> = (0..count)
        .map(|node| {
            hinted(partners.get(node as NodeId), &bases)
                .filter(|reg| free[node].contains(reg.index()))
                .collect()
        })
        .collect();
    let rank = |node: NodeId, scores: &[u32], biases: &[Vec<Reg>]| {
        let vertex = &graph.nodes[node as usize];
        let tie_break = match options.order {
            Order::Saturation => {
                u32::from(!biases[node as usize].is_empty()) << 31 | vertex.edges.len() as u32
            }
            Order::Cardinality => 0,
        };
        // One number compares far faster than a tuple. The lowest node wins among equals.
        let keys = [
            u32::from(vertex.cost.is_infinite()) << 8 | u32::from(vertex.width),
            scores[node as usize],
            tie_break,
            !node,
        ];
        keys.into_iter().fold(0, |rank: u128, key| rank << 32 | u128::from(key))
    };
    let mut queue: BinaryHeap<_> = (0..count as NodeId).map(|node| rank(node, &scores, &biases)).collect();
    let mut last = None;
    let standing = |node: NodeId, scores: &[u32]| Degree {
        node,
        degree: scores[node as usize],
        cost: graph.nodes[node as usize].cost,
        is_fleeting: graph.nodes[node as usize].is_fleeting,
    };
    trace.emit(|| Event::Degrees((0..count as NodeId).map(|node| standing(node, &scores)).collect()));
    for _ in 0..count {
        // A node is queued again whenever its rank rises, and only its first turn counts.
        let mut turns = std::iter::from_fn(|| queue.pop()).map(|rank| !(rank as NodeId));
        let Some(best) = turns.find(|&node| !is_done[node as usize]) else { break };
        let node = chosen_node(&graph, best, &scores, &is_done, trace).unwrap_or(best);
        queue.extend((node != best).then(|| rank(best, &scores, &biases)));
        is_done[node as usize] = true;
        let wishes =
            graph.chosen_color(node, &bases, trace).into_iter().chain(hinted(partners.get(node), &bases));
        let Some(base) =
            choose_color(&free[node as usize], wishes, last.filter(|_| options.pick == Pick::RoundRobin))
        else {
            let cause = Cause::NoColor { candidate: None };
            trace.emit(|| Event::GiveUp { node, cause });
            given_up.push((node, cause));
            continue;
        };
        trace.emit(|| Event::Assign { node, base });
        (bases[node as usize], last) = (Some(base), Some(base));
        for (other, clash) in graph.neighbors(node).filter(|&(other, _)| !is_done[other as usize]) {
            let lost = clash
                .reversed()
                .blocked_by(base)
                .filter(|&color| strike(&mut free[other as usize], color))
                .count() as u32;
            let gain = if options.order == Order::Saturation { lost } else { 1 };
            if gain > 0 {
                scores[other as usize] += gain;
                biases[other as usize].retain(|reg| free[other as usize].contains(reg.index()));
                queue.push(rank(other, &scores, &biases));
            }
        }
        for &(own_offset, seat) in partners.get(node) {
            if let Seat::Node(other, offset) = seat
                && !is_done[other as usize]
                && let Some(wish) = base.plus(own_offset.into()).0.checked_sub(offset.into()).map(Reg)
                && free[other as usize].contains(wish.index())
                && !biases[other as usize].contains(&wish)
            {
                biases[other as usize].push(wish);
                queue.push(rank(other, &scores, &biases));
            }
        }
        trace.emit(|| {
            Event::Degrees(graph.neighbors(node).map(|(other, _)| standing(other, &scores)).collect())
        });
    }
    (bases, given_up)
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
        |node: NodeId| (graph.nodes[node as usize].cost.is_infinite(), graph.nodes[node as usize].width);
    let offer = |node: NodeId| {
        let (score, own) = (scores[best as usize], scores[node as usize]);
        let outranked = (own < score).then_some(Objection::Outranked { by: best, score, own });
        (
            Act::Pick(node),
            (urgency(node) < urgency(best)).then_some(Objection::First(Act::Pick(best))).or(outranked),
        )
    };
    let offers = (0..scores.len() as NodeId).filter(|&node| !is_done[node as usize]).map(offer).collect();
    match trace.choose(Decision { occasion: Occasion::Picking, offers, rivals: Vec::new() }) {
        Some(Act::Pick(node)) => Some(node),
        _ => None,
    }
}
