//! The graph in words. It is always the whole graph, as it is at this step.

use regscope_ir::error::counted;
use regscope_ir::order::Order;

use super::table::Wording;
use crate::focus::Focus;

pub const WORDING: Wording =
    Wording { headings: &["Place", "Degree", "Neighbours", "Moves"], summary, cells };

fn summary(focus: &Focus) -> String {
    let report = &focus.report;
    let values = counted(report.values.len(), "value");
    match &report.edges {
        Some(edges) => {
            let [edges, moves] =
                [counted(edges.len(), report.edge_noun()), counted(report.moves.len(), "move")];
            format!("The program has {values}, {edges} and {moves}.")
        }
        None => format!("The program has {values}. Those that are live together count as neighbours."),
    }
}

fn cells(focus: &Focus, value: usize) -> Vec<Vec<String>> {
    let report = &focus.report;
    let nodes = focus.moment.as_ref().map_or(&[][..], |moment| &moment.nodes);
    let host = |value: usize| nodes.get(value).and_then(|node| node.into).unwrap_or(value);
    let has_left = |value: usize| nodes.get(value).is_some_and(|node| node.has_left);
    let name = |value: usize| nodes.get(value).map_or(&report.values[value].name, |node| &node.label).clone();
    if host(value) != value {
        return vec![vec![format!("merged into {}", name(host(value)))], vec![], vec![], vec![]];
    }
    let members = || (0..report.values.len()).filter(|&member| host(member) == value);
    let names = |others: &mut dyn Iterator<Item = usize>| {
        let mut others: Vec<_> =
            others.map(host).filter(|&other| other != value && !has_left(other)).collect();
        others.order();
        others.dedup();
        others.into_iter().map(name).collect::<Vec<_>>()
    };
    let neighbours = names(&mut members().flat_map(|member| report.rivals(member)));
    let moves = names(&mut members().flat_map(|member| report.copied_with(member)));
    let place = match report.values[value].is_open() {
        true if has_left(value) => "on the stack".to_owned(),
        true => "none yet".to_owned(),
        false => report.place_name(value),
    };
    vec![vec![place], vec![neighbours.len().to_string()], neighbours, moves]
}
