//! The built-in targets' rules, as Mesa and LLVM have them, and the same code on the targets of 0.1.

use regscope_core::Verdict;
use regscope_core::pipeline::{Compilation, Request, compile_program};
use regscope_ir::settings::Settings;
use regscope_judge::check::FaultKind;

use crate::common::{checked, code, compilation_of, compiled, findings, right};

fn released(target: &str) -> &'static str {
    match target {
        "adreno" => include_str!("../targets/adreno-0.1.json"),
        "gfx6" => include_str!("../targets/gfx6-0.1.json"),
        "gfx9" => include_str!("../targets/gfx9-0.1.json"),
        _ => include_str!("../targets/scoreboard-0.1.json"),
    }
}

fn with_registers(target: &str, body: &str) -> String {
    let registers = if target.starts_with("gfx") { "v0..v23, s0..s7, m0" } else { "r0..r9" };
    format!("registers {registers}\n{body}")
}

fn as_written(target: &str, source: &str) -> Compilation {
    compilation_of(source, &Settings::default().with("target", target).with("scope", "written")).unwrap()
}

fn open_hazards(compilation: &Compilation) -> Vec<&str> {
    let name = |kind: &FaultKind| match kind {
        FaultKind::OpenHazard { hazard, .. } => compilation.machine.target.hazards[*hazard].name.as_str(),
        _ => "another fault",
    };
    compilation.findings.faults.iter().map(|fault| name(&fault.kind)).collect()
}

/// The code with what the inserter adds, without its inputs.
fn mended(target: &str, body: &str) -> String {
    let compilation = compiled(&with_registers(target, body), &format!("target={target}"));
    let text = code(&compilation);
    let again = as_written(target, &compilation.code.output);
    assert_eq!(again.verdict(), Verdict::Ok, "{}", findings(&again));
    text.split("; ").filter(|line| !line.starts_with("in ")).collect::<Vec<_>>().join("; ")
}

/// Both judges pass it, and the inserter adds nothing.
#[track_caller]
fn is_right(target: &str, body: &str) {
    let source = with_registers(target, body);
    let written = as_written(target, &source);
    assert_eq!(written.verdict(), Verdict::Ok, "{}", findings(&written));
    assert_eq!(right(&source, &format!("target={target}")).code.waits[0], [], "{body}");
}

/// The checker finds just this hazard, the simulator shows it, and the inserter mends it.
#[track_caller]
fn is_wrong(target: &str, body: &str, hazard: &str) {
    let written = as_written(target, &with_registers(target, body));
    assert_eq!(open_hazards(&written), [hazard], "{}", findings(&written));
    assert!(written.difference().is_some(), "the run shows nothing\n{}", findings(&written));
    mended(target, body);
}

fn lds_reads(count: u32) -> String {
    (1..=count).map(|number| format!("v{number} = shared[v0 + {number}]; ")).collect()
}

const GCN: [&str; 2] = ["gfx6", "gfx9"];

#[test]
fn local_memory_is_up_to_date_at_a_barrier() {
    for target in GCN {
        let source = "in i, j, x\nshared[i] = x\nmem[i] = x\nbarrier\ny = shared[j]\nout y";
        assert!(code(&right(source, &format!("target={target}"))).contains("s_waitcnt lgkmcnt(0); barrier"));
        let rest = "barrier; v1 = shared[v0]; s_waitcnt lgkmcnt(0); out v1";
        is_wrong(target, &format!("shared[v0] = 99; {rest}"), "lds_barrier");
        is_right(target, &format!("mem[v0] = 99; {rest}"));
        assert_eq!(
            mended(target, "v1 = shared[v0]; barrier"),
            "v1 = shared[v0]; s_waitcnt lgkmcnt(0); barrier"
        );
    }
}

#[test]
fn loads_of_one_kind_land_in_order() {
    let twice = |first: &str, second: &str| {
        format!("v1 = {first}; v1 = {second}; s_waitcnt vmcnt(0) lgkmcnt(0); out v1")
    };
    for target in GCN {
        is_right(target, &twice("mem[v0]", "mem[v0 + 1]"));
        is_right(target, &twice("txf t, v0", "mem[v0]"));
        is_right(target, &twice("tex t, v0", "tex u, v0"));
        is_right(target, &twice("shared[v0]", "shared[v0 + 1]"));
        is_wrong(target, &twice("tex t, v0", "mem[v0]"), "sample_result");
        is_wrong(target, &twice("mem[v0]", "tex t, v0"), "vector_result");
        is_wrong(target, "s0 = ldc a; s0 = ldc b; s_waitcnt lgkmcnt(0); out s0", "scalar_result");
    }
}

#[test]
fn a_full_counter_finishes_its_oldest() {
    for target in GCN {
        is_right(target, &format!("{} out v1", lds_reads(16)));
        is_wrong(target, &format!("{} out v1", lds_reads(15)), "lds_result");
        is_right(target, &format!("out v0; {} v0 = 99", "out v1; ".repeat(7)));
        is_wrong(target, &format!("out v0; {} v0 = 99", "out v1; ".repeat(6)), "export_source");
    }
    let stalls = |stores: usize| {
        let body = format!("v1 = mem[v0]; {}", "mem[v0] = 1; ".repeat(stores));
        as_written("gfx6", &with_registers("gfx6", &body)).stats().stalls
    };
    assert_eq!((stalls(14), stalls(15)), (0, 80 - 15));
}

#[test]
fn gcn_has_its_wait_states() {
    let wide = "mem[v0] = (v4, v5, v6, v7)";
    is_wrong("gfx9", &format!("{wide}; v4 = 99; out v4"), "wide_store_data");
    assert_eq!(mended("gfx9", &format!("{wide}; v4 = 0")), format!("{wide}; nop; v4 = 0"));
    is_right("gfx9", &format!("{wide}; v0 = 0"));
    is_right("gfx9", "mem[v0] = (v4, v5); v4 = 0");

    is_wrong("gfx9", "s6 = v3; (rpt3) nop; v1 = mem[s6]; s_waitcnt vmcnt(0); out v1", "valu_sgpr");
    assert_eq!(mended("gfx9", "s6 = v3; v1 = mem[s6]"), "s6 = v3; (rpt4) nop; v1 = mem[s6]");
    is_right("gfx9", "s6 = s3; v1 = mem[s6]");
    is_wrong("gfx6", "s6 = v3; (rpt2) nop; s1 = mem[s6]; s_waitcnt lgkmcnt(0); out s1", "valu_sgpr");
    assert_eq!(mended("gfx6", "s6 = v3; s1 = mem[s6]"), "s6 = v3; (rpt3) nop; s1 = mem[s6]");
}

#[test]
fn a_derivative_is_dpp_on_gfx9_and_a_swizzle_on_gfx6() {
    let counted = "v2 = mem[v0]; v3 = ddx v1; s_waitcnt vmcnt(1); out v2";
    is_wrong("gfx9", counted, "vector_result");
    is_right("gfx9", "in v0: f32; v1 = fmul v0, v0; (rpt1) nop; v2 = ddx v1; out v2");
    is_wrong("gfx9", "in v0: f32; v1 = fmul v0, v0; nop; v2 = ddx v1; out v2", "valu_dpp");
    is_right("gfx9", "in v0: f32; v0 = fmul v0, v0; v0 = f(v0); ret v0\nfn f(v0) { v0 = ddx v0; ret v0 }");
    assert_eq!(mended("gfx6", "v2 = ddx v1; out v2"), "v2 = ddx v1; s_waitcnt lgkmcnt(0); out v2");
}

#[test]
fn the_address_decides_between_a_scalar_and_a_vector_load() {
    for target in GCN {
        is_right(target, "s2 = mem[s0]; s_waitcnt lgkmcnt(0); v0 = s2; out v0");
        is_wrong(target, "s2 = mem[s0]; s_waitcnt vmcnt(0); out s2", "scalar_result");
        is_wrong(target, "v1 = ldc k0, v0; s_waitcnt lgkmcnt(0); out v1", "vector_result");
        assert_eq!(
            open_hazards(&as_written(target, &with_registers(target, "s2 = mem[v0]"))),
            ["another fault"]
        );
        let allocated = |source: &str| code(&right(source, &format!("target={target}")));
        assert!(allocated("in i\nx = ldc k0, i\nout x").contains("vmcnt(0)"));
        assert!(allocated("in p@s\nx@s = mem[p]\nout x").contains("s0 = mem[s0]; s_waitcnt lgkmcnt(0)"));
    }
}

#[test]
fn expcnt_guards_data_and_counts_each_kind_in_order() {
    is_right("gfx6", "mem[v0] = v1; v0 = 0; out v0");
    is_right("gfx6", "txs t, (v0, v1), (v2, v3); v1 = 0");
    is_wrong("gfx6", "txs t, (v0, v1), (v2, v3); v2 = 99", "store_data");
    is_right("gfx6", "out v0; out v1; s_waitcnt expcnt(1); v0 = 0; out v0");
    is_wrong("gfx6", "out v0; mem[v1] = v1; s_waitcnt expcnt(1); v0 = 99", "export_source");
}

#[test]
fn adreno_counts_only_alu_and_flow_towards_a_delay() {
    let between =
        |filler: &str| format!("in r0: f32, r1; r2 = fadd r0, r0; {filler}; r6 = fmul r2, r2; ret r6");
    is_wrong("adreno", &between("r3 = rcp r1; r4 = mem[r1]; r5 = tex t, r1"), "alu_to_alu");
    is_right("adreno", &between("r3 = r1; r4 = r1 + 1; nop"));
}

#[test]
fn adreno_gives_each_opcode_its_category() {
    is_right("adreno", "(r2, r3) = txq t, (r0); (sy) out r2");
    is_wrong("adreno", "(r2, r3) = txq t, (r0); (ss) out r2", "load_result");
    assert_eq!(mended("adreno", "r2 = resinfo t, r0; out r1"), "r2 = resinfo t, r0; (ss) nop; out r1");
    let flag_on_reader = with_registers("adreno", "r2 = resinfo t, r0; (ss) out r2");
    assert_eq!(open_hazards(&as_written("adreno", &flag_on_reader)), ["resinfo_nop"]);

    let third = |opcode: &str| format!("(nop1) r3 = r2 + 1; r4 = {opcode} 0, r1, r3; out r4");
    is_wrong("adreno", &third("select"), "alu_to_alu");
    is_right("adreno", &third("imad"));
    assert_eq!(mended("adreno", "r0 = f2i r0; r0 = r0 + r0"), "r0 = f2i r0; (rpt2) nop; r0 = r0 + r0");
}

#[test]
fn ei_marks_only_a_fetch_that_is_surely_the_last() {
    let has_ei = |source: &str| right(source, "target=adreno").code.output.contains("(ei)");
    assert!(has_ei("a = interp_flat k, p; while n > 0 { n = n - 1 }; out a"));
    assert!(!has_ei("while n > 0 { a = interp_flat k, p; out a; n = n - 1 }"));
    assert!(!has_ei("a = interp_flat k, p; if n > 0 { a = interp_flat m, p }; out a"));
    assert!(!has_ei("a = interp_flat k, 0; b = f(); ret a, b\nfn f() { c = interp_flat m, 0; ret c }"));
    is_right("adreno", "(ei) r0 = interp_flat k, 0; L: if ? goto L");
    let in_loop = with_registers("adreno", "L: (ei) r0 = interp_flat k, 0; if ? goto L");
    assert_eq!(as_written("adreno", &in_loop).verdict(), Verdict::Wrong);
}

#[test]
fn a_scoreboard_barrier_takes_time_to_be_set() {
    assert_eq!(mended("scoreboard", "r1 = rcp r0; out r1"), "(wr sb0)(nop1) r1 = rcp r0; (sb0) out r1");
    assert_eq!(mended("scoreboard", "r1 = f2i r0; out r1"), "(wr sb0)(nop1) r1 = f2i r0; (sb0) out r1");
    is_wrong("scoreboard", "(wr sb0) r1 = rcp r0; (sb0) out r1", "token_setup");
    is_wrong("scoreboard", "(wr sb0) r1 = rcp r0; (sb0) nop; out r1", "token_setup");
    is_right("scoreboard", "(wr sb0) r1 = rcp r0; (wr sb1) r2 = rsq r0; (sb0) out r1; (sb1) out r2");
}

const BOTH_ARMS: &str = "uniform k\nin a\nif a > 300 goto L\nu = k\nout a\ngoto E\nL: b = a + 5\nout b\nE:";
const LOAD_LANDS_LATE: &str = "in v0\nif v0 > 300 goto L\ns1 = ldc k\nout v0\ngoto E\nL: s1 = 5\n\
    s_waitcnt lgkmcnt(0)\nv1 = v0 + s1\nout v1\nE: s_waitcnt lgkmcnt(0) expcnt(0)";

#[test]
fn hazards_follow_the_wave_into_the_other_arm() {
    assert_eq!(open_hazards(&checked(BOTH_ARMS, LOAD_LANDS_LATE, "target=gfx9")), ["scalar_result"]);
    let arms = |condition: &str, register: &str, leave: &str| {
        format!("if {condition} goto L; {register} = ldc k; {leave}; L: {register} = 99; out {register}; E:")
    };
    is_wrong("gfx9", &arms("?", "s1", "goto E"), "scalar_result");
    is_wrong("gfx9", &arms("?", "s1", "ret"), "scalar_result");
    // The other arm has other lanes, or does not run.
    is_right("gfx9", &arms("?", "v1", "goto E"));
    is_right("gfx9", &arms("s0 > 3", "s1", "goto E"));
    // The wave cannot reach M without passing the wait.
    is_right(
        "gfx9",
        "if ? goto L; s1 = ldc k; goto E; L: s_waitcnt lgkmcnt(0); if ? goto M; nop; M: s1 = 9; E:",
    );
}

#[test]
fn the_targets_of_the_first_release_keep_their_verdicts() {
    use Verdict::{Ok, Wrong};
    let full_counter = format!("{} out v1", lds_reads(16));
    let cases = [
        ("gfx9", "shared[v0] = 99; barrier; v1 = shared[v0]", Ok),
        ("gfx9", "v1 = mem[v0]; v1 = mem[v0 + 1]", Wrong),
        ("gfx9", &full_counter, Wrong),
        ("gfx9", "mem[v0] = (v4, v5, v6, v7); v4 = 0", Ok),
        ("gfx9", "v2 = mem[v0]; v3 = ddx v1; s_waitcnt vmcnt(1); out v2", Ok),
        ("gfx9", "v1 = ldc k0, v0; s_waitcnt lgkmcnt(0); out v1", Ok),
        ("gfx9", "s2 = mem[s0]", Wrong),
        ("gfx6", "mem[v0] = v1; v0 = 0", Wrong),
        ("gfx6", "out v0; out v1; s_waitcnt expcnt(1); v0 = 0", Wrong),
        ("adreno", "r2 = r0 + 1; r3 = rcp r1; r4 = rcp r1; r5 = rcp r1; r6 = r2 + 1", Ok),
        ("adreno", "r2 = txq t, r0; (ss) out r2", Ok),
        ("adreno", "L: (ei) r0 = interp_flat k, 0; if ? goto L", Ok),
        ("scoreboard", "(wr sb0) r1 = rcp r0; (sb0) out r1", Ok),
    ];
    for (target, body, verdict) in cases {
        let source = with_registers(target, body);
        assert_eq!(as_written(released(target), &source).verdict(), verdict, "{body}");
        assert_ne!(as_written(target, &source).verdict(), verdict, "{body}");
    }
    let request = Request { allocated: Some(LOAD_LANDS_LATE), ..Request::default() };
    let pinned = compile_program(BOTH_ARMS, &Settings::default().with("target", released("gfx9")), &request);
    assert_eq!(pinned.unwrap().findings.faults, []);
}

#[test]
fn a_list_of_the_first_releases_rules_gives_right_code() {
    let source = "in a: f32\nb = a * a\nc = ddx b\nout c";
    right(source, "target=gfx9 hazards=vmcnt,lgkmcnt,expcnt,m0");
    right(source, "target=gfx9 hazards=vmcnt,expcnt");
    let without = compiled(source, "target=gfx9 hazards=all,-delay");
    assert_eq!(open_hazards(&compilation_of(source, &without.settings()).unwrap()), ["valu_dpp"]);
}

#[test]
fn a_fault_in_a_new_field_names_it() {
    let (_, gfx9) = regscope_ir::targets::BUILT_IN.iter().find(|target| target.0 == "gfx9").unwrap();
    for (good, bad, field) in [
        ("\"ddx\":", "\"dxd\":", "`units`"),
        ("\"implied_by\": \"vmcnt\"", "\"implied_by\": \"delay\"", "rules[4].implied_by"),
        ("[\"order\"]", "[\"signal\"]", "hazards[3].remedy"),
        ("\"writes_in_order\"", "\"data_only\"", "hazards[0].data_only"),
        ("\"writes_in_order\"", "\"wait_on_nop\"", "hazards[0].wait_on_nop"),
    ] {
        let error = regscope_ir::targets::Target::from_json(&gfx9.replace(good, bad)).unwrap_err();
        assert!(error.message.contains(field), "{error}");
    }
}

#[test]
fn the_manuals_target_has_just_the_fields_that_are_needed() {
    let manual = include_str!("../../../../docs/targets.md");
    let json = manual.split("```json").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    let compile_on =
        |json: &str| compilation_of("c = a + b\nret c", &Settings::default().with("target", json));
    assert_eq!(compile_on(json).unwrap().verdict(), Verdict::Ok);
    let target: serde_json::Value = serde_json::from_str(json).unwrap();
    for object in ["", "/files/0"] {
        for key in target.pointer(object).unwrap().as_object().unwrap().keys() {
            let mut lacking = target.clone();
            lacking.pointer_mut(object).unwrap().as_object_mut().unwrap().remove(key);
            let error = compile_on(&lacking.to_string()).err().unwrap();
            assert!(error.message.contains(&format!("missing field `{key}`")), "{error}");
        }
    }
}
