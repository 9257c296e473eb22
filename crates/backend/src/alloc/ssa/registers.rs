//! The sets W and S: what each register holds, and which free one to take next.
//!
//! Sets of registers are bit masks, so finding a free one takes a few operations for every 64.

use cranelift_entity::packed_option::{PackedOption, ReservedValue};
use regscope_ir::targets::Machine;
use regscope_ir::{Class, Function, Reg, Var};

use super::deferred::DeferredId;
use super::ids::InstId;
use crate::analysis::ones;

/// Whether a resident is in S: whether its slot is up to date, so that evicting it needs no store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Saved {
    No,
    Yes,
    /// It counts as in S, by a store at an earlier point that is written only if something relies on it.
    Deferred(DeferredId),
}

/// A member of W.
#[derive(Clone, Copy, Debug)]
pub struct Resident {
    pub var: Var,
    pub reg: Reg,
    pub saved: Saved,
    /// Set while it holds the register tentatively, which ends when it is read. See [`super::deferred`].
    pub tentative: PackedOption<DeferredId>,
}

impl Resident {
    /// A new value, which is in W but not in S.
    #[inline]
    pub fn defined(var: Var, reg: Reg) -> Self {
        Resident { var, reg, saved: Saved::No, tentative: None.into() }
    }

    /// A value that comes from memory, and so is in both W and S.
    #[inline]
    pub fn reloaded(var: Var, reg: Reg) -> Self {
        Resident { var, reg, saved: Saved::Yes, tentative: None.into() }
    }
}

/// Sets of registers, with a bit in each for 64 of them. Only `taken` bears on correctness.
#[derive(Clone, Copy, Default)]
pub struct Masks {
    /// It holds a member of W.
    pub taken: u64,
    /// Using it costs no occupancy, since the function needs that many anyway or the hardware rounds up.
    pub cheap: u64,
    /// A later definition will prefer it, so other values should keep off.
    pub preferred: u64,
    /// A slow instruction may still be reading it, so writing it would need a wait.
    pub being_read: u64,
    /// Calls leave it alone.
    pub kept: u64,
    /// The function names it, so a value may have to make way there.
    pub named: u64,
}

pub struct Registers {
    masks: Vec<Masks>,
    /// For each class, the mask of its members.
    classes: Vec<Vec<u64>>,
    /// By register, as are the rest. An entry means something only while its register is taken.
    residents: Vec<Resident>,
    /// A cache of each resident's next use. An entry that the scan has passed is stale, and so is 0.
    pub next_uses: Vec<u32>,
    /// The later definition that prefers it, at which the preference ends.
    preferred_until: Vec<InstId>,
    /// The last read in the layout of any value that it has held. That may lie in a later arm, where
    /// the value will be in this register again.
    read_until: Vec<InstId>,
}

/// The index of a register's masks, and its bit in them.
#[inline]
fn bit(reg: Reg) -> (usize, u64) {
    (reg.index() / 64, 1 << (reg.index() % 64))
}

#[inline]
fn registers_in(word: usize, mask: u64) -> impl Iterator<Item = Reg> {
    ones(mask).map(move |bit| Reg((64 * word + bit) as u16))
}

fn mask_of(registers: &[Reg]) -> Vec<u64> {
    let mut mask = vec![0; registers.last().map_or(0, |last| last.index() / 64 + 1)];
    for &reg in registers {
        let (word, bit) = bit(reg);
        mask[word] |= bit;
    }
    mask
}

impl Registers {
    /// The first `cheap` registers of the main file are cheap, and so are all those of other files.
    pub fn new(machine: &Machine, cheap: usize, function: &Function) -> Self {
        let classes =
            || (0..machine.target.class_names().count() as u8).map(|class| machine.registers(Class(class)));
        let count = match machine.has_own_convention() {
            true => machine.target.register_count(),
            false => classes().filter_map(|class| class.last()).max().map_or(0, |last| last.index() + 1),
        };
        let mut masks = vec![Masks { cheap: !0, ..Masks::default() }; count.div_ceil(64)];
        for &reg in machine.registers(Class::MAIN).iter().skip(cheap) {
            let (word, bit) = bit(reg);
            masks[word].cheap &= !bit;
        }
        for reg in (0..count as u16)
            .map(Reg)
            .filter(|&reg| machine.has_own_convention() && !machine.is_clobbered_by_calls(reg))
        {
            masks[bit(reg).0].kept |= bit(reg).1;
        }
        for reg in
            function.vars.values().take_while(|_| machine.has_own_convention()).filter_map(|var| var.register)
        {
            masks[bit(reg).0].named |= bit(reg).1;
        }
        Registers {
            masks,
            classes: classes().map(mask_of).collect(),
            residents: vec![Resident::defined(Var::reserved_value(), Reg(0)); count],
            next_uses: vec![0; count],
            preferred_until: vec![InstId::FIRST; count],
            read_until: vec![InstId::FIRST; count],
        }
    }

    /// One more than the highest register that a value can be in.
    pub fn count(&self) -> usize {
        self.residents.len()
    }

    /// Whether a register is in the set that `select` makes of the masks.
    #[inline]
    pub fn is(&self, reg: Reg, select: impl Fn(&Masks) -> u64) -> bool {
        let (word, bit) = bit(reg);
        self.masks.get(word).is_some_and(|masks| select(masks) & bit != 0)
    }

    #[inline]
    pub fn is_free_in(&self, class: Class, reg: Reg) -> bool {
        let (word, bit) = bit(reg);
        let members = self.classes[class.index()].get(word);
        members.is_some_and(|members| members & !self.masks[word].taken & bit != 0)
    }

    #[inline]
    pub fn holder(&self, reg: Reg) -> Option<Var> {
        self.is(reg, |masks| masks.taken).then(|| self[reg].var)
    }

    /// W, in the order of the registers.
    pub fn residents(&self) -> impl Iterator<Item = Resident> {
        let masks = self.masks.iter().enumerate();
        masks.flat_map(|(word, masks)| registers_in(word, masks.taken)).map(|reg| self[reg])
    }

    #[inline]
    pub fn put(&mut self, resident: Resident) {
        let (word, bit) = bit(resident.reg);
        self.masks[word].taken |= bit;
        self[resident.reg] = resident;
        self.next_uses[resident.reg.index()] = 0;
    }

    #[inline]
    pub fn clear(&mut self, reg: Reg) {
        let (word, bit) = bit(reg);
        self.masks[word].taken &= !bit;
    }

    /// Shows each member of W to `keep`, and frees the registers of those that it rejects.
    #[inline]
    pub fn retain(&mut self, mut keep: impl FnMut(Resident) -> bool) {
        for word in 0..self.masks.len() {
            for reg in registers_in(word, self.masks[word].taken) {
                if !keep(self[reg]) {
                    self.clear(reg);
                }
            }
        }
    }

    /// The free registers of a class that are in the set that `select` makes, lowest first.
    #[inline]
    pub fn free(&self, class: Class, select: impl Fn(&Masks) -> u64) -> impl Iterator<Item = Reg> {
        let words = self.classes[class.index()].iter().zip(&self.masks).enumerate();
        words.flat_map(move |(word, (members, masks))| {
            registers_in(word, members & !masks.taken & select(masks))
        })
    }

    /// `free(..).next()`, written out because nearly every definition comes here.
    #[inline]
    pub fn first_free(&self, class: Class, select: impl Fn(&Masks) -> u64) -> Option<Reg> {
        for (word, (members, masks)) in self.classes[class.index()].iter().zip(&self.masks).enumerate() {
            let free = members & !masks.taken & select(masks);
            if free != 0 {
                return Some(Reg(64 * word as u16 + free.trailing_zeros() as u16));
            }
        }
        None
    }

    /// The lowest free register of the least harmful kind. Losing occupancy counts as worse than a
    /// wait, and a wait as worse than the move that taking a preferred register may cause.
    #[inline]
    pub fn pick(&self, class: Class) -> Option<Reg> {
        self.first_free(class, |masks| masks.cheap & !masks.being_read & !masks.preferred)
            .or_else(|| self.first_free(class, |masks| masks.cheap & !masks.being_read))
            .or_else(|| self.first_free(class, |masks| masks.cheap & !masks.preferred))
            .or_else(|| self.first_free(class, |masks| masks.cheap))
            .or_else(|| self.first_free(class, |_| !0))
    }

    /// A preferred register that a value can use and leave, by `last_read`, before it is wanted. The
    /// tightest fit leaves the others to values that live longer.
    #[inline]
    pub fn borrow_until(&self, last_read: InstId) -> Option<Reg> {
        self.free(Class::MAIN, |masks| masks.cheap & !masks.being_read & masks.preferred)
            .filter(|reg| self.preferred_until[reg.index()] >= last_read)
            .min_by_key(|reg| self.preferred_until[reg.index()])
    }

    /// A free register that will probably be free at instruction `at` too, whichever arm that is in.
    pub fn free_again_at(&self, at: InstId) -> Option<Reg> {
        self.free(Class::MAIN, |masks| masks.cheap & !masks.being_read & !masks.preferred)
            .find(|reg| self.read_until[reg.index()] <= at)
    }

    /// Notes that the value which a register is given now will be read up to `last_read`.
    #[inline]
    pub fn note_read_until(&mut self, reg: Reg, last_read: InstId) {
        let until = &mut self.read_until[reg.index()];
        *until = last_read.max(*until);
    }

    /// Keeps other values off a register, where they have a choice, from `now` to `until`. This
    /// replaces any earlier preference for it. One that is past, or never due, just cancels that.
    pub fn prefer(&mut self, reg: Reg, now: InstId, until: InstId) {
        let (word, bit) = bit(reg);
        self.preferred_until[reg.index()] = until;
        if now < until && until != InstId::NEVER {
            self.masks[word].preferred |= bit;
        } else {
            self.masks[word].preferred &= !bit;
        }
    }

    pub fn expire_preferences(&mut self, now: InstId) {
        for (word, masks) in self.masks.iter_mut().enumerate() {
            for reg in registers_in(word, masks.preferred) {
                if self.preferred_until[reg.index()] < now {
                    masks.preferred &= !bit(reg).1;
                }
            }
        }
    }

    pub fn start_late_read(&mut self, reg: Reg) {
        let (word, bit) = bit(reg);
        if let Some(masks) = self.masks.get_mut(word) {
            masks.being_read |= bit;
        }
    }

    pub fn finish_late_reads(&mut self) {
        for masks in &mut self.masks {
            masks.being_read = 0;
        }
    }
}

impl std::ops::Index<Reg> for Registers {
    type Output = Resident;

    #[inline]
    fn index(&self, reg: Reg) -> &Resident {
        &self.residents[reg.index()]
    }
}

impl std::ops::IndexMut<Reg> for Registers {
    #[inline]
    fn index_mut(&mut self, reg: Reg) -> &mut Resident {
        &mut self.residents[reg.index()]
    }
}
