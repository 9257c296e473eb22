//! Bad GLSL gets a message with the user's own line, and hostile sizes get a quick refusal.

use regscope_core::pipeline::Request;
use regscope_ir::settings::Settings;

use crate::common::{on_large_stack, refusal, right};

#[track_caller]
fn check(source: &str, line: u32, message: &str) {
    let (actual_line, actual) = refusal(source, "language=glsl");
    assert!(actual.contains(message), "{source:.200}\ngave: {actual}");
    assert_eq!(actual_line, Some(line), "{actual}");
}

#[test]
fn mistakes_in_statements() {
    for (statement, message) in [
        ("float x = 1.0", "expected `;` after `1.0`"),
        ("gl_FragColor = vec4(colour);", "`colour` is not declared; did you mean `color`?"),
        ("vec3 v = color;", "expected `vec3`, found `vec4`"),
        ("int i = 1.5;", "expected `int`, found `float`"),
        ("color.x = 1.;", "read-only"),
        ("gl_FragColor.xx = vec2(1);", "names a component twice"),
        ("float x = color.xy.z;", "`vec2` has no components `z`"),
        ("float x = color[4];", "`vec4` has no element 4"),
        ("float x = 1. % 2.;", "`mod` takes floats"),
        ("vec3 v = vec3(1, 2);", "needs 3 components"),
        ("float x = dot(color, color.xy);", "`dot` does not take (vec4, vec2)"),
        ("float x = lenght(color);", "did you mean `length`?"),
        ("if (color.x) discard;", "expected `bool`"),
        ("int n = 2; float a[n];", "must be a constant integer"),
        ("float a, a;", "already declared"),
        ("break;", "outside any loop"),
        ("switch (1) { case 1: case 2 - 1: break; }", "already has this case"),
        ("main();", "no recursion"),
        ("return 1;", "cannot return a value"),
        ("double d;", "64-bit types are not supported"),
        ("doubled = 1;", "`doubled` is not declared"),
        ("subgroupAdd(1);", "subgroups are not supported"),
        ("int i = 4294967296;", "does not fit"),
        ("int i = 09;", "not a number"),
        ("float é;", "found `é`"),
        ("barrier();", "does not exist in a fragment shader"),
        ("/* open", "never closed"),
    ] {
        check(
            &format!("#version 330\n#line 90\nin vec4 color;\nvoid main() {{\n{statement}\n}}"),
            5,
            message,
        );
    }
}

#[test]
fn mistakes_in_directives() {
    for (directive, message) in [
        ("#version 999", "from 100 to 460"),
        ("#if 1", "no `#endif`"),
        ("#else", "no `#if`"),
        ("#if 1 +\n#endif", "expected an expression"),
        ("#if 1 / 0\n#endif", "division by zero"),
        ("#error too old", "#error too old"),
        ("#include \"noise.glsl\"", "paste the file"),
        ("#define", "needs a macro's name"),
        ("#define F(a, a) a", "distinct names"),
        ("#defien X", "not a directive"),
    ] {
        check(&format!("/* two\nlines */\n{directive}\nvoid main() {{}}"), 3, message);
    }
}

#[test]
fn a_mistake_in_a_macro_is_shown_where_it_is_used() {
    check("#define BAD(x) x + missing\nvoid main() {\nfloat y = BAD(1.);\n}", 3, "`missing` is not declared");
    check("#define F(x) x\nvoid main() {\nF(1, 2);\n}", 3, "takes 1 argument, not 2");
    check("#define A B\n#define B A\nvoid main() { A; }", 3, "`A` is not declared");
}

#[test]
fn huge_expansions_are_refused() {
    let doubling: String = (1..60).map(|n| format!("#define M{n} M{0} M{0}\n", n - 1)).collect();
    check(&format!("#define M0\n{doubling}M59"), 61, "macros expand to more than");
    let nested = |name: &str, depth| format!("{}x{}", format!("{name}(").repeat(depth), ")".repeat(depth));
    check(&format!("#define D(x) x x\n{}", nested("D", 60)), 2, "macros expand to more than");
    check(
        &format!("#define P(x) x##x\n#define Q(x) P(x)\n{}", nested("Q", 60)),
        3,
        "macros expand to more than",
    );
    check(&format!("#define I(x) x\n{}", nested("I", 300)), 2, "nested more than 256");
}

#[test]
fn deep_nesting_is_refused() {
    on_large_stack(|| {
        for (open, close) in [
            ("(", ")"),
            ("- ", ""),
            ("sin(", ")"),
            ("", ".x"),
            ("x = ", ""),
            ("true ? x : ", ""),
            ("x + x * (", ")"),
        ] {
            let expression = format!("{}x{}", open.repeat(5000), close.repeat(5000));
            check(&format!("float x;\nvoid main() {{ {expression}; }}"), 2, "nested more than 256");
        }
        for open in ["{", "if (true) ", "for (;;) ", "struct S { ", "if (true) {} else "] {
            check(&format!("void main() {{ {}", open.repeat(5000)), 1, "nested more than 256");
        }
        check(&format!("float a{};", "[1]".repeat(5000)), 1, "nested more than 256");
        check("float a[65536][65536];", 1, "takes more than");
    });
}

#[test]
fn what_is_within_the_limits_compiles() {
    on_large_stack(|| {
        let shader = |body: String| format!("in float x; out float y; void main() {{ {body} }}");
        for body in [
            format!("y = {}x{};", "abs(".repeat(250), ")".repeat(250)),
            format!("y = {}x{};", "(x + ".repeat(250), ")".repeat(250)),
            format!("y = x{};", " + x".repeat(5000)),
            format!("{} y = x; {}", "if (x > 0.) {".repeat(200), "}".repeat(200)),
        ] {
            right(&shader(body), "language=glsl", "");
        }
    });
}

/// As while someone types: every shader with each of its words left out in turn.
#[test]
fn damaged_shaders_never_panic() {
    let settings = Settings::parse("language=glsl").unwrap();
    for source in [
        include_str!("../../../../examples/shaders/marble.frag"),
        include_str!("../../../../examples/shaders/tunnel.frag"),
    ] {
        let words: Vec<&str> = source.split_inclusive([' ', '(', ',']).filter(|word| *word != " ").collect();
        for gap in 0..words.len() {
            let damaged = [&words[..gap], &words[gap + 1..]].concat().concat();
            match regscope_core::pipeline::compile_program(&damaged, &settings, &Request::default()) {
                Ok(compilation) => assert_eq!(compilation.verdict(), regscope_core::Verdict::Ok, "{damaged}"),
                Err(error) => {
                    assert!(error.span.is_some() || error.message.contains("void main()"), "{error}")
                }
            }
        }
    }
}
