//! Follows what names hold, so that an integer's bits are never taken for a float's, or the reverse.
//!
//! A use can come before the text that settles a type: a call before its function, or `x = 1` before
//! `x = 2.5` in the other arm. The parser then reads the text again with what it has [`Learnt`].

use rustc_hash::{FxHashMap, FxHashSet};

use super::expression::{Form, Value};
use super::parser::Parser;
use crate::error::{Error, Result, Span};
use crate::program::{Inst, Op, Opcode, Operand, Type, Var};

/// What the parser knows of a value. Operators take all but `Float` for an integer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Kind {
    Int,
    /// A comparison's 1 or 0.
    Truth,
    Float,
    /// Loaded, or built from bits, so it can be either.
    Bits,
    /// The value of an input or parameter that was given no type. Its uses decide.
    Input(Var),
    /// Not written yet.
    #[default]
    Unset,
}

impl Kind {
    pub fn of(ty: Type) -> Kind {
        match ty {
            Type::I32 => Kind::Int,
            Type::F32 => Kind::Float,
            Type::Any => Kind::Bits,
        }
    }

    pub fn ty(self) -> Type {
        match self {
            Kind::Int | Kind::Truth => Type::I32,
            Kind::Float => Type::F32,
            Kind::Bits | Kind::Input(_) | Kind::Unset => Type::Any,
        }
    }

    /// For a result that one `ret` gives as `self` and another as `other`.
    fn joined(self, other: Kind) -> Kind {
        let rank = |kind: Kind| match kind {
            Kind::Float => 4,
            Kind::Input(_) => 3,
            Kind::Int => 2,
            Kind::Truth => 1,
            Kind::Bits | Kind::Unset => 0,
        };
        if rank(other) > rank(self) { other } else { self }
    }
}

/// What a variable has held, and how it is used while it holds an input without a type.
#[derive(Clone, Copy, Default)]
pub(super) struct Uses {
    pub as_int: bool,
    as_float: bool,
    /// The first use as a float that takes no integer.
    needs_float: Option<Span>,
    /// Its first use as an integer below a `goto`, if nothing above has written it.
    read_past_jump: Option<Span>,
    has_held_truth: bool,
    has_held_other: bool,
}

/// A value that a variable is given.
#[derive(Clone, Copy)]
pub(super) struct Definition {
    pub span: Span,
    pub kind: Kind,
    /// Set for a decimal integer.
    pub number: Option<i64>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Signature {
    pub params: Vec<Param>,
    pub results: Vec<Kind>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Param {
    operand: Operand,
    /// What a decimal integer becomes.
    pub ty: Type,
    /// What any other argument must be. An opcode written `op a, b` demands nothing.
    pub demands: Type,
}

/// What one reading of the text passes to the next.
#[derive(Default)]
pub(super) struct Learnt<'a> {
    pub signatures: FxHashMap<&'a str, Signature>,
    /// Where the decimal integers start that share a variable with a float, and the arrays that get one.
    pub floats: FxHashSet<u32>,
}

impl Learnt<'_> {
    pub fn float_count(&self) -> usize {
        let floats = |signature: &Signature| {
            let types = signature
                .params
                .iter()
                .map(|param| param.ty)
                .chain(signature.results.iter().map(|kind| kind.ty()));
            types.filter(|&ty| ty == Type::F32).count()
        };
        self.signatures.values().map(floats).sum::<usize>() + self.floats.len()
    }
}

#[derive(Default)]
pub(super) struct Typing<'a> {
    pub learnt: Learnt<'a>,
    /// The functions whose signatures this reading has asked for.
    pub consulted: FxHashSet<&'a str>,
    /// Whether this reading has relied on something that it later found to be otherwise.
    pub is_outdated: bool,
    /// Without a float anywhere, nothing can be mistaken for one.
    pub has_floats: bool,
    /// Held back, since a second reading may clear it.
    pub error: Option<Error>,
}

impl<'a> Parser<'a> {
    pub fn mistyped(&mut self, span: Span, message: String) {
        self.typing.error.get_or_insert_with(|| Error::at(span, message));
    }

    pub fn kind_of(&self, value: &Value) -> Kind {
        match &value.form {
            Form::Operand(operand) => self.operand_kind(*operand),
            // `true` and `false` are the numbers that are words.
            Form::Number(_) if self.source[value.span.bytes()].ends_with(char::is_alphabetic) => Kind::Truth,
            Form::Number(_) => Kind::Int,
            Form::Not(_) => Kind::Truth,
            Form::Operation(inst) => self.result_kind(inst, 0, value.ty),
        }
    }

    pub fn operand_kind(&self, operand: Operand) -> Kind {
        match operand {
            Operand::Var(var) if self.scope.kinds[var] != Kind::Unset => self.scope.kinds[var],
            Operand::Var(var) if self.scope.function.vars[var].register.is_none() => Kind::Input(var),
            Operand::Float(_) => Kind::Float,
            _ => Kind::Bits,
        }
    }

    /// `ty` is the type that the instruction was read with.
    pub fn result_kind(&self, inst: &Inst, result: usize, ty: Type) -> Kind {
        let is_truth = |&arg: &Operand| self.operand_kind(arg) == Kind::Truth;
        match (inst.op, inst.op.opcode()) {
            (Op::Call(callee), _) => {
                let signature = self.typing.learnt.signatures.get(self.program.symbols[callee].as_str());
                signature.map_or(Kind::Bits, |signature| self.returned(signature, result, &inst.args))
            }
            (_, Some(opcode)) if opcode.is_comparison() || opcode == Opcode::IsZero => Kind::Truth,
            (_, Some(Opcode::And | Opcode::Or | Opcode::Xor)) if inst.args.iter().all(is_truth) => {
                Kind::Truth
            }
            (_, Some(opcode)) if works_on_bits(opcode) => Kind::Bits,
            _ => Kind::of(ty),
        }
    }

    /// A function that hands a parameter back gives whatever it was given.
    fn returned(&self, signature: &Signature, result: usize, args: &[Operand]) -> Kind {
        match signature.results.get(result) {
            Some(&Kind::Input(var)) => {
                let position = signature.params.iter().position(|param| param.operand == var.into());
                position.and_then(|at| args.get(at)).map_or(Kind::Bits, |&arg| self.operand_kind(arg))
            }
            Some(&kind) => kind,
            None => Kind::Bits,
        }
    }

    pub fn set_kind(&mut self, operand: Operand, kind: Kind) {
        let Operand::Var(var) = operand else { return };
        // Operators on registers are integer, whatever the registers hold.
        let is_register = self.scope.function.vars[var].register.is_some();
        self.scope.kinds[var] = if is_register { Kind::Bits } else { kind };
        let uses = &mut self.scope.uses[var];
        *if kind == Kind::Truth { &mut uses.has_held_truth } else { &mut uses.has_held_other } = true;
        self.typing.has_floats |= kind == Kind::Float;
    }

    /// Notes that a variable is given a value. One from before a branch that nothing has read since can
    /// meet it at a join, so if either is a float, both must be.
    pub fn note_definition(&mut self, var: Var, new: Definition) {
        if self.is_raw || self.scope.function.vars[var].register.is_some() {
            return;
        }
        let mut unread = std::mem::take(&mut self.scope.unread[var]);
        unread.pop_if(|last| last.span.start >= self.scope.straight_since);
        let is_float = |definition: &Definition| definition.kind == Kind::Float;
        if is_float(&new) {
            unread.drain(..).filter(|old| !is_float(old)).for_each(|old| self.require_float(var, old));
        } else if unread.last().is_some_and(is_float) {
            self.require_float(var, new);
        }
        unread.push(new);
        self.scope.unread[var] = unread;
        // A jump can lead from here to a read further up, which took the variable for an integer input.
        if let Some(read) = self.scope.uses[var].read_past_jump.filter(|_| is_float(&new)) {
            let name = self.scope.function.name_of(var);
            self.mistyped(
                read,
                format!("`{name}` is an i32 here and an f32 further down; above this, write `{name} = 0.0`"),
            );
        }
    }

    fn require_float(&mut self, var: Var, Definition { span, kind, number }: Definition) {
        match (kind, number) {
            (_, Some(0)) => {}
            (_, Some(_)) => self.learn_float(span),
            (Kind::Input(input), _) => {
                self.scope.uses[input].as_float = true;
                self.scope.uses[input].needs_float.get_or_insert(span);
            }
            (Kind::Int | Kind::Truth, _) => {
                let name = self.scope.function.name_of(var);
                self.mistyped(
                    span,
                    format!("`{name}` is an i32 here and an f32 on another path; convert with `i2f`"),
                );
            }
            _ => {}
        }
    }

    /// Has the next reading take the number or the array at `span` for floats.
    pub fn learn_float(&mut self, span: Span) {
        self.typing.is_outdated |= self.typing.learnt.floats.insert(span.start);
    }

    /// Notes that `value` is read as `wanted`. An opcode written `op a, b` takes any bits.
    pub fn note_use(&mut self, value: &Value, wanted: Type) {
        self.typing.has_floats |= wanted == Type::F32 || value.ty == Type::F32;
        if let Kind::Input(var) = self.kind_of(value) {
            if wanted == Type::I32 && self.scope.has_goto && self.scope.kinds[var] == Kind::Unset {
                self.scope.uses[var].read_past_jump.get_or_insert(value.span);
            }
            self.scope.uses[var].as_int |= wanted == Type::I32;
            self.scope.uses[var].as_float |= wanted == Type::F32;
        }
    }

    /// Refuses a value that is known not to be the `wanted` of `taker`.
    pub fn require(&mut self, value: &Value, wanted: Type, taker: &str) {
        self.note_use(value, wanted);
        if self.is_raw || value.is_whole_numbers() {
            return;
        }
        let (kind, text) = (self.kind_of(value), &self.source[value.span.bytes()]);
        match (wanted, kind.ty(), kind) {
            (Type::F32, Type::I32, _) => self.mistyped(
                value.span,
                format!("`{taker}` takes an f32, and `{text}` is an i32; convert with `i2f`"),
            ),
            (Type::I32, Type::F32, _) => self.mistyped(
                value.span,
                format!("`{taker}` takes an i32, and `{text}` is an f32; convert with `f2i`"),
            ),
            (Type::F32, _, Kind::Input(var)) => {
                _ = self.scope.uses[var].needs_float.get_or_insert(value.span)
            }
            _ => {}
        }
    }

    /// Whether `not` of this value means its opposite. Flipping a comparison's bits would never give 0.
    pub fn takes_logical_not(&mut self, value: &Value) -> bool {
        let Form::Operand(Operand::Var(var)) = value.form else { return self.kind_of(value) == Kind::Truth };
        if self.is_raw || self.scope.function.vars[var].register.is_some() {
            return false;
        }
        let Uses { has_held_truth, has_held_other, .. } = self.scope.uses[var];
        if has_held_truth && has_held_other {
            let name = self.scope.function.name_of(var);
            let message = format!(
                "`{name}` is not always a comparison; write `!{name}` for its opposite, or `~{name}` for its bits"
            );
            self.mistyped(value.span, message);
        }
        has_held_truth
    }

    /// A function's parameters, if they are known.
    pub fn params_of(&mut self, name: &'a str) -> Vec<Param> {
        if self.is_raw || !self.function_names.contains(name) {
            return Vec::new();
        }
        self.typing.consulted.insert(name);
        let signature = self.typing.learnt.signatures.get(name);
        signature.map_or(Vec::new(), |signature| signature.params.clone())
    }

    /// Gives a value of a `ret` the type that the function's other `ret`s give it.
    pub fn result(&mut self, value: Value, position: usize) -> Result<Operand> {
        let signature = self.scope.name.and_then(|name| self.typing.learnt.signatures.get(name));
        let known = signature.and_then(|signature| signature.results.get(position).copied());
        let wanted =
            if known == Some(Kind::Float) && self.registers.is_empty() { Type::F32 } else { Type::Any };
        self.require(&value, wanted, "ret");
        let kind = self.kind_of(&value);
        if let Some(name) = self.scope.name
            && (kind.ty() == Type::I32 || matches!(kind, Kind::Input(_)))
        {
            self.typing.consulted.insert(name);
        }
        let results = &mut self.scope.results;
        results.resize(results.len().max(position + 1), Kind::Bits);
        results[position] = results[position].joined(kind);
        self.operand(value, wanted)
    }

    /// At a function's end, types the inputs that it only uses as floats, and records its signature.
    pub fn settle_types(&mut self) {
        if self.is_raw {
            return;
        }
        let signature = if self.scope.name.is_some() { self.signature() } else { Signature::default() };
        for var in self.scope.function.vars.keys() {
            let Uses { as_int, as_float, needs_float, .. } = self.scope.uses[var];
            if as_float && !as_int {
                self.scope.function.vars[var].ty = Type::F32;
            } else if let Some(span) = needs_float {
                let name = self.scope.function.name_of(var);
                let ways = format!("convert with `i2f`, or declare `{name}: f32`");
                self.mistyped(
                    span,
                    format!("this takes an f32, and `{name}` is also used as an i32; {ways}"),
                );
            }
        }
        let Some(name) = self.scope.name else { return };
        let is_news = self.typing.learnt.signatures.get(name) != Some(&signature);
        self.typing.is_outdated |= is_news && self.typing.consulted.contains(name);
        self.typing.learnt.signatures.insert(name, signature);
    }

    fn signature(&self) -> Signature {
        let scope = &self.scope;
        let param = |operand: Operand| {
            let is_declared = operand.var().is_some_and(|var| scope.function.vars[var].ty == Type::F32);
            let uses = operand.var().map(|var| scope.uses[var]).unwrap_or_default();
            let (ty, demands) = match (uses.as_float, uses.as_int) {
                _ if is_declared || uses.needs_float.is_some() => (Type::F32, Type::F32),
                (true, false) => (Type::F32, Type::Any),
                (false, true) => (Type::I32, Type::I32),
                _ => (Type::Any, Type::Any),
            };
            Param { operand, ty, demands }
        };
        let settled = |&kind: &Kind| match kind {
            Kind::Input(var) if param(var.into()).demands != Type::Any => Kind::of(param(var.into()).demands),
            kind => kind,
        };
        Signature {
            params: scope.function.body.params.iter().copied().map(param).collect(),
            results: scope.results.iter().map(settled).collect(),
        }
    }
}

/// Programs take floats apart with these, and put them together.
pub(super) fn works_on_bits(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode, And | Or | Xor | Not | Shl | Shr | Ushr | Brev | Bfi | Ubfe | Ibfe | Send)
}
