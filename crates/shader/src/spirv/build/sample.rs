//! The instructions that sample a texture or gather from it.

use naga::{
    AddressSpace, BinaryOperator, Expression, MathFunction, SampleLevel, Scalar, SwizzleComponent, TypeInner,
};
use regscope_ir::Result;
use rspirv::spirv::Op;

use super::emit::Class;
use super::image::{Image, Options};
use super::{Builder, Value};
use crate::spirv::Id;

/// Whether an instruction that samples compares with a depth, and whether it divides by its last coordinate.
pub fn sampling(op: Op) -> Option<(bool, bool)> {
    Some(match op {
        Op::ImageSampleImplicitLod | Op::ImageSampleExplicitLod | Op::ImageGather => (false, false),
        Op::ImageSampleDrefImplicitLod | Op::ImageSampleDrefExplicitLod | Op::ImageDrefGather => {
            (true, false)
        }
        Op::ImageSampleProjImplicitLod | Op::ImageSampleProjExplicitLod => (false, true),
        Op::ImageSampleProjDrefImplicitLod | Op::ImageSampleProjDrefExplicitLod => (true, true),
        _ => return None,
    })
}

impl Builder<'_> {
    pub(super) fn declare_samplers(&mut self) {
        for comparison in [false, true] {
            let ty = self.intern(TypeInner::Sampler { comparison });
            let sampler = self.add_global(None, AddressSpace::Handle, ty);
            self.samplers.push(sampler);
        }
    }

    pub(super) fn sample(
        &mut self,
        op: Op,
        (compares, divides): (bool, bool),
        image: Id,
        coordinate: Id,
        rest: &[u32],
    ) -> Result<Value> {
        let (image, gathers) = (self.image(image)?, matches!(op, Op::ImageGather | Op::ImageDrefGather));
        let options = self.options(&rest[usize::from(compares || gathers)..])?;
        let len = image.axes() + u32::from(image.is_array) + u32::from(divides);
        let mut axes = self.coordinates(coordinate, Class::Float, len)?;
        let mut reference = if compares { Some(self.sized(rest[0], Class::Float, 1)?) } else { None };
        if divides && let Some(divisor) = axes.pop() {
            for scalar in axes.iter_mut().chain(&mut reference) {
                *scalar = self.binary(BinaryOperator::Divide, *scalar, divisor);
            }
        }
        let layer = axes.pop_if(|_| image.is_array).map(|layer| {
            let nearest = self.math(MathFunction::Round, &[layer], layer.ty);
            self.convert(nearest, Scalar::I32).handle
        });
        let gather = match (gathers, compares) {
            (false, _) => None,
            (true, true) => Some(SwizzleComponent::X),
            (true, false) => match self.known_integer(rest[0]) {
                Some(channel @ 0..4) => Some(SwizzleComponent::XYZW[channel as usize]),
                _ => return self.misfit(rest[0], "a constant from 0 to 3"),
            },
        };
        let level = self.level(image, options)?;
        let sampler = self.append(Expression::GlobalVariable(self.samplers[usize::from(compares)]));
        let coordinate = self.vector(&axes).handle;
        let sample_at = |builder: &mut Self, offset: Option<Value>| {
            let sample = Expression::ImageSample {
                image: image.handle,
                sampler,
                gather,
                coordinate,
                array_index: layer,
                offset: offset.map(|offset| offset.handle),
                level,
                depth_ref: reference.map(|reference| reference.handle),
                clamp_to_edge: false,
            };
            builder.emit(sample, image.texel)
        };
        let Some(id) = options.four_offsets else {
            let offset = options.offset.map(|id| self.sized(id, Class::Integer, image.axes())).transpose()?;
            let offset = self.with_least_level(offset, options.least_level)?;
            return Ok(sample_at(self, offset));
        };
        // Each offset has a gather of its own, whose last channel is the texel at that offset.
        let (offsets, mut texels) = (self.value(id)?, Vec::new());
        if self.part_count(offsets.ty) != 4 || self.len(offsets) != 8 {
            return self.misfit(id, "an array of four offsets");
        }
        for index in 0..4 {
            let offset = self.part(offsets, index)?;
            let gathered = sample_at(self, Some(offset));
            texels.push(self.part(gathered, 3)?);
        }
        Ok(self.vector(&texels))
    }

    /// naga has no place for `MinLod`, so its bits follow the offsets, as the instruction's last operand.
    fn with_least_level(&mut self, offset: Option<Value>, level: Option<Id>) -> Result<Option<Value>> {
        let Some(level) = level else { return Ok(offset) };
        let mut operands = offset.map_or(Ok(Vec::new()), |offset| self.scalars(offset))?;
        let (expr, ty) = (self.sized(level, Class::Float, 1)?.handle, self.vector_type(Scalar::I32, 1));
        operands.push(self.emit(Expression::Bitcast { expr, ty }, ty));
        Ok(Some(self.vector(&operands)))
    }

    fn level(&mut self, image: Image, options: Options) -> Result<SampleLevel> {
        let mut floats = |id, len| self.sized(id, Class::Float, len).map(|value| value.handle);
        Ok(match options {
            Options { level: Some(level), .. } => SampleLevel::Exact(floats(level, 1)?),
            Options { gradients: Some([x, y]), .. } => {
                SampleLevel::Gradient { x: floats(x, image.axes())?, y: floats(y, image.axes())? }
            }
            Options { bias: Some(bias), .. } => SampleLevel::Bias(floats(bias, 1)?),
            _ => SampleLevel::Auto,
        })
    }
}
