//! What TGSI means, and the scalar code that it becomes.

use regscope_core::Verdict;
use regscope_core::pipeline::{Compilation, Request, compile_program};
use regscope_ir::settings::Settings;
use regscope_ir::text::{Printer, spell_bits};

const HEAD: &str = "FRAG
DCL IN[0..1]
DCL OUT[0], COLOR
DCL TEMP[0..3]
DCL TEMP[4..6], ARRAY(1)
DCL CONST[0][0..3]
DCL CONST[1][0]
DCL SAMP[0]
DCL BUFFER[0..1]
DCL ADDR[0]
IMM[0] INT32 {0, 1, 2, 3}
IMM[1] FLT32 {0.5000, -2.5000, 4.0000, 0x3f800000}
";

/// A body's instructions are separated by ` / `, and its inputs are written as settings are.
fn compile(body: &str, inputs: &str) -> Compilation {
    let end = if body.contains("END /") { "" } else { "\nEND" };
    let source = format!("{HEAD}{}{end}", body.replace(" / ", "\n"));
    let inputs: Vec<_> = Settings::parse(inputs).unwrap().0.into_iter().collect();
    let request = Request { inputs: &inputs, ..Request::default() };
    let compilation = compile_program(&source, &Settings::default(), &request).unwrap();
    assert_eq!(compilation.verdict(), Verdict::Ok, "{body}");
    compilation
}

#[track_caller]
fn gives(body: &str, inputs: &str, expected: &str) {
    let results: Vec<_> =
        compile(body, inputs).outputs().into_iter().map(|(_, bits)| spell_bits(bits)).collect();
    assert_eq!(results.join(" "), expected, "{body} with {inputs}");
}

/// Compares all but the inputs, the zeroes of unwritten temporaries, and the `ret`.
#[track_caller]
fn becomes(body: &str, expected: &str) {
    let compilation = compile(body, "");
    let (read, machine) = (compilation.source.read, compilation.machine);
    let is_own = |inst: &&regscope_ir::Inst| inst.origin.reason == Default::default();
    let text = |inst| Printer::instruction_text(&read, &machine.target, read.entry(), inst);
    let lines: Vec<_> = read.entry().body.iter().skip(1).filter(is_own).map(text).collect();
    assert_eq!(lines[..lines.len() - 1].join("; "), expected);
}

#[test]
fn float_opcodes() {
    let on =
        |opcode: &str, sources: &str, expected| gives(&format!("{opcode} OUT[0], {sources}"), "", expected);
    let (one, two, three) = ("IMM[1]", "IMM[1], IMM[1].wwww", "IMM[1], IMM[1].zzzz, IMM[1].wwww");
    on("FLR", one, "0 -3.0 4.0 1.0");
    on("CEIL", one, "1.0 -2.0 4.0 1.0");
    on("TRUNC", one, "0 -2.0 4.0 1.0");
    on("ROUND", one, "0 -2.0 4.0 1.0");
    on("FRC", one, "0.5 0.5 0 0");
    on("SSG", one, "1.0 -1.0 1.0 1.0");
    on("F2I", one, "0 -2 4 1");
    on("ARL", one, "0 -3 4 1");
    on("RCP", one, "2.0 2.0 2.0 2.0");
    on("RSQ", "IMM[1].zxxx", "0.5 0.5 0.5 0.5");
    on("POW", "IMM[1].zyyy, IMM[1]", "2.0 2.0 2.0 2.0");
    on("MOV_SAT", one, "0.5 0 1.0 1.0");
    on("MOV", "-|IMM[1]|", "-0.5 -2.5 -4.0 -1.0");
    on("ADD_SAT_PRECISE", two, "1.0 0 1.0 1.0");
    on("DP2", two, "-2.0 -2.0 -2.0 -2.0");
    on("DP4", two, "3.0 3.0 3.0 3.0");
    on("SLT", two, "1.0 1.0 0 0");
    on("SLE", two, "1.0 1.0 0 1.0");
    on("SGT", two, "0 0 1.0 0");
    on("SGE", two, "0 0 1.0 1.0");
    on("SEQ", two, "0 0 0 1.0");
    on("SNE", two, "1.0 1.0 1.0 0");
    on("FSEQ", two, "0 0 0 -1");
    on("FSNE", two, "-1 -1 -1 0");
    on("FMA", three, "3.0 -9.0 17.0 5.0");
    on("LRP", three, "2.5 -6.5 13.0 4.0");
    on("CMP", three, "1.0 4.0 1.0 1.0");
}

#[test]
fn integer_opcodes() {
    let on = |opcode: &str, expected| {
        gives(&format!("{opcode} OUT[0], IN[0], IMM[0]"), "in0.x=7 in0.y=-1 in0.z=2 in0.w=-7", expected);
    };
    on("IDIV", "0 -1 1 -2");
    on("MOD", "-1 0 0 -1");
    on("UDIV", "-1 -1 1 1431655763");
    on("UMOD", "-1 0 0 0");
    on("ISLT", "0 -1 0 -1");
    on("USLT", "0 0 0 0");
    on("USNE", "-1 -1 0 -1");
    on("IMAX", "7 1 2 3");
    on("UMIN", "0 1 2 3");
    on("ISHR", "7 -1 0 -1");
    on("IMUL_HI", "0 -1 0 -1");
    on("UMUL_HI", "0 0 0 2");
    gives("UMAD OUT[0], IMM[0], -IMM[0], |IN[0].xxxx|", "in0.x=-5", "5 4 1 -4");
}

#[test]
fn every_pattern_of_signs_keeps_its_meaning() {
    let values = [3.0f32, 5.0, 0.25];
    for (signs, file) in (0..8).flat_map(|signs| [(signs, "IN[0]"), (signs, "IMM[2]")]) {
        let minus = |at: usize| signs >> at & 1 == 1;
        let [a, b, c] = [0, 1, 2].map(|at| if minus(at) { -values[at] } else { values[at] });
        let [sa, sb, sc] = [0, 1, 2].map(|at| if minus(at) { "-" } else { "" });
        let (two, third) = (format!("{sa}IN[0].x, {sb}{file}.y"), format!("{sc}IN[0].z"));
        let body = format!(
            "IMM[2] FLT32 {{3, 5}} / ADD OUT[0].x, {two} / MUL OUT[0].y, {two} / \
             MAD OUT[0].z, {two}, {third} / LRP OUT[0].w, {two}, {third}"
        );
        let expected = format!("{:?} {:?} {:?} {:?}", a + b, a * b, a * b + c, a * (b - c) + c);
        gives(&body, "in0.x=3.0 in0.y=5.0 in0.z=0.25", &expected);
    }
}

#[test]
fn sources_are_read_before_any_channel_is_written() {
    for swizzle in 0..256 {
        let picks = [0, 2, 4, 6].map(|shift| swizzle >> shift & 3);
        let letters: String = picks.iter().map(|&pick| ['x', 'y', 'z', 'w'][pick]).collect();
        for (to, from) in [("TEMP[0]", "TEMP[0]"), ("TEMP[4]", "TEMP[ADDR[0].x+4](1)")] {
            let body = format!("MOV {to}, IMM[0] / MOV {to}, {from}.{letters} / MOV OUT[0], {to}");
            gives(&body, "", &picks.map(|pick| pick.to_string()).join(" "));
        }
    }
    gives(
        "MOV TEMP[0], IMM[1] / DP2 TEMP[0].xyz, TEMP[0], TEMP[0] / MOV OUT[0], TEMP[0]",
        "",
        "6.5 6.5 6.5 1.0",
    );
    gives("UARL ADDR[0].xy, CONST[ADDR[0].x] / MOV OUT[0], ADDR[0]", "const0.x=1 const0.y=2", "1 2 0 0");
}

#[test]
fn the_scalar_code_has_nothing_needless() {
    becomes("MOV TEMP[0].xz, TEMP[0]", "");
    becomes("MOV TEMP[0].yz, TEMP[0].xxyx", "t0.z = t0.y; t0.y = t0.x");
    becomes("MOV TEMP[0].xy, TEMP[0].yxxx", "tmp1 = t0.y; t0.y = t0.x; t0.x = tmp1");
    becomes("MOV TEMP[0].x, -IN[0]", "t0.x = fneg in0.x");
    becomes("MOV TEMP[0].x, CONST[1][0].wwww", "t0.x = fldc buffer1.const0.w");
    becomes("MAD TEMP[0].x, -IN[0], IN[1], TEMP[0]", "t0.x = fnmad in0.x, in1.x, t0.x");
    becomes("MAX TEMP[0].x, IN[0], -IMM[1]", "t0.x = fmax in0.x, -0.5");
    becomes("RCP TEMP[0].xy, IN[0]", "t0.x = rcp in0.x; t0.y = t0.x");
    becomes("DP2 TEMP[0].x, IN[0], IN[1]", "tmp1 = fmul in0.x, in1.x; t0.x = fmad in0.y, in1.y, tmp1");
    becomes(
        "UADD TEMP[0].xy, IN[0], CONST[0][2].xxxx",
        "const2.x_1 = ldc const2.x; t0.x = in0.x + const2.x_1; t0.y = in0.y + const2.x_1",
    );
    becomes("KILL_IF -IN[0].xxxx", "tmp1 = fgt in0.x, 0.0; discard tmp1");
    becomes("MOV TEMP[4].x, IN[0]", "t4.x = in0.x");
}

#[test]
fn textures_take_and_give_only_the_channels_that_they_need() {
    becomes("TEX TEMP[0].y, IN[0], SAMP[0], 2D", "(unused1, t0.y) = tex samp0, (in0.x, in0.y)");
    becomes("TXL TEMP[0].x, IN[0], SAMP[0], CUBE", "t0.x = txl samp0, (in0.x, in0.y, in0.z), in0.w");
    becomes(
        "TXP TEMP[0].x, IN[0], SAMP[0], 1D",
        "tmp1 = rcp in0.w; tmp2 = fmul in0.x, tmp1; t0.x = tex samp0, tmp2",
    );
    becomes(
        "TXD TEMP[0].x, IN[0], IN[1], IN[1].zwww, SAMP[0], 2D",
        "t0.x = txd samp0, (in0.x, in0.y), (in1.x, in1.y), (in1.z, in1.w)",
    );
    becomes(
        "TXF TEMP[0].x, IN[0].xxxx, SAMP[0], 2D, IMM[0].yzx",
        "t0.x = txf samp0, (in0.x, in0.x), in0.x, 1, 2",
    );
    becomes("TXQ TEMP[0].xy, IMM[0], SAMP[0], 2D", "(t0.x, t0.y) = txq samp0, 0");
    becomes("TEX_SAT TEMP[0].x, IMM[1], SAMP[0], 2D", "tmp1 = tex samp0, (0.5, -2.5); t0.x = sat tmp1");
}

#[test]
fn indirect_operands() {
    let index = "UARL ADDR[0].x, IN[0].x";
    let stored =
        format!("{index} / MOV TEMP[5], IMM[1] / MOV TEMP[ADDR[0].x+3](1).yw, IMM[0] / MOV OUT[0], TEMP[5]");
    gives(&stored, "in0.x=2", "0.5 1 4.0 3");
    gives(&stored, "in0.x=1", "0.5 -2.5 4.0 1.0");
    gives(&format!("{index} / MOV TEMP[1], IMM[0] / MOV OUT[0], TEMP[ADDR[0].x]"), "in0.x=1", "0 1 2 3");
    gives(&format!("{index} / MOV OUT[0].x, CONST[ADDR[0].x+1].y"), "in0.x=2 const3.y=9", "9 0 0 0");
    gives(&format!("{index} / MOV OUT[0].x, CONST[ADDR[0].x-1].y"), "in0.x=2 const1.y=8", "8 0 0 0");
    gives(&format!("{index} / MOV OUT[0], IMM[ADDR[0].x]"), "in0.x=1", "0.5 -2.5 4.0 1.0");
    gives(&format!("{index} / MOV OUT[ADDR[0].x-1].z, IN[ADDR[0].x].w"), "in0.x=1 in1.w=6", "0 0 6 0");
}

#[test]
fn bit_fields_and_searches() {
    let word = "in0.x=0xabcd1234 in1.x=12 in1.y=8";
    gives(
        "UBFE OUT[0].x, IN[0], IN[1].x, IN[1].y / IBFE OUT[0].y, IN[0].x, IN[1].x, IN[1].y",
        word,
        "209 -47 0 0",
    );
    gives("BFI OUT[0].x, IN[0], IN[1].x, IMM[0].y, IMM[0].w", "in0.x=255 in1.x=10", "245 0 0 0");
    gives("BFI OUT[0].x, IN[0], IN[1].x, IMM[0].x, IN[1].y", "in0.x=255 in1.x=10 in1.y=32", "10 0 0 0");
    let words = "in0.x=0 in0.y=-1 in0.z=40 in0.w=-40";
    gives("LSB OUT[0], IN[0]", words, "-1 0 3 3");
    gives("UMSB OUT[0], IN[0]", words, "-1 31 5 31");
    gives("IMSB OUT[0], IN[0]", words, "-1 -1 5 5");
}

#[test]
fn halves_and_powers_of_two() {
    assert_eq!(compile("PK2H OUT[0].zw, IMM[1]", "").outputs()[3].1, 0xc100_3800);
    gives("PK2H OUT[0].x, IMM[1] / UP2H OUT[0], OUT[0]", "", "0.5 -2.5 0.5 -2.5");
    gives("LDEXP OUT[0], IMM[1], IMM[0]", "", "0.5 -5.0 16.0 8.0");
}

#[test]
fn the_arb_opcodes_give_each_channel_its_own_meaning_even_in_place() {
    let on = |instruction, inputs, expected| {
        gives(&format!("MOV OUT[0], IN[0] / {instruction}"), inputs, expected)
    };
    on("LIT OUT[0], OUT[0]", "in0.x=0.5 in0.y=3.0 in0.w=2.0", "1.0 0.5 9.0 1.0");
    on("LIT OUT[0], OUT[0]", "in0.x=-0.5 in0.y=3.0 in0.w=2.0", "1.0 0 0 1.0");
    on("LIT OUT[0], OUT[0]", "in0.x=0.5 in0.y=-3.0 in0.w=0.0", "1.0 0.5 1.0 1.0");
    on("DST OUT[0], OUT[0].x, IMM[1]", "in0.x=2.0", "1.0 -5.0 2.0 1.0");
    on("EXP OUT[0], OUT[0]", "in0.x=2.5", "4.0 0.5 5.656854 1.0");
    on("LOG OUT[0], OUT[0]", "in0.x=-12.0", "3.0 1.5 3.5849624 1.0");
}

#[test]
fn buffers_are_addressed_by_byte() {
    let body = "STORE BUFFER[1], IN[0].x, IMM[0] / STORE BUFFER[0], IN[0].x, IMM[1] / \
                ATOMUADD OUT[0].x, BUFFER[1], IN[0].y, IMM[0].w / LOAD OUT[0].yzw, BUFFER[1], IN[0].x, RESTRICT";
    gives(body, "in0.x=16 in0.y=24", "2 1 5 3");
}

#[test]
fn if_tests_a_float_and_uif_tests_bits() {
    let body = "IF IN[0].x / MOV OUT[0].x, IMM[0].y / ENDIF / UIF IN[0].x / MOV OUT[0].y, IMM[0].y / ENDIF";
    gives(body, "in0.x=-0.0", "0 1 0 0");
}

#[test]
fn a_switch_falls_through_and_has_its_default_anywhere() {
    let mark = |channel| format!("MOV OUT[0].{channel}, IMM[0].y");
    let [x, y, z, w] = ['x', 'y', 'z', 'w'].map(mark);
    let body = format!(
        "SWITCH IN[0].x / CASE IMM[0].x / {x} / DEFAULT / {y} / BRK / \
         CASE IMM[0].y / CASE IMM[0].z / {z} / CASE IMM[0].w / {w} / ENDSWITCH"
    );
    for (selector, expected) in ["1 1 0 0", "0 0 1 1", "0 0 1 1", "0 0 0 1", "0 1 0 0"].iter().enumerate() {
        gives(&body, &format!("in0.x={selector}"), expected);
    }
}

#[test]
fn cont_passes_through_a_switch_and_brk_does_not() {
    let body = "BGNLOOP / UADD TEMP[0].x, TEMP[0], IMM[0].y / \
                SWITCH TEMP[0].x / CASE IMM[0].y / CONT / CASE IMM[0].z / BRK / \
                DEFAULT / MOV OUT[0].x, TEMP[0] / RET / ENDSWITCH / \
                UADD OUT[0].y, OUT[0], TEMP[0].x / ENDLOOP";
    gives(body, "", "3 2 0 0");
}

#[test]
fn subroutines_share_registers_and_return_from_loops() {
    let body = "CAL :3 / CAL :3 / END / \
                BGNSUB / BGNLOOP / CAL :12 / UIF IN[0].x / RET / ENDIF / BRK / ENDLOOP / ENDSUB";
    let increment = "BGNSUB / UADD OUT[0].x, OUT[0], IMM[0].y / RET / ENDSUB";
    gives(&format!("{body} / {increment}"), "in0.x=0", "2 0 0 0");
    let counted = body.replace("ENDLOOP", "ENDLOOP / CAL :13").replace(":12", ":13");
    gives(&format!("{counted} / {increment}"), "in0.x=0", "4 0 0 0");
    gives(&format!("{counted} / {increment}"), "in0.x=1", "2 0 0 0");
}

#[test]
fn a_dump_reads_the_same_however_it_is_pasted() {
    let dump = include_str!("../../../../examples/mesa/texloop.tgsi");
    let output = |source: &str| regscope_core::compile(source, &Settings::default()).map(|done| done.output);
    let each_line = |change: fn(&str) -> String| dump.lines().map(change).collect::<Vec<_>>().join("\n");
    for pasted in [
        format!("\u{feff}{}", dump.replace('\n', "\r\n")),
        dump.replace(' ', "\u{a0}"),
        dump.to_lowercase(),
        dump.replace("FRAG\n", "").replace("CONST[0][", "CONST["),
        format!("$ glxgears\nFragment shader 3:\n```\n{dump}```\n300 frames in 5.0 seconds\n"),
        each_line(|line| format!("> {line}  // why?")),
        each_line(|line| line.split(" :").next().unwrap().rsplit(": ").next().unwrap().to_owned()),
    ] {
        assert_eq!(output(&pasted), Ok(output(dump).unwrap()), "{pasted}");
    }
}
