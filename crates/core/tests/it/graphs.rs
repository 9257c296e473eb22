//! A graph alone: reading it, colouring it, and judging a colouring.

use regscope_core::pipeline::{Compiled, Request, compile_with};
use regscope_core::{Verdict, compile};
use regscope_explain::report;
use regscope_ir::limits;
use regscope_ir::settings::{Language, Settings};
use regscope_readers::{language_of, settings_of_file_name};
use regscope_view::report::Subject;

fn colored(source: &str, settings: &str) -> Compiled {
    let compiled = compile_with(source, &Settings::parse(settings).unwrap(), &Request::default());
    let compiled = compiled.unwrap_or_else(|error| panic!("{source}: {error}"));
    assert_eq!(compiled.verdict(), Verdict::Ok, "{source}");
    compiled
}

/// Nodes, edges and moves, as in `a b c | a-b | b-c`.
fn shape(source: &str) -> String {
    let Compiled::Graph(coloring) = colored(source, "") else { panic!("{source} is no graph") };
    let graph = coloring.graph;
    let names: Vec<&str> = graph.nodes.iter().map(|node| node.name.as_str()).collect();
    let [edges, moves] = [&graph.edges, &graph.moves].map(|edges| {
        edges.iter().map(|edge| edge.ends.map(|node| names[node]).join("-")).collect::<Vec<_>>().join(" ")
    });
    format!("{} | {edges} | {moves}", names.join(" ")).trim_end().to_owned()
}

fn refusal(source: &str) -> String {
    let error = compile(source, &Settings::default()).err().unwrap_or_else(|| panic!("{source} passes"));
    format!("{}: {error}", error.line(source).unwrap_or(0))
}

#[test]
fn an_edge_list_is_read_as_people_write_it() {
    for source in [
        "a-b\nb-c",
        "a -- b; b -- c;",
        "a b\nb c\n",
        "a,b\r\nb,c\r\n",
        "a b, b c",
        "\u{feff}#! regs=2\na–b, b—c  // dashes",
        "a-b b-c b-a",
        "a-b, b c",
        "nodes: a\nb -> a, c",
        "nodes: a\nb: a,\r\n  c",
        "moves:\nconflicts:\na-b\nb-c",
        "a - b - c",
        "(a,b), (b, c)",
        "{a, b} {b, c}",
        "[(a, b),\n (b, c)]",
        "V = {a, b, c}\nE = {(a,b), (b,c)}",
        "Nodes: a b c\nEdges: a-b, b-c",
        "a: b\nb: a, c\nc:",
        "a: {b}, b: [c]",
        "a <-> b\nb - {a c}",
        "graph { a -- b -- c }",
        "/* c */ strict Graph \"G\" {\n rankdir=LR; node [shape=circle]\n \"a\" -- b:n [len=-.5, label=<<b>x</b>>]\n c -- b }",
        "digraph { a; subgraph s { b } -> { a c }; a -> c [style=invis] }",
    ] {
        assert_eq!(shape(source), "a b c | a-b b-c |", "{source}");
    }
    assert_eq!(shape("1 2\n2 3\n4"), "1 2 3 4 | 1-2 2-3 |");
    assert_eq!(shape("in-out, t0.x-变量, %1-α'"), "in out t0.x 变量 %1 α' | in-out t0.x-变量 %1-α' |");
}

#[test]
fn moves_have_a_sign_a_heading_or_a_style() {
    for source in [
        "a-b, b~c",
        "a-b\nb..c",
        "nodes: a b\nmove b c\na b",
        "Edges:\na b\n\nMove edges:\n(b, c)",
        "nodes a\nmoves: b-c,\n c-b\na-b",
        "graph { a -- b; b -- c [style=\"bold,dotted\"] }",
        "graph { a; { edge [style=dashed]; b -- c } a -- b }",
    ] {
        assert_eq!(shape(source), "a b c | a-b | b-c", "{source}");
    }
}

#[test]
fn no_program_is_taken_for_a_graph() {
    let programs = [
        "",
        "in a",
        "ret a",
        "out -a",
        "a = r1\nb = a",
        "f(a, b)",
        "L: M: nop",
        "a: b = c",
        "1: nop",
        "barrier",
        "registers r1..r3",
    ];
    // With mistakes they are still programs.
    for source in
        programs.into_iter().chain(["inn a\nb = a + 1\nc = b * b", "a - b\nret a", "x = a - b", "a - b * c"])
    {
        assert_eq!(language_of(source), Language::Ir, "{source}");
    }
    let pieces = [
        "a", "b", "r1", "in", "out", "neg", "nop", "store", "1", "-", "~", ":", "=", ",", "(", ")", ";",
        "\n", "\n",
    ];
    let (target, mut random) = (colored("", "").config().target.clone(), fastrand::Rng::with_seed(8));
    let (mut programs, mut graphs) = (0, 0);
    for _ in 0..5000 {
        let words: Vec<_> = (0..random.usize(1..7)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let source = words.join(" ");
        let is_program = regscope_ir::text::parse(&source, &target).is_ok();
        let is_graph = language_of(&source) == Language::Graph;
        assert!(!(is_program && is_graph), "{source}");
        (programs, graphs) = (programs + usize::from(is_program), graphs + usize::from(is_graph));
    }
    assert!(programs > 100 && graphs > 40, "{programs} programs, {graphs} graphs");
    assert_eq!(settings_of_file_name("lone.edges", "a").get("language"), Some("graph"));
}

#[test]
fn mistakes_are_refused_with_their_line() {
    for (source, expected) in [
        ("a-b\nb-", "2: expected a name, and found the end of the text"),
        ("a-b\nb-b", "2: `b` cannot interfere with itself"),
        ("a-b\na b c", "2: an edge has two ends"),
        ("a-b\nK = 3", "2: `3` is not a register"),
        ("a-b\nprecolored: a r2", "2: `a` is given no register"),
        ("edges: a-b\nregisters: 2", "2: write the budget"),
        ("moves:\na-b\nclashes:\nb-c", "3: this is no heading"),
        ("a-b\na=eax", "2: textbook has no register `eax`"),
        ("a=r1\na-r1", "2: `a` and `r1` interfere, but both are precoloured r1"),
        ("a-b\na=r1 a=r2", "2: `a` has been given another register"),
        ("a-b\ncost a=many", "2: expected a cost"),
        ("#! regs=2\na-r3", "2: the precoloured `r3` needs 3 registers"),
        ("graph {\n\"a b\" -- a_b }", "2: `a b` and `a_b` would both be called `a_b`"),
        ("graph {\na -- \"b }", "2: expected a name, and found a quote"),
        ("graph {\na -- b", "1: this `{` is never closed"),
        (&format!("graph {}", "{".repeat(limits::NESTING + 1)), "1: subgraphs may nest"),
    ] {
        assert!(refusal(source).starts_with(expected), "{source}: {}", refusal(source));
    }
    let error = compile("a-b", &Settings::default().with("allocator", "linear")).unwrap_err();
    assert_eq!(error.remedy, Some(("allocator".into(), "color".into())));
}

#[test]
fn names_that_settings_cannot_hold_are_changed_with_a_warning() {
    let compiled = colored("graph { \"a, b\" -- \"c:d\" }", "force-color=c_d:r2");
    assert_eq!(compiled.output(), "a__b=r1 c_d=r2\n");
    assert!(compiled.warnings()[0].message.ends_with("`a__b`"));
    assert!(colored("a-r0, a-r1", "").warnings()[0].message.contains("not precoloured"));
}

#[test]
fn the_conventions_decide_as_they_do_for_code() {
    let square = "w-x-y-z-w";
    assert_eq!(colored(square, "regs=2").stats().spills, 0);
    assert_eq!(colored(square, "regs=2 optimistic=off").spilled(), ["w"]);
    assert_eq!(colored(square, "regs=2 optimistic=off force-spill=y").spilled(), ["y"]);
    assert_eq!(colored("a-b-c-a\ncosts a=3, b: 0.5, c inf", "regs=2").spilled(), ["b"]);
    assert_eq!(colored("graph { node [cost=9]; a -- b -- c -- a; c [cost=2] }", "regs=2").spilled(), ["c"]);
    assert_eq!(colored("a-r1, a-b, b=r2, c~r3", "regs=3 coalesce=iterated").output(), "a=r3 b=r2 c=r3\n");
    assert_eq!(colored("r1-r2, r2=none", "").output(), "r2=r2\n");
    assert_eq!(colored("a-b", "moves=simplify:b,simplify:a,color:a:r5").output(), "a=r5 b=r1\n");
}

#[test]
fn a_graph_is_asked_about_like_a_program() {
    let request = Request { ask: true, ..Request::default() };
    let asked = compile_with("a-b-c", &Settings::default().with("regs", 2), &request).unwrap();
    let legal = asked.question().unwrap().offers.iter().filter(|offer| offer.refusal.is_none());
    assert_eq!(legal.map(|offer| offer.answer.to_string()).collect::<Vec<_>>(), ["simplify:a", "simplify:c"]);
}

#[test]
fn the_judge_finds_every_kind_of_wrong_colouring() {
    let judge = |assignment: &str| {
        let request = Request { allocated: Some(assignment), ..Request::default() };
        match compile_with("#! regs=3\na-b-c, c-r1, b=r2", &Settings::default(), &request) {
            Ok(judged) => judged.diagnostics().into_iter().map(|found| found.message).collect(),
            Err(error) => error.to_string(),
        }
    };
    assert_eq!(judge("a=r1 c=r3"), "");
    assert_eq!(judge("a: R3,\nb: r2, c: spill # mine"), "");
    assert_eq!(judge("c=r3\na=r2 b=r2"), "Line 2: `a` and `b` interfere, and both have r2.");
    assert_eq!(judge("a=r1 c=r1"), "Line 1: `c` and `r1` interfere, and both have r1.");
    assert_eq!(judge("a=r4 c=r3"), "Line 1: `a` has r4, which is outside the budget of 3.");
    assert_eq!(judge("a=r1 c=r3 b=spill"), "Line 1: `b` is precoloured r2, and cannot be given `spill`.");
    assert!(judge("a=r1").ends_with("`c` is given neither a register nor `spill`"));
    assert!(judge("a=r1 a=r3").ends_with("line 1: `a` is assigned twice"));
    assert!(judge("x=r1").contains("there is no value `x`"));
}

#[test]
fn random_graphs_are_coloured_rightly_and_explained() {
    let mut random = fastrand::Rng::with_seed(1);
    let settings = [
        "coalesce=iterated",
        "coalesce=aggressive optimistic=off",
        "coalesce=george",
        "simplify=sweep doubling=on",
        "allocator=greedy",
        "allocator=greedy order=mcs",
    ];
    for round in 0..300 {
        let (nodes, regs) = (random.usize(3..14), random.usize(2..7));
        let name = |node: usize| if node < 2 { format!("r{}", node + 1) } else { format!("n{node}") };
        let mut source = format!("#! regs={regs}\nn2-r1\ncost n2={}\n", ["0", "7", "inf"][round % 3]);
        for (a, b) in (0..nodes).flat_map(|a| (0..a).map(move |b| (a, b))) {
            for (sign, odds) in [("-", 2), ("~", 9)] {
                source.extend((random.u8(..odds) == 0).then(|| format!("{} {sign} {}\n", name(a), name(b))));
            }
        }
        let compiled = colored(&source, settings[random.usize(..settings.len())]);
        let request = Request { allocated: Some(compiled.output()), ..Request::default() };
        let judged = compile_with(&source, &Settings::default(), &request).unwrap();
        assert_eq!((judged.verdict(), judged.stats()), (Verdict::Ok, compiled.stats()));
        let report = report::of(&compiled, &source);
        for subject in [
            Subject::Value(0),
            Subject::Edge(0, 1),
            Subject::Row(1),
            Subject::CodeLine(1),
            Subject::Register(0),
        ] {
            assert!(!report.why(Some(subject)).paragraphs.is_empty());
            assert!(report.has(subject) && !report.related(subject).source_lines.contains(&0));
        }
    }
}
