//! What is exported: the examples, names that mean something to DOT, TeX or XML, and random programs.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use regscope_core::generate::{self, Shape};
use regscope_core::pipeline::Request;
use regscope_explain::report;
use regscope_ir::targets::Target;
use regscope_readers::settings_of_file_name;
use regscope_view::export::Sketch;
use regscope_view::link::Link;

use crate::suite::Share;

/// The first case, which has costs, a move and signs to spoil.
const SIGNS: &str = r##"#! regs=2
graph {
  "a%b" -- "%1" -- "%x" -- "$t0" -- "a_b" -- "x'" -- "x''" -- "\"q\"" -- "^~" -- "{}" -- "a%b"
  "\\N" -- "z\\" -- "\\input{x}" -- "<i>" -- "&lt;" -- "]]>" -- "[x]" -- "!`" -- "--" -- "a;b" -- "node"
  "%1" -- "$t0" -- r1
  "x'" -- "<i>" [style=dashed]
  "%x" [cost=0.25]
  "$t0" [cost=inf]
}"##;
const SCRIPTS: &str = "#! language=graph\nα₁-größe-变量-имя-Ω-x′-Þ-ł-\"😀\"-\"שם\"-e\u{301}-α₁";
const PROGRAM: &str =
    "#! regs=2\nin größe, $t0, x_1\nx' = größe % $t0\nα = x' & x_1\nif α < größe { α = x' }\nret α, x'";
/// Beside the examples at the top of their folder. The last has more values than the page draws.
const SHADERS: [&str; 3] = ["mesa/branches.tgsi", "shaders/julia.wgsl", "mesa/matrix_power.frag"];

/// The page cuts off a line of code that is much longer.
const MOST_IN_A_LINE: usize = 36;

pub struct Case {
    pub name: String,
    pub link: Link,
    /// The graph as the compiler has it, which never went through the page.
    pub sketch: Sketch,
    pub is_graph: bool,
    /// For each node, its function.
    pub functions: Vec<usize>,
    /// The nodes in lines that are short enough to be shown whole.
    pub in_short_lines: Vec<usize>,
    /// Those of them in a block's first or last line: the flow graph leaves out a long block's middle.
    pub at_ends_of_blocks: Vec<usize>,
}

pub fn all(share: Share, root: &Path) -> Result<Vec<Case>> {
    let mut sources: Vec<(String, String)> = Vec::new();
    for (name, source) in [("signs.dot", SIGNS), ("scripts.graph", SCRIPTS), ("names.ir", PROGRAM)] {
        sources.push((name.to_owned(), source.to_owned()));
    }
    let folder = root.join("examples");
    let mut paths = fs::read_dir(&folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.is_file());
    paths.sort();
    paths.extend(SHADERS.map(|name| folder.join(name)));
    for path in share.of(paths, 2) {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        sources.push((name, fs::read_to_string(path)?));
    }
    let shape =
        Shape { statements: 20, values: 6, control_flow: true, gotos: true, tuples: true, constraints: true };
    for seed in share.seeds(12, 1) {
        let target = ["textbook", "adreno", "gfx9"][seed as usize % 3];
        let program = generate::program(seed, shape, &Target::from_setting(target)?);
        sources.push((format!("seed-{seed}.ir"), format!("#! target={target}\n{program}")));
    }
    sources.into_iter().map(|(name, source)| case(&name, source).context(name)).collect()
}

fn case(name: &str, source: String) -> Result<Case> {
    let settings = settings_of_file_name(name, &source);
    let compilation = regscope_core::pipeline::compile_with(&source, &settings, &Request::default())?;
    let report = report::of(&compilation, &source);
    let in_row = |row: usize| {
        let row = &report.rows[row];
        let operands = if row.text.len() <= MOST_IN_A_LINE { &row.operands[..] } else { &[] };
        operands.iter().filter_map(|operand| operand.value)
    };
    // A row may stand for several of a block's lines.
    let blocks = compilation.program().map(|program| report::blocks(program, &source)).unwrap_or_default();
    let ends = blocks.iter().flat_map(|block| [block.lines.first(), block.lines.last()]).flatten();
    Ok(Case {
        name: name.to_owned(),
        sketch: Sketch::of(&report).context("it has too many edges")?,
        is_graph: report.is_graph(),
        functions: report.values.iter().map(|value| value.function).collect(),
        in_short_lines: (0..report.rows.len()).flat_map(in_row).collect(),
        at_ends_of_blocks: ends
            .flat_map(|(text, row)| in_row(*row).filter(|&value| text.contains(&report.values[value].name)))
            .collect(),
        link: Link { source, settings: compilation.settings(), ..Link::default() },
    })
}
