//! The paper's two ways to find the current interval a register: one that is free, or one that is taken.

use std::cmp::Reverse;

use regscope_ir::Reg;

use super::unhandled::Interval;
use super::{Assigned, NEVER, Scan};
use crate::analysis::Range;

impl Scan<'_> {
    /// Returns false if no register is free where the interval starts. Otherwise it is assigned or spilled.
    pub(super) fn try_allocate_free_register(&mut self, current: Interval) -> bool {
        let Some((reg, free_until)) = self.longest_free_register(current) else { return false };
        if free_until == NEVER || self.lives.next_use(current.node, current.from) < free_until {
            self.assign(current, reg, free_until);
        } else {
            // A register that is lost again before the first use would only cost a move.
            self.spill_from(current, current.from, current.from);
        }
        true
    }

    /// The register, and up to where it is free. That is `NEVER` if it lasts for the whole interval.
    fn longest_free_register(&mut self, current: Interval) -> Option<(Reg, u32)> {
        let mut free_until_pos = std::mem::take(&mut self.per_register);
        free_until_pos.fill(NEVER);
        for other in &self.active {
            free_until_pos[other.reg.index()] = 0;
        }
        for other in &self.inactive {
            let free_until = &mut free_until_pos[other.reg.index()];
            // No intersection comes before the hole's end, so this test spares most searches.
            if other.changes_at < *free_until
                && let Some(position) = self.next_intersection(current, other)
            {
                *free_until = position.min(*free_until);
            }
        }

        // The first wins among equals, so hints go first: the register that an earlier part of this
        // value had, and then those of its copies.
        let node = &self.round.nodes[current.node];
        let own_last = if self.round.options.hints { self.last_registers[current.node] } else { None };
        let hints = own_last.into_iter().chain(self.hints.of(current.node, &self.last_registers));
        let hints = hints.filter(|&reg| self.round.admits(node, reg));
        let (mut best, mut longest) = (None, current.from);
        for reg in hints.chain(self.registers(current).iter().copied()) {
            // Fixed intervals take a search, so they are asked only about a register that could win.
            if free_until_pos[reg.index()] <= longest {
                continue;
            }
            let free_until = free_until_pos[reg.index()].min(self.block_pos(current, reg));
            if free_until > longest {
                (best, longest) = (Some(reg), free_until);
            }
            if longest == NEVER {
                break;
            }
        }
        self.per_register = free_until_pos;
        Some((best?, longest))
    }

    /// Spills whatever is used furthest ahead: the holders of a register, or the current interval.
    pub(super) fn allocate_blocked_register(&mut self, current: Interval) {
        let position = current.from;
        let mut next_use_pos = std::mem::take(&mut self.per_register);
        next_use_pos.fill(NEVER);
        let intersecting =
            self.inactive.iter().filter(|other| self.next_intersection(current, other).is_some());
        for other in self.active.iter().chain(intersecting) {
            let next_use = &mut next_use_pos[other.reg.index()];
            *next_use = self.lives.next_use(other.interval.node, position).min(*next_use);
        }
        // A fixed interval counts as a use. Ties go to what is blocked last, and then to the lowest.
        let rank = |&reg: &Reg| {
            let block_pos = self.block_pos(current, reg);
            (next_use_pos[reg.index()].min(block_pos), block_pos, Reverse(reg))
        };
        let best = self.registers(current).iter().map(rank).max();
        self.per_register = next_use_pos;

        let first_use = self.lives.next_use(current.node, position);
        if let Some((next_use, block_pos, Reverse(reg))) = best
            && next_use > first_use
        {
            self.evict(reg, current);
            self.assign(current, reg, block_pos);
        } else if first_use > position {
            self.spill_from(current, position, position);
        } else {
            // It is needed right here, and so is everything that has a register.
            self.stuck.push((current.node, position));
        }
    }

    /// Where `current` would have to leave a register for a fixed interval.
    pub(super) fn block_pos(&self, current: Interval, reg: Reg) -> u32 {
        if !self.fixed.may_need(reg) {
            return NEVER;
        }
        let (first, rest) = self.lives.ranges_from(current.node, current.from);
        let conflict =
            self.fixed.first_conflict(reg, &[first]).or_else(|| self.fixed.first_conflict(reg, rest));
        conflict.map_or(NEVER, |position| self.lives.leave_by(current.node, position))
    }

    /// Where `current` would have to leave the register of an inactive interval, for that to have it back.
    pub(super) fn next_intersection(&self, current: Interval, inactive: &Assigned) -> Option<u32> {
        let ranges = |interval: Interval| self.lives.ranges_ending_after(interval.node, inactive.changes_at);
        let position = Range::first_overlap(ranges(current), ranges(inactive.interval))?;
        if position < inactive.interval.to { Some(self.lives.leave_by(current.node, position)) } else { None }
    }

    pub(super) fn registers(&self, current: Interval) -> &[Reg] {
        self.round.machine.registers(self.round.nodes[current.node].class)
    }
}
