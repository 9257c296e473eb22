//! Allocation in the manner of today's GPU compilers, with no interference graph. It follows
//!
//! - Braun and Hack, "Register Spilling and Live-Range Splitting for SSA-Form Programs" (CC 2009),
//!   for which values are in registers, and
//! - Braun, Mallon and Hack, "Preference-Guided Register Assignment" (CC 2010), for which registers.
//!
//! "The paper" in these files is the first.
//!
//! # The algorithm
//!
//! In straight code, Belady's MIN rule says what to do when the k registers are full: evict the value
//! whose next use is furthest. Braun and Hack extend it to a flow graph. They measure *next-use
//! distances* across blocks, counting the way out of a loop as very long, and keep two sets:
//!
//! - **W**, the values that are in registers. Here they are called residents ([`registers`]).
//! - **S**, the members of W that are in memory too, and so can be evicted without a store
//!   ([`registers::Saved`]).
//!
//! ```text
//! for each block, after its predecessors (back edges aside):     allocate
//!     if it heads a loop:                                        loop_header.rs: init_loop_header
//!         W = the values that the loop uses, soonest first,
//!             and as many others as fit at its peak pressure
//!     else:                                                      entry.rs: init_usual
//!         W = the values that all predecessors hold,
//!             and perhaps some that at least half hold
//!     for each instruction:                                      min.rs: min_algorithm
//!         reload the sources that W lacks; they join W and S     min.rs: reload
//!         drop from W the sources that die                       min.rs: release_dying
//!         add each result to W, in a free register:              min.rs: take_register
//!             if possible one that saves a move                  hints.rs
//!     whenever a value must join W and W is full:                limit.rs: limit
//!         evict the value whose next use is furthest,            next_use.rs
//!         and store it unless it is in S
//! for each edge P -> B, add coupling code:                       coupling.rs: couple
//!     store what B expects in memory and P has not stored
//!     reload what B expects in W and P lacks
//!     move what they hold in different registers
//! ```
//!
//! # Why the peak pressure is enough
//!
//! In SSA form the interference graph is chordal, so it needs no more colours than its largest clique,
//! which is the most values that are live at once (Hack, "Register Allocation for Programs in SSA
//! Form", 2007). The proof is an algorithm: colour the values in dominance order. The neighbours that
//! a value has by its turn are just the values that are live at its definition, and those are fewer
//! than the peak, so a colour is left.
//!
//! That is this scan. W holds those neighbours, and `take_register` is the step that picks a colour.
//! W holds only live values, so while the pressure is at most k a register is always free, and `limit`
//! is never reached. No choice of register can be regretted either: where two paths disagree, the
//! coupling code permutes the registers, with swaps if none is free. Tuples, ties, classes, named
//! registers and calls lie outside the theorem. [`constrained`] meets them by moving values aside.
//!
//! # Where it departs from the papers
//!
//! - **It builds no SSA form.** It needs only two of its properties. Each definition of a variable is a
//!   new value, free to take any register. And a variable may change registers on any edge, as if each
//!   block began with a phi for it.
//! - **It spills and assigns in one scan.** The papers spill first, rebuild SSA form because each reload
//!   is a new definition, and then assign. Here W records each value's register, so a reload renames
//!   nothing, and one parallel copy on an edge is both the coupling code and the phis.
//! - **Distances come from the layout and the nest of loops,** which saves a dataflow ([`next_use`]).
//! - **Some stores and reloads are deferred.** The paper fixes W and S on entering a block. Here they may
//!   be left open until the scan has seen what becomes of each value. [`deferred`] has an example.
//! - **A join keeps less in W and S** of what only some predecessors hold or have stored ([`entry`]).
//! - **What both arms of a branch reload** is reloaded before it ([`forks`]).
//! - **A value that lives across a call prefers a callee-saved register** ([`calls`]).
//! - **Constants are rematerialised,** and so are evicted more readily ([`limit`]).
//! - **Preferences are a short list of hints,** not a score for each register and value ([`hints`]).
//!
//! The rules for choosing victims and registers were tuned on the benchmark's real shaders. They bear on
//! how good the code is, and never on whether it is right.
//!
//! # The other files
//!
//! Before the scan, [`code`] puts the function in flat tables, [`pressure`] finds where values die, and
//! [`per_wave`] reserves registers for uniform values. [`scan`] is the state that all steps share, and
//! [`boundaries`] keeps W and S at both ends of each block. [`groups`] places tuples. Afterwards
//! [`slots`] numbers the slots, and [`locations`] tells the timeline where each value was.

mod boundaries;
mod calls;
mod code;
mod constrained;
mod coupling;
mod deferred;
mod entry;
mod forks;
mod groups;
mod hints;
mod ids;
mod limit;
mod locations;
mod loop_header;
mod min;
mod next_use;
mod per_wave;
mod pressure;
mod registers;
mod scan;
mod slots;
#[cfg(test)]
mod tests;

use self::code::Code;
pub use self::locations::Account;
use self::scan::Scan;
use super::constraints::Constraints;
use super::plan::Plan;
use super::{Event, Member, Trace};

pub(super) fn allocate(constraints: &Constraints, trace: &mut Trace) -> (Plan, Account) {
    let Constraints { function, flow, .. } = *constraints;
    trace.emit(|| Event::Round {
        number: 1,
        nodes: function.vars.keys().map(|var| vec![Member { var: Some(var), inst: None }]).collect(),
    });
    let (rest, reserved) = per_wave::reserve_registers(constraints);
    let machine = rest.as_ref().unwrap_or(constraints.machine);
    let code = Code::of(constraints, machine);
    let mut scan = Scan::new(&code, machine, constraints, &reserved, trace);

    // Reverse postorder is a dominance order. Unreachable blocks follow, since they need registers too.
    for block in code.reverse_postorder().chain(code.blocks()) {
        if !scan.boundaries.is_visited(block) {
            scan.enter_block(block);
            scan.min_algorithm(block);
            scan.leave_block(block);
        }
    }
    scan.settle_deferred();
    scan.add_coupling_code();

    // The scan stores a value where it is evicted, but one store after its definition may run less often.
    scan.plan.store_at_definitions(function, flow);
    let slots = slots::number(&code, &mut scan.plan);
    scan.plan.sort_edits();
    let Scan { plan, boundaries, deferrals, relocations, .. } = scan;
    (plan, Account { boundaries, deferrals, relocations, reserved, slots })
}
