//! Arithmetic instructions, a channel at a time.
//!
//! TGSI reads all sources before it writes any channel. The channels are therefore ordered so that
//! none overwrites what another still needs, and only a true cycle, as in `MOV a.xy, a.yx`, takes
//! a temporary. Hardware negates a source for free, so a `-` is folded into the opcode
//! wherever that gives the same bits.

use regscope_ir::{Opcode, Operand, Type};

use super::builder::Expr;
use super::storage::Place;
use super::{Lowering, negation};
use crate::tgsi::opcodes::Formula;
use crate::tgsi::syntax::{self, Channel, Instruction};

/// Channels of the destination that get the same value.
struct Group {
    channels: Vec<Channel>,
    /// For each source, the components of its register that the value is computed from.
    reads: Vec<Vec<Channel>>,
}

/// A value whose negation has not been applied.
#[derive(Clone, Copy)]
struct Signed {
    value: Operand,
    negated: bool,
}

impl Signed {
    fn plus(value: Operand) -> Self {
        let negated = false;
        Signed { value, negated }
    }

    fn times_minus_one(self, flip: bool) -> Self {
        let negated = self.negated != flip;
        Signed { negated, ..self }
    }
}

impl Lowering<'_> {
    pub(super) fn alu(&mut self, formula: Formula, to: &syntax::Operand, instruction: &Instruction) {
        let sources = &instruction.sources;
        let mut pending = groups(formula, to, sources);
        let mut set_aside = Vec::new();
        while !pending.is_empty() {
            let is_harmless = |&at: &usize| {
                let mut others = pending.iter().enumerate().filter(|(other, _)| *other != at);
                others.all(|(_, reader)| !overwrites(&pending[at], to, reader, sources))
            };
            let harmless = (0..pending.len()).find(is_harmless);
            let group = pending.remove(harmless.unwrap_or(0));
            let mut expr = self.formula(formula, sources, group.channels[0]);
            if instruction.saturate {
                expr = self.code.modified(expr, Opcode::Sat);
            }
            if harmless.is_some() {
                self.write(to, &group.channels, expr);
            } else {
                let held = self.code.temporary();
                self.code.emit([held], expr);
                set_aside.push((group.channels, held));
            }
        }
        for (channels, held) in set_aside {
            self.write(to, &channels, Expr::copy(held));
        }
    }

    /// Computes `expr` once, and copies it to the other channels.
    pub(super) fn write(&mut self, to: &syntax::Operand, channels: &[Channel], mut expr: Expr) {
        for &channel in channels {
            let place = self.place(to, channel);
            place.assign(&mut self.code, expr.clone());
            if let (Place::Var(var), None) = (place, expr.ready()) {
                expr = Expr::copy(var);
            }
        }
    }

    fn formula(&mut self, formula: Formula, sources: &[syntax::Operand], channel: Channel) -> Expr {
        match formula {
            Formula::Copy(ty) => self.fetch(&sources[0], channel, ty),
            Formula::Interpolated(_) => self.fetch(&sources[0], channel, Type::F32),
            Formula::Compound(compound) => self.compound(compound, sources, channel),
            Formula::Each(opcode) => self.apply(opcode, sources, channel),
            Formula::FromX(opcode) => self.apply(opcode, sources, 0),
            Formula::Dot(length) => {
                let [a, b] = self.signed(sources, 0, Type::F32);
                let first = self.multiply(a, b);
                (1..length).fold(first, |sum, channel| {
                    let sum = Signed::plus(self.code.value(sum));
                    let [a, b] = self.signed(sources, channel, Type::F32);
                    self.multiply_add(a, b, sum)
                })
            }
            Formula::Lerp => {
                let [a, b, c] = self.signed(sources, channel, Type::F32);
                let difference = self.add(b, c.times_minus_one(true), Type::F32);
                let difference = Signed::plus(self.code.value(difference));
                self.multiply_add(a, difference, c)
            }
            Formula::ToAddress(rounding) => {
                let rounded = self.apply(rounding, sources, channel);
                Expr::plain(Opcode::F2i, [self.code.value(rounded)])
            }
        }
    }

    fn apply(&mut self, opcode: Opcode, sources: &[syntax::Operand], channel: Channel) -> Expr {
        match opcode {
            Opcode::Fadd | Opcode::Add => {
                let [a, b] = self.signed(sources, channel, opcode.arg_type(0));
                self.add(a, b, opcode.arg_type(0))
            }
            Opcode::Fmul => {
                let [a, b] = self.signed(sources, channel, Type::F32);
                self.multiply(a, b)
            }
            Opcode::Fmad => {
                let [a, b, c] = self.signed(sources, channel, Type::F32);
                self.multiply_add(a, b, c)
            }
            _ => {
                let read = |(at, source)| self.read(source, channel, opcode.arg_type(at));
                Expr::plain(opcode, sources.iter().enumerate().map(read))
            }
        }
    }

    fn signed<const N: usize>(
        &mut self,
        sources: &[syntax::Operand],
        channel: Channel,
        ty: Type,
    ) -> [Signed; N] {
        std::array::from_fn(|at| {
            let magnitude = self.fetch_without_sign(&sources[at], channel, ty);
            Signed::plus(self.code.value(magnitude)).times_minus_one(sources[at].negated)
        })
    }

    fn add(&mut self, a: Signed, b: Signed, ty: Type) -> Expr {
        let (add, subtract) = match ty {
            Type::I32 => (Opcode::Add, Opcode::Sub),
            _ => (Opcode::Fadd, Opcode::Fsub),
        };
        match (a.negated, b.negated) {
            (false, false) => Expr::plain(add, [a.value, b.value]),
            (false, true) => Expr::plain(subtract, [a.value, b.value]),
            (true, false) => Expr::plain(subtract, [b.value, a.value]),
            (true, true) => {
                let minus_a = self.code.modified(Expr::copy(a.value), negation(ty));
                Expr::plain(subtract, [self.code.value(minus_a), b.value])
            }
        }
    }

    fn multiply(&mut self, a: Signed, b: Signed) -> Expr {
        let is_negative = a.negated != b.negated;
        if self.zero_wins() {
            return Expr::plain(Opcode::Fmulz, [self.negated_if(is_negative, a.value), b.value]);
        }
        Expr::plain(if is_negative { Opcode::Fnmul } else { Opcode::Fmul }, [a.value, b.value])
    }

    fn multiply_add(&mut self, a: Signed, b: Signed, c: Signed) -> Expr {
        let is_negative = a.negated != b.negated;
        if self.zero_wins() {
            let args = [self.negated_if(is_negative, a.value), b.value, self.negated_if(c.negated, c.value)];
            return Expr::plain(Opcode::Fmadz, args);
        }
        let opcode = match (is_negative, c.negated) {
            (false, false) => Opcode::Fmad,
            (false, true) => Opcode::Fmsub,
            (true, false) => Opcode::Fnmad,
            (true, true) => Opcode::Fnmsub,
        };
        Expr::plain(opcode, [a.value, b.value, c.value])
    }

    fn negated_if(&mut self, is_negated: bool, value: Operand) -> Operand {
        if !is_negated {
            return value;
        }
        let negated = self.code.modified(Expr::copy(value), Opcode::Fneg);
        self.code.value(negated)
    }
}

fn groups(formula: Formula, to: &syntax::Operand, sources: &[syntax::Operand]) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    for channel in to.letters.mask().channels() {
        let components = |source: &syntax::Operand| {
            let channels = formula.reads(channel);
            channels.map(|read| source.letters.select(read)).collect()
        };
        let reads = sources.iter().map(components).collect();
        match groups
            .iter_mut()
            .find(|group| group.reads == reads && formula.treats_alike(group.channels[0], channel))
        {
            Some(group) => group.channels.push(channel),
            None => groups.push(Group { channels: vec![channel], reads }),
        }
    }
    groups
}

/// Whether writing one group's channels may change what another reads, as a value or as an index.
fn overwrites(writer: &Group, to: &syntax::Operand, reader: &Group, sources: &[syntax::Operand]) -> bool {
    let writes = |register, indirect: bool, channel: &Channel| {
        to.may_name(register, indirect) && writer.channels.contains(channel)
    };
    let changes_value = sources.iter().zip(&reader.reads).any(|(source, reads)| {
        (reads.iter()).any(|channel| writes(source.register, source.is_computed(), channel))
    });
    let mut indices = sources.iter().flat_map(syntax::Operand::indices);
    changes_value || indices.any(|index| writes(index.address, false, &index.channel))
}
