//! The text exports: DOT reads back, and names stay text.

use expect_test::expect;
use regscope_core::export::{Node, Sketch, markdown};
use regscope_core::report::{Edge, Report, compare_allocators};
use regscope_core::settings::{Allocator, Choice};
use regscope_core::steps::LiveTable;
use regscope_core::{Config, Request, Settings, compile};

const HOSTILE: &str = r#"graph { "a\"];x" -- "\\input{b}%" -- "<i>&amp;|*" -- "变量" -- "α₁é" -- "z\\" }"#;

fn sketch(report: &Report) -> Sketch {
    let ends = |edges: &[Edge]| edges.iter().map(|edge| edge.values).collect();
    Sketch {
        nodes: (0..report.values.len()).map(|value| Node::of(report, value)).collect(),
        edges: ends(report.edges.as_ref().unwrap()),
        moves: ends(&report.moves),
    }
}

fn report(source: &str) -> Report {
    Report::of(source, &Settings::default()).unwrap_or_else(|problem| panic!("{source}\n{problem}"))
}

fn read_back(sketch: &Sketch, source: &str, budget: usize) -> Sketch {
    let target = Config::resolve(source, &Settings::default()).unwrap().target;
    let report = report(&sketch.dot(&target, budget));
    assert!(report.is_graph() && report.faults.is_empty());
    self::sketch(&report)
}

#[test]
fn dot_reads_back_with_its_moves_and_colours() {
    let programs = [include_str!("../../../examples/copies.ir"), include_str!("../../../examples/texels.ir")];
    for source in programs.into_iter().chain([
        include_str!("../../../examples/exam.graph"),
        HOSTILE,
        "r2 = r1 + 1\nret r1, r2",
    ]) {
        let report = report(source);
        let (before, budget) = (sketch(&report), report.files[0].budget);
        let after = read_back(&before, source, budget);
        assert_eq!((&after.edges, &after.moves), (&before.edges, &before.moves));
        for (after, before) in after.nodes.iter().zip(&before.nodes) {
            assert_eq!((&after.name, after.precolored), (&before.name, before.register.is_some()));
            assert!(before.register.is_none() || after.register == before.register);
        }
        let given = |sketch: &Sketch| sketch.nodes.iter().map(|node| node.precolored).collect::<Vec<_>>();
        assert_eq!(given(&read_back(&before.clone().uncolored(), source, budget)), given(&before));
    }
}

#[test]
fn dot_reads_back_whatever_allocator_ran() {
    for allocator in Allocator::WORDS {
        let source = format!(
            "#! allocator={allocator} inline=off\nfn f(a) {{ b = a * a; ret b }}\nb = f(a)\nc = b\nret a, b, c"
        );
        let report = report(&source);
        assert_eq!(
            read_back(&sketch(&report), &source, report.files[0].budget).nodes.len(),
            report.values.len()
        );
    }
}

#[test]
fn names_stay_text_in_tikz() {
    let tikz = sketch(&report(HOSTILE)).uncolored().tikz();
    let labels: Vec<_> =
        tikz.lines().filter_map(|line| line.split_once("0.0) ")).map(|parts| parts.1).collect();
    expect![[r#"
        {a\symbol{34}\symbol{93}\symbol{59}x};
        {\resizebox{24pt}{\height}{\symbol{92}input\symbol{123}b\symbol{125}\symbol{37}}};
        {\resizebox{24pt}{\height}{\symbol{60}i\symbol{62}\symbol{38}amp\symbol{59}\symbol{124}*}};
        {\resizebox{24pt}{\height}{\codepoint{53D8}\codepoint{91CF}}};
        {$\alpha$$_1$é};
        {z\symbol{92}};"#]]
    .assert_eq(&labels.join("\n"));
}

#[test]
fn a_move_does_not_hide_an_edge_in_tikz() {
    let tikz = sketch(&report("#! move-exception=off\nin a\nb = a\nret a, b")).tikz();
    assert!(
        tikz.contains(r"\draw (n0) -- (n1);") && tikz.contains(r"\draw[move] (n0) to[bend left=15] (n1);")
    );
}

#[test]
fn tables_keep_their_columns() {
    let report = report(r#"graph { "a|b" -- "<i>*" ; "a|b" -- "[c](d)" [style=dashed] }"#);
    expect![[r#"
        | value    | place |
        | -------- | ----- |
        | a\|b     | r1    |
        | &lt;i>\* | r2    |
        | \[c\](d) | r1    |
        |          | a\|b | &lt;i>\* | \[c\](d) |
        | -------- | ---- | -------- | -------- |
        | a\|b     |      | x        | m        |
        | &lt;i>\* | x    |          |          |
        | \[c\](d) | m    |          |          |

        x: they interfere. m: a move joins them.
    "#]]
    .assert_eq(&(markdown::assignment(&report) + &markdown::matrix(&sketch(&report))));
    let source = "c = a | b\nret c";
    let live = LiveTable::of(&compile(source, &Settings::default()).unwrap(), source).unwrap();
    expect![[r#"
        | line | instruction | succ | use  | def | in   | out |
        | ---- | ----------- | ---- | ---- | --- | ---- | --- |
        | 1    | c = a \| b  | 2    | a, b | c   | a, b | c   |
        | 2    | ret c       |      | c    |     | c    |     |
    "#]]
    .assert_eq(&markdown::live_sets(&live));
    let outcomes = compare_allocators("#! regs=2\na-b-c-a", &Settings::default(), &Request::default());
    let table = markdown::allocators(&outcomes);
    assert_eq!(table.lines().count(), 2 + Allocator::VALUES.len());
    assert!(table.lines().all(|line| line.matches('|').count() == 6), "{table}");
}
