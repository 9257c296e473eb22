//! The inputs and uniforms of a picture: their defaults, and the values that vary over it.

use regscope_ir::order::Order;
use regscope_ir::{Error, Fragment, Program, Result, Type};
use regscope_judge::sim::{self, World, uniform_address, uniforms};
use regscope_view::picture::Input;
use rustc_hash::FxHashSet;

/// `0..1 in x`: an input that runs from one edge of the picture to the other.
#[derive(Clone, Copy)]
pub struct Ramp {
    from: f64,
    to: f64,
    axis: usize,
    ty: Type,
}

impl Ramp {
    /// `None` if the text is not meant as one.
    pub fn read(name: &str, text: &str, ty: Type) -> Option<Result<Ramp>> {
        let (from, rest) = text.split_once("..")?;
        let ramp = rest.rsplit_once("in").and_then(|(to, axis)| {
            let [from, to] =
                [from, to].map(|end| end.trim().parse().ok().filter(|end: &f64| end.is_finite()));
            let axis = ["x", "y"].iter().position(|known| *known == axis.trim())?;
            Some(Ramp { from: from?, to: to?, axis, ty })
        });
        let refusal = || format!("`{name}` takes a number or a range such as `0..1 in x`, not `{text}`");
        Some(ramp.ok_or_else(|| Error::new(refusal())))
    }

    /// Its bits at the centre of a pixel.
    pub fn at(self, pixel: [u32; 2], size: u32) -> u32 {
        let value = self.from + (self.to - self.from) * (f64::from(pixel[self.axis]) + 0.5) / f64::from(size);
        if self.ty == Type::I32 { value.floor() as i32 as u32 } else { (value as f32).to_bits() }
    }
}

pub fn spell(bits: u32, ty: Type) -> String {
    if ty == Type::I32 { (bits as i32).to_string() } else { format!("{:?}", f32::from_bits(bits)) }
}

/// What a shader reads, with the defaults for a picture of this size.
pub fn inputs(program: &Program, size: u32) -> Result<Vec<Input>> {
    let unset = World::new(program, |_| true, &[], false)?;
    let varyings = sim::inputs(program).into_iter().zip(&unset.inputs).map(|((name, ty), lanes)| Input {
        is_uniform: false,
        default: match ty {
            Type::I32 => spell(lanes[0], ty),
            _ => usual_varying(&name, &program.fragment, size),
        },
        name,
    });
    let mut seen = FxHashSet::default();
    let mut uniforms: Vec<_> = uniforms(program).filter(|uniform| seen.insert(uniform.0)).collect();
    uniforms.order_by(|&(name, ..)| {
        let (vector, component) = split(name);
        (vector, "xyzw".find(component))
    });
    let uniforms = uniforms.into_iter().map(|(name, ty, _)| {
        let is_declared = program.uniform_defaults.iter().any(|declared| declared.0 == name);
        let usual = usual_uniform(name, size as f32)
            .filter(|_| !is_declared)
            .map(|value| if ty == Type::I32 { value as u32 } else { value.to_bits() });
        let bits = usual.unwrap_or_else(|| unset.uniform(uniform_address(name), ty));
        Input { name: name.to_owned(), is_uniform: true, default: spell(bits, ty) }
    });
    Ok(varyings.chain(uniforms).collect())
}

/// `p.x` is `p` and `x`. A scalar has no component.
pub fn split(name: &str) -> (&str, &str) {
    name.rsplit_once('.').filter(|(_, last)| ["x", "y", "z", "w"].contains(last)).unwrap_or((name, ""))
}

fn usual_varying(name: &str, fragment: &Fragment, size: u32) -> String {
    let (_, component) = split(name);
    if let Some((_, step)) = fragment.position_axis(name) {
        let near = fragment.first_centre() - 0.5;
        let far = near + size as f32;
        let [from, to] = if step > 0.0 { [near, far] } else { [far, near] };
        return format!("{from}..{to} in {component}");
    }
    match component {
        "x" | "y" => format!("0..1 in {component}"),
        "w" => "1.0".to_owned(),
        _ => "0.5".to_owned(),
    }
}

/// The value that a uniform's name suggests.
fn usual_uniform(name: &str, size: f32) -> Option<f32> {
    let (vector, component) = split(name);
    let vector = vector.to_lowercase();
    let is = |words: &[&str]| words.iter().any(|word| vector.contains(word));
    match component {
        "x" | "y" if is(&["resolution", "screensize", "screen_size", "viewport"]) => Some(size),
        _ if is(&["resolution"]) => Some(1.0),
        _ if is(&["mouse"]) => Some(0.0),
        "" if is(&["time", "aspect"]) || vector == "ratio" => Some(1.0),
        "" if is(&["progress"]) => Some(0.5),
        _ => None,
    }
}
