//! Packs vertical extents side by side: intervals, loop brackets and wait arrows.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use regscope_ir::order::Order;

/// The lowest lane for each `[from, to]` such that extents which meet get different lanes.
/// Of two that start together the shorter gets the lower lane.
pub fn pack(extents: &[[usize; 2]]) -> Vec<usize> {
    let mut order: Vec<_> = (0..extents.len()).collect();
    for end in [1, 0] {
        order.order_by_number(|&index| extents[index][end] as u32);
    }
    let mut lanes = vec![0; extents.len()];
    let mut taken = BinaryHeap::new();
    let mut free = BinaryHeap::new();
    for index in order {
        let [from, to] = extents[index];
        while let Some(&Reverse((end, lane))) = taken.peek()
            && end < from
        {
            taken.pop();
            free.push(Reverse(lane));
        }
        lanes[index] = free.pop().map_or(taken.len(), |Reverse(lane)| lane);
        taken.push(Reverse((to, lanes[index])));
    }
    lanes
}

pub fn lane_count(lanes: &[usize]) -> usize {
    lanes.iter().max().map_or(0, |last| last + 1)
}

#[cfg(test)]
mod tests {
    use super::pack;

    #[test]
    fn reuses_the_lowest_free_lane() {
        assert_eq!(pack(&[[0, 2], [1, 9], [2, 3], [4, 5], [5, 6]]), [0, 1, 2, 0, 2]);
    }
}
