//! What whole TGSI dumps mean: their properties, vertices, memory and images, and dumps of many shaders.

use regscope_core::Verdict;
use regscope_core::pipeline::{Compilation, Request, compile_program};
use regscope_ir::settings::Settings;
use regscope_ir::text::{Printer, spell_bits};

use crate::common::compilation_of;

/// The lines are separated by ` / `, and the inputs are written as settings are.
fn compiled(lines: &str, inputs: &str) -> Compilation {
    let source = format!("{}\nEND", lines.replace(" / ", "\n"));
    let inputs: Vec<_> = Settings::parse(inputs).unwrap().0.into_iter().collect();
    let request = Request { inputs: &inputs, ..Request::default() };
    let compilation = compile_program(&source, &Settings::default(), &request).unwrap();
    assert_eq!(compilation.verdict(), Verdict::Ok, "{lines}");
    let again = Request { allocated: Some(&compilation.code.output), ..request };
    assert_eq!(
        compile_program(&source, &Settings::default(), &again).unwrap().verdict(),
        Verdict::Ok,
        "{lines}"
    );
    compilation
}

#[track_caller]
fn gives(lines: &str, inputs: &str, expected: &str) {
    let outputs = compiled(lines, inputs).outputs();
    let results: Vec<_> = outputs.into_iter().map(|(_, bits)| spell_bits(bits)).collect();
    assert_eq!(results.join(" "), expected, "{lines} with {inputs}");
}

#[track_caller]
fn has_line(lines: &str, expected: &str) {
    let compilation = compiled(lines, "");
    let (read, machine) = (compilation.source.read, compilation.machine);
    let code: Vec<_> = Printer::lines(&read, &machine.target).into_iter().map(|line| line.text).collect();
    assert!(code.iter().any(|line| line.trim() == expected), "{code:#?}");
}

#[test]
fn legacy_math_makes_every_product_with_zero_zero() {
    let body = "DCL IN[0] / DCL OUT[0] / DCL TEMP[0] / IMM[0] FLT32 {2.0, 0.0, 0.0, 0.0} / RSQ TEMP[0], IN[0].x / \
                MUL OUT[0].x, TEMP[0], IN[0].x / MAD OUT[0].y, -TEMP[0], IN[0].x, -IMM[0].x / \
                DP2 OUT[0].z, IN[0].x, TEMP[0] / LRP OUT[0].w, IN[0].x, TEMP[0], IMM[0].x";
    for property in ["LEGACY_MATH_RULES", "MUL_ZERO_WINS"] {
        gives(&format!("FRAG / PROPERTY {property} 1 / {body}"), "in0.x=0.0", "0 -2.0 0 2.0");
        gives(&format!("PROPERTY {property} 1 / {body}"), "in0.x=4.0", "2.0 -4.0 4.0 -4.0");
    }
    let plain = compiled(&format!("FRAG / PROPERTY LEGACY_MATH_RULES 0 / {body}"), "in0.x=0.0").outputs();
    assert!(plain.iter().all(|output| f32::from_bits(output.1).is_nan()));
}

#[test]
fn only_shared_memory_is_shared() {
    let load = |kind| {
        format!("COMP / DCL SV[0] / DCL MEMORY[0]{kind} / DCL TEMP[0] / LOAD TEMP[0].x, MEMORY[0], SV[0]")
    };
    has_line(&load(", SHARED"), "t0.x = shared[tmp1]");
    has_line(&load("").replace("DCL MEMORY[0] / ", ""), "t0.x = shared[tmp1]");
    has_line(&load(", GLOBAL"), "t0.x = mem[tmp1]");
    has_line(&load(""), "t0.x = mem[tmp1]");
    let body = "DCL OUT[0] / DCL BUFFER[0] / DCL MEMORY[0], GLOBAL / DCL MEMORY[1], PRIVATE / DCL MEMORY[2], GLOBAL / \
                IMM[0] INT32 {0, 101, 102, 103} / STORE MEMORY[0].x, IMM[0].x, IMM[0].y / \
                STORE MEMORY[1].x, IMM[0].x, IMM[0].z / STORE BUFFER[0].x, IMM[0].x, IMM[0].w / \
                LOAD OUT[0].x, MEMORY[2], IMM[0].x";
    gives(body, "", "101 0 0 0");
}

#[test]
fn only_textures_with_levels_are_asked_for_one() {
    let on = |instruction| format!("DCL IN[0] / DCL OUT[0].x / DCL SAMP[0] / {instruction}");
    has_line(&on("TXF OUT[0].x, IN[0], SAMP[0], BUFFER"), "out0.x = txf samp0, in0.x");
    has_line(&on("TXF OUT[0].x, IN[0], SAMP[0], RECT"), "out0.x = txf samp0, (in0.x, in0.y)");
    has_line(&on("TXF OUT[0].x, IN[0], SAMP[0], 1D"), "out0.x = txf samp0, in0.x, in0.w");
    has_line(&on("TXF OUT[0].x, IN[0], SAMP[0], 2D_MSAA"), "out0.x = txf samp0, (in0.x, in0.y), in0.w");
    has_line(&on("TXQ OUT[0].x, IN[0], SAMP[0], BUFFER"), "out0.x = txq samp0, 0");
    has_line(&on("TXQS OUT[0].x, SAMP[0], 2D_MSAA"), "(unused1, unused2, unused3, tmp1) = txq samp0, 0");
    has_line(&on("LODQ OUT[0].x, IN[0], SAMP[0], 2D_ARRAY"), "out0.x = lodq samp0, (in0.x, in0.y)");
}

#[test]
fn images_are_read_written_and_measured() {
    let on = |instruction: &str| {
        format!("DCL IN[0..1] / DCL OUT[0].x / DCL IMAGE[1], 2D, PIPE_FORMAT_R32_UINT, WR / {instruction}")
    };
    let store = "STORE IMAGE[1], IN[0], IN[1], 2D, PIPE_FORMAT_R32_UINT";
    gives(
        &on(&format!("{store} / LOAD OUT[0].x, IMAGE[1], IN[0], 2D, PIPE_FORMAT_R32_UINT")),
        "in1.x=77",
        "77",
    );
    let twice =
        "ATOMUADD OUT[0].x, IMAGE[1], IN[0], IN[1], 2D / ATOMUADD OUT[0].x, IMAGE[1], IN[0], IN[1], 2D";
    gives(&on(&format!("{store} / {twice}")), "in1.x=77", "154");
    has_line(&on("RESQ OUT[0].x, IMAGE[1]"), "out0.x = resinfo image1, 0");
}

#[test]
fn each_atomic_gives_the_old_word_and_leaves_the_new() {
    for (atomic, operands, left) in [
        ("UADD", "IMM[0].z", "9"),
        ("AND", "IMM[0].w", "4"),
        ("OR", "IMM[0].w", "14"),
        ("XOR", "IMM[0].w", "10"),
        ("IMIN", "IMM[0].z", "-3"),
        ("UMIN", "IMM[0].z", "12"),
        ("IMAX", "IMM[0].z", "12"),
        ("UMAX", "IMM[0].z", "-3"),
        ("XCHG", "IMM[0].w", "6"),
        ("CAS", "IMM[0].y, IMM[0].w", "6"),
        ("CAS", "IMM[0].w, IMM[0].z", "12"),
    ] {
        let body = format!(
            "DCL IN[0] / DCL OUT[0].xy / DCL BUFFER[0..2] / DCL ADDR[0] / IMM[0] INT32 {{0, 12, -3, 6}} / \
             UARL ADDR[0].x, IN[0] / STORE BUFFER[2].x, IMM[0].x, IMM[0].y / \
             ATOM{atomic} OUT[0].y, BUFFER[ADDR[0].x+1], IMM[0].x, {operands} / LOAD OUT[0].x, BUFFER[2], IMM[0].x"
        );
        gives(&body, "in0.x=1", &format!("{left} 12"));
    }
}

#[test]
fn a_load_from_a_constant_buffer_finds_the_constants() {
    let head =
        "DCL IN[0] / DCL OUT[0] / DCL CONST[1][0..3] / DCL CONST[2][0..3] / DCL ADDR[0] / IMM[0] INT32 {20}";
    let words =
        (4..12).map(|word| format!("buffer1.const{}.{}={word} ", word / 4, ["x", "y", "z", "w"][word % 4]));
    let words: String = words.collect();
    gives(&format!("{head} / LOAD OUT[0], CONSTBUF[1], IMM[0].x"), &words, "5 6 7 8");
    for first in 4..=8 {
        let (inputs, expected) =
            (format!("{words} in0.x={}", 4 * first), [0, 1, 2, 3].map(|step| (first + step).to_string()));
        gives(
            &format!("{head} / MOV OUT[0].x, IN[0] / LOAD OUT[0], CONSTBUF[1], OUT[0].x"),
            &inputs,
            &expected.join(" "),
        );
    }
    let computed = format!("{head} / UARL ADDR[0].x, IN[0] / MOV OUT[0].x, CONST[ADDR[0].x+1][3].y");
    for (index, expected) in [(0, "100 0 0 0"), (1, "200 0 0 0")] {
        gives(&computed, &format!("in0.x={index} buffer1.const3.y=100 buffer2.const3.y=200"), expected);
    }
}

#[test]
fn a_tessellation_shader_reads_and_writes_the_vertex_of_its_invocation() {
    let head = "TESS_CTRL / PROPERTY TCS_VERTICES_OUT 3 / DCL IN[][0].x, POSITION / DCL SV[0], INVOCATIONID / \
                DCL OUT[][0].x, POSITION / DCL OUT[1].x, TESSOUTER / DCL ADDR[0] / UARL ADDR[0].x, SV[0].x";
    let copy = format!("{head} / MOV OUT[ADDR[0].x][0].x, IN[ADDR[0].x][0] / MOV OUT[1].x, OUT[1][0]");
    gives(&copy, "sv0.x=1 vertex1.in0.x=7", "0 7 0 7");
    let compilation = compiled(&copy, "");
    assert_eq!(
        compilation.source.read.result_names,
        ["vertex0.out0.x", "vertex1.out0.x", "vertex2.out0.x", "out1.x"]
    );
    assert_eq!(compilation.source.read.entry().params().len(), 4);
    // More vertices may come in than go out.
    gives(&format!("{head} / MOV OUT[2][0].x, IN[ADDR[0].x+20][0]"), "sv0.x=1 vertex21.in0.x=7", "0 0 7 0");
}

#[test]
fn a_geometry_shader_computes_vertices_and_indices() {
    let head = "GEOM / PROPERTY GS_INPUT_PRIMITIVE TRIANGLES / DCL IN[][1..2].x, ARRAY(1), GENERIC[0] / DCL SV[0] / \
                DCL OUT[0].x / DCL ADDR[0] / UARL ADDR[0].xy, SV[0]";
    for source in ["IN[ADDR[0].x][2]", "IN[2][ADDR[0].y+1](1)", "IN[ADDR[0].x][ADDR[0].y+1](1)"] {
        gives(&format!("{head} / MOV OUT[0].x, {source}"), "sv0.x=2 sv0.y=1 vertex2.in2.x=7", "7");
    }
}

#[test]
fn the_shaders_of_a_dump_are_its_entry_points() {
    let shader = |stage, value| {
        format!("{stage}\nDCL OUT[0].x\nIMM[0] INT32 {{{value}}}\nMOV OUT[0].x, IMM[0]\nEND\n")
    };
    let dump = [
        shader("FRAG", 1),
        "FRAG\nDADD\nEND\n".into(),
        shader("VERT", 3),
        "a log\n".into(),
        shader("FRAG", 4),
    ]
    .concat();
    let read = |settings| compilation_of(&dump, &Settings::parse(settings).unwrap());
    assert_eq!(read("").unwrap().source.read.entry_points, ["frag1", "frag2", "vert3", "frag4"]);
    for (settings, expected) in [("", 4), ("entry=frag1", 1), ("stage=vertex", 3)] {
        assert_eq!(read(settings).unwrap().outputs()[0].1, expected, "{settings}");
    }
    assert_eq!(read("entry=frag2").unwrap_err().line(&dump), Some(7));
    assert!(read("entry=vert1").unwrap_err().message.starts_with("the dump has no shader `vert1`; did you"));
}
