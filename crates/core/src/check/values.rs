//! Walks the source and the machine code in step, and checks that operands hold the same values.
//!
//! Copies, constants, loads of uniforms, spills, reloads, swaps, jumps and nops only move facts, on
//! whichever side they are. All other instructions must match one for one, though a branch may be
//! inverted and the arguments of a commutative operation turned round. The facts are kept for each
//! pair of instructions that follows a label of the source, until none changes.

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;

use super::blame::Blame;
use super::facts::{Facts, Place, Snapshot, Value, Write, Writes};
use super::likeness::correspondence;
use super::waves::Waves;
use super::{Fault, FaultKind, MOST_FAULTS, Match, Matches, Pair};
use crate::ir::{Cond, Function, Inst, Label, Op, Opcode, Operand, Symbol, Test, Var};
use crate::order::{Order, Worklist};
use crate::target::Reg;

/// An instruction of the source and one of the code.
type Point = (usize, usize);

/// Where a side is that loops for ever without doing anything.
const SPINNING: usize = usize::MAX;

pub fn check(pair: &Pair) -> (Vec<Fault>, Matches) {
    let (source, machine) = (pair.source, pair.machine);
    let first_saved = source.vars.len() as Place + source.slot_count();
    let saved = if source.is_entry() { 0..0 } else { machine.convention().callee_saved };
    let first_register = first_saved + saved.len() as Place;
    let first_slot = first_register + machine.target.register_count() as Place;
    let mut walk = Walk {
        pair,
        facts: Facts::new(first_register, (first_slot + pair.code.slot_count()) as usize),
        first_register,
        first_slot,
        saved: saved.map(Reg).zip(first_saved..).collect(),
        clobbered: pair
            .code
            .vars
            .values()
            .filter_map(|var| var.register)
            .filter(|&reg| machine.is_clobbered_by_calls(reg))
            .collect(),
        labels: [source, pair.code].map(Function::label_positions),
        needed: super::lifetimes::needed_at_labels(source, first_saved as usize, |operand| {
            source_place(source, operand)
        }),
        waves: Waves::of(pair),
        uniforms: FxHashMap::default(),
        meetings: FxHashMap::default(),
        stale: Worklist::new(),
        blame: Blame::default(),
        faults: Vec::new(),
        is_faulty: vec![false; pair.code.body.len()],
        matches: vec![None; pair.code.body.len()],
    };
    for (reg, place) in walk.saved.clone() {
        let value = walk.facts.fresh();
        walk.facts.set(place, value, [None; 2]);
        walk.facts.set(first_register + Place::from(reg.0), value, [None; 2]);
    }
    walk.follow((0, 0));
    while let Some(point) = walk.stale.pop().filter(|_| walk.faults.len() < MOST_FAULTS) {
        walk.facts.restore(&walk.meetings[&point]);
        for place in walk.meetings[&point]
            .places()
            .filter(|&place| walk.is_uniform_variable(place))
            .collect::<Vec<_>>()
        {
            walk.facts.mark_uniform(walk.facts.get(place));
        }
        walk.follow(point);
    }
    walk.faults.order_by(|fault| fault.inst);
    walk.faults.truncate(MOST_FAULTS);
    walk.faults.iter_mut().for_each(|fault| walk.blame.trace(pair.code, fault));
    (walk.faults, walk.matches)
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
    facts: Facts,
    first_register: Place,
    first_slot: Place,
    /// Each callee-saved register, and the place that stands for the caller's value in it.
    saved: Vec<(Reg, Place)>,
    clobbered: Vec<Reg>,
    labels: [SecondaryMap<Label, u32>; 2],
    needed: SecondaryMap<Label, Vec<Place>>,
    waves: Waves,
    uniforms: FxHashMap<(Opcode, &'a str, u32), u32>,
    meetings: FxHashMap<Point, Snapshot>,
    stale: Worklist<Point>,
    /// The first for each instruction of the code. Facts only shrink, so a fault stays one.
    faults: Vec<Fault>,
    is_faulty: Vec<bool>,
    blame: Blame,
    matches: Matches,
}

impl Walk<'_> {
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

    fn uniform(&mut self, side: Side, opcode: Opcode, name: Symbol, offset: Option<u32>) -> Value {
        let program = if side == Side::Source { self.pair.source_program } else { self.pair.code_program };
        let next = self.uniforms.len() as u32;
        Value::Uniform(
            *self.uniforms.entry((opcode, &program.symbols[name], offset.unwrap_or(0))).or_insert(next),
        )
    }

    fn is_uniform_variable(&self, place: Place) -> bool {
        let machine = self.pair.machine;
        self.pair
            .source
            .vars
            .get(Var::new(place as usize))
            .is_some_and(|var| var.uniform || machine.is_per_wave(machine.class_of(var)))
    }

    fn write(&mut self, side: Side, at: usize, operand: Operand, mut value: Value, var: Option<Var>) {
        let Some(place) = self.place(side, operand) else { return };
        match side {
            Side::Source if self.is_uniform_variable(place) => self.facts.mark_uniform(value),
            Side::Code
                if !self.facts.is_uniform(value)
                    && self
                        .pair
                        .register(operand)
                        .is_some_and(|reg| self.pair.machine.target.file_of(reg).per_wave) =>
            {
                value = Value::Unknown;
            }
            _ => {}
        }
        if let (Side::Code, Operand::Slot(slot)) = (side, operand) {
            self.blame.note_store(at, slot, var);
        }
        self.facts.set(place, value, [Some(Write { inst: at as u32, var }), None]);
    }

    fn writes(&self, side: Side, operand: Operand) -> Writes {
        self.place(side, operand).map_or([None; 2], |place| self.facts.writes(place))
    }

    fn forget(&mut self, registers: &[Reg], write: Option<Write>) {
        registers.iter().for_each(|reg| {
            self.facts.set(self.first_register + Place::from(reg.0), Value::Unknown, [write, None])
        });
    }

    fn pass_boundary(&mut self, at: usize, is_label: bool) {
        let lost = self.waves.lost_at(at, is_label).to_vec();
        self.forget(&lost, None);
    }

    fn report(&mut self, at: usize, operand: Option<usize>, kind: FaultKind) {
        let at = at.min(self.pair.code.body.len() - 1);
        if !std::mem::replace(&mut self.is_faulty[at], true) {
            self.faults.push(self.pair.fault(at, operand, kind));
        }
    }

    /// Runs one side up to its next instruction that must match. `kept` becomes the places that
    /// matter there, if the source passed a label.
    fn skip_copies(&mut self, side: Side, mut at: usize, kept: &mut Option<Vec<Place>>) -> usize {
        let body = &if side == Side::Source { self.pair.source } else { self.pair.code }.body;
        for _ in 0..=body.len() {
            let Some(inst) = body.get(at) else { return at };
            match inst.op {
                Op::Label(label) if side == Side::Source => *kept = Some(self.needed[label].clone()),
                Op::Label(_) => self.pass_boundary(at, true),
                Op::Jump(label) => at = self.labels[side as usize][label] as usize - 1,
                Op::Mov | Op::Swap => {
                    let contents = |arg: Operand| {
                        (self.read(side, arg), self.writes(side, arg)[0].and_then(|write| write.var))
                    };
                    let moved = [inst.args[0], inst.args[inst.args.len() - 1]].map(contents);
                    inst.defs
                        .iter()
                        .zip(moved)
                        .for_each(|(&def, (value, var))| self.write(side, at, def, value, var));
                }
                Op::Resource(opcode, symbol) if inst.is_fixed_load() => {
                    let value =
                        self.uniform(side, opcode, symbol, inst.args.first().and_then(|arg| arg.literal()));
                    let var = inst.defs[0].var().filter(|_| side == Side::Source);
                    self.write(side, at, inst.defs[0], value, var);
                }
                Op::Nop | Op::Wait => {}
                _ => return at,
            }
            if let Some(kept) = kept.as_mut().filter(|_| side == Side::Source) {
                kept.extend(inst.defs.iter().filter_map(|&def| self.place(side, def)));
            }
            at += 1;
        }
        SPINNING
    }

    /// Moves both sides on. Returns the next point, unless paths meet there and it is queued instead.
    fn advance(&mut self, from: Point) -> Option<Point> {
        let mut kept = None;
        let point = (
            self.skip_copies(Side::Source, from.0, &mut kept),
            self.skip_copies(Side::Code, from.1, &mut kept),
        );
        let Some(mut kept) = kept else { return Some(point) };
        kept.extend(self.saved.iter().map(|saved| saved.1));
        let snapshot = self.facts.snapshot(&kept, self.first_slot);
        let changed = match self.meetings.get_mut(&point) {
            Some(known) => known.meet(&snapshot),
            None => self.meetings.insert(point, snapshot).is_none(),
        };
        self.stale.extend(changed.then_some(point));
        None
    }

    fn follow(&mut self, mut point: Point) {
        let pair = self.pair;
        let implicit_return = Inst::new(Op::Ret, [], [], Default::default());
        loop {
            if point.0 == SPINNING || point.1 == SPINNING {
                let expected = Some(point.0).filter(|&at| at < pair.source.body.len());
                return if point.0 != point.1 {
                    self.report(point.1, None, FaultKind::Mismatch { expected })
                };
            }
            let wanted = pair.source.body.get(point.0).unwrap_or(&implicit_return);
            let found = pair.code.body.get(point.1).unwrap_or(&implicit_return);
            let Some(is_inverted) = correspondence(pair, wanted, found) else {
                return self.report(
                    point.1,
                    None,
                    FaultKind::Mismatch { expected: Some(point.0).filter(|&at| at < pair.source.body.len()) },
                );
            };
            self.execute(point, wanted, found);
            let mut next = (point.0 + 1, point.1 + 1);
            match (wanted.op, found.op) {
                (Op::Ret, _) => return self.check_callee_saved(point.1),
                (Op::Branch(_, source_label), Op::Branch(_, code_label)) => {
                    self.pass_boundary(point.1, false);
                    let mut taken =
                        (self.labels[0][source_label] as usize, self.labels[1][code_label] as usize);
                    if is_inverted {
                        std::mem::swap(&mut taken.1, &mut next.1);
                    }
                    self.facts.checkpoint();
                    self.advance(taken);
                    self.facts.roll_back();
                }
                _ => {}
            }
            let Some(reached) = self.advance(next) else { return };
            point = reached;
        }
    }

    /// Whether the code has the first two arguments the other way round, where that is allowed.
    fn is_turned(&self, wanted: &Inst, found: &Inst) -> bool {
        let opcode = match wanted.op {
            Op::Branch(Test { cond: Cond::Compare(opcode), .. }, _) | Op::Plain(opcode) => Some(opcode),
            _ => None,
        };
        let agrees = |own: usize, theirs: usize| {
            usize::from(
                self.read(Side::Source, wanted.args[own]) == self.read(Side::Code, found.args[theirs]),
            )
        };
        opcode.is_some_and(Opcode::is_commutative)
            && agrees(0, 1) + agrees(1, 0) > agrees(0, 0) + agrees(1, 1)
    }

    fn execute(&mut self, point: Point, wanted: &Inst, found: &Inst) {
        let is_turned = self.is_turned(wanted, found);
        self.matches
            .get_mut(point.1)
            .into_iter()
            .for_each(|entry| *entry = Some(Match { inst: point.0, is_turned }));
        let across = |operand: usize| match operand.checked_sub(wanted.defs.len()) {
            Some(arg @ (0 | 1)) if is_turned => wanted.defs.len() + 1 - arg,
            _ => operand,
        };
        for (operand, &expected) in (wanted.defs.len()..).zip(&wanted.args) {
            let actual = found.operand(across(operand));
            let (right, held) = (self.read(Side::Source, expected), self.read(Side::Code, actual));
            // Only machine code that is its own source can read what it never wrote.
            let is_own_garbage = right == Value::Unknown && std::ptr::eq(self.pair.source, self.pair.code);
            if (right != held || right == Value::Unknown) && !is_own_garbage {
                let origin = self.writes(Side::Source, expected)[0].and_then(|write| write.var);
                let writes = self.writes(Side::Code, actual);
                let culprit = self.blame.culprit(point.1, [expected.var(), origin], writes);
                let (holds, writer) =
                    (culprit.and_then(|write| write.var), culprit.map(|write| write.inst as usize));
                self.report(
                    point.1,
                    Some(across(operand)),
                    FaultKind::WrongValue {
                        inst: point.0,
                        operand,
                        holds,
                        writer,
                        reload: None,
                        path: Vec::new(),
                    },
                );
            }
        }
        for (index, expected) in wanted.operands().enumerate() {
            self.check_class(point.1, across(index), expected, found);
        }
        if let Op::Call(_) = found.op {
            self.forget(&self.clobbered.clone(), Some(Write { inst: point.1 as u32, var: None }));
        }
        for (&expected, &actual) in wanted.defs.iter().zip(&found.defs) {
            let value = self.facts.fresh();
            self.write(Side::Source, point.0, expected, value, expected.var());
            self.write(Side::Code, point.1, actual, value, expected.var());
        }
    }

    fn check_class(&mut self, at: usize, index: usize, expected: Operand, found: &Inst) {
        let Some(var) = expected
            .var()
            .map(|var| &self.pair.source.vars[var])
            .filter(|var| var.register.is_some() || var.class.is_some())
        else {
            return;
        };
        let (machine, actual) = (self.pair.machine, found.operand(index));
        let register = self.pair.register(actual);
        let may_be_elsewhere = matches!(found.op, Op::Params | Op::Ret) && register.is_none();
        let sentence = match var.class {
            None if register != var.register => format!("the source names the register {} here", var.name),
            Some(class) if !may_be_elsewhere && !register.is_some_and(|reg| machine.allows(class, reg)) => {
                format!(
                    "`{}` must be in a register of class `{}`",
                    var.name,
                    machine.target.class_name(class)
                )
            }
            _ => return,
        };
        self.report(at, Some(index), FaultKind::Constraint(sentence));
    }

    fn check_callee_saved(&mut self, at: usize) {
        let is_lost = |&&(reg, place): &&(Reg, Place)| {
            self.facts.get(self.first_register + Place::from(reg.0)) != self.facts.get(place)
        };
        if let Some(&(reg, _)) = self.saved.iter().find(is_lost) {
            self.report(at, None, FaultKind::NotRestored(reg));
        }
    }
}
