//! Orders copies that are meant to happen at once, with swaps in place of a scratch register.
//!
//! A copy can be made once no other still has to read its destination. Making it may free its source
//! in turn, so chains are followed to their ends. What is left then are cycles, and a cycle of n copies
//! takes n - 1 swaps. So `(a, b, c) = (b, a, a)` becomes `c = a`, and a swap of a and b.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Each holds the index of the copy whose destination is right afterwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Copy(usize),
    /// Exchange that copy's destination and source.
    Swap(usize),
}

/// `copies` holds pairs of destination and source, and no destination twice.
pub fn sequence<T: Copy + Eq + Hash>(copies: &[(T, T)]) -> Vec<Step> {
    let needed = || (0..copies.len()).filter(|&index| copies[index].0 != copies[index].1);
    // For each place, the copy that has yet to write it, and how many have yet to read it.
    let mut writer: FxHashMap<T, usize> = needed().map(|index| (copies[index].0, index)).collect();
    let mut readers: FxHashMap<T, usize> = FxHashMap::default();
    for index in needed() {
        *readers.entry(copies[index].1).or_default() += 1;
    }

    let mut steps = Vec::new();
    for first in needed() {
        let mut place = copies[first].0;
        while readers.get(&place).is_none_or(|&count| count == 0)
            && let Some(index) = writer.remove(&place)
        {
            steps.push(Step::Copy(index));
            place = copies[index].1;
            readers.entry(place).and_modify(|count| *count -= 1);
        }
    }
    // Only cycles are left. The last copy of each is done by the swaps before it.
    for first in needed() {
        let mut place = copies[first].0;
        while let Some(index) = writer.remove(&place) {
            place = copies[index].1;
            if writer.contains_key(&place) {
                steps.push(Step::Swap(index));
            }
        }
    }
    steps
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_mapping_of_five_places_is_carried_out() {
        for code in 0..5usize.pow(5) {
            let copies: Vec<(usize, usize)> =
                (0..5).map(|to| (to, code / 5usize.pow(to as u32) % 5)).collect();
            let mut places = [0, 1, 2, 3, 4];
            for step in sequence(&copies) {
                match step {
                    Step::Copy(index) => places[copies[index].0] = places[copies[index].1],
                    Step::Swap(index) => places.swap(copies[index].0, copies[index].1),
                }
            }
            assert!(copies.iter().all(|&(to, from)| places[to] == from), "{copies:?}");
        }
    }
}
