//! Finds registers for all of one instruction's groups at once, as if every other value were in memory.
//!
//! That is a packing problem, since groups have widths, alignments and classes. It is small, and is solved
//! by backtracking. The least budget rests on it, and so does every allocator's last resort.

use std::cmp::Reverse;
use std::ops::Range;

use fixedbitset::FixedBitSet;
use regscope_ir::order::Order;
use regscope_ir::targets::Machine;
use regscope_ir::{Class, Op, Reg};
use smallvec::{SmallVec, smallvec};

use super::{Constraints, RegGroup};

/// A search that backs up this often counts as failed, since it could take exponential time. The number
/// is a round one. The least budget is then higher than it need be.
const MOST_TRIES: usize = 2000;

/// An instruction has two phases. A source and a result may share a register, each in its own.
const READ: usize = 0;
const WRITE: usize = 1;

impl Constraints<'_> {
    /// A base for each group of instruction `at`, beside the precoloured registers that are live there.
    /// `Err` holds the file that has too few registers.
    pub fn place(
        &self,
        at: usize,
        groups: &[RegGroup],
        machine: &Machine,
    ) -> Result<SmallVec<[Reg; 4]>, usize> {
        let inst = &self.function.body[at];
        let mut search = Search {
            machine,
            groups,
            bases: smallvec![Reg(0); groups.len()],
            busy: [READ, WRITE].map(|_| FixedBitSet::with_capacity(machine.target.register_count())),
            is_early_clobber: inst.op != Op::Mov && self.interference.is_early_clobber(inst),
            tries: 0,
        };
        if let Some(named) = self.named_at(at) {
            for phase in [READ, WRITE] {
                search.busy[phase].extend(named[phase].iter().map(|reg| reg.index()));
            }
        }
        for file in 0..machine.budgets.len() {
            let mut order: SmallVec<[usize; 4]> =
                (0..groups.len()).filter(|&index| machine.file_of(groups[index].class) == file).collect();
            // The hardest to fit go first: the widest, and then those of the smallest class.
            order.order_by(|&index| {
                (Reverse(groups[index].width), machine.registers(groups[index].class).len())
            });
            if !(search.has_room(file, &order) && search.place_all(&order)) {
                return Err(file);
            }
        }
        Ok(search.bases)
    }
}

struct Search<'a> {
    machine: &'a Machine,
    groups: &'a [RegGroup],
    bases: SmallVec<[Reg; 4]>,
    /// The registers that are taken in each phase.
    busy: [FixedBitSet; 2],
    is_early_clobber: bool,
    tries: usize,
}

impl Search<'_> {
    /// The phases in which a group takes its registers.
    fn phases(&self, group: &RegGroup) -> Range<usize> {
        let first = if group.reads || self.is_early_clobber { READ } else { WRITE };
        let last = if group.writes || self.is_early_clobber { WRITE } else { READ };
        first..last + 1
    }

    /// Whether there are enough registers at all, which spares a hopeless search.
    fn has_room(&self, file: usize, order: &[usize]) -> bool {
        [READ, WRITE].into_iter().all(|phase| {
            let groups = order.iter().map(|&index| &self.groups[index]);
            let needed: usize =
                groups.filter(|group| self.phases(group).contains(&phase)).map(|group| group.width).sum();
            let registers = self.machine.registers(Class(file as u8)).iter();
            registers.filter(|reg| !self.busy[phase].contains(reg.index())).take(needed).count() == needed
        })
    }

    /// Tries each base for the first group, and recurses for the rest.
    fn place_all(&mut self, order: &[usize]) -> bool {
        let Some((&index, rest)) = order.split_first() else { return true };
        let (machine, group) = (self.machine, &self.groups[index]);
        for base in machine.bases(group.class, group.width) {
            let registers = base.index()..base.index() + group.width;
            if group.fixed.is_some_and(|fixed| fixed != base)
                || self.phases(group).any(|phase| self.busy[phase].contains_any_in_range(registers.clone()))
            {
                continue;
            }
            self.bases[index] = base;
            for phase in self.phases(group) {
                self.busy[phase].insert_range(registers.clone());
            }
            if self.place_all(rest) {
                return true;
            }
            for phase in self.phases(group) {
                self.busy[phase].remove_range(registers.clone());
            }
            self.tries += 1;
            if self.tries > MOST_TRIES {
                break;
            }
        }
        false
    }
}
