//! Allocation in the manner of today's GPU compilers, after Hack's "Register Allocation for Programs
//! in SSA Form" (2007) and Braun and Hack's spilling (2009). There is no interference graph.
//!
//! Blocks are visited in dominance order. Each definition makes a new value, which takes any free
//! register; when there is none, the value whose next use is furthest gives up its own. So without
//! tuples or named registers, the peak pressure is all that is needed.
//!
//! It departs from the papers in three ways. SSA is built on the way and never written down: a phi
//! is the register that its variable has where a block starts, and edges are repaired with parallel
//! copies. Values are tracked by place, as Go's compiler does, so spilling renames nothing and shares
//! the pass with assignment. And distances are read from the layout and the loops, not from a dataflow.

mod boundaries;
mod code;
mod constrained;
mod distance;
mod edges;
mod entry;
mod hints;
mod homes;
mod registers;
mod runs;
mod scan;
mod seats;
mod spilling;

use self::code::Code;
use self::scan::Scan;
use super::constraints::Constraints;
use super::plan::Plan;
use super::{Allocation, Event, Member, Trace};

pub(super) fn allocate(constraints: &Constraints, trace: &mut Trace) -> (Plan, Allocation) {
    let Constraints { function, flow, options, .. } = *constraints;
    trace.emit(|| Event::Round {
        number: 1,
        nodes: function.vars.keys().map(|var| vec![Member { var: Some(var), inst: None }]).collect(),
    });
    let (machine, seats) = seats::seat_per_wave_values(constraints);
    let code = Code::of(function, &flow.cfg, &machine, constraints);
    let mut scan = Scan::new(&code, &machine, options, constraints, trace);
    seats.into_iter().for_each(|(var, reg)| scan.seat(var, reg));
    let (plan, log) = scan.run();
    let allocation = homes::describe(constraints, &plan, log);
    (plan, allocation)
}
