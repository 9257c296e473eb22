//! Linear scan with lifetime holes and interval splitting, after Wimmer and Mössenböck, "Optimized
//! Interval Splitting in a Linear Scan Register Allocator" (2005).
//!
//! An interval is a list of ranges, and another value may use its register in the holes between them.
//! It can be split, and each part gets a register or a slot of its own.
//!
//! ```text
//! while an interval is unhandled, take the one that starts first:    allocate
//!     sort the others into active, inactive (in a hole) and ended    advance_to
//!     find the register that stays free the longest;                 try_allocate_free_register
//!         take it, and split the interval where it stops being free      (choose.rs)
//!     if none is free, find the one whose next use is furthest;      allocate_blocked_register
//!         spill its holders up to their next uses, and take it,          (choose.rs)
//!         or, if this interval's first use is no nearer, spill it        spill_from (splitting.rs)
//! add a move wherever two parts meet, in blocks and on edges         ../segments.rs
//! ```
//!
//! It has the paper's three optimisations. Splits move out of loops (`Lives::out_of_loops`), hints remove
//! copies, and a value is stored where it is defined if that is cheaper (`Plan::store_at_definitions`).
//!
//! Where it departs from the paper:
//!
//! - The paper has no tuples, tied results, temporaries or registers that a whole wave shares. Those nodes
//!   are *rigid*: they are placed first and whole, and the scan sees them as fixed intervals. If they leave
//!   an instruction too few registers, they are spilled and the scan runs again (`finish.rs`).
//! - Every use needs a register, where the paper has uses that merely should have one.
//! - A split moves only to the start of a loop, and not to other blocks' boundaries.
//! - A free register that would be lost again before the interval's first use is not taken.
//!
//! The algorithm can be read without `candidates.rs` (a student's choices).

mod candidates;
mod choose;
mod finish;
mod lives;
mod splitting;
mod unhandled;

use regscope_ir::Reg;
use regscope_ir::decision::NodeId;
use regscope_ir::order::Order;
use smallvec::SmallVec;

use self::lives::Lives;
use self::unhandled::{Interval, Unhandled};
use super::fixed::Fixed;
use super::matrix::RegMatrix;
use super::node::{Bases, Hints, Placement};
use super::round::Round;
use super::{Event, Location, Outcome, Segments, Trace};

/// Stands for a variable's memory until slots are handed out.
const IN_MEMORY: Location = Location::Slot(0);
/// A position after all others: the paper's `maxInt`.
const NEVER: u32 = u32::MAX;

pub fn allocate(round: &Round, trace: &mut Trace) -> Outcome {
    let (lives, hints) = (Lives::of(round), round.hints());
    let (mut rigid, mut whole) = (Vec::new(), Vec::with_capacity(round.nodes.len()));
    for node in round.nodes.keys() {
        if lives.is_rigid(node) {
            rigid.push(node);
        } else if let Some(from) = lives.next_live(node, 0) {
            whole.push(Interval { from, node, to: NEVER });
        }
    }
    let placed = place_rigid(round, &mut rigid, &hints, trace);
    if !placed.spilled.is_empty() {
        return Outcome::Spilled(placed.spilled);
    }

    let mut scan = Scan {
        unhandled: Unhandled::new(whole),
        active: Vec::with_capacity(round.register_limit()),
        inactive: Vec::new(),
        fixed: Fixed::new(round, &placed.bases),
        segments: round.segments(&placed.bases),
        last_registers: placed.bases,
        per_register: vec![0; round.register_limit()],
        stuck: Vec::new(),
        round,
        trace,
        lives,
        hints,
    };
    while let Some(current) = scan.unhandled.pop() {
        let Interval { node, from: position, .. } = current;
        scan.trace.emit(|| Event::Reach { node, position, end: scan.lives.end_of(current) });
        scan.advance_to(position);
        if scan.trace.is_choosing() && scan.follow_chooser(current) {
            continue;
        }
        if !scan.try_allocate_free_register(current) {
            scan.allocate_blocked_register(current);
        }
    }
    scan.finish(&rigid)
}

/// Sorts the rigid nodes by their starts, and places them by first fit.
fn place_rigid(round: &Round, rigid: &mut [NodeId], hints: &Hints, trace: &mut Trace) -> Placement {
    if rigid.is_empty() {
        return Placement::new(round.nodes.len());
    }
    let mut matrix = RegMatrix::new(round);
    rigid.order_by_number(|&node| matrix.interval(node).start);
    for &node in rigid.iter() {
        let hinted: SmallVec<[Reg; 2]> = hints.of(node, matrix.bases()).collect();
        matrix.first_fit(node, &hinted, trace);
    }
    matrix.into_placement()
}

struct Scan<'a> {
    round: &'a Round<'a>,
    trace: &'a mut Trace,
    lives: Lives<'a>,
    hints: Hints,
    unhandled: Unhandled,
    /// The intervals that have a register and are live at the scan's position.
    active: Vec<Assigned>,
    /// Those that have a register and are in a hole.
    inactive: Vec<Assigned>,
    fixed: Fixed<'a>,
    /// The register that each node had last, from which hints are made.
    last_registers: Bases,
    /// The buffer for the paper's `freeUntilPos` and `nextUsePos`.
    per_register: Vec<u32>,
    /// The result so far.
    segments: Segments,
    /// Nodes that found no register at a position where they must have one.
    stuck: Vec<(NodeId, u32)>,
}

/// An interval that has a register.
#[derive(Clone, Copy)]
struct Assigned {
    interval: Interval,
    reg: Reg,
    /// Where its present range ends if it is active, and where its hole ends if it is inactive. Until
    /// then the scan need not look at it, whereas the paper tests every interval at every step.
    changes_at: u32,
}

impl Scan<'_> {
    /// Moves intervals between `active` and `inactive`, and drops those that have ended.
    fn advance_to(&mut self, position: u32) {
        let is_due = |assigned: &Assigned| assigned.changes_at <= position;
        // Those whose hole has ended join `active` for now. The loop below sorts them out with the rest.
        if !self.inactive.is_empty() {
            self.active.extend(self.inactive.extract_if(.., |assigned| is_due(assigned)));
        }
        let mut at = 0;
        while let Some(ahead) = self.active[at..].iter().position(is_due) {
            at += ahead;
            let Assigned { interval, reg, .. } = self.active[at];
            match self.lives.ranges_ending_after(interval.node, position).first() {
                Some(range) if range.start.max(position) < interval.to => {
                    if range.start <= position {
                        self.active[at].changes_at = range.end.min(interval.to);
                        continue;
                    }
                    self.inactive.push(Assigned { interval, reg, changes_at: range.start });
                }
                _ => self.trace.emit(|| Event::Expire { node: interval.node, reg }),
            }
            self.active.remove(at);
        }
    }
}
