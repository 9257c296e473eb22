//! Finds for each instruction from before allocation the one that stands for it after.
//!
//! An allocator keeps the blocks, and the order of all that is not a move. The result need not be trusted: only
//! instructions that are alike are paired, and whatever else is not a move is reported.

use regscope_ir::pairing::Place;

use super::folds::{Likeness, likeness};
use super::lower::Item;
use super::roles::Roles;

/// After two instructions that differ, this many of each side are searched for two that are alike.
const REACH: usize = 8;
/// A function with more such places is not the other's allocation.
pub const MOST_DIFFERENCES: usize = 100;

pub struct Aligner<'a, 'b> {
    pub roles: Roles<'a, 'b>,
    /// The constants with lower numbers are those that the code before allocation makes.
    pub own_constants: u32,
    pub differences: usize,
}

impl Aligner<'_, '_> {
    /// The indices of the pairs in one block.
    pub fn pairs(&mut self, before: &[Item], after: &[Item]) -> Vec<([usize; 2], Likeness)> {
        let fixed: Vec<usize> = (0..before.len()).filter(|&at| before[at].as_move.is_none()).collect();
        let (mut pairs, mut own, mut theirs) = (Vec::new(), 0, 0);
        while own < fixed.len() && self.differences <= MOST_DIFFERENCES {
            let skips = (0..REACH).flat_map(|sum| (0..=sum).map(move |passed| (sum - passed, passed)));
            let found = skips.filter(|skip| own + skip.0 < fixed.len()).find_map(|(dropped, passed)| {
                Some((dropped, passed, self.find(&before[fixed[own + dropped]], &after[theirs..], passed)?))
            });
            let Some((dropped, passed, (distance, likeness))) = found else {
                (own, self.differences) = (own + 1, self.differences + 1);
                continue;
            };
            pairs.push(([fixed[own + dropped], theirs + distance], likeness));
            (own, theirs) = (own + dropped + 1, theirs + distance + 1);
            self.differences += passed;
        }
        pairs
    }

    /// Looks between the instructions that are not moves, once it has `passed` so many of them.
    fn find(&mut self, wanted: &Item, after: &[Item], mut passed: usize) -> Option<(usize, Likeness)> {
        for (at, item) in after.iter().enumerate() {
            let source = item.as_move.as_ref().and_then(|own| own.from.first());
            let is_remade = source
                .is_some_and(|own| matches!(own.place, Place::Constant(own) if own < self.own_constants));
            if passed == 0
                && !is_remade
                && let Some(likeness) = likeness(wanted, item, &mut self.roles)
            {
                return Some((at, likeness));
            } else if item.as_move.is_none() && !is_kill(item) {
                passed = passed.checked_sub(1)?;
            }
        }
        None
    }
}

/// Whether it only tells later passes what is live.
pub fn is_kill(item: &Item) -> bool {
    item.inst.opcode == "KILL"
}
