//! The files that the page exports open in Graphviz, LaTeX and rsvg-convert, and show the compiler's graph.
//!
//! Chromium saves them from the built site, by `tests/exports/save.ts`.

mod cases;
mod tools;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use regscope_explain::report;
use regscope_ir::settings::Settings;
use regscope_view::export::Sketch;
use xshell::{Shell, cmd};

use self::cases::Case;
use self::tools::{Drawing, pairs};
use crate::suite::{Count, Share};

const FILES: [&str; 9] = [
    "graph.dot",
    "uncoloured-graph.dot",
    "step-graph.dot",
    "graph.tex",
    "uncoloured-graph.tex",
    "step-graph.tex",
    "graph.svg",
    "step-graph.svg",
    "matrix.svg",
];
const FILES_OF_PROGRAMS: [&str; 2] = ["timeline.svg", "flow-graph.svg"];
/// Of a larger graph, pictures have only a part.
const MOST_DRAWN: usize = 150;
/// The page shortens a name that does not fit its node.
const MOST_ON_A_NODE: usize = 4;

/// In a file of the first case: what is replaced, and by what. The judges must notice each.
const SPOILS: [(&str, &str, &str); 11] = [
    ("graph.dot", "\" -- \"", "\"; \""),
    ("graph.dot", " [style=dashed]", ""),
    ("graph.dot", "&amp;", "&"),
    ("graph.dot", "\\\"", "\""),
    ("uncoloured-graph.dot", "cost=", "price="),
    ("graph.tex", "\\symbol{37}", "%"),
    ("graph.tex", "\\symbol{95}", "_"),
    ("graph.tex", "\\symbol{123}\\symbol{125}", "{}"),
    ("graph.svg", "&lt;i", "<i"),
    ("graph.svg", ">a_b<", "><"),
    ("graph.svg", "<g ", "<g display=\"none\" "),
];

struct Export<'a> {
    case: &'a Case,
    file: &'static str,
    text: String,
}

pub fn run(share: Share) -> Result<Vec<Count>> {
    tools::require()?;
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let cases = cases::all(share, &root)?;
    let exports = saved_by_the_page(&cases, &root)?;

    let count = |(extension, title): (&str, &str)| {
        let own: Vec<&Export> = exports.iter().filter(|export| export.file.ends_with(extension)).collect();
        let name = |export: &&Export| format!("{}, {}", export.case.name, export.file);
        Count::of(title, &own, name, |export| judge(export).map_err(|error| format!("{error:#}")))
    };
    let kinds = [("dot", "DOT in Graphviz"), ("tex", "TikZ in pdfLaTeX"), ("svg", "SVG in rsvg-convert")];
    let mut counts = Vec::from(kinds.map(count));
    let name = |(file, old, new): &(&str, &str, &str)| format!("{file} with `{new}` for `{old}`");
    counts.push(Count::of("spoiled exports, rejected", &SPOILS, name, |&(file, old, new)| {
        let export = exports.iter().find(|export| export.file == file).expect("each case has the file");
        let spoiled = Export { text: export.text.replacen(old, new, 1), ..*export };
        if judge(&spoiled).is_ok() { Err("it passes".to_owned()) } else { Ok(()) }
    }));
    let is_picture = |export: &&Export| export.case.name == "names.ir" && !export.file.ends_with("dot");
    let pictures: Vec<&Export> = exports.iter().filter(is_picture).collect();
    counts.push(Count::of(
        "pictures without a name, rejected",
        &pictures,
        |export| export.file.to_owned(),
        |export| match judge(&Export { text: export.text.replace("t0", "t9"), ..**export }) {
            Err(error) if error.to_string().contains("lacks `$t0`") => Ok(()),
            other => Err(format!("the judge says {other:?}")),
        },
    ));
    Ok(counts)
}

fn saved_by_the_page<'a>(cases: &'a [Case], root: &Path) -> Result<Vec<Export<'a>>> {
    let sh = Shell::new()?;
    let folder = sh.create_temp_dir()?;
    for case in cases {
        sh.write_file(folder.path().join(&case.name).join("link"), case.link.encode())?;
    }
    sh.change_dir(root);
    let playwright = cmd!(sh, "npm exec --no -- playwright test --config tests/exports/playwright.config.ts");
    playwright.env("CASES", folder.path()).quiet().run().context("the page did not save its exports")?;

    let mut exports = Vec::new();
    for case in cases {
        for &file in FILES.iter().chain(if case.is_graph { &[][..] } else { &FILES_OF_PROGRAMS }) {
            let text = fs::read_to_string(folder.path().join(&case.name).join(file));
            exports.push(Export {
                case,
                file,
                text: text.with_context(|| format!("{}, {file}", case.name))?,
            });
        }
    }
    Ok(exports)
}

fn judge(Export { case, file, text }: &Export) -> Result<()> {
    // What a step has merged or taken out is the page's to know.
    let sketch = match file.split('.').next() {
        Some("graph") => Some(case.sketch.clone()),
        Some("uncoloured-graph") => Some(case.sketch.clone().uncolored()),
        _ => None,
    };
    if file.ends_with("dot") {
        return judge_dot(text, sketch.as_ref());
    }
    let shown = match file.ends_with("tex") {
        // TeX's typewriter font curls its quotes.
        true => tools::latex(text)?.replace('’', "'").replace('‘', "`"),
        false => tools::rsvg(text)?,
    };
    let shown: String = shown.split_whitespace().collect();
    ensure!(!shown.is_empty(), "the picture has no text");
    // Which other characters show depends on the machine's fonts.
    let lacks = |&node: &usize| {
        let name = &case.sketch.nodes[node].name;
        name.is_ascii() && !shown.contains(name)
    };
    let nodes = nodes_in(case, file);
    // A step shows one function, so any one may be whole.
    let is_step = file.starts_with("step");
    let parts = nodes.chunk_by(|&a, &b| !is_step || case.functions[a] == case.functions[b]);
    let missing: Option<Vec<usize>> = parts.map(|part| part.iter().copied().find(lacks)).collect();
    if let Some(&[node, ..]) = missing.as_deref() {
        bail!("the picture lacks `{}`", case.sketch.nodes[node].name);
    }
    Ok(())
}

/// The nodes whose names a picture must show.
fn nodes_in(case: &Case, file: &str) -> Vec<usize> {
    let Sketch { nodes, moves, .. } = &case.sketch;
    let is_shown = |&node: &usize| match file {
        "timeline.svg" => case.in_short_lines.contains(&node),
        "flow-graph.svg" => case.at_ends_of_blocks.contains(&node),
        _ if nodes.len() > MOST_DRAWN => false,
        _ if file.ends_with("graph.svg") && nodes[node].name.len() > MOST_ON_A_NODE => false,
        // A step may have merged the ends of a move.
        _ => !file.starts_with("step") || !moves.as_flattened().contains(&node),
    };
    (0..nodes.len()).filter(is_shown).collect()
}

/// Graphviz, our own reader and the compiler must have the same graph.
fn judge_dot(dot: &str, sketch: Option<&Sketch>) -> Result<()> {
    let drawn = tools::graphviz(dot)?;
    let report =
        report::of_source(dot, &Settings::default()).map_err(|problem| anyhow::anyhow!("{problem}"))?;
    let read = Sketch::of(&report).context("it has too many edges")?;
    // Our reader goes by names, and not by labels.
    compare(&drawn, &Drawing { labels: drawn.labels.clone(), ..drawing(&read) }).context("read back")?;
    sketch.map_or(Ok(()), |sketch| compare(&drawn, &drawing(sketch)))
}

fn drawing(sketch: &Sketch) -> Drawing {
    let mut labels = Vec::new();
    for node in &sketch.nodes {
        let mut lines = vec![node.name.clone(), node.place.clone()];
        lines.dedup();
        lines.retain(|line| !line.is_empty());
        labels.push(lines);
    }
    Drawing {
        labels,
        costs: sketch.nodes.iter().map(|node| node.cost.unwrap_or(1.0)).collect(),
        edges: pairs(sketch.edges.iter().copied()),
        moves: pairs(sketch.moves.iter().copied()),
    }
}

fn compare(drawn: &Drawing, ours: &Drawing) -> Result<()> {
    for (drawn, ours) in drawn.labels.iter().zip(&ours.labels) {
        ensure!(drawn == ours, "Graphviz draws {drawn:?} for {ours:?}");
    }
    ensure!(drawn.costs == ours.costs, "Graphviz has other nodes or costs");
    ensure!(drawn.edges == ours.edges, "Graphviz has other edges");
    ensure!(drawn.moves == ours.moves, "Graphviz has other moves");
    Ok(())
}
