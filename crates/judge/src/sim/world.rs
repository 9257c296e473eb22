//! Everything that a program can read from outside: inputs, uniforms, textures and memory.
//!
//! What the user has not set has fixed pseudo-random contents. Integers are small, so that loops
//! which count up to one end soon.

use std::cell::LazyCell;
use std::sync::Arc;

use regscope_ir::error::suggest;
use regscope_ir::order::SortedSet;
use regscope_ir::settings::Language;
use regscope_ir::targets::Machine;
use regscope_ir::text::spell;
use regscope_ir::{
    Error, LANES, Meaning, Op, Operand, Program, Result, Type, UNIFORM_STRIDE, Varying, component_after,
};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Lanes;
use super::varyings::Varyings;

/// SplitMix64's finaliser over a running state.
pub fn mix(state: u64, word: u64) -> u64 {
    let mut x = (state ^ word).wrapping_add(0x9e37_79b9_7f4a_7c15);
    x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ x >> 31
}

pub fn digest(name: &str) -> u64 {
    name.bytes().fold(0, |state, byte| mix(state, byte.into()))
}

/// From 0 to 15.
pub fn small_int(seed: u64) -> u32 {
    (seed >> 60) as u32
}

/// From 1/8 to 7/8.
pub fn small_float(seed: u64) -> f32 {
    0.125 + (seed >> 54) as f32 * (0.75 / 1024.0)
}

/// A uniform's name, as the digest of all but its position, and that position. The position is
/// given by the indices in `lights.2.pos.x`, and otherwise by the last number in the name.
///
/// No two names have one address.
pub fn uniform_address(name: &str) -> (u64, u32) {
    let parts: Vec<(&str, Option<u32>)> = name.split('.').map(|part| (part, plain_number(part))).collect();
    let mut indices = parts.iter().filter_map(|part| part.1);
    let Some(first) = indices.next() else { return numbered_address(name) };
    let position = indices.try_fold(first, |outer, inner| {
        if inner < UNIFORM_STRIDE { outer.checked_mul(UNIFORM_STRIDE)?.checked_add(inner) } else { None }
    });
    let word = |&(part, index): &(&str, Option<u32>)| if index.is_some() { 0 } else { digest(part) };
    // Indices that do not fit would give another element's position, so that name stands alone.
    position.map_or((digest(name), 0), |position| (parts.iter().map(word).fold(0, mix), position))
}

/// A number as it is printed. `01` is not one, or it would be `1`.
fn plain_number(text: &str) -> Option<u32> {
    text.parse().ok().filter(|number: &u32| number.to_string() == text)
}

/// The address of a name such as `const3.y`.
fn numbered_address(name: &str) -> (u64, u32) {
    let end = name.rfind(|c: char| c.is_ascii_digit()).map_or(0, |last| last + 1);
    let digits = name[..end].trim_end_matches(|c: char| c.is_ascii_digit()).len();
    // Leading zeros belong to the stem.
    let start = (digits..end).find(|&at| at + 1 == end || name.as_bytes()[at] != b'0').unwrap_or(end);
    let Some(number) = plain_number(&name[start..end]) else { return (digest(name), 0) };
    let (stem, ending) = (digest(&name[..start]), &name[end..]);
    // `mix` is symmetric, so letters on both sides need another round: `a1b` is not `b1a`.
    let is_plain = ending.is_empty() || ending.starts_with('.');
    (mix(if is_plain { stem } else { mix(stem, 1) }, digest(ending)), number)
}

/// The name and type of each input, by position. They are the entry's, unless that interpolates.
pub fn inputs(program: &Program) -> Vec<(String, Type)> {
    if !program.shader_inputs.is_empty() {
        return program.shader_inputs.iter().map(|input| (input.name.clone(), input.ty)).collect();
    }
    let entry = &program.functions[program.first_to_run()];
    let describe =
        |&param: &Operand| (spell(entry, param), param.var().map_or(Type::I32, |var| entry.vars[var].ty));
    entry.params().iter().map(describe).collect()
}

/// Whether an input is flat, and so the same all over a quad, which lies in one primitive.
fn is_flat(program: &Program, position: usize) -> bool {
    let entry = &program.functions[program.first_to_run()];
    let param = || Some(&entry.vars[entry.params().get(position)?.var()?]);
    program
        .shader_inputs
        .get(position)
        .or_else(param)
        .is_some_and(|input| input.varying == Some(Varying::Flat))
}

/// Each load of a uniform: its name, its type, and whether it is indexed.
pub fn uniforms(program: &Program) -> impl Iterator<Item = (&str, Type, bool)> {
    let names = LazyCell::new(|| FxHashSet::<&str>::from_iter(program.symbols.values().map(String::as_str)));
    let loads = program.instructions().filter_map(|inst| match inst.op {
        Op::Resource(opcode, symbol) if matches!(opcode.info().meaning, Meaning::Uniform) => {
            Some((inst, program.symbols[symbol].as_str(), opcode.info().result?))
        }
        _ => None,
    });
    loads.flat_map(move |(inst, first, ty)| {
        let later =
            (1..inst.defs.len()).filter_map(|steps| names.get(&*component_after(first, steps)?).copied());
        SmallVec::<[&str; 4]>::from_iter([first].into_iter().chain(later))
            .into_iter()
            .map(move |name| (name, ty, !inst.args.is_empty()))
    })
}

#[derive(Clone, Debug, Default)]
pub struct World {
    /// By their positions in [`inputs`].
    pub inputs: Vec<Lanes>,
    pub(super) varyings: Option<Varyings>,
    uniforms: FxHashMap<(u64, u32), u32>,
    zeroes_shared: bool,
    memory: Arc<FxHashMap<u32, u32>>,
    zeroes_memory: bool,
}

impl World {
    /// The world of a program as it was read. `is_uniform` says which inputs are the same in all
    /// lanes even when they are not set, and `assignments` holds names and values as typed.
    pub fn new(
        program: &Program,
        is_uniform: impl Fn(usize) -> bool,
        assignments: &[(String, String)],
        untyped: bool,
    ) -> Result<World> {
        let inputs = inputs(program);
        let default = |(position, (name, ty)): (usize, &(String, Type))| {
            if program.fragment.position_axis(name).is_some() {
                return [program.fragment.first_centre().to_bits(); LANES];
            }
            if program.fragment.helper.as_ref() == Some(name) {
                return [0; LANES];
            }
            let (seed, is_same) = (digest(name), is_uniform(position) || is_flat(program, position));
            std::array::from_fn(|lane| {
                let lane = if is_same { 0 } else { lane as u64 };
                let nearby =
                    small_float(seed) + if lane == 0 { 0.0 } else { small_float(mix(seed, lane)) / 16.0 };
                if *ty == Type::F32 { nearby.to_bits() } else { 1 + small_int(mix(seed, lane)) / 2 }
            })
        };
        let mut world = World {
            inputs: inputs.iter().enumerate().map(default).collect(),
            uniforms: (program.uniform_defaults.iter().map(|(name, bits)| (uniform_address(name), *bits)))
                .collect(),
            varyings: Varyings::of(program),
            zeroes_shared: program.zeroes_shared,
            memory: Arc::new(program.memory.iter().copied().collect()),
            zeroes_memory: program.zeroes_memory,
        };

        for (typed, text) in assignments {
            // `m[1].x` is how a shader writes `m.1.x`.
            let is_slot = typed.starts_with('[');
            let name = &if is_slot { typed.clone() } else { typed.replace('[', ".").replace(']', "") };
            let value = |ty: Type| read_value(name, text, if untyped { Type::Any } else { ty });
            let address = uniform_address(name);
            let is_meant = |&(known, _, is_indexed): &(&str, Type, bool)| {
                known == name || is_indexed && uniform_address(known).0 == address.0
            };
            // `a` will do for `%a` and `$a`, and `%a` for x86's `a`.
            let bare = |name: &'_ str| name.trim_start_matches(['%', '$']).to_owned();
            let exact = inputs.iter().position(|input| input.0 == *name);
            if let Some(position) =
                exact.or_else(|| inputs.iter().position(|input| bare(&input.0) == bare(name)))
            {
                world.inputs[position] = [value(inputs[position].1)?; LANES];
            } else if let Some((_, ty, _)) = uniforms(program).find(is_meant) {
                world.uniforms.insert(address, value(ty)?);
            } else if program.unread_inputs.contains(name) {
                value(Type::Any)?;
            } else {
                let known: SortedSet<&str> = inputs
                    .iter()
                    .map(|input| input.0.as_str())
                    .chain(uniforms(program).map(|uniform| uniform.0))
                    .collect();
                return Err(Error::new(format!(
                    "the program has no input or uniform `{name}`{}",
                    suggest(name, known.into_vec())
                )));
            }
        }
        for (position, (name, _)) in inputs.iter().enumerate() {
            // The lanes are a quad of pixels, and a position that is set is the first one's.
            if let Some((axis, step)) = program.fragment.position_axis(name)
                && !is_uniform(position)
            {
                let first = f32::from_bits(world.inputs[position][0]);
                for lane in (0..LANES).filter(|lane| lane >> axis & 1 == 1) {
                    world.inputs[position][lane] = (first + step).to_bits();
                }
            }
        }
        Ok(world)
    }

    /// The world in which a compile is judged. `input` is `read` as it entered the allocator.
    pub fn of_compile(
        read: &Program,
        input: &Program,
        machine: &Machine,
        language: Language,
        assignments: &[(String, String)],
    ) -> Result<World> {
        let is_uniform = |position: usize| {
            if !read.shader_inputs.is_empty() {
                return false;
            }
            let entry = &input.functions[input.first_to_run()];
            let var = entry.params()[position].var().map(|var| &entry.vars[var]);
            var.is_some_and(|var| var.uniform || machine.is_per_wave(machine.class_of(var)))
        };
        World::new(read, is_uniform, assignments, read.is_machine_code() || language == Language::Tgsi)
    }

    /// The word that the program puts at an address of `mem` before it starts.
    pub fn given(&self, address: u32) -> Option<u32> {
        self.memory.get(&address).copied()
    }

    /// What a lane finds in memory that it has not written. `mem` is space 0, and `shared` 1.
    pub fn unwritten(&self, space: u64, lane: usize, address: u32) -> u32 {
        match space {
            0 if let Some(word) = self.given(address) => word,
            0 if self.zeroes_memory => 0,
            1 if self.zeroes_shared => 0,
            _ => small_int(mix(mix(space, lane as u64), address.into())),
        }
    }

    pub fn uniform(&self, address: (u64, u32), ty: Type) -> u32 {
        let seed = mix(address.0, address.1.into());
        let default = || if ty == Type::F32 { small_float(seed).to_bits() } else { 1 + small_int(seed) / 2 };
        self.uniforms.get(&address).copied().unwrap_or_else(default)
    }
}

/// Where the type is `Any`, a number is an integer if it can be.
fn read_value(name: &str, text: &str, ty: Type) -> Result<u32> {
    let text = text.trim().replace('−', "-");
    let hex = text.strip_prefix("0x").and_then(|digits| u32::from_str_radix(digits, 16).ok());
    let truth = text.parse::<bool>().ok().map(u32::from);
    let int = text.parse::<u32>().ok().or(text.parse::<i32>().ok().map(|number| number as u32)).or(truth);
    let is_float_text =
        ty == Type::F32 || !text.trim_start_matches(['-', '+']).chars().all(|c| c.is_ascii_digit());
    let float = text.parse::<f32>().ok().filter(|_| is_float_text).map(f32::to_bits);
    let (bits, wanted) = match ty {
        Type::I32 => (int, "a 32-bit integer"),
        Type::F32 => (float, "a number"),
        Type::Any => (int.or(float), "a 32-bit integer, or a float with a decimal point"),
    };
    hex.or(bits).ok_or_else(|| Error::new(format!("`{name}` takes {wanted}, not `{text}`")))
}
