//! The instructions that only move facts, and the writes that all instructions make.

use super::{SPINNING, Side, Walk};
use crate::check::facts::{Place, Value, Write};
use crate::ir::{Inst, Op, Operand, Var};
use crate::target::Reg;

/// A value on its way to a place.
#[derive(Clone, Copy)]
pub struct Content {
    pub value: Value,
    /// The source's variable that it was made as.
    pub var: Option<Var>,
    /// See [`Write::is_mixed`].
    pub is_mixed: bool,
}

/// How far one side has been run.
pub struct Skipped {
    /// The next instruction that must match.
    pub to: usize,
    /// The latest jump on the way, or 0.
    pub furthest_jump: usize,
}

impl Walk<'_> {
    /// Runs one side up to its next instruction that must match. `kept` becomes the places that
    /// matter there, if the source passed a label.
    pub(super) fn skip_copies(
        &mut self,
        side: Side,
        mut at: usize,
        kept: &mut Option<Vec<Place>>,
    ) -> Skipped {
        let body = &if side == Side::Source { self.pair.source } else { self.pair.code }.body;
        let mut furthest_jump = 0;
        for _ in 0..=body.len() {
            let Some(inst) = body.get(at) else { return Skipped { to: at, furthest_jump } };
            match inst.op {
                Op::Label(label) if side == Side::Source => *kept = Some(self.needed[label].clone()),
                Op::Label(_) => self.pass_boundary(at, true),
                Op::Jump(label) => {
                    furthest_jump = furthest_jump.max(at);
                    at = self.labels[side as usize][label] as usize - 1;
                }
                Op::Mov | Op::Swap => {
                    let moved =
                        [inst.args[0], inst.args[inst.args.len() - 1]].map(|arg| self.content(side, at, arg));
                    for (&def, content) in inst.defs.iter().zip(moved) {
                        self.write(side, at, def, content);
                    }
                }
                Op::Nop | Op::Wait => {}
                _ => match self.known_uniform(side, at, inst) {
                    Some(content) => self.write(side, at, inst.defs[0], content),
                    None => return Skipped { to: at, furthest_jump },
                },
            }
            if let Some(kept) = kept.as_mut().filter(|_| side == Side::Source) {
                kept.extend(inst.defs.iter().filter_map(|&def| self.place(side, def)));
            }
            at += 1;
        }
        Skipped { to: SPINNING, furthest_jump }
    }

    fn content(&self, side: Side, at: usize, operand: Operand) -> Content {
        let writes = self.writes(side, operand);
        let is_mixed = side == Side::Code
            && !self.is_per_wave(operand)
            && writes
                .iter()
                .flatten()
                .any(|write| write.is_mixed || self.waves.may_merge(write.inst as usize, at));
        Content { value: self.read(side, operand), var: writes[0].and_then(|write| write.var), is_mixed }
    }

    /// What an instruction loads, if that is a uniform at an index that is known here.
    fn known_uniform(&mut self, side: Side, at: usize, inst: &Inst) -> Option<Content> {
        let Op::Resource(opcode, name) = inst.op else { return None };
        if !crate::check::loads_a_uniform(inst) {
            return None;
        }
        let index = self.content(side, at, inst.args.first().copied().unwrap_or(Operand::Int(0)));
        let Value::Constant(offset) = index.value else { return None };
        let program = if side == Side::Source { self.pair.source_program } else { self.pair.code_program };
        let next = self.uniforms.len() as u32;
        let number = *self.uniforms.entry((opcode, &program.symbols[name], offset)).or_insert(next);
        let var = if side == Side::Source { inst.defs[0].var() } else { None };
        Some(Content { value: Value::Uniform(number), var, is_mixed: index.is_mixed })
    }

    pub(super) fn is_per_wave(&self, operand: Operand) -> bool {
        self.pair.register(operand).is_some_and(|reg| self.pair.machine.target.file_of(reg).per_wave)
    }

    pub(super) fn write(&mut self, side: Side, at: usize, operand: Operand, content: Content) {
        let Some(place) = self.place(side, operand) else { return };
        let Content { mut value, var, is_mixed } = content;
        match side {
            Side::Source if self.is_uniform_variable(place) => self.facts.mark_uniform(value),
            // The whole wave gets one lane's value.
            Side::Code if (is_mixed || !self.facts.is_uniform(value)) && self.is_per_wave(operand) => {
                value = Value::Unknown;
            }
            _ => {}
        }
        if let (Side::Code, Operand::Slot(slot)) = (side, operand) {
            self.blame.note_store(at, slot, var);
        }
        self.facts.set(place, value, [Some(Write { inst: at as u32, var, is_mixed }), None]);
    }

    pub(super) fn forget(&mut self, registers: &[Reg], write: Option<Write>) {
        for reg in registers {
            self.facts.set(self.first_register + Place::from(reg.0), Value::Unknown, [write, None]);
        }
    }

    pub(super) fn pass_boundary(&mut self, at: usize, is_label: bool) {
        let lost = self.waves.lost_at(at, is_label).to_vec();
        self.forget(&lost, None);
    }
}
