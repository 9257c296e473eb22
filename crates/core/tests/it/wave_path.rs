//! On random branching code with per-wave hazards, the checker finds whatever any run shows, and the
//! inserter leaves nothing for it to find.

use fastrand::Rng;

use crate::common::{compilation_of, compiled, findings, programs};

/// Gotos in any direction round scalar loads, overwrites and waits. Only `?` jumps back, so that it ends.
fn tangle(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let blocks = rng.u32(3..9);
    let mut text = "registers v0..v3, s0..s3\nin v0, s0, s1, s2\n".to_owned();
    for block in 0..blocks {
        text += &format!("L{block}:\n");
        let (register, forward) = (rng.u8(1..3), rng.u32(block + 1..=blocks));
        text += &match rng.u8(..6) {
            0 | 1 => format!("s{register} = ldc k{block}\n"),
            2 => format!("s{register} = {}\n", 100 + block),
            3 => "s_waitcnt lgkmcnt(0)\n".to_owned(),
            _ => String::new(),
        };
        text += &match rng.u8(..12) {
            0..3 => format!("if ? goto L{forward}\n"),
            3 | 4 => format!("if v0 > {} goto L{forward}\n", rng.u8(..9)),
            5 => format!("if s0 > {} goto L{forward}\n", rng.u8(..9)),
            6 => format!("if ? goto L{}\n", rng.u32(..=block)),
            7..10 => format!("goto L{forward}\n"),
            10 => "ret\n".to_owned(),
            _ => String::new(),
        };
    }
    text + &format!("L{blocks}:\n")
}

#[test]
fn no_run_meets_a_hazard_that_the_checker_missed() {
    let lanes_only = include_str!("../../targets/gfx9.json").replace("\"runs_both_arms\": true,", "");
    let mut only_on_the_waves_path = 0;
    for seed in programs(1500) {
        let source = tangle(seed);
        let written = compiled(&source, "target=gfx9 scope=written");
        if written.findings.actual.stale.is_empty() {
            continue;
        }
        assert!(!written.findings.faults.is_empty(), "seed {seed}\n{}", findings(&written));
        let mended = compiled(&compiled(&source, "target=gfx9").code.output, "target=gfx9 scope=written");
        assert!(
            mended.findings.faults.is_empty() && mended.findings.actual.stale.is_empty(),
            "seed {seed}\n{}",
            findings(&mended)
        );
        let by_lanes = compilation_of(&source, &written.settings().with("target", &lanes_only));
        only_on_the_waves_path += usize::from(by_lanes.unwrap().findings.faults.is_empty());
    }
    assert!(only_on_the_waves_path >= 5, "{only_on_the_waves_path}");
}
