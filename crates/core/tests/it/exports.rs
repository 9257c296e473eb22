//! The text exports: DOT reads back, and names stay text.

use expect_test::expect;
use regscope_core::pipeline::Request;
use regscope_explain::report::{self, compare_allocators};
use regscope_explain::steps::live_table;
use regscope_ir::choice::Choice;
use regscope_ir::settings::{Allocator, Settings};
use regscope_readers::configure;
use regscope_view::export::{Node, Sketch, markdown};
use regscope_view::report::Report;

use crate::common::compilation_of;

const HOSTILE: &str = r#"graph { "a\"];x" -- "\\input{b}%" -- "<i>&amp;|*" -- "变量" -- "α₁é" -- "z\\" }"#;

fn sketch(report: &Report) -> Sketch {
    Sketch::of(report).unwrap()
}

fn report(source: &str) -> Report {
    report::of_source(source, &Settings::default()).unwrap_or_else(|problem| panic!("{source}\n{problem}"))
}

fn read_back(sketch: &Sketch, source: &str, budget: usize) -> Sketch {
    let config = configure(source, &Settings::default()).unwrap();
    let report = report(&sketch.dot(&config, budget));
    assert!(report.is_graph() && report.faults.is_empty());
    self::sketch(&report)
}

#[test]
fn dot_reads_back_with_its_moves_and_colours() {
    let programs =
        [include_str!("../../../../examples/copies.ir"), include_str!("../../../../examples/texels.ir")];
    for source in programs.into_iter().chain([
        include_str!("../../../../examples/exam.graph"),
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
fn an_uncoloured_graph_reads_back_to_the_same_result() {
    for head in
        ["", "coalesce=none pick=round-robin", "allocator=greedy", "registers-from=0", "preset=chaitin"]
    {
        let source =
            format!("#! regs=2 {head}\na-b-c-a, c-d, d-r1\nmoves: d-e\ncosts: a=inf b=7 c=0.25 d=0 e=1e20");
        let before = report(&source);
        let after = read_back(&sketch(&before).uncolored(), &source, 2);
        let costs: Vec<_> = after.nodes.iter().filter_map(|node| node.cost).collect();
        assert_eq!(costs, [f32::INFINITY, 7.0, 0.25, 0.0, 1.0, 1e20]);
        assert_eq!(format!("{after:?}"), format!("{:?}", sketch(&before)), "{head}");
    }
}

#[test]
fn a_programs_registers_read_back_under_their_names() {
    let source = "#! registers-from=0 regs=2\nin a, b\nc = a + b\nret c";
    let registers =
        |sketch: &Sketch| sketch.nodes.iter().map(|node| node.register.clone()).collect::<Vec<_>>();
    let before = sketch(&report(source));
    assert_eq!(registers(&read_back(&before, source, 2)), registers(&before));
}

#[test]
fn graphviz_lays_out_a_graph_that_is_placed_only_in_part() {
    let mut sketch = sketch(&report("a-b-c"));
    sketch.nodes[0].at = Some([10.0, 20.0]);
    let dot = sketch.dot(&configure("a-b-c", &Settings::default()).unwrap(), 2);
    assert!(dot.contains("layout=sfdp") && !dot.contains("pos="), "{dot}");
}

#[test]
fn a_coalesced_node_costs_what_its_members_do() {
    for (own, other, both) in
        [(2.0, 3.0, 5.0), (f32::INFINITY, 3.0, 3.0), (f32::INFINITY, f32::INFINITY, f32::INFINITY)]
    {
        let mut node = Node { cost: Some(own), ..Node::default() };
        node.absorb(Some(other));
        assert_eq!(node.cost, Some(both));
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
    let live = live_table(&compilation_of(source, &Settings::default()).unwrap().into(), source).unwrap();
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
