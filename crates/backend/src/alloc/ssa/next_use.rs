//! Next-use distances.
//!
//! The paper solves a dataflow for them, which keeps a distance for each live value at each block.
//! This takes the next read in the layout instead, by a binary search, and corrects it for loops.
//! That is exact in straight code. Across a branch it is an estimate, since the next read in the layout
//! may lie in an arm that cannot be reached from here.

use cranelift_entity::EntityRef;
use regscope_ir::Var;

use super::code::Code;
use super::ids::{BlockId, InstId};
use crate::analysis::Lists;

/// The length of an edge that leaves a loop, which is the paper's M. Any number will do that is longer
/// than a loop: a value that the loop does not use is then evicted before any that it does.
const LOOP_EXIT: u32 = 1 << 20;

/// Loops further out than this are ignored, which keeps the sum of their exits within 32 bits.
const MOST_LOOPS: usize = 1000;

pub struct NextUses {
    /// The instructions that read each variable, in rising order.
    reads: Lists<Var, InstId>,
}

impl NextUses {
    pub fn of(code: &Code) -> NextUses {
        let mut reads = Vec::with_capacity(code.operands.len());
        for at in code.insts.keys() {
            for (_, var) in code.uses(at) {
                reads.push((var, at));
            }
        }
        NextUses { reads: Lists::of(code.vars.len(), &reads) }
    }

    /// The first instruction from `from` on in the layout that reads a variable, or [`InstId::NEVER`].
    pub fn first_read(&self, var: Var, from: InstId) -> InstId {
        let reads = self.reads.get(var);
        reads.get(reads.partition_point(|&read| read < from)).copied().unwrap_or(InstId::NEVER)
    }

    /// The index that the next use would have if the path to it from instruction `from` of `block` were
    /// laid out straight. Unlike a distance, that stays true as the scan advances, and can be cached.
    pub fn next_use(&self, code: &Code, var: Var, block: BlockId, from: InstId) -> u32 {
        let loops = &code.flow.loops;
        let next = self.first_read(var, from);
        let inside_out = std::iter::successors(loops.innermost(block.index()), |inner| {
            inner.parent.map(|outer| &loops.loops[outer])
        });
        let mut exits = 0;
        for around in inside_out.take(MOST_LOOPS) {
            if next.index() < around.insts.end {
                break;
            }
            // The rest of this trip does not read it. The next trip may, unless it is written first.
            let again = self.first_read(var, InstId::new(around.insts.start));
            if again.index() < around.insts.end && code.is_live_in(var, BlockId::new(around.header)) {
                return exits + again.as_u32() + around.insts.len() as u32;
            }
            exits += LOOP_EXIT;
        }
        // With no later read in the layout, it counts as one more exit away.
        exits + next.as_u32().min(LOOP_EXIT)
    }
}
