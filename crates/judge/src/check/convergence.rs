//! Whether the lanes that take a derivative together in the source do so in the code, and no others.
//!
//! The lanes at the earliest instruction run first. So two lanes that have parted meet at the first
//! instruction on both their paths that lies past all that either has run since. Going forwards, the
//! order of the blocks makes no difference to that. It matters only where a lane turns back: what it
//! then runs alone is all that lies before its *turning point*.
//!
//! So the two layouts agree if lanes turn back on the same steps, each instruction after a turning
//! point lies on the same side of it, and no instruction is doubled or shared. From wherever that
//! fails, the layouts may disagree until the lanes are together in both.

use std::cmp::Ordering;

use regscope_ir::order::SortedSet;
use regscope_ir::{Inst, Meaning, Op, Program};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Pair;
use super::waves::Divergent;

/// The searches may pass each step this often, on average, which is enough for loops nested this deep.
/// After that a loop counts as one on which the layouts disagree.
const SEARCH_STEPS: usize = 64;

/// An instruction of the source and the one of the code that stands for it.
pub type Point = [usize; 2];

/// The way from one matched instruction to the next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Step {
    pub from: Point,
    pub to: Point,
    /// On each side, the latest instruction on the way: `from`, or a jump.
    pub furthest: Point,
}

impl Step {
    fn turns_back(&self, side: usize) -> bool {
        self.furthest[side] >= self.to[side]
    }

    /// On a scale on which it lies just after its instruction.
    fn turning_point(&self) -> Option<[usize; 2]> {
        (self.turns_back(0) && self.turns_back(1)).then(|| self.furthest.map(|at| 2 * at + 1))
    }
}

fn position(point: Point) -> [usize; 2] {
    point.map(|at| 2 * at)
}

/// What the walk of the values saw of the flow of control.
#[derive(Default)]
pub struct Paths {
    pub steps: Vec<Step>,
    /// The branches at which lanes may part.
    pub forks: Vec<Point>,
}

fn is_derivative(inst: &Inst) -> bool {
    inst.op.opcode().is_some_and(|opcode| matches!(opcode.info().meaning, Meaning::Derivative(_)))
}

/// For each function, whether it takes a derivative or calls one that does.
pub fn takers_of_derivatives(program: &Program) -> Vec<bool> {
    let (callees, count) = (program.callees(), program.functions.len());
    let (mut callers, mut pending) = (vec![Vec::new(); count], Vec::new());
    for (index, function) in program.functions.iter().enumerate() {
        for inst in &function.body {
            match inst.op {
                Op::Call(symbol) if let Some(callee) = callees[symbol] => callers[callee].push(index),
                _ if is_derivative(inst) => pending.push(index),
                _ => {}
            }
        }
    }
    let mut takers = vec![false; count];
    while let Some(function) = pending.pop() {
        if !std::mem::replace(&mut takers[function], true) {
            pending.extend(&callers[function]);
        }
    }
    takers
}

/// The code's derivatives, and calls of `takers`, that other lanes may reach together than in the source.
pub fn check(pair: &Pair, paths: Paths, takers: &[bool]) -> Vec<usize> {
    let steps: SortedSet<Step> = paths.steps.into_iter().collect();
    let forks = |side: usize| paths.forks.iter().map(move |fork| fork[side]);
    let regions = [Divergent::of(pair.source, forks(0)), Divergent::of(pair.code, forks(1))];
    let graph = Graph { steps: &steps, regions };

    let (mut pending, mut in_doubt) = (graph.disagreements(), FxHashSet::default());
    let (callees, mut faults) = (pair.code_program.callees(), Vec::new());
    while let Some(point) = pending.pop() {
        if !graph.may_be_apart(point) || !in_doubt.insert(point) {
            continue;
        }
        pending.extend(graph.steps_from(point).iter().map(|step| step.to));
        let needs_the_quad = |inst: &Inst| match inst.op {
            Op::Call(symbol) => callees[symbol].is_some_and(|callee| takers[callee]),
            _ => is_derivative(inst),
        };
        if pair.code.body.get(point[1]).is_some_and(needs_the_quad) {
            faults.push(point[1]);
        }
    }
    faults
}

struct Graph<'a> {
    steps: &'a [Step],
    regions: [Divergent; 2],
}

impl Graph<'_> {
    fn steps_from(&self, point: Point) -> &[Step] {
        let rest = &self.steps[self.steps.partition_point(|step| step.from < point)..];
        &rest[..rest.partition_point(|step| step.from == point)]
    }

    fn may_be_apart(&self, point: Point) -> bool {
        self.regions[0].contains(point[0]) || self.regions[1].contains(point[1])
    }

    /// The points from which on the two layouts may disagree.
    fn disagreements(&self) -> Vec<Point> {
        let mut points = Vec::new();
        let mut partners: [FxHashMap<usize, Point>; 2] = Default::default();
        for step in self.steps {
            for (side, partners) in partners.iter_mut().enumerate() {
                let first = *partners.entry(step.to[side]).or_insert(step.to);
                if first != step.to {
                    points.extend([first, step.to]);
                }
            }
            if step.turns_back(0) != step.turns_back(1) {
                points.push(step.to);
            }
        }
        // The allocators keep the order, so their code needs no search.
        let (out_of_order, mut fuel) = (self.out_of_order(), SEARCH_STEPS * self.steps.len());
        for step in self.steps {
            if let Some(limit) = step.turning_point()
                && out_of_order.contains(&limit)
            {
                self.search_behind(step.to, limit, &mut fuel, &mut points);
            }
        }
        points
    }

    /// The positions that have other things before them in the source than in the code.
    fn out_of_order(&self) -> FxHashSet<[usize; 2]> {
        let turning_points = self.steps.iter().filter_map(Step::turning_point);
        let all: SortedSet<_> =
            self.steps.iter().map(|step| position(step.to)).chain(turning_points).collect();
        let mut found = FxHashSet::default();
        let (mut latest, mut earliest) = (None, usize::MAX);
        for (index, &own) in all.iter().enumerate() {
            let is_tied = |other: &[usize; 2]| *other != own && other[0] == own[0];
            if latest >= Some(own[1]) || all[index.saturating_sub(1)..].iter().take(3).any(is_tied) {
                found.insert(own);
            }
            latest = latest.max(Some(own[1]));
        }
        for &own in all.iter().rev() {
            if earliest <= own[1] {
                found.insert(own);
            }
            earliest = earliest.min(own[1]);
        }
        found
    }

    /// Follows a lane that has turned back until it is past its turning point, and adds the points that
    /// are past it on one side only.
    fn search_behind(&self, start: Point, limit: [usize; 2], fuel: &mut usize, points: &mut Vec<Point>) {
        let (mut pending, mut seen) = (vec![start], FxHashSet::from_iter([start]));
        while let Some(point) = pending.pop() {
            if !self.may_be_apart(point) {
                continue;
            }
            let Some(rest) = fuel.checked_sub(1) else { return points.push(start) };
            *fuel = rest;
            for step in self.steps_from(point) {
                let furthest = step.turning_point().unwrap_or(position(step.to));
                let [in_source, in_code] = [0, 1].map(|side| furthest[side].cmp(&limit[side]));
                if in_source != in_code {
                    points.push(step.to);
                } else if in_source == Ordering::Less && seen.insert(step.to) {
                    pending.push(step.to);
                }
            }
        }
    }
}
