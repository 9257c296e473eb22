//! Each reader finds a compute shader's workgroup: its lanes, and the shared memory that it uses.

use regscope_core::pipeline::Request;
use regscope_ir::Workgroup;
use regscope_ir::settings::Settings;

fn workgroup(source: &str) -> Option<(u32, u32)> {
    let compiled =
        regscope_core::pipeline::compile_program(source, &Settings::default(), &Request::default());
    compiled.unwrap().source.input.workgroup.map(|Workgroup { lanes, shared_bytes }| (lanes, shared_bytes))
}

#[test]
fn wgsl_counts_only_the_shared_memory_that_the_entry_point_uses() {
    let shader = |size: &str| {
        format!(
            "override wide = 32u; override open: u32;
            var<workgroup> tile: array<vec2f, 100>; var<workgroup> unused: array<f32, 50>;
            @compute @workgroup_size({size}) fn main(@builtin(local_invocation_index) i: u32) {{
                tile[i] = vec2f(1.0);
            }}"
        )
    };
    assert_eq!(workgroup(&shader("8, 4, 2")), Some((64, 800)));
    assert_eq!(workgroup(&shader("wide, 3")), Some((96, 800)));
    assert_eq!(workgroup(&shader("open")), None);
    assert_eq!(workgroup("@fragment fn main() -> @location(0) f32 { return 1.0; }"), None);
}

#[test]
fn glsl_and_tgsi_give_the_size_by_axes() {
    let glsl = "#version 450\nlayout(local_size_x = 16, local_size_y = 8) in;\nshared vec4 tile[1024];
        void main() { tile[gl_LocalInvocationIndex] = vec4(1.0); }";
    assert_eq!(workgroup(glsl), Some((128, 16384)));
    let tgsi = "COMP\nPROPERTY CS_FIXED_BLOCK_WIDTH 16\nPROPERTY CS_FIXED_BLOCK_HEIGHT 8
        PROPERTY CS_FIXED_BLOCK_DEPTH 2\nEND";
    assert_eq!(workgroup(tgsi), Some((256, 0)));
}

#[test]
fn spirv_gives_it_by_literals_by_ids_or_by_a_built_in() {
    let module = |size: &str| {
        format!(
            "OpCapability Shader
            OpMemoryModel Logical GLSL450
            OpEntryPoint GLCompute %main \"main\"
            {size}
            %void = OpTypeVoid
            %signature = OpTypeFunction %void
            %uint = OpTypeInt 32 0
            %uvec3 = OpTypeVector %uint 3
            %pointer = OpTypePointer Workgroup %uint
            %word = OpVariable %pointer Workgroup
            %two = OpConstant %uint 2
            %five = OpSpecConstant %uint 5
            %size = OpSpecConstantComposite %uvec3 %five %five %two
            %main = OpFunction %void None %signature
            %start = OpLabel
            OpStore %word %two
            OpReturn
            OpFunctionEnd"
        )
    };
    let literals = "OpExecutionMode %main LocalSize 8 4 1";
    assert_eq!(workgroup(&module(literals)), Some((32, 4)));
    assert_eq!(workgroup(&module("OpExecutionModeId %main LocalSizeId %five %two %two")), Some((20, 4)));
    assert_eq!(
        workgroup(&module(&format!("{literals}\nOpDecorate %size BuiltIn WorkgroupSize"))),
        Some((50, 4))
    );
}
