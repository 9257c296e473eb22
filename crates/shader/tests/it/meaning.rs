//! Results that GLSL and WGSL define, and that a reader could change without either judge seeing it.

use crate::common::{as_read, floats, ints, refusal, right};

/// A WGSL shader with the inputs `n` and `x`.
fn wgsl(result: &str, body: &str) -> String {
    format!(
        "@fragment fn main(@location(0) @interpolate(flat) n: i32, @location(1) x: f32) -> @location(0) {result} {{ {body} }}"
    )
}

#[test]
fn constants_are_exact() {
    let source = "#version 330
        const int N = int(41.0 / 41.0);
        out vec3 c;
        void main() { c = vec3(N, mod(55.0, 55.0), floor(82.0 / 41.0)); }";
    assert_eq!(floats(source, ""), [1.0, 0.0, 2.0]);
    for (constant, value) in [
        ("pow(10.0, 3.0)", 1000.0),
        ("pow(-2.0, 3.0)", -8.0),
        ("4.0 * atan(1.0)", std::f32::consts::PI),
        ("atan(1.0, 1.0)", std::f32::consts::FRAC_PI_4),
        ("exp(10.0)", 22026.465),
        ("asin(1e-9)", 1e-9),
        ("normalize(vec2(41, 0)).x", 1.0),
        ("inverse(mat2(41, 0, 0, 1))[1][1]", 1.0),
        ("unpackUnorm4x8(3u).x", 3.0 / 255.0),
    ] {
        assert_eq!(
            floats(&format!("out float c; void main() {{ c = {constant}; }}"), ""),
            [value],
            "{constant}"
        );
    }
}

#[test]
fn sizes_and_cases_are_worked_out_like_other_constants() {
    let source = "flat in int i; out ivec2 o;
        float a[int(pow(10.0, 3.0)) + int(determinant(mat2(2))) + (2147483647 + 1) / 2147483647];
        void main() { o = ivec2(0, a.length()); switch (i) { case 1 << 31: o.x = 1; } }";
    assert_eq!(ints(source, "i=0x80000000"), [1, 1003]);
    assert_eq!(ints(source, "i=1"), [0, 1003]);
}

#[test]
fn mix_reaches_both_ends() {
    let source = "in float far, near, t; out vec3 c;
        void main() { c = vec3(mix(far, near, t), mix(1e10, 3.0, t), mix(2.0, 3.0, t)); }";
    assert_eq!(floats(source, "far=1e10 near=3 t=1"), [3.0; 3]);
    assert_eq!(floats(source, "far=1e10 near=3 t=0"), [1e10, 1e10, 2.0]);
}

#[test]
fn an_integer_clamp_is_never_a_saturation() {
    let source =
        "flat in int i; out int o; void main() { o = clamp(i, floatBitsToInt(0.0), floatBitsToInt(1.0)); }";
    assert_eq!(ints(source, "i=0x7fc00000"), [0x3f80_0000]);
}

#[test]
fn wgsl_defines_division_by_zero() {
    let source =
        wgsl("vec4i", "let z = n - 2; return vec4i(7 / z, 7 % z, i32(7u / u32(z)), i32(7u % u32(z)));");
    assert_eq!(ints(&source, "n=2"), [7, 0, 7, 0]);
    assert_eq!(ints(&source, "n=5"), [2, 1, 2, 1]);
    let overflow = wgsl("vec2i", "return vec2i(n / i32(x), n % i32(x));");
    assert_eq!(ints(&overflow, "n=0x80000000 x=-1"), [i32::MIN, 0]);
}

#[test]
fn wgsl_converts_to_the_nearest_integer_that_a_float_holds() {
    let source = wgsl("vec2i", "return vec2i(i32(x * 1e20), i32(u32(x * 1e20) >> 1));");
    assert_eq!(ints(&source, "x=2"), [2_147_483_520; 2]);
    assert_eq!(ints(&source, "x=-2"), [i32::MIN, 0]);
}

#[test]
fn glsl_pays_for_none_of_that() {
    let code = as_read("flat in int n; in float x; out int o; void main() { o = int(x) / n; }");
    assert!(code.contains("f2i") && !code.contains("select") && !code.contains("imin"), "{code}");
}

#[test]
fn only_wgsl_zeroes_workgroup_memory() {
    let stores = |source: &str| right(source, "", "").findings.actual.effects.map(|digest| digest != 0);
    let wgsl = "@group(0) @binding(0) var<storage, read_write> o: array<u32>;
        var<workgroup> count: atomic<u32>;
        @compute @workgroup_size(1) fn main() { for (var i = 0u; i < atomicLoad(&count); i++) { o[i] = i; } }";
    assert_eq!(stores(wgsl), [false; 4]);
    let glsl = "layout(local_size_x = 1) in; buffer B { uint o[]; }; shared uint count;
        void main() { for (uint i = 0u; i < count; i++) o[i] = i; }";
    assert!(stores(glsl).contains(&true));
}

#[test]
fn an_image_holds_what_was_stored() {
    let source = "layout(rgba32f) uniform image2D canvas; flat in int n; out vec2 c;
        void main() {
            imageStore(canvas, ivec2(n, 1), vec4(5, 6, 7, 8));
            imageStore(canvas, ivec2(1, n), vec4(9));
            c = vec2(imageLoad(canvas, ivec2(2, 1)).z, imageLoad(canvas, ivec2(3, 1)).z <= 1.0);
        }";
    assert_eq!(floats(source, "n=2"), [7.0, 1.0]);
}

#[test]
fn no_two_uniforms_share_a_value() {
    for [a, b] in [["m01", "m1"], ["m00", "m0"], ["a1b", "b1a"], ["x1x", "y1y"]] {
        let inputs = format!("{a}=5 {b}=3");
        let glsl = format!("uniform float {a}, {b}; out float o; void main() {{ o = {a} - {b}; }}");
        let uniforms = format!(
            "@group(0) @binding(0) var<uniform> {a}: f32; @group(0) @binding(1) var<uniform> {b}: f32;"
        );
        let ir = format!("p = fldc {a}\nq = fldc {b}\nd = fsub p, q\nret d");
        for source in [glsl, uniforms + &wgsl("f32", &format!("return {a} - {b};")), ir] {
            assert_eq!(floats(&source, &inputs), [2.0], "{source}");
        }
    }
    for [a, b] in [["a.01", "a.1"], ["a.0.1024", "a.1.0"], ["a.4.0.0.0", "a.0.0.0.0"]] {
        let ir = format!("p = ldc {a}\nq = ldc {b}\nd = p - q\nret d");
        assert_eq!(ints(&ir, &format!("{a}=5 {b}=3")), [2], "{ir}");
    }
}

#[test]
fn long_and_deep_uniform_arrays_keep_their_elements_apart() {
    let long =
        "uniform int a[2][2000]; flat in int i, j; out ivec2 o; void main() { o = ivec2(a[i][j], a[1][0]); }";
    assert_eq!(ints(long, "i=0 j=1024 a._0.1024=5 a._1.0=3"), [5, 3]);
    assert_eq!(ints(long, "i=1 j=0 a._0.1024=5 a._1.0=3"), [3, 3]);
    let deep = "uniform int a[5][1][1][1]; flat in int i; out int o; void main() { o = a[i][0][0][0] - a[0][0][0][0]; }";
    assert_eq!(ints(deep, "i=4 a._4.0.0.0=5 a._0.0.0.0=3"), [2]);
}

#[test]
fn a_uniform_with_an_inputs_name_can_still_be_set() {
    let source = "struct In { @location(0) gain: f32 } @group(0) @binding(0) var<uniform> gain: f32;
        @fragment fn main(v: In) -> @location(0) f32 { return v.gain - gain; }";
    assert_eq!(floats(source, "gain=5 gain_0=3"), [2.0]);
}

#[test]
fn a_bool_from_the_host_is_0_or_1() {
    let source = "uniform bool on; void main() { gl_FragColor = vec4(float(on), on == true, on && true, on ? 1 : 0); }";
    for (inputs, value) in [("", 1.0), ("on=4", 1.0), ("on=true", 1.0), ("on=false", 0.0)] {
        assert_eq!(floats(source, inputs), [value; 4], "{inputs}");
    }
    let buffer = "#version 450\nbuffer B { bvec4 flags; }; out ivec4 o; void main() { o = ivec4(flags); }";
    assert!(ints(buffer, "").iter().all(|flag| (0..=1).contains(flag)));
}

#[test]
fn the_users_function_comes_before_a_built_in_that_fits_no_better() {
    let call = |version: u32, function: &str| {
        let main = format!("void main() {{ gl_FragColor = vec4({function}(1)); }}");
        floats(&format!("#version {version}\nfloat {function}(float a) {{ return 42.; }}\n{main}"), "")[0]
    };
    assert_eq!(
        [call(120, "round"), call(330, "round"), call(120, "abs"), call(330, "abs")],
        [42.0, 42.0, 42.0, 1.0]
    );
    let source = "#version 330\nint f(uint a) { return 1; } int f(float a) { return 2; } out int o; void main() { o = f(1); }";
    assert_eq!(ints(source, ""), [2]);
}

#[test]
fn an_inout_argument_is_read_in_its_turn() {
    let source = "flat in int i; out ivec3 o;
        int f(inout int p, int q) { return p; }
        int bump(inout int p) { return p++; }
        void main() { int a = i, b = i, t[1] = int[](i); o = ivec3(f(a, a++), f(b, bump(b)), f(t[0], t[0]++)); }";
    assert_eq!(ints(source, "i=1"), [1, 1, 1]);
}

#[test]
fn a_large_table_costs_nothing_to_name() {
    let entries: Vec<String> = (0..2048).map(|entry| entry.to_string()).collect();
    let uses: String = (0..2048).map(|index| format!("o += t[{index}] + t[i];")).collect();
    let table = entries.join(",");
    let source =
        format!("flat in int i; out int o; const int t[] = int[]({table}); void main() {{ o = 0; {uses} }}");
    assert_eq!(ints(&source, "i=1"), [2048 * 2047 / 2 + 2048]);
}

#[test]
fn a_calls_result_takes_its_variables_name() {
    let wgsl = "@group(0) @binding(0) var t: texture_2d<f32>;
        fn fix(p: vec4f) -> vec4f { loop { if p.a > 0.5 { return p; } if p.b < 1 { break; } } return p * p.a; }
        @fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {
            let north = fix(textureLoad(t, vec2i(at.xy), 0));
            var south = fix(textureLoad(t, vec2i(at.yx), 0));
            if at.z > 1 { return south; }
            return north * south;
        }";
    let glsl = "uniform sampler2D t; in vec2 at; out vec4 color;
        vec4 fix(vec4 p) { if (p.a > 0.5) return p; return p * p.a; }
        void main() { vec4 north = fix(texture(t, at)), south = at.x > 0. ? texture(t, at.yx) : north; color = north * south; }";
    for source in [wgsl, glsl] {
        let compilation = right(source, "", "");
        let names: Vec<&str> = compilation.source.input.entry().vars.values().map(|var| &*var.name).collect();
        let has = |stem: &str| names.iter().any(|name| name.starts_with(stem));
        assert!(["north.x", "south.x", "color.x"].map(has) == [true; 3], "{names:?}");
        assert!(["fix", "main", "returned", "tmp"].map(has) == [false; 4], "{names:?}");
    }
}

#[test]
fn an_array_without_a_size_gets_one() {
    let source = "#version 150
        int early[]; void fill() { early[1] = 4; } int early[3];
        out Block { int items[]; } block;
        void main() {
            int open[]; open[5] = 1; open[0] = 2;
            int late[]; int late[] = int[](5, 6);
            fill();
            block.items[0] = open[5] * 1000 + early.length() * 100 + early[1] * 10 + late[1];
            gl_Position = vec4(0);
        }";
    assert_eq!(ints(source, "")[0], 1346);
    for (declarations, message) in [
        ("float a[2][];", "the elements of `a` need a size"),
        ("struct S { float a[2][]; };", "the elements of `a` need a size"),
        ("float a[]; void f() { a[4] = 1.; } float a[2];", "`a` has already been indexed past this size"),
    ] {
        assert_eq!(refusal(&format!("{declarations} void main() {{}}"), "").1, message);
    }
}

#[test]
fn only_live_code_needs_its_functions_defined() {
    let source = |condition: &str| {
        format!("void missing(); out int o; void main() {{ if ({condition}) o = 1; else missing(); }}")
    };
    assert_eq!(ints(&source("exp(0.0) == 1.0"), ""), [1]);
    assert_eq!(refusal(&source("gl_FrontFacing"), "").1, "`missing` is declared but never defined");
}

#[test]
fn a_colour_in_pieces_is_in_the_order_of_its_components() {
    let source = "layout(location = 0, component = 1) out vec3 rest; layout(location = 0) out float red;
        void main() { rest = vec3(2, 3, 4); red = 1.; }";
    assert_eq!(floats(source, ""), [1.0, 2.0, 3.0, 4.0]);
}

#[test]
fn a_discarded_wgsl_lane_still_serves_derivatives_in_a_loop() {
    // An input that is not set is smallest in the first lane.
    let first = floats(&wgsl("f32", "return x;"), "")[0];
    let shader = |inside: &str| {
        let each = format!("if x > {first:?} {{ {inside} }} sum += dpdx(x);");
        wgsl("f32", &format!("var sum = 0.0; for (var i = 0; i < n; i++) {{ {each} }} return sum;"))
    };
    assert_eq!(right(&shader("discard;"), "", "n=3").findings.actual.discarded, [false, true, true, true]);
    let sum = floats(&shader(""), "n=3");
    assert!(sum[0] > 0.0);
    assert_eq!(floats(&shader("discard;"), "n=3"), sum);
}
