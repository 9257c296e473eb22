//! Register merging, after `merge_registers` in Mesa's glsl_to_tgsi. It has no paper.
//!
//! ```text
//! for each value i that has not been absorbed, by number:     merge_intervals
//!     for each other such value j, by number:
//!         if j starts once i has ended:
//!             i absorbs j, and now ends where j does
//! give each survivor (never absorbed) a register of its own   allocate
//! ```
//!
//! A value's number is the one in its name, as in `t10`. It takes the first j by number, not the one that
//! starts soonest, and the gap between the two is lost. So it may need more registers than linear scan.
//! Mesa had no liveness analysis, so an interval covers the outermost loop around each mention.
//!
//! Where it departs from Mesa:
//!
//! - An interval also covers writes after the last read. Mesa's ended at that read, which made wrong code.
//! - What Mesa never met (tuples, and survivors beyond the budget) takes any gap, or is spilled.

use regscope_ir::decision::NodeId;
use regscope_ir::order::Order;
use regscope_ir::{Class, Error, Reg, Result};
use smallvec::{SmallVec, smallvec};

use super::matrix::RegMatrix;
use super::round::Round;
use super::{Event, Outcome, Trace};
use crate::analysis::Range;

/// Every survivor looks at every value, so the time is quadratic. The limit is a round number.
const MOST_VALUES: usize = 50_000;

/// A survivor, followed by those that it absorbed.
type Chain = SmallVec<[NodeId; 4]>;

pub fn allocate(round: &Round, trace: &mut Trace) -> Result<Outcome> {
    if round.original.vars.len() > MOST_VALUES {
        let message = format!(
            "`merge` takes quadratic time, so it stops at {MOST_VALUES} values; `linear` has no such limit"
        );
        return Err(Error::new(message).remedied_by("allocator", "linear"));
    }
    let mut matrix = RegMatrix::new(round);
    let (singles, mut leftovers): (Vec<NodeId>, Vec<NodeId>) =
        round.by_number().into_iter().partition(|&id| round.nodes[id].width() == 1);
    for chain in merge_intervals(round, &singles, trace) {
        let survivor = chain[0];
        let fits = |&base: &Reg| {
            matrix.is_unused(survivor, base) && chain.iter().all(|&id| matrix.avoids_fixed(id, base))
        };
        let Some(base) = round.bases(&round.nodes[survivor]).find(fits) else {
            leftovers.extend(chain);
            continue;
        };
        for id in chain {
            matrix.assign(id, base, trace);
        }
    }
    leftovers.order_by_number(|&id| matrix.interval(id).start);
    for id in leftovers {
        matrix.first_fit(id, &[], trace);
    }
    Ok(matrix.finish())
}

fn merge_intervals(round: &Round, nodes: &[NodeId], trace: &mut Trace) -> Vec<Chain> {
    let mut chains: Vec<Chain> = nodes.iter().map(|&id| smallvec![id]).collect();
    // Each chain's interval and class, until it is absorbed. The inner loop reads nothing else.
    let mut intervals: Vec<Option<(Range, Class)>> =
        nodes.iter().map(|&id| Some((round.interval(&round.nodes[id]), round.nodes[id].class))).collect();
    for i in 0..nodes.len() {
        let Some((mut interval, class)) = intervals[i] else { continue };
        for j in 0..nodes.len() {
            if let Some((later, its_class)) = intervals[j]
                && its_class == class
                && later.start >= interval.end
            {
                trace.emit(|| Event::Absorb { node: nodes[j], into: nodes[i] });
                interval.end = later.end;
                intervals[j] = None;
                let absorbed = std::mem::take(&mut chains[j]);
                chains[i].extend(absorbed);
            }
        }
        intervals[i] = Some((interval, class));
    }
    chains.retain(|chain| !chain.is_empty());
    chains
}
