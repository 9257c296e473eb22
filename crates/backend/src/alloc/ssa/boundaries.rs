//! W and S at the entry and the exit of each block that the scan has visited.

use std::ops::Range;

use cranelift_entity::{EntityRef, PrimaryMap};
use regscope_ir::Var;

use super::code::Code;
use super::ids::BlockId;
use super::registers::{Registers, Resident};

pub struct Boundaries {
    /// All the lists, end to end, so that a block allocates nothing.
    residents: Vec<Resident>,
    entries: PrimaryMap<BlockId, Range<usize>>,
    exits: PrimaryMap<BlockId, Option<Range<usize>>>,
}

impl Boundaries {
    pub fn new(code: &Code, k: usize) -> Self {
        // About one list for each edge and one for each join, each as long as what enters the block.
        let mut capacity = 0;
        for (block, pressure) in &code.pressure.blocks {
            let preds = code.block(block).preds.len();
            capacity += (preds + usize::from(preds > 1)) * k.min(pressure.live_in as usize);
        }
        Boundaries {
            residents: Vec::with_capacity(capacity),
            entries: code.blocks().map(|_| 0..0).collect(),
            exits: code.blocks().map(|_| None).collect(),
        }
    }

    pub fn is_visited(&self, block: BlockId) -> bool {
        self.exits[block].is_some()
    }

    /// This may list dead values too, if it is shared with a predecessor's exit.
    pub fn at_entry(&self, block: BlockId) -> &[Resident] {
        &self.residents[self.entries[block].clone()]
    }

    pub fn at_exit(&self, block: BlockId) -> &[Resident] {
        &self.residents[self.exits[block].clone().unwrap_or_default()]
    }

    pub fn record_entry(&mut self, block: BlockId, registers: &Registers) {
        self.entries[block] = self.record(registers);
    }

    pub fn record_exit(&mut self, block: BlockId, registers: &Registers) {
        self.exits[block] = Some(self.record(registers));
    }

    /// A block with one predecessor starts as that one ends, and needs no list of its own.
    pub fn share_entry(&mut self, block: BlockId, pred: BlockId) {
        self.entries[block] = self.exits[pred].clone().unwrap_or_default();
    }

    pub fn is_shared(&self, pred: BlockId, succ: BlockId) -> bool {
        self.exits[pred].as_ref() == Some(&self.entries[succ])
    }

    fn record(&mut self, registers: &Registers) -> Range<usize> {
        let start = self.residents.len();
        // `extend` would drive the nested iterators by `next`, which is slower.
        registers.residents().for_each(|resident| self.residents.push(resident));
        start..self.residents.len()
    }
}

/// Finds variables in one list of residents at a time, in constant time. It is a sparse set: an entry
/// counts only if the list agrees with it, so nothing is cleared between lists.
pub struct Finder {
    positions: Vec<u32>,
}

impl Finder {
    pub fn new(vars: usize) -> Self {
        Finder { positions: vec![0; vars] }
    }

    /// Returns the function that looks a variable up in `list`.
    pub fn index<'a>(&'a mut self, list: &'a [Resident]) -> impl Fn(Var) -> Option<&'a Resident> {
        for (resident, position) in list.iter().zip(0..) {
            self.positions[resident.var.index()] = position;
        }
        let positions = &self.positions;
        move |var| list.get(positions[var.index()] as usize).filter(|resident| resident.var == var)
    }
}
