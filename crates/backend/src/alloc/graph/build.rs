//! Builds the graph of a round's nodes from the conflicts between their variables.

use cranelift_entity::EntityRef;
use fixedbitset::FixedBitSet;
use regscope_ir::decision::NodeId;
use regscope_ir::settings::Conflicts;
use regscope_ir::{Reg, Result};
use rustc_hash::FxHashMap;

use super::costs::{is_fleeting, spill_costs};
use super::{Clash, Graph, Vertex, strike};
use crate::alloc::round::{Binding, Round};
use crate::analysis::{Lists, Range};

impl Graph {
    pub fn of(round: &Round) -> Result<Graph> {
        let (function, machine) = (round.function(), round.machine);

        let by_overlap = round.interference.conflicts == Conflicts::Overlap;
        let conflicts = match by_overlap {
            true => round.interference.overlaps(
                function,
                &round.intervals,
                |var| round.hull(var),
                |var| function.vars[var].register.is_none(),
            )?,
            false => round.interference.conflicts(function, &round.flow)?,
        };

        let mut palettes: FxHashMap<_, FixedBitSet> = FxHashMap::default();
        let mut graph = Graph { moves: round.moves.clone(), ..Graph::default() };
        graph.nodes.reserve(round.nodes.len());
        for (node, cost) in round.nodes.iter().zip(spill_costs(round)) {
            let palette = palettes
                .entry((node.class, node.width(), node.alignment))
                .or_insert_with(|| round.bases(node).map(Reg::index).collect());
            let end = node
                .members
                .iter()
                .filter_map(|&var| round.hull(var))
                .map(|hull| hull.end)
                .max()
                .unwrap_or(0);
            let (width, alignment) = (node.width() as u8, node.alignment as u8);
            let mut vertex = Vertex {
                colors: palette.clone(),
                struck: 0,
                width,
                alignment,
                cost,
                is_fleeting: is_fleeting(round, node),
                end,
                edges: Vec::new(),
            };
            for (offset, &var) in node.members.iter().enumerate().filter(|_| !round.calls.is_empty()) {
                let hull = round.hull(var);
                let life = if by_overlap { hull.as_slice() } else { round.intervals.ranges(var) };
                if Range::first_overlap(life, &round.calls).is_some() {
                    let clobbered = palette
                        .ones()
                        .filter(|&base| machine.is_clobbered_by_calls(Reg(base as u16).plus(offset)));
                    vertex.struck +=
                        clobbered.filter(|&base| strike(&mut vertex.colors, base)).count() as u32;
                }
            }
            graph.nodes.push(vertex);
        }

        // Bucket the conflicts by their higher node, so that repeats meet without hashing.
        let mut clashes = Vec::with_capacity(conflicts.len());
        let mut most_edges = vec![0; graph.nodes.len()];
        for conflict in conflicts {
            match (round.bindings[conflict.a], round.bindings[conflict.b]) {
                (Some(Binding::Node(a, i)), Some(Binding::Node(b, j))) if a != b => {
                    let clash = Clash::at(i32::from(i) - i32::from(j));
                    clashes.push(if a > b { (a, (b, clash)) } else { (b, (a, clash.reversed())) });
                    [a, b].into_iter().for_each(|node| most_edges[node.index()] += 1);
                }
                (Some(Binding::Node(node, offset)), Some(Binding::Fixed(reg)))
                | (Some(Binding::Fixed(reg)), Some(Binding::Node(node, offset))) => {
                    let vertex = &mut graph.nodes[node.index()];
                    let color = reg.index().checked_sub(offset.into());
                    vertex.struck += u32::from(color.is_some_and(|color| strike(&mut vertex.colors, color)));
                }
                _ => {}
            }
        }
        let classes_meet = |a: NodeId, b: NodeId| {
            let [a, b] = [a, b].map(|node| round.nodes[node.index()].class);
            a == b || machine.registers(a).iter().any(|&reg| machine.allows(b, reg))
        };
        let mut last_edge = vec![usize::MAX; graph.nodes.len()];
        let buckets = Lists::of(graph.nodes.len(), &clashes);
        graph.edges.reserve(clashes.len());
        drop(clashes);
        graph.nodes.iter_mut().zip(most_edges).for_each(|(vertex, most)| vertex.edges.reserve_exact(most));
        for node in NodeId::all(graph.nodes.len()) {
            for &(other, clash) in buckets.get(node).iter().filter(|&&(other, _)| classes_meet(node, other)) {
                match graph.edges.get_mut(last_edge[other.index()]).filter(|edge| edge.ends[0] == node) {
                    Some(edge) => edge.clash = edge.clash.or(clash),
                    None => {
                        last_edge[other.index()] = graph.edges.len();
                        graph.add_edge(node, other, clash);
                    }
                }
            }
        }
        Ok(graph)
    }
}
