//! Expressions. The outermost operation is held back, so that a statement can give it its
//! destination or fold it into a branch or an address; the inner ones get temporaries.

use super::lexer::Token;
use super::parser::Parser;
use crate::error::{Error, Result, Span};
use crate::ir::{Inst, Op, Opcode, Operand, Space, Type};
use crate::limits;

pub(super) struct Value {
    pub form: Form,
    /// `Any` for what takes the type of its surroundings: loads, calls and integer literals.
    pub ty: Type,
    pub span: Span,
}

pub(super) enum Form {
    Operand(Operand),
    /// A decimal integer, which is a float among floats.
    Number(i64),
    /// An instruction that lacks only its results.
    Operation(Box<Inst>),
    Not(Box<Value>),
}

impl Value {
    pub fn operation(inst: Inst, ty: Type) -> Value {
        Value { ty, span: inst.span, form: Form::Operation(Box::new(inst)) }
    }
}

#[derive(Clone, Copy)]
struct Operator {
    symbol: &'static str,
    int: Opcode,
    float: Option<Opcode>,
    rank: u8,
}

impl Operator {
    fn named(symbol: &'static str) -> Option<Operator> {
        Opcode::for_operator(symbol).map(|(int, float, rank)| Operator { symbol, int, float, rank })
    }
}

impl<'a> Parser<'a> {
    /// The instruction that computes a value, without its results.
    pub fn instruction(&mut self, value: Value, wanted: Type) -> Result<Inst> {
        let span = value.span;
        Ok(match value.form {
            Form::Operation(inst) => *inst,
            Form::Not(inner) => {
                Inst::new(Op::Plain(Opcode::IsZero), [], [self.operand(*inner, Type::I32)?], span)
            }
            _ => Inst::new(Op::Mov, [], [self.operand(value, wanted)?], span),
        })
    }

    pub fn operand(&mut self, value: Value, wanted: Type) -> Result<Operand> {
        match value.form {
            Form::Operand(operand) => Ok(operand),
            Form::Number(number) if wanted == Type::F32 => Ok(Operand::Float((number as f32).to_bits())),
            Form::Number(number) if (i64::from(i32::MIN)..=i64::from(u32::MAX)).contains(&number) => {
                Ok(Operand::Int(number as u32))
            }
            Form::Number(_) => Err(Error::at(value.span, "this number does not fit in 32 bits")),
            Form::Operation(_) | Form::Not(_) => {
                let mut inst = self.instruction(value, wanted)?;
                self.require_results(&inst, 1)?;
                let temporary = self.temporary().into();
                inst.defs.push(temporary);
                self.emit(inst)?;
                Ok(temporary)
            }
        }
    }

    /// Computes a value now, so that operands are evaluated from left to right.
    pub fn settle(&mut self, value: Value) -> Result<Value> {
        let Value { ty, span, .. } = value;
        match value.form {
            Form::Number(_) => Ok(value),
            _ => Ok(Value { form: Form::Operand(self.operand(value, ty)?), ty, span }),
        }
    }

    pub fn plain_operand(&mut self, wanted: Type) -> Result<Operand> {
        let value = self.expression()?;
        self.operand(value, wanted)
    }

    pub fn require_results(&self, inst: &Inst, count: usize) -> Result<()> {
        let allowed = match (inst.op, inst.op.opcode()) {
            (Op::Call(_), _) => 0..=usize::MAX,
            (Op::Load(Space::Global | Space::Shared), _) => 1..=limits::TUPLE_WIDTH,
            (Op::Atomic(..), _) => 0..=1,
            (_, Some(Opcode::Send)) => 0..=limits::TUPLE_WIDTH,
            (_, Some(opcode)) if opcode.info().result.is_none() => 0..=0,
            (_, Some(opcode)) if opcode.takes_tuples() => 1..=4,
            _ => 1..=1,
        };
        let problem = match (count, *allowed.end()) {
            _ if allowed.contains(&count) => return Ok(()),
            (0, _) => "nothing takes the result of this; assign it, as in `x = …`".to_owned(),
            (_, 0) => "this gives no result".to_owned(),
            (_, 1) => "this gives only one result".to_owned(),
            (_, most) => format!("this gives at most {most} results"),
        };
        Err(Error::at(inst.span, problem))
    }

    pub fn expression(&mut self) -> Result<Value> {
        self.operators_above(0)
    }

    /// Operators wait on a list, not on the stack, which in a browser has no room for a call per rank.
    fn operators_above(&mut self, least_rank: u8) -> Result<Value> {
        let mut waiting: Vec<(Value, Operator)> = Vec::new();
        loop {
            let mut value = self.unary()?;
            let next = self.next_operator()?.filter(|next| next.rank > least_rank);
            let rank = next.map_or(0, |next| next.rank);
            while let Some((left, operator)) = waiting.pop_if(|(_, operator)| operator.rank >= rank) {
                value = self.binary(left, operator, value)?;
            }
            let Some(operator) = next else { return Ok(value) };
            self.advance();
            waiting.push((self.settle(value)?, operator));
        }
    }

    /// A condition may have `=` for `==`.
    pub fn comparison(&mut self) -> Result<Value> {
        let left = self.expression()?;
        let Some(equals) = Operator::named("==").filter(|_| self.eat("=")) else { return Ok(left) };
        let (left, right) = (self.settle(left)?, self.operators_above(equals.rank)?);
        self.binary(left, equals, right)
    }

    fn next_operator(&self) -> Result<Option<Operator>> {
        match self.peek() {
            Token::Sign(symbol @ ("&&" | "||")) => Err(Error::at(
                self.span(),
                format!("there is no `{symbol}`; join comparisons with `{}`, or nest two ifs", &symbol[..1]),
            )),
            Token::Sign(symbol) => Ok(Operator::named(symbol)),
            _ => Ok(None),
        }
    }

    fn binary(&mut self, left: Value, operator: Operator, right: Value) -> Result<Value> {
        let Operator { symbol, int, float, .. } = operator;
        let span = left.span.to(right.span);
        let values = vec![left, right];
        let opcode = match self.common_type(&values, symbol)? {
            Type::F32 => float
                .ok_or_else(|| Error::at(span, format!("`{symbol}` needs integers; convert with `f2i`")))?,
            _ => int,
        };
        self.apply(opcode, values, span)
    }

    pub fn common_type(&self, values: &[Value], operation: &str) -> Result<Type> {
        let first = |ty: Type| values.iter().find(|value| value.ty == ty);
        match (first(Type::F32), first(Type::I32)) {
            (Some(float), Some(int)) => {
                let [float_text, int_text] = [float, int].map(|value| &self.source[value.span.bytes()]);
                let is_register = self.registers.contains_key(int_text);
                let way_out = match is_register {
                    true => "on registers, name the opcode, as in `fadd r1, 0.5`".to_owned(),
                    false => format!("convert with `i2f` or `f2i`, or declare `{int_text}: f32`"),
                };
                let span = values[0].span.to(values[values.len() - 1].span);
                Err(Error::at(
                    span,
                    format!(
                        "`{operation}` mixes the f32 `{float_text}` with the i32 `{int_text}`; {way_out}"
                    ),
                ))
            }
            (Some(_), None) => Ok(Type::F32),
            _ => Ok(Type::I32),
        }
    }

    pub fn apply(&mut self, opcode: Opcode, values: Vec<Value>, span: Span) -> Result<Value> {
        let is_float = values
            .iter()
            .enumerate()
            .any(|(index, value)| opcode.arg_type(index) == Type::Any && value.ty == Type::F32);
        let resolve = |ty: Type| if ty == Type::Any && is_float { Type::F32 } else { ty };
        let mut inst = Inst::new(Op::Plain(opcode), [], [], span);
        for (index, value) in values.into_iter().enumerate() {
            inst.args.push(self.operand(value, resolve(opcode.arg_type(index)))?);
        }
        Ok(Value::operation(inst, resolve(opcode.info().result.unwrap_or_default())))
    }

    fn unary(&mut self) -> Result<Value> {
        let start = self.span();
        let Token::Sign(symbol @ ("-" | "~" | "!")) = self.peek() else { return self.primary() };
        self.advance();
        let inner = self.nested(Self::unary)?;
        let (span, ty) = (self.since(start), inner.ty);
        match (symbol, &inner.form) {
            ("-", Form::Number(number)) => Ok(Value { form: Form::Number(-number), ty, span }),
            ("-", Form::Operand(Operand::Float(bits))) => {
                Ok(Value { form: Form::Operand(Operand::Float(bits ^ 1 << 31)), ty, span })
            }
            ("-", _) => {
                self.apply(if ty == Type::F32 { Opcode::Fneg } else { Opcode::Ineg }, vec![inner], span)
            }
            _ if ty == Type::F32 => Err(Error::at(
                span,
                format!("`{symbol}` needs an integer; convert with `f2i`, or compare with 0.0"),
            )),
            ("~", _) => self.apply(Opcode::Not, vec![inner], span),
            _ => Ok(Value { form: Form::Not(Box::new(inner)), ty: Type::I32, span }),
        }
    }

    fn primary(&mut self) -> Result<Value> {
        let start = self.span();
        let too_large = || Error::at(start, "this number does not fit in 32 bits");
        let (form, ty) = match self.peek() {
            Token::Int => (Form::Number(self.advance().parse().map_err(|_| too_large())?), Type::Any),
            Token::Hex => (
                Form::Operand(Operand::Int(
                    u32::from_str_radix(&self.advance()[2..], 16).map_err(|_| too_large())?,
                )),
                Type::Any,
            ),
            Token::Float => {
                let number = self
                    .advance()
                    .trim_end_matches('f')
                    .parse::<f32>()
                    .ok()
                    .filter(|number| number.is_finite());
                (Form::Operand(Operand::Float(number.ok_or_else(too_large)?.to_bits())), Type::F32)
            }
            Token::Sign("[") => (Form::Operand(self.slot()?), Type::I32),
            Token::Sign("(") => {
                self.advance();
                let inner = self.nested(Self::expression)?;
                self.expect(")")?;
                (inner.form, inner.ty)
            }
            Token::Word => return self.named(),
            _ => return self.expected("a value"),
        };
        Ok(Value { form, ty, span: self.since(start) })
    }

    /// Whatever starts with a word: a load, a call, an opcode, a uniform or a variable.
    fn named(&mut self) -> Result<Value> {
        let (start, name) = (self.span(), self.text_at(0));
        let takes_operand = match self.peek_at(1) {
            Token::Word => !["goto", "when", "then", "else", "break", "continue", "ret", "return"]
                .iter()
                .any(|word| self.is_keyword(1, word)),
            Token::Int | Token::Hex | Token::Float | Token::Sign("(" | "[" | "~") => true,
            Token::Sign("-") => self.is(3, ",") && !self.scope.vars.contains_key(name),
            _ => false,
        };
        // In machine code `sqrt [0]` reads a slot, even beside an array that `sqrt[0]` reads.
        let is_spaced = self.source[start.bytes().end..].starts_with(" [");
        let reads_slot =
            is_spaced && !self.registers.is_empty() && (name == "reload" || Opcode::named(name).is_some());
        if self.is(1, "[") && self.space(name).is_some() && !reads_slot {
            let (space, address) = self.address()?;
            let is_float =
                matches!(space, Space::Array(array) if self.scope.function.arrays[array].ty == Type::F32);
            let load = Inst::new(Op::Load(space), [], address, self.since(start));
            return Ok(Value::operation(load, if is_float { Type::F32 } else { Type::Any }));
        }
        let is_call = self.is(1, "(") && self.function_names.contains(name);
        if takes_operand
            && !is_call
            && let Some(value) = self.nested(Self::keyword_operation)?
        {
            return Ok(value);
        }
        if self.is(1, "(") {
            return self.nested(Self::call);
        }
        if self.is(1, "[") {
            return Err(Error::at(
                start,
                format!(
                    "there is no array `{name}`; declare it first, as in `array {name}[8]`, or use `mem[…]`"
                ),
            ));
        }
        self.reject_array(name, start)?;
        self.advance();
        if let Some(&ty) = self.uniforms.get(name) {
            let opcode = if ty == Type::F32 { Opcode::Fldc } else { Opcode::Ldc };
            return Ok(Value::operation(
                Inst::new(Op::Resource(opcode, self.symbol(name)), [], [], start),
                ty,
            ));
        }
        let var = self.var(name);
        let ty = if self.scope.is_float[var] { Type::F32 } else { Type::I32 };
        Ok(Value { form: Form::Operand(var.into()), ty, span: start })
    }
}
