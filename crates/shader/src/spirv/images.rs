//! Makes images into what naga reads, which is what WebGPU has.
//!
//! naga takes a combined image sampler for an image, and then misses the sampler. Samplers mean
//! nothing to the back end, so every sample gets a stand-in: one for comparisons, one for the rest.

use naga::{Expression, ImageQuery};
use regscope_core::Span;
use rspirv::spirv::{Dim, ImageFormat, ImageOperands, Op, StorageClass};
use rustc_hash::{FxHashMap, FxHashSet};

use super::grammar::NumberType;
use super::{Instruction, Module};
use crate::parsed::Parsed;

/// Returns the places of the queries that [`restore_layer_queries`] must finish.
pub fn simplify(module: &mut Module) -> Vec<Span> {
    let [sampler, pointer, plain, comparing, zero, float, texel] = std::array::from_fn(|_| module.new_id());
    // naga also needs these to take a layer off the coordinates, and panics without them.
    let (integers, declarations) = module.integer_types();
    let class = StorageClass::UniformConstant as u32;
    module.declare(declarations.into_iter().chain([
        (Op::Constant, vec![integers[1][0], zero, 0]),
        (Op::TypeFloat, vec![float, 32]),
        (Op::TypeVector, vec![texel, float, 4]),
        (Op::TypeSampler, vec![sampler]),
        (Op::TypePointer, vec![pointer, class, sampler]),
        (Op::Variable, vec![pointer, plain, class]),
        (Op::Variable, vec![pointer, comparing, class]),
    ]));

    let (mut known, mut layer_queries) = (Known::default(), Vec::new());
    for mut instruction in std::mem::take(&mut module.instructions) {
        let Instruction { op, ref mut words, span } = instruction;
        known.learn(op, words);
        let mut before = Vec::new();
        match op {
            Op::TypeImage => simplify_type(words, float, known.numbers.get(&words[1]).map(|number| number.0)),
            Op::SampledImage | Op::Image | Op::CopyObject if known.images.contains_key(&words[1]) => continue,
            Op::ImageFetch | Op::ImageQueryLevels | Op::ImageQuerySamples => {
                words[2] = known.image(words[2]);
                if op == Op::ImageFetch && words.len() == 4 {
                    words.extend([ImageOperands::LOD.bits(), zero]);
                }
            }
            Op::ImageQuerySize | Op::ImageQuerySizeLod => {
                words[2] = known.image(words[2]);
                // naga leaves out the layers. They are asked for apart, as if they were samples.
                if let Some(&(number, len @ 2..=3)) = known.numbers.get(&words[0])
                    && known.layered.contains(&words[2])
                {
                    let (types, sizes, layers) =
                        (integers[usize::from(number.is_signed)], module.new_id(), module.new_id());
                    before.push((op, [&[types[len as usize - 2], sizes], &words[2..]].concat()));
                    before.push((Op::ImageQuerySamples, vec![types[0], layers, words[2]]));
                    words.splice(2.., [sizes, layers]);
                    instruction.op = Op::CompositeConstruct;
                    layer_queries.push(span);
                }
            }
            _ if let Some(compares) = comparison(op) => {
                let (loaded, combined) = (module.new_id(), module.new_id());
                before.push((Op::Load, vec![sampler, loaded, if compares { comparing } else { plain }]));
                before.push((Op::SampledImage, vec![sampler, combined, known.image(words[2]), loaded]));
                words[2] = combined;
            }
            _ => {}
        }
        // naga only samples floats, so integer textures become float ones, and their texels are cast.
        let words = &mut instruction.words;
        if (op == Op::ImageFetch || comparison(op).is_some())
            && known.numbers.get(&words[0]).is_some_and(|number| !number.0.is_float)
        {
            let floats = module.new_id();
            before.push((op, [texel, floats].into_iter().chain(words.splice(2.., [floats])).collect()));
            instruction.op = Op::Bitcast;
        }
        module.instructions.extend(before.into_iter().map(|(op, words)| Instruction { op, words, span }));
        module.instructions.push(instruction);
    }
    layer_queries
}

#[derive(Default)]
struct Known {
    /// The image behind each id that only couples it with a sampler, or takes it back out.
    images: FxHashMap<u32, u32>,
    /// Each scalar or vector type, with its length.
    numbers: FxHashMap<u32, (NumberType, u32)>,
    /// The images with layers, and their types.
    layered: FxHashSet<u32>,
}

impl Known {
    fn image(&self, id: u32) -> u32 {
        self.images.get(&id).copied().unwrap_or(id)
    }

    fn learn(&mut self, op: Op, words: &[u32]) {
        self.numbers.extend(NumberType::declared(op, words).map(|(id, number)| (id, (number, 1))));
        match (op, words) {
            (Op::TypeVector, &[id, scalar, len]) => {
                self.numbers.extend(self.numbers.get(&scalar).map(|number| (id, (number.0, len))))
            }
            (Op::TypeImage, &[id, _, _, _, 1, ..]) => _ = self.layered.insert(id),
            (Op::TypeSampledImage, &[id, ty]) | (Op::Load | Op::FunctionParameter, &[ty, id, ..])
                if self.layered.contains(&ty) =>
            {
                self.layered.insert(id);
            }
            (Op::SampledImage | Op::Image | Op::CopyObject, &[_, id, image, ..])
                if op != Op::CopyObject || self.images.contains_key(&image) =>
            {
                self.images.insert(id, self.image(image));
            }
            _ => {}
        }
    }
}

/// `places` are in the order of the text.
pub fn restore_layer_queries(parsed: &mut Parsed, places: &[Span]) {
    for (_, function) in parsed.module.functions.iter_mut() {
        for (_, expression, span) in function.expressions.iter_mut_span() {
            if let Expression::ImageQuery { query: query @ ImageQuery::NumSamples, .. } = expression
                && let Some(span) = span.to_range().and_then(|bytes| (parsed.origin)(Span::new(bytes)))
                && places.binary_search_by_key(&span.start, |place| place.start).is_ok()
            {
                *query = ImageQuery::NumLayers;
            }
        }
    }
}

/// Whether an instruction that samples also compares.
fn comparison(op: Op) -> Option<bool> {
    use Op::*;
    match op {
        ImageSampleImplicitLod
        | ImageSampleExplicitLod
        | ImageSampleProjImplicitLod
        | ImageSampleProjExplicitLod
        | ImageGather => Some(false),
        ImageSampleDrefImplicitLod
        | ImageSampleDrefExplicitLod
        | ImageSampleProjDrefImplicitLod
        | ImageSampleProjDrefExplicitLod
        | ImageDrefGather => Some(true),
        _ => None,
    }
}

fn simplify_type(words: &mut Vec<u32>, float: u32, texel: Option<NumberType>) {
    const STORAGE: u32 = 2;
    words.truncate(8);
    let [_, channel, dim, _, _, _, usage, format] = &mut words[..] else { return };
    *dim = match Dim::from_u32(*dim) {
        Some(Dim::DimRect | Dim::DimSubpassData) => Dim::Dim2D as u32,
        Some(Dim::DimBuffer) => Dim::Dim1D as u32,
        _ => *dim,
    };
    if *usage == STORAGE {
        *format = match texel {
            Some(NumberType { is_float: false, is_signed: true, .. }) => ImageFormat::R32i,
            Some(NumberType { is_float: false, .. }) => ImageFormat::R32ui,
            _ => ImageFormat::Rgba32f,
        } as u32;
    } else {
        *channel = float;
    }
}
