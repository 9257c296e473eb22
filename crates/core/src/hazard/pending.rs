//! The dataflow's state: the operations that may still be outstanding.

use smallvec::{SmallVec, smallvec};

use crate::target::{Access, Dependency, Hazard, Queue, Reg, Target};

/// Arrows show this many producers of one register at most, which keeps the state small.
const MOST_PRODUCERS: usize = 4;

/// Operations with the same key are indistinguishable from here on, except by age.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key {
    pub hazard: u8,
    pub register: Option<Reg>,
    pub queue: Option<Queue>,
    /// For a source, the queue of the same operation's results.
    pub result_queue: Option<Queue>,
    pub in_order: bool,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: Key,
    /// On a counter, the operations issued after it in order; for a delay, the cycles since.
    pub age: u32,
    pub producers: SmallVec<[u32; MOST_PRODUCERS]>,
}

#[derive(Clone, Debug, Default)]
pub struct Pending(pub Vec<Entry>);

impl Pending {
    /// Adds an operation that has just been issued. Waiting for it waits for older ones of its key.
    pub fn issue(&mut self, key: Key, producer: usize) {
        let entry = Entry { key, age: 0, producers: smallvec![producer as u32] };
        match self.0.iter_mut().find(|old| old.key == key) {
            Some(old) => *old = entry,
            None => self.0.push(entry),
        }
    }

    /// Adds what another path may leave outstanding, and says whether anything was new.
    pub fn join(&mut self, other: &Pending) -> bool {
        let mut grew = false;
        for entry in &other.0 {
            let Some(own) = self.0.iter_mut().find(|own| own.key == entry.key) else {
                self.0.push(entry.clone());
                grew = true;
                continue;
            };
            grew |= entry.age < own.age;
            own.age = own.age.min(entry.age);
            for &producer in &entry.producers {
                if own.producers.len() < MOST_PRODUCERS && !own.producers.contains(&producer) {
                    own.producers.push(producer);
                    grew = true;
                }
            }
        }
        grew
    }

    pub fn wait(&mut self, target: &Target, queue: Queue, count: u8) {
        if count > 0 && count >= target.wait(queue).max {
            return;
        }
        self.0.retain(|Entry { key, age, .. }| {
            let is_awaited = key.queue == Some(queue) && *age >= count.into();
            !(is_awaited || key.result_queue == Some(queue) && count == 0)
        });
    }
}

/// How an instruction depends on an operation of a hazard that involves `register`.
pub fn dependency(hazard: &Hazard, register: Option<Reg>, access: &Access) -> Option<Dependency> {
    let reads = || {
        access
            .reads
            .iter()
            .any(|&(reg, position)| Some(reg) == register && hazard.covers_source(position.into()))
    };
    let writes = || access.writes.iter().any(|&reg| Some(reg) == register);
    let holds = |kind: &Dependency| match kind {
        Dependency::Raw => reads(),
        Dependency::Waw | Dependency::War => writes(),
        Dependency::Order => true,
    };
    hazard.dependencies.iter().copied().find(holds).filter(|_| hazard.is_consumer(access.unit))
}

/// The registers for which an instruction opens a hazard. `None` stands for mere order.
pub fn opened(hazard: &Hazard, confined_to: Option<&[Reg]>, access: &Access) -> SmallVec<[Option<Reg>; 4]> {
    let is_covered = |reg: &Reg| confined_to.is_none_or(|registers| registers.contains(reg));
    match hazard {
        _ if !hazard.producers.contains(&access.unit) => SmallVec::new(),
        _ if hazard.guards_results() => access.writes.iter().copied().filter(is_covered).map(Some).collect(),
        _ if hazard.has(Dependency::War) => {
            access.reads.iter().map(|read| read.0).filter(is_covered).map(Some).collect()
        }
        _ => smallvec![None],
    }
}
