//! The instructions that may move. Each side runs its own, and they match if they give the same term.
//!
//! A load's term includes the state of its memory, which is a place like any other: each store gives it a
//! fresh value.

use cranelift_entity::SecondaryMap;
use regscope_ir::order::Order;
use regscope_ir::{Function, Inst, Label, Meaning, Op};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::copies::Content;
use super::{Side, Walk};
use crate::check::facts::{Place, Value, Writes};
use crate::check::likeness::{across, argument, mirror};
use crate::check::operations::{Memory, are_disjoint, may_change_all_memory, may_move, may_trap};
use crate::check::terms::{Equation, Maker, Term};
use crate::check::{FaultKind, Match, Pair};

/// What a walk needs to let instructions move.
pub struct Moved<'a> {
    /// The first stands for all memory.
    pub states: std::ops::Range<Place>,
    /// One for each memory that the source stores to.
    state_of: FxHashMap<Memory<'a>, Place>,
    /// For the source's instructions that name a class or a register, why none of the code's will do.
    misfits: FxHashMap<u32, Option<(usize, usize, String)>>,
    /// For each side's labels, the ways in.
    ways_in: [SecondaryMap<Label, u32>; 2],
    /// Who wrote each argument of the code. They are noted only to explain faults.
    writers: Option<FxHashMap<[usize; 2], Writes>>,
}

impl<'a> Moved<'a> {
    pub fn new(pair: &Pair<'a>, first_state: Place, explains: bool) -> Self {
        let stores = pair.source.body.iter().filter(|inst| !may_move(inst));
        let mut state_of = FxHashMap::default();
        for memory in stores.filter_map(|inst| Memory::of(pair.source_program, pair.source, inst)) {
            let next = first_state + 1 + state_of.len() as Place;
            state_of.entry(memory).or_insert(next);
        }
        Moved {
            states: first_state..first_state + 1 + state_of.len() as Place,
            state_of,
            misfits: FxHashMap::default(),
            ways_in: [pair.source, pair.code].map(ways_in),
            writers: explains.then(FxHashMap::default),
        }
    }

    pub(super) fn is_join(&self, side: Side, label: Label) -> bool {
        self.ways_in[side as usize][label] > 1
    }
}

fn ways_in(function: &Function) -> SecondaryMap<Label, u32> {
    let mut ways = SecondaryMap::new();
    for (before, inst) in function.body.iter().zip(&function.body[1..]) {
        match inst.op {
            Op::Label(label) => ways[label] += u32::from(before.op.falls_through()),
            op => op.jump_target().into_iter().for_each(|label| ways[label] += 1),
        }
    }
    ways
}

fn is_bound(source: &Function, maker: Maker) -> bool {
    source.body[maker.inst as usize]
        .operands()
        .any(|own| own.var().is_some_and(|var| source.vars[var].is_bound()))
}

impl Walk<'_> {
    pub(super) fn compute(&mut self, side: Side, at: usize, inst: &Inst) {
        let (program, function) = self.side(side);
        let is_for_the_wave = inst.defs.first().is_some_and(|&def| match side {
            Side::Source => self.place(side, def).is_some_and(|place| self.is_uniform_variable(place)),
            Side::Code => self.pair.is_per_wave(def),
        });
        let form = self.operations.form((program, function), inst, 0, is_for_the_wave);
        let (mut args, mut is_mixed) = (SmallVec::<[Value; 3]>::new(), false);
        for arg in 0..form.arguments {
            let content = self.content(side, at, argument(inst, arg));
            is_mixed |= content.is_mixed;
            args.push(if content.value == Value::Unknown { self.facts.fresh() } else { content.value });
        }
        let meaning = inst.op.opcode().map(|opcode| opcode.info().meaning);
        let is_uniform = match meaning {
            Some(Meaning::Pure(_) | Meaning::Uniform) => args.iter().all(|&arg| self.facts.is_uniform(arg)),
            _ => false,
        };
        self.note_writers(side, at, inst);
        if let (Some(moved), Some(memory)) = (&self.moved, Memory::of(program, function, inst)) {
            let states = [Some(&moved.states.start), moved.state_of.get(&memory)];
            args.extend(states.into_iter().flatten().map(|&state| self.facts.get(state)));
        }
        let mut maker = Maker { inst: at as u32, is_turned: form.is_turned };
        let mut term = Term { operation: form.operation, result: 0, args };
        if form.is_turned {
            term.args.swap(0, 1);
        } else if form.is_symmetric && self.facts.terms.find(&term).is_none() {
            term.args.swap(0, 1);
            maker.is_turned = self.facts.terms.find(&term).is_some();
            term.args.swap(0, usize::from(!maker.is_turned));
        }
        for (result, &def) in inst.defs.iter().enumerate() {
            term.result = result as u32;
            let number = self
                .facts
                .terms
                .find(&term)
                .unwrap_or_else(|| self.facts.define(term.clone(), form.is_symmetric));
            let (source, value) = (self.pair.source, Value::Numbered(number));
            let before = self.facts.terms.equation(value).map_or([None; 2], |own| own.makers);
            let is_speculated = before[1].is_some_and(|own| self.facts.terms.speculated.contains(&own.inst));
            let is_kept = |old| match side {
                Side::Source => is_bound(source, old) && !is_bound(source, maker),
                Side::Code => is_speculated,
            };
            let is_new = before.iter().all(Option::is_none);
            let makers = self.facts.terms.count(number, side as usize, maker, is_kept);
            if let (0, [Some(wanted), Some(found)]) = (result, makers) {
                self.pair_up(wanted, found, side);
            }
            if is_new && matches!(inst.op, Op::Load(_)) {
                self.facts.terms.note_load(number);
            }
            if is_new && side == Side::Code && may_trap(inst) && self.pair.machine.target.convention.is_some()
            {
                self.facts.terms.speculated.insert(maker.inst);
            }
            // `constraints` sees to it that the operands are per-wave too.
            if is_uniform || side == Side::Code && is_for_the_wave {
                self.facts.mark_uniform(value);
            }
            let made_as = if side == Side::Source { Some(maker) } else { makers[0] };
            let var = made_as.and_then(|own| source.body[own.inst as usize].defs[result].var());
            self.write(side, at, def, Content { value, var, is_mixed });
        }
    }

    /// At a return, or a call that may not return, the source must have caught up.
    pub(super) fn check_speculation(&mut self) {
        for at in self.facts.terms.speculated_in_order() {
            let sentence = "on some path this runs and the source's does not, and on a CPU a load or a division may trap";
            self.report(at as usize, None, FaultKind::Constraint(sentence.to_owned()));
        }
    }

    fn note_writers(&mut self, side: Side, at: usize, inst: &Inst) {
        if side == Side::Code
            && let Some(mut writers) = self.moved.as_mut().and_then(|moved| moved.writers.take())
        {
            writers.extend(inst.args.iter().zip(0..).map(|(&own, arg)| ([at, arg], self.writes(side, own))));
            self.moved.as_mut().expect("they were taken from it").writers = Some(writers);
        }
    }

    /// `last` is the side that has just computed the value.
    fn pair_up(&mut self, wanted: Maker, found: Maker, last: Side) {
        let matched = Match { inst: wanted.inst as usize, is_turned: wanted.is_turned != found.is_turned };
        let at = found.inst as usize;
        self.facts.terms.speculated.remove(&found.inst);
        if last == Side::Code || self.matches[at].is_none() {
            self.matches[at] = Some(matched);
        }
        if is_bound(self.pair.source, wanted) {
            let misfit = self.misplaced_operand(
                &self.pair.source.body[matched.inst],
                &self.pair.code.body[at],
                matched,
            );
            let misfit = misfit.map(|(operand, sentence)| (at, operand, sentence));
            let misfits = &mut self.moved.as_mut().expect("instructions may move").misfits;
            if misfit.is_none() || !misfits.contains_key(&wanted.inst) {
                misfits.insert(wanted.inst, misfit);
            }
        }
    }

    pub(super) fn report_misfits(&mut self) {
        let misfits = self.moved.as_mut().map(|moved| std::mem::take(&mut moved.misfits)).unwrap_or_default();
        let mut misfits: Vec<_> = misfits.into_iter().filter_map(|(inst, own)| Some((inst, own?))).collect();
        misfits.order_by(|own| own.0);
        for (_, (at, operand, sentence)) in misfits {
            self.report(at, Some(operand), FaultKind::Constraint(sentence));
        }
    }

    /// After a matched instruction, earlier loads of what it may have changed are other values than later ones.
    pub(super) fn change_memory(&mut self, inst: &Inst) {
        let Some(moved) = &self.moved else { return };
        let state = match Memory::of(self.pair.source_program, self.pair.source, inst) {
            Some(memory) => moved.state_of.get(&memory).copied(),
            None => may_change_all_memory(inst).then_some(moved.states.start),
        };
        if let Some(state) = state {
            let (old, new, pair) = (self.facts.get(state), self.facts.fresh(), self.pair);
            self.facts.set(state, new, [None; 2]);
            let address = [0, 1].map(|arg| self.read(Side::Source, argument(inst, arg)));
            self.facts.terms.carry_loads([old, new], |own| {
                let mut makers = [pair.source, pair.code].into_iter().zip(own.makers);
                makers.find_map(|(function, maker)| function.body.get(maker?.inst as usize)).is_some_and(
                    |load| {
                        let counts_bytes = pair.source_program.notation.is_some();
                        load.args.len() > 1
                            && are_disjoint(
                                [(load, [own.term.args[0], own.term.args[1]]), (inst, address)],
                                counts_bytes,
                            )
                    },
                )
            });
        }
    }

    /// The equations of a right value and a wrong one, if the code computed what the source never did.
    fn stray(&self, [right, held]: [Value; 2]) -> Option<([Maker; 2], [&Equation; 2])> {
        let (wanted, found) = (self.facts.terms.equation(right)?, self.facts.terms.equation(held)?);
        found.makers[0].is_none().then_some(([wanted.makers[0]?, found.makers[1]?], [wanted, found]))
    }

    /// A wrong value shows only where an effect reads it. This follows both terms back to the first
    /// instruction that went astray, and says whether there was one to report.
    pub(super) fn report_first_stray(&mut self, mut values: [Value; 2]) -> bool {
        let mut first = None;
        while let Some((mut makers, [wanted, found])) = self.stray(values) {
            let (right, mut held) = (&wanted.term, found.term.clone());
            if !right.is_like(&held) {
                first = Some((makers, None));
                break;
            }
            let opcode = self.pair.code.body[makers[1].inst as usize].op.opcode();
            if opcode.is_some_and(|opcode| mirror(opcode) == Some(opcode))
                && (right.args[0] == held.args[1] || right.args[1] == held.args[0])
            {
                held.args.swap(0, 1);
                makers[1].is_turned ^= true;
            }
            let Some(arg) = (0..held.args.len()).find(|&arg| right.args[arg] != held.args[arg]) else {
                break;
            };
            (first, values) = (Some((makers, Some(arg))), [right.args[arg], held.args[arg]]);
        }
        let Some((makers, arg)) = first else { return false };
        let point = makers.map(|maker| maker.inst as usize);
        let (wanted, found) = (&self.pair.source.body[point[0]], &self.pair.code.body[point[1]]);
        match arg.map(|arg| makers.map(|maker| across(maker.is_turned, arg))) {
            Some([own, theirs]) if own < wanted.args.len() && theirs < found.args.len() => {
                let writers = self.moved.as_ref().and_then(|moved| moved.writers.as_ref());
                let writes =
                    writers.and_then(|all| all.get(&[point[1], theirs])).copied().unwrap_or_default();
                self.report_wrong_value(point, (wanted, own), (found, theirs), None, writes);
            }
            Some(_) if Memory::of(self.pair.code_program, self.pair.code, found).is_some() => {
                let sentence =
                    "this load has changed places with an instruction that may change what it loads";
                self.report(point[1], None, FaultKind::Constraint(sentence.to_owned()));
            }
            _ => self.report_mismatch(point),
        }
        true
    }
}
