//! The built-in functions and operators, against values worked out with Rust's own.

use std::f32::consts::PI;

/// The components of a WGSL expression in `x`, `y` and `n`, which are inputs so that nothing folds.
fn evaluate(ty: &str, expression: &str, inputs: &str) -> Vec<u32> {
    let source = format!(
        "@fragment fn main(@location(0) x: f32, @location(1) y: f32, @location(2) @interpolate(flat) n: i32)
            -> @location(0) {ty} {{ let u = u32(n); return {expression}; }}"
    );
    crate::common::bits(&source, inputs)
}

fn assert_near(expression: &str, (x, y): (f32, f32), expected: &[f32]) {
    let ty = if expected.len() == 1 { "f32".to_owned() } else { format!("vec{}f", expected.len()) };
    let actual: Vec<f32> =
        evaluate(&ty, expression, &format!("x={x} y={y}")).into_iter().map(f32::from_bits).collect();
    let is_near = |(a, b): (&f32, &f32)| (a - b).abs() <= 2e-5 * b.abs().max(1.0);
    assert!(
        actual.iter().zip(expected).all(is_near),
        "{expression} at {x}, {y} is {actual:?}, not {expected:?}"
    );
}

#[test]
fn transcendental_functions_are_accurate() {
    type Reference = fn(f32) -> f32;
    let (unit, wide, positive) =
        (&[-1.0, -0.4, 0.0, 0.7, 1.0][..], &[-30.0, -1.2, 0.0, 0.3, 4.0][..], &[1.0, 1.5, 90.0][..]);
    let cases: [(&str, Reference, &[f32]); 15] = [
        ("asin", f32::asin, unit),
        ("acos", f32::acos, unit),
        ("atan", f32::atan, wide),
        ("tan", f32::tan, wide),
        ("exp", f32::exp, wide),
        ("sinh", f32::sinh, wide),
        ("cosh", f32::cosh, wide),
        ("tanh", f32::tanh, &[-200.0, -0.5, 2.0, 200.0]),
        ("asinh", f32::asinh, wide),
        ("acosh", f32::acosh, positive),
        ("atanh", f32::atanh, &[-0.9, 0.25]),
        ("log", f32::ln, positive),
        ("inverseSqrt", |x| x.powf(-0.5), positive),
        ("degrees", f32::to_degrees, unit),
        ("radians", f32::to_radians, wide),
    ];
    for (name, reference, arguments) in cases {
        arguments.iter().for_each(|&x| assert_near(&format!("{name}(x)"), (x, 0.0), &[reference(x)]));
    }
    for (x, y) in [(1.0, 2.0), (-3.0, 0.5), (-0.5, -4.0), (2.0, -2.0), (0.0, 1.0), (0.0, 0.0f32)] {
        assert_near("atan2(y, x)", (x, y), &[y.atan2(x)]);
    }
    assert_near("atan2(y, x)", (-1.0, 0.0), &[PI]);
    assert_near("vec3(pow(y, x), pow(x, 2.0), x / y)", (-3.0, 2.0), &[0.125, 9.0, -1.5]);
}

#[test]
fn common_functions_follow_the_specification() {
    let at = (-2.5, 0.75);
    assert_near("vec4(x % y, sign(x), round(x), fract(x))", at, &[-0.25, -1.0, -2.0, 0.5]);
    assert_near(
        "vec4(mix(x, 1.5, y), step(y, x), step(y, y), clamp(x, -1.0, y))",
        at,
        &[0.5, 0.0, 1.0, -1.0],
    );
    assert_near("smoothstep(vec3(0.5, 0.0, 1.0), vec3(1.0, 0.5, 2.0), vec3(y))", at, &[0.5, 1.0, 0.0]);
    assert_near(
        "vec4(modf(x).fract, modf(x).whole, frexp(x).fract, f32(frexp(x).exp))",
        at,
        &[-0.5, -2.0, -0.625, 2.0],
    );
    assert_near("vec3(ldexp(y, 3), quantizeToF16(y + 1e-4), fma(x, y, 1.0))", at, &[6.0, 0.75, -0.875]);
    assert_near("vec3(x * y - 1.0, 1.0 - x * y, x * x + y * y)", at, &[-2.875, 2.875, 6.8125]);
    assert_near("select(vec2(1.0), vec2(x, y), vec2(x, y) > vec2(0.0))", at, &[1.0, 0.75]);
}

#[test]
fn vectors_and_matrices_multiply_the_right_way_round() {
    let at = (3.0, 4.0);
    assert_near("vec4(normalize(vec2(x, y)), length(vec2(x, y)), distance(x, y))", at, &[0.6, 0.8, 5.0, 1.0]);
    assert_near("cross(vec3(x, y, 1.0), vec3(2.0, 0.0, x))", at, &[12.0, -7.0, -8.0]);
    assert_near(
        "vec4(reflect(vec2(x, y), vec2(0.0, 1.0)), faceForward(vec2(x, y), vec2(x), vec2(y)))",
        at,
        &[3.0, -4.0, -3.0, -4.0],
    );
    assert_near(
        "vec4(refract(vec2(x, -y), vec2(0.0, 1.0), 1.0), refract(vec2(x, -y), vec2(0.0, 1.0), 2.0))",
        (0.6, 0.8),
        &[0.6, -0.8, 0.0, 0.0],
    );
    let m = "mat2x3(x, y, 5.0, 6.0, 7.0, 8.0)";
    assert_near(&format!("{m} * vec2(1.0, 10.0)"), at, &[63.0, 74.0, 85.0]);
    assert_near(&format!("vec3(1.0, 10.0, 100.0) * {m}"), at, &[543.0, 876.0]);
    assert_near(&format!("({m} * transpose({m}) * 2.0)[2]"), at, &[126.0, 152.0, 178.0]);
    let square = "mat4x4(x, 1, 0, 2, 0, y, 1, 0, 1, 0, 2, 1, 5, 0, 0, 1)";
    assert_near(&format!("vec2(determinant({square}), determinant(mat2x2(x, y, 1, 2)))"), at, &[-60.0, 2.0]);
}

#[test]
fn integer_functions_mind_the_sign() {
    let signed = |expression: &str, n: i32| -> Vec<i32> {
        evaluate("vec4i", expression, &format!("n={n}")).into_iter().map(|bits| bits as i32).collect()
    };
    assert_eq!(signed("vec4(n / 2, n % 4, n >> 1u, i32(u >> 28u))", -7), [-3, -3, -4, 15]);
    assert_eq!(signed("vec4i(vec4(u > 1u, u <= 1u, n > 1, min(u, 1u) == 1u))", -7), [1, 0, 0, 1]);
    assert_eq!(signed("vec4(n * 4, vec2i(vec2(u / 8u, u % 8u)), n * n + 1)", -7), [-28, 0x1fff_ffff, 1, 50]);
    assert_eq!(signed("firstLeadingBit(vec4(n, -n, 0 * n, n / -n))", 12), [3, 3, -1, -1]);
    assert_eq!(
        signed("vec4(firstTrailingBit(vec2(n, n - 12)), countLeadingZeros(n), countOneBits(n))", 12),
        [2, -1, 28, 2]
    );
    assert_eq!(
        signed(
            "vec4(extractBits(n, 4u, 4u), i32(extractBits(u, 4u, 4u)), insertBits(n, 5, 8u, 3u), dot(vec2(n, 2), vec2(2)))",
            0xf0
        ),
        [-1, 15, 0x5f0, 484]
    );
}

#[test]
fn packing_rounds_and_clamps() {
    let packed = "vec4(pack4x8unorm(vec4(x, y, 2.0, -1.0)), pack2x16snorm(vec2(-y, x)), pack2x16float(vec2(x, -y)), \
                  pack4xI8Clamp(vec4(n, -n, -1, 2)))";
    assert_eq!(
        evaluate("vec4u", packed, "x=0.5 y=1 n=300"),
        [0x00ff_ff80, 0x4000_8001, 0xbc00_3800, 0x02ff_807f]
    );
    assert_near("unpack4x8snorm(0x7f008100u | u32(x))", (128.0, 0.0), &[-1.0, -1.0, 0.0, 1.0]);
    assert_near(
        "vec4(unpack2x16float(0xbc003800u + u32(x)), unpack2x16unorm(0xffffu + u32(x)))",
        (0.0, 0.0),
        &[0.5, -1.0, 1.0, 0.0],
    );
    assert_eq!(evaluate("i32", "dot4I8Packed(u, 0x02020202u)", "n=511"), [0]);
}
