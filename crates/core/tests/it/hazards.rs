//! Waits, tokens and delays, in every style and scope.

use regscope_backend::hazard::AppliedRemedy;
use regscope_core::Verdict;
use regscope_core::generate::{self, Shape};
use regscope_core::pipeline::Compilation;
use regscope_ir::settings::Settings;
use regscope_ir::targets::{BUILT_IN, Target};
use regscope_ir::{Mark, Op};
use regscope_judge::check::{FaultKind, check};

use crate::common::{code, compilation_of, compiled, findings, programs, random_shape, right};

/// Machine code on adreno, judged with the waits that the rules add.
fn adreno(body: &str) -> Compilation {
    right(&format!("registers r0..r7\n{body}"), "target=adreno")
}

fn gcn(target: &str, body: &str) -> String {
    let text = code(&right(&format!("registers v0..v23, s0..s7, m0\n{body}"), &format!("target={target}")));
    text.split("; ").filter(|line| !line.starts_with("in ")).collect::<Vec<_>>().join("; ")
}

#[track_caller]
fn open_as_written(target: &str, source: &str) -> Vec<String> {
    let compilation = compiled(source, &format!("target={target} scope=written"));
    let hazard = |kind: &FaultKind| {
        if let FaultKind::OpenHazard { hazard, .. } = kind {
            Some(compilation.machine.target.hazards[*hazard].name.clone())
        } else {
            None
        }
    };
    compilation.findings.faults.iter().filter_map(|fault| hazard(&fault.kind)).collect()
}

#[test]
fn flags_wait_for_reads_writes_and_late_sources() {
    assert_eq!(
        code(&adreno("in r0; r1 = rsq r0; r2 = mem[r0]; out r1; out r2")),
        "in r0; r1 = rsq r0; r2 = mem[r0]; (ss) out r1; (sy) out r2"
    );
    assert_eq!(code(&adreno("in r0; r1 = mem[r0]; r1 = 1")), "in r0; r1 = mem[r0]; (sy) r1 = 1");
    assert_eq!(code(&adreno("in r0; r1 = mem[r0]; r0 = 1")), "in r0; r1 = mem[r0]; (ss) r0 = 1");
    // The result's arrival shows that the source was read.
    assert_eq!(code(&adreno("in r0; r1 = mem[r0]; r0 = r1")), "in r0; r1 = mem[r0]; (sy) r0 = r1");
    assert_eq!(
        code(&adreno("in r0; r1 = rsq r0; r2 = tex t, r1")),
        "in r0; r1 = rsq r0; (ss) nop; r2 = tex t, r1"
    );
}

#[test]
fn local_and_global_memory_wait_on_different_flags() {
    for (load, flag) in [
        ("shared[0]", "ss"),
        ("atomic_add shared[0], 1", "ss"),
        ("txq t, 0", "sy"),
        ("mem[0]", "sy"),
        ("atomic_add mem[0], 1", "sy"),
        ("ldc k", "sy"),
    ] {
        assert_eq!(code(&adreno(&format!("r0 = {load}; out r0"))), format!("r0 = {load}; ({flag}) out r0"));
    }
}

#[test]
fn a_block_does_not_wait_for_its_own_stale_output() {
    let text = code(&adreno("in r0, r1; L: out r0; M: r2 = rsq r0; N: out r2; r3 = tex t, r1; if ? goto L"));
    assert!(text.contains("M:; r2 = rsq r0; N:; (ss) out r2"), "{text}");
}

#[test]
fn a_carrier_goes_in_once() {
    let text = code(&adreno("in r0; L: r1 = rsq r0; r2 = tex t, r1; out r2; if ? goto L"));
    assert_eq!(text, "in r0; L:; r1 = rsq r0; (ss) nop; r2 = tex t, r1; (sy) out r2; if ? goto L");
}

#[test]
fn the_loop_that_never_settled_does() {
    let compilation = adreno(
        "in r2, r3; r0 = rsq r3; L: r1 = tex t, r2; r3 = r0 + 1; M: r3 = tex t, r1; r2 = r0 + 1; if ? goto L",
    );
    let body = &compilation.code.program.entry().body;
    for (at, _) in body.iter().enumerate().filter(|(_, inst)| inst.op == Op::Nop) {
        assert!(
            compilation.code.waits[0].iter().any(|wait| wait.holder as usize == at),
            "a stale nop:\n{}",
            compilation.code.output
        );
    }
}

#[test]
fn a_delay_survives_merged_nops() {
    let text = code(&adreno("in r0; L: r1 = r0 + 1; r2 = resinfo t, r0; nop; nop; r3 = rsq r1; if ? goto L"));
    assert!(text.contains("nop; (ss)(rpt3) nop; r3 = rsq r1"), "{text}");
}

#[test]
fn a_barrier_at_a_blocks_end_still_sets_both_flags() {
    assert!(code(&adreno("in r0; r1 = tex t, r0; barrier; L: out r0")).ends_with("L:; (ss)(sy) out r0"));
}

#[test]
fn delays_fold_repeat_and_cross_blocks() {
    assert_eq!(code(&adreno("in r0; r1 = r0 + 1; r2 = r1 + 1")), "in r0; (nop3) r1 = r0 + 1; r2 = r1 + 1");
    assert_eq!(
        code(&adreno("in r0; r1 = r0 + 1; r2 = imad r0, r0, r1")),
        "in r0; (nop1) r1 = r0 + 1; r2 = imad r0, r0, r1"
    );
    assert_eq!(
        code(&adreno("in r0; r1 = r0 + 1; r2 = rsq r1")),
        "in r0; (nop3) r1 = r0 + 1; (rpt2) nop; r2 = rsq r1"
    );
    assert_eq!(code(&adreno("in r0; r1 = r0; r2 = rsq r1")), "in r0; r1 = r0; (rpt5) nop; r2 = rsq r1");
    assert_eq!(code(&adreno("in r0; r1 = r0 + 1; ret r1")), "in r0; r1 = r0 + 1; ret r1");
    assert_eq!(
        code(&adreno("in r0; L: r0 = r0 + 1; if ? goto L")),
        "in r0; L:; (rpt2) nop; r0 = r0 + 1; if ? goto L"
    );
}

#[test]
fn notes_mark_landings_the_last_varying_and_the_last_relative_access() {
    let source = "array t[2]\nx = interp_flat a0, 0\ny = interp_flat a3, 0\nif ? { t[i] = x; t[i] = y }\nz = tex s, x\nmem[0] = z";
    let compilation = right(source, "target=adreno hazards=all");
    let marked =
        |note: &str| compilation.code.output.lines().filter(|line| line.contains(note)).collect::<Vec<_>>();
    assert!(matches!(marked("(ei)")[..], [line] if line.contains("a3")));
    assert_eq!((marked("(ul)").len(), marked("(jp)").len()), (1, 1));
    let stats = compilation.stats();
    assert_eq!((stats.textures, stats.buffers, stats.highest_varying), (1, true, Some(3)));
}

#[test]
fn counters_take_the_weakest_sufficient_value() {
    let three = |space: &str| {
        format!(
            "v1 = {space}[v0]; v2 = {space}[v0 + 1]; v3 = {space}[v0 + 2]; v4 = v1 + 1; v4 = v2 + 1; v4 = v3 + 1"
        )
    };
    let waits = |text: String| {
        text.split("; ").filter_map(|line| line.strip_prefix("s_waitcnt ")).collect::<Vec<_>>().join(", ")
    };
    for target in ["gfx6", "gfx9"] {
        assert_eq!(waits(gcn(target, &three("mem"))), "vmcnt(2), vmcnt(1), vmcnt(0)");
        assert_eq!(waits(gcn(target, &three("shared"))), "lgkmcnt(2), lgkmcnt(1), lgkmcnt(0)");
        assert_eq!(waits(gcn(target, "s0 = ldc a; s1 = ldc b; v0 = s0")), "lgkmcnt(0)");
        assert_eq!(waits(gcn(target, "v1 = mem[v0]; mem[v0] = v2; v3 = v1")), "vmcnt(1)");
        assert_eq!(waits(gcn(target, "v1 = mem[v0]; if ? goto L; v2 = mem[v0]; L: v3 = v1")), "vmcnt(0)");
        assert_eq!(waits(gcn(target, "out v0; v0 = 1")), "expcnt(0)");
    }
    let many = format!("v1 = mem[v0]; {} v2 = v1", "mem[v0] = v0; ".repeat(20));
    assert_eq!((waits(gcn("gfx6", &many)), waits(gcn("gfx9", &many))), (String::new(), "vmcnt(20)".into()));
    assert_eq!(
        (waits(gcn("gfx6", "mem[v0] = v1; v1 = 1")), waits(gcn("gfx9", "mem[v0] = v1; v1 = 1"))),
        ("expcnt(0)".into(), String::new())
    );
}

#[test]
fn m0_needs_a_wait_state_only_on_gfx9() {
    let body = "m0 = 1; v0 = interp_mov a, m0";
    assert_eq!(
        (gcn("gfx6", body).as_str(), gcn("gfx9", body).as_str()),
        (body, "m0 = 1; nop; v0 = interp_mov a, m0")
    );
}

#[test]
fn tokens_are_given_only_where_awaited_and_reused_when_they_run_out() {
    let text = |body: &str| code(&right(&format!("registers r0..r9; in r0; {body}"), "target=scoreboard"));
    assert_eq!(
        text("r1 = mem[r0]; out r1; r2 = mem[r0]; out r2"),
        "in r0; (wr sb0)(nop1) r1 = mem[r0]; (sb0) out r1; (wr sb0)(nop1) r2 = mem[r0]; (sb0) out r2"
    );
    assert_eq!(
        text("mem[r0] = r0; r0 = 1; mem[1] = 2"),
        "in r0; (rd sb0)(nop1) mem[r0] = r0; (sb0) r0 = 1; mem[1] = 2"
    );
    let seven = text(&format!(
        "{} out r1; out r7, r2, r3, r4, r5, r6",
        (1..8).map(|number| format!("r{number} = mem[r0];")).collect::<String>()
    ));
    assert!(seven.contains("(wr sb5) r6 = mem[r0]; (sb0)(wr sb0) r7"), "{seven}");
}

#[test]
fn interlocks_insert_nothing_and_stall() {
    let stats = right("x = mem[a]; out x", "target=gen6").findings.stats;
    assert_eq!((stats.waits, stats.nops, stats.instructions, stats.stalls), (0, 0, 2, 199));
}

/// Reductions of bugs that were reported in Mesa and LLVM.
#[test]
fn reported_bugs_are_found_as_written_and_mended_by_the_rules() {
    let cases = [
        ("scoreboard", "registers r0, r1; (wr sb0) r0 = mem[1]; (nop5) r0 = 1; out r0", "slow_result"),
        ("gfx9", "registers v0..v2; in v0, v1; L: v2 = v1 + 1; v1 = mem[v0]; if ? goto L", "vector_result"),
        (
            "gfx6",
            "registers v0..v2; in v0, v1; mem[v0] = v1; if ? goto E; s_waitcnt expcnt(0); E: v1 = 1",
            "store_data",
        ),
        (
            "adreno",
            "registers r0..r2; r0 = 1; if ? goto E; (rpt1) nop; goto J; E: (rpt1) nop; J: r1 = r0 + 1",
            "alu_to_alu",
        ),
    ];
    for (target, source, hazard) in cases {
        assert!(
            open_as_written(target, source).iter().all(|name| name == hazard)
                && !open_as_written(target, source).is_empty(),
            "{source}"
        );
        assert!(!right(source, &format!("target={target}")).code.waits[0].is_empty(), "{source}");
    }
    let across_a_call = right("x = interp_flat a, 1; f(); y = interp_flat a, 1; out x, y", "target=gfx9");
    assert_eq!(across_a_call.code.output.matches("m0 = 1").count(), 2);
}

#[test]
fn written_waits_are_kept_and_only_missing_ones_added() {
    let compilation =
        adreno("in r0; r1 = mem[r0]; r2 = rsq r0; (sy)(ss) out r0; r3 = mem[r0]; out r1, r2, r3");
    assert!(code(&compilation).ends_with("(sy)(ss) out r0; r3 = mem[r0]; (sy) out r1, r2, r3"));
    assert_eq!(compilation.code.waits[0].len(), 1);
}

#[test]
fn an_open_hazard_names_its_producer_consumer_and_path() {
    let compilation = compiled(
        "registers r0, r1\nin r0\nr1 = 0\nL:\nout r1\nr1 = mem[r0 + 40]\nif ? goto L",
        "target=adreno scope=written",
    );
    let expected = "Line 5 reads r1 before line 6, `r1 = mem[r0 + 40]`, has written it, by way of the jump on line 7. It needs a wait on sy (rule `sy`).";
    assert_eq!(compilation.explain(&compilation.findings.faults[0]), expected);
}

#[test]
fn a_wait_knows_whether_the_allocator_caused_it() {
    let for_reuse = |source: &str| {
        let compilation = right(source, "target=adreno regs=1");
        let waits =
            compilation.code.waits[0].iter().filter(|wait| matches!(wait.remedy, AppliedRemedy::Wait { .. }));
        waits.map(|wait| wait.is_for_reuse(compilation.code.program.entry())).collect::<Vec<_>>()
    };
    assert_eq!(for_reuse("mem[0] = a; b = 1; ret b"), [true]);
    assert_eq!(for_reuse("mem[0] = a; a = 1; ret a"), [false]);
}

#[test]
fn both_judges_catch_the_absence_of_every_rule() {
    for (name, _) in BUILT_IN {
        let target = Target::from_setting(name).unwrap();
        // No allocator writes an SGPR from a VGPR, so `hardware.rs` shows gfx6's wait states instead.
        for rule in target.rules.iter().filter(|rule| (*name, rule.name.as_str()) != ("gfx6", "delay")) {
            let settings = Settings::default()
                .with("target", name)
                .with("hazards", format!("all,-{}", rule.name))
                .with("regs", 8);
            let is_shown = |seed: u64| {
                let shape = Shape { tuples: true, constraints: true, ..random_shape(seed) };
                let compilation =
                    compilation_of(&generate::program(seed, shape, &target), &settings).unwrap();
                let is_this_rule = |kind: &FaultKind| matches!(kind, FaultKind::OpenHazard { hazard, .. } if rule.hazards.contains(&target.hazards[*hazard].name));
                assert!(
                    compilation.findings.faults.iter().all(|fault| is_this_rule(&fault.kind)),
                    "{name} {}\n{}",
                    rule.name,
                    findings(&compilation)
                );
                assert!(
                    compilation.difference().is_none() || !compilation.findings.faults.is_empty(),
                    "{}",
                    findings(&compilation)
                );
                compilation.difference().is_some()
            };
            assert!((0..300).any(is_shown), "no run shows that `{}` is off on {name}", rule.name);
        }
    }
}

#[test]
fn every_scope_is_right_on_every_target() {
    for seed in programs(280) {
        let (name, _) = BUILT_IN[seed as usize % BUILT_IN.len()];
        let source = generate::program(seed, random_shape(seed), &Target::from_setting(name).unwrap());
        for scope in ["block", "eager"] {
            right(
                &source,
                &format!(
                    "target={name} scope={scope} regs=9 allocator={}",
                    ["color", "linear", "split", "greedy", "merge"][seed as usize % 5]
                ),
            );
        }
    }
}

#[test]
fn on_straight_code_no_wait_can_be_removed_or_weakened() {
    let mut weakened = 0;
    for seed in programs(200) {
        let name = ["adreno", "gfx6", "gfx9", "scoreboard"][seed as usize % 4];
        let shape = Shape { control_flow: false, tuples: true, constraints: false, ..random_shape(seed) };
        let done = right(
            &generate::program(seed, shape, &Target::from_setting(name).unwrap()),
            &format!("target={name} regs=7"),
        );
        assert_eq!(done.verdict(), Verdict::Ok);
        for (at, inst) in done.code.program.entry().body.iter().enumerate() {
            for (index, &mark) in inst.marks.iter().enumerate() {
                let weaker = match mark {
                    Mark::Wait { queue, count } if inst.op == Op::Wait => {
                        Some(Mark::Wait { queue, count: count + 1 })
                    }
                    Mark::Idle(cycles) => Some(Mark::Idle(cycles - 1)),
                    Mark::Repeat(times) => Some(Mark::Repeat(times - 1)),
                    Mark::Wait { .. } | Mark::Signal { .. } => None,
                    Mark::Note(_) => continue,
                };
                let mut mutant = done.code.program.clone();
                mutant.functions[0].body[at].marks.splice(index..=index, weaker);
                assert!(
                    !check(&done.source.input, &mutant, &done.machine, false).faults.is_empty(),
                    "seed {seed}, line {}\n{}",
                    done.code.lines[0][at],
                    findings(&done)
                );
                weakened += 1;
            }
        }
    }
    assert!(weakened > 0);
}

#[test]
fn a_users_own_hazard_and_rule_work() {
    let target = r#"{"format": 1, "name": "mine", "files": [{"name": "r", "title": "R", "prefix": "r", "size": 8, "budget": 8}],
        "latencies": {"mad": 5}, "waits": [{"name": "mul", "style": "flag"}],
        "hazards": [{"name": "product", "producers": ["mad"], "dependencies": ["raw", "waw"], "remedy": {"wait": "mul"}}],
        "rules": [{"name": "wait", "title": "Wait", "prevents": "Stale products.", "hazards": ["product"]}]}"#;
    let run = |target: &str, rules: &str| {
        compilation_of(
            "x = imad a, 3, 1; out x",
            &Settings::default().with("target", target).with("hazards", rules),
        )
    };
    let guarded = run(target, "all").unwrap();
    assert_eq!(
        (code(&guarded).as_str(), guarded.stats().stalls),
        ("in r0; r0 = imad r0, 3, 1; (mul) out r0", 4)
    );
    assert_eq!(run(target, "none").unwrap().findings.actual.stale.len(), 1);
    for (good, bad, field) in [
        ("\"wait\": \"mul\"", "\"wait\": \"mull\"", "hazards[0].remedy.wait"),
        ("\"size\": 8", "\"size\": -1", "files[0].size"),
        ("[\"mad\"]", "[\"fma\"]", "hazards[0].producers[0]"),
    ] {
        let error = run(&target.replace(good, bad), "all").map(drop).unwrap_err();
        assert!(error.message.contains(field), "{error}");
    }
}
