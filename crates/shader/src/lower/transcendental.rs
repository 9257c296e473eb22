//! Functions that no GPU has, made from those that the special function unit does have.

use std::f32::consts::{FRAC_PI_2, LN_2, LOG2_E, PI};

use super::builder::{Builder, Word, calc};

/// `acos(x) / sqrt(1 - x)` on 0..1, highest power first (Abramowitz and Stegun, 4.4.46).
const ARC_COSINE: [f32; 8] = [
    -0.001_262_491,
    0.006_670_09,
    -0.017_088_126,
    0.030_891_88,
    -0.050_174_303,
    0.088_978_99,
    -0.214_598_8,
    FRAC_PI_2,
];
/// `atan(x) / x` on 0..1, in powers of x² (Abramowitz and Stegun, 4.4.49).
const ARC_TANGENT: [f32; 9] = [
    0.002_866_226,
    -0.016_165_737,
    0.042_909_615,
    -0.075_289_64,
    0.106_562_64,
    -0.142_089,
    0.199_935_5,
    -0.333_331_45,
    1.0,
];

fn polynomial(code: &mut Builder, coefficients: &[f32], x: Word) -> Word {
    coefficients[1..].iter().fold(coefficients[0].into(), |sum, &next| calc!(code, Fmad(sum, x, next)))
}

/// The nearest float. A NaN has the IR's one pattern, so that every platform gives the same code.
pub fn rounded(exact: f64) -> Word {
    if exact.is_nan() { f32::from_bits(0x7fc0_0000) } else { exact as f32 }.into()
}

pub fn exp(code: &mut Builder, x: Word) -> Word {
    calc!(code, Exp2(Fmul(x, LOG2_E)))
}

pub fn log(code: &mut Builder, x: Word) -> Word {
    calc!(code, Fmul(Log2(x), LN_2))
}

/// Shaders rely on small whole powers of negative numbers, which every driver multiplies out.
pub fn pow(code: &mut Builder, x: Word, y: Word) -> Word {
    if let (Some(x), Some(y)) = (x.float(), y.float()) {
        return rounded(libm::pow(x.into(), y.into()));
    }
    match y.float() {
        Some(0.0) => 1.0.into(),
        Some(1.0) => x,
        Some(2.0) => calc!(code, Fmul(x, x)),
        _ => calc!(code, Exp2(Fmul(Log2(x), y))),
    }
}

pub fn tan(code: &mut Builder, x: Word) -> Word {
    calc!(code, Fmul(Sin(x), Rcp(Cos(x))))
}

fn acos_of_magnitude(code: &mut Builder, x: Word) -> Word {
    let magnitude = calc!(code, Fabs(x));
    calc!(code, Fmul(Sqrt(Fsub(1.0, magnitude)), { polynomial(code, &ARC_COSINE, magnitude) }))
}

pub fn acos(code: &mut Builder, x: Word) -> Word {
    let angle = acos_of_magnitude(code, x);
    calc!(code, SelectNeg(x, Fsub(PI, angle), angle))
}

pub fn asin(code: &mut Builder, x: Word) -> Word {
    calc!(code, Fmul(Fsub(FRAC_PI_2, { acos_of_magnitude(code, x) }), Fsign(x)))
}

/// The angle of a point in the first quadrant, and 0 at the origin.
fn first_quadrant_angle(code: &mut Builder, y: Word, x: Word) -> Word {
    let ratio = calc!(code, Fmul(Fmin(x, y), Rcp(Fmax(Fmax(x, y), { f32::MIN_POSITIVE }))));
    let square = calc!(code, Fmul(ratio, ratio));
    let angle = calc!(code, Fmul({ polynomial(code, &ARC_TANGENT, square) }, ratio));
    calc!(code, Select(Fgt(y, x), Fsub(FRAC_PI_2, angle), angle))
}

pub fn atan(code: &mut Builder, x: Word) -> Word {
    let magnitude = calc!(code, Fabs(x));
    calc!(code, Fmul({ first_quadrant_angle(code, magnitude, 1.0.into()) }, Fsign(x)))
}

pub fn atan2(code: &mut Builder, y: Word, x: Word) -> Word {
    if let (Some(y), Some(x)) = (y.float(), x.float()) {
        return rounded(libm::atan2(y.into(), x.into()));
    }
    let (height, width) = (calc!(code, Fabs(y)), calc!(code, Fabs(x)));
    let angle = first_quadrant_angle(code, height, width);
    let angle = calc!(code, SelectNeg(x, Fsub(PI, angle), angle));
    calc!(code, SelectNeg(y, Fneg(angle), angle))
}

pub fn sinh(code: &mut Builder, x: Word) -> Word {
    let power = exp(code, x);
    calc!(code, Fmul(Fsub(power, Rcp(power)), 0.5))
}

pub fn cosh(code: &mut Builder, x: Word) -> Word {
    let power = exp(code, x);
    calc!(code, Fmul(Fadd(power, Rcp(power)), 0.5))
}

/// In this form it is still 1 when the power overflows.
pub fn tanh(code: &mut Builder, x: Word) -> Word {
    calc!(code, Fnmad(Rcp(Fadd(Exp2(Fmul(x, { 2.0 * LOG2_E })), 1.0)), 2.0, 1.0))
}

pub fn asinh(code: &mut Builder, x: Word) -> Word {
    let sum = calc!(code, Fadd(Fabs(x), Sqrt(Fmad(x, x, 1.0))));
    calc!(code, Fmul({ log(code, sum) }, Fsign(x)))
}

pub fn acosh(code: &mut Builder, x: Word) -> Word {
    let sum = calc!(code, Fadd(x, Sqrt(Fmsub(x, x, 1.0))));
    log(code, sum)
}

pub fn atanh(code: &mut Builder, x: Word) -> Word {
    calc!(code, Fmul(Log2(Fmul(Fadd(1.0, x), Rcp(Fsub(1.0, x)))), { LN_2 / 2.0 }))
}
