//! Texture and image functions, old and new. A sampling function's name spells out its arguments.

use naga::{
    BinaryOperator, Expression, GlobalVariable, Handle, ImageQuery, MathFunction, SampleLevel, ShaderStage,
    Statement, SwizzleComponent,
};

use super::texture_type::{TEXTURE_FORMS, Texture};
use super::types::{FLOAT, INT, Kind, Type};
use super::{Builder, Value};

pub const NAMES: [&str; 13] = [
    "texture",
    "textureLod",
    "textureGrad",
    "textureGather",
    "texture2D",
    "textureSize",
    "textureQueryLevels",
    "textureSamples",
    "texelFetch",
    "texelFetchOffset",
    "imageLoad",
    "imageStore",
    "imageSize",
];

/// The parts of a name such as `texture2DProjLodEXT`.
struct Sampling {
    /// The old `shadow2D` and its kin give four copies of the result.
    old_shadow: bool,
    gather: bool,
    projective: bool,
    level: bool,
    gradients: bool,
    offset: bool,
}

impl Sampling {
    fn named(name: &str) -> Option<Sampling> {
        let mut rest = name;
        let mut eat = |part: &str| rest.strip_prefix(part).map(|after| rest = after).is_some();
        let old_shadow = eat("shadow");
        let has_family = old_shadow || eat("texture");
        let has_form = TEXTURE_FORMS.into_iter().any(&mut eat);
        let [gather, projective, level, gradients, offset, ..] =
            ["Gather", "Proj", "Lod", "Grad", "Offset", "EXT", "ARB"].map(eat);
        let is_whole = has_family && (has_form || !old_shadow) && rest.is_empty();
        is_whole.then_some(Sampling { old_shadow, gather, projective, level, gradients, offset })
    }
}

pub fn is_sampling(name: &str) -> bool {
    Sampling::named(name).is_some()
}

/// The arguments after the texture that are still to be matched.
type Rest<'a> = std::slice::Iter<'a, Value>;

/// A position in a texture, in the parts that naga wants.
struct Position {
    coordinate: Handle<Expression>,
    layer: Option<Handle<Expression>>,
    /// The depth to compare with.
    reference: Option<Handle<Expression>>,
}

impl Builder {
    /// A texture or sampler that has no declaration of its own.
    pub(super) fn implied_texture(&mut self, name: &str, ty: Type) -> Value {
        let key = (name.to_owned(), self.intern(&ty));
        let global = self.implied.get(&key).copied().unwrap_or_else(|| {
            self.add_global(Some(name).filter(|name| !name.is_empty()), naga::AddressSpace::Handle, &ty)
        });
        self.implied.insert(key, global);
        self.emit(Expression::GlobalVariable(global), ty)
    }

    pub(super) fn retyped_texture(&mut self, global: Handle<GlobalVariable>, ty: Type) -> Value {
        let name = self.module.global_variables[global].name.clone().unwrap_or_default();
        self.implied_texture(&name, ty)
    }

    /// Nothing, if no function of this name takes these arguments.
    pub(super) fn texture_function(&mut self, name: &str, arguments: &[Value]) -> Option<Value> {
        let (image @ Value { ty: Type::Texture(texture), .. }, rest) = arguments.split_first()? else {
            return None;
        };
        let (texture, rest) = (*texture, &mut rest.iter());
        if texture.storage != name.starts_with("image") {
            return None;
        }
        let result = match name {
            "textureSize" | "imageSize" => self.size(image, texture, rest)?,
            "textureQueryLevels" => self.query(image, ImageQuery::NumLevels, 1),
            "textureSamples" => self.query(image, ImageQuery::NumSamples, 1),
            "texelFetch" | "texelFetchOffset" | "imageLoad" => {
                self.fetch(image, texture, name.ends_with("Offset"), rest)?
            }
            "imageStore" => {
                let Position { coordinate, layer, .. } = self.texel(texture, rest)?;
                let value = self.take(rest, &texture.kind.vector(4))?.handle;
                self.push(Statement::ImageStore {
                    image: image.handle,
                    coordinate,
                    array_index: layer,
                    value,
                });
                self.nothing()
            }
            _ => self.sample(image, texture, &Sampling::named(name)?, rest)?,
        };
        rest.next().is_none().then_some(result)
    }

    fn take(&mut self, rest: &mut Rest, ty: &Type) -> Option<Value> {
        self.coerce(rest.next()?.clone(), ty).ok()
    }

    /// Fails only if the argument is `wanted` and does not fit.
    fn take_if(&mut self, wanted: bool, rest: &mut Rest, ty: &Type) -> Option<Option<Handle<Expression>>> {
        if wanted { self.take(rest, ty).map(|value| Some(value.handle)) } else { Some(None) }
    }

    fn query(&mut self, image: &Value, query: ImageQuery, rows: u32) -> Value {
        let answer =
            self.emit(Expression::ImageQuery { image: image.handle, query }, Kind::Uint.vector(rows));
        self.convert(answer, Kind::Int)
    }

    fn size(&mut self, image: &Value, texture: Texture, rest: &mut Rest) -> Option<Value> {
        let level = self.take_if(texture.has_levels(), rest, &INT)?;
        let rows = if texture.dimension() == naga::ImageDimension::Cube { 2 } else { texture.axes() };
        let size = self.query(image, ImageQuery::Size { level }, rows);
        let mut sizes = self.scalars(&size);
        sizes.extend(texture.is_array().then(|| self.query(image, ImageQuery::NumLayers, 1)));
        Some(self.vector(&sizes))
    }

    fn texel(&mut self, texture: Texture, rest: &mut Rest) -> Option<Position> {
        let position = self.take(rest, &Kind::Int.vector(texture.axes() + u32::from(texture.is_array())))?;
        let scalars = self.scalars(&position);
        let (axes, layer) = scalars.split_at(texture.axes() as usize);
        Some(Position {
            coordinate: self.vector(axes).handle,
            layer: layer.first().map(|layer| layer.handle),
            reference: None,
        })
    }

    fn fetch(&mut self, image: &Value, texture: Texture, has_offset: bool, rest: &mut Rest) -> Option<Value> {
        let Position { mut coordinate, layer, .. } = self.texel(texture, rest).filter(|_| !texture.shadow)?;
        let level = self.take_if(texture.has_levels(), rest, &INT)?;
        let sample = self.take_if(texture.is_multisampled(), rest, &INT)?;
        if let Some(right) = self.take_if(has_offset, rest, &Kind::Int.vector(texture.axes()))? {
            coordinate = self.append(Expression::Binary { op: BinaryOperator::Add, left: coordinate, right });
        }
        let load =
            Expression::ImageLoad { image: image.handle, coordinate, array_index: layer, sample, level };
        Some(self.emit(load, texture.kind.vector(4)))
    }

    fn sample(&mut self, image: &Value, texture: Texture, how: &Sampling, rest: &mut Rest) -> Option<Value> {
        let position = self.position(texture, how, rest).filter(|_| !texture.is_multisampled())?;
        let mut level = self.level(texture, how, rest)?;
        let offset = self.take_if(how.offset, rest, &Kind::Int.vector(texture.axes()))?;
        let mut gather = None;
        if how.gather {
            let component = rest.next().map_or(Some(0), |component| self.known_integer(component))?;
            gather = Some(*SwizzleComponent::XYZW.get(usize::try_from(component).ok()?)?);
        } else if level == SampleLevel::Auto && rest.len() > 0 {
            level = SampleLevel::Bias(self.take(rest, &FLOAT)?.handle);
        }
        let sample = Expression::ImageSample {
            image: image.handle,
            sampler: self.implied_texture("", Type::Sampler).handle,
            gather,
            coordinate: position.coordinate,
            array_index: position.layer,
            offset,
            level,
            depth_ref: position.reference,
            clamp_to_edge: false,
        };
        let result =
            self.emit(sample, texture.kind.vector(if texture.shadow && !how.gather { 1 } else { 4 }));
        Some(if how.old_shadow { self.splat(result, 4) } else { result })
    }

    fn level(&mut self, texture: Texture, how: &Sampling, rest: &mut Rest) -> Option<SampleLevel> {
        let slope = Kind::Float.vector(texture.axes());
        Some(if how.level {
            SampleLevel::Exact(self.take(rest, &FLOAT)?.handle)
        } else if how.gradients {
            SampleLevel::Gradient { x: self.take(rest, &slope)?.handle, y: self.take(rest, &slope)?.handle }
        } else if how.gather || self.stage != ShaderStage::Fragment {
            SampleLevel::Zero
        } else {
            SampleLevel::Auto
        })
    }

    /// Unpacks the coordinate vector: the axes, a layer, a depth to compare with, and last the divisor.
    fn position(&mut self, texture: Texture, how: &Sampling, rest: &mut Rest) -> Option<Position> {
        let axes = texture.axes() as usize;
        let located = axes + usize::from(texture.is_array());
        let reference_at = (texture.shadow && !how.gather && located < 4).then_some(located.max(2));
        let needed = reference_at.map_or(located, |at| at + 1) + usize::from(how.projective);
        let given = rest.as_slice().first()?.ty.shape()?.rows;
        let rows = if how.projective && given == 4 { needed.max(4) } else { needed };
        let vector = self.take(rest, &Kind::Float.vector(rows as u32))?;
        let mut scalars = self.scalars(&vector);
        if how.projective {
            let divisor = scalars.pop()?;
            for at in (0..axes).chain(reference_at) {
                scalars[at] = self.binary(BinaryOperator::Divide, &scalars[at], &divisor);
            }
        }
        let layer = texture.is_array().then(|| {
            let nearest = self.math(MathFunction::Round, &scalars[axes..=axes], FLOAT);
            self.convert(nearest, Kind::Int).handle
        });
        let reference = match reference_at {
            Some(at) => Some(scalars[at].handle),
            None => self.take_if(texture.shadow, rest, &FLOAT)?,
        };
        Some(Position { coordinate: self.vector(&scalars[..axes]).handle, layer, reference })
    }
}
