//! Each stated limit: input at it is taken, and input just past it is refused with the limit's figure.

use regscope_core::pipeline::{Request, compile_program, compile_with};
use regscope_ir::limits::*;
use regscope_ir::settings::Settings;
use regscope_ir::targets::Target;
use regscope_ir::{Result, text};
use regscope_readers::tgsi;

use crate::common::{refusal, right};

/// `read` is given the limit, and then one more.
#[track_caller]
fn holds<T>(limit: usize, read: impl Fn(usize) -> Result<T>) {
    if let Err(error) = read(limit) {
        panic!("{limit} is refused: {error}");
    }
    let error = read(limit + 1).err().expect("it is refused");
    assert!(error.message.contains(&limit.to_string()), "{error}");
}

fn parse(source: &str) -> Result<()> {
    text::parse(source, &Target::from_setting("adreno")?).map(drop)
}

fn names(count: usize) -> String {
    (0..count).map(|number| format!("v{number}")).collect::<Vec<_>>().join(", ")
}

#[test]
fn source_bytes() {
    let longest = format!("{:63}\n", "#").repeat(SOURCE_BYTES / 64).replacen("#  ", "nop", 1);
    right(&longest, "");
    assert!(refusal(&format!("{longest} "), "").message.contains("4 MiB"));
}

#[test]
fn nesting() {
    let forms = [
        ("", "if x {", "out x", "}"),
        ("", "loop {", "out x;", "break }"),
        ("", "if x { out 1 } else ", "if x { out 2 }", ""),
        ("y = ", "(", "x", ")"),
        ("y = ", "x | x ^ x & x == x < x << x + x * (", "x", ")"),
        ("y = ", "!", "x", ""),
        ("y = ", "f(", "x", ")"),
        ("y = ", "max(x, ", "x", ")"),
        ("y = ", "mem[", "x", "]"),
    ];
    let try_each = move || {
        for (start, open, inner, close) in forms {
            let deepest = NESTING - usize::from(inner.contains('{'));
            let nest = |depth| format!("{start}{}{inner}{}", open.repeat(depth), close.repeat(depth));
            right(&nest(deepest), "");
            assert_eq!(refusal(&nest(deepest + 1), "").message, "this is nested more than 256 deep");
        }
    };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(try_each).unwrap().join().unwrap();
}

#[test]
fn a_chain_of_operators_is_no_nesting() {
    right(&format!("y = x{}", " + 1".repeat(2000)), "");
}

#[test]
fn instructions() {
    holds(INSTRUCTIONS, |count| parse(&"nop\n".repeat(count)));
}

#[test]
fn operands_and_tuples() {
    holds(TUPLE_WIDTH, |width| parse(&format!("({}) = mem[p]", names(width))));
    holds(TUPLE_WIDTH, |width| parse(&format!("mem[p] = ({})", names(width))));
    holds(OPERANDS, |count| parse(&format!("out {}", names(count))));
}

#[test]
fn arrays_and_slots() {
    holds(ARRAY_ELEMENTS as usize, |count| parse(&format!("array a[{count}]")));
    holds(ARRAY_ELEMENTS as usize, |count| parse(&format!("array a[1]\narray b[{}]", count - 1)));
    holds(SLOT as usize, |slot| parse(&format!("registers r0\nspill [{slot}], r0")));
}

#[test]
fn registers() {
    holds(REGISTERS, |size| {
        let file = format!(r#"{{"name": "r", "title": "R", "prefix": "r", "size": {size}, "budget": 4}}"#);
        Target::from_json(&format!(r#"{{"format": 1, "name": "wide", "files": [{file}]}}"#))
    });
    holds(TGSI_REGISTERS, |count| {
        tgsi::read(&format!("FRAG\nDCL IN[0..1]\nDCL TEMP[0..{}]\nEND", count - 3))
    });
}

#[test]
fn graphs() {
    let nodes = |count| names(count).replace(',', "");
    let too_many = refusal(&format!("graph {{ {} }}", nodes(GRAPH_NODES + 1)), "");
    assert!(too_many.message.contains("at most 100000 nodes"), "{too_many}");
    let sides = format!("{{ {} }} -- {{ {} }}", nodes(1000), nodes(1000).replace('v', "w"));
    let too_many = refusal(&format!("graph {{ {sides}; a -- b }}"), "");
    assert!(too_many.message.contains(&format!("at most {GRAPH_EDGES} edges")), "{too_many}");
}

/// Each of these took memory or time by the square of its size. They would not end, or would abort.
#[test]
fn many_labels_beside_many_places_are_checked() {
    let each = |count: usize, line: &dyn Fn(usize) -> String| (0..count).map(line).collect::<String>();
    let slots = each(15_000, &|n| format!("spill [{n}], r1\nif r1 goto L{n}\nL{n}:\n"));
    right(&format!("registers r1\nin r1\n{slots}ret r1"), "");
    let reloads = each(15_000, &|n| format!("r1 = reload [{n}]\nout r1\n"));
    assert!(
        refusal(&format!("registers r1\nin r1\n{slots}{reloads}"), "").message.contains("too many values")
    );

    let registers = each(4000, &|n| format!("v{n} = a + {n}\n")) + &"if a { out a }\n".repeat(32_000);
    right(&registers, "allocator=trivial target=tgsi");
}

#[test]
fn a_wrong_copy_is_found_anywhere_in_a_long_run_of_labels() {
    let text = |[a, b]: [&str; 2], wrong: usize| {
        let branches: String = (0..200).map(|n| format!("if {a} == {n} goto L{n}\n")).collect();
        let copies: String = (0..200)
            .map(|n| format!("L{n}: swap {a}, {b}\n{}", if n == wrong { "r1 = r2\n" } else { "" }))
            .collect();
        format!("in {a}, {b}\n{branches}{copies}ret {a}, {b}")
    };
    let verdict = |wrong| {
        crate::common::checked(&text(["a", "b"], 200), &text(["r1", "r2"], wrong), "").findings.faults.len()
    };
    assert_eq!(verdict(200), 0);
    for wrong in [0, 31, 32, 33, 64, 100, 199] {
        assert_eq!(verdict(wrong), 1, "{wrong}");
    }
}

#[test]
fn a_run_keeps_only_so_many_results_and_words() {
    for source in ["loop { out a, a, a }", "loop { mem[a] = (a, a, a, a); a = a + 4 }"] {
        let request = Request { steps: Some(RUN_STEPS), ..Request::default() };
        let run = compile_program(source, &Settings::default(), &request).unwrap().findings.actual;
        assert!(!run.finished && run.cycles < RUN_WORDS as u64, "{source}");
    }
}

#[test]
fn sixteen_lanes_are_refused_by_name_where_a_class_would_lose_a_register() {
    let error = refusal("ret a", "simd=16");
    assert!(error.message.starts_with("`simd=16`"), "{error}");
    assert_eq!(error.remedy, Some(("simd".into(), "8".into())));
}

#[test]
fn a_source_past_a_limit_is_not_blamed_on_the_assignment_beside_it() {
    let names: Vec<String> = (0..6500).map(|number| format!("a{number}")).collect();
    let definitions: String = names.iter().map(|name| format!("{name} = x + 1\n")).collect();
    let source = format!("in x\n{definitions}ret {}", names.join(", "));
    let request = Request { allocated: Some("a0=r1"), ..Request::default() };
    let error = compile_with(&source, &Settings::default(), &request).err().unwrap();
    assert!(error.message.contains("conflicts"), "{error}");
    assert!(error.in_allocated.is_none() && error.line(&source).is_some());
}
