//! Constructors such as `vec4(…)` and `float[](…)`, and initializers.

use naga::Expression;
use regscope_ir::Result;
use regscope_ir::error::counted;

use super::types::{Shape, Type, listed};
use super::{Builder, Value};
use crate::glsl::syntax::{Expr, ExprKind};

impl Builder {
    /// The first value of a variable. Its type has the sizes that the declaration left open.
    pub(super) fn initializer(&mut self, expr: &Expr, ty: &Type) -> Result<Value> {
        self.at(expr.span, |builder| {
            let ExprKind::List(items) = &expr.kind else {
                let value = builder.value(expr)?;
                return if fills_sizes(&value.ty, ty) { Ok(value) } else { builder.coerce(value, ty) };
            };
            builder.require_parts(ty, items.len())?;
            let parts = (0..).zip(items).map(|(index, item)| builder.initializer(item, &ty.part(index)));
            let parts = parts.collect::<Result<_>>()?;
            builder.aggregate(ty, parts)
        })
    }

    pub(super) fn construct(&mut self, ty: Type, arguments: Vec<Value>) -> Result<Value> {
        match (&ty, &arguments[..]) {
            (Type::Numeric(shape), [_, ..]) if arguments.iter().all(|value| value.ty.shape().is_some()) => {
                self.numeric(*shape, arguments)
            }
            (Type::Array(..) | Type::Struct(_), _) if !ty.measure().has_textures => {
                self.aggregate(&ty, arguments)
            }
            (Type::Texture(combined), [texture, Value { ty: Type::Sampler, .. }]) if matches!(texture.ty, Type::Texture(plain) if plain.form == combined.form) =>
            {
                // Only here does Vulkan's dialect say that a texture holds depths.
                match self.frame.function.expressions[texture.handle] {
                    Expression::GlobalVariable(global) if texture.ty != ty => {
                        Ok(self.retyped_texture(global, ty))
                    }
                    _ => self.coerce(texture.clone(), &ty),
                }
            }
            _ => self.refuse(format!(
                "`{ty}` cannot be made from ({})",
                listed(arguments.iter().map(|value| &value.ty))
            )),
        }
    }

    fn require_parts(&self, ty: &Type, given: usize) -> Result<()> {
        match ty.length() {
            Some(length) if length as usize == given => Ok(()),
            Some(length) => self.refuse(format!("`{ty}` takes {}, not {given}", counted(length, "value"))),
            None if matches!(ty, Type::Array(..)) && given > 0 => Ok(()),
            None => self.refuse(format!("`{ty}` cannot be made from a list of {}", counted(given, "value"))),
        }
    }

    /// One value for each element or member.
    fn aggregate(&mut self, ty: &Type, parts: Vec<Value>) -> Result<Value> {
        self.require_parts(ty, parts.len())?;
        let ty = match ty {
            Type::Array(element, _) => {
                let element = if fills_sizes(&parts[0].ty, element) { &parts[0].ty } else { element };
                self.array_of(element.clone(), Some(parts.len() as u32))?
            }
            _ => ty.clone(),
        };
        let parts = (0..).zip(parts).map(|(index, part)| self.coerce(part, &ty.part(index)));
        let parts = parts.collect::<Result<Vec<_>>>()?;
        Ok(self.compose(ty, &parts))
    }

    fn numeric(&mut self, shape: Shape, arguments: Vec<Value>) -> Result<Value> {
        let (ty, wanted) = (Type::Numeric(shape), shape.count() as usize);
        if let [only] = &arguments[..]
            && let Some(from) = only.ty.shape()
            && (from.count() == 1 || (from.is_matrix() && shape.is_matrix()))
        {
            let only = self.convert(only.clone(), shape.kind);
            return Ok(if shape.is_matrix() {
                self.padded_matrix(shape, &only, from)
            } else {
                self.splat(only, shape.rows)
            });
        }
        let mut scalars = Vec::new();
        for argument in &arguments {
            if scalars.len() >= wanted {
                return self.refuse(format!("`{ty}` is given more values than it has components"));
            }
            scalars.extend(self.scalars(argument));
        }
        if scalars.len() < wanted {
            return self.refuse(format!("`{ty}` needs {wanted} components, but is given {}", scalars.len()));
        }
        let scalars: Vec<Value> =
            scalars.into_iter().take(wanted).map(|value| self.convert(value, shape.kind)).collect();
        Ok(self.shaped(shape, &scalars))
    }

    /// A scalar goes on the diagonal, and a matrix into the corner of the identity.
    fn padded_matrix(&mut self, shape: Shape, value: &Value, from: Shape) -> Value {
        let given = self.scalars(value);
        let cells = (0..shape.columns).flat_map(|column| (0..shape.rows).map(move |row| (column, row)));
        let scalars: Vec<Value> = cells
            .map(|(column, row)| match from.count() {
                1 if column == row => value.clone(),
                2.. if column < from.columns && row < from.rows => {
                    given[(column * from.rows + row) as usize].clone()
                }
                _ => self.number(shape.kind, u8::from(column == row)),
            })
            .collect();
        self.shaped(shape, &scalars)
    }

    fn shaped(&mut self, shape: Shape, scalars: &[Value]) -> Value {
        if !shape.is_matrix() {
            return self.vector(scalars);
        }
        let columns: Vec<Value> =
            scalars.chunks(shape.rows as usize).map(|column| self.vector(column)).collect();
        self.compose(Type::Numeric(shape), &columns)
    }
}

/// Whether `actual` is the array `declared`, with sizes where that has none.
fn fills_sizes(actual: &Type, declared: &Type) -> bool {
    match (actual, declared) {
        (Type::Array(element, length), Type::Array(wanted, size)) => {
            (size.is_none() || size == length) && fills_sizes(element, wanted)
        }
        _ => actual == declared,
    }
}
