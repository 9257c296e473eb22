//! Names, members, swizzles and elements, and loading from and storing to them.

use naga::{Expression, Handle, Literal, Statement, SwizzleComponent};
use regscope_ir::error::suggest;
use regscope_ir::{Error, Result};

use super::open_array::OPEN_ARRAY_LENGTH;
use super::types::{Kind, Shape, Structure, Type, UINT, vector_size};
use super::{Builder, Symbol, Value};
use crate::glsl::syntax::Expr;
use crate::glsl::token::Token;

/// Part of a variable. Nothing is loaded until the whole path to it is known.
#[derive(Clone)]
pub struct Place {
    pub pointer: Handle<Expression>,
    pub ty: Type,
    /// The components meant, if they are several of the vector that `pointer` points to.
    swizzle: Option<Vec<u32>>,
    writable: bool,
    /// How it is written, if it has textures in it. They are named after it.
    path: Option<String>,
}

impl Place {
    pub fn whole(pointer: Handle<Expression>, ty: Type) -> Self {
        Place { pointer, ty, swizzle: None, writable: true, path: None }
    }

    pub fn is_swizzle(&self) -> bool {
        self.swizzle.is_some()
    }
}

#[derive(Clone)]
pub enum Operand {
    Value(Value),
    Place(Place),
}

impl Operand {
    pub fn ty(&self) -> &Type {
        let (Operand::Value(Value { ty, .. }) | Operand::Place(Place { ty, .. })) = self;
        ty
    }

    pub fn handle(&self) -> Handle<Expression> {
        let (Operand::Value(Value { handle, .. }) | Operand::Place(Place { pointer: handle, .. })) = self;
        *handle
    }

    /// The place that `written` stands for, if it may be assigned to.
    pub fn writable(self, written: &Expr) -> Result<Place> {
        let repeats = |picks: &Vec<u32>| (1..picks.len()).any(|at| picks[..at].contains(&picks[at]));
        let message = match self {
            Operand::Place(Place { swizzle: Some(picks), .. }) if repeats(&picks) => {
                "this names a component twice, so it cannot be assigned to"
            }
            Operand::Place(place) if place.writable => return Ok(place),
            Operand::Place(_) => "this cannot be assigned to: inputs, uniforms and constants are read-only",
            Operand::Value(_) => "this cannot be assigned to: it is not a variable",
        };
        Err(Error::at(written.span, message))
    }
}

impl Builder {
    pub(super) fn named(&mut self, name: &Token) -> Result<Operand> {
        match self.resolve(name)? {
            Symbol::Value(expression, ty) => Ok(Operand::Value(self.emit(expression, ty))),
            Symbol::Type(_) => self.refuse(format!("`{name}` is a type, not a value")),
            Symbol::Variable { pointer, member, ty, writable } => {
                let path = ty.measure().has_textures.then(|| name.to_string());
                let base = self.append(pointer);
                let pointer =
                    member.map_or(base, |index| self.append(Expression::AccessIndex { base, index }));
                Ok(Operand::Place(Place { pointer, ty, swizzle: None, writable, path }))
            }
        }
    }

    pub(super) fn load(&mut self, operand: Operand) -> Result<Value> {
        let place = match operand {
            Operand::Value(Value { ty: Type::Void, .. }) => return self.refuse("this has no value"),
            Operand::Value(value) => return Ok(value),
            Operand::Place(place) => place,
        };
        if let Type::Array(_, None) = place.ty {
            return self.refuse("an array without a size can only be indexed");
        }
        let Some(picks) = &place.swizzle else {
            return Ok(self.emit(Expression::Load { pointer: place.pointer }, place.ty));
        };
        let mut scalars = Vec::new();
        for &index in picks {
            let pointer = self.append(Expression::AccessIndex { base: place.pointer, index });
            scalars.push(self.emit(Expression::Load { pointer }, place.ty.part(0)));
        }
        Ok(self.vector(&scalars))
    }

    /// Gives the value as it was stored.
    pub(super) fn store(&mut self, place: &Place, value: Value) -> Result<Value> {
        let value = self.coerce(value, &place.ty)?;
        let Some(picks) = &place.swizzle else {
            self.push(Statement::Store { pointer: place.pointer, value: value.handle });
            return Ok(value);
        };
        for (&index, scalar) in picks.iter().zip(self.scalars(&value)) {
            let pointer = self.append(Expression::AccessIndex { base: place.pointer, index });
            self.push(Statement::Store { pointer, value: scalar.handle });
        }
        Ok(value)
    }

    /// Applies an access to a value or a place alike. `step` is how it is written.
    fn narrow(&mut self, whole: Operand, access: Expression, ty: Type, step: Option<String>) -> Operand {
        match whole {
            Operand::Value(_) => Operand::Value(self.emit(access, ty)),
            Operand::Place(place) => {
                let path = place.path.zip(step).map(|(path, step)| path + &step);
                Operand::Place(Place { pointer: self.append(access), ty, swizzle: None, path, ..place })
            }
        }
    }

    pub(super) fn field(&mut self, whole: Operand, name: &Token) -> Result<Operand> {
        match whole.ty().clone() {
            Type::Struct(structure) => self.member(whole, &structure, name),
            Type::Numeric(shape) if !shape.is_matrix() => {
                let within = |letters: &str| -> Option<Vec<u32>> {
                    let letters = &letters[..shape.rows as usize];
                    name.text.chars().map(|letter| letters.find(letter).map(|at| at as u32)).collect()
                };
                match ["xyzw", "rgba", "stpq"].into_iter().find_map(within) {
                    Some(picks) if picks.len() <= 4 => self.swizzle(whole, shape, picks),
                    _ => name.refuse(format!("`{}` has no components `{name}`", whole.ty())),
                }
            }
            ty => name.refuse(format!("`{ty}` has no member `{name}`")),
        }
    }

    fn member(&mut self, whole: Operand, structure: &Structure, name: &Token) -> Result<Operand> {
        let Some(index) = structure.members.iter().position(|(member, _)| *member == name.text) else {
            let hint = suggest(&name.text, structure.members.iter().map(|(member, _)| &**member));
            return name.refuse(format!("`{}` has no member `{name}`{hint}", structure.name));
        };
        let ty = structure.members[index].1.clone();
        if !ty.is_opaque() {
            let access = Expression::AccessIndex { base: whole.handle(), index: index as u32 };
            return Ok(self.narrow(whole, access, ty, Some(format!(".{name}"))));
        }
        self.texture_within(&whole, &format!(".{name}"), ty).map(Operand::Value)
    }

    /// A texture in a structure is a global of its own, or a hidden parameter that goes with the structure.
    pub(super) fn texture_within(&mut self, whole: &Operand, steps: &str, ty: Type) -> Result<Value> {
        let Operand::Place(Place { path: Some(path), .. }) = whole else {
            return self.refuse("a texture in an array of structures must be reached by constant indices");
        };
        let name = format!("{path}{steps}");
        Ok(match self.symbol(&name) {
            Some(Symbol::Value(parameter, _)) => self.emit(parameter.clone(), ty),
            _ => self.implied_texture(&name, ty),
        })
    }

    fn swizzle(&mut self, whole: Operand, shape: Shape, mut picks: Vec<u32>) -> Result<Operand> {
        let rows = picks.len() as u32;
        let ty = shape.kind.vector(rows);
        if let Operand::Place(Place { swizzle: Some(earlier), .. }) = &whole {
            picks.iter_mut().for_each(|pick| *pick = earlier[*pick as usize]);
        }
        Ok(match whole {
            _ if shape.rows == 1 && rows == 1 => whole,
            _ if shape.rows == 1 => {
                let scalar = self.load(whole)?;
                Operand::Value(self.splat(scalar, rows))
            }
            _ if rows == 1 => {
                let access = Expression::AccessIndex { base: whole.handle(), index: picks[0] };
                self.narrow(whole, access, ty, None)
            }
            Operand::Place(place) => Operand::Place(Place { ty, swizzle: Some(picks), ..place }),
            Operand::Value(value) => {
                let pattern =
                    [0, 1, 2, 3].map(|at| SwizzleComponent::from_index(picks.get(at).copied().unwrap_or(0)));
                Operand::Value(
                    self.emit(
                        Expression::Swizzle { size: vector_size(rows), vector: value.handle, pattern },
                        ty,
                    ),
                )
            }
        })
    }

    pub(super) fn element(&mut self, whole: Operand, index: &Expr) -> Result<Operand> {
        let ty = whole.ty().clone();
        if !matches!(ty, Type::Array(..) | Type::Numeric(Shape { rows: 2.., .. })) {
            return self.refuse(format!("`{ty}` cannot be indexed"));
        }
        let mut position = self.value(index)?;
        if !position.ty.converts_to(&UINT) {
            return Err(Error::at(index.span, format!("an index must be an integer, not `{}`", position.ty)));
        }
        let known = self.known_integer(&position);
        if let Some(known) =
            known.filter(|&known| known < 0 || known >= ty.length().unwrap_or(u32::MAX).into())
        {
            return Err(Error::at(index.span, format!("`{ty}` has no element {known}")));
        }
        let known = known.map(|known| known as u32);
        self.grow_open_array(&whole, known.map_or(OPEN_ARRAY_LENGTH, |known| known + 1))?;
        if let (Some(known), Some(shape @ Shape { columns: 1, .. })) = (known, ty.shape()) {
            return self.swizzle(whole, shape, vec![known]);
        }
        if let Operand::Place(Place { swizzle: Some(picks), .. }) = &whole {
            let picks: Vec<Value> = picks.iter().map(|&pick| self.literal(Literal::U32(pick))).collect();
            let base = self.vector(&picks).handle;
            position = self.emit(Expression::Access { base, index: position.handle }, UINT);
        }
        let access = match known {
            Some(index) => Expression::AccessIndex { base: whole.handle(), index },
            None => Expression::Access { base: whole.handle(), index: position.handle },
        };
        Ok(self.narrow(whole, access, ty.part(0), known.map(|known| format!("[{known}]"))))
    }

    pub(super) fn length(&mut self, whole: &Operand) -> Result<Value> {
        let is_member =
            matches!(self.frame.function.expressions[whole.handle()], Expression::AccessIndex { .. });
        match (whole.ty(), whole.ty().length()) {
            (Type::Array(..) | Type::Numeric(_), Some(length)) => {
                Ok(self.literal(Literal::I32(length as i32)))
            }
            (Type::Array(..), None) if is_member => {
                let length = self.emit(Expression::ArrayLength(whole.handle()), UINT);
                Ok(self.convert(length, Kind::Int))
            }
            (ty, _) => self.refuse(format!("`{ty}` has no length")),
        }
    }
}
