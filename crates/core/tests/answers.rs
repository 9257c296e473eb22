//! What an answer may choose for itself, and what it may not.

mod common;

use common::{checked, compiled, findings};
use regscope_core::report::Report;
use regscope_core::{Settings, Verdict, compile};

#[track_caller]
fn wrong(source: &str, answer: &str, settings: &str, words: &str) {
    let done = checked(source, answer, settings);
    let first = done.faults.first().map(|fault| done.explain(fault));
    assert!(first.is_some_and(|first| first.contains(words)), "{}", findings(&done));
}

#[track_caller]
fn ok(source: &str, answer: &str, settings: &str) {
    let done = checked(source, answer, settings);
    assert_eq!(done.verdict(), Verdict::Ok, "{}", findings(&done));
}

#[test]
fn the_budget_is_the_sources_or_else_the_answers_or_else_the_targets() {
    let source = "in a, b; c = a + b; d = c + a; e = d + b; ret e";
    let answer = "in r1, r2; r3 = r1 + r2; r3 = r3 + r1; r3 = r3 + r2; ret r3";
    let listing = format!("registers r1..r3; {answer}");
    for answer in [answer, &listing] {
        wrong(&format!("registers r1, r2; {source}"), answer, "", "r3 is outside the budget of 2");
        wrong(
            &format!("#! regs=2\n{source}"),
            &format!("#! regs=3\n{answer}"),
            "",
            "outside the budget of 2",
        );
    }
    assert_eq!(checked(source, &listing, "").machine.budgets, [3]);
    let default = compiled(source, "").machine.budgets;
    assert_eq!(checked(source, answer, "").machine.budgets, default);
    wrong(source, &answer.replace("r3", &format!("r{}", default[0] + 1)), "", "outside the budget");
}

#[test]
fn a_registers_line_that_is_too_short_is_raised_for_answers_too() {
    let source = "registers r1; in a, b; r1 = a + b; ret r1";
    ok(source, &compiled(source, "").output, "");
}

#[test]
fn the_registers_that_an_answer_uses_do_not_set_the_convention() {
    let (source, answer) =
        ("in a; b = f(a); c = a + b; ret c", "in r1; r2 = r1; r1 = f(r1); r1 = r2 + r1; ret r1");
    wrong(source, answer, "", "may overwrite it");
    ok(source, answer, "regs=2");
}

#[test]
fn named_registers_match_by_name() {
    let source = "registers eax, ebx; in a; eax = a + 1; ret eax";
    wrong(source, "registers ebx, eax; in ebx; ebx = ebx + 1; ret ebx", "", "names the register eax");
    ok(source, "registers ebx, eax; in ebx; eax = ebx + 1; ret eax", "");
    ok(source, "in ebx; eax = ebx + 1; ret eax", "");
    ok(source, "registers other, eax; in other; eax = other + 1; ret eax", "");
}

#[test]
fn the_page_judges_machine_code_as_written_and_offers_it_mended() {
    let source = "#! target=gfx9\nregisters v0..v2\nv1 = mem[v0]\nv2 = v1 * v1\nout v2\n";
    let basic = regscope_core::compile_if_basic(source, &Settings::default()).unwrap().unwrap();
    for done in [basic, compile(source, &Settings::default()).unwrap()] {
        let report = Report::new(&done, source);
        assert_eq!(report.verdict(), "Wrong: stale read on allocated line 4");
        ok(source, &report.mended.unwrap(), "");
    }
}
