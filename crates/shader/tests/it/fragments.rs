//! How fragment shaders lie on the screen: their position, its derivatives, their colour and discards.

use regscope_explain::debug::Debugger;
use regscope_explain::picture::Picture;
use regscope_view::debug::Position;
use regscope_view::picture::Setup;

use crate::common::{floats, right};

fn setup() -> Setup {
    Setup { size: 48, ..Setup::default() }
}

/// The results in column 5 and row 2 of a picture that is 48 high.
fn at_pixel(source: &str) -> Vec<String> {
    let compilation = right(source, "", "");
    let run = Picture::new(&compilation, &setup()).unwrap().pixel([5, 2], source);
    run.results.into_iter().map(|result| result.values[1].clone()).collect()
}

fn first_colour(source: &str) -> [u8; 4] {
    Picture::new(&right(source, "", ""), &setup()).unwrap().band(0)[0].colours[1]
}

fn position_shader(head: &str) -> String {
    format!(
        "#version 450\n{head}\nout vec3 c;\nvoid main() {{ c = vec3(gl_FragCoord.xy, dFdy(gl_FragCoord.y)); }}"
    )
}

#[test]
fn the_lanes_are_neighbouring_pixels() {
    let source =
        "#version 330\nout vec4 c;\nvoid main() { c = vec4(dFdx(gl_FragCoord.xy), dFdy(gl_FragCoord.xy)); }";
    assert_eq!(floats(source, ""), [1.0, 0.0, 0.0, 1.0]);
    assert_eq!(floats(source, "gl_FragCoord.x=100.5"), [1.0, 0.0, 0.0, 1.0]);
    assert_eq!(floats(&position_shader(""), "gl_FragCoord.y=7.5"), [0.5, 7.5, 1.0]);
    let wgsl = "@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec2f { return dpdy(p.xy); }";
    assert_eq!(floats(wgsl, ""), [0.0, 1.0]);
}

#[test]
fn glsl_says_where_the_position_counts_from() {
    for (head, expected) in [
        ("", ["5.5", "45.5", "1.0"]),
        ("layout(origin_upper_left) in vec4 gl_FragCoord;", ["5.5", "2.5", "-1.0"]),
        ("layout(pixel_center_integer) in vec4 gl_FragCoord;", ["5.0", "45.0", "1.0"]),
        ("layout(set = 0, binding = 0) uniform Vulkan { float unused; };", ["5.5", "2.5", "1.0"]),
    ] {
        assert_eq!(at_pixel(&position_shader(head)), expected, "{head}");
    }
}

#[test]
fn spirv_says_where_the_position_counts_from() {
    for (modes, expected) in [
        (&["OriginUpperLeft"][..], ["5.5", "2.5"]),
        (&["OriginLowerLeft"], ["5.5", "45.5"]),
        (&["OriginLowerLeft", "PixelCenterInteger"], ["5.0", "45.0"]),
    ] {
        let modes: String = modes.iter().map(|mode| format!("OpExecutionMode %main {mode}\n")).collect();
        let source = format!(
            "OpCapability Shader
            OpMemoryModel Logical GLSL450
            OpEntryPoint Fragment %main \"main\" %p %c
            {modes}
            OpDecorate %p BuiltIn FragCoord
            OpDecorate %c Location 0
            %void = OpTypeVoid
            %function = OpTypeFunction %void
            %float = OpTypeFloat 32
            %vec4 = OpTypeVector %float 4
            %in = OpTypePointer Input %vec4
            %out = OpTypePointer Output %vec4
            %p = OpVariable %in Input
            %c = OpVariable %out Output
            %main = OpFunction %void None %function
            %start = OpLabel
            %value = OpLoad %vec4 %p
            OpStore %c %value
            OpReturn
            OpFunctionEnd"
        );
        assert_eq!(at_pixel(&source)[..2], expected, "{modes}");
    }
}

#[test]
fn the_first_render_target_is_drawn_in_its_own_numbers() {
    let glsl = |outputs, body| format!("#version 330\n{outputs}\nvoid main() {{ {body} }}");
    assert_eq!(first_colour(&glsl("out uvec4 c;", "c = uvec4(200, 7, 4000000000u, 1);")), [200, 7, 255, 255]);
    assert_eq!(first_colour(&glsl("out ivec4 c;", "c = ivec4(200, -7, 300, 1);")), [200, 0, 255, 255]);
    let two = "layout(location = 1) out vec4 normal; layout(location = 0) out vec4 c;";
    assert_eq!(first_colour(&glsl(two, "normal = vec4(1); c = vec4(0, 1, 0, 1);")), [0, 255, 0, 255]);
}

#[test]
fn a_discarded_lane_has_no_results_in_the_page() {
    let source = "#version 330\nin float x;\nout float o;\nvoid main() { if (x > 0.) discard; o = 2.; }";
    assert_eq!(at_pixel(source), ["none"]);
    let compilation = right(source, "", "");
    let at_end = Position { step: usize::MAX, ..Position::default() };
    let end = Debugger::new(&compilation, &at_end.inputs).unwrap().snapshot(&compilation, &at_end);
    assert!(end.is_discarded && end.results.is_empty());
}
