//! Textures and storage images: their types, and fetching, storing and asking for sizes.

use naga::{
    AtomicFunction, BinaryOperator, Expression, Handle, ImageClass, ImageDimension, ImageQuery, Scalar,
    ScalarKind, Statement, TypeInner,
};
use regscope_ir::Result;
use rspirv::spirv::{Dim, ImageOperands, Op};

use super::emit::Class;
use super::sample::sampling;
use super::types::Type;
use super::{Builder, Value};
use crate::spirv::Id;

#[derive(Clone, Copy)]
pub struct Image {
    pub handle: Handle<Expression>,
    dimension: ImageDimension,
    pub is_array: bool,
    is_multisampled: bool,
    /// A vector of its four channels.
    pub texel: Type,
}

impl Image {
    /// How many coordinates address one layer.
    pub fn axes(self) -> u32 {
        match self.dimension {
            ImageDimension::D1 => 1,
            ImageDimension::D2 => 2,
            ImageDimension::D3 | ImageDimension::Cube => 3,
        }
    }
}

/// The optional operands, which follow a mask that says which are there.
#[derive(Clone, Copy, Default)]
pub struct Options {
    pub bias: Option<Id>,
    pub level: Option<Id>,
    pub gradients: Option<[Id; 2]>,
    pub offset: Option<Id>,
    /// One for each texel of a gather.
    pub four_offsets: Option<Id>,
    sample: Option<Id>,
    pub least_level: Option<Id>,
}

impl Builder<'_> {
    /// Whether an image holds depths or is stored to shows in the instructions, so all are of one class.
    pub(super) fn image_type(&self, words: &[u32]) -> Result<TypeInner> {
        let Some((Scalar { kind: kind @ (ScalarKind::Float | ScalarKind::Sint | ScalarKind::Uint), .. }, 1)) =
            self.numbers(self.value_type(words[1])?)
        else {
            return self.misfit(words[1], "the type of a number");
        };
        let dim = match Dim::from_u32(words[2]) {
            Some(Dim::Dim1D | Dim::DimBuffer) => ImageDimension::D1,
            Some(Dim::Dim2D | Dim::DimRect | Dim::DimSubpassData) => ImageDimension::D2,
            Some(Dim::Dim3D) => ImageDimension::D3,
            Some(Dim::DimCube) => ImageDimension::Cube,
            _ => return self.refuse("images of this dimension are not supported"),
        };
        Ok(TypeInner::Image {
            dim,
            arrayed: words[4] != 0,
            class: ImageClass::Sampled { kind, multi: words[5] != 0 },
        })
    }

    pub(super) fn image(&mut self, id: Id) -> Result<Image> {
        let pointer = self.pointer(id).ok();
        let Some((pointer, &TypeInner::Image { dim, arrayed, class: ImageClass::Sampled { kind, multi } })) =
            pointer.as_ref().map(|pointer| (pointer, self.inner(pointer.ty)))
        else {
            return self.misfit(id, "an image");
        };
        let (handle, texel) = (self.address(pointer), self.vector_type(Scalar { kind, width: 4 }, 4));
        Ok(Image { handle, dimension: dim, is_array: arrayed, is_multisampled: multi, texel })
    }

    pub(super) fn options(&self, operands: &[u32]) -> Result<Options> {
        let (mut options, mut ids) = (Options::default(), operands.iter().copied());
        for flag in ImageOperands::from_bits_retain(ids.next().unwrap_or(0)).iter() {
            match flag {
                ImageOperands::BIAS => options.bias = ids.next(),
                ImageOperands::LOD => options.level = ids.next(),
                ImageOperands::GRAD => options.gradients = ids.next().zip(ids.next()).map(Into::into),
                ImageOperands::CONST_OFFSET | ImageOperands::OFFSET => options.offset = ids.next(),
                ImageOperands::CONST_OFFSETS | ImageOperands::OFFSETS => options.four_offsets = ids.next(),
                ImageOperands::SAMPLE => options.sample = ids.next(),
                ImageOperands::MAKE_TEXEL_AVAILABLE | ImageOperands::MAKE_TEXEL_VISIBLE => _ = ids.next(),
                ImageOperands::MIN_LOD => options.least_level = ids.next(),
                // The rest are about caches and formats, and take no id.
                _ => {}
            }
        }
        Ok(options)
    }

    pub(super) fn read_image(&mut self, op: Op, ty: Type, operands: &[u32]) -> Result<Option<Value>> {
        let channels = match (op, operands) {
            (_, &[image, coordinate, ref rest @ ..]) if let Some(how) = sampling(op) => {
                self.sample(op, how, image, coordinate, rest)?
            }
            (Op::ImageFetch | Op::ImageRead, &[image, coordinate, ref rest @ ..]) => {
                let (image, options) = (self.image(image)?, self.options(rest)?);
                self.fetch(image, coordinate, options)?
            }
            (Op::ImageQuerySize | Op::ImageQuerySizeLod, &[image, ref level @ ..]) => {
                let (image, level) = (self.image(image)?, self.integer(level.first().copied())?);
                let axes = if image.dimension == ImageDimension::Cube { 2 } else { image.axes() };
                let size = self.query(image, ImageQuery::Size { level }, axes);
                let mut sizes = self.scalars(size)?;
                sizes.extend(image.is_array.then(|| self.query(image, ImageQuery::NumLayers, 1)));
                self.vector(&sizes)
            }
            (Op::ImageQueryLevels, &[id]) => {
                self.image(id).map(|image| self.query(image, ImageQuery::NumLevels, 1))?
            }
            (Op::ImageQuerySamples, &[id]) => {
                self.image(id).map(|image| self.query(image, ImageQuery::NumSamples, 1))?
            }
            _ => return Ok(None),
        };
        // A comparison gives one channel, and a read may ask for any number.
        let mut scalars = self.scalars(channels)?;
        scalars.truncate(self.scalar_count(ty).max(1) as usize);
        Ok(Some(self.vector(&scalars)))
    }

    fn query(&mut self, image: Image, query: ImageQuery, len: u32) -> Value {
        let ty = self.vector_type(Scalar::U32, len);
        self.emit(Expression::ImageQuery { image: image.handle, query }, ty)
    }

    fn integer(&mut self, id: Option<Id>) -> Result<Option<Handle<Expression>>> {
        id.map(|id| Ok(self.sized(id, Class::Integer, 1)?.handle)).transpose()
    }

    /// The first `len` components of an operand that may have more.
    pub(super) fn coordinates(&mut self, id: Id, class: Class, len: u32) -> Result<Vec<Value>> {
        let vector = self.operand(id, class)?;
        let mut scalars = self.scalars(vector)?;
        if scalars.len() < len as usize {
            return self.misfit(id, &format!("a vector of at least {len} coordinates"));
        }
        scalars.truncate(len as usize);
        Ok(scalars)
    }

    /// The integer coordinates of a texel, and its layer. A cube's third counts both layers and faces.
    fn texel(&mut self, image: Image, id: Id) -> Result<(Value, Option<Handle<Expression>>)> {
        let has_layer = image.is_array && image.dimension != ImageDimension::Cube;
        let mut axes = self.coordinates(id, Class::Integer, image.axes() + u32::from(has_layer))?;
        let layer = axes.pop_if(|_| has_layer).map(|layer| layer.handle);
        Ok((self.vector(&axes), layer))
    }

    fn fetch(&mut self, image: Image, coordinate: Id, options: Options) -> Result<Value> {
        let (mut position, array_index) = self.texel(image, coordinate)?;
        if let Some(offset) = options.offset {
            let offset = self.value_of(offset, position.ty)?;
            position = self.binary(BinaryOperator::Add, position, offset);
        }
        let (level, sample) = (self.integer(options.level)?, self.integer(options.sample)?);
        let load = Expression::ImageLoad {
            image: image.handle,
            coordinate: position.handle,
            array_index,
            sample,
            level,
        };
        Ok(self.emit(load, image.texel))
    }

    /// The coordinates of a texel that is written. naga has no place for its sample, so that follows them.
    fn written_texel(
        &mut self,
        image: Image,
        id: Id,
        sample: Option<Id>,
    ) -> Result<(Handle<Expression>, Option<Handle<Expression>>)> {
        let (position, layer) = self.texel(image, id)?;
        let Some(sample) = sample else { return Ok((position.handle, layer)) };
        let (mut axes, ty) = (self.scalars(position)?, self.component_type(position));
        axes.push(self.value_of(sample, ty)?);
        Ok((self.vector(&axes).handle, layer))
    }

    pub(super) fn write_image(&mut self, operands: &[u32]) -> Result<()> {
        let (image, options) = (self.image(operands[0])?, self.options(&operands[3..])?);
        let (coordinate, array_index) =
            self.written_texel(image, operands[1], options.sample.or(options.level))?;
        let value = self.value(operands[2])?;
        if self.numbers(value.ty).is_none() {
            return self.misfit(operands[2], "a scalar or a vector");
        }
        self.push(Statement::ImageStore {
            image: image.handle,
            coordinate,
            array_index,
            value: value.handle,
        });
        Ok(())
    }

    /// Gives the old texel. The IR's atomic has no result, so that is fetched before it, if it is used.
    pub(super) fn change_texel(
        &mut self,
        [image, at, sample]: [Id; 3],
        fun: AtomicFunction,
        value: Value,
    ) -> Result<Value> {
        let image = self.image(image)?;
        let sample = image.is_multisampled.then_some(sample);
        let old = self.fetch(image, at, Options { sample, ..Options::default() })?;
        let (coordinate, array_index) = self.written_texel(image, at, sample)?;
        let value = value.handle;
        self.push(Statement::ImageAtomic { image: image.handle, coordinate, array_index, fun, value });
        self.part(old, 0)
    }
}
