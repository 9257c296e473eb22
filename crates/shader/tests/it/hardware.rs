//! What targets make of shaders: inputs through M0, indexed uniforms, and the sizes of images.

use regscope_core::Verdict;
use regscope_core::pipeline::{Compilation, Request};
use regscope_ir::settings::Settings;

fn on(target: &str, source: &str, request: Request) -> Compilation {
    regscope_core::pipeline::compile_program(source, &Settings::default().with("target", target), &request)
        .unwrap()
}

fn right(target: &str, source: &str) -> String {
    let compilation = on(target, source, Request::default());
    assert_eq!(compilation.verdict(), Verdict::Ok, "{}", compilation.code.output);
    compilation.code.output
}

const GLSL: &str = "#version 330\nin vec2 uv; flat in int k; out float c;\n\
    void main() { c = uv.x * uv.y + float(k) + gl_FragCoord.z; }";
const WGSL: &str = "@fragment fn main(@location(0) uv: vec2f, @location(1) @interpolate(flat) k: i32)\n\
    -> @location(0) f32 { return uv.x * uv.y + f32(k); }";
const TGSI: &str = "FRAG\nDCL IN[0].xy, COLOR, COLOR\nDCL IN[1].x, GENERIC[1], CONSTANT\n\
    DCL IN[2], POSITION, LINEAR\nDCL OUT[0].x, COLOR\nDCL TEMP[0]\n\
    MAD TEMP[0].x, IN[0].xxxx, IN[0].yyyy, IN[1].xxxx\nADD OUT[0].x, TEMP[0].xxxx, IN[2].zzzz\nEND";

#[test]
fn gcn_interpolates_a_fragments_inputs_through_m0() {
    for source in [GLSL, WGSL, TGSI] {
        for target in ["gfx6", "gfx9"] {
            let code = right(target, source);
            let counts =
                ["m0 = s0", "interp_p1", "interp_p2", "interp_mov"].map(|text| code.matches(text).count());
            assert_eq!(counts, [1, 2, 2, 1], "{code}");
        }
        assert!(!right("adreno", source).contains("interp"));
        assert!(!right(include_str!("../../../core/tests/targets/gfx9-0.1.json"), source).contains("interp"));
    }
    assert!(!right("gfx9", "#version 330\nin vec4 p; void main() { gl_Position = p; }").contains("interp"));
}

#[test]
fn interpolated_inputs_are_set_by_name() {
    let inputs = [("uv.x", "2"), ("uv.y", "3"), ("k", "4"), ("gl_FragCoord.z", "0.5")];
    let inputs = inputs.map(|(name, value)| (name.to_owned(), value.to_owned()));
    let compilation = on("gfx9", GLSL, Request { inputs: &inputs, ..Request::default() });
    assert_eq!((compilation.verdict(), compilation.outputs()[0].1), (Verdict::Ok, 10.5f32.to_bits()));
}

#[test]
fn both_judges_see_a_wrong_interpolation() {
    let code = right("gfx9", GLSL);
    let first_half = code.lines().find(|line| line.contains("interp_p1")).unwrap();
    let (head, _) = first_half.rsplit_once(',').unwrap();
    for wrong in [code.replace("    nop\n", ""), code.replace(first_half, &format!("{head}, 0.5"))] {
        let compilation = on("gfx9", GLSL, Request { allocated: Some(&wrong), ..Request::default() });
        assert!(!compilation.findings.faults.is_empty() && compilation.difference().is_some(), "{wrong}");
    }
}

#[test]
fn a_uniform_with_a_per_lane_index_is_a_vector_load() {
    let source = "#version 450\nuniform float table[16]; flat in int k; out float c;\n\
        void main() { c = table[k] + 1.0; }";
    let code = right("gfx9", source);
    assert!(code.contains("vmcnt(0)") && !code.contains("lgkmcnt"), "{code}");
}

#[test]
fn on_adreno_only_an_images_size_is_ss() {
    let size = |declaration: &str, call: &str| {
        right("adreno", &format!("#version 450\n{declaration} t; out ivec2 c; void main() {{ c = {call}; }}"))
    };
    let texture = size("uniform sampler2D", "textureSize(t, 0)");
    assert!(texture.contains("(sy)") && !texture.contains("(ss)"), "{texture}");
    let image = size("layout(rgba8) uniform image2D", "imageSize(t)");
    assert!(image.contains("(ss) nop") && !image.contains("(sy)"), "{image}");
}
