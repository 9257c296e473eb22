//! Sorting, for every crate that is compiled to wasm.
//!
//! The standard sorts are compiled again for each element type and each key, at kilobytes apiece, and
//! so is the one that collects a `BTreeSet`. These share two copies. All of them are stable.

#![expect(clippy::disallowed_methods, reason = "the shared copies are here")]

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use smallvec::SmallVec;

pub trait Order<T> {
    fn order(&mut self)
    where
        T: Ord;

    fn order_by<K: Ord>(&mut self, key: impl FnMut(&T) -> K);

    /// The quick one for long lists.
    fn order_by_number(&mut self, key: impl Fn(&T) -> u32)
    where
        T: Copy;
}

impl<T> Order<T> for [T] {
    fn order(&mut self)
    where
        T: Ord,
    {
        order_with(self, T::cmp);
    }

    fn order_by<K: Ord>(&mut self, mut key: impl FnMut(&T) -> K) {
        order_with(self, |a, b| key(a).cmp(&key(b)));
    }

    fn order_by_number(&mut self, key: impl Fn(&T) -> u32)
    where
        T: Copy,
    {
        if self.is_sorted_by_key(&key) {
            return;
        }
        let mut keys: Vec<[u32; 2]> =
            self.iter().enumerate().map(|(at, item)| [key(item), at as u32]).collect();
        sort_keys(&mut keys);
        let unsorted = self.to_vec();
        for (item, [_, at]) in self.iter_mut().zip(keys) {
            *item = unsorted[at as usize];
        }
    }
}

#[inline(never)]
fn sort_keys(keys: &mut [[u32; 2]]) {
    keys.sort_by_key(|&[key, _]| key);
}

fn order_with<T>(items: &mut [T], mut compare: impl FnMut(&T, &T) -> Ordering) {
    if items.len() > 1 {
        let swaps = swaps_to_sort(items.len(), &mut |a, b| compare(&items[a], &items[b]));
        swaps.iter().enumerate().for_each(|(at, &other)| items.swap(at, other as usize));
    }
}

/// For each position in turn, the one to exchange it with.
#[inline(never)]
fn swaps_to_sort(len: usize, compare: &mut dyn FnMut(usize, usize) -> Ordering) -> SmallVec<[u32; 16]> {
    let mut sources: SmallVec<[u32; 16]> = (0..len as u32).collect();
    sources.sort_by(|&a, &b| compare(a as usize, b as usize));
    for at in 0..len {
        // What stood at an earlier position has been swapped away by now.
        while (sources[at] as usize) < at {
            sources[at] = sources[sources[at] as usize];
        }
    }
    sources
}

/// Distinct items in rising order, collected once and then only read or thinned.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SortedSet<T>(Vec<T>);

impl<T: Ord> SortedSet<T> {
    pub fn contains(&self, item: &T) -> bool {
        self.0.binary_search(item).is_ok()
    }

    pub fn retain(&mut self, keep: impl FnMut(&T) -> bool) {
        self.0.retain(keep);
    }

    pub fn into_vec(self) -> Vec<T> {
        self.0
    }
}

impl<T: Ord> FromIterator<T> for SortedSet<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut items = Vec::from_iter(items);
        items.order();
        items.dedup();
        SortedSet(items)
    }
}

impl<T> std::ops::Deref for SortedSet<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

/// What a dataflow has yet to visit. The least comes out first, and once however often it went in.
pub struct Worklist<T>(BinaryHeap<Reverse<T>>);

impl<T: Ord> Default for Worklist<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Ord> Worklist<T> {
    pub fn new() -> Self {
        Worklist(BinaryHeap::new())
    }

    pub fn extend(&mut self, items: impl IntoIterator<Item = T>) {
        items.into_iter().for_each(|item| self.0.push(Reverse(item)));
    }

    pub fn pop(&mut self) -> Option<T> {
        let least = self.0.pop()?;
        while self.0.peek() == Some(&least) {
            self.0.pop();
        }
        Some(least.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_order_is_that_of_the_standard_stable_sort() {
        let mut random = fastrand::Rng::with_seed(1);
        for len in (0..70).chain([1000]) {
            let items: Vec<(u32, usize)> = (0..len).map(|at| (random.u32(..9), len - at)).collect();
            let [mut expected, mut by_key, mut by_number] = [(); 3].map(|_| items.clone());
            expected.sort_by_key(|item| item.0);
            by_key.order_by(|item| item.0);
            by_number.order_by_number(|item| item.0);
            assert_eq!([&by_key, &by_number], [&expected; 2]);
            expected.sort();
            by_key.order();
            assert_eq!(by_key, expected);
        }
    }

    #[test]
    fn sets_and_worklists_hold_each_item_once() {
        assert_eq!(*SortedSet::from_iter([3, 1, 3, 2]), [1, 2, 3]);
        let mut stale = Worklist::new();
        stale.extend([3, 1, 3, 1]);
        assert_eq!([stale.pop(), stale.pop(), stale.pop()], [Some(1), Some(3), None]);
    }
}
