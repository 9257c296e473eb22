//! Typed indices of blocks and instructions. Both count in layout order.

use std::ops::Range;

use cranelift_entity::entity_impl;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BlockId(u32);
entity_impl!(BlockId);

impl BlockId {
    pub const ENTRY: BlockId = BlockId(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct InstId(u32);
entity_impl!(InstId);

impl InstId {
    pub const FIRST: InstId = InstId(0);
    /// Later than every instruction: the paper's ∞.
    pub const NEVER: InstId = InstId(u32::MAX);

    #[inline]
    pub fn next(self) -> InstId {
        InstId(self.0 + 1)
    }

    #[inline]
    pub fn range(indices: Range<usize>) -> impl DoubleEndedIterator<Item = InstId> {
        indices.map(|index| InstId(index as u32))
    }
}
