//! What instructions require of their operands' registers, and the one piece of code that meets it.
//!
//! `reg_groups` describes an instruction's constraints, and `placement` finds registers that satisfy them
//! all. `least` asks for which budgets that can be done. `rewrite` inserts spill code and copies, so that
//! an allocator that runs in rounds sees only nodes, and no constraints.

mod least;
mod placement;
mod reg_groups;
mod rewrite;
mod rewritten;

use cranelift_entity::SecondaryMap;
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
    /// Takes the mildest step that is left for a node that got no register. Returns the variables it spills.
    pub fn relieve(&mut self, round: &Round, id: NodeId, trace: &mut Trace) -> SmallVec<[Var; 4]> {
        let node = &round.nodes[id];
        let variables: SmallVec<[Var; 4]> =
            node.members.iter().copied().filter(|&var| round.temporary(var).is_none()).collect();
        if variables.is_empty() {
            // Temporaries cannot be spilled. At the least budget or above, `place` has registers for them.
            if let Some(inst) = node.members.iter().find_map(|&var| round.temporary(var)?.inst) {
                trace.emit(|| Event::Pin { inst });
                self.pinned.grow_and_insert(inst as usize);
            }
        } else if node.width() > 1 && !node.is_vector {
            // Apart, the members may fit without any spill.
            trace.emit(|| Event::Detach { node: id });
            for &var in &variables {
                self.detached[var] = true;
            }
            return SmallVec::new();
        }
        for &var in &variables {
            self.spilled[var] = true;
        }
        variables
    }
}
