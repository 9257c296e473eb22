//! Capabilities, the passes that meet them, and the clean-ups.

use regscope_core::Verdict;
use regscope_core::generate::{self, Shape};
use regscope_core::pipeline::{Compilation, Request, compile_program};
use regscope_ir::settings::Settings;
use regscope_ir::targets::Target;
use regscope_ir::{Op, Reason};

use crate::common::{code, compilation_of, findings, programs, random_shape, refusal, right};

const CAPABILITIES: [&str; 5] = ["no-ifs", "no-loops", "no-functions", "no-continue", "no-main-return"];
const CLEANUPS: &str = "fold-constants=on split-arrays=on cse=on propagate-copies=on dead-code=on";

/// The constructs in the code that went into the allocator, by the capability that rules each out.
fn surviving(compilation: &Compilation, source: &str) -> Vec<&'static str> {
    let mut found = Vec::new();
    for function in &compilation.source.input.functions {
        let (body, labels) = (&function.body, function.label_positions());
        // Both of a loop's labels stand at its `}`: the one before its jump back, and the one after it.
        let is_at_brace = |label: usize| &source[body[label].span.bytes()] == "}";
        let is_before_jump_back = |label: usize| {
            body.get(label + 1)
                .is_some_and(|next| next.span == body[label].span && matches!(next.op, Op::Jump(_)))
        };
        for (at, inst) in body.iter().enumerate() {
            found.extend(match (inst.op, inst.op.jump_target().map(|label| labels[label] as usize)) {
                (Op::Call(name), _) if compilation.source.input.callees()[name].is_some() => {
                    Some("no-functions")
                }
                (Op::Ret, _) if function.is_entry() && at + 1 < body.len() => Some("no-main-return"),
                (_, Some(target)) if target < at => Some("no-loops"),
                (Op::Jump(_), Some(target))
                    if &source[inst.span.bytes()] == "continue" && is_before_jump_back(target) =>
                {
                    Some("no-continue")
                }
                (Op::Branch(..), Some(target))
                    if !is_at_brace(target)
                        || is_before_jump_back(target) && compilation.config.options.no_ifs =>
                {
                    Some("no-ifs")
                }
                _ => None,
            });
        }
    }
    found
}

#[test]
fn generated_programs_keep_their_results_under_all_32_combinations() {
    let target = Target::from_setting("textbook").unwrap();
    let (mut compiled, mut refused) = (0, 0);
    for seed in programs(60) {
        let source = generate::program(
            seed,
            Shape { control_flow: true, gotos: false, ..random_shape(seed) },
            &target,
        );
        for combination in 0..32 {
            let on: Vec<&str> =
                (0..5).filter(|bit| combination >> bit & 1 == 1).map(|bit| CAPABILITIES[bit]).collect();
            let cleanups = if (seed + combination) % 3 == 0 { CLEANUPS } else { "" };
            let settings = on
                .iter()
                .fold(Settings::parse(cleanups).unwrap().with("allocator", "linear"), |settings, key| {
                    settings.with(key, "on")
                });
            match compilation_of(&source, &settings) {
                Ok(compilation) => {
                    assert_eq!(
                        compilation.verdict(),
                        Verdict::Ok,
                        "seed {seed} {on:?} {cleanups}\n{source}\n{}",
                        findings(&compilation)
                    );
                    let forbidden: Vec<_> =
                        surviving(&compilation, &source).into_iter().filter(|key| on.contains(key)).collect();
                    assert!(
                        forbidden.is_empty(),
                        "seed {seed} {on:?} {forbidden:?}\n{source}\n{}",
                        compilation.code.output
                    );
                    compiled += 1;
                }
                // Every generated loop has a small bound, so only recursion and size are true reasons.
                Err(error) => {
                    let is_recursive = error.message.contains("recursion")
                        && source.contains("& 3 {")
                        && on.contains(&"no-functions");
                    assert!(
                        is_recursive || error.message.contains("unroll-size") && on.contains(&"no-loops"),
                        "seed {seed} {on:?}: {error}\n{source}"
                    );
                    refused += 1;
                }
            }
        }
    }
    println!("{compiled} compiled, {refused} refused");
    assert!(compiled > 4 * refused);
}

const SKIPPING: &str = "i = 0\nwhile i < n {\n i = i + 1\n if i & 1 { continue }\n x = x + 1\n}\nout x";

#[test]
fn each_capability_acts_alone() {
    let source = "fn twice(a) { ret a * 2 }\ni = 0\nwhile i < 3 {\n i = i + 1\n if x & 1 { out i; continue }\n if x > 9 { ret 0 }\n x = twice(x)\n}\nret x";
    for key in CAPABILITIES {
        assert!(surviving(&right(source, ""), source).contains(&key), "{key}");
        assert!(!surviving(&right(source, &format!("{key}=on")), source).contains(&key), "{key}");
    }
    let without_continue = right(SKIPPING, "no-continue=on");
    assert_eq!(surviving(&without_continue, SKIPPING).iter().filter(|&&key| key == "no-loops").count(), 1);
    assert!(
        without_continue.source.input.instructions().all(|inst| &SKIPPING[inst.span.bytes()] != "continue")
    );
}

fn counting(trips: u32) -> String {
    format!("sum = 0\ni = 0\nwhile i < {trips} {{\n sum = sum + mem[i]\n i = i + 1\n}}\nout sum")
}

#[test]
fn the_unroll_limit_holds_everywhere() {
    let has_loop = |source: &str, settings: &str| right(source, settings).code.output.contains("goto");
    assert!(
        has_loop(&counting(16), "unroll=on unroll-limit=8")
            && !has_loop(&counting(8), "unroll=on unroll-limit=8")
    );
    assert!(has_loop(&format!("fn f() {{ {} }}\nf()", counting(16)), "unroll=on inline=on unroll-limit=8"));
    assert!(has_loop(&counting(2), ""));
    assert!(!has_loop(&counting(32), "target=flat"));
}

#[test]
fn one_trip_too_many_is_refused_with_the_way_out() {
    let bottom_tested = "i = 0\nnop\nloop { out i; i = i + 1; if i >= 33 { break } }";
    for source in [&counting(33), bottom_tested] {
        let error = refusal(source, "target=flat");
        assert_eq!(error.message, "this loop runs 33 times, and the limit is 32; raise `unroll-limit`");
        assert_eq!((error.line(source), error.remedy), (Some(3), Some(("unroll-limit".into(), "33".into()))));
        right(source, "target=flat unroll-limit=33");
    }
}

#[test]
fn early_exits_and_bounded_counts_unroll() {
    for source in [
        "i = 0; while i < 8 { if mem[i] > 12 { break }; out i; i = i + 1 }; out i",
        "i = 0; while i < min(n, 6) { out i; i = i + 1 }",
        "n = n & 7; while n > 0 { n = n - 1; if n == 2 { continue }; out n }",
        "i = 0; while i < 4 { j = 0; while j < i { out j; j = j + 1 }; i = i + 1 }",
        "t = 0.0; while t < 1.0 { out ddx(u); if t > 0.6 { ret t }; t = t + 0.25 }",
    ] {
        assert!(!right(source, "target=flat").code.output.contains("goto"), "{source}");
    }
}

#[test]
fn three_nested_loops_meet_the_size_budget() {
    let source = "i = 0\nwhile i < 32 { j = 0\nwhile j < 32 { k = 0\nwhile k < 32 { x = x * k + j + i; k = k + 1 }\nj = j + 1 }\ni = i + 1 }\nout x";
    assert!(right(source, "unroll=on").stats().instructions < 4096);
    assert_eq!(refusal(source, "target=flat").remedy.unwrap().0, "unroll-size");
}

#[test]
fn what_cannot_be_lowered_is_refused_with_its_reason() {
    for (source, line, words) in [
        (SKIPPING, 2, "no known bound"),
        ("nop\nloop { out 1 }", 2, "no known bound"),
        ("nop\nif a goto L\nout 1\nL:", 2, "gotos cannot be lowered"),
        ("L: nop\nif ? goto L", 2, "gotos cannot be lowered"),
    ] {
        let error = refusal(source, "target=flat");
        assert!(error.message.contains(words) && error.line(source) == Some(line), "{error}");
    }
    assert!(refusal("fn f(a) { if a { f(a - 1) } }\nf(3)", "no-functions=on").message.contains("recursion"));
    let doubling: String =
        (1..40).map(|level| format!("fn f{level}(a) {{ ret f{0}(a) + f{0}(a) }}\n", level - 1)).collect();
    assert!(
        refusal(&format!("fn f0(a) {{ ret a + 1 }}\n{doubling}out f39(1)"), "inline=on")
            .message
            .contains("limit")
    );
}

#[test]
fn effects_are_predicated_when_an_if_is_flattened() {
    let source = "if a & 1 { mem[0] = 1; out ddx(u); discard b; c = atomic_add mem[1], 2; x = opaque(c) } else { x = 4 }\nout x";
    let compilation = right(source, "target=flat");
    assert_eq!(compilation.code.output.matches(" when ").count(), 6);
    assert_eq!(compilation.code.output.matches("select").count(), 1);
    assert_eq!(
        crate::common::checked(source, &compilation.code.output, "target=flat").verdict(),
        Verdict::Ok
    );
}

#[test]
fn an_inlined_function_starts_afresh_on_each_call() {
    let source = "fn f(a) { array t[2]; if a & 1 { k = 5; t[0] = 7 }; ret k + t[0] }\ni = 0\nwhile i < 3 { i = i + 1; out f(i) }";
    assert_eq!(
        right(source, "inline=on").outputs().iter().map(|output| output.1).collect::<Vec<_>>(),
        [12, 0, 12]
    );
    right(
        "fn g(a) { L: a = phi(entry: a, L: b); b = a - 1; if b > 0 goto L; ret b }\nout g(x), g(3)",
        "no-functions=on",
    );
}

#[test]
fn a_target_sets_capabilities_by_stage() {
    let target = r#"{"format": 1, "name": "old", "files": [{"name": "r", "title": "R", "prefix": "r", "size": 8, "budget": 8}],
        "capabilities": {"no-loops": true}, "stages": {"vertex": {"no-loops": false}}}"#;
    let no_loops = |stage: &str, pairs: &str| {
        compilation_of(&format!("{stage}\nEND"), &Settings::parse(pairs).unwrap().with("target", target))
            .unwrap()
            .settings()
            .0["no-loops"]
            .clone()
    };
    assert_eq!(
        [no_loops("FRAG", ""), no_loops("VERT", ""), no_loops("FRAG", "no-loops=off")],
        ["on", "off", "off"]
    );
}

#[test]
fn each_cleanup_has_its_own_switch() {
    let cases = [
        ("fold-constants", "k = 2 * 3; if k > 5 { out k + 1 } else { out 0 }", "r1 = 6; r1 = 7; out 7"),
        ("split-arrays", "array t[2]; t[1] = a; out t[5]", "in r1; out r1"),
        ("cse", "x = a + 1; y = 1 + a; out x, y", "in r1; r1 = r1 + 1; out r1, r1"),
        ("propagate-copies", "b = a; out b; a = 1; out b, a", "in r1; r2 = r1; out r1; r1 = 1; out r2, r1"),
        (
            "dead-code",
            "x = 1; x = 2; k = 0; L: k = k + 1; if ? goto L; out x",
            "r1 = 2; L:; if ? goto L; out r1",
        ),
    ];
    for (key, source, expected) in cases {
        let cleaned = right(source, &format!("{key}=on"));
        assert_eq!(code(&cleaned), expected);
        assert_ne!(code(&cleaned), code(&right(source, "")), "{key}");
    }
}

#[test]
fn ssa_gives_each_definition_a_name() {
    let compilation = right("x = 1; L: x = x + 1; x = x * 2; if x < 50 goto L; out x", "naming=ssa");
    let written = compilation
        .source
        .input
        .instructions()
        .filter(|inst| inst.origin.reason != Reason::Phi)
        .flat_map(|inst| inst.def_vars());
    assert_eq!(written.collect::<std::collections::BTreeSet<_>>().len(), 3);
    assert_eq!((compilation.source.input.entry().vars.len(), compilation.stats().moves), (4, 0));
}

#[test]
fn the_history_lists_only_the_passes_that_changed_something() {
    let settings = Settings::parse(CLEANUPS).unwrap().with("target", "flat");
    let compilation =
        compile_program(&counting(3), &settings, &Request { passes: true, ..Request::default() }).unwrap();
    let listed: Vec<_> =
        compilation.source.passes.iter().map(|pass| (pass.name, pass.instructions)).collect();
    assert_eq!(
        listed,
        [("As read", 8), ("Unroll loops", 12), ("Fold constants", 12), ("Remove dead code", 7)]
    );
    assert_eq!(compilation.code.output, compilation_of(&counting(3), &settings).unwrap().code.output);
}

#[test]
fn the_example_spills_once_it_is_unrolled() {
    let spills = |limit: u32| {
        right(include_str!("../../../../examples/unroll.ir"), &format!("unroll-limit={limit}")).stats().spills
    };
    assert!(spills(7) == 0 && spills(8) > 0);
}

#[test]
fn a_new_variable_never_takes_the_name_of_an_array() {
    let source = "in i\narray x'2[2]\nx = i\nx'2[i] = x\nx = x'2[0]\nret x";
    for naming in ["webs", "ssa"] {
        let compilation = right(source, &format!("naming={naming}"));
        let printed = regscope_ir::text::print(&compilation.source.input, &compilation.config.target);
        assert!(printed.contains("x'3"), "{printed}");
        right(&printed, "");
    }
}
