//! Which line the checker blames, where the mistake and its effect are apart.

mod common;

use common::checked;

#[track_caller]
fn only_fault(source: &str, code: &str, settings: &str) -> String {
    let done = checked(source, code, settings);
    assert_eq!(done.faults.len(), 1, "{}", common::findings(&done));
    done.explain(&done.faults[0])
}

#[test]
fn a_write_over_a_late_result_is_blamed_and_not_the_read_after_it() {
    let fault = only_fault("a = mem[0]\nb = 7\nout b", "v0 = mem[0]\nv0 = 7\nout v0", "target=gfx9");
    assert!(
        fault.starts_with("Line 2 writes v0, and line 1, `v0 = mem[0]`, may then overwrite it."),
        "{fault}"
    );
}

#[test]
fn a_stale_read_of_another_member_of_the_tuple_still_comes_first() {
    let code = "(v0, v1) = tex t, 0.5\nv1 = 7\nout v0";
    let fault = only_fault("(a, b) = tex t, 0.5\nout a", code, "target=gfx9");
    assert!(fault.starts_with("Line 3 reads v0 before line 1"), "{fault}");
}

const TWO: &str = "a = mem[0]\nb = mem[1]\nout a";

#[test]
fn the_store_that_overwrites_a_slot_is_blamed() {
    let code = "r1 = mem[0]\nspill [0], r1\nr1 = mem[1]\nspill [0], r1\nr2 = reload [0]\nout r2";
    assert_eq!(
        only_fault(TWO, code, ""),
        "Line 6 reads r2 expecting `a`, but line 4 overwrote [0] with `b` before line 5 reloaded it."
    );
}

#[test]
fn a_reload_from_the_wrong_slot_is_blamed_itself() {
    let code = "r1 = mem[0]\nspill [0], r1\nr1 = mem[1]\nspill [1], r1\nr2 = reload [1]\nout r2";
    assert_eq!(only_fault(TWO, code, ""), "Line 6 reads r2 expecting `a`, but line 5 put `b` there.");
    let reused = "r1 = mem[0]\nr2 = mem[1]\nspill [0], r2\nr2 = reload [0]\nout r2\nspill [0], r1";
    assert_eq!(only_fault(TWO, reused, ""), "Line 5 reads r2 expecting `a`, but line 4 put `b` there.");
}

#[test]
fn the_store_is_found_in_one_arm_and_round_a_loop() {
    let source = "in a, c\nif c goto L\nb = mem[1]\nL: out a";
    let arm = "in [0], r1\nif r1 goto L\nr1 = mem[1]\nspill [0], r1\nL:";
    assert_eq!(
        only_fault(source, &format!("{arm} r1 = reload [0]\nout r1"), ""),
        "Line 6 reads r1 expecting `a`, but line 4 overwrote [0] with `b` before line 5 reloaded it."
    );
    assert_eq!(
        only_fault(source, &format!("{arm} out [0]"), "memory-operands=on"),
        "Line 5 reads [0] expecting `a`, but line 4 put `b` there."
    );

    let source = "in a\nL: out a\nb = mem[1]\nif b goto L";
    let code = "in [0]\nL: r1 = reload [0]\nout r1\nr1 = mem[1]\nspill [0], r1\nif r1 goto L";
    let done = checked(source, code, "");
    assert_eq!(
        done.explain(&done.faults[0]),
        "Line 3 reads r1 expecting `a`, but line 5 overwrote [0] with `b` before line 2 reloaded it, \
         on the second trip round the loop."
    );
}
