//! Instructions and their operands.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{
    Array, Atomic, Effect, Label, Linkage, Mark, Meaning, Opaque, Opcode, Origin, Reason, Symbol, Type, Var,
    Width,
};
use crate::error::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Operand {
    Var(Var),
    /// A word of the function's own spill memory, written `[3]`.
    Slot(u32),
    /// A literal's bits. `Int` and `Float` differ only in how they are printed.
    Int(u32),
    Float(u32),
}

impl Operand {
    pub fn var(self) -> Option<Var> {
        if let Operand::Var(var) = self { Some(var) } else { None }
    }

    pub fn slot(self) -> Option<u32> {
        if let Operand::Slot(slot) = self { Some(slot) } else { None }
    }

    pub fn literal(self) -> Option<u32> {
        if let Operand::Int(bits) | Operand::Float(bits) = self { Some(bits) } else { None }
    }
}

impl From<Var> for Operand {
    fn from(var: Var) -> Self {
        Operand::Var(var)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Cond {
    /// The one argument is not zero.
    Nonzero,
    /// A comparing opcode gives 1 for the two arguments.
    Compare(Opcode),
    /// `if ?`: the next draw from the sequence with this number.
    Chance(u32),
    /// A real machine's condition, which is the same for the whole wave.
    Opaque,
    /// A real machine's test that no lane is active.
    NoLanes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Test {
    pub cond: Cond,
    pub negated: bool,
}

impl Test {
    pub fn new(cond: Cond) -> Self {
        Test { cond, negated: false }
    }

    /// The test that passes exactly when this one fails.
    pub fn inverted(self) -> Self {
        match self.cond {
            Cond::Compare(opcode) if let Some(opposite) = opcode.opposite() => {
                Test { cond: Cond::Compare(opposite), ..self }
            }
            _ => Test { negated: !self.negated, ..self },
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Space {
    /// `mem[…]`
    Global,
    /// `shared[…]`, the workgroup's local memory.
    Shared,
    Array(Array),
    /// `tab[…]`, where nothing declares `tab`: memory of its own, which takes no register.
    Named(Symbol),
    /// The one word of `load home`.
    Word(Symbol),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Op {
    /// Defines the function's inputs. It is not counted as an instruction, and nor is a label.
    Params,
    Label(Label),
    Jump(Label),
    Branch(Test, Label),
    /// Leaves the function, as running off the entry's end does. The arguments are its results.
    Ret,
    Call(Symbol),
    /// A copy. From a literal it is a constant, to a slot a spill, and from a slot a reload.
    Mov,
    /// Defines `a, b` from the arguments `b, a`.
    Swap,
    /// Stands right after a label, or another phi. It has an argument for each way into that label, in the order
    /// of the text, which is read on that edge. A label's phis act at once.
    Phi,
    Nop,
    /// Does nothing but hold its marks: `s_waitcnt`.
    Wait,
    /// An opcode from the table.
    Plain(Opcode),
    /// An opcode from the table that names a texture or a uniform.
    Resource(Opcode, Symbol),
    /// Arguments: address, literal offset. Several results take consecutive words.
    Load(Space),
    /// Arguments: address, literal offset, then the values.
    Store(Space),
    /// Arguments: address, literal offset, then the operands. The result is the old word.
    Atomic(Atomic, Space),
    Opaque(Opaque),
}

impl Op {
    pub fn opcode(self) -> Option<Opcode> {
        if let Op::Plain(opcode) | Op::Resource(opcode, _) = self { Some(opcode) } else { None }
    }

    pub fn jump_target(self) -> Option<Label> {
        if let Op::Jump(label) | Op::Branch(_, label) = self { Some(label) } else { None }
    }

    pub fn falls_through(self) -> bool {
        !matches!(self, Op::Jump(_) | Op::Ret) && !matches!(self.effect(), Effect::Returns | Effect::Ends)
    }

    pub fn ends_block(self) -> bool {
        matches!(self, Op::Branch(..)) || !self.falls_through()
    }

    /// That of an opaque instruction.
    pub fn effect(self) -> Effect {
        if let Op::Opaque(opaque) = self { opaque.effect } else { Effect::None }
    }

    pub fn is_instruction(self) -> bool {
        !matches!(self, Op::Params | Op::Label(_))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Inst {
    pub op: Op,
    /// Several results are a tuple, except those of `Params`, `Call`, `Swap` and MIR.
    pub defs: SmallVec<[Operand; 2]>,
    pub args: SmallVec<[Operand; 3]>,
    /// Bit `i` is set if `args[i]` continues a tuple.
    pub joined: u64,
    /// Whether the last argument is a predicate. Where it is 0, nothing happens and the results are 0.
    pub predicated: bool,
    #[serde(default)]
    pub linkage: Linkage,
    #[serde(default)]
    pub width: Width,
    pub marks: Vec<Mark>,
    /// In allocated code, the variable that each operand holds, results first.
    pub values: SmallVec<[Option<Var>; 4]>,
    pub span: Span,
    pub origin: Origin,
}

impl Inst {
    pub fn new(
        op: Op,
        defs: impl IntoIterator<Item = Operand>,
        args: impl IntoIterator<Item = Operand>,
        span: Span,
    ) -> Self {
        Inst {
            op,
            defs: defs.into_iter().collect(),
            args: args.into_iter().collect(),
            joined: 0,
            predicated: false,
            linkage: Linkage::Convention,
            width: Width::Word,
            marks: Vec::new(),
            values: SmallVec::new(),
            span,
            origin: Origin::default(),
        }
    }

    /// An instruction without operands that is inserted for the sake of `self`.
    pub fn companion(&self, op: Op, reason: Reason) -> Inst {
        Inst { origin: Origin { inst: self.origin.inst, reason }, ..Inst::new(op, [], [], self.span) }
    }

    /// A copy that is inserted for the sake of `self`.
    pub fn companion_mov(&self, to: impl Into<Operand>, from: impl Into<Operand>, reason: Reason) -> Inst {
        let mut mov = self.companion(Op::Mov, reason);
        mov.defs.push(to.into());
        mov.args.push(from.into());
        mov
    }

    /// Appends arguments that need consecutive registers. They must be among the first 64.
    pub fn push_tuple(&mut self, members: impl IntoIterator<Item = Operand>) {
        for (position, member) in members.into_iter().enumerate() {
            if position > 0 {
                self.joined |= 1 << self.args.len();
            }
            self.args.push(member);
        }
    }

    /// Results, then arguments. Tables with an entry per operand use this order.
    pub fn operands(&self) -> impl Iterator<Item = Operand> + '_ {
        self.defs.iter().chain(&self.args).copied()
    }

    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Operand> {
        self.defs.iter_mut().chain(&mut self.args)
    }

    pub fn operand(&self, index: usize) -> Operand {
        index.checked_sub(self.defs.len()).map_or_else(|| self.defs[index], |arg| self.args[arg])
    }

    pub fn operand_count(&self) -> usize {
        self.defs.len() + self.args.len()
    }

    pub fn def_vars(&self) -> impl Iterator<Item = Var> + '_ {
        self.defs.iter().filter_map(|def| def.var())
    }

    /// Those that it reads where it stands, which a phi's are not.
    pub fn arg_vars(&self) -> impl Iterator<Item = Var> + '_ {
        let read = if matches!(self.op, Op::Phi) { &[][..] } else { &self.args };
        read.iter().filter_map(|arg| arg.var())
    }

    /// The destination and source of a copy between variables.
    pub fn as_copy(&self) -> Option<(Var, Var)> {
        if matches!(self.op, Op::Mov) { self.defs[0].var().zip(self.args[0].var()) } else { None }
    }

    /// The same, or that of each copy that a phi stands for.
    pub fn copies(&self) -> impl Iterator<Item = (Var, Var)> + '_ {
        let sources = if matches!(self.op, Op::Mov | Op::Phi) { &self.args[..] } else { &[] };
        sources.iter().filter_map(|source| self.defs[0].var().zip(source.var()))
    }

    pub fn defines_tuple(&self) -> bool {
        let is_pair =
            || self.op.opcode().is_some_and(|opcode| matches!(opcode.info().meaning, Meaning::Pair(_)));
        self.defs.len() > 1
            && !matches!(self.op, Op::Params | Op::Call(_) | Op::Swap)
            && self.linkage != Linkage::Placed
            && !is_pair()
    }

    /// The arguments as they are written: a range of `args` for each tuple or single operand.
    pub fn arg_groups(&self) -> impl Iterator<Item = Range<usize>> + '_ {
        let mut next = 0;
        std::iter::from_fn(move || {
            let start = next;
            next += 1 + self.joined.checked_shr(start as u32 + 1).unwrap_or(0).trailing_ones() as usize;
            (start < self.args.len()).then_some(start..next)
        })
    }

    /// Every tuple, as a range of [`Inst::operands`].
    pub fn tuples(&self) -> impl Iterator<Item = Range<usize>> + '_ {
        let defs = self.defs.len();
        let args = self.arg_groups().take_while(|_| self.joined != 0).filter(|group| group.len() > 1);
        self.defines_tuple()
            .then_some(0..defs)
            .into_iter()
            .chain(args.map(move |group| group.start + defs..group.end + defs))
    }

    /// Whether the calling convention places its operands.
    pub fn follows_convention(&self, function: &super::Function) -> bool {
        (matches!(self.op, Op::Call(_)) || matches!(self.op, Op::Params | Op::Ret) && !function.is_entry())
            && matches!(self.linkage, Linkage::Convention)
    }

    /// Whether it is an instruction that assembly leaves unwritten, such as the return at the end of a piece.
    pub fn is_unwritten(&self) -> bool {
        self.linkage == Linkage::Placed && self.span.start == self.span.end
    }

    /// Whether it overwrites the caller-saved registers.
    pub fn clobbers(&self) -> bool {
        matches!(self.op, Op::Call(_)) && self.linkage != Linkage::Plain
    }

    /// Whether it stands for code that is not there, or was not understood.
    pub fn is_gap(&self) -> bool {
        self.op.effect() == Effect::Gap
    }

    pub fn predicate(&self) -> Option<Operand> {
        self.args.last().copied().filter(|_| self.predicated)
    }

    /// The arguments without the predicate.
    pub fn plain_args(&self) -> &[Operand] {
        &self.args[..self.args.len() - usize::from(self.predicated)]
    }

    /// Whether it loads a uniform that it names in full, and so gives the same value anywhere.
    pub fn is_fixed_load(&self) -> bool {
        matches!(self.op, Op::Resource(opcode, _) if matches!(opcode.info().meaning, Meaning::Uniform))
            && self.args.iter().all(|arg| arg.literal().is_some())
            && self.defs.len() == 1
            && !self.predicated
    }

    /// Whether it matters that it runs, even if nothing reads its results.
    pub fn has_effect(&self) -> bool {
        match self.op.opcode().map(|opcode| opcode.info().meaning) {
            Some(
                Meaning::Pure(_)
                | Meaning::Derivative(_)
                | Meaning::Sample
                | Meaning::Size
                | Meaning::Uniform
                | Meaning::Interpolate,
            ) => false,
            Some(_) => true,
            None => !matches!(self.op, Op::Mov | Op::Load(_)) || !self.marks.is_empty(),
        }
    }

    /// Whether it would mean something else if more lanes ran it. Only these can be predicated.
    pub fn needs_predicate(&self) -> bool {
        match self.op.opcode() {
            Some(opcode) => self.has_effect() || matches!(opcode.info().meaning, Meaning::Derivative(_)),
            None => matches!(self.op, Op::Call(_) | Op::Store(_) | Op::Atomic(..)),
        }
    }

    /// Whether a scalar unit, which writes per-wave registers, can run it.
    pub fn is_scalar(&self) -> bool {
        matches!(self.op, Op::Mov | Op::Swap)
            || self.op.opcode().map(Opcode::info).is_some_and(|info| match info.meaning {
                Meaning::Pure(_) => !info.args.contains(&Type::F32) && info.result != Some(Type::F32),
                meaning => matches!(meaning, Meaning::Uniform),
            })
    }
}
