//! Finds an instruction's operands and checks their types, and appends naga expressions and statements.

use naga::{BinaryOperator, Expression, Handle, Literal, MathFunction, Scalar, ScalarKind, Statement};
use regscope_ir::Result;

use super::types::Type;
use super::{Builder, Definition, Value};
use crate::spirv::Id;

/// The scalars and vectors that an instruction takes.
///
/// In SPIR-V the instruction says whether integers are signed, and in naga their types do. So `Signed` and
/// `Unsigned` take either, and cast it.
#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Float,
    Bool,
    /// The sign makes no difference.
    Integer,
    Signed,
    Unsigned,
}

fn is_integer(scalar: Scalar) -> bool {
    matches!(scalar.kind, ScalarKind::Sint | ScalarKind::Uint)
}

impl Builder<'_> {
    pub(super) fn definition(&self, id: Id) -> Result<Definition> {
        match self.frame.definitions.get(&id).or_else(|| self.globals.get(&id)) {
            Some(definition) => Ok(definition.clone()),
            None => self.misfit(id, "a value or a pointer, defined before this"),
        }
    }

    pub(super) fn value(&mut self, id: Id) -> Result<Value> {
        match self.definition(id)? {
            Definition::Constant(constant) => {
                Ok(self.emit(Expression::Constant(constant), self.module.constants[constant].ty))
            }
            Definition::Value(value) => Ok(self.reach(value)),
            Definition::Pointer(pointer) if self.is_opaque(pointer.ty) => self.refuse(
                "a texture or sampler cannot be stored or chosen; `spirv-opt --legalize-hlsl` removes most such code",
            ),
            Definition::Pointer(_) | Definition::Texel { .. } => self.misfit(id, "a value, not a pointer"),
        }
    }

    pub(super) fn value_of(&mut self, id: Id, ty: Type) -> Result<Value> {
        let value = self.value(id)?;
        match self.conform(value, ty) {
            Some(value) => Ok(value),
            None => self.refuse(format!("`{}` has the wrong type here", self.spelling(id))),
        }
    }

    /// The value with this type, if it has that but for the sign of its integers.
    pub(super) fn conform(&mut self, value: Value, ty: Type) -> Option<Value> {
        if value.ty == ty {
            return Some(value);
        }
        let ((from, len), (to, wanted_len)) = (self.numbers(value.ty)?, self.numbers(ty)?);
        (is_integer(from) && is_integer(to) && len == wanted_len).then(|| self.convert(value, to))
    }

    /// A scalar or a vector.
    pub(super) fn operand(&mut self, id: Id, class: Class) -> Result<Value> {
        let value = self.value(id)?;
        let scalar = self.numbers(value.ty).map(|numbers| numbers.0);
        let kind = match (class, scalar.map(|scalar| scalar.kind)) {
            (Class::Float, Some(kind @ ScalarKind::Float)) | (Class::Bool, Some(kind @ ScalarKind::Bool)) => {
                kind
            }
            (Class::Float, _) => return self.misfit(id, "a float or a vector of floats"),
            (Class::Bool, _) => return self.misfit(id, "a boolean or a vector of booleans"),
            (Class::Integer, Some(kind @ (ScalarKind::Sint | ScalarKind::Uint))) => kind,
            (Class::Signed, Some(ScalarKind::Sint | ScalarKind::Uint)) => ScalarKind::Sint,
            (Class::Unsigned, Some(ScalarKind::Sint | ScalarKind::Uint)) => ScalarKind::Uint,
            _ => return self.misfit(id, "an integer or a vector of integers"),
        };
        Ok(scalar.map_or(value, |scalar| self.convert(value, Scalar { kind, ..scalar })))
    }

    /// One with `len` components.
    pub(super) fn sized(&mut self, id: Id, class: Class, len: u32) -> Result<Value> {
        let value = self.operand(id, class)?;
        match len {
            _ if self.len(value) == len => Ok(value),
            1 => self.misfit(id, "a scalar"),
            _ => self.misfit(id, &format!("a vector of {len} components")),
        }
    }

    /// Operands of one type.
    pub(super) fn alike<const N: usize>(&mut self, ids: [Id; N], class: Class) -> Result<[Value; N]> {
        let mut values = [self.operand(ids[0], class)?; N];
        for index in 1..N {
            values[index] = self.value_of(ids[index], values[0].ty)?;
        }
        Ok(values)
    }

    pub(super) fn len(&self, value: Value) -> u32 {
        self.scalar_count(value.ty)
    }

    pub(super) fn push(&mut self, statement: Statement) {
        let span = self.naga_span();
        self.frame.function.body.push(statement, span);
    }

    pub(super) fn append(&mut self, expression: Expression) -> Handle<Expression> {
        let is_result = matches!(expression, Expression::CallResult(_) | Expression::AtomicResult { .. });
        let (is_anywhere, span) = (expression.needs_pre_emit(), self.naga_span());
        let handle = self.frame.function.expressions.append(expression, span);
        self.expression_count += 1;
        self.frame.scopes.note(is_anywhere);
        if !is_result && !is_anywhere {
            self.push(Statement::Emit(naga::Range::new_from_bounds(handle, handle)));
        }
        handle
    }

    pub(super) fn emit(&mut self, expression: Expression, ty: Type) -> Value {
        Value { handle: self.append(expression), ty }
    }

    pub(super) fn literal(&mut self, literal: Literal) -> Value {
        let ty = self.vector_type(literal.scalar(), 1);
        self.emit(Expression::Literal(literal), ty)
    }

    /// Converts each component of a scalar or a vector.
    pub(super) fn convert(&mut self, value: Value, target: Scalar) -> Value {
        let ty = self.vector_type(target, self.len(value));
        if ty == value.ty { value } else { self.emit(Expression::As { expr: value.handle, target }, ty) }
    }

    /// By component. `right` has the type of `left`, or is a scalar.
    pub(super) fn binary(&mut self, op: BinaryOperator, left: Value, right: Value) -> Value {
        use BinaryOperator::{Equal, Greater, GreaterEqual, Less, LessEqual, NotEqual};
        let compares = matches!(op, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual);
        let ty = if compares { self.vector_type(Scalar::BOOL, self.len(left)) } else { left.ty };
        self.emit(Expression::Binary { op, left: left.handle, right: right.handle }, ty)
    }

    pub(super) fn select(&mut self, condition: Value, accept: Value, reject: Value) -> Value {
        let (condition, reject) = (condition.handle, reject.handle);
        self.emit(Expression::Select { condition, accept: accept.handle, reject }, accept.ty)
    }

    pub(super) fn math(&mut self, fun: MathFunction, arguments: &[Value], ty: Type) -> Value {
        let [arg1, arg2, arg3] = [1, 2, 3].map(|index| arguments.get(index).map(|value| value.handle));
        self.emit(Expression::Math { fun, arg: arguments[0].handle, arg1, arg2, arg3 }, ty)
    }

    pub(super) fn part(&mut self, whole: Value, index: u32) -> Result<Value> {
        match self.part_type(whole.ty, Some(index)) {
            Some(ty) if index < self.part_count(whole.ty) => {
                Ok(self.emit(Expression::AccessIndex { base: whole.handle, index }, ty))
            }
            _ => self.refuse(format!("the index {index} is out of range")),
        }
    }

    /// The scalars of a scalar or a vector.
    pub(super) fn scalars(&mut self, value: Value) -> Result<Vec<Value>> {
        match self.part_count(value.ty) {
            0 => Ok(vec![value]),
            len => (0..len).map(|index| self.part(value, index)).collect(),
        }
    }

    pub(super) fn compose(&mut self, ty: Type, parts: &[Value]) -> Value {
        self.emit(Expression::Compose { ty, components: parts.iter().map(|part| part.handle).collect() }, ty)
    }

    /// A vector of up to four scalars of one type, or the only one.
    pub(super) fn vector(&mut self, scalars: &[Value]) -> Value {
        match self.numbers(scalars[0].ty) {
            Some((scalar, _)) if scalars.len() > 1 => {
                let ty = self.vector_type(scalar, scalars.len() as u32);
                self.compose(ty, scalars)
            }
            _ => scalars[0],
        }
    }
}
