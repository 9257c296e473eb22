//! Register allocation.
//!
//! `ssa` meets constraints as it goes. The others run in rounds. Each round rewrites the function so
//! that what has been spilled lives in slots and every constraint is met by short-lived temporaries,
//! and hands it to the allocator. The allocator places every node, or names some that it gives up on.
//! Those are taken out of their tuples, or spilled, or (if they are temporaries already) pinned to a
//! placement that is known to exist. So every round gains, and the last one succeeds at any budget
//! from the least up.

mod arrays;
mod bare;
mod bookings;
mod choice;
mod color;
mod constraints;
mod emit;
mod event;
mod graph;
mod greedy;
mod linear;
mod merge;
mod pieces;
mod plan;
mod remat;
mod round;
mod slots;
mod split;
pub mod ssa;
#[cfg(test)]
mod tests;
mod trace;
mod trivial;

use cranelift_entity::SecondaryMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

pub use bare::color_graph;
pub use choice::{Chooser, Move, Offer, Question, Verb, line_numbers, merged_name, node_names};
pub use constraints::{Shortage, least_budget};
pub use event::{Candidate, Cause, CoalesceTest, Degree, Event, Member, RoundRecord};
pub use plan::Plan;
pub use trace::Trace;

use self::constraints::{Decisions, Demands};
use self::round::{NodeId, Round};
use crate::analysis::Flow;
use crate::error::Result;
use crate::ir::{Function, Var};
use crate::settings::{Allocator, Options};
use crate::target::{Machine, Reg};

type RoundAllocator = fn(&Round, &mut Trace) -> Result<Outcome>;

/// An allocator's code. A program that names only one of them links only that one.
#[derive(Clone, Copy)]
pub struct Method(Kind);

#[derive(Clone, Copy)]
enum Kind {
    InRounds(RoundAllocator),
    AtOnce(fn(&Demands, &mut Trace) -> (Plan, Allocation)),
}

impl Method {
    pub const COLOR: Self = Self(Kind::InRounds(color::allocate));

    pub fn of(allocator: Allocator) -> Self {
        Self(match allocator {
            Allocator::Color => Self::COLOR.0,
            Allocator::Linear => Kind::InRounds(|round, trace| Ok(linear::allocate(round, trace))),
            Allocator::Split => Kind::InRounds(|round, trace| Ok(split::allocate(round, trace))),
            Allocator::Greedy => Kind::InRounds(greedy::allocate),
            Allocator::Merge => Kind::InRounds(merge::allocate),
            Allocator::Trivial => Kind::InRounds(trivial::allocate),
            Allocator::Ssa => Kind::AtOnce(ssa::allocate),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Location {
    Register(Reg),
    Slot(u32),
    /// Nowhere: the constant is made again at each use.
    Constant,
}

/// Where a variable is from one position on, until its next piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub from: u32,
    pub location: Location,
}

pub type Pieces = SecondaryMap<Var, SmallVec<[Piece; 3]>>;

enum Outcome {
    Placed(Pieces),
    GaveUp(Vec<(NodeId, Cause)>),
}

#[derive(Clone, Debug)]
pub struct Spill {
    pub var: Var,
    pub cause: Cause,
    /// Counted from 1.
    pub round: u32,
}

/// What became of the variables of the function that went into the allocator.
#[derive(Clone, Debug, Default)]
pub struct Allocation {
    /// Where each lives between its mentions. Positions are those of [`crate::analysis::Position`].
    /// The register that holds it at a mention is in the final code's `Inst::values`.
    pub homes: Pieces,
    /// The variables that lost their register, in order. A constant among them may need no slot.
    pub spills: Vec<Spill>,
    /// With `doubling`, the numbers of registers that were tried.
    pub tries: Vec<u32>,
    /// Empty unless a trace was requested.
    pub rounds: Vec<RoundRecord>,
}

impl Allocation {
    /// The variables that spend time in a slot.
    pub fn in_memory(&self) -> impl Iterator<Item = Var> {
        let is_slot = |piece: &Piece| matches!(piece.location, Location::Slot(_));
        self.homes.iter().filter(move |(_, pieces)| pieces.iter().any(is_slot)).map(|(var, _)| var)
    }
}

/// Needs a sheltered function whose instructions' origins are their own indices.
pub fn allocate(
    method: Method,
    function: &Function,
    flow: &Flow,
    machine: &Machine,
    options: &Options,
    trace: &mut Trace,
) -> Result<(Function, Allocation)> {
    let (arrays, machine) = arrays::place(function, flow, machine, options);
    let demands = Demands::new(function, flow, &machine, options);
    let (mut rewritten, plan, allocation) = match method.0 {
        Kind::InRounds(allocator) => {
            let (round, pieces, mut spills) = in_rounds(allocator, &demands, trace)?;
            let (plan, homes) = (pieces::plan(&round, &pieces), pieces::homes(&round, &pieces, &mut spills));
            let (tries, rounds) = (std::mem::take(&mut trace.tries), std::mem::take(&mut trace.rounds));
            (round.code.annotated(function), plan, Allocation { homes, spills, tries, rounds })
        }
        Kind::AtOnce(allocator) => {
            let (plan, allocation) = allocator(&demands, trace);
            (function.clone(), plan, allocation)
        }
    };
    rewritten.arrays = arrays;
    Ok((emit::machine_code(rewritten, &plan, &machine, options), allocation))
}

/// The last round, where it put each variable, and what the rounds before it spilled.
fn in_rounds<'a>(
    allocator: RoundAllocator,
    demands: &'a Demands,
    trace: &mut Trace,
) -> Result<(Round<'a>, Pieces, Vec<Spill>)> {
    let (mut decisions, mut spills) = (Decisions::default(), Vec::new());
    let mut round = Round::first(demands)?;
    loop {
        trace.emit(|| Event::Round { number: round.number, nodes: round.describe_nodes() });
        if trace.is_on() {
            trace.rounds.push(round.record());
        }
        let nodes = match allocator(&round, trace)? {
            Outcome::Placed(pieces) => return Ok((round, pieces, spills)),
            Outcome::GaveUp(nodes) => nodes,
        };
        for (node, cause) in nodes {
            let spilled = decisions.relieve(&round, node, trace);
            spills.extend(spilled.into_iter().map(|var| Spill { var, cause, round: round.number }));
        }
        round.advance(demands, &decisions)?;
    }
}
