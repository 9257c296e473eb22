//! Textures, images, buffers and inputs mean the same however a shader reaches them.

use regscope_core::Verdict;
use regscope_core::pipeline::Request;
use regscope_ir::settings::Settings;
use regscope_ir::text::print;
use regscope_judge::sim::ResultTypes;

use crate::common::{bits, floats, ints, refusal, right};

#[test]
fn a_computed_index_picks_the_texture_that_a_constant_does() {
    for call in ["texture(T, vec2(.5)).x", "textureOffset(T, vec2(.5), ivec2(1)).x", "textureSize(T, 0).x"] {
        for (declared, computed, constant) in [
            ("sampler2D t[3]", "t[i]", "t[1]"),
            ("sampler2D t[3][2]", "t[i + 1][i]", "t[2][1]"),
            ("sampler2D t[3][2]", "t[i][1]", "t[1][1]"),
        ] {
            let [a, b] = [computed, constant].map(|texture| call.replace('T', texture));
            let source = format!(
                "uniform {declared}; uniform int i; out vec2 o; void main() {{ o = vec2({a}, {b}); }}"
            );
            let [same, other] = ["i=1", "i=0"].map(|inputs| floats(&source, inputs));
            assert_eq!(same[0], same[1], "{source}");
            assert!(other[0] != other[1] || call.contains("Size"), "{source}");
        }
    }
}

const IMAGES: &str = "#version 450
    layout(r32i) uniform iimage2D t[2]; flat in int i; out int o;
    void main() {
        imageStore(t[1], ivec2(0), ivec4(5));
        imageStore(t[i], ivec2(0), ivec4(7));
        o = imageLoad(t[1], ivec2(0)).x;
    }";

#[test]
fn a_store_through_a_computed_index_is_loaded_through_a_constant() {
    assert_eq!([ints(IMAGES, "i=1"), ints(IMAGES, "i=0")], [[7], [5]]);
    let code = right(IMAGES, "", "");
    let text = print(&code.code.program, &code.config.target);
    let settings = Settings::parse("target=adreno").unwrap();
    let again = regscope_core::pipeline::compile_program(&text, &settings, &Request::default()).unwrap();
    assert!(text.contains("t.0._") && again.verdict() != Verdict::Wrong, "{text}");
}

#[test]
fn an_offset_moves_by_texels() {
    for (plain, moved, rest) in [
        ("texture", "textureOffset", ""),
        ("textureLod", "textureLodOffset", ", 0."),
        ("textureGrad", "textureGradOffset", ", p, p"),
        ("textureGather", "textureGatherOffset", ""),
    ] {
        let source = format!(
            "uniform sampler2D t; out vec3 o; void main() {{ vec2 p = vec2(.5), size = textureSize(t, 0);
             o = vec3({moved}(t, p{rest}, ivec2(7, -2)).x, {plain}(t, p + vec2(7, -2) / size{rest}).x,
                      {plain}(t, p{rest}).x); }}"
        );
        let got = floats(&source, "");
        assert!(got[0] == got[1] && got[0] != got[2], "{moved}: {got:?}");
    }
}

#[test]
fn a_gather_gives_one_component_of_four_neighbours() {
    let got = floats(
        "@group(0) @binding(0) var t: texture_2d<f32>; @group(0) @binding(1) var s: sampler;
         @fragment fn main() -> @location(0) vec4f {
             let p = vec2f(0.5); let half = 0.5 / vec2f(textureDimensions(t));
             return vec4f(textureGather(0, t, s, p).y, textureSample(t, s, p + half).x,
                          textureGather(2, t, s, p).w, textureSample(t, s, p - half).z); }",
        "",
    );
    assert!(got[0] == got[1] && got[2] == got[3] && got[0] != got[2], "{got:?}");
}

#[test]
fn tgsi_has_offsets_and_computed_samplers() {
    let got = bits(
        "FRAG\nDCL OUT[0], COLOR\nDCL SAMP[0..1]\nDCL ADDR[0]\nDCL CONST[0]
         IMM[0] FLT32 {0.5, 0.5, 0.0, 0.0}\nIMM[1] INT32 {3, -1, 0, 0}
         UARL ADDR[0].x, CONST[0].x\nTEX OUT[0].x, IMM[0], SAMP[1], 2D
         TEX TEMP[0].x, IMM[0], SAMP[ADDR[0].x-1], 2D\nMOV OUT[0].y, TEMP[0].x
         TEX TEMP[0].x, IMM[0], SAMP[1], 2D, IMM[1].xyz\nMOV OUT[0].z, TEMP[0].x\nEND"
            .replace("DCL ADDR", "DCL TEMP[0]\nDCL ADDR")
            .as_str(),
        "const0.x=2",
    );
    assert!(got[0] == got[1] && got[2] != got[0] && got[2] != 0, "{got:?}");
}

#[test]
fn blocks_at_one_binding_are_one_buffer() {
    let run = |layout: &str| {
        let source = format!(
            "#version 450
             layout(binding = 1) readonly buffer B {{ int d[]; }} p; layout({layout}) buffer C {{ int d[]; }} q;
             out ivec2 o; void main() {{ q.d[0] = 50; int old = p.d[0]; q.d[0] = 60; o = ivec2(old, p.d[0]); }}"
        );
        ints(&source, "")
    };
    assert_eq!(run("binding = 1"), [50, 60]);
    for apart in ["binding = 2", "set = 1, binding = 1", "std430"] {
        assert!(run(apart).iter().all(|&word| word < 16), "{apart}");
    }
}

#[test]
fn a_flat_input_has_no_slope_and_no_lane_is_a_helper() {
    let source = "flat in float a; in float b; out vec3 o;
        void main() { o = vec3(dFdx(a), gl_HelperInvocation, dFdx(b) != 0.); }";
    for target in ["target=adreno", "target=gfx9"] {
        let got: Vec<u32> = right(source, target, "").outputs().into_iter().map(|output| output.1).collect();
        assert_eq!(got, [0, 0, 1f32.to_bits()], "{target}");
    }
}

#[test]
fn a_result_is_spelled_in_its_declared_type() {
    let spelled = |source: &str, inputs: &str| {
        let done = right(source, "", inputs);
        ResultTypes::of(&done.source.read)
            .spell(done.findings.expected.outputs[0].first(), done.outputs()[0].1)
    };
    assert_eq!(spelled(IMAGES, "i=0"), "5");
    assert_eq!(
        spelled("in float x; out uint o; void main() { o = floatBitsToUint(x); }", "x=1"),
        "1065353216"
    );
}

#[test]
fn a_discard_leaves_every_loop() {
    for body in ["for (;;) { for (;;) { if (x > 0.) discard; } }", "for (;;) { f(); }"] {
        let source = format!(
            "in float x; out float o; void f() {{ for (;;) {{ if (x > 0.) discard; }} }} void main() {{ {body} }}"
        );
        assert_eq!(right(&source, "", "x=1").findings.actual.discarded, [true; 4]);
    }
}

#[test]
fn a_wgsl_function_may_end_in_a_loop_that_only_returns() {
    let shader = |body: &str| {
        format!(
            "fn f(x: i32) -> i32 {{ var k = x; {body} }}
             @fragment fn main() -> @location(0) i32 {{ return f(0); }}"
        )
    };
    for body in [
        "loop { if k > 3 { return k; } k++; }",
        "for (;; k++) { switch k { case 4 { return k; } default { break; } } }",
        "if k == 0 { loop { loop { break; } return 4; } } else { return 1; }",
        "return 4; k++;",
    ] {
        assert_eq!(ints(&shader(body), ""), [4], "{body}");
    }
    for body in ["loop { if k > 3 { break; } return k; }", "while k < 9 { return k; }", "loop { return; }"] {
        assert!(refusal(&shader(body), "").1.contains("return"), "{body}");
    }
}

#[test]
fn an_atomic_changes_the_texel_that_is_loaded_after_it() {
    let source = "@group(0) @binding(0) var counts: texture_storage_2d<r32sint, atomic>;
        @fragment fn main(@location(0) @interpolate(flat) n: i32) -> @location(0) vec3i {
            let at = vec2i(1, 2);
            let other = vec2i(3, 4);
            let unwritten = textureLoad(counts, other).x;
            textureStore(counts, at, vec4i(5));
            textureAtomicAdd(counts, at, n);
            let sum = textureLoad(counts, at).x;
            textureAtomicMin(counts, at, -2);
            textureAtomicAdd(counts, other, n);
            return vec3i(sum, textureLoad(counts, at).x, textureLoad(counts, other).x - unwritten);
        }";
    assert_eq!(ints(source, "n=3"), [8, -2, 3]);
}
