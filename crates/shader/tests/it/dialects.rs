//! What versions and hosts add to GLSL and WGSL: macros, Shadertoy's mains and channels, and Godot's files.

use crate::common::{floats, ints, refusal, result_names, right};

#[test]
fn a_version_brings_its_macros() {
    for (head, condition) in [
        ("#version 450", "GL_core_profile == 1 && !defined GL_compatibility_profile && !defined GL_ES"),
        ("#version 150 compatibility", "GL_compatibility_profile == 1"),
        ("#version 140", "!defined GL_core_profile && !defined GL_OES_standard_derivatives"),
        ("#version 300 es", "GL_ES && !defined GL_core_profile && !defined GL_ARB_draw_buffers"),
        ("precision highp float;", "GL_ES && __VERSION__ == 100 && GL_OES_standard_derivatives"),
        ("#ifdef GL_ES\nprecision highp float;\n#endif", "__VERSION__ == 110"),
        ("#extension GL_EXT_own : require", "GL_EXT_own"),
        ("#version 330\n#line 10 3", "__LINE__ == 10 && __FILE__ == 3"),
        ("#version 140\n#line 2 * 5", "__LINE__ == 11 && __FILE__ == 0"),
        ("void mainImage(out vec4 c, vec2 p) {}", "HW_PERFORMANCE == 1"),
    ] {
        let source = format!(
            "{head}\n#if {condition}\nint n = 1;\n#else\nint n = 0;\n#endif\nout int o; void main() {{ o = n; }}"
        );
        assert_eq!(ints(&source, ""), [1], "{source}");
    }
}

#[test]
fn a_backslash_joins_lines_inside_a_token() {
    let source = "#define F\\\n(x) x\nout int o; void main() { int a = 1\\\n2; o = F(+\\\r\n+a); }";
    assert_eq!(ints(source, ""), [13]);
    assert_eq!(refusal("void main() { int a = 1\\\n2;\nb; }", "").0, Some(3));
}

#[test]
fn shadertoy_has_three_mains() {
    let cubemap =
        "void mainCubemap(out vec4 c, in vec2 p, in vec3 o, in vec3 d) { c = vec4(d.xy, o.z, p.x); }";
    assert_eq!(floats(cubemap, "d.x=1 d.y=2 o.z=3 gl_FragCoord.x=4"), [1.0, 2.0, 3.0, 4.0]);
    let sound = "vec2 mainSound(int samp, float time) { return vec2(samp, time * iSampleRate); }";
    assert_eq!(floats(sound, "samp=3 time=2 iSampleRate=4"), [3.0, 8.0]);
    assert_eq!(result_names(&right(sound, "", "")), ["sound.x", "sound.y"]);
}

#[test]
fn a_channel_has_the_type_that_its_uses_need() {
    let shader = |body: &str| {
        format!(
            "vec4 look(samplerCube a, samplerCube b) {{ return texture(a, texture(b, vec3(1)).xyz); }}
            void mainImage(out vec4 c, in vec2 p) {{\n{body}\n}}"
        )
    };
    for body in [
        "c = texelFetch(iChannel0, ivec3(p, 1), 0) + vec4(textureSize(iChannel1, 0).z);",
        "c = look(iChannel0, iChannel2) + texture(iChannel1, p);",
        "c = texture(iChannel3, p.xyy); c += texelFetch(iChannel3, ivec3(p, 1), 0);",
    ] {
        assert_eq!(floats(&shader(body), "").len(), 4);
    }
    let (line, message) = refusal(&shader("c = texture(iChannel0, p.xyy);\nc = texture(iChannel0, p);"), "");
    assert_eq!((line, &*message), (Some(4), "`texture` does not take (samplerCube, vec2)"));
}

#[test]
fn godots_sections_are_its_stages() {
    let compute = "#[compute]\n#version 450\nlayout(local_size_x = 8) in;\nvoid main() {}";
    assert_eq!(right(compute, "", "").source.read.stage, regscope_ir::Stage::Compute);
    let both = "#[vertex]\n#version 450\nout float v; void main() { v = 1.; }\n#[fragment]\n#version 450\nout float f; void main() { f = 2.; }";
    assert_eq!(result_names(&right(both, "", "")), ["v"]);
    assert_eq!(result_names(&right(both, "stage=fragment", "")), ["f"]);
    assert_eq!(refusal(both, "stage=compute").1, "the file has no section `#[compute]`");
}

#[test]
fn other_dialects_are_refused_by_name_with_advice() {
    for (source, language, line, advice) in [
        ("\nshader_type canvas_item;\nvoid fragment() {}", "glsl", 2, "Godot's shading language"),
        (
            "\n#import bevy_pbr::forward_io::VertexOutput\n@fragment fn f() {}",
            "wgsl",
            2,
            "paste what it imports",
        ),
        ("@fragment fn f() {\n  #ifdef FOG\n#endif\n}", "wgsl", 2, "keep the lines of one branch"),
        ("#import noise\nvoid main() {}", "glsl", 1, "paste the file in its place"),
        ("void mainImage(out vec4 c, vec2 p) {\nc = shade(p); }", "glsl", 2, "Common tab"),
        ("Ray cast();\nvoid mainImage(out vec4 c, vec2 p) {}", "glsl", 1, "Common tab"),
    ] {
        let (actual_line, message) = refusal(source, &format!("language={language}"));
        assert!(actual_line == Some(line) && message.contains(advice), "{source}\ngave: {message}");
    }
}
