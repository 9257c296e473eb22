//! Where a wave may go that none of its running lanes does.
//!
//! The lanes at the earliest instruction run first, and the others are parked. So when the running
//! lanes jump forward or return, the wave goes on with the first parked lanes on the way: after one
//! arm of a divergent branch it runs the other. What is in flight on a per-wave register goes along.

use std::ops::Range;

use cranelift_entity::SecondaryMap;

use super::Target;
use crate::order::Order;
use crate::program::{Cond, Function, Inst, Label, Op, Reg};

/// A place where lanes may be parked.
struct Stop {
    at: usize,
    /// The earliest instruction that the wave may run while they are.
    from: usize,
    /// The index of the next stop at which lanes may be parked while the wave is here.
    outer: usize,
}

#[derive(Default)]
pub struct WavePath {
    /// By rising position.
    stops: Vec<Stop>,
    labels: SecondaryMap<Label, u32>,
}

impl WavePath {
    pub fn of(code: &Function, target: &Target) -> WavePath {
        if !target.runs_both_arms {
            return WavePath::default();
        }
        let labels = code.label_positions();
        // Each jump with the later of its two sides, since that is where it may park lanes.
        let mut jumps = Vec::new();
        for (at, inst) in code.body.iter().enumerate() {
            if let Some(to) = inst.op.jump_target().map(|label| labels[label] as usize) {
                jumps.push((to.max(at + 1), at, to));
            }
        }
        jumps.order_by(|&jump| jump);

        let (mut loops, mut parted) = (Stretches::default(), Stretches::default());
        let mut stops = Vec::new();
        for group in jumps.chunk_by(|a, b| a.0 == b.0) {
            let at = group[0].0;
            for &(_, jump, to) in group {
                if to <= jump {
                    loops.add(to..at);
                }
            }
            // Lanes that stay together are parked too, if they jump past others.
            let parking = group.iter().filter(|&&(_, jump, to)| {
                target.may_diverge(&code.body[jump], code) || to > jump && parted.start_around(jump).is_some()
            });
            let from = parking.map(|&(_, jump, _)| loops.start_around(jump).unwrap_or(jump)).min();
            if let Some(from) = from
                && at < code.body.len()
            {
                parted.add(from..at);
                stops.push(Stop { at, from, outer: 0 });
            }
        }
        for index in (0..stops.len()).rev() {
            let mut outer = index + 1;
            while stops.get(outer).is_some_and(|stop| stop.from >= stops[index].at) {
                outer = stops[outer].outer;
            }
            stops[index].outer = outer;
        }
        WavePath { stops, labels }
    }

    /// Where the wave may go on with other lanes after `inst`, which stands at `at`.
    pub fn detours(&self, at: usize, inst: &Inst) -> impl Iterator<Item = usize> + '_ {
        let end = match inst.op.jump_target() {
            Some(label) => self.labels[label] as usize,
            None if inst.op == Op::Ret => usize::MAX,
            None => 0,
        };
        let first = self.stops.get(self.stops.partition_point(|stop| stop.at <= at));
        std::iter::successors(first, |stop| self.stops.get(stop.outer))
            .take_while(move |stop| stop.at < end)
            .filter(move |stop| stop.from <= at)
            .map(|stop| stop.at)
    }
}

impl Target {
    /// Whether lanes may part at an instruction of machine code.
    pub fn may_diverge(&self, inst: &Inst, code: &Function) -> bool {
        let Op::Branch(test, _) = inst.op else { return false };
        matches!(test.cond, Cond::Chance(_))
            || !inst.args.iter().all(|&arg| self.is_same_in_all_lanes(arg, code))
    }

    /// Whether an operation on this register, or on none, concerns lanes other than those that issued it.
    pub fn concerns_the_wave(&self, register: Option<Reg>) -> bool {
        register.is_none_or(|reg| self.file_of(reg).per_wave)
    }
}

/// Stretches of the layout, merged where they overlap. They are added by rising end.
#[derive(Default)]
struct Stretches(Vec<Range<usize>>);

impl Stretches {
    fn add(&mut self, mut new: Range<usize>) {
        while let Some(last) = self.0.pop_if(|last| last.end > new.start) {
            new.start = new.start.min(last.start);
        }
        self.0.push(new);
    }

    fn start_around(&self, at: usize) -> Option<usize> {
        let stretch = self.0.get(self.0.partition_point(|stretch| stretch.end <= at))?;
        stretch.contains(&at).then_some(stretch.start)
    }
}
