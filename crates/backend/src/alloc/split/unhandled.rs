//! The intervals that the scan has yet to reach.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use regscope_ir::decision::NodeId;
use regscope_ir::order::Order;

/// The part of a variable's life from one position up to another. They order by their starts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Interval {
    pub from: u32,
    pub node: NodeId,
    /// `NEVER` for the last part.
    pub to: u32,
}

/// A priority queue. Most intervals are known at the outset and come nearly sorted, so only those
/// that are split off go through a heap.
pub struct Unhandled {
    /// The next is at the end.
    whole: Vec<Interval>,
    split_off: BinaryHeap<Reverse<Interval>>,
}

impl Unhandled {
    /// `whole` is in the order of its nodes.
    pub fn new(mut whole: Vec<Interval>) -> Self {
        whole.order_by_number(|interval| interval.from);
        whole.reverse();
        Unhandled { whole, split_off: BinaryHeap::new() }
    }

    pub fn push(&mut self, interval: Interval) {
        self.split_off.push(Reverse(interval));
    }

    pub fn pop(&mut self) -> Option<Interval> {
        let rival = self.split_off.peek();
        let whole = self.whole.pop_if(|next| rival.is_none_or(|rival| *next < rival.0));
        whole.or_else(|| Some(self.split_off.pop()?.0))
    }
}
