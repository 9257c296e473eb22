//! Every command gives machine code one verdict, on the machine and the budget that are due.

use crate::common::Folder;

const MISSING_WAIT: &str = "#! target=gfx9\nregisters v0..v2\nv1 = mem[v0]\nv2 = v1 * v1\nout v2\n";

#[test]
fn machine_code_has_the_verdict_of_what_was_written() {
    let folder = Folder::new();
    folder.write("hasty.ir", MISSING_WAIT);
    for command in ["check", "run", "link", "link --pin"] {
        let judged = folder.json(1, &format!("{command} hasty.ir"));
        assert_eq!(
            (judged["verdict"].as_str(), judged["faults"][0]["line"].as_u64()),
            (Some("wrong"), Some(4))
        );
        if let Some(link) = judged["link"].as_str() {
            assert_eq!(folder.json(1, &format!("check {link}"))["faults"], judged["faults"]);
        }
    }
    let report = folder.expect(1, "link hasty.ir --report").stdout;
    assert!(
        report.contains("Wrong: stale read on allocated line 4") && !report.contains("Checked"),
        "{report}"
    );
}

#[test]
fn alloc_mends_machine_code_and_says_what_was_wrong() {
    let folder = Folder::new();
    folder.write("hasty.ir", MISSING_WAIT);
    let mended = folder.expect(0, "alloc hasty.ir");
    assert!(mended.stdout.contains("vmcnt(0)") && mended.stdout.contains("as written it is wrong"));
    assert!(mended.stderr.contains("hasty.ir:4:1"), "{}", mended.stderr);
    assert_eq!(folder.json(0, "alloc hasty.ir")["faults_as_written"][0]["line"], 4);
    folder.write("mended.ir", mended.stdout);
    folder.expect(0, "check mended.ir");
    assert!(folder.expect(0, "alloc mended.ir").stdout.ends_with("# verdict: ok\n"));
}

#[test]
fn code_is_judged_on_its_own_target_unless_another_is_set() {
    let folder = Folder::new();
    folder.write("root.ir", "in u: f32\nx = rsq u\ny = x + x\nret y\n");
    folder.write(
        "hasty.ir",
        "#! target=adreno\nregisters r0..r3\nin r0\nr0 = rsq r0\nr0 = fadd r0, r0\nret r0\n",
    );
    assert_eq!(folder.json(1, "check root.ir hasty.ir")["faults"][0]["line"], 5);
    let link = folder.expect(1, "link root.ir hasty.ir").stdout;
    folder.expect(1, &format!("check {link}"));
    let overruled = folder.expect(0, "check root.ir hasty.ir --target textbook").stderr;
    assert!(overruled.contains("asks for `target=adreno`, but it is judged with `target=textbook`"));

    folder.write("typo.ir", "ret 1\n#! target=adrenno\n");
    folder.refuses("check root.ir typo.ir", &["typo.ir:2:1", "did you mean `adreno`"]);
}

#[test]
fn what_alloc_prints_names_its_machine() {
    let folder = Folder::new();
    folder.write("root.ir", "in u: f32\nx = rsq u\ny = x + x\nret y, x, u\n");
    folder.write(
        "mine.json",
        include_str!("../../../core/targets/adreno.json").replace("\"adreno\"", "\"my gpu\""),
    );
    for flags in
        ["--target adreno", "--target mine.json", "--preset siek --regs 1", "--target gen6 --set simd=16"]
    {
        folder.write("own.ir", folder.expect(0, &format!("alloc root.ir {flags}")).stdout);
        assert_eq!(folder.expect(0, "check root.ir own.ir").stderr, "", "{flags}");
        folder.expect(0, "check own.ir");
    }
    folder.write("own.ir", folder.expect(1, "alloc root.ir --target adreno --hazards none").stdout);
    folder.expect(1, "check root.ir own.ir");
    folder.expect(1, "check own.ir");
}

#[test]
fn an_empty_or_misspelt_answer_is_called_that() {
    let folder = Folder::new();
    folder.write("pair.ir", "in a, b\nret a, b\n");
    for empty in ["", "\n# later\n"] {
        folder.write("answer", empty);
        folder.refuses("check pair.ir answer", &["it is empty"]);
    }
    folder.write("answer", "aa=r1 b=r2\n");
    folder.refuses("check pair.ir answer", &["there is no value `aa`", "answer:1:1"]);
}
