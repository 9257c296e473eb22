//! Spells out the arithmetic that naga lacks, or gets wrong.

use rspirv::spirv::{GlslStd450Op as Glsl, Op};
use rustc_hash::FxHashMap;

use super::{Instruction, Module};

/// Appends instructions in place of one.
struct Expansion<'a> {
    module: &'a mut Module,
    original: &'a Instruction,
}

impl Expansion<'_> {
    fn push(&mut self, op: Op, words: Vec<u32>) {
        self.module.instructions.push(Instruction { op, words, span: self.original.span });
    }

    fn value(&mut self, op: Op, ty: u32, operands: &[u32]) -> u32 {
        let id = self.module.new_id();
        self.push(op, [&[ty, id], operands].concat());
        id
    }

    fn modf(&mut self, set: u32, ty: u32, x: u32) -> [u32; 2] {
        let whole = self.value(Op::ExtInst, ty, &[set, Glsl::Trunc as u32, x]);
        [self.value(Op::FSub, ty, &[x, whole]), whole]
    }

    /// `len` is the length, if the types are vectors.
    fn frexp(
        &mut self,
        set: u32,
        [float, int]: [u32; 2],
        x: u32,
        [start, bits, bias]: [u32; 3],
        len: Option<usize>,
    ) -> [u32; 2] {
        let word = self.value(Op::Bitcast, int, &[x]);
        let field = self.value(Op::BitFieldUExtract, int, &[word, start, bits]);
        let bias = len.map_or(bias, |len| self.value(Op::CompositeConstruct, int, &vec![bias; len]));
        let unbiased = self.value(Op::ISub, int, &[field, bias]);
        let is_nonzero = self.value(Op::ExtInst, int, &[set, Glsl::SSign as u32, field]);
        let exponent = self.value(Op::IMul, int, &[unbiased, is_nonzero]);
        let down = self.value(Op::SNegate, int, &[exponent]);
        [self.value(Op::ExtInst, float, &[set, Glsl::Ldexp as u32, x, down]), exponent]
    }

    /// Defines the original's result.
    fn finish(&mut self, op: Op, operands: &[u32]) {
        self.push(op, [&self.original.words[..2], operands].concat());
    }
}

pub fn expand(module: &mut Module) {
    let (int, exponent_field @ [start, bits, bias]) =
        (module.new_id(), std::array::from_fn(|_| module.new_id()));
    let constants =
        [(start, 23), (bits, 8), (bias, 126)].map(|(id, value)| (Op::Constant, vec![int, id, value]));
    module.declare([(Op::TypeInt, vec![int, 32, 1])].into_iter().chain(constants));

    // What each pointer type, and each pointer, points to.
    let (mut pointees, mut lengths) = (FxHashMap::default(), FxHashMap::default());
    let mut pairs: FxHashMap<u32, [u32; 2]> = FxHashMap::default();
    for instruction in std::mem::take(&mut module.instructions) {
        let mut new = Expansion { module, original: &instruction };
        match (instruction.op, &instruction.words[..]) {
            // naga divides as floats, which is off by one when the reciprocal rounds down.
            (Op::SMod, &[ty, _, x, y]) => {
                let remainder = new.value(Op::SRem, ty, &[x, y]);
                let shifted = new.value(Op::IAdd, ty, &[remainder, y]);
                new.finish(Op::SRem, &[shifted, y]);
            }
            // These give their second result through a pointer, or both in a struct.
            (Op::ExtInst, &[ty, _, set, function, x, ref pointer @ ..])
                if let Some(function @ (Glsl::Modf | Glsl::ModfStruct | Glsl::Frexp | Glsl::FrexpStruct)) =
                    Glsl::from_u32(function)
                    && let Some(types) = match pointer {
                        [pointer] => pointees.get(pointer).map(|&pointee| [ty, pointee]),
                        _ => pairs.get(&ty).copied(),
                    } =>
            {
                let parts = match function {
                    Glsl::Modf | Glsl::ModfStruct => new.modf(set, types[0], x),
                    _ => new.frexp(set, types, x, exponent_field, lengths.get(&types[1]).copied()),
                };
                if let [pointer] = *pointer {
                    new.push(Op::Store, vec![pointer, parts[1]]);
                    new.finish(Op::CopyObject, &parts[..1]);
                } else {
                    new.finish(Op::CompositeConstruct, &parts);
                }
            }
            // Inputs arrive interpolated, at one place only.
            (Op::ExtInst, &[_, _, _, function, input, ..])
                if (Glsl::InterpolateAtCentroid as u32..=Glsl::InterpolateAtOffset as u32)
                    .contains(&function) =>
            {
                new.finish(Op::Load, &[input]);
            }
            (op, words) => {
                match (op, words) {
                    (Op::TypeVector, &[id, _, len]) => _ = lengths.insert(id, len.min(4) as usize),
                    (Op::TypeStruct, &[id, first, second]) => _ = pairs.insert(id, [first, second]),
                    (Op::TypePointer, &[id, _, pointee]) => _ = pointees.insert(id, pointee),
                    (
                        Op::Variable | Op::AccessChain | Op::InBoundsAccessChain | Op::FunctionParameter,
                        &[ty, id, ..],
                    ) => {
                        pointees.extend(pointees.get(&ty).map(|&pointee| (id, pointee)));
                    }
                    _ => {}
                }
                module.instructions.push(instruction);
            }
        }
    }
}
