//! What the `ilo` preset does otherwise, after the linear scan of Mesa's ilo driver (2013).
//!
//! With `expiry=lazy`, ended intervals keep their registers until a request fails. With `pick=stack`,
//! the register that was freed last is taken first, and ties are broken as ilo breaks them. These rules
//! only choose among registers that the matrix finds free, so they cannot make wrong code.

use std::cmp::Reverse;

use regscope_ir::Reg;
use regscope_ir::decision::NodeId;
use regscope_ir::order::Order;
use regscope_ir::settings::{Expiry, Pick};
use smallvec::SmallVec;

use super::Scan;
use crate::alloc::round::Round;

/// The registers as ilo sees them: in use until their intervals have been expired.
pub struct Ilo {
    is_lazy: bool,
    has_stack: bool,
    /// How many active intervals each register has. There can be several, because a tuple takes all its
    /// registers when its first member starts.
    holders: Vec<u32>,
    /// The registers that have none. The top is the end.
    stack: Vec<Reg>,
}

impl Ilo {
    pub fn new(round: &Round) -> Ilo {
        let (registers, has_stack) = (round.register_limit(), round.options.pick == Pick::Stack);
        let mut stack = Vec::new();
        if has_stack {
            stack.extend((0..registers as u16).rev().map(Reg).filter(|&reg| round.machine.in_budget(reg)));
        }
        Ilo { is_lazy: round.options.expiry == Expiry::Lazy, has_stack, holders: vec![0; registers], stack }
    }

    pub fn is_on(&self) -> bool {
        self.is_lazy || self.has_stack
    }

    /// All nodes, in the order that decides between intervals that start together.
    pub fn nodes(&self, round: &Round) -> Vec<NodeId> {
        if self.has_stack { round.by_number() } else { round.nodes.keys().collect() }
    }

    /// Whether an active interval is spilled rather than a new one that ends with it.
    pub fn evicts_on_tie(&self) -> bool {
        self.has_stack
    }

    pub fn take(&mut self, reg: Reg) {
        self.holders[reg.index()] += 1;
        if let Some(at) = self.stack.iter().rposition(|&free| free == reg) {
            self.stack.remove(at);
        }
    }

    pub fn release(&mut self, reg: Reg) {
        self.holders[reg.index()] -= 1;
        if self.has_stack && self.holders[reg.index()] == 0 {
            self.stack.push(reg);
        }
    }

    /// They go on the stack in rising order.
    pub fn release_tuple(&mut self, mut registers: SmallVec<[Reg; 4]>) {
        registers.order();
        for reg in registers {
            self.release(reg);
        }
    }

    fn is_released(&self, base: Reg, width: usize) -> bool {
        self.holders[base.index()..][..width].iter().all(|&holders| holders == 0)
    }

    /// From the top down, each register that is followed on the stack by the next `width - 1` registers.
    fn bases_on_stack(&self, width: usize) -> impl Iterator<Item = Reg> {
        let is_in_a_row = |entries: &&[Reg]| entries.windows(2).all(|pair| pair[1].plus(1) == pair[0]);
        self.stack.windows(width).rev().filter(is_in_a_row).map(move |entries| entries[width - 1])
    }
}

impl Scan<'_> {
    /// Stands in for the paper's expiry and its choice of a free register.
    pub(super) fn free_register_as_ilo(&mut self, node: NodeId) -> Option<Reg> {
        if self.ilo.is_lazy
            && let Some(base) = self.request(node, true)
        {
            return Some(base);
        }
        self.expire_old_intervals(node);
        self.request(node, false)
    }

    /// Before expiry, a register that an ended interval still holds is not free.
    fn request(&mut self, node: NodeId, is_before_expiry: bool) -> Option<Reg> {
        let width = self.round.nodes[node].width();
        let suits = |ilo: &Ilo, base: Reg| !is_before_expiry || ilo.is_released(base, width);
        if let Some(base) = self.hinted_register(node, |base| suits(&self.ilo, base)) {
            return Some(base);
        }
        if self.ilo.stack.len() >= width {
            let is_usable = |&base: &Reg| self.matrix.can_take(node, base) && suits(&self.ilo, base);
            if let Some(base) = self.ilo.bases_on_stack(width).find(is_usable) {
                return Some(base);
            }
            // When the stack has no registers in a row, ilo sorts it, which puts the lowest on top.
            self.ilo.stack.order_by(|&reg| Reverse(reg));
        }
        self.next_register(node, |base| suits(&self.ilo, base))
    }
}
