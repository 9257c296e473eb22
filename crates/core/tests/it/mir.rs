//! LLVM's MIR: reading it, checking a pair, and allocating it again.

use regscope_backend::alloc::Location;
use regscope_core::Verdict;
use regscope_core::pipeline::{Compilation, Request, compile_program};
use regscope_core::reduce::{Original, Property, Reducer};
use regscope_explain::report::{self, compare_allocators};
use regscope_ir::choice::Choice;
use regscope_ir::settings::{Allocator, Language, Settings};
use regscope_readers::language_of;

const BLEND: &str = include_str!("../../../../examples/mir/blend.mir");
const STALE: &str = include_str!("../../../../examples/mir/stale_slot.mir");

fn compile(source: &str, allocated: Option<&str>, settings: &str) -> Compilation {
    let request = Request { allocated, ..Request::default() };
    let done = compile_program(source, &Settings::parse(settings).unwrap(), &request)
        .unwrap_or_else(|error| panic!("{error}"));
    report::of_program(&done, source);
    done
}

/// A `|` starts a line, so the allocated side's lines count from 1.
fn pair(target: &str, before: &str, after: &str) -> Compilation {
    let [before, after] = [before, after].map(|side| format!("bb.0: | {side}").replace(" | ", "\n"));
    compile(&before, Some(&after), &format!("language=mir target={target}"))
}

fn said(done: &Compilation) -> String {
    done.diagnostics().into_iter().chain(done.doubts()).map(|own| own.message).collect::<Vec<_>>().join("\n")
}

#[track_caller]
fn expect(done: &Compilation, verdict: Verdict, words: &str) {
    assert!(done.verdict() == verdict && said(done).contains(words), "{:?}: {}", done.verdict(), said(done));
}

/// The pair is right, and each change to the allocated side makes it wrong with these words.
#[track_caller]
fn right_until(target: &str, before: &str, after: &str, changes: &[(&str, &str, &str)]) {
    expect(&pair(target, before, after), Verdict::Ok, "");
    for (old, new, words) in changes {
        assert!(after.contains(old), "{old}");
        expect(&pair(target, before, &after.replacen(old, new, 1)), Verdict::Wrong, words);
    }
}

const SLOT: &str = "%stack.0, 1, $noreg, 0, $noreg";

#[test]
fn a_value_is_followed_through_a_spill_and_past_a_call() {
    right_until(
        "riscv",
        "%0:gpr = COPY $x10 | %1:gpr = LD %0, 0 | PseudoCALL @f, csr_ilp32d_lp64d | SD %1, %0, 8 | PseudoRET",
        "$x8 = COPY $x10 | $x5 = LD $x8, 0 | SD $x5, %stack.0, 0 :: (store (s64) into %stack.0) | PseudoCALL @f, csr_ilp32d_lp64d \
         | $x5 = LD %stack.0, 0 :: (load (s64) from %stack.0) | SD $x5, $x8, 8 | PseudoRET",
        &[
            ("$x5 = LD $x8", "$x8 = LD $x8", "Line 7 reads $x8 expecting %0, but line 3 put %1 there."),
            (
                "| $x5 = LD %stack.0, 0 :: (load (s64) from %stack.0) ",
                "",
                "the call on line 5 may overwrite it",
            ),
            ("LD %stack.0", "LD %stack.1", "nothing has put it in %stack.1; line 6 copies that to $x5"),
            (
                "SD $x5, %stack.0, 0 :: (store (s64)",
                "SW $x5, %stack.0, 0 :: (store (s32)",
                "Line 7 reads $x5 expecting %1",
            ),
        ],
    );
}

#[test]
fn a_call_keeps_only_the_low_half_of_a_vector_register() {
    let before =
        |class: &str, load: &str| format!("%0:{class} = {load} $x0, 0 | BL @f, csr_aarch64_aapcs | USE %0");
    let after =
        |name: &str, load: &str| format!("{name} = {load} $x0, 0 | BL @f, csr_aarch64_aapcs | USE {name}");
    expect(&pair("aarch64", &before("fpr64", "LDRDui"), &after("$d8", "LDRDui")), Verdict::Ok, "");
    expect(
        &pair("aarch64", &before("fpr128", "LDRQui"), &after("$q8", "LDRQui")),
        Verdict::Wrong,
        "the call on line 3",
    );
}

#[test]
fn a_mask_is_read_from_a_log_and_an_unknown_one_is_a_doubt() {
    let across = |mask: &str| {
        pair(
            "riscv",
            &format!("%0:gpr = LD $x10, 0 | CALL {mask} | USE %0"),
            &format!("$x5 = LD $x10, 0 | CALL {mask} | USE $x5"),
        )
    };
    expect(&across("<regmask $x1 $x5>"), Verdict::Ok, "");
    expect(&across("<regmask $x1 $x8>"), Verdict::Wrong, "the call");
    expect(&across("<regmask $x1 $x8 and 56 more...>"), Verdict::Wrong, "the call");
    expect(&across("<regmask $x1 $x8 and 9 more...>"), Verdict::Partial, "Unless its mask keeps more");
    expect(&across("csr_of_the_future"), Verdict::Partial, "Unless its mask keeps more");
}

#[test]
fn parts_of_registers_overlap() {
    right_until(
        "x86-64",
        "%0:gr32_abcd = COPY $edi | %1:gr8 = SETCCr 4, implicit $eflags | %2:gr8 = COPY %0.sub_8bit_hi | USE %0, %1, %2",
        "$eax = COPY $edi | $cl = SETCCr 4, implicit $eflags | $dl = COPY $ah | USE $eax, $cl, $dl",
        &[
            ("$cl = SET", "$ah = SET", "reads $eax expecting %0, but line 3 put %1 there"),
            ("COPY $ah", "COPY $al", "reads $dl expecting %2"),
        ],
    );
    right_until(
        "aarch64",
        "%0:qq = LD1Twov2d $x0 | USE %0.qsub1, %0",
        "$q0_q1 = LD1Twov2d $x0 | $q1_q2 = COPY $q0_q1 | USE $q2, $q1_q2",
        &[("USE $q2", "USE $q1", "reads $q1 expecting %0.qsub1")],
    );
}

#[test]
fn a_constant_may_be_made_again_in_another_form_but_not_over_live_flags() {
    right_until(
        "x86-64",
        "%0:gr32 = MOV32r0 implicit-def dead $eflags | CMP32ri $edi, 1, implicit-def $eflags | USE %0, implicit $eflags",
        "CMP32ri $edi, 1, implicit-def $eflags | $eax = MOV32ri 0 | USE $eax, implicit $eflags",
        &[
            ("MOV32ri 0", "MOV32ri 256", "line 3 put another constant there"),
            (
                "MOV32ri 0",
                "MOV32r0 implicit-def dead $eflags",
                "reads $eflags expecting $eflags, but line 3 spoils all or part of it",
            ),
        ],
    );
}

#[test]
fn folded_operands_are_followed() {
    let (load, store) = (":: (load (s32) from %stack.0)", ":: (store (s32) into %stack.0)");
    right_until(
        "x86-64",
        "%0:gr32 = COPY $edi | %1:gr32 = COPY $esi | %0 = ADD32rr %0, %1 | TEST32rr %0, %0 | TEST32rr %1, %0 | %1 = SUB32rr %1, %0 | USE %1",
        &format!(
            "MOV32mr {SLOT}, $edi {store} | ADD32mr {SLOT}, $esi {store}, (load (s32) from %stack.0) | CMP32mi {SLOT}, 0 {load} \
             | TEST32mr {SLOT}, $esi {load} | $esi = SUB32rm $esi, {SLOT} {load} | USE $esi"
        ),
        &[
            ("ADD32mr %stack.0", "ADD32mr %stack.1", "Line 3 reads %stack.1 expecting %0"),
            ("CMP32mi %stack.0", "CMP32mi %stack.1", "Line 4 reads %stack.1"),
            ("$esi :: (load", "$edi :: (load", "Line 5 does not read the sources of `TEST32rr %1, %0`"),
            ("$esi, %stack.0, 1, $noreg, 0", "$esi, %stack.0, 1, $noreg, 4", "Line 6 reads %stack.0"),
        ],
    );
    right_until(
        "riscv",
        "%0:gpr = COPY $x10 | %1:gpr = ADDIW %0, 0 | USE %1",
        "SD $x10, %stack.0, 0 :: (store (s64) into %stack.0) | $x5 = LW %stack.0, 0 :: (load (s32) from %stack.0) | USE $x5",
        &[("SD $x10", "SD $x11", "Line 3 reads %stack.0 expecting %0")],
    );
}

#[test]
fn anything_will_do_on_the_path_where_a_value_is_undefined() {
    right_until(
        "riscv",
        "%0:gpr = IMPLICIT_DEF | BEQ $x10, $x0, %bb.2 | bb.1: | %0 = LD $x10, 0 | bb.2: | USE %0",
        "BEQ $x10, $x0, %bb.2 | bb.1: | $x5 = LD $x10, 0 | $x6 = COPY $x5 | bb.2: | USE $x6",
        &[("COPY $x5", "COPY $x7", "Line 7 reads $x6 expecting %0")],
    );
}

#[test]
fn an_early_clobber_and_a_tie_are_checked() {
    right_until(
        "aarch64",
        "%0:gpr64 = COPY $x0 | early-clobber %1:gpr64 = OP %0 | %1 = INC %1(tied-def 0) | USE %1",
        "early-clobber $x1 = OP $x0 | $x1 = INC $x1(tied-def 0) | USE $x1",
        &[
            ("clobber $x1", "clobber $x0", "line 2 spoils all or part of it"),
            ("$x1 = INC", "$x2 = INC", "$x2 is tied to $x1"),
        ],
    );
}

#[test]
fn an_exception_leaves_before_the_copies_after_its_call() {
    let rest = "B %bb.1 | bb.1: | RET | bb.2 (landing-pad):";
    let (head, call) = ("successors: %bb.1, %bb.2", "BL @f, csr_aarch64_aapcs");
    let before = format!("{head} | %0:gpr64 = LDRXui $x0, 0 | {call} | {rest} | USE %0");
    let after = |middle: String| {
        pair("aarch64", &before, &format!("{head} | $x19 = LDRXui $x0, 0 | {middle} | {rest} | USE $x20"))
    };
    expect(&after(format!("$x20 = COPY $x19 | {call}")), Verdict::Ok, "");
    expect(&after(format!("{call} | $x20 = COPY $x19")), Verdict::Wrong, "expecting %0");
}

#[test]
fn a_dead_instruction_may_go_and_no_other() {
    let before = "%0:gpr = ADD $x10, $x11 | %1:gpr = SUB $x10, $x11 | USE %1";
    expect(&pair("riscv", before, "$x5 = SUB $x10, $x11 | USE $x5"), Verdict::Ok, "");
    expect(&pair("riscv", before, "$x5 = ADD $x10, $x11 | USE $x5"), Verdict::Wrong, "expecting %1");
}

#[test]
fn what_cannot_be_followed_is_partial() {
    let before = "%0:gpr = LD $x10, 0 | USE %0";
    for (after, words) in [
        ("$x5 = LD $x10, 0 | $x6 = NOVEL $x5 | USE $x6", "Line 3, `$x6 = NOVEL $x5`, has no counterpart"),
        ("$x5 = LD $x10, 0 | what is this? | USE $x5", "Line 3: this line is not understood"),
        (
            &*format!("$x5 = LD $x10, 0 | USE $x5{}", ", 0".repeat(2000)),
            "Line 3: this line is not understood",
        ),
        ("$q5 = LD $x10, 0 | USE $w5", "what `$q5` overlaps"),
        ("$x5 = LD $x10, 0 | bb.1: | USE $x5", "differ by more than an allocation"),
        ("%0:gpr = LD $x10, 0 | USE %0 ", "still has virtual registers"),
    ] {
        expect(&pair("riscv", before, after), Verdict::Partial, words);
    }
    expect(
        &pair("unknown", before, "$x5 = LD $x10, 0 | USE $x6"),
        Verdict::Partial,
        "reads $x6 expecting %0",
    );
    let [before, after] = [1, 2].map(|side| STALE.split("---").nth(side).unwrap());
    expect(&compile(before, None, ""), Verdict::Partial, "its code after allocation is not here");
    expect(&compile(after, None, ""), Verdict::Partial, "its code before allocation is not here");
}

#[test]
fn a_log_is_read_at_the_dumps_round_its_last_allocator() {
    let dump = |title: &str, properties: &str, body: &str| {
        format!(
            "# *** IR Dump After {title} ***:\n# Machine code for function f: {properties}\n\n0B\tbb.0:\n{body}\n# End machine code for function f.\n"
        )
    };
    let log = [
        dump("Finalize ISel", "IsSSA", "16B\t%0:gpr = OLD $x10\n32B\tPseudoRET implicit %0:gpr"),
        dump("Live Register Matrix", "NoPHIs", "16B\t%0:gpr = LD $x10, 0\n32B\tPseudoRET implicit %0:gpr"),
        dump(
            "Greedy Register Allocator",
            "NoPHIs",
            "16B\t%7:gpr = LD $x10, 0\n32B\tPseudoRET implicit %7:gpr",
        ),
        dump("Virtual Register Rewriter", "NoVRegs", "16B\t$x5 = LD $x10, 0\n32B\tPseudoRET implicit $x6"),
        dump("Prologue", "NoVRegs", "16B\tPseudoRET"),
    ];
    for text in [
        log.concat(),
        log.concat().replace('\n', "\r\n"),
        format!("\u{feff}It fails:\n```\n{}```\n", log.concat()),
    ] {
        expect(&compile(&text, None, ""), Verdict::Wrong, "reads $x6 expecting %0");
    }
}

#[test]
fn mir_and_its_processor_are_told_from_the_text() {
    for (text, target) in [
        (BLEND, "x86-64"),
        (STALE, "riscv"),
        ("%1:vgpr_32 = COPY $vgpr0", "amdgpu"),
        ("%1:dregs = COPY $r24", "unknown"),
    ] {
        assert_eq!(language_of(text), Language::Mir, "{text}");
        assert_eq!(compile(text, None, "").machine.target.name, target);
    }
    for other in [
        "%t1 = ADD %a, %b",
        "v1: %23:v[1] = v_add_f32 %1:v[0], %2:v[2]",
        "%5 = OpLoad %float %3",
        "$t0 = $t1 + 1",
    ] {
        assert_ne!(language_of(other), Language::Mir, "{other}");
    }
}

#[test]
fn pressure_needs_no_table_and_follows_the_members_of_tuples() {
    let peaks = |text: &str| {
        let done = compile(&text.replace(" | ", "\n"), None, "");
        let files = done.stats().files.iter().filter(|file| file.max_live > 0);
        files.map(|file| format!("{} {}", file.name, file.max_live)).collect::<Vec<_>>().join(", ")
    };
    assert_eq!(
        peaks("%0:ints = LOAD | %1:ints = LOAD | %2:floats = LOAD | USE %0, %1, %2"),
        "ints 2, floats 1"
    );
    assert_eq!(
        peaks("%0:vreg_128 = LOAD | USE %0.sub0_sub1_sub2 | %1:vreg_128 = LOAD | USE %0.sub3, %1"),
        "vgpr 5"
    );
    let both = pair("unknown", "%0:ints = LOAD | USE %0", "$r1 = LOAD | USE $r1");
    assert_eq!(both.stats().files[0].max_live, 1);
}

#[test]
fn the_timeline_has_llvms_spills() {
    let done = compile(BLEND, None, "");
    expect(&done, Verdict::Ok, "");
    assert_eq!((done.spilled().len(), done.stats().stores, done.stats().memory_operands), (2, 2, 2));
    let report = report::of_program(&done, BLEND);
    let place =
        |name: &str| report.place_name(report.values.iter().position(|value| value.name == name).unwrap());
    assert_eq!(["%5", "%10", "%7"].map(place), ["$r15", "$rbx", "mem"]);
    let done = compile(
        &STALE.replace(
            "    $x8 = ADDI $x8",
            "    SD $x12, %stack.0, 0 :: (store (s64) into %stack.0)\n    $x8 = ADDI $x8",
        ),
        None,
        "",
    );
    expect(&done, Verdict::Ok, "");
    let sum = done.source.input.functions[0].vars.iter().find(|own| own.1.name == "%2").unwrap().0;
    let in_slot =
        done.code.allocations[0].locations[sum].iter().map(|own| matches!(own.location, Location::Slot(_)));
    assert_eq!(in_slot.collect::<Vec<_>>(), [true, false]);
}

#[test]
fn every_allocator_is_judged_beside_llvm() {
    for allocator in Allocator::VALUES.iter().filter(|&&own| own != Allocator::Trivial) {
        for budget in [15, 8] {
            let done =
                compile(BLEND, None, &format!("reallocate=on allocator={} regs={budget}", allocator.word()));
            expect(&done, Verdict::Ok, "");
            assert!(
                done.code.output.contains("%spill.") && !done.code.output.contains(":gr"),
                "{}",
                done.code.output
            );
        }
    }
    let rows = compare_allocators(STALE, &Settings::default(), &Request::default());
    let words: Vec<_> = rows.iter().flatten().map(|row| row.word()).collect();
    assert_eq!(
        (rows.len(), words[0], words[words.len() - 1]),
        (Allocator::VALUES.len() + 1, "checked", "wrong")
    );
}

#[test]
fn a_fault_is_told_with_its_path_and_reduces_to_a_pair() {
    let told = "Line 34 reads $x12 expecting %2, but line 28 put another constant in $x12; line 29 copies that to %stack.0; \
                line 33 copies that to $x12, by way of bb.1.";
    expect(&compile(STALE, None, ""), Verdict::Wrong, told);
    let wrong = BLEND.replace("ADD64rm killed $rax, %stack.0", "ADD64rm killed $rax, %stack.1");
    let (before, after) = wrong.split_at(wrong.rfind("---").unwrap());
    let original =
        Original { source: before, settings: &Settings::default(), allocated: Some(after), read: None };
    let mut reducer = Reducer::new(original, Property::Wrong, &mut |_| true).unwrap();
    while !reducer.is_done() {
        reducer.step(&mut |_| true);
    }
    let small = reducer.best().text();
    assert!(small.lines().count() <= 12 && small.contains("ADD64rr") && small.contains("ADD64rm"), "{small}");
    expect(&compile(&small, None, ""), Verdict::Wrong, "reads %stack.1");
}

#[test]
fn the_manuals_target_describes_another_processor() {
    let json =
        include_str!("../../../../docs/mir.md").split("```json").nth(1).unwrap().split("```").next().unwrap();
    let verdict = |register: &str| {
        let after =
            format!("$r10 = COPY $r12\n{register} = MOV8rm $r13, 0 :: (load (s8))\nUSE $r10, {register}");
        let request = Request { allocated: Some(&after), ..Request::default() };
        let before = "%0:gr16 = COPY $r12\n%1:gr8 = MOV8rm $r13, 0 :: (load (s8))\nUSE %0, %1";
        compile_program(before, &Settings::default().with("target", json), &request).unwrap().verdict()
    };
    assert_eq!((verdict("$r11b"), verdict("$r10b")), (Verdict::Ok, Verdict::Wrong));
}

#[test]
fn the_width_of_spill_code_is_its_opcodes() {
    let (load, store) = (":: (load (s64) from %stack.0)", ":: (store (s64) into %stack.0)");
    right_until(
        "x86-64",
        "%0:gr64 = COPY $rdi | %1:gr64 = COPY $rsi | USE %0 | %1 = ADD64rr %1, %0 | USE %1",
        &format!(
            "MOV64mr {SLOT}, $rdi {store} | $rax = MOV64rm {SLOT} {load} | USE $rax | $rsi = ADD64rm $rsi, {SLOT} {load} | USE $rsi"
        ),
        &[
            ("MOV64mr", "MOV32mr", "Line 4 reads $rax"),
            ("$rax = MOV64rm", "$rax = MOV32rm", "line 3 spoils all or part of it"),
            // A write of 32 bits clears the upper half.
            ("USE $rax", "$ecx = COPY $eax | $eax = COPY $ecx | USE $rax", "line 5 spoils all or part of it"),
        ],
    );
    right_until(
        "x86-64",
        "%0:vr128 = MOVAPSrm $rip, 1, $noreg, %const.0, $noreg :: (load (s128) from constant-pool) | USE %0",
        "$xmm0 = MOVAPSrm $rip, 1, $noreg, %const.0, $noreg :: (load (s128) from constant-pool) | USE $xmm0",
        &[("MOVAPSrm", "MOVSSrm", "line 2 spoils")],
    );
}

#[test]
fn only_what_commutes_may_be_folded_the_other_way_round() {
    for (stem, form, verdict) in [
        ("VADDSD", "", Verdict::Ok),
        ("VMULPSY", "", Verdict::Ok),
        ("VADDSD", "_Int", Verdict::Wrong),
        ("VADDSUBPS", "", Verdict::Wrong),
    ] {
        let before =
            format!("%0:vr128 = COPY $xmm0 | %1:vr128 = COPY $xmm1 | %2:vr128 = {stem}rr{form} %0, %1");
        let after = format!("VMOVAPSmr {SLOT}, $xmm0 | $xmm0 = {stem}rm{form} $xmm1, {SLOT}");
        expect(&pair("x86-64", &before, &after), verdict, "");
    }
}

#[test]
fn edges_reserved_registers_and_thrown_values_are_minded() {
    right_until(
        "riscv",
        "%0:gpr = LD $x10, 0 | BNE $x11, $x0, %bb.2 | bb.1: | NOP | bb.2: | USE %0",
        "$x5 = LD $x10, 0 | $x6 = COPY $x5 | BNE $x11, $x0, %bb.2 | bb.1: | NOP | bb.2: | USE $x6",
        &[
            (
                "$x6 = COPY $x5 | BNE $x11, $x0, %bb.2",
                "BNE $x11, $x0, %bb.2 | $x6 = COPY $x5",
                "by way of bb.2",
            ),
            ("$x6 = COPY $x5", "$x2 = COPY $x5 | $x6 = COPY $x2", "$x2 is reserved"),
        ],
    );
    let head = "successors: %bb.1 | CALL csr_64 | bb.1 (landing-pad): | liveins: $rax";
    right_until(
        "x86-64",
        &format!("{head} | %0:gr64 = COPY $rax | USE %0"),
        &format!("{head} | USE $rax"),
        &[("USE", "$rax = COPY $rbx | USE", "expecting %0")],
    );
}

#[test]
fn the_allocators_refuse_what_they_would_get_wrong() {
    for (line, words) in [
        ("CALL csr_noregs", "convention"),
        ("%1:vr128 = PHI", "PHI"),
        ("PUSH32r %0, implicit $esp", "i386"),
        ("%1:tile = NEW", "`tile`"),
    ] {
        let text = format!("%0:gr32 = COPY $edi\n{line}\nUSE %0");
        let error =
            compile_program(&text, &Settings::default().with("reallocate", "on"), &Request::default())
                .unwrap_err();
        assert!(error.message.contains(words), "{error}");
    }
}

#[test]
fn the_width_of_risc_v_and_mir_behind_much_ir_are_told() {
    let width =
        |line: &str| compile(&format!("%0:gpr = COPY $x10\n{line}\nPseudoRET"), None, "").machine.target.name;
    assert_eq!([width("FSD $f0_d, %0, 0 :: (store (s64))"), width("SD %0, %0, 0")], ["riscv32", "riscv"]);
    let metadata = "  !1 = !{}\n".repeat(500);
    assert_eq!(
        language_of(&format!(
            "--- |\n  define void @f() {{\n{metadata}...\n---\nname: f\ntracksRegLiveness: true\n"
        )),
        Language::Mir
    );
}

#[test]
fn ssa_keeps_what_crosses_a_call_in_a_callee_saved_register() {
    let before = STALE.split("---").nth(1).unwrap();
    let done = compile(before, None, "reallocate=on");
    let in_loop = done.code.output.split("bb.").nth(2).unwrap();
    assert!(done.stats().stores == 0 && !in_loop.contains("COPY"), "{}", done.code.output);
}
