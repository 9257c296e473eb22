//! Checks another compiler's allocation backwards, as Rideau and Leroy do in "Validating register allocation
//! and spilling" (2010).
//!
//! Each read demands that two places hold the same bytes. The demand is carried back along every path. A
//! copy passes it on to its source, and it is met where one instruction writes both places.
//!
//! `values` walks forwards, and its classes of equal places cannot say that a value is undefined on one
//! path only. LLVM's often are, and here such a demand simply lapses.

use std::collections::VecDeque;

use regscope_ir::Var;
use regscope_ir::pairing::{AFTER, Action, BEFORE, Pairing, Part, Place};
use rustc_hash::{FxHashMap, FxHashSet};

use super::MOST_FAULTS;

/// A read that does not get its value on some path.
#[derive(Clone, Debug)]
pub struct Unmet {
    /// Steps, as are the writers.
    pub read: usize,
    /// What it gets: the result of the first writer, a constant, or a place as it was at the start.
    pub held: Place,
    /// From there to the read, in the order in which they run.
    pub hops: Vec<Via>,
    /// Whether a call is to blame that may keep more than is known.
    pub is_doubt: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Via {
    Writer(usize),
    Jump(u32),
}

/// A stretch over which a variable is needed from a place.
#[derive(Clone, Debug)]
pub struct Stay {
    pub var: Var,
    pub place: Place,
    pub moments: std::ops::RangeInclusive<u32>,
}

#[derive(Default)]
pub struct Demands {
    pub unmet: Vec<Unmet>,
    pub stays: Vec<Stay>,
    /// The allocated side's copies, each with a variable that it passes on.
    pub carried: Vec<(usize, Var)>,
}

/// Two parts that must be equal before the step `at` of a block.
#[derive(Clone, Copy)]
struct Demand {
    parts: [Part; 2],
    block: usize,
    at: usize,
    /// The first hop from here to the read.
    trail: Option<usize>,
    is_doubt: bool,
}

/// A demand's number, and a step that concerns it. The blocks' starts are numbered on from the last step.
type Visit = [u32; 2];

/// A stay is joined to one of this many before it, since the arms of a branch are followed in turns.
const JOINED: usize = 4;

struct Search<'a> {
    pairing: &'a Pairing,
    /// For each side and place, the steps that write it.
    writers: [FxHashMap<Place, Vec<usize>>; 2],
    calls: Vec<usize>,
    numbers: FxHashMap<([Part; 2], bool), u32>,
    /// Each is followed once, for whichever read asks first.
    visited: FxHashSet<Visit>,
    /// Those of the read in hand.
    fresh: Vec<Visit>,
    first_stay: usize,
    /// Each with the next towards the read.
    hops: Vec<(Via, Option<usize>)>,
    queue: VecDeque<Demand>,
    found: Demands,
}

pub fn check_pairing(pairing: &Pairing) -> Demands {
    let mut search = Search::new(pairing);
    for (block, steps) in pairing.blocks.iter().map(|own| own.steps.clone()).enumerate() {
        for at in steps {
            let unmet = match &pairing.steps[at].action {
                Action::Read(parts) => search.follow(&[*parts], block, at),
                Action::ReadEither(pairs) => search.follow_either(**pairs, block, at),
                _ => continue,
            };
            // A tuple's registers are one operand.
            let span = |read: usize| pairing.steps[read].spans[AFTER];
            let is_new = search.found.unmet.last().is_none_or(|last| span(last.read) != span(at));
            search.found.unmet.extend(unmet.filter(|_| is_new));
            if search.found.unmet.len() >= MOST_FAULTS {
                return search.found;
            }
        }
    }
    search.found
}

fn is_storage(place: Place) -> bool {
    matches!(place, Place::Var(_) | Place::Reg(_) | Place::Slot(_) | Place::Between)
}

fn are_same_constant([wanted, held]: [Part; 2]) -> bool {
    let byte = |number: i64, at: u16| (number >> (8 * at.min(8)).min(63)) as u8;
    match (wanted.place, held.place) {
        (Place::Number(a), Place::Number(b)) => {
            (0..wanted.bytes.min(9)).all(|at| byte(a, wanted.start + at) == byte(b, held.start + at))
        }
        (Place::Constant(_), _) => wanted == held,
        _ => false,
    }
}

impl<'a> Search<'a> {
    fn new(pairing: &'a Pairing) -> Self {
        let (mut writers, mut calls) =
            ([(); 2].map(|()| FxHashMap::<Place, Vec<usize>>::default()), Vec::new());
        for (at, step) in pairing.steps.iter().enumerate() {
            let mut note = |side: usize, part: Part| writers[side].entry(part.place).or_default().push(at);
            match step.action {
                Action::Write(parts) => [BEFORE, AFTER].into_iter().for_each(|side| note(side, parts[side])),
                Action::Copy { side, to, .. } => note(side, to),
                Action::Call(_) => calls.push(at),
                Action::Read(_) | Action::ReadEither(_) => {}
            }
        }
        let (numbers, visited, fresh, hops, queue, found) = Default::default();
        Search { pairing, writers, calls, numbers, visited, fresh, first_stay: 0, hops, queue, found }
    }

    fn follow_either(&mut self, [first, second]: [[Part; 2]; 2], block: usize, at: usize) -> Option<Unmet> {
        let crossed = [[first[BEFORE], second[AFTER]], [second[BEFORE], first[AFTER]]].map(|parts| {
            let bytes = parts[BEFORE].bytes.min(parts[AFTER].bytes);
            parts.map(|part| Part { bytes, ..part })
        });
        let mut first_unmet = None;
        for pairs in [[first, second], crossed] {
            let (stays, carried) = (self.found.stays.len(), self.found.carried.len());
            let unmet = self.follow(&pairs, block, at)?;
            first_unmet.get_or_insert(unmet);
            // What a wrong guess has visited is not proved.
            self.fresh.drain(..).for_each(|visit| _ = self.visited.remove(&visit));
            self.found.stays.truncate(stays);
            self.found.carried.truncate(carried);
        }
        first_unmet
    }

    /// Breadth first, so that a fault comes with a short path.
    fn follow(&mut self, pairs: &[[Part; 2]], block: usize, at: usize) -> Option<Unmet> {
        self.fresh.clear();
        self.hops.clear();
        self.first_stay = self.found.stays.len();
        self.queue.clear();
        self.queue.extend(pairs.iter().map(|&parts| Demand {
            parts,
            block,
            at,
            trail: None,
            is_doubt: false,
        }));
        let mut doubt = None;
        while let Some(demand) = self.queue.pop_front() {
            if self.carry(demand) {
                continue;
            }
            let hops =
                std::iter::successors(demand.trail, |&hop| self.hops[hop].1).map(|hop| self.hops[hop].0);
            let (held, is_doubt) = (demand.parts[AFTER].place, demand.is_doubt);
            if !is_doubt {
                return Some(Unmet { read: at, held, hops: hops.collect(), is_doubt });
            }
            doubt.get_or_insert_with(|| Unmet { read: at, held, hops: hops.collect(), is_doubt });
        }
        doubt
    }

    /// Takes a demand back to the next step that concerns it. Returns false if it has turned out unmet.
    fn carry(&mut self, demand: Demand) -> bool {
        let (places, block) = (demand.parts.map(|part| part.place), &self.pairing.blocks[demand.block]);
        if places[BEFORE] == Place::Undefined || places.contains(&Place::Unknown) {
            return true;
        } else if !places.into_iter().any(is_storage) {
            return are_same_constant(demand.parts);
        }
        let latest =
            |steps: &[usize]| steps[..steps.partition_point(|&step| step < demand.at)].last().copied();
        let writer = |side: usize| self.writers[side].get(&places[side]).filter(|_| is_storage(places[side]));
        let calls = places.iter().any(|place| matches!(place, Place::Reg(_))).then_some(&self.calls);
        let step =
            [writer(BEFORE), writer(AFTER), calls].into_iter().filter_map(|steps| latest(steps?)).max();
        let step = step.filter(|&step| step >= block.steps.start);

        if let Place::Var(var) = places[BEFORE] {
            let moment = |step: usize| self.pairing.steps[step].moment;
            let last = if demand.at < block.steps.end { moment(demand.at) } else { block.moments.end - 1 };
            let moments = step.map_or(block.moments.start, moment)..=last;
            self.note_stay(Stay { var, place: places[AFTER], moments });
        }
        let next = self.numbers.len() as u32;
        let number = *self.numbers.entry((demand.parts, demand.is_doubt)).or_insert(next);
        let visit = [number, step.unwrap_or(self.pairing.steps.len() + demand.block) as u32];
        if !self.visited.insert(visit) {
            return true;
        }
        self.fresh.push(visit);
        if let Some(step) = step {
            self.pass(demand, step);
            return true;
        }
        for edge in &block.preds {
            let trail = edge.jump.map_or(demand.trail, |jump| self.hop(Via::Jump(jump), demand.trail));
            self.queue.push_back(Demand { block: edge.block, at: edge.end, trail, ..demand });
        }
        // At the start no variable is defined, and each register is its own.
        demand.block > 0
            || matches!(places[BEFORE], Place::Var(_))
            || demand.parts[BEFORE] == demand.parts[AFTER]
    }

    fn note_stay(&mut self, new: Stay) {
        let (first, last) = new.moments.clone().into_inner();
        let touches = |old: &&mut Stay| {
            (old.var, old.place) == (new.var, new.place)
                && *old.moments.start() <= last + 1
                && first <= old.moments.end() + 1
        };
        match self.found.stays[self.first_stay..].iter_mut().rev().take(JOINED).find(touches) {
            Some(old) => old.moments = first.min(*old.moments.start())..=last.max(*old.moments.end()),
            None => self.found.stays.push(new),
        }
    }

    fn hop(&mut self, hop: Via, next: Option<usize>) -> Option<usize> {
        self.hops.push((hop, next));
        Some(self.hops.len() - 1)
    }

    /// Queues what must hold before a step, for the demand to be met after it.
    fn pass(&mut self, mut demand: Demand, step: usize) {
        let made = Part { place: Place::Made(step as u32), start: 0, bytes: 0 };
        let undefined = Part { place: Place::Undefined, ..made };
        // For each side, what the step writes, and with what.
        let mut effects = [None; 2];
        let mut is_doubt = false;
        match self.pairing.steps[step].action {
            Action::Write(parts) => effects = parts.map(|part| Some((part, made))),
            Action::Copy { side: AFTER, to, from: Part { place: Place::Undefined, .. } } => {
                effects[AFTER] = Some((to, made))
            }
            Action::Copy { side, to, from } => effects[side] = Some((to, from)),
            Action::Call(mask) => {
                let mask = &self.pairing.masks[mask];
                is_doubt = !mask.is_complete;
                effects = [(BEFORE, undefined), (AFTER, made)].map(|(side, with)| {
                    let Place::Reg(reg) = demand.parts[side].place else { return None };
                    let start = mask.kept[reg.index()];
                    Some((Part { start, bytes: u16::MAX - start, ..demand.parts[side] }, with))
                });
            }
            Action::Read(_) | Action::ReadEither(_) => {}
        }
        let parts = demand.parts;
        let effects = [BEFORE, AFTER].map(|side| {
            let own = parts[side];
            effects[side].filter(|(to, _)| {
                is_storage(own.place) && to.place == own.place && to.start < own.end() && own.start < to.end()
            })
        });
        let cuts = [BEFORE, AFTER].into_iter().flat_map(|side| {
            let ends = effects[side].into_iter().flat_map(|(to, _)| [to.start, to.end()]);
            ends.map(move |end| end.saturating_sub(parts[side].start))
        });
        if let Some(cut) = cuts.filter(|cut| (1..parts[BEFORE].bytes).contains(cut)).min() {
            let low = parts.map(|part| Part { bytes: cut, ..part });
            let high = parts.map(|part| Part { start: part.start + cut, bytes: part.bytes - cut, ..part });
            return [low, high].into_iter().for_each(|parts| self.pass(Demand { parts, ..demand }, step));
        }
        for (part, effect) in demand.parts.iter_mut().zip(effects) {
            if let Some((to, from)) = effect {
                *part = Part { start: from.start + (part.start - to.start), bytes: part.bytes, ..from };
            }
        }
        let is_written = matches!(self.pairing.steps[step].action, Action::Write(_));
        if is_written && effects.iter().all(Option::is_some) && demand.parts[BEFORE] == demand.parts[AFTER] {
            return;
        }
        if effects[AFTER].is_some() {
            demand.trail = self.hop(Via::Writer(step), demand.trail);
            demand.is_doubt |= is_doubt;
            if let Place::Var(var) = parts[BEFORE].place {
                self.found.carried.push((step, var));
            }
        }
        self.queue.push_front(Demand { at: step, ..demand });
    }
}
