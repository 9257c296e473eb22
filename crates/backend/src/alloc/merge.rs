//! The greedy merging of Mesa's glsl_to_tgsi, before it had graph colouring.
//!
//! Each value in turn absorbs every other that starts once it has ended, and the survivors get a
//! register each. Here an interval also covers late and dead writes, which Mesa's left out. What
//! Mesa never met (tuples, and survivors beyond the budget) takes any gap, or is spilled.

use regscope_ir::decision::NodeId;
use regscope_ir::order::Order;
use regscope_ir::{Error, Result};
use smallvec::{SmallVec, smallvec};

use super::matrix::RegMatrix;
use super::round::Round;
use super::{Event, Outcome, Trace};

/// Every survivor looks at every value, so the time is quadratic.
const MOST_VALUES: usize = 50_000;

pub fn allocate(round: &Round, trace: &mut Trace) -> Result<Outcome> {
    if round.original.vars.len() > MOST_VALUES {
        let message = format!(
            "`merge` takes quadratic time, so it stops at {MOST_VALUES} values; `linear` has no such limit"
        );
        return Err(Error::new(message).remedied_by("allocator", "linear"));
    }
    let mut matrix = RegMatrix::new(round);
    let (singles, mut leftovers): (Vec<NodeId>, Vec<NodeId>) =
        round.by_number().into_iter().partition(|&id| matrix.node(id).width() == 1);
    for chain in merge_intervals(&matrix, &singles, trace) {
        let fits = |&base: &_| {
            matrix.is_untouched(chain[0], base) && chain.iter().all(|&id| matrix.is_allowed(id, base))
        };
        match round.bases(matrix.node(chain[0])).find(fits) {
            Some(base) => chain.iter().for_each(|&id| matrix.assign(id, base, trace)),
            None => leftovers.extend(chain),
        }
    }
    leftovers.order_by_number(|&id| matrix.interval(id).start);
    leftovers.into_iter().for_each(|id| matrix.place_anywhere(id, &[], trace));
    Ok(matrix.finish())
}

/// Each survivor, followed by those that it absorbed.
fn merge_intervals(matrix: &RegMatrix, nodes: &[NodeId], trace: &mut Trace) -> Vec<SmallVec<[NodeId; 4]>> {
    let mut chains: Vec<SmallVec<_>> = nodes.iter().map(|&id| smallvec![id]).collect();
    let mut intervals: Vec<_> =
        nodes.iter().map(|&id| Some((matrix.interval(id), matrix.node(id).class))).collect();
    for i in 0..nodes.len() {
        let Some((mut interval, class)) = intervals[i] else { continue };
        for j in 0..nodes.len() {
            if let Some((later, _)) =
                intervals[j].take_if(|(later, same)| *same == class && later.start >= interval.end)
            {
                trace.emit(|| Event::Absorb { node: nodes[j], into: nodes[i] });
                interval.end = later.end;
                let absorbed = std::mem::take(&mut chains[j]);
                chains[i].extend(absorbed);
            }
        }
        intervals[i] = Some((interval, class));
    }
    chains.retain(|chain| !chain.is_empty());
    chains
}
