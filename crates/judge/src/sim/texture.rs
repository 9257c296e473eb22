//! What textures hold: smooth patterns, which depend on their names.

use std::ops::Range;

use regscope_ir::{Inst, Opcode, Type, UNIFORM_STRIDE};
use smallvec::SmallVec;

use super::world::{digest, mix, small_float, uniform_address};

/// The digest of the texture that lies `index` places after `first`, counted as uniforms are.
pub fn element(first: &str, index: u32) -> u64 {
    let mut position = uniform_address(first).1.wrapping_add(index);
    let mut parts: Vec<String> = first.split('.').map(str::to_owned).collect();
    let mut indices = parts.iter_mut().filter(|part| part.parse::<u32>().is_ok());
    let Some(outermost) = indices.next() else {
        return digest(&format!("{}{position}", first.trim_end_matches(|c: char| c.is_ascii_digit())));
    };
    for inner in indices.rev() {
        *inner = (position % UNIFORM_STRIDE).to_string();
        position /= UNIFORM_STRIDE;
    }
    *outermost = position.to_string();
    digest(&parts.join("."))
}

/// The number of texels along an axis, at level 0.
pub fn size(texture: u64, axis: usize) -> u32 {
    16 << (mix(texture, axis as u64) % 4)
}

/// One result of an instruction that reads a texture.
pub fn sample(texture: u64, inst: &Inst, opcode: Opcode, operands: &[u32], mut channel: usize) -> u32 {
    if opcode.arg_type(0) == Type::I32 {
        let point: SmallVec<[f32; 8]> = operands.iter().map(|&bits| bits as i32 as f32 / 64.0).collect();
        return texel(texture, &point, channel);
    }
    let mut point: SmallVec<[f32; 8]> = operands.iter().map(|&bits| f32::from_bits(bits)).collect();
    let group = |index: usize| inst.arg_groups().nth(index).unwrap_or(Range { start: usize::MAX, end: 0 });
    let axes = group(0).len().min(point.len());
    let shift = |point: &mut [f32], axis: usize, texels: f32| {
        if axis < axes {
            point[axis] += texels / size(texture, axis) as f32;
        }
    };
    let before_offsets = match opcode {
        Opcode::Txd => 3,
        Opcode::Txb | Opcode::Txl | Opcode::Tg4 => 2,
        _ => 1,
    };
    for (axis, at) in (group(before_offsets).start..operands.len()).enumerate() {
        if let Some(offset) = as_integer(operands[at]) {
            point[at] = 0.0;
            shift(&mut point, axis, offset as f32);
        }
    }
    if opcode == Opcode::Tg4 {
        let [x, y] = [[-0.5, 0.5], [0.5, 0.5], [0.5, -0.5], [-0.5, -0.5]][channel % 4];
        shift(&mut point, 0, x);
        shift(&mut point, 1, y);
        channel = operands.get(group(1).start).and_then(|&bits| as_integer(bits)).unwrap_or(0) as usize % 4;
    }
    texel(texture, &point, channel)
}

/// Operands have no types, and a float such as a least level may stand where an offset could.
/// A small integer's bits are those of no float that a shader means: they are a denormal or a NaN.
fn as_integer(bits: u32) -> Option<i16> {
    i16::try_from(bits as i32).ok()
}

/// One channel of a texture: smooth in its coordinates, and changed by every one of them.
fn texel(texture: u64, point: &[f32], channel: usize) -> u32 {
    let seed = mix(texture, channel as u64);
    let frequency = |index: usize| small_float(mix(seed, index as u64)) * if index < 2 { 12.0 } else { 1.0 };
    let terms = point.iter().enumerate().map(|(index, coordinate)| coordinate * frequency(index));
    let phase = terms.fold(small_float(seed) * 8.0, |sum, term| sum + term);
    if phase.is_finite() { 0.5 + 0.5 * libm::sinf(phase) } else { 0.0 }.to_bits()
}
