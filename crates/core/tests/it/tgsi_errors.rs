//! What the TGSI reader refuses, and on which line.

use regscope_ir::limits::{NESTING, TGSI_REGISTERS};
use regscope_readers::tgsi;

/// Six lines, so that a body starts on line 7.
const HEAD: &str = "FRAG
DCL IN[0]
DCL OUT[0], COLOR
DCL TEMP[0..1]
DCL SAMP[0]
DCL ADDR[0]
";

fn refusal(source: &str) -> String {
    let error = tgsi::read(source).expect_err(source);
    format!("{}: {error}", error.line(source).expect("a line"))
}

#[track_caller]
fn check(body: &str, expected: &str) {
    let refusal = refusal(&format!("{HEAD}{body}\nEND\n"));
    assert!(refusal.starts_with(expected), "{refusal}");
}

#[test]
fn operands() {
    check("MOV TEMP[2], IN[0]", "7: TEMP[2] is not declared");
    check("MOV TEMP[0], IMM[0]", "7: IMM[0] is not declared");
    check("MOV TEMP[0], CONST[ADDR[0].x]", "7: no CONST is declared");
    check("MOV TEMP[ADDR[0].x](2), IN[0]", "7: no TEMP is declared as ARRAY(2)");
    check("MOV TEMP[SAMP[0].x], IN[0]", "7: SAMP[0] cannot be an index");
    check("MOV TMEP[0], IN[0]", "7: there is no register file `TMEP`; did you mean `TEMP`?");
    check("MOV IN[0], TEMP[0]", "7: IN registers cannot be written");
    check("MOV -TEMP[0], IN[0]", "7: a destination takes no `-`");
    check("MOV TEMP[0].yx, IN[0]", "7: a write mask names each channel once");
    check("MOV TEMP[0], IN[0].xy", "7: a swizzle has four letters");
    check("MOV TEMP[0], IN[0].rgba", "7: expected one to four of the letters");
    check("MOV TEMP[0], |IN[0]", "7: expected `|`");
    check("MOV TEMP[0], 1.0", "7: expected a register");
    check("MOV TEMP[0], SAMP[0]", "7: SAMP[0] holds no value");
    check("MOV TEMP[99999999999], IN[0]", "7: this number is too large");
}

#[test]
fn instructions() {
    check("NOP\nMADD TEMP[0], IN[0]", "8: the opcode `MADD` is unknown or not supported; did");
    check("ADD TEMP[0], IN[0]", "7: expected another operand");
    check("ADD TEMP[0], IN[0] IN[0]", "7: expected `,`");
    check("MOV TEMP[0], IN[0], IN[0]", "7: expected the end of the line");
    check("TEX TEMP[0], IN[0], IN[0], 2D", "7: expected a sampler");
    check("TEX TEMP[0], IN[0], SAMP[0], 4D", "7: there is no texture target `4D`");
    check("LOAD TEMP[0], SAMP[0], IN[0]", "7: expected memory that this instruction can use");
    check("DCL CONST[1][0]\nSTORE CONSTBUF[1], IN[0], IN[0]", "8: expected memory");
    check("DCL IMAGE[0], 2D\nRESQ TEMP[0], IMAGE[ADDR[0].x+1]", "8: IMAGE[1] is not declared");
    check("MOV OUT[1][0], IN[0]", "7: an output takes a vertex if, and only if");
    check("MOV TEMP[0], IN[32][0]", "7: a primitive has at most 32 vertices");
    check("DADD TEMP[0], IN[0], IN[0]", "7: 64-bit values are not supported");
    check("BALLOT TEMP[0], IN[0]", "7: subgroup operations are not supported");
}

#[test]
fn declarations() {
    check("DCL IMAGE[0], 5D", "7: there is no texture target `5D`");
    check("PROPERTY FS_COORD_ORIGIN MIDDLE", "7: expected UPPER_LEFT or LOWER_LEFT");
    check("DCL TEMP[5..3]", "7: this range ends before it starts");
    check("IMM[0] FLT64 {1.0, 2.0}", "7: expected FLT32, UINT32 or INT32");
    check("IMM[0] UINT32 {1.5, 0, 0, 0}", "7: expected a number of type UINT32");
    check("IMM[0] FLT32 {1,5000, 0,0000, 0,0000, 0,0000}", "7: expected `}` after at most four");
    check("IMM[0] INT32 {1}\nIMM[0] INT32 {2}", "8: IMM[0] is defined twice");
}

#[test]
fn control_flow() {
    check("ENDIF", "7: ENDIF is out of place: nothing is open");
    check("BGNLOOP\nUIF IN[0]\nENDLOOP", "9: ENDLOOP is out of place: the UIF on line 8 needs its ENDIF");
    check("BRK", "7: this BRK is in no loop");
    check("SWITCH IN[0]\nDEFAULT\nCONT\nENDSWITCH", "9: this CONT is in no loop");
    check("SWITCH IN[0]\nDEFAULT\nDEFAULT\nENDSWITCH", "9: this SWITCH already has a DEFAULT");
    check("CAL :0", "7: instruction 0 is not a BGNSUB");
    check("BGNSUB\nCAL :0\nENDSUB\nCAL :0", "8: this CAL is recursive");
    check("BGNSUB\nBRK\nENDSUB\nBGNLOOP\nCAL :0\nENDLOOP", "8: this BRK is in no loop");
}

#[test]
fn a_shader_must_be_whole() {
    assert!(refusal(&format!("{HEAD}NOP\n\n")).starts_with("7: the shader has no END"));
    assert_eq!(refusal(&format!("{HEAD}BGNLOOP\nNOP")), "7: this BGNLOOP has no ENDLOOP");
    assert!(refusal(&format!("{HEAD}END\nVERT")).starts_with("8: the shader has no END"));
    check("END\nMOV OUT[0], IN[0]", "8: only subroutines may follow END");
}

#[test]
fn no_prefix_of_a_dump_passes_for_a_shader() {
    let dump = include_str!("../../../../examples/mesa/temparray.tgsi").trim_end();
    for length in 0..dump.len() {
        assert!(tgsi::read(&dump[..length]).is_err(), "{length}");
    }
}

#[test]
fn limits() {
    let nest = |depth| "UIF IN[0]\n".repeat(depth) + &"ENDIF\n".repeat(depth);
    assert!(tgsi::read(&format!("{HEAD}{}END", nest(NESTING))).is_ok());
    check(&nest(NESTING + 1), "263: control flow may nest at most 256 deep");
    check(&format!("DCL TEMP[2..{TGSI_REGISTERS}]"), "7: a shader may declare");
    check("DCL TEMP[2..20000]\nMOV TEMP[ADDR[0].x], IN[0]", "4: arrays may have at most");
}

#[test]
fn calls_that_double_at_each_level_meet_the_size_limit() {
    let subroutine = |n: u32| format!("{n}: BGNSUB\nCAL :{0}\nCAL :{0}\nENDSUB\n", n + 1);
    let chain: String = (1..60).map(subroutine).collect();
    let source = format!("{HEAD}CAL :1\nEND\n{chain}60: BGNSUB\nENDSUB\n");
    assert!(refusal(&source).contains("limit of 500000 instructions"));
}
