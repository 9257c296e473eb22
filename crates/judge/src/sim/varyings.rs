//! The inputs of a fragment shader that interpolates them itself.
//!
//! They are set by name, as on any other target. An interpolation gives just that value if it has the
//! primitive and barycentrics that the entry was given, and a spoilt one if not.

use regscope_ir::{LANES, Opcode, Program};
use rustc_hash::FxHashMap;

use super::Lanes;
use super::world::digest;

/// The primitive, and the barycentrics 0.25 and 0.375.
const COORDINATES: [u32; 3] = [1, 0x3e80_0000, 0x3ec0_0000];

/// What the first half lacks, so that a result shows a second half that is missing or came too early.
const SECOND_HALF: u32 = 1 << 31;

#[derive(Clone, Debug)]
pub struct Varyings {
    /// The position among the shader's inputs of each attribute, by its digest.
    attributes: FxHashMap<u64, usize>,
    /// The entry takes this many of the coordinates, and then the inputs at these positions.
    coordinates: usize,
    built_in: Vec<usize>,
}

impl Varyings {
    pub fn of(program: &Program) -> Option<Varyings> {
        if program.shader_inputs.is_empty() {
            return None;
        }
        let (mut attributes, mut built_in) = (FxHashMap::default(), Vec::new());
        for (position, input) in program.shader_inputs.iter().enumerate() {
            match input.varying {
                Some(_) => _ = attributes.insert(digest(&input.name), position),
                None => built_in.push(position),
            }
        }
        Some(Varyings { attributes, coordinates: program.entry().params().len() - built_in.len(), built_in })
    }

    /// What the entry is given, for these inputs of the shader.
    pub fn arguments(&self, inputs: &[Lanes]) -> Vec<Lanes> {
        let coordinates = COORDINATES[..self.coordinates].iter().map(|&word| [word; LANES]);
        coordinates.chain(self.built_in.iter().map(|&position| inputs[position])).collect()
    }

    /// The position of the input that an attribute stands for.
    pub fn position(&self, attribute: u64) -> Option<usize> {
        self.attributes.get(&attribute).copied()
    }
}

/// The result of an interpolating opcode, where the input has the value `input`.
pub fn interpolate(opcode: Opcode, input: u32, args: [u32; 3]) -> u32 {
    // Odd factors keep every error nonzero, and keep two errors from cancelling.
    let error = |arg: usize, coordinate: usize| {
        (args[arg] ^ COORDINATES[coordinate])
            .wrapping_mul([0x9e37_79b1, 0x85eb_ca6b, 0xc2b2_ae35][coordinate])
    };
    match opcode {
        Opcode::Interp => input ^ error(0, 0) ^ error(1, 1) ^ error(2, 2),
        Opcode::InterpP1 => input ^ SECOND_HALF ^ error(0, 0) ^ error(1, 1),
        Opcode::InterpP2 => args[2] ^ SECOND_HALF ^ error(0, 0).rotate_left(16) ^ error(1, 2),
        _ => input ^ error(0, 0),
    }
}
