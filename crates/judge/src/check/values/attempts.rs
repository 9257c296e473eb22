//! Which walks are made: one that proves the code right, or else those that explain its faults.

use regscope_ir::order::Order;

use super::{Mode, Walk, walk};
use crate::check::convergence::{self, Point};
use crate::check::trail::{Tracker, needs_trail};
use crate::check::{Fault, FaultKind, MOST_FAULTS, Matches, Pair, Stored, may_move};

/// Wrong code is walked again for this many suspect branches, and this many instructions in all.
const MOST_SUSPECTS: usize = 8;
const MOST_REWALKED: usize = 50_000;

#[derive(Default)]
pub struct Checked {
    pub faults: Vec<Fault>,
    pub matches: Matches,
    pub stored: Stored,
    pub has_moved: bool,
}

/// `takers` says which of the code's functions take derivatives.
pub fn check(pair: &Pair, takers: &[bool]) -> Checked {
    let run = |mode| walk(pair, mode, None, takers[pair.function]);
    let mut walk = run(Mode::InOrder);
    if !walk.faults.is_empty() && [pair.source, pair.code].iter().any(|own| own.body.iter().any(may_move)) {
        let moved = run(Mode::Moved);
        if moved.faults.is_empty() {
            walk = moved;
        } else if walk.faults.iter().any(|fault| moved.explains(fault)) {
            walk = run(Mode::MovedWithWriters);
        }
    }
    if let Some(paths) = walk.paths.take().filter(|_| walk.faults.is_empty()) {
        for at in convergence::check(pair, paths, takers) {
            walk.report(at, None, FaultKind::LanesApart);
        }
    } else if !walk.faults.is_empty() {
        walk = with_a_branch_reversed(&walk).unwrap_or(walk);
    }
    walk.faults.order_by(|fault| fault.inst);
    walk.faults.truncate(MOST_FAULTS);
    walk.faults.iter_mut().for_each(|fault| walk.blame.trace(pair.code, fault));
    let Walk { mut faults, matches, reversed, blame, moved, .. } = walk;
    if moved.is_none() {
        add_trails(pair, reversed, &mut faults);
    }
    Checked { faults, matches, stored: blame.stored(), has_moved: moved.is_some() }
}

/// The code is walked again for them, so that right code pays nothing.
fn add_trails(pair: &Pair, reversed: Option<Point>, faults: &mut [Fault]) {
    let mut tracker = None;
    for fault in faults.iter_mut().filter(|fault| needs_trail(pair.code, fault)) {
        let legs = || walk(pair, Mode::InOrderWithLegs, reversed, false).legs.unwrap_or_default();
        tracker.get_or_insert_with(|| Tracker::new(pair, legs())).trace(fault);
    }
}

pub fn matches(pair: &Pair) -> Matches {
    let in_order = walk(pair, Mode::InOrder, None, false);
    let moved = in_order.has_mismatch().then(|| walk(pair, Mode::Moved, None, false));
    moved.filter(|own| !own.has_mismatch()).unwrap_or(in_order).matches
}

/// Whether each operand holds the right value.
pub fn agrees(pair: &Pair) -> bool {
    [Mode::InOrder, Mode::Moved].into_iter().any(|mode| walk(pair, mode, None, false).faults.is_empty())
}

/// `!=` for `==` passes for an inverted branch, and puts the blame on its arms. So the last branches
/// before a fault are tried the other way round. This changes the faults, and never the verdict.
fn with_a_branch_reversed<'a>(wrong: &Walk<'a>) -> Option<Walk<'a>> {
    let suspects = MOST_SUSPECTS.min(MOST_REWALKED / wrong.pair.code.body.len());
    for &branch in wrong.branches.iter().rev().take(suspects) {
        let mut other = walk(wrong.pair, wrong.mode, Some(branch), false);
        if other.faults.is_empty() || wrong.has_mismatch() && !other.has_mismatch() && !other.has_spun {
            other.report(branch[1], None, FaultKind::ReversedBranch { expected: branch[0] });
            return Some(other);
        }
    }
    None
}

impl Walk<'_> {
    fn has_mismatch(&self) -> bool {
        self.faults.iter().any(|fault| matches!(fault.kind, FaultKind::Mismatch { .. }))
    }

    /// Whether a fault of the walk in order comes of an instruction that has moved.
    fn explains(&self, fault: &Fault) -> bool {
        let expected = match fault.kind {
            FaultKind::Mismatch { expected } => expected,
            FaultKind::WrongValue { inst, .. } => Some(inst),
            _ => return false,
        };
        match self.faults.iter().find(|own| own.inst == fault.inst).map(|own| &own.kind) {
            Some(&FaultKind::WrongValue { inst, .. }) => Some(inst) != expected,
            Some(FaultKind::Constraint(_)) => true,
            _ => self.matches[fault.inst].is_some_and(|own| Some(own.inst) != expected),
        }
    }
}
