//! Texture instructions. The coordinates are one tuple, as in TGSI; a sampler is part of its texture.

use naga::{AtomicFunction, ImageDimension, ImageQuery, SampleLevel};
use regscope_ir::{INDEXED, Op, Opcode, Result};

use super::builder::Word;
use super::pointer::Pointer;
use super::shape::{Form, Kind};
use super::value::Value;
use super::{Expr, Lowering};

/// The operands of `ImageSample` that matter here.
pub struct Sampling {
    pub image: Expr,
    pub coordinate: Expr,
    pub layer: Option<Expr>,
    pub reference: Option<Expr>,
    pub level: SampleLevel,
    pub offset: Option<Expr>,
    pub gather: Option<u32>,
}

impl Lowering<'_> {
    fn texture_op(
        &mut self,
        opcode: Opcode,
        texture: &Pointer,
        tuples: &[Vec<Word>],
        results: usize,
    ) -> Vec<Word> {
        let index = Some([texture.index]).filter(|_| texture.index != Word::ZERO);
        let ending = if index.is_some() { INDEXED } else { "" };
        let op = Op::Resource(opcode, self.code.symbol(&format!("{}{ending}", texture.name)));
        let tuples: Vec<&[Word]> =
            tuples.iter().map(Vec::as_slice).chain(index.iter().map(|index| &index[..])).collect();
        self.code.emit(op, results, &tuples)
    }

    /// The words of those operands that are there, in a row.
    fn tuple(&mut self, operands: &[Option<Expr>]) -> Result<Vec<Word>> {
        let mut words = Vec::new();
        for &operand in operands.iter().flatten() {
            words.extend_from_slice(&self.value(operand)?.words);
        }
        Ok(words)
    }

    /// Only as many channels as are read stay, which `prune` sees to.
    fn texel(&mut self, opcode: Opcode, image: Expr, tuples: &[Vec<Word>]) -> Result<Value> {
        let texture = self.pointer(image)?;
        let Form::Image { channels, kind, .. } = texture.shape.form else { return Err(self.misplaced()) };
        let channels = if opcode == Opcode::Tg4 { 4 } else { channels };
        Ok(Value::vector(kind, self.texture_op(opcode, &texture, tuples, channels)))
    }

    pub(super) fn sample(&mut self, sampling: &Sampling) -> Result<Value> {
        let mut coordinates = self.tuple(&[Some(sampling.coordinate)])?;
        if let Some(layer) = sampling.layer {
            let layer = self.value(layer)?;
            coordinates.push(self.convert(&layer, Kind::Float).words[0]);
        }
        coordinates.extend(self.tuple(&[sampling.reference])?);
        let (opcode, extra) = match (sampling.gather, sampling.level) {
            (Some(channel), _) => (Opcode::Tg4, vec![vec![channel.into()]]),
            (_, SampleLevel::Auto) => (Opcode::Tex, Vec::new()),
            (_, SampleLevel::Zero) => (Opcode::Txl, vec![vec![0.0.into()]]),
            (_, SampleLevel::Exact(level)) => {
                let level = self.value(level)?;
                (Opcode::Txl, vec![self.convert(&level, Kind::Float).words.to_vec()])
            }
            (_, SampleLevel::Bias(bias)) => (Opcode::Txb, vec![vec![self.word(bias)?]]),
            (_, SampleLevel::Gradient { x, y }) => {
                (Opcode::Txd, vec![self.tuple(&[Some(x)])?, self.tuple(&[Some(y)])?])
            }
        };
        // Offsets are fields of the instruction, so they form no tuple.
        let offsets = self.tuple(&[sampling.offset])?.into_iter().map(|offset| vec![offset]);
        let tuples: Vec<Vec<Word>> = [coordinates].into_iter().chain(extra).chain(offsets).collect();
        self.texel(opcode, sampling.image, &tuples)
    }

    /// `position` is the coordinates and the layer, and `detail` the level or the sample.
    pub(super) fn fetch(
        &mut self,
        image: Expr,
        position: [Option<Expr>; 2],
        detail: Option<Expr>,
    ) -> Result<Value> {
        let tuples = [self.tuple(&position)?, self.tuple(&[detail])?];
        self.texel(Opcode::Txf, image, &tuples)
    }

    pub(super) fn write_texel(
        &mut self,
        image: Expr,
        position: [Option<Expr>; 2],
        value: Expr,
    ) -> Result<()> {
        let (texture, tuples) = (self.pointer(image)?, [self.tuple(&position)?, self.tuple(&[Some(value)])?]);
        self.texture_op(Opcode::Txs, &texture, &tuples, 0);
        Ok(())
    }

    pub(super) fn change_texel(
        &mut self,
        image: Expr,
        position: [Option<Expr>; 2],
        function: AtomicFunction,
        value: Expr,
    ) -> Result<()> {
        let (texture, value) = (self.pointer(image)?, self.value(value)?);
        let (atomic, expected, operand) = self.atomic_operation(function, &value, value.kind())?;
        let number = atomic.number().expect("every atomic of a shader has a name");
        let tuples =
            [self.tuple(&position)?, expected.into_iter().chain([operand]).collect(), vec![number.into()]];
        self.texture_op(Opcode::Txa, &texture, &tuples, 0);
        Ok(())
    }

    /// `txq` gives the sizes, then the layers, and in its last channel the levels or samples.
    pub(super) fn query(&mut self, image: Expr, query: ImageQuery) -> Result<Value> {
        let texture = self.pointer(image)?;
        let Form::Image { dimension, is_storage, .. } = texture.shape.form else {
            return Err(self.misplaced());
        };
        let axes = match dimension {
            ImageDimension::D1 => 1,
            ImageDimension::D2 | ImageDimension::Cube => 2,
            ImageDimension::D3 => 3,
        };
        let (level, channels) = match query {
            ImageQuery::Size { level } => (level, 0..axes),
            ImageQuery::NumLayers => (None, axes..axes + 1),
            ImageQuery::NumLevels | ImageQuery::NumSamples => (None, 3..4),
        };
        let level = level.map_or(Ok(Word::ZERO), |level| self.word(level))?;
        let opcode = if is_storage { Opcode::Resinfo } else { Opcode::Txq };
        let words = self.texture_op(opcode, &texture, &[vec![level]], channels.end);
        Ok(Value::vector(Kind::Unsigned, words[channels].iter().copied()))
    }
}
