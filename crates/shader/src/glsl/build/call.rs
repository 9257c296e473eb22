//! Calls: choosing among constructors, overloads and built-in functions, and passing `out` arguments.

use naga::{Expression, Statement};
use regscope_ir::Result;
use regscope_ir::error::suggest;

use super::access::{Operand, Place};
use super::function::Parameter;
use super::types::{Conversions, Type, listed};
use super::{Builder, Value, intrinsic, math, texture};
use crate::glsl::syntax::{Expr, ExprKind};
use crate::glsl::token::Token;

/// An argument is read when its turn comes, before it is known whether the callee writes to it.
pub struct Argument<'a> {
    pub written: &'a Expr,
    pub operand: Operand,
    pub value: Value,
}

impl Argument<'_> {
    pub fn place(&self) -> Result<Place> {
        self.operand.clone().writable(self.written)
    }
}

impl Builder {
    /// What a call without a result gives.
    pub(super) fn nothing(&mut self) -> Value {
        self.emit(Expression::Literal(naga::Literal::Bool(false)), Type::Void)
    }

    pub(super) fn call(&mut self, name: &Token, sizes: &[Option<Expr>], written: &[Expr]) -> Result<Value> {
        if let Some(function) = intrinsic::atomic(&name.text).filter(|_| !self.functions.declares(&name.text))
        {
            return self.atomic(name, function, written);
        }
        let mut arguments = Vec::new();
        for written in written {
            let operand = self.operand(written)?;
            let value = self.at(written.span, |builder| builder.load(operand.clone()))?;
            arguments.push(Argument { written, operand, value });
        }
        self.apply(name, sizes, &arguments)
    }

    fn apply(&mut self, name: &Token, sizes: &[Option<Expr>], arguments: &[Argument]) -> Result<Value> {
        let values: Vec<Value> = arguments.iter().map(|argument| argument.value.clone()).collect();
        // `texture2D` is a type in Vulkan's dialect, but a function in all others.
        if let Some(ty) =
            self.type_named(&name.text).filter(|ty| !(ty.is_opaque() && name.text.starts_with("texture")))
        {
            let ty = self.arrayed(ty, sizes)?;
            return self.construct(ty, values);
        }
        if !sizes.is_empty() {
            return Err(self.unknown(name, "a type", ""));
        }
        let types: Vec<Type> = values.iter().map(|value| value.ty.clone()).collect();
        if let Some(callee) = self.nearest_overload(name, &types, &values)? {
            return self.call_function(callee, arguments);
        }
        if let Some(value) = self.math_function(&name.text, &values)? {
            return Ok(value);
        }
        if let Some(value) = self.texture_function(&name.text, &values) {
            return Ok(value);
        }
        if let Some(value) = self.intrinsic(&name.text, arguments)? {
            return Ok(value);
        }
        let built_in = math::names().chain(intrinsic::names()).chain(texture::NAMES);
        let known: Vec<&str> = self.functions.names().chain(built_in).collect();
        if known.contains(&&*name.text) || texture::is_sampling(&name.text) {
            return self.refuse(format!("`{name}` does not take ({})", listed(&types)));
        }
        Err(self.unknown(name, "a function declared before this", &suggest(&name.text, known)))
    }

    /// The user's overload that needs the fewest conversions, unless a built-in function needs fewer still.
    fn nearest_overload(&self, name: &Token, types: &[Type], values: &[Value]) -> Result<Option<usize>> {
        let fits = |(parameter, ty): (&Parameter, &Type)| {
            (!parameter.reads || ty.converts_to(&parameter.ty))
                && (!parameter.writes || parameter.ty.converts_to(ty))
        };
        let mut candidates = Vec::new();
        for (index, signature) in self.functions.overloads(&name.text) {
            let pairs = signature.parameters.iter().zip(types);
            if signature.parameters.len() == types.len() && pairs.clone().all(fits) {
                candidates.push((Conversions::of(pairs.map(|(parameter, ty)| (ty, &parameter.ty))), index));
            }
        }
        candidates.sort_unstable();
        let Some(&(best, index)) = candidates.first() else { return Ok(None) };
        // Before 1.30 the user's function hides the built-in ones, and many of those did not exist.
        if self.version >= 130 && math::conversions(&name.text, values).is_some_and(|needed| needed < best) {
            return Ok(None);
        }
        if candidates.get(1).is_some_and(|next| next.0 == best) {
            return self.refuse(format!("several `{name}` fit ({}) equally well", listed(types)));
        }
        Ok(Some(index))
    }

    fn call_function(&mut self, callee: usize, given: &[Argument]) -> Result<Value> {
        let parameters = self.functions.signatures[callee].parameters.clone();
        let places = parameters
            .iter()
            .zip(given)
            .map(|(parameter, argument)| parameter.writes.then(|| argument.place()).transpose());
        let places = places.collect::<Result<Vec<_>>>()?;
        let (mut arguments, mut copies) = (Vec::new(), Vec::new());
        // A later argument may change an earlier one's variable, as in `f(a, a++)`.
        let last_effect = given.iter().rposition(|argument| self.has_effects(argument.written));
        for (position, ((parameter, argument), place)) in
            parameters.iter().zip(given).zip(&places).enumerate()
        {
            let is_current = !parameter.reads || last_effect.is_none_or(|last| last <= position);
            arguments.push(match place {
                None => self.coerce(argument.value.clone(), &parameter.ty)?.handle,
                Some(place) if is_current && place.ty == parameter.ty && self.is_unshared(place, &places) => {
                    place.pointer
                }
                Some(place) => {
                    let variable = self.local(parameter.name.as_ref().map(|name| &*name.text), &parameter.ty);
                    let copy = Place::whole(self.append(variable), parameter.ty.clone());
                    if parameter.reads {
                        self.store(&copy, argument.value.clone())?;
                    }
                    copies.push((copy.clone(), place));
                    copy.pointer
                }
            });
        }
        for argument in given {
            for (steps, ty) in argument.value.ty.inner_textures() {
                arguments.push(self.texture_within(&argument.operand, &steps, ty)?.handle);
            }
        }
        let result = self.invoke(callee, arguments);
        for (copy, place) in copies {
            let value = self.load(Operand::Place(copy))?;
            self.store(place, value)?;
        }
        Ok(result)
    }

    fn has_effects(&self, expr: &Expr) -> bool {
        expr.contains(&|part| match &part.kind {
            ExprKind::Assign { .. } | ExprKind::Step { .. } => true,
            ExprKind::Call { name, .. } => {
                self.functions.declares(&name.text) || intrinsic::names().any(|known| name.is(known))
            }
            _ => false,
        })
    }

    /// GLSL copies `out` arguments back after the call. A whole local variable that is passed only once can
    /// go by pointer instead, since the callee has no other way to it.
    fn is_unshared(&self, place: &Place, all: &[Option<Place>]) -> bool {
        let expressions = &self.frame.function.expressions;
        let variable = &expressions[place.pointer];
        let passes = all.iter().flatten().filter(|other| expressions[other.pointer] == *variable).count();
        matches!(variable, Expression::LocalVariable(_) | Expression::FunctionArgument(_))
            && !place.is_swizzle()
            && passes == 1
    }

    pub(super) fn invoke(&mut self, callee: usize, arguments: Vec<naga::Handle<Expression>>) -> Value {
        // Drivers link after they fold constants, so dead code may call what is never defined.
        if !self.frame.is_dead {
            self.functions.record_call(self.frame.signature, callee, self.span);
        }
        let signature = &self.functions.signatures[callee];
        let (function, ty) = (signature.handle, signature.result.clone());
        let result = (ty != Type::Void).then(|| self.emit(Expression::CallResult(function), ty));
        self.push(Statement::Call { function, arguments, result: result.as_ref().map(|value| value.handle) });
        result.unwrap_or_else(|| self.nothing())
    }
}
