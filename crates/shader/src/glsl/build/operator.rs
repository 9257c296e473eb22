//! The typing and meaning of operators. naga's operators want equal types, so conversions are spelled out.

use naga::{BinaryOperator as Op, Expression, RelationalFunction, UnaryOperator};
use regscope_ir::Result;
use regscope_ir::limits::ARRAY_ELEMENTS;

use super::types::{BOOL, Kind, Shape, Type, matrix};
use super::{Builder, Value};
use crate::glsl::syntax::{Binary, Unary};

/// naga's operator, and whether it applies to operands of this kind that are scalars or not.
fn meaning(operator: Binary, kind: Kind, scalars: bool) -> (Op, bool) {
    let (number, integer) = (kind != Kind::Bool, kind.is_integer());
    match operator {
        Binary::Multiply => (Op::Multiply, number),
        Binary::Divide => (Op::Divide, number),
        Binary::Add => (Op::Add, number),
        Binary::Subtract => (Op::Subtract, number),
        Binary::Remainder => (Op::Modulo, integer),
        Binary::ShiftLeft => (Op::ShiftLeft, integer),
        Binary::ShiftRight => (Op::ShiftRight, integer),
        Binary::BitAnd => (Op::And, integer),
        Binary::BitXor => (Op::ExclusiveOr, integer),
        Binary::BitOr => (Op::InclusiveOr, integer),
        Binary::Less => (Op::Less, number && scalars),
        Binary::Greater => (Op::Greater, number && scalars),
        Binary::LessEqual => (Op::LessEqual, number && scalars),
        Binary::GreaterEqual => (Op::GreaterEqual, number && scalars),
        Binary::And => (Op::LogicalAnd, !number && scalars),
        Binary::Or => (Op::LogicalOr, !number && scalars),
        Binary::Xor => (Op::NotEqual, !number && scalars),
        Binary::Equal => (Op::Equal, true),
        Binary::NotEqual => (Op::NotEqual, true),
    }
}

/// The type of a product of matrices and vectors, if their sizes agree.
fn linear_product(left: Shape, right: Shape) -> Option<Type> {
    match left.is_matrix() {
        true => (left.columns == right.rows).then(|| matrix(right.columns, left.rows)),
        false => (left.rows == right.rows).then(|| Kind::Float.vector(right.columns)),
    }
}

impl Builder {
    pub(super) fn unary(&mut self, operator: Unary, value: Value) -> Result<Value> {
        let shape = value.ty.shape();
        let op = match (operator, shape.map(|shape| shape.kind)) {
            (Unary::Not, _) => return self.coerce(value, &BOOL).map(|truth| self.negation(truth)),
            (Unary::Plus, Some(Kind::Int | Kind::Uint | Kind::Float)) => return Ok(value),
            (Unary::Minus, Some(Kind::Uint)) => {
                let zero = self.number(Kind::Uint, 0);
                return self.operate(Binary::Subtract, zero, value);
            }
            (Unary::Minus, _) if shape.is_some_and(Shape::is_matrix) => {
                let minus_one = self.literal(naga::Literal::F32(-1.0));
                return self.operate(Binary::Multiply, minus_one, value);
            }
            (Unary::Minus, Some(Kind::Int | Kind::Float)) => UnaryOperator::Negate,
            (Unary::Complement, Some(Kind::Int | Kind::Uint)) => UnaryOperator::BitwiseNot,
            _ => return self.refuse(format!("this operator does not apply to `{}`", value.ty)),
        };
        Ok(self.emit(Expression::Unary { op, expr: value.handle }, value.ty))
    }

    pub(super) fn operate(&mut self, operator: Binary, left: Value, right: Value) -> Result<Value> {
        let (left_type, right_type) = (left.ty.clone(), right.ty.clone());
        let result = match operator {
            Binary::Equal | Binary::NotEqual => self.compare(operator == Binary::Equal, left, right),
            _ => self.arithmetic(operator, left, right),
        };
        let hint = match operator {
            Binary::Remainder => "; `mod` takes floats",
            _ => "",
        };
        result.map_or_else(
            || {
                self.refuse(format!(
                    "`{}` does not apply to `{left_type}` and `{right_type}`{hint}",
                    operator.symbol()
                ))
            },
            Ok,
        )
    }

    fn arithmetic(&mut self, operator: Binary, left: Value, right: Value) -> Option<Value> {
        let (a, b) = (left.ty.shape()?, right.ty.shape()?);
        let kind = a.kind.max(b.kind);
        let (op, applies) = meaning(operator, kind, a.count() == 1 && b.count() == 1);
        if !applies || !a.kind.min(b.kind).converts_to(kind) {
            return None;
        }
        let (left, right) = match op {
            Op::ShiftLeft | Op::ShiftRight => (left, self.convert(right, Kind::Uint)),
            _ => (self.convert(left, kind), self.convert(right, kind)),
        };
        let has_scalar = a.count() == 1 || b.count() == 1;
        if op == Op::Multiply && !has_scalar && (a.is_matrix() || b.is_matrix()) {
            let product = Expression::Binary { op, left: left.handle, right: right.handle };
            return Some(self.emit(product, linear_product(a, b)?));
        }
        (has_scalar || a.of_kind(kind) == b.of_kind(kind))
            .then(|| self.by_component(op, &left, &right, if a.count() == 1 { b } else { a }))
    }

    /// Either operand may be a scalar, and the others have `shape`.
    pub(super) fn by_component(&mut self, op: Op, left: &Value, right: &Value, shape: Shape) -> Value {
        let mut columns = Vec::new();
        for index in 0..shape.columns {
            let [left, right] = [left, right].map(|value| match value.ty.shape() {
                Some(whole) if whole.is_matrix() => self.part(value, index),
                _ => self.splat(value.clone(), shape.rows),
            });
            columns.push(self.binary(op, &left, &right));
        }
        if shape.is_matrix() { self.compose(Type::Numeric(shape), &columns) } else { columns.remove(0) }
    }

    fn compare(&mut self, equal: bool, left: Value, right: Value) -> Option<Value> {
        let ty = if left.ty.converts_to(&right.ty) { right.ty.clone() } else { left.ty.clone() };
        let measure = ty.measure();
        if measure.has_textures || measure.bytes / 4 > ARRAY_ELEMENTS.into() {
            return None;
        }
        let (op, all, join) = match equal {
            true => (Op::Equal, RelationalFunction::All, Op::LogicalAnd),
            false => (Op::NotEqual, RelationalFunction::Any, Op::LogicalOr),
        };
        let mut pending = vec![(self.coerce(left, &ty).ok()?, self.coerce(right, &ty).ok()?)];
        let mut verdict: Option<Value> = None;
        while let Some((left, right)) = pending.pop() {
            let Some(Shape { columns: 1, rows, .. }) = left.ty.shape() else {
                for index in (0..left.ty.length()?).rev() {
                    pending.push((self.part(&left, index), self.part(&right, index)));
                }
                continue;
            };
            let mut same = self.binary(op, &left, &right);
            if rows > 1 {
                same = self.emit(Expression::Relational { fun: all, argument: same.handle }, BOOL);
            }
            verdict = Some(verdict.map_or(same.clone(), |so_far| self.binary(join, &so_far, &same)));
        }
        verdict
    }
}
