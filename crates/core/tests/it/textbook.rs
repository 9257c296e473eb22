//! Published worked examples must give their published answers.
//!
//! The examples are other people's, so they are not in the repository. With a copy of each in a folder, run
//! `REGSCOPE_TEXTBOOK=FOLDER cargo test --workspace --test it textbook -- --ignored`.

use std::collections::BTreeSet;

use cranelift_entity::EntityRef;
use regscope_backend::alloc::{Event, Location};
use regscope_backend::analysis::Position;
use regscope_core::chooser::{line_numbers, node_names};
use regscope_core::pipeline::{Compilation, Request, compile_program};
use regscope_explain::steps::sentences;
use regscope_ir::Lines;
use regscope_ir::decision::NodeId;
use regscope_ir::settings::Settings;

use crate::common::{code, right};

fn example(name: &str) -> String {
    let folder = std::env::var("REGSCOPE_TEXTBOOK").expect("REGSCOPE_TEXTBOOK names the examples' folder");
    let path = std::path::Path::new(&folder).join(name).with_extension("ir");
    std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

fn edges(compilation: &Compilation) -> String {
    let function = compilation.source.input.entry();
    let name = |edge: &regscope_backend::analysis::Edge| {
        BTreeSet::from([function.name_of(edge.a), function.name_of(edge.b)])
            .into_iter()
            .collect::<Vec<_>>()
            .join("-")
    };
    compilation
        .edges(0)
        .unwrap()
        .iter()
        .map(name)
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect::<Vec<_>>()
        .join(" ")
}

fn var(compilation: &Compilation, name: &str) -> regscope_ir::Var {
    compilation.source.input.entry().vars.iter().find(|(_, var)| var.name == name).unwrap().0
}

fn home(compilation: &Compilation, name: &str) -> String {
    match compilation.code.allocations[0].locations[var(compilation, name)][0].location {
        Location::Register(reg) => compilation.machine.target.register_name(reg),
        _ => "memory".into(),
    }
}

#[test]
#[ignore = "needs the published examples"]
fn appel_liveness() {
    let compilation = right(&example("appel_liveness"), "regs=2");
    let live_in: Vec<String> = compilation.live_sets().iter().map(|sets| sets.0.join(",")).collect();
    assert_eq!(live_in, ["c", "a,c", "b,c", "b,c", "a,c", "c"]);
    assert_eq!(edges(&compilation), "a-c b-c");
    assert_eq!((compilation.stats().registers, compilation.stats().spills), (2, 0));
}

#[test]
#[ignore = "needs the published examples"]
fn appel_coloring() {
    let source = example("appel_coloring");
    let compilation = right(&source, "regs=4");
    assert_eq!(
        edges(&compilation),
        "b-c b-d b-e b-k b-m c-m d-j d-k d-m e-f e-j e-m f-j f-m g-h g-j g-k h-j j-k"
    );
    assert_eq!((compilation.stats().moves, compilation.spilled().len()), (0, 0));
    assert!(!right(&source, "regs=3").spilled().is_empty());
    assert!(right(&source, "regs=3 naming=webs").spilled().is_empty());
    for (coalescing, moves) in [("none", 2), ("aggressive", 0)] {
        let plain = right(&source, &format!("regs=4 hints=off coalesce={coalescing}"));
        assert!(plain.stats().moves <= moves && plain.spilled().is_empty(), "{coalescing}");
    }
}

#[test]
#[ignore = "needs the published examples"]
fn appel_precolored() {
    let source = example("appel_precolored");
    let compilation = right(&source, "regs=3");
    assert_eq!(compilation.spilled(), ["c"]);
    assert_eq!(["a", "e", "b", "d"].map(|name| home(&compilation, name)), ["r1", "r1", "r2", "r3"]);
    assert_eq!(
        code(&compilation),
        "in r3, r1, r2; spill [0], r3; r3 = 0; L1:; r3 = r3 + r2; r1 = r1 - 1; if r1 > 0 goto L1; r1 = r3; r3 = reload [0]; ret r1, r3"
    );
    let listed = edges(&compilation);
    let degree = |name: &str| listed.split([' ', '-']).filter(|end| *end == name).count();
    assert_eq!(["a", "b", "c", "d", "e"].map(degree), [4, 4, 6, 4, 3]);

    let traced =
        compile_program(&source, &Settings::default(), &Request { trace: true, ..Request::default() })
            .unwrap();
    let priority = traced.code.events.iter().find_map(|event| match *event {
        Event::PotentialSpill { candidate, .. } => Some((candidate.cost, candidate.degree)),
        _ => None,
    });
    assert_eq!(priority, Some((2.0, 6)));
    let steps = sentences(&traced.into(), &source, Default::default()).unwrap();
    assert!(steps[2].starts_with("Coalesce e with a"), "{steps:#?}");
}

#[test]
#[ignore = "needs the published examples"]
fn poletto() {
    let source = example("poletto");
    let compilation = right(&source, "allocator=linear regs=2 memory-operands=on");
    let intervals =
        compilation.interference().intervals(compilation.source.input.entry(), &compilation.source.flows[0]);
    let interval = |name: &str| {
        intervals.hull(var(&compilation, name)).map(|hull| (hull.first_inst(), hull.last_inst())).unwrap()
    };
    assert_eq!(["A", "B", "C", "D", "E"].map(interval), [(1, 4), (2, 6), (3, 11), (5, 10), (6, 9)]);
    assert_eq!(compilation.spilled(), ["C"]);
    assert_eq!(
        ["D", "E"].map(|name| home(&compilation, name)),
        ["A", "B"].map(|name| home(&compilation, name))
    );
    assert_eq!(
        right(&source, "allocator=linear regs=2 memory-operands=on intervals=closed").spilled(),
        ["C", "D"]
    );
}

/// The allocator's decisions in a run of `source`, written as moves are, with names in order.
fn decisions(source: &str, settings: &str) -> (Compilation, String) {
    let request = Request { trace: true, ..Request::default() };
    let compilation = compile_program(source, &Settings::parse(settings).unwrap(), &request).unwrap();
    assert!(compilation.findings.faults.is_empty() && compilation.difference().is_none());
    let register = |reg| compilation.machine.target.register_name(reg);
    let (mut names, mut told) = (Vec::new(), Vec::new());
    for event in &compilation.code.events {
        let name = |node: NodeId| -> &String { &names[node.index()] };
        told.push(match *event {
            Event::Round { ref nodes, .. } => {
                let entry = compilation.source.input.entry();
                let lines = line_numbers(entry, &Lines::new(source), &compilation.config.options);
                names = node_names(nodes, &|var| entry.name_of(var), &lines);
                "|".to_owned()
            }
            Event::Simplify { node, .. } => name(node).clone(),
            Event::PotentialSpill { node, .. } => format!("{}?", name(node)),
            Event::Coalesce { node, into, .. } => {
                format!("{}&{}", name(node).min(name(into)), name(node).max(name(into)))
            }
            Event::Fix { node, base, .. } => format!("{}&{}", name(node), register(base)),
            Event::Assign { node, base } => format!("{}={}", name(node), register(base)),
            Event::Spill { node, .. } => format!("{}=spill", name(node)),
            _ => continue,
        });
    }
    (compilation, told.join(" "))
}

#[test]
#[ignore = "needs the published examples"]
fn appels_colouring_in_the_order_of_the_slides() {
    let source = example("appel_coloring");
    let (compilation, told) =
        decisions(&source, "preset=appel regs=4 coalesce=none force-order=g,h,k,d,j,e,f,b,c,m");
    assert_eq!(told, "| g h k d j e f b c m m=r1 c=r2 b=r3 f=r2 e=r4 j=r1 d=r2 k=r4 h=r2 g=r3");
    assert!(compilation.spilled().is_empty());

    let (compilation, told) = decisions(
        &source,
        "preset=appel regs=4 moves=simplify:g,simplify:h,simplify:k,coalesce:c:d,coalesce:b:j",
    );
    assert!(told.starts_with("| g h k c&d b&j "), "{told}");
    assert_eq!((compilation.stats().moves, compilation.spilled().len()), (0, 0));
}

#[test]
#[ignore = "needs the published examples"]
fn appels_precoloured_example_in_the_published_order() {
    let moves = "spill:c,coalesce:a:e,coalesce:b:r2,coalesce:a:r1,simplify:d,color:d:r3,spill:c";
    let (compilation, told) =
        decisions(&example("appel_precolored"), &format!("preset=appel regs=3 moves={moves}"));
    assert!(told.starts_with("| c? a&e b&r2 a&r1 d d=r3 c=spill | "), "{told}");
    assert_eq!(["a", "e", "b", "d"].map(|name| home(&compilation, name)), ["r1", "r1", "r2", "r3"]);
    assert!(code(&compilation).contains("spill [0], r3") && code(&compilation).contains("r3 = reload [0]"));
}

#[test]
#[ignore = "needs the published examples"]
fn polettos_figure_step_by_step() {
    let (_, told) = decisions(&example("poletto"), "preset=poletto regs=2 force-spill=C");
    assert!(told.starts_with("| A=r1 B=r2 C=spill D=r1 E=r2 |"), "{told}");
}

#[test]
#[ignore = "needs the published examples"]
fn briggs_diamond() {
    let source = example("diamond");
    let optimistic = right(&source, "regs=2");
    assert_eq!(edges(&optimistic), "w-x w-z x-y y-z");
    assert!(optimistic.spilled().is_empty());
    assert!(!right(&source, "regs=2 optimistic=off").spilled().is_empty());
}

#[test]
#[ignore = "needs the published examples"]
fn wimmer() {
    let compilation = right(&example("wimmer"), "allocator=split regs=3");
    let function = compilation.source.input.entry();
    let intervals = compilation.interference().intervals(function, &compilation.source.flows[0]);
    let at = |def: &str, arg: &str| {
        let matches = |inst: &regscope_ir::Inst| {
            inst.defs.contains(&var(&compilation, def).into())
                && inst.args.contains(&var(&compilation, arg).into())
        };
        function.body.iter().position(matches).unwrap()
    };
    let hole = |name: &str| {
        intervals
            .ranges(var(&compilation, name))
            .windows(2)
            .map(|pair| (pair[0].last_inst(), Position::inst(pair[1].start)))
            .collect::<Vec<_>>()
    };
    assert_eq!(hole("R12"), [(at("R14", "R12"), at("R12", "R14"))]);
    assert_eq!(hole("R13"), [(at("R15", "R13"), at("R13", "R15"))]);
    // Using the holes, three registers do and every copy goes. Without them they do not.
    assert_eq!((compilation.stats().spills, compilation.stats().moves), (0, 0));
    assert!(!right(&example("wimmer"), "allocator=linear regs=3").spilled().is_empty());
}
