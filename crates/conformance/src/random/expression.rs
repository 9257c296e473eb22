//! Random expressions without side effects.
//!
//! None but a bare literal is constant, since WGSL refuses constants that overflow.

use fastrand::Rng;

use super::operators::{self, COMPARISONS, FLOAT_LIMITS, Operator};
use super::tree::{BOOL, COMPONENTS, ELEMENTS, FLOAT, INT, Scalar, Text, Type, UINT};

/// Levels of operators. More would let floats round.
pub const DEPTH: u32 = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    /// An input, a uniform or a loop's counter.
    ReadOnly,
    Global,
    Local,
}

#[derive(Clone)]
pub struct Variable {
    pub text: Text,
    pub ty: Type,
    pub storage: Storage,
}

/// The variables in sight. The globals must have an int, a uint and a float.
pub struct Scope {
    pub rng: Rng,
    pub variables: Vec<Variable>,
}

/// Whether `wanted` is `ty` or lies inside it. WGSL has no pointers into vectors.
pub fn holds(ty: Type, wanted: Type, enters_vectors: bool) -> bool {
    let may_enter = enters_vectors || !matches!(ty, Type::Vector(..));
    ty == wanted || may_enter && ty.parts().iter().any(|part| holds(part.1, wanted, enters_vectors))
}

/// Small numbers, which meet each other and the cases of a switch, and some at the edges.
pub fn random_word(rng: &mut Rng, scalar: Scalar) -> u32 {
    const EDGES: [u32; 6] = [0x7fff_ffff, 0x8000_0001, u32::MAX, 0xffff, 0x100, 0x4000_0000];
    match (scalar, rng.u32(..10)) {
        (Scalar::Bool, _) => rng.u32(..2),
        (Scalar::Float, 0..6) => (rng.i32(-12..=12) as f32 / 4.0).to_bits(),
        (Scalar::Float, _) => (rng.i32(-256..=256) as f32 / 4.0).to_bits(),
        (_, 0) => EDGES[rng.u32(..EDGES.len() as u32) as usize],
        (_, 1 | 2) => rng.u32(..) | 1,
        (Scalar::Int, _) => rng.i32(-4..8) as u32,
        (Scalar::Uint, _) => rng.u32(..10),
    }
}

pub fn spell(scalar: Scalar, word: u32) -> Text {
    let (digits, glsl, wgsl) = match scalar {
        Scalar::Int => ((word as i32).to_string(), "", "i"),
        Scalar::Uint => (word.to_string(), "u", "u"),
        Scalar::Float => (format!("{:?}", f32::from_bits(word)), "", "f"),
        Scalar::Bool => ((word != 0).to_string(), "", ""),
    };
    Text { glsl: format!("{digits}{glsl}"), wgsl: format!("{digits}{wgsl}") }
}

impl Scope {
    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// Drawn as a `u32`, so that a seed means the same on every machine.
    pub fn below(&mut self, bound: usize) -> usize {
        self.rng.u32(..bound as u32) as usize
    }

    pub fn one_in(&mut self, times: usize) -> bool {
        self.below(times) == 0
    }

    pub fn literal(&mut self, ty: Type) -> Text {
        match ty {
            Type::Vector(scalar, 1) => spell(scalar, random_word(&mut self.rng, scalar)),
            _ => self.construct(ty, Scope::literal),
        }
    }

    /// A value that is fit to be kept in a variable.
    pub fn value(&mut self, ty: Type, depth: u32) -> Text {
        match ty {
            Type::Vector(Scalar::Float, _) if depth > 0 => {
                let limit = self.pick(FLOAT_LIMITS);
                Text::both(limit, &[self.expression(ty, depth)]).with("$T", &ty.name())
            }
            Type::Vector(..) => self.expression(ty, depth),
            _ if self.one_in(3) => self.construct(ty, |scope, part| scope.value(part, 0)),
            _ if depth > 0 && self.one_in(2) => self.leaf(ty, 1),
            _ => self.leaf(ty, 0),
        }
    }

    /// A part of `variable` that has the type `wanted`, which it must hold.
    pub fn part(&mut self, variable: &Variable, wanted: Type, enters_vectors: bool, depth: u32) -> Text {
        let (mut text, mut ty) = (variable.text.clone(), variable.ty);
        while ty != wanted {
            let mut parts = ty.parts();
            let count = if matches!(ty, Type::Array(_)) { ELEMENTS } else { parts.len() };
            parts.retain(|part| holds(part.1, wanted, enters_vectors));
            let (path, part) = self.pick(&parts);
            text = if ty != Type::Record && depth > 0 && self.one_in(2) {
                Text::both(&format!("$0[$1 % {count}u]"), &[text, self.expression(UINT, depth - 1)])
            } else {
                Text::both(&format!("$0{path}"), &[text])
            };
            ty = part;
        }
        text
    }

    pub fn expression(&mut self, ty: Type, depth: u32) -> Text {
        let Type::Vector(scalar, width) = ty else { return self.leaf(ty, depth) };
        if depth == 0 || self.one_in(5) {
            return self.leaf(ty, depth);
        }
        if scalar == Scalar::Bool && !self.one_in(3) {
            return self.comparison(depth - 1);
        }
        if scalar != Scalar::Bool && self.one_in(10) {
            let from = 2 + self.below(3);
            let letters: String = (0..width).map(|_| self.pick(&COMPONENTS[..from])).collect();
            let vector = self.expression(Type::Vector(scalar, from), depth - 1);
            return Text::both(&format!("$0.{letters}"), &[vector]);
        }
        let table = match scalar {
            Scalar::Int => [operators::NUMBER, operators::INTEGER, operators::INT].concat(),
            Scalar::Uint => [operators::NUMBER, operators::INTEGER, operators::UINT].concat(),
            Scalar::Float => [operators::NUMBER, operators::FLOAT].concat(),
            Scalar::Bool => operators::BOOL.to_vec(),
        };
        let operator = self.pick(&table);
        self.apply(operator, ty, width, depth - 1)
    }

    fn apply(&mut self, (kinds, glsl, wgsl): Operator, ty: Type, width: usize, depth: u32) -> Text {
        let operand = |kind: char| {
            let scalar = match kind.to_ascii_lowercase() {
                'k' if self.one_in(2) => return self.literal(ty),
                'k' | 't' => return self.expression(ty, depth),
                'b' => return self.expression(BOOL, depth),
                'i' => Scalar::Int,
                'u' => Scalar::Uint,
                _ => Scalar::Float,
            };
            self.expression(Type::Vector(scalar, if kind.is_uppercase() { 3 } else { width }), depth)
        };
        let operands: Vec<Text> = kinds.chars().map(operand).collect();
        Text::of(glsl, if wgsl.is_empty() { glsl } else { wgsl }, &operands)
            .with("$T", &ty.name())
            .with("$I", &Type::Vector(Scalar::Int, width).name())
            .with("$U", &Type::Vector(Scalar::Uint, width).name())
    }

    fn comparison(&mut self, depth: u32) -> Text {
        let ty = self.pick(&[INT, UINT, FLOAT]);
        let left = self.expression(ty, depth);
        let right = if self.one_in(3) { self.literal(ty) } else { self.expression(ty, depth) };
        Text::both(&format!("($0 {} $1)", self.pick(COMPARISONS)), &[left, right])
    }

    fn leaf(&mut self, ty: Type, depth: u32) -> Text {
        let holders: Vec<Variable> =
            self.variables.iter().filter(|variable| holds(variable.ty, ty, true)).cloned().collect();
        if ty == BOOL && (holders.is_empty() || self.one_in(2)) {
            return self.comparison(0);
        }
        if holders.is_empty() {
            return self.construct(ty, |scope, part| scope.leaf(part, 0));
        }
        let variable = self.pick(&holders);
        self.part(&variable, ty, true, depth)
    }

    fn construct(&mut self, ty: Type, mut part: impl FnMut(&mut Scope, Type) -> Text) -> Text {
        let parts: Vec<Text> = ty.parts().into_iter().map(|(_, ty)| part(self, ty)).collect();
        Text::both("$0($1)", &[ty.name(), Text::list(&parts)])
    }
}
