//! What each register holds, and which free one to take next.

use regscope_ir::targets::Machine;
use regscope_ir::{Class, Reg};

use super::code::NONE;
use crate::analysis::ones;

/// Whether a resident value's slot is up to date.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Saved {
    No,
    Yes,
    /// It will be, by a store where this ticket was issued, if it is ever called in.
    Promised(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Resident {
    pub var: u32,
    pub reg: Reg,
    pub saved: Saved,
    /// The ticket on which it got its register, until it is first read.
    pub on_trial: u32,
}

/// One bit for each of 64 registers.
#[derive(Clone, Copy, Default)]
pub struct Word {
    pub taken: u64,
    /// Within what the function needs anyway, or what costs no wave.
    pub cheap: u64,
    /// Some variable will want it back, or a tuple's other members will.
    pub reserved: u64,
    /// A slow instruction may still be reading it, so writing it would need a wait.
    pub being_read: u64,
}

pub struct Registers {
    pub residents: Vec<Resident>,
    /// Each resident's next use, or 0 where that has not been worked out.
    pub next_uses: Vec<u32>,
    pub words: Vec<Word>,
    reserved_until: Vec<u32>,
    /// The last read in the layout of any value that each register has had, perhaps in a later arm.
    pub read_until: Vec<u32>,
    classes: Vec<Vec<u64>>,
}

pub fn bit(reg: Reg) -> (usize, u64) {
    (reg.index() / 64, 1 << (reg.index() % 64))
}

impl Registers {
    /// The first `cheap` registers of the main file, and all of the others, are used first.
    pub fn new(machine: &Machine, cheap: usize) -> Self {
        let classes =
            || (0..machine.target.class_names().count() as u8).map(|class| machine.registers(Class(class)));
        let count = classes().filter_map(|class| class.last()).max().map_or(0, |last| last.index() + 1);
        let mask = |registers: &[Reg]| {
            let mut words = vec![0; registers.last().map_or(0, |last| last.index() / 64 + 1)];
            registers.iter().map(|&reg| bit(reg)).for_each(|(word, bit)| words[word] |= bit);
            words
        };
        let mut words = vec![Word { cheap: !0, ..Word::default() }; count.div_ceil(64)];
        machine
            .registers(Class::MAIN)
            .iter()
            .skip(cheap)
            .map(|&reg| bit(reg))
            .for_each(|(word, bit)| words[word].cheap &= !bit);
        Registers {
            residents: (0..count as u16)
                .map(|reg| Resident { var: NONE, reg: Reg(reg), saved: Saved::No, on_trial: NONE })
                .collect(),
            next_uses: vec![0; count],
            words,
            reserved_until: vec![0; count],
            read_until: vec![0; count],
            classes: classes().map(mask).collect(),
        }
    }

    #[inline]
    pub fn holder(&self, reg: Reg) -> Option<u32> {
        let (word, bit) = bit(reg);
        (self.words[word].taken & bit != 0).then(|| self.residents[reg.index()].var)
    }

    #[inline]
    pub fn is_free_in(&self, class: Class, reg: Reg) -> bool {
        let (word, bit) = bit(reg);
        self.classes[class.index()]
            .get(word)
            .is_some_and(|members| members & !self.words[word].taken & bit != 0)
    }

    #[inline]
    pub fn put(&mut self, resident: Resident) {
        let (word, bit) = bit(resident.reg);
        self.words[word].taken |= bit;
        (self.residents[resident.reg.index()], self.next_uses[resident.reg.index()]) = (resident, 0);
    }

    #[inline]
    pub fn clear(&mut self, reg: Reg) {
        let (word, bit) = bit(reg);
        self.words[word].taken &= !bit;
    }

    /// The registers of a class for which `choose` leaves the bit set.
    #[inline]
    pub fn matching<'a>(
        &'a self,
        class: Class,
        choose: impl Fn(&Word) -> u64 + 'a,
    ) -> impl Iterator<Item = Reg> + 'a {
        let words = self.classes[class.index()].iter().zip(&self.words).enumerate();
        words.flat_map(move |(index, (members, word))| {
            ones(members & choose(word)).map(move |bit| Reg((64 * index + bit) as u16))
        })
    }

    pub fn all_residents(&self) -> impl Iterator<Item = Resident> + '_ {
        self.words
            .iter()
            .enumerate()
            .flat_map(move |(index, word)| ones(word.taken).map(move |bit| self.residents[64 * index + bit]))
    }

    /// The lowest free register of the best kind that there is.
    #[inline]
    pub fn pick(&self, class: Class) -> Option<Reg> {
        let first = |choose: fn(&Word) -> u64| {
            let mut words = self.classes[class.index()]
                .iter()
                .zip(&self.words)
                .map(|(members, word)| members & !word.taken & choose(word))
                .enumerate();
            words
                .find(|word| word.1 != 0)
                .map(|(index, free)| Reg(64 * index as u16 + free.trailing_zeros() as u16))
        };
        first(|word| word.cheap & !word.reserved & !word.being_read)
            .or_else(|| first(|word| word.cheap & !word.being_read))
            .or_else(|| first(|word| word.cheap & !word.reserved))
            .or_else(|| first(|word| word.cheap))
            .or_else(|| first(|_| !0))
    }

    /// The reserved register that is wanted soonest after `last_read`. A value that ends by then may
    /// borrow it, which leaves the others for values that live longer.
    #[inline]
    pub fn borrow(&self, last_read: u32) -> Option<Reg> {
        let idle =
            self.matching(Class::MAIN, |word| word.reserved & word.cheap & !word.taken & !word.being_read);
        idle.filter(|reg| self.reserved_until[reg.index()] >= last_read)
            .min_by_key(|reg| self.reserved_until[reg.index()])
    }

    /// A register that will probably be free again at instruction `at`, whichever arm that is in.
    pub fn free_again_at(&self, at: u32) -> Option<Reg> {
        self.matching(Class::MAIN, |word| word.cheap & !word.reserved & !word.taken & !word.being_read)
            .find(|reg| self.read_until[reg.index()] <= at)
    }

    /// Keeps others off a register, where they have a choice, until the scan has passed `until`.
    pub fn reserve(&mut self, reg: Reg, until: u32, now: usize) {
        let (word, bit) = bit(reg);
        self.reserved_until[reg.index()] = until;
        self.words[word].reserved =
            self.words[word].reserved & !bit | if until > now as u32 && until != NONE { bit } else { 0 };
    }

    pub fn expire_reservations(&mut self, now: usize) {
        for (index, word) in self.words.iter_mut().enumerate() {
            ones(word.reserved)
                .filter(|bit| self.reserved_until[64 * index + bit] < now as u32)
                .for_each(|bit| word.reserved &= !(1 << bit));
        }
    }
}
