//! The addresses of a buffer's members, in GLSL and in SPIR-V.

use regscope_ir::{Op, Space};

use crate::common::{floats, refusal, right};

/// The byte address of each word that the shader stores, in order, counted from the start of its buffer.
fn stored(source: &str) -> Vec<u32> {
    let read = right(source, "", "").source.read;
    let stores = read.instructions().filter(|inst| inst.op == Op::Store(Space::Global));
    let words = stores.flat_map(|inst| {
        let first: u32 = inst.args[..2].iter().map(|part| part.literal().unwrap()).sum();
        (first..).take(inst.args.len() - 2)
    });
    words.map(|word| word % (1 << 24) * 4).collect()
}

fn glsl(declarations: &str, body: &str) -> String {
    format!("#version 450\nout float q; flat in int i, j;\n{declarations}\nvoid main() {{ {body} }}")
}

#[test]
fn each_packing_has_its_offsets_and_strides() {
    let block = "buffer B { float a; float b[2]; vec3 c; float d; mat2 m; S s; float e; vec2 rest[]; };";
    let body = "b[1] = 1.; c.x = 1.; d = 1.; m[1][1] = 1.; s.x = 1.; e = 1.; rest[2].y = 1.;";
    let (std140, std430) = ([32, 48, 60, 84, 96, 112, 164], [8, 16, 28, 44, 48, 52, 76]);
    for (layout, expected) in [
        ("", std430),
        ("layout(std430)", std430),
        ("layout(std140)", std140),
        ("layout(shared)", std140),
        ("layout(STD140) buffer;", std140),
        ("layout(std140) buffer; layout(std430)", std430),
        ("layout(std140) uniform;", std430),
        ("layout(scalar)", [8, 12, 24, 40, 44, 48, 72]),
    ] {
        let source = glsl(&format!("struct S {{ float x; }}; {layout} {block}"), body);
        assert_eq!(stored(&source), expected, "{layout}");
    }
}

#[test]
fn offsets_and_alignments_move_members() {
    let body = "a = 1.; b = 1.; c = 1.;";
    for (block, expected) in [
        ("buffer B { float a; layout(offset = 2 * 20) float b; float c; };", [0, 40, 44]),
        ("buffer B { layout(offset = 32) float a; layout(offset = 8) float b; float c; };", [32, 8, 12]),
        ("buffer B { float a; layout(offset = 20, align = 16) float b; float c; };", [0, 32, 36]),
        ("layout(align = 64) buffer B { float a, b; layout(align = 8) float c; };", [0, 64, 72]),
    ] {
        assert_eq!(stored(&glsl(block, body)), expected, "{block}");
    }
}

#[test]
fn row_major_matrices_lie_by_rows() {
    let body = "m = mat3x2(1.); after = 1.;";
    let (by_rows, by_columns) = ([0, 16, 4, 20, 8, 24, 32], [0, 4, 8, 12, 16, 20, 24]);
    for (block, expected) in [
        ("layout(row_major) buffer B { mat3x2 m; float after; };", by_rows),
        ("buffer B { layout(row_major) mat3x2 m; float after; };", by_rows),
        ("layout(row_major) buffer; buffer B { mat3x2 m; float after; };", by_rows),
        ("layout(row_major) buffer B { layout(column_major) mat3x2 m; float after; };", by_columns),
    ] {
        assert_eq!(stored(&glsl(block, body)), expected, "{block}");
    }
}

#[test]
fn one_structure_lies_differently_in_each_buffer_and_copies_between_them() {
    let blocks = "struct S { mat2 m[2]; }; layout(row_major) buffer A { S a; }; buffer B { S b; };
        layout(std140, row_major) buffer C { S c; };";
    let body = "a.m[1][0].y = 1.; b.m[1][0].y = 1.; c.m[1][0].y = 1.;";
    assert_eq!(stored(&glsl(blocks, body)), [24, 20, 48]);
    let body = "a.m[i][j][i] = 7.; b = a; S s = b; c = s; q = c.m[1][0].y;";
    assert_eq!(floats(&glsl(blocks, body), "i=1 j=0"), [7.0]);
}

#[test]
fn the_blocks_of_an_array_do_not_overlap() {
    let body = "b[0].items[1] = 2.; b[i].items[0] = 3.; q = b[0].items[1];";
    assert_eq!(floats(&glsl("buffer B { float items[]; } b[2];", body), "i=1"), [2.0]);
}

#[test]
fn impossible_layouts_are_refused_with_their_line() {
    for (declaration, cause) in [
        ("buffer B { layout(offset = 4) vec4 v; };", "`vec4` must be a multiple of 16"),
        ("buffer B { vec4 v; layout(offset = 8) float f; };", "`f` lies at offset 8, inside `v`"),
        ("buffer B { layout(offset = 64) float f; layout(offset = 0) float v[]; };", "inside `v`"),
        ("buffer B { layout(offset = -4) float f; };", "negative"),
        ("buffer B { layout(offset = 0xfffffffcu) float f; };", "256 MiB"),
        ("buffer B { layout(align = 12) float f; };", "power of two"),
        ("layout(std140) buffer float items[4];", "must be a block"),
    ] {
        let (line, message) = refusal(&glsl(declaration, ""), "");
        assert!(line == Some(3) && message.contains(cause), "{declaration}: {line:?} {message}");
    }
}

/// Two buffers whose structs have no names and the same members: two `mat4x3`, then a float.
/// It stores the second column of the second matrix, and the float, in each.
fn spirv(first: &str, second: &str) -> String {
    let decorate = |block: &str, matrix: &str| {
        let lines = matrix.split(", ").map(|line| format!("OpMemberDecorate {block} 0 {line}\n"));
        format!("OpDecorate {block} Block\nOpMemberDecorate {block} 1 Offset 4\n") + &String::from_iter(lines)
    };
    let declare = |n: u32| {
        format!(
            "%block{n} = OpTypeStruct %pair %float\n%to_block{n} = OpTypePointer StorageBuffer %block{n}
            %buffer{n} = OpVariable %to_block{n} StorageBuffer\n"
        )
    };
    let store = |n: u32| {
        format!(
            "%column{n} = OpAccessChain %to_vec3 %buffer{n} %zero %one %one\nOpStore %column{n} %ones
            %last{n} = OpAccessChain %to_float %buffer{n} %one\nOpStore %last{n} %unit\n"
        )
    };
    [
        "OpCapability Shader\nOpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %main \"main\"\n",
        &decorate("%block1", first),
        &decorate("%block2", second),
        "OpDecorate %pair ArrayStride 128
        %void = OpTypeVoid\n%signature = OpTypeFunction %void\n%float = OpTypeFloat 32\n%int = OpTypeInt 32 1
        %zero = OpConstant %int 0\n%one = OpConstant %int 1\n%two = OpConstant %int 2
        %vec3 = OpTypeVector %float 3\n%matrix = OpTypeMatrix %vec3 4\n%pair = OpTypeArray %matrix %two
        %unit = OpConstant %float 1\n%ones = OpConstantComposite %vec3 %unit %unit %unit
        %to_vec3 = OpTypePointer StorageBuffer %vec3\n%to_float = OpTypePointer StorageBuffer %float\n",
        &declare(1),
        &declare(2),
        "%main = OpFunction %void None %signature\n%start = OpLabel\n",
        &store(1),
        &store(2),
        "OpReturn\nOpFunctionEnd\n",
    ]
    .concat()
}

#[test]
fn spirv_matrices_follow_their_decorations() {
    let source = spirv("Offset 16, RowMajor, MatrixStride 16", "Offset 16, ColMajor, MatrixStride 32");
    assert_eq!(stored(&source), [148, 164, 180, 4, 176, 180, 184, 4]);
    let source = spirv("Offset 16, ColMajor, MatrixStride 12", "Offset 32, RowMajor, MatrixStride 32");
    assert_eq!(stored(&source), [156, 160, 164, 4, 164, 196, 228, 4]);
}

#[test]
fn spirv_arrays_of_buffers_are_memory_in_either_storage_class() {
    let source = "OpCapability Shader\nOpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %main \"main\"
        OpDecorate %block Block\nOpMemberDecorate %block 0 Offset 0\nOpDecorate %items ArrayStride 16
        %void = OpTypeVoid\n%signature = OpTypeFunction %void\n%int = OpTypeInt 32 1
        %zero = OpConstant %int 0\n%one = OpConstant %int 1\n%two = OpConstant %int 2
        %items = OpTypeArray %int %two\n%block = OpTypeStruct %items\n%blocks = OpTypeArray %block %two
        %to_blocks = OpTypePointer StorageBuffer %blocks\n%to_int = OpTypePointer StorageBuffer %int
        %buffers = OpVariable %to_blocks StorageBuffer\n%main = OpFunction %void None %signature\n%start = OpLabel
        %item = OpAccessChain %to_int %buffers %one %zero %one\nOpStore %item %one\nOpReturn\nOpFunctionEnd";
    for source in [source, &source.replace(" Block", " BufferBlock").replace("StorageBuffer", "Uniform")] {
        assert_eq!(stored(source), [(4 << 20) + 16]);
    }
    assert_eq!(stored(&source.replace("OpTypeArray %int %two", "OpTypeRuntimeArray %int")), [(4 << 20) + 16]);
}

#[test]
fn an_array_of_buffers_that_would_run_into_the_next_buffer_is_refused() {
    let source = |count: u32| {
        glsl(
            &format!("buffer A {{ float x; }} a[{count}]; buffer B {{ float y; }};"),
            "a[i].x = 1.0; y = 2.0;",
        )
    };
    right(&source(16), "", "");
    assert!(refusal(&source(17), "").1.contains("an array of more than 16"));
}
