//! Register allocation.
//!
//! `ssa` meets constraints as it goes. The others run in rounds. Each round rewrites the function so that what has been spilled lives
//! in slots and every constraint is met by short-lived temporaries, and hands it to the allocator.
//! The allocator places every node, or names some that it gives up on. Those are taken out of
//! their tuples, or spilled, or (if they are temporaries already) pinned to a placement that is
//! known to exist. So every round gains, and the last one succeeds at any budget from the least up.

mod arrays;
mod bookings;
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
mod round;
mod slots;
mod split;
pub mod ssa;
mod trivial;

use cranelift_entity::SecondaryMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

pub use constraints::{Shortage, least_budget};
pub use event::{Cause, CoalesceTest, Event, Member, Trace};
pub use plan::Plan;

use self::constraints::{Decisions, Demands};
use self::round::{NodeId, Round};
use crate::analysis::Flow;
use crate::error::Result;
use crate::ir::{Function, Var};
use crate::settings::{Allocator, Options};
use crate::target::{Machine, Reg};

type RoundAllocator = fn(&Round, &mut Trace) -> Result<Outcome>;

/// The list of allocators. Each gives a function, which may have been rewritten, and a plan for it.
fn run(demands: &Demands, trace: &mut Trace) -> Result<(Function, Plan, Allocation)> {
    match demands.options.allocator {
        Allocator::Color => in_rounds(color::allocate, demands, trace),
        Allocator::Linear => in_rounds(|round, trace| Ok(linear::allocate(round, trace)), demands, trace),
        Allocator::Split => in_rounds(|round, trace| Ok(split::allocate(round, trace)), demands, trace),
        Allocator::Greedy => in_rounds(greedy::allocate, demands, trace),
        Allocator::Merge => in_rounds(merge::allocate, demands, trace),
        Allocator::Trivial => in_rounds(trivial::allocate, demands, trace),
        Allocator::Ssa => {
            let (plan, allocation) = ssa::allocate(demands, trace);
            Ok((demands.function.clone(), plan, allocation))
        }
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

pub type Pieces = SecondaryMap<Var, SmallVec<[Piece; 1]>>;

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
    pub rounds: u32,
    /// With `doubling`, the numbers of registers that were tried.
    pub tries: Vec<u32>,
}

/// Needs a sheltered function whose instructions' origins are their own indices.
pub fn allocate(
    function: &Function,
    flow: &Flow,
    machine: &Machine,
    options: &Options,
    trace: &mut Trace,
) -> Result<(Function, Allocation)> {
    let (arrays, machine) = arrays::place(function, flow, machine, options);
    let (mut rewritten, plan, allocation) = run(&Demands::new(function, flow, &machine, options), trace)?;
    rewritten.arrays = arrays;
    Ok((emit::machine_code(rewritten, &plan, &machine, options), allocation))
}

fn in_rounds(
    allocator: RoundAllocator,
    demands: &Demands,
    trace: &mut Trace,
) -> Result<(Function, Plan, Allocation)> {
    let mut decisions = Decisions::default();
    let mut spills = Vec::new();
    for number in 1.. {
        let round = Round::new(demands, &decisions)?;
        trace.emit(|| Event::Round { number, nodes: round.describe_nodes() });
        match allocator(&round, trace)? {
            Outcome::Placed(pieces) => {
                let homes = round.homes(&pieces, &mut spills, number);
                let plan = pieces::plan(&round, &pieces);
                return Ok((
                    round.code.function,
                    plan,
                    Allocation { homes, spills, rounds: number, tries: std::mem::take(&mut trace.tries) },
                ));
            }
            Outcome::GaveUp(nodes) => {
                for (node, cause) in nodes {
                    let spilled = decisions.relieve(&round, node, trace);
                    spills.extend(spilled.into_iter().map(|var| Spill { var, cause, round: number }));
                }
            }
        }
    }
    unreachable!("the rounds end by returning")
}
