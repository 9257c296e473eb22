//! Several small numbers in one word, the first in the lowest bits.

use super::builder::{Builder, Word, calc};
use super::shape::Kind;
use super::value::Value;

#[derive(Clone, Copy)]
pub enum Format {
    /// -1..1 as a signed fraction.
    Snorm,
    /// 0..1 as an unsigned fraction.
    Unorm,
    Half,
    Signed,
    Unsigned,
}

impl Format {
    /// The largest number that a field of `bits` holds.
    fn top(self, bits: u32) -> u32 {
        (1 << (bits - u32::from(matches!(self, Format::Snorm | Format::Signed)))) - 1
    }
}

/// Integers keep their low bits, unless they are `clamped`.
pub fn pack(code: &mut Builder, format: Format, value: &Value, clamped: bool) -> Value {
    let bits = 32 / value.words.len() as u32;
    let top = format.top(bits);
    let mut packed = Word::ZERO;
    for (&x, position) in value.words.iter().zip(0u32..) {
        let field = match format {
            Format::Snorm => calc!(code, F2i(Floor(Fmad(Fmin(Fmax(x, { -1.0 }), 1.0), { top as f32 }, 0.5)))),
            Format::Unorm => calc!(code, F2u(Fmad(Sat(x), { top as f32 }, 0.5))),
            Format::Half => calc!(code, F2h(x)),
            Format::Signed if clamped => calc!(code, Imin(Imax(x, { !top }), top)),
            Format::Unsigned if clamped => calc!(code, Umin(x, top)),
            Format::Signed | Format::Unsigned => x,
        };
        let start = position * bits;
        packed = if start == 0 {
            field
        } else {
            calc!(code, Bfi({ u32::MAX << start }, Shl(field, start), packed))
        };
    }
    Value::scalar(Kind::Unsigned, packed)
}

pub fn unpack(code: &mut Builder, format: Format, packed: Word, fields: u32) -> Value {
    let bits = 32 / fields;
    let top = Word::from(format.top(bits) as f32);
    let field = |start: u32| match format {
        Format::Snorm => {
            let steps = calc!(code, I2f(Ibfe(packed, start, bits)));
            calc!(code, Fmax({ code.quotient(steps, top) }, { -1.0 }))
        }
        Format::Unorm => {
            let steps = calc!(code, U2f(Ubfe(packed, start, bits)));
            code.quotient(steps, top)
        }
        Format::Half if start == 0 => calc!(code, H2f(packed)),
        Format::Half => calc!(code, H2f(Ushr(packed, start))),
        Format::Signed => calc!(code, Ibfe(packed, start, bits)),
        Format::Unsigned => calc!(code, Ubfe(packed, start, bits)),
    };
    let kind = match format {
        Format::Signed => Kind::Signed,
        Format::Unsigned => Kind::Unsigned,
        _ => Kind::Float,
    };
    Value::vector(kind, (0..32).step_by(bits as usize).map(field))
}
