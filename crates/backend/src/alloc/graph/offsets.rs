//! The label of an edge: at which distances from each other two nodes would collide.

use regscope_ir::Reg;

use crate::analysis::ones;

/// A set of distances from one node's first register to another's, as bits.
///
/// Two single registers that interfere have {0}: they may not start at the same register. A pair
/// (a, b) and a single c have {0, 1} if c interferes with both members, and {1} if only with b. In that
/// case c may share the register of a, which an edge without a label would forbid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ConflictOffsets(u32);

impl ConflictOffsets {
    pub const NONE: Self = Self(0);
    /// The textbook's edge.
    pub const SAME_REGISTER: Self = Self::at(0);
    /// The bit of distance 0. Tuples are at most 16 wide, so distances lie in -15..=15.
    const CENTRE: i32 = 15;

    pub const fn at(distance: i32) -> Self {
        Self(1 << (distance + Self::CENTRE))
    }

    pub fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn covers(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// As the other node sees it: each distance is negated.
    pub fn reversed(self) -> Self {
        // Single registers are the usual case, and reversing bits is slow.
        if self == Self::SAME_REGISTER { self } else { Self(self.0.reverse_bits() >> 1) }
    }

    /// As a node sees it that starts `offset` registers earlier.
    pub fn shifted(self, offset: u8) -> Self {
        Self(self.0 << offset)
    }

    /// The colours that a node loses when the other one starts at `other`.
    pub fn blocked_by(self, other: Reg) -> impl Iterator<Item = usize> {
        let distances = ones(self.0.into()).map(|bit| bit as isize - Self::CENTRE as isize);
        distances.filter_map(move |distance| other.index().checked_add_signed(-distance))
    }

    /// The most colours that the other node can take away, wherever it is put.
    ///
    /// Each distance blocks one first register. But a node that is aligned to n can only start at
    /// every nth, so of the distances only those with one remainder modulo n block a colour that it had.
    /// Where the other node is put decides the remainder, so this takes the worst that it can cause.
    pub fn worst_case(self, own_alignment: u8, other_alignment: u8) -> u32 {
        if own_alignment == 1 {
            return self.0.count_ones();
        }
        let n = u32::from(own_alignment);
        // A mask of every nth bit, made by doubling.
        let (mut every_nth, mut width) = (1_u64, n);
        while width < u64::BITS {
            (every_nth, width) = (every_nth | every_nth << width, 2 * width);
        }
        let blocked = |remainder: u32| {
            (u64::from(self.0) & every_nth << ((remainder + Self::CENTRE as u32) % n)).count_ones()
        };
        (0..n).step_by(own_alignment.min(other_alignment).into()).map(blocked).max().unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pair_loses_two_colours_to_a_single_register_or_one_if_it_is_aligned() {
        let pair_to_single = ConflictOffsets::at(0).or(ConflictOffsets::at(1));
        assert_eq!(Vec::from_iter(pair_to_single.blocked_by(Reg(5))), [5, 4]);
        assert_eq!(Vec::from_iter(pair_to_single.reversed().blocked_by(Reg(4))), [5, 4]);
        assert_eq!([pair_to_single.worst_case(1, 1), pair_to_single.worst_case(2, 1)], [2, 1]);
    }
}
