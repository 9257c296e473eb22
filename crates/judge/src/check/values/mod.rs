//! Walks the source and the machine code in step, and checks that operands hold the same values.
//!
//! Copies, constants, loads of uniforms at known indices, spills, reloads, swaps, jumps and nops only
//! move facts, on whichever side they are. All other instructions must match one for one, as
//! `likeness` defines it. The facts are kept for each pair of instructions that follows a label of the
//! source, until none changes.
//!
//! Code that fails this is walked again in [`Mode::Moved`], where only effects and branches must match one
//! for one. Either walk is a proof. The first is quicker, and tells a fault better.

mod attempts;
mod copies;
mod moved;
mod operands;

use std::collections::hash_map::Entry;

use cranelift_entity::{EntityRef, SecondaryMap};
use regscope_ir::order::Worklist;
use regscope_ir::{Cond, Function, Inst, Label, Linkage, Op, Operand, Program, Reg, Test, Var};
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::attempts::{Checked, agrees, check, matches};
use self::moved::Moved;
use super::blame::Blame;
use super::convergence::{Paths, Point, Step};
use super::facts::{Facts, Place, Value, Writes};
use super::lifetimes::{Needed, needed_at_labels};
use super::likeness::correspondence;
use super::operations::{Operations, may_move};
use super::snapshot::{Parts, Snapshot};
use super::trail::Leg;
use super::waves::Waves;
use super::{Fault, FaultKind, MOST_FAULTS, Matches, Pair};

/// Where a side is that loops for ever without doing anything.
const SPINNING: usize = usize::MAX;

/// A dead register or slot only helps to explain a fault, so of more than this many none is kept at a label.
const MANY_PLACES: usize = 256;

/// Which instructions must match one for one, and what is noted to explain faults.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    InOrder,
    InOrderWithLegs,
    Moved,
    MovedWithWriters,
}

fn walk<'a>(pair: &'a Pair<'a>, mode: Mode, reversed: Option<Point>, notes_paths: bool) -> Walk<'a> {
    let (source, machine) = (pair.source, pair.machine);
    let first_saved = source.vars.len() as Place + source.slot_count();
    // One that the source takes as a parameter is among the operands of its returns.
    let is_param = |reg: Reg| source.body[0].def_vars().any(|var| source.vars[var].register == Some(reg));
    // A listing's functions are kernels, which nothing calls.
    let has_caller = source.keeps_callee_saved() && pair.source_program.listing.is_none();
    let is_saved = |reg: &Reg| has_caller && !(source.body[0].linkage == Linkage::Placed && is_param(*reg));
    let saved: Vec<Reg> = machine.convention().preserved().filter(is_saved).collect();
    let first_state = first_saved + saved.len() as Place;
    let moved = matches!(mode, Mode::Moved | Mode::MovedWithWriters)
        .then(|| Moved::new(pair, first_state, mode == Mode::MovedWithWriters));
    let first_register = moved.as_ref().map_or(first_state, |moved| moved.states.end);
    let first_slot = first_register + machine.target.register_count() as Place;
    let mut walk = Walk {
        pair,
        mode,
        moved,
        facts: Facts::new(first_register, (first_slot + pair.code.slot_count()) as usize),
        first_register,
        first_slot,
        saved: saved.into_iter().zip(first_saved..).collect(),
        clobbered: pair
            .code
            .vars
            .values()
            .filter_map(|var| var.register)
            .chain(machine.convention().return_address)
            .filter(|&reg| machine.is_clobbered_by_calls(reg))
            .collect(),
        labels: [source, pair.code].map(Function::label_positions),
        needed: needed_at_labels(source, first_saved as usize, |operand| source_place(source, operand)),
        needed_in_code: None,
        waves: Waves::of(pair),
        operations: Operations::new(pair.code_program),
        meetings: FxHashMap::default(),
        parts: Parts::default(),
        stale: Worklist::new(),
        blame: Blame::default(),
        faults: Vec::new(),
        is_faulty: vec![false; pair.code.body.len()],
        matches: vec![None; pair.code.body.len()],
        reversed,
        has_spun: false,
        branches: Vec::new(),
        paths: notes_paths.then(Paths::default),
        legs: (mode == Mode::InOrderWithLegs).then(FxHashSet::default),
    };
    for (reg, place) in walk.saved.clone() {
        let value = walk.facts.fresh();
        walk.facts.set(place, value, [None; 2]);
        walk.facts.set(first_register + Place::from(reg.0), value, [None; 2]);
    }
    for state in first_state..first_register {
        let value = walk.facts.fresh();
        walk.facts.set(state, value, [None; 2]);
    }
    walk.follow([0, 0]);
    while let Some(point) = walk.stale.pop().filter(|_| walk.faults.len() < MOST_FAULTS) {
        walk.facts.restore(&walk.meetings[&point]);
        for place in walk.meetings[&point]
            .places()
            .filter(|&place| walk.is_uniform_variable(place))
            .collect::<Vec<_>>()
        {
            walk.facts.mark_uniform(walk.facts.get(place));
        }
        let is_pause =
            |inst: &Inst| matches!(inst.op, Op::Label(_)) || walk.moved.is_some() && may_move(inst);
        let has_paused = source.body.get(point[0]).is_some_and(is_pause);
        if let Some(point) = if has_paused { walk.advance(point, point) } else { Some(point) } {
            walk.follow(point);
        }
    }
    walk.report_misfits();
    walk
}

fn source_place(source: &Function, operand: Operand) -> Option<Place> {
    operand
        .var()
        .map(|var| var.index() as Place)
        .or(operand.slot().map(|slot| source.vars.len() as Place + slot))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Source,
    Code,
}

struct Walk<'a> {
    pair: &'a Pair<'a>,
    mode: Mode,
    moved: Option<Moved<'a>>,
    facts: Facts,
    first_register: Place,
    first_slot: Place,
    /// Each callee-saved register, and the place that stands for the caller's value in it.
    saved: Vec<(Reg, Place)>,
    clobbered: Vec<Reg>,
    labels: [SecondaryMap<Label, u32>; 2],
    needed: Needed,
    /// The same for the code, once it has filled many places.
    needed_in_code: Option<Needed>,
    waves: Waves,
    operations: Operations<'a>,
    meetings: FxHashMap<Point, Snapshot>,
    parts: Parts,
    stale: Worklist<Point>,
    /// The first for each instruction of the code. Facts only shrink, so a fault stays one.
    faults: Vec<Fault>,
    is_faulty: Vec<bool>,
    blame: Blame,
    matches: Matches,
    /// A branch that is followed as if its condition were the opposite.
    reversed: Option<Point>,
    /// Whether one side has looped for ever where the other went on.
    has_spun: bool,
    /// Those that were passed before the first fault.
    branches: Vec<Point>,
    /// They are noted only where a derivative depends on them.
    paths: Option<Paths>,
    /// They are noted only to explain faults.
    legs: Option<FxHashSet<Leg>>,
}

impl<'a> Walk<'a> {
    fn side(&self, side: Side) -> (&'a Program, &'a Function) {
        match side {
            Side::Source => (self.pair.source_program, self.pair.source),
            Side::Code => (self.pair.code_program, self.pair.code),
        }
    }

    fn place(&self, side: Side, operand: Operand) -> Option<Place> {
        match side {
            Side::Source => source_place(self.pair.source, operand),
            Side::Code => self
                .pair
                .register(operand)
                .map(|reg| self.first_register + Place::from(reg.0))
                .or(operand.slot().map(|slot| self.first_slot + slot)),
        }
    }

    fn read(&self, side: Side, operand: Operand) -> Value {
        self.place(side, operand)
            .map_or(Value::Constant(operand.literal().unwrap_or(0)), |place| self.facts.get(place))
    }

    fn is_uniform_variable(&self, place: Place) -> bool {
        let machine = self.pair.machine;
        self.pair
            .source
            .vars
            .get(Var::new(place as usize))
            .is_some_and(|var| var.uniform || machine.is_per_wave(machine.class_of(var)))
    }

    fn writes(&self, side: Side, operand: Operand) -> Writes {
        self.place(side, operand).map_or([None; 2], |place| self.facts.writes(place))
    }

    fn report(&mut self, at: usize, operand: Option<usize>, kind: FaultKind) {
        let at = at.min(self.pair.code.body.len() - 1);
        if !std::mem::replace(&mut self.is_faulty[at], true) {
            self.faults.push(self.pair.fault(at, operand, kind));
        }
    }

    fn report_mismatch(&mut self, point: Point) {
        let expected = (point[0] < self.pair.source.body.len()).then_some(point[0]);
        self.report(point[1], None, FaultKind::Mismatch { expected });
    }

    /// Moves both sides on from the matched instructions `from`, starting at `next`. Returns the next
    /// point, unless paths meet there and it is queued instead.
    #[must_use]
    fn advance(&mut self, from: Point, next: Point) -> Option<Point> {
        self.facts.terms.start_leg();
        let is_crowded = self.moved.is_some() || self.facts.machine_place_count() > MANY_PLACES;
        if self.needed_in_code.is_none() && is_crowded {
            let places = (self.first_slot + self.pair.code.slot_count()) as usize;
            let needed = needed_at_labels(self.pair.code, places, |operand| self.place(Side::Code, operand));
            self.needed_in_code = Some(needed);
        }
        // The paths that derivatives depend on are between matched instructions.
        let source = self.skip_copies(Side::Source, next[0], self.paths.is_none());
        let code = self.skip_copies(Side::Code, next[1], source.has_paused);
        let mut skipped = [source, code];
        let point = [skipped[0].to, skipped[1].to];
        if let Some(paths) = &mut self.paths
            && !point.contains(&SPINNING)
        {
            let furthest = [0, 1].map(|side| from[side].max(skipped[side].furthest_jump));
            paths.steps.push(Step { from, to: point, furthest });
        }
        if let Some(legs) = &mut self.legs
            && !point.contains(&SPINNING)
        {
            legs.insert(Leg { from, next, to: point });
        }
        let Some(mut kept) = skipped[0].kept.take() else { return Some(point) };
        kept.extend(self.saved.iter().map(|saved| saved.1));
        kept.extend(self.moved.iter().flat_map(|moved| moved.states.clone()));
        let mut only = skipped[1].kept.take();
        if let Some(only) = &mut only {
            only.extend(self.saved.iter().map(|saved| self.first_register + Place::from(saved.0.0)));
        }
        let snapshot = self.facts.snapshot(&kept, only.as_deref(), self.first_slot, self.moved.is_some());
        let (changed, known) = match self.meetings.entry(point) {
            Entry::Occupied(mut known) => (known.get_mut().meet(&snapshot), known.into_mut()),
            Entry::Vacant(unknown) => (true, unknown.insert(snapshot)),
        };
        known.share(&mut self.parts);
        self.stale.extend(changed.then_some(point));
        None
    }

    fn follow(&mut self, mut point: Point) {
        let pair = self.pair;
        let implicit_return = Inst::new(Op::Ret, [], [], Default::default());
        while point != [SPINNING; 2] {
            let wanted = pair.source.body.get(point[0]).unwrap_or(&implicit_return);
            let found = pair.code.body.get(point[1]).unwrap_or(&implicit_return);
            let (Some(likeness), false) = (correspondence(pair, wanted, found), point.contains(&SPINNING))
            else {
                self.has_spun |= point.contains(&SPINNING);
                return self.report_mismatch(point);
            };
            self.execute(point, wanted, found, likeness.turn);
            if matches!(wanted.op, Op::Ret | Op::Call(_)) {
                self.check_speculation();
            }
            let mut next = point.map(|at| at + 1);
            match (wanted.op, found.op) {
                (Op::Ret, _) => return self.check_callee_saved(point[1]),
                (Op::Opaque(_), _) if !wanted.op.falls_through() => return,
                (Op::Branch(_, source_label), Op::Branch(_, code_label)) => {
                    self.note_branch(point, wanted);
                    self.pass_boundary(point[1], false);
                    let mut taken =
                        [self.labels[0][source_label] as usize, self.labels[1][code_label] as usize];
                    if likeness.is_inverted != (self.reversed == Some(point)) {
                        std::mem::swap(&mut taken[1], &mut next[1]);
                    }
                    self.facts.checkpoint();
                    let queued = self.advance(point, taken);
                    debug_assert!(queued.is_none(), "a jump leads to a label");
                    self.facts.roll_back();
                }
                _ => {}
            }
            let Some(reached) = self.advance(point, next) else { return };
            point = reached;
        }
    }

    fn note_branch(&mut self, point: Point, branch: &Inst) {
        if self.faults.is_empty() {
            self.branches.push(point);
        }
        let is_chance = matches!(branch.op, Op::Branch(Test { cond: Cond::Chance(_), .. }, _));
        let is_uniform = branch.args.iter().all(|&arg| self.facts.is_uniform(self.read(Side::Source, arg)));
        if let Some(paths) = &mut self.paths
            && (is_chance || !is_uniform)
        {
            paths.forks.push(point);
        }
    }
}
