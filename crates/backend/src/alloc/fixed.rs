//! Fixed intervals: when a register is not to be had, because the code names it or a call clobbers it.

use regscope_ir::Reg;
use regscope_ir::order::Order;

use super::node::Bases;
use super::round::Round;
use crate::analysis::Range;

/// Both lists go by register, and reach only as far as they have to. In most code they are empty.
pub struct Fixed<'a> {
    /// The ranges in which it is live as a precoloured register, in rising order.
    named: Vec<Vec<Range>>,
    is_clobbered: Vec<bool>,
    calls: &'a [Range],
}

impl<'a> Fixed<'a> {
    /// The nodes that have `bases` count as precoloured.
    pub fn new(round: &'a Round, bases: &Bases) -> Self {
        let mut named: Vec<Vec<Range>> = Vec::new();
        for (var, binding) in round.bindings.iter() {
            if let Some(reg) = binding.and_then(|binding| binding.register(bases)) {
                named.resize_with(named.len().max(reg.index() + 1), Vec::new);
                named[reg.index()].extend_from_slice(round.intervals.ranges(var));
            }
        }
        // A register may have the ranges of several variables. Sort them, and join those that touch.
        for ranges in named.iter_mut().filter(|ranges| ranges.len() > 1) {
            ranges.order_by_number(|range: &Range| range.start);
            ranges.dedup_by(|next, last| {
                let touches = next.start <= last.end;
                if touches {
                    *last = last.hull(*next);
                }
                touches
            });
        }
        let count = if round.calls.is_empty() { 0 } else { round.register_limit() as u16 };
        let is_clobbered = (0..count).map(|reg| round.machine.is_clobbered_by_calls(Reg(reg))).collect();
        Fixed { named, is_clobbered, calls: &round.calls }
    }

    /// A quick test that spares most registers the search.
    pub fn may_need(&self, reg: Reg) -> bool {
        reg.index() < self.named.len().max(self.is_clobbered.len())
    }

    /// The first position of `ranges` that lies in a fixed interval of the register.
    // Out of line, so that the loops over registers, which seldom get here, stay small.
    #[inline(never)]
    pub fn first_conflict(&self, reg: Reg, ranges: &[Range]) -> Option<u32> {
        let calls = if self.is_clobbered.get(reg.index()) == Some(&true) { self.calls } else { &[] };
        let named = self.named.get(reg.index()).and_then(|named| Range::first_overlap(ranges, named));
        Range::first_overlap(ranges, calls).into_iter().chain(named).min()
    }

    pub fn is_free(&self, reg: Reg, range: Range) -> bool {
        !self.may_need(reg) || self.first_conflict(reg, &[range]).is_none()
    }
}
