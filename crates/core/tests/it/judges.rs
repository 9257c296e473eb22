//! The judges, fed wrong code.

use fastrand::Rng;
use regscope_core::{Verdict, generate};
use regscope_ir::settings::Settings;
use regscope_ir::targets::{BUILT_IN, Target};
use regscope_ir::{Mark, Op, Operand, Program};
use regscope_judge::check::{FaultKind, check};
use regscope_judge::sim::{self, World};

use crate::common::{checked, compilation_of, findings, least_budget, programs, random_shape, right};

#[track_caller]
fn rejected(source: &str, allocated: &str, settings: &str, words: &str) {
    let compilation = checked(source, allocated, settings);
    assert!(
        compilation.findings.faults.iter().any(|fault| compilation.explain(fault).contains(words)),
        "{}",
        findings(&compilation)
    );
}

#[track_caller]
fn accepted(source: &str, allocated: &str, settings: &str) {
    let compilation = checked(source, allocated, settings);
    assert_eq!(compilation.verdict(), Verdict::Ok, "{}", findings(&compilation));
}

/// Swaps a register, drops a copy or reload, or drops a wait or nop. False if it found none.
fn mutate(code: &mut Program, kind: usize, rng: &mut Rng) -> bool {
    let index = rng.usize(..code.functions.len());
    let function = &mut code.functions[index];
    let suits = |&at: &usize| match (kind, &function.body[at]) {
        (0, inst) => inst.op != Op::Swap && inst.operands().any(|operand| operand.var().is_some()),
        (1, inst) => inst.op == Op::Mov,
        (_, inst) => inst.marks.iter().any(|mark| !matches!(mark, Mark::Note(_))),
    };
    let Some(at) = rng.choice((0..function.body.len()).filter(suits).collect::<Vec<_>>()) else {
        return false;
    };
    match kind {
        0 => {
            let other = rng.choice(function.vars.keys().collect::<Vec<_>>()).unwrap();
            let registers = function.body[at].operands_mut().filter(|operand| operand.var().is_some());
            *rng.choice(registers.collect::<Vec<_>>()).unwrap() = Operand::Var(other);
        }
        1 => _ = function.body.remove(at),
        _ => _ = function.body[at].marks.remove(0),
    }
    true
}

#[test]
fn the_checker_catches_every_mutation_that_changes_a_result() {
    let (mut changed, mut caught, mut tried) = ([0; 3], [0; 3], [0; 3]);
    for seed in programs(500) {
        let mut rng = Rng::with_seed(seed);
        let (name, _) = BUILT_IN[seed as usize % BUILT_IN.len()];
        let source = generate::program(seed, random_shape(seed), &Target::from_setting(name).unwrap());
        let settings = Settings::default()
            .with("target", name)
            .with("allocator", ["color", "linear", "split"][rng.usize(..3)]);
        let done = compilation_of(
            &source,
            &settings.clone().with("regs", least_budget(&source, &settings) + rng.u32(..4)),
        )
        .unwrap();
        let is_uniform = |position: usize| {
            done.source.input.entry().vars[done.source.input.entry().params()[position].var().unwrap()]
                .uniform
        };
        let world = World::new(&done.source.read, is_uniform, &[], false).unwrap();
        for kind in (0..3).cycle().take(12) {
            let mut mutant = done.code.program.clone();
            if mutate(&mut mutant, kind, &mut rng) {
                let differs = done
                    .findings
                    .expected
                    .difference(&sim::run(&mutant, &done.machine, &world, true, 20_000))
                    .is_some();
                let is_caught = !check(&done.source.input, &mutant, &done.machine, false).faults.is_empty();
                assert!(
                    is_caught || !differs,
                    "seed {seed}\n{source}\n{}\n{}",
                    done.code.output,
                    regscope_ir::text::print(&mutant, &done.machine.target)
                );
                tried[kind] += 1;
                changed[kind] += u32::from(differs);
                caught[kind] += u32::from(is_caught);
            }
        }
    }
    println!("mutants {tried:?}, changed a result {changed:?}, caught by the checker {caught:?}");
    assert!(changed.iter().all(|&count| count > 0));
}

#[test]
fn three_outputs_that_regalloc2s_checker_accepts_are_rejected() {
    rejected(
        "x = a + 1; ret x",
        "registers r1..r3; in r1; r3 = r1 + 1; ret r3",
        "regs=2",
        "r3 is outside the budget of 2",
    );
    rejected(
        "x = a + 1; ret x",
        "registers r1, r2; in r1; r1 = r1 + 1; r1 = r2; ret r1",
        "",
        "expecting `x`",
    );
    let tied = "in p, j, s\nx = interp_p2 a, p, j, s\nret x";
    accepted(tied, "in s0, v0, v1; m0 = s0; v1 = interp_p2 a, m0, v0, v1; ret v1", "target=gfx6");
    rejected(tied, "in s0, v0, v1; m0 = s0; v0 = interp_p2 a, m0, v0, v1; ret v0", "target=gfx6", "tied");
}

#[test]
fn each_constraint_is_checked() {
    let tuple = "(a, b) = tex t, 0.5; ret a, b";
    rejected(tuple, "(r1, r3) = tex t, 0.5; ret r1, r3", "", "in a row");
    rejected(tuple, "(r1, r2) = tex t, 0.5; ret r1, r2", "target=scoreboard", "not aligned");
    rejected("p@low = a + 1; out p", "in r1; r5 = r1 + 1; out r5", "", "class `low`");
    rejected("registers r1; r1 = a + 1; ret r1", "in r1; r2 = r1 + 1; ret r2", "", "names the register r1");
    rejected("x = send a; ret x", "in g2; g2 = send g2; ret g2", "target=gen6", "may not share");
    rejected("x = a + 1; ret x", "in [0]; r1 = [0] + 1; ret r1", "", "memory-operands");
    accepted("x = a + 1; ret x", "in [0]; r1 = [0] + 1; ret r1", "memory-operands=on");
    rejected("x = f(a); ret x", "in r2; r1 = f(r2); ret r1", "regs=4", "convention puts this in r1");
    rejected("f(); ret a", "in r2; f(); ret r2", "regs=4", "expecting `a`");
    accepted("f(); ret a", "in r3; f(); ret r3", "regs=4");
    rejected(
        "fn f(a) { b = a + 1; out b }",
        "registers r1..r4; fn f(r1) { r4 = r1 + 1; out r4 }",
        "",
        "callee-saved",
    );
    rejected(
        "array t[2]; t[i] = 1; out i",
        "registers r0..r3; in r1; array t[2] @ r0; t[r1] = 1; out r1",
        "target=adreno",
        "belongs to the array",
    );
    rejected("x = mem[a]", "in r0; (ss) r0 = mem[r0]", "target=adreno", "cannot hold (ss)");
}

#[test]
fn a_wrong_value_is_told_in_the_users_terms() {
    let source = "b = a + 1\nL: out b\nc = a * 2\nif c < 9 goto L";
    rejected(
        source,
        "in r1\nr2 = r1 + 1\nL: out r2\nr2 = r1 * 2\nif r2 < 9 goto L",
        "",
        "Line 3 reads r2 expecting `b`, but line 4 put `c` there, on the second",
    );
    rejected(source, "in r1\nr2 = r1 - 1", "", "the source goes on with `b = a + 1`");
    rejected("out a; out a", "in r1; out r1", "", "cannot be matched");
    rejected("loop { }", "nop", "", "cannot be matched");
}

#[test]
fn any_right_arrangement_of_copies_and_branches_is_accepted() {
    let source = "k = 7\nL: t = a; a = b; b = t\nn = n - k\nif n > 0 goto L\nret a, b";
    accepted(
        source,
        "in r1, r2, r3\nL: r3 = r3 - 7\nif r3 <= 0 goto End\nswap r1, r2\ngoto L\nEnd: spill [3], r2\nret [3], r1",
        "",
    );
    rejected(
        source,
        "in r1, r2, r3\nL: r3 = r3 - 7\nif r3 <= 0 goto End\ngoto L\nEnd: ret r2, r1",
        "",
        "expecting `a`",
    );
    rejected(
        "if flt a, b goto L; out 1; L:",
        "in r1, r2; if fge r1, r2 goto M; goto L; M: out 1; L:",
        "",
        "cannot be matched",
    );
}

/// Each lane's own path is right in this code. Only the wave, which runs both arms, is not.
#[test]
fn a_per_wave_register_reused_in_the_other_arm_fails_both_judges() {
    let source = "k = ldc k\nif x & 1 { out 1000 } else { out k }";
    let arms = |then: &str| {
        format!(
            "in v0; s0 = ldc k; s_waitcnt lgkmcnt(0); v0 = v0 & 1; if !v0 goto Else; {then}; goto End; Else: out s0; End:"
        )
    };
    accepted(source, &arms("out 1000"), "target=gfx9");
    let reused = checked(source, &arms("s0 = 1000; out s0"), "target=gfx9");
    assert!(matches!(reused.findings.faults[0].kind, FaultKind::WrongValue { .. }));
    assert!(reused.difference().is_some());

    let laundered = checked("out x", "in v0; s0 = v0; out s0", "target=gfx9");
    assert!(!laundered.findings.faults.is_empty() && laundered.difference().is_some());
}

#[test]
fn uniform_values_take_per_wave_registers_outside_divergent_regions() {
    let source = "n = ldc n\ni = 0\nwhile i < n { i = i + 1; if x > i { y = i * 2; x = x - y } }\nout x";
    let code = crate::common::code(&right(source, "target=gfx9"));
    assert!(code.contains("s0 = s0 + 1") && code.contains("v0 = s0 * 2"), "{code}");
}
