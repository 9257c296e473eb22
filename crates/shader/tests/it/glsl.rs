//! What GLSL means: each test runs the final code of a shader and compares its results.

use crate::common::{as_read, result_names, right};

fn floats(source: &str, inputs: &str) -> Vec<f32> {
    right(source, "language=glsl", inputs)
        .outputs()
        .into_iter()
        .map(|output| f32::from_bits(output.1))
        .collect()
}

/// The `color` that `body` leaves, where the inputs `one` and `two` keep the compiler from folding it all.
#[track_caller]
fn check(globals: &str, body: &str, expected: [f32; 4]) {
    let source =
        format!("flat in int one; in float two; out vec4 color;\n{globals}\nvoid main() {{\n{body}\n}}");
    assert_eq!(floats(&source, "one=1 two=2"), expected, "{source}");
}

fn names(source: &str) -> String {
    result_names(&right(source, "language=glsl", "")).join(" ")
}

#[test]
fn macros_expand_as_in_c() {
    let macros = "#define SQUARE(x) ((x) * (x))
        #define APPLY(f, x) f(x)
        #define JOIN(a, b) a ## b
        #define two (two + 1.0) // does not expand again
        #define LONG(a, \\\n b) a - \\\n b
        #define NOTHING()";
    let body = "color = JOIN(vec, 4)(APPLY(SQUARE, SQUARE(2.0)), two, LONG(\n5, 1) NOTHING(), JOIN(, 7));";
    check(macros, body, [16.0, 3.0, 4.0, 7.0]);
}

#[test]
fn conditions_pick_one_branch() {
    let source = "#version 300 es
        #define N 3
        #if defined(GL_ES) && __VERSION__ >= 300 && !defined MISSING
        #  if N * 2 == 5 || (0 && 1 / 0)
             it's not even GLSL
        #  elif N > MISSING
             const float a = float(__LINE__);
        #  else
        #    error unreachable
        #  endif
        #endif
        #undef N
        #ifndef N
        out highp float result; void main() { result = a; }
        #endif";
    assert_eq!(floats(source, ""), [7.0]);
}

#[test]
fn numbers_in_every_notation() {
    check("", "color = vec4(0x1e+010, 1.e1 + .5f, 2E-1 * 5., 7u);", [38.0, 10.5, 1.0, 7.0]);
}

#[test]
fn the_right_side_of_a_logical_operator_runs_only_if_needed() {
    let body = "int a = 0, b = 0, c = 0;
        bool no = one == 0 && ++a > 0, yes = one == 1 || ++b > 0;
        color = vec4(a, b, !no && yes && ++c > 0, one > 0 ? c : c++ + 5);";
    check("", body, [0.0, 0.0, 1.0, 1.0]);
}

#[test]
fn a_target_is_evaluated_once() {
    let body = "float a[3] = float[](1., 2., 3.); int i = one - 1;
        a[i++] += 10.; twice(a[i++]); color = vec4(a[0], a[1], a[2], i);";
    check("void twice(inout float x) { x *= 2.; }", body, [11.0, 4.0, 3.0, 2.0]);
}

#[test]
fn out_arguments_are_copied_back_after_the_call() {
    let functions = "float g = 1.;
        float spy(inout float x) { x = 5.; return g; }
        void swap(inout vec2 v) { v = v.yx; }";
    check(functions, "color = vec4(spy(g), g, two, 3); swap(color.wz);", [1.0, 5.0, 3.0, 2.0]);
}

#[test]
fn continue_runs_the_test_of_a_do_loop() {
    let body = "int n = 0, k = 0; do { n++; if (n > one) continue; k++; } while (n < 4);
        int m = 0; while (bool more = m < 3) m++; color = vec4(n, k, m, 0);";
    check("", body, [4.0, 1.0, 3.0, 0.0]);
}

#[test]
fn a_switch_falls_through_and_lets_continue_pass() {
    let body = "const int TWO = 1 + 1; color = vec4(0);
        for (int i = 0; i < 3 + one; i++) {
            switch (i) { case 0: color.x++; default: color.y++; break; case TWO: continue; case 3: color.z++; }
            color.w++;
        }";
    check("", body, [1.0, 2.0, 1.0, 3.0]);
}

#[test]
fn each_declarator_has_its_own_sizes() {
    let body = "const int N = max(2, ivec2(1, 3).y); vec3 a[4], b, c[N]; float[2] grid[3];
        b = vec3(two); grid[2][one] = b.z; color = vec4(a.length(), c.length(), grid.length(), grid[2][1]);";
    check("", body, [4.0, 3.0, 3.0, 2.0]);
}

#[test]
fn constructors_convert_pad_and_cut() {
    check("", "color = vec4(mat2(vec4(1, two, 3, 4))[1], vec2(bvec3(one, 0, 1)));", [3.0, 4.0, 1.0, 0.0]);
    check(
        "",
        "mat3 m = mat3(mat2(two)); color = vec4(m[0][0], m[1][0], m[2][2], int(-2.5));",
        [2.0, 0.0, 1.0, -2.0],
    );
}

#[test]
fn swizzles_nest_and_can_be_indexed() {
    check("", "color = vec4(0); color.wzy.xy = vec2(4, 3); color.yx[one] = two.x;", [2.0, 0.0, 3.0, 4.0]);
}

#[test]
fn structures_and_arrays_compare_by_value() {
    let body = "S a = {1, {2., 3.}}, b = S(one, float[2](two, 3.)), c = b; c.v[1]++;
        color = vec4(a == b, a != b, a == c, (one > 0 ? c : a).v[1]);";
    check("struct S { int n; float v[2]; };", body, [1.0, 0.0, 0.0, 4.0]);
}

#[test]
fn overloads_prototypes_and_later_definitions() {
    let source =
        "out vec4 color; float f(float); float f(int x) { return 1; } float round(float x) { return 9.; }
        void main() { color = vec4(f(1), f(1.), f(1u), round(1.)); } float f(float x) { return 2.; }";
    assert_eq!(floats(source, ""), [1.0, 2.0, 2.0, 9.0]);
}

#[test]
fn globals_may_start_from_inputs_and_constants_from_any_function() {
    let globals = "float twice = 2. * two; const float INF = 1. / 0.; const mat2 HALF = inverse(mat2(2));";
    check(globals, "color = vec4(twice, isinf(INF), HALF[1]);", [4.0, 1.0, 0.0, 0.5]);
}

#[test]
fn functions_with_out_parameters() {
    check(
        "",
        "int e; color.x = modf(two + .5, color.y); color.z = frexp(two * 6., e); color.w = e;",
        [0.5, 2.0, 0.75, 4.0],
    );
    let body = "uint carry, high, low; int signedHigh, signedLow;
        uaddCarry(~0u, uint(one), carry); umulExtended(~0u, uint(one + 6), high, low);
        imulExtended(-0x12345678 * one, 0x7654321, signedHigh, signedLow);
        color = vec4(carry, high, int(low), signedHigh);";
    check("", body, [1.0, 6.0, -7.0, ((-0x1234_5678_i64 * 0x765_4321) >> 32) as f32]);
}

#[test]
fn words_that_later_versions_reserve_are_still_names() {
    let body = "float sample = two, buffer = 1., smooth = 3., shared; shared = 4.; color = vec4(sample, buffer, smooth, shared);";
    check("", body, [2.0, 1.0, 3.0, 4.0]);
}

#[test]
fn inputs_and_uniforms_keep_their_names() {
    let source = "precision mediump float; varying lowp vec2 uv; uniform bool on; uniform mat2 m[2];
        struct Light { vec3 at; }; uniform Light light; uniform Scene { float gain; }; uniform Fog { float far; } fog;
        in Vertex { vec2 st; } vertex;
        void main() { gl_FragColor = vec4(on ? uv.y : 0., m[1][0].y + light.at.z, gain * fog.far, vertex.st.x); }";
    let inputs = "uv.y=1 on=1 m[1][0].y=2 light.at.z=3 gain=4 fog.far=5 vertex.st.x=6";
    assert_eq!(floats(source, inputs), [1.0, 5.0, 20.0, 6.0]);
    assert_eq!(names(source), "gl_FragColor.x gl_FragColor.y gl_FragColor.z gl_FragColor.w");
}

#[test]
fn a_uniform_holds_its_initializer_until_it_is_set() {
    let source = "uniform vec2 k = vec2(1, 2); out vec2 result; void main() { result = k; }";
    assert_eq!(floats(source, "k.y=5"), [1.0, 5.0]);
}

#[test]
fn open_arrays_are_as_long_as_their_uses() {
    let source = "void main() { gl_FragData[1] = gl_TexCoord[2]; }";
    assert_eq!(floats(source, "gl_TexCoord[2].x=1 gl_TexCoord[2].y=2")[..6], [0.0, 0.0, 0.0, 0.0, 1.0, 2.0]);
    assert!(names(source).ends_with("gl_FragData.1.w"));
}

#[test]
fn the_colour_is_the_first_result() {
    let source = "layout(location = 1) out float extra; layout(location = 0) out float colour;
        void main() { gl_FragDepth = 0.; extra = 1.; colour = 2.; }";
    assert_eq!(names(source), "colour extra gl_FragDepth");
}

#[test]
fn the_stage_follows_from_the_content() {
    let both = "varying float v;
        #ifdef VERTEX
        attribute float a; void main() { v = a; }
        #else
        void main() { gl_FragDepth = v; }
        #endif";
    assert_eq!(names(both), "gl_FragDepth");
    assert_eq!(names(&format!("#define VERTEX\n{both}")), "v");
    let fixed = "out gl_PerVertex { vec4 gl_Position; float gl_PointSize; };
        vec4 diffuse(gl_LightSourceParameters light) { return light.diffuse; }
        void main() { gl_Position = ftransform() * diffuse(gl_LightSource[1]); }";
    assert_eq!(names(fixed), "gl_Position.x gl_Position.y gl_Position.z gl_Position.w");
}

#[test]
fn shadertoy_has_its_inputs_and_names_its_result() {
    let source = "void mainImage(out vec4 O, vec2 U) { O = vec4(U / iResolution.xy, iTime, iFrame); }";
    let inputs = "gl_FragCoord.x=1 gl_FragCoord.y=2 iResolution.x=4 iResolution.y=4 iTime=3 iFrame=7";
    assert_eq!(floats(source, inputs), [0.25, 0.5, 3.0, 7.0]);
    assert_eq!(names(source), "O.x O.y O.z O.w");
    let cube = as_read(
        "void mainImage(out vec4 O, vec2 U) { O = texture(iChannel0, U.xyy) + texture(iChannel1, U); }",
    );
    assert!(cube.contains("tex iChannel0") && cube.contains("tex iChannel1"), "{cube}");
}

#[test]
fn every_way_to_a_texture_reads_the_same_texel() {
    let sample = |globals: &str, call: &str| {
        floats(
            &format!("in vec2 uv; {globals} void main() {{ gl_FragColor = {call}; }}"),
            "uv.x=0.25 uv.y=0.5",
        )
    };
    let plain = sample("uniform sampler2D t;", "texture(t, uv)");
    assert_ne!(plain, sample("uniform sampler2D t;", "texture(t, uv.yx)"));
    assert_eq!(plain, sample("uniform sampler2D t;", "texture2D(t, uv)"));
    assert_eq!(plain, sample("uniform sampler2D t;", "texture2DProj(t, vec4(2. * uv, 9, 2))"));
    assert_eq!(plain, sample("uniform texture2D t; uniform sampler s;", "texture(sampler2D(t, s), uv)"));
    assert_eq!(
        plain,
        sample("uniform sampler2D u, t; vec4 f(sampler2D s) { return texture(s, uv); }", "f(t)")
    );

    let material = "struct M { float gain; sampler2D map; }; uniform M m[2];
        vec4 f(M any) { return texture(any.map, uv); } vec4 g(M all[2]) { return f(all[1]); }";
    assert_eq!(sample(material, "texture(m[1].map, uv)"), sample(material, "g(m)"));
    assert_ne!(sample(material, "f(m[0])"), sample(material, "g(m)"));
}

#[test]
fn texture_functions_pick_their_instructions() {
    for (sampler, call, instruction) in [
        ("sampler2D", "texture2D(t, p.xy, 1.)", "txb"),
        ("samplerCube", "textureCubeLodEXT(t, p.xyz, 1.)", "txl"),
        ("sampler2DArray", "textureGradOffset(t, p.xyz, p.xy, p.zw, ivec2(1))", "txd"),
        ("sampler2DShadow", "shadow2DProj(t, p)", "tex"),
        ("samplerCubeArrayShadow", "texture(t, p, .5)", "tex"),
        ("usampler2D", "textureGather(t, p.xy, 2)", "tg4"),
        ("sampler2DMS", "texelFetch(t, ivec2(p), 1)", "txf"),
        ("sampler2DArray", "textureSize(t, 0).z", "txq"),
    ] {
        let code = as_read(&format!(
            "in vec4 p; uniform {sampler} t; void main() {{ gl_FragColor = vec4({call}); }}"
        ));
        assert!(code.contains(&format!("{instruction} t")), "{call}:\n{code}");
    }
}

#[test]
fn compute_shaders_have_buffers_shared_memory_and_atomics() {
    let source = "#version 430
        layout(local_size_x = 8) in;
        layout(std430, binding = 0) buffer Data { uint count; vec3 points[]; };
        layout(rgba8) uniform writeonly image2D picture;
        shared uint tile[gl_WorkGroupSize.x];
        out uvec4 seen;
        void main() {
            count = 5u; tile[1] = 3u; barrier();
            seen = uvec4(atomicAdd(count, tile[1]), atomicCompSwap(count, 8u, 1u), count, tile.length());
            imageStore(picture, ivec2(gl_GlobalInvocationID), vec4(points[points.length() - 1], 1));
        }";
    let seen: Vec<u32> =
        right(source, "language=glsl", "").outputs().into_iter().map(|output| output.1).collect();
    assert_eq!(seen, [5, 8, 1, 8]);
}

#[test]
fn instructions_point_at_the_users_text() {
    let source = "#define ROOT(x) sqrt(x)\r\nin float a;\r\nout float b;\r\nvoid main() {\r\n  b = ROOT(a * a) + sin(a);\r\n}";
    let compilation = right(source, "language=glsl", "");
    let texts: Vec<&str> =
        compilation.source.read.instructions().map(|inst| &source[inst.span.bytes()]).collect();
    for text in ["a * a", "ROOT(a * a)", "sin(a)", "ROOT(a * a) + sin(a)"] {
        assert!(texts.contains(&text), "{text} is not among {texts:?}");
    }
}
