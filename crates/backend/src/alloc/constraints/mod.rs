//! What instructions demand of their operands, and the one segment of code that meets it.

mod least;
mod reg_groups;
mod rewrite;
mod rewritten;

use cranelift_entity::{EntityRef, SecondaryMap};
use fixedbitset::FixedBitSet;
use regscope_ir::Var;
use regscope_ir::decision::NodeId;
use smallvec::SmallVec;

use super::round::Round;
use super::{Event, Trace};
pub use least::{Shortage, least_budget};
pub use reg_groups::{Constraints, RegGroup, RegGroups};
pub use rewrite::rewrite;
pub use rewritten::{Rewritten, Temporary};

/// What earlier rounds have settled. It only grows.
#[derive(Default)]
pub struct Decisions {
    /// Variables that reach their tuples through copies.
    pub detached: SecondaryMap<Var, bool>,
    pub spilled: SecondaryMap<Var, bool>,
    /// Instructions whose operands all go through temporaries in fixed registers.
    pub pinned: FixedBitSet,
}

impl Decisions {
    /// Takes the next step for a node that got no register, and returns the variables it spills.
    pub fn relieve(&mut self, round: &Round, id: NodeId, trace: &mut Trace) -> SmallVec<[Var; 4]> {
        let node = &round.nodes[id.index()];
        let own: SmallVec<[Var; 4]> =
            node.members.iter().copied().filter(|&var| round.temporary(var).is_none()).collect();
        if own.is_empty() {
            for inst in node.members.iter().filter_map(|&var| round.temporary(var)?.inst).take(1) {
                trace.emit(|| Event::Pin { inst });
                self.pinned.grow_and_insert(inst as usize);
            }
        } else if node.members.len() > 1 && !node.is_vector {
            trace.emit(|| Event::Detach { node: id });
            own.iter().for_each(|&var| self.detached[var] = true);
            return SmallVec::new();
        }
        own.iter().for_each(|&var| self.spilled[var] = true);
        own
    }
}
