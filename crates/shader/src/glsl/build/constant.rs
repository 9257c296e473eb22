//! Constant expressions. They go into the module as they were written, so that the lowering works them
//! out as it does all others. It is asked early for the integers that decide a type or a `case`.

use std::collections::BTreeMap;

use naga::{Arena, Expression, Handle, Literal};
use regscope_ir::{Error, Result};

use super::types::{INT, UINT};
use super::{Builder, Symbol, Value};
use crate::glsl::syntax::Expr;
use crate::glsl::token::Token;
use crate::lower;
use crate::parsed::Parsed;

/// Nothing, for an expression that cannot be part of a constant.
fn operands(expression: &mut Expression) -> Option<Vec<&mut Handle<Expression>>> {
    use Expression as E;
    Some(match expression {
        E::Literal(_) | E::ZeroValue(_) | E::Constant(_) => Vec::new(),
        E::Compose { components, .. } => components.iter_mut().collect(),
        E::AccessIndex { base: only, .. }
        | E::Splat { value: only, .. }
        | E::Swizzle { vector: only, .. }
        | E::Unary { expr: only, .. }
        | E::As { expr: only, .. }
        | E::Bitcast { expr: only, .. }
        | E::Relational { argument: only, .. } => vec![only],
        E::Access { base: left, index: right } | E::Binary { left, right, .. } => vec![left, right],
        E::Select { condition, accept, reject } => vec![condition, accept, reject],
        E::Math { arg, arg1, arg2, arg3, .. } => {
            std::iter::once(arg).chain([arg1, arg2, arg3].into_iter().flatten()).collect()
        }
        _ => return None,
    })
}

/// Copies a constant expression with `append`, operands first. Long sums are deep, so it keeps its own stack.
fn copy(
    from: &Arena<Expression>,
    root: Handle<Expression>,
    mut append: impl FnMut(Expression, naga::Span) -> Option<Handle<Expression>>,
) -> Option<Handle<Expression>> {
    let (mut needed, mut pending) = (BTreeMap::new(), vec![root]);
    while let Some(handle) = pending.pop() {
        if needed.insert(handle, from[handle].clone()).is_none() {
            pending.extend(operands(needed.get_mut(&handle)?)?.into_iter().map(|operand| *operand));
        }
    }
    let mut copies = BTreeMap::new();
    for (handle, mut expression) in needed {
        for operand in operands(&mut expression)? {
            *operand = copies[operand];
        }
        copies.insert(handle, append(expression, from.get_span(handle))?);
    }
    Some(copies[&root])
}

impl Builder {
    /// The value as one of the module's global expressions, if it is constant.
    pub(super) fn hoist(&mut self, value: &Value) -> Option<Handle<Expression>> {
        let module = &mut self.module;
        copy(&self.frame.function.expressions, value.handle, |expression, span| match expression {
            Expression::Constant(constant) => Some(module.constants[constant].init),
            _ => Some(module.global_expressions.append(expression, span)),
        })
    }

    /// What a `const` declaration stands for, if its value is constant.
    pub(super) fn constant(&mut self, name: &Token, value: &Value) -> Option<Symbol> {
        let constant = naga::Constant {
            name: Some(name.to_string()),
            init: self.hoist(value)?,
            ty: self.intern(&value.ty),
        };
        let span = self.naga_span();
        Some(Symbol::Value(
            Expression::Constant(self.module.constants.append(constant, span)),
            value.ty.clone(),
        ))
    }

    pub(super) fn known_integer(&mut self, value: &Value) -> Option<i64> {
        if value.ty != INT && value.ty != UINT {
            return None;
        }
        let bits = match self.frame.function.expressions[value.handle] {
            Expression::Literal(Literal::I32(number)) => number.cast_unsigned(),
            Expression::Literal(Literal::U32(number)) => number,
            _ => self.evaluate(value)?,
        };
        Some(if value.ty == INT { bits.cast_signed().into() } else { bits.into() })
    }

    /// A scalar's bits, if it is constant. The lowering works it out, in a module that holds nothing else.
    pub(super) fn evaluate(&mut self, value: &Value) -> Option<u32> {
        let root = self.hoist(value)?;
        let mut module = naga::Module::default();
        let root = copy(&self.module.global_expressions, root, |expression, span| {
            Some(module.global_expressions.append(expression, span))
        })?;
        self.expression_count += module.global_expressions.len();
        module.types = std::mem::take(&mut self.module.types);
        let parsed = Parsed {
            module,
            layouts: Default::default(),
            fragments: Default::default(),
            demotes: false,
            origin: Box::new(Some),
        };
        let bits = lower::constant_bits(&parsed, root);
        self.module.types = parsed.module.types;
        bits
    }

    pub(super) fn constant_integer(&mut self, expr: &Expr) -> Result<i64> {
        let (_, value) = self.block(|builder| builder.value(expr))?;
        self.known_integer(&value).ok_or_else(|| Error::at(expr.span, "this must be a constant integer"))
    }
}
