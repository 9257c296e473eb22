//! Gathers what the panes show for the core's text exports.

use std::cell::RefCell;

use regscope_view::export::{Node, Sketch, markdown};

use super::{Content, Export, Format, shim};
use crate::focus::Focus;
use crate::panes::{Centre, Subgraph};
use crate::shared::Shared;
use crate::state::Store;

/// A matrix is quadratic, and nobody reads a larger one.
const MOST_IN_A_MATRIX: usize = 150;

/// Each value that the Interference pane draws, and where.
pub type OnScreen = Shared<RefCell<Vec<(usize, [f32; 2])>>>;

/// The text, or why there is none.
pub(super) fn make(
    export: Export,
    store: &Store,
    focus: &Focus,
    on_screen: &OnScreen,
) -> Result<String, String> {
    let (Export(content, format), report) = (export, &focus.report);
    if content == Content::Assignment {
        return Ok(markdown::assignment(report));
    }
    if let (Content::LiveSets, Some(moment)) = (content, &focus.moment) {
        return Ok(markdown::live_sets(&moment.table));
    }
    if report.edges.is_none() {
        return Err("The program has too many edges to export.".to_owned());
    }
    let drawn = if store.work.view.matrix { Vec::new() } else { on_screen.borrow().clone() };
    let mut sketch = sketch(focus, &drawn, format == Format::Tikz);
    if content == Content::Uncolored {
        sketch = sketch.uncolored();
    }
    match format {
        Format::Dot => Ok(sketch.dot(&store.config, report.files[0].budget)),
        Format::Tikz => Ok(sketch.tikz()),
        _ if sketch.nodes.len() <= MOST_IN_A_MATRIX => Ok(markdown::matrix(&sketch)),
        _ => Err(format!(
            "A matrix in Markdown holds at most {MOST_IN_A_MATRIX} values. DOT holds any number."
        )),
    }
}

/// The whole graph as it is at this step, or only as much of it as is `drawn`.
fn sketch(focus: &Focus, drawn: &[(usize, [f32; 2])], only_drawn: bool) -> Sketch {
    let report = &focus.report;
    let stepped = focus.moment.as_ref().map_or(&[][..], |moment| &moment.nodes);
    let graph = Subgraph::around(report, Centre::Everything, usize::MAX).at(stepped);
    let at =
        |value: usize| drawn.binary_search_by_key(&value, |node| node.0).ok().map(|found| drawn[found].1);
    let kept: Vec<usize> = (0..report.values.len())
        .filter(|&value| graph.hosts[value] == value && (!only_drawn || at(value).is_some()))
        .collect();
    let fills: Vec<String> =
        (0..report.registers.len()).map(|register| shim::colour_of(focus.colour(Some(register)))).collect();
    let node = |&value: &usize| Node {
        fill: report.values[value].home().map(|register| fills[register].clone()),
        at: at(value),
        name: stepped.get(value).map_or(&report.values[value].name, |node| &node.label).clone(),
        has_left: stepped.get(value).is_some_and(|node| node.has_left),
        ..Node::of(report, value)
    };
    let among = |edges: &[[usize; 2]]| {
        let node = |value: usize| kept.binary_search(&value).ok();
        edges.iter().filter_map(|&[a, b]| Some([node(a)?, node(b)?])).collect()
    };
    let mut nodes: Vec<Node> = kept.iter().map(node).collect();
    for (value, &host) in graph.hosts.iter().enumerate().filter(|&(value, &host)| host != value) {
        if let Ok(host) = kept.binary_search(&host) {
            nodes[host].absorb(report.values[value].cost);
        }
    }
    Sketch { nodes, edges: among(&[graph.edges, graph.gone].concat()), moves: among(&graph.moves) }
}
