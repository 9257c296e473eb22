//! Appends naga expressions and statements to the function being built. Nothing here checks types,
//! except `coerce`.

use naga::{BinaryOperator, Block, Expression, Handle, Literal, MathFunction, Statement};
use regscope_ir::Result;

use super::types::{BOOL, FLOAT, INT, Kind, Type, UINT, vector_size};
use super::{Builder, Value};

impl Builder {
    /// Leaves out what follows a jump, which nothing can reach.
    pub(super) fn push(&mut self, statement: Statement) {
        let span = self.naga_span();
        let body = &mut self.frame.function.body;
        if !body.last().is_some_and(Statement::is_terminator) {
            body.push(statement, span);
        }
    }

    /// Collects the statements that `build` adds.
    pub(super) fn block<T>(&mut self, build: impl FnOnce(&mut Self) -> Result<T>) -> Result<(Block, T)> {
        self.extend_block(Block::new(), build)
    }

    pub(super) fn extend_block<T>(
        &mut self,
        block: Block,
        build: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(Block, T)> {
        let outer = std::mem::replace(&mut self.frame.function.body, block);
        let result = build(self)?;
        Ok((std::mem::replace(&mut self.frame.function.body, outer), result))
    }

    pub(super) fn append(&mut self, expression: Expression) -> Handle<Expression> {
        let is_result = matches!(expression, Expression::CallResult(_) | Expression::AtomicResult { .. });
        let needs_emit = !is_result && !expression.needs_pre_emit();
        let span = self.naga_span();
        let handle = self.frame.function.expressions.append(expression, span);
        self.expression_count += 1;
        if needs_emit {
            self.push(Statement::Emit(naga::Range::new_from_bounds(handle, handle)));
        }
        handle
    }

    pub(super) fn emit(&mut self, expression: Expression, ty: Type) -> Value {
        Value { handle: self.append(expression), ty }
    }

    /// A pointer to a new variable.
    pub(super) fn local(&mut self, name: Option<&str>, ty: &Type) -> Expression {
        let variable =
            naga::LocalVariable { name: name.map(str::to_owned), ty: self.variable_type(ty), init: None };
        let span = self.naga_span();
        Expression::LocalVariable(self.frame.function.local_variables.append(variable, span))
    }

    pub(super) fn literal(&mut self, literal: Literal) -> Value {
        let ty = match literal {
            Literal::Bool(_) => BOOL,
            Literal::I32(_) => INT,
            Literal::U32(_) => UINT,
            _ => FLOAT,
        };
        self.emit(Expression::Literal(literal), ty)
    }

    pub(super) fn number(&mut self, kind: Kind, number: u8) -> Value {
        self.literal(match kind {
            Kind::Bool => Literal::Bool(number != 0),
            Kind::Int => Literal::I32(number.into()),
            Kind::Uint => Literal::U32(number.into()),
            Kind::Float => Literal::F32(number.into()),
        })
    }

    pub(super) fn part(&mut self, whole: &Value, index: u32) -> Value {
        self.emit(Expression::AccessIndex { base: whole.handle, index }, whole.ty.part(index))
    }

    /// The scalars of a scalar, vector or matrix, column by column.
    pub(super) fn scalars(&mut self, value: &Value) -> Vec<Value> {
        let Some(length) = value.ty.length() else { return vec![value.clone()] };
        let parts: Vec<Value> = (0..length).map(|index| self.part(value, index)).collect();
        parts.iter().flat_map(|part| self.scalars(part)).collect()
    }

    pub(super) fn compose(&mut self, ty: Type, parts: &[Value]) -> Value {
        if let ([only], None) = (parts, ty.length()) {
            return only.clone();
        }
        let components = parts.iter().map(|part| part.handle).collect();
        let expression = Expression::Compose { ty: self.intern(&ty), components };
        self.emit(expression, ty)
    }

    /// A vector of one or more scalars of one kind.
    pub(super) fn vector(&mut self, scalars: &[Value]) -> Value {
        let kind = scalars[0].ty.shape().map_or(Kind::Float, |shape| shape.kind);
        self.compose(kind.vector(scalars.len() as u32), scalars)
    }

    /// Widens a scalar, and leaves a vector as it is.
    pub(super) fn splat(&mut self, value: Value, rows: u32) -> Value {
        match value.ty.shape() {
            Some(shape) if shape.rows == 1 && rows > 1 => self.emit(
                Expression::Splat { size: vector_size(rows), value: value.handle },
                shape.kind.vector(rows),
            ),
            _ => value,
        }
    }

    pub(super) fn convert(&mut self, value: Value, kind: Kind) -> Value {
        match value.ty.shape() {
            Some(shape) if shape.kind != kind => {
                self.emit(Expression::As { expr: value.handle, target: kind.scalar() }, shape.of_kind(kind))
            }
            _ => value,
        }
    }

    /// Makes the conversions that need not be written.
    pub(super) fn coerce(&mut self, value: Value, ty: &Type) -> Result<Value> {
        if !value.ty.converts_to(ty) {
            return self.refuse(format!("expected `{ty}`, found `{}`", value.ty));
        }
        Ok(match ty.shape() {
            Some(shape) => self.convert(value, shape.kind),
            None => value,
        })
    }

    /// An operation on two scalars or vectors of one type, by component.
    pub(super) fn binary(&mut self, op: BinaryOperator, left: &Value, right: &Value) -> Value {
        use BinaryOperator::{Equal, Greater, GreaterEqual, Less, LessEqual, NotEqual};
        let ty = match (op, left.ty.shape()) {
            (Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual, Some(shape)) => {
                shape.of_kind(Kind::Bool)
            }
            _ => left.ty.clone(),
        };
        self.emit(Expression::Binary { op, left: left.handle, right: right.handle }, ty)
    }

    pub(super) fn negation(&mut self, truth: Value) -> Value {
        self.emit(Expression::Unary { op: naga::UnaryOperator::LogicalNot, expr: truth.handle }, truth.ty)
    }

    pub(super) fn select(&mut self, condition: &Value, accept: &Value, reject: &Value) -> Value {
        let expression =
            Expression::Select { condition: condition.handle, accept: accept.handle, reject: reject.handle };
        self.emit(expression, accept.ty.clone())
    }

    pub(super) fn math(&mut self, fun: MathFunction, arguments: &[Value], ty: Type) -> Value {
        let [arg1, arg2, arg3] = [1, 2, 3].map(|index| arguments.get(index).map(|value| value.handle));
        self.emit(Expression::Math { fun, arg: arguments[0].handle, arg1, arg2, arg3 }, ty)
    }
}
