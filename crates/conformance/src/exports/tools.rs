//! Has Graphviz, pdfLaTeX and rsvg-convert open a file, and reads what they made of it.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use xshell::{Cmd, Shell, cmd};

/// A graph as it is drawn. Nodes are numbered in the file's order.
#[derive(Debug, PartialEq)]
pub struct Drawing {
    /// The lines of each node's label.
    pub labels: Vec<Vec<String>>,
    pub costs: Vec<f32>,
    pub edges: BTreeSet<[usize; 2]>,
    pub moves: BTreeSet<[usize; 2]>,
}

pub fn require() -> Result<()> {
    let sh = Shell::new()?;
    for (tool, argument, package) in [
        ("dot", "-V", "graphviz"),
        ("rsvg-convert", "--version", "librsvg2-bin"),
        ("pdftotext", "-v", "poppler-utils"),
        ("kpsewhich", "standalone.cls", "texlive-latex-extra"),
    ] {
        let probe = cmd!(sh, "{tool} {argument}").output();
        probe.with_context(|| format!("cannot run {tool}; install Debian's {package}"))?;
    }
    Ok(())
}

pub fn graphviz(dot: &str) -> Result<Drawing> {
    let sh = Shell::new()?;
    let json: Value = serde_json::from_str(&without_complaint(cmd!(sh, "dot -Tjson").stdin(dot))?)?;
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let nodes = list(&json["objects"]);
    let label = |node: &Value| {
        list(&node["_ldraw_"]).iter().filter_map(|op| op["text"].as_str().map(str::to_owned)).collect()
    };
    let cost = |node: &Value| node["cost"].as_str().map_or(Ok(1.0), str::parse);
    let edges = |is_dashed: bool| {
        let edges = list(&json["edges"]).into_iter().filter(|edge| (edge["style"] == "dashed") == is_dashed);
        pairs(
            edges.filter_map(|edge| Some([edge["tail"].as_u64()? as usize, edge["head"].as_u64()? as usize])),
        )
    };
    Ok(Drawing {
        labels: nodes.iter().map(label).collect(),
        costs: nodes.iter().map(cost).collect::<Result<_, _>>()?,
        edges: edges(false),
        moves: edges(true),
    })
}

pub fn pairs(edges: impl IntoIterator<Item = [usize; 2]>) -> BTreeSet<[usize; 2]> {
    edges.into_iter().map(|[a, b]| [a.min(b), a.max(b)]).collect()
}

/// The text on the page that pdfLaTeX sets.
pub fn latex(document: &str) -> Result<String> {
    let sh = Shell::new()?;
    let folder = sh.create_temp_dir()?;
    sh.change_dir(folder.path());
    sh.write_file("picture.tex", document)?;
    let latex = cmd!(sh, "pdflatex -interaction=batchmode -halt-on-error -no-shell-escape picture.tex");
    let status = latex.ignore_status().output()?.status;
    let log = String::from_utf8_lossy(&sh.read_binary_file("picture.log")?).into_owned();
    let complaint = log.lines().find(|line| line.starts_with("! ") || line.starts_with("Missing character"));
    ensure!(status.success() && complaint.is_none(), "pdflatex: {}", complaint.unwrap_or("fails"));
    text_of_picture(&sh)
}

/// The text that rsvg-convert draws.
pub fn rsvg(svg: &str) -> Result<String> {
    let sh = Shell::new()?;
    let folder = sh.create_temp_dir()?;
    sh.change_dir(folder.path());
    without_complaint(cmd!(sh, "rsvg-convert --format pdf --output picture.pdf").stdin(svg))?;
    text_of_picture(&sh)
}

fn text_of_picture(sh: &Shell) -> Result<String> {
    let text = cmd!(sh, "pdftotext -raw picture.pdf -").ignore_stderr().read()?;
    ensure!(text.matches('\u{c}').count() == 1, "the picture is not one page");
    Ok(text)
}

/// A warning fails too.
fn without_complaint(command: Cmd) -> Result<String> {
    let shown = command.to_string();
    let output = command.ignore_status().output()?;
    let complaint = String::from_utf8_lossy(&output.stderr).replace('\n', " ");
    ensure!(output.status.success() && complaint.is_empty(), "{shown}: {complaint}");
    Ok(String::from_utf8(output.stdout)?)
}
