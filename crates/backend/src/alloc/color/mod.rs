//! Graph colouring, after Chaitin (1982), Briggs, Cooper and Torczon (1994), and George and Appel,
//! "Iterated Register Coalescing" (1996). The last is "the paper" in these files, and names the functions.
//!
//! With K colours, a node with fewer than K neighbours is *insignificant*: whatever they get, a colour is
//! left for it. So it can be put aside, which may make others insignificant. Once the graph is empty, the
//! nodes are coloured in the reverse order.
//!
//! ```text
//! build the interference graph                             Graph::of
//! sort the nodes into worklists                            make_worklist    simplify.rs
//! until the graph is empty, do the first that is possible: reduce           simplify.rs
//!     push an insignificant node that has no moves         simplify         simplify.rs
//!     merge the ends of a move, if a test finds it safe    coalesce         coalesce.rs, conservative.rs
//!     give up the moves of an insignificant node           freeze           simplify.rs, moves.rs
//!     push a significant node, as a potential spill        select_spill     spill.rs
//! pop each node, and give it a colour that is still free   assign_colors    select.rs
//! if some got none, spill them and start again             in_rounds        ../mod.rs
//! ```
//!
//! With `optimistic=off` a potential spill is spilled at once, as in Chaitin's paper. With `coalesce`
//! set to `aggressive`, `briggs` or `george`, all coalescing comes before the loop.
//!
//! Where it departs from George and Appel:
//!
//! - A node may be a tuple, or be confined to a class. So K is the node's own number of colours, and
//!   its degree is the most colours that its neighbours can take: see [`super::graph`].
//! - Precoloured registers are not nodes. They remove colours from their neighbours.
//! - Moves are tried in order of loop weight, and the smaller node is merged into the larger.
//! - Briggs's test counts a neighbour of both ends with the degree that it would have after merging.
//! - In large graphs a move that has failed is tried again only once degrees have fallen by a set
//!   fraction, so a safe one may be missed: see `enable_moves`.
//! - A node whose move was not coalesced still prefers the colour of the other end (biased colouring).
//!
//! `state.rs` has the data. The algorithm can be read without `host_edges.rs` (a speed-up), `mesa.rs`
//! (Mesa's variants) and `candidates.rs` (a student's choices).

mod candidates;
mod coalesce;
mod conservative;
mod host_edges;
mod mesa;
mod moves;
mod select;
mod simplify;
mod spill;
mod state;

use regscope_ir::decision::NodeId;
use regscope_ir::settings::{Options, Simplify};
use regscope_ir::{Class, Result};

pub use self::mesa::color_within;
use self::state::Coloring;
use super::graph::Graph;
use super::node::Placement;
use super::round::Round;
use super::{Outcome, Trace};

pub fn allocate(round: &Round, trace: &mut Trace) -> Result<Outcome> {
    let (graph, main_file) = (Graph::of(round)?, round.machine.registers(Class::MAIN));
    let (order, unit) = (mesa::sweep_order(round), mesa::register_unit(round));
    // This is `color` itself, unless `doubling` is on.
    Ok(round.outcome(color_within(graph, &order, main_file, unit, round.options, trace)))
}

/// Colours a graph once. Only Mesa's sweeps use the `order`.
fn color(graph: Graph, order: &[NodeId], options: &Options, trace: &mut Trace) -> Placement {
    let mut coloring = Coloring::new(graph, options, trace);
    match options.simplify {
        Simplify::Worklist => coloring.reduce(),
        Simplify::Sweep => coloring.reduce_by_sweeps(order),
    }
    coloring.assign_colors();
    coloring.placement()
}
