//! Two configurations of one program, side by side, and one or both across budgets.

pub mod sweep;

use serde::{Deserialize, Serialize};

use crate::compilation::Compilation;
use crate::error::Result;
use crate::order::Order;
use crate::pipeline::Request;
use crate::report::{Comparison, Outcome, Problem, compile_fitting, hunks};
use crate::settings::{Config, Settings};
use crate::text::{PieceKind, Printer};

/// These say what the program is, so both configurations share them.
const OF_THE_PROGRAM: [&str; 3] = ["language", "stage", "entry"];

#[derive(Debug, Serialize, Deserialize)]
pub struct Side {
    /// The settings in which it differs from the other, as `key=value`.
    pub label: Vec<String>,
    pub outcome: Comparison,
    pub code: Vec<String>,
}

/// A line of each side, as an index of its code.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub lines: [Option<usize>; 2],
    pub differs: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Contrast {
    pub sides: [Side; 2],
    pub rows: Vec<Row>,
}

/// The settings that were kept, for the program as `now` reads it.
pub fn for_same_program(kept: &Settings, now: &Config) -> Settings {
    let (mut settings, now) = (kept.clone(), now.spelled_out(&[]));
    settings.0.retain(|key, _| !OF_THE_PROGRAM.contains(&key.as_str()));
    settings.0.extend(now.0.into_iter().filter(|(key, _)| OF_THE_PROGRAM.contains(&key.as_str())));
    settings
}

impl Contrast {
    /// The first side is always an allocator's work. The second is the request's own code, if it has any.
    pub fn new(source: &str, settings: [&Settings; 2], request: &Request, ignore_names: bool) -> Contrast {
        let requests = [&Request { allocated: None, ..request.clone() }, request];
        let compiled = [0, 1].map(|side| compile_fitting(source, settings[side], requests[side]));
        let spelled = [0, 1].map(|side| match &compiled[side] {
            Ok((compilation, _)) => compilation.settings(),
            Err(_) => spelled_out(source, settings[side]).unwrap_or_else(|_| settings[side].clone()),
        });
        let listings = compiled.each_ref().map(|compiled| {
            compiled
                .as_ref()
                .map_or_else(|_| Vec::new(), |(compilation, _)| listing(compilation, ignore_names))
        });
        let rows = rows(listings.each_ref().map(|lines| lines.iter().map(|line| line.1.as_str()).collect()));
        let side = |side: usize| {
            let mut label = label(&spelled[side], &spelled[1 - side]);
            if request.allocated.is_some() {
                label.retain(|pair| !pair.starts_with("allocator="));
                if side == 0 {
                    label.insert(0, format!("allocator={}", spelled[0].get("allocator").unwrap_or_default()));
                }
            }
            let outcome = match &compiled[side] {
                Ok((compilation, unforced)) => Ok(Outcome::of(compilation, *unforced)),
                Err(error) => Err(Problem::new(error.clone(), source)),
            };
            Side { label, outcome, code: listings[side].iter().map(|line| line.0.clone()).collect() }
        };
        Contrast { sides: [side(0), side(1)], rows }
    }
}

/// Every setting, as far as it is known without compiling. A default budget is not.
pub fn spelled_out(source: &str, settings: &Settings) -> Result<Settings> {
    let config = Config::resolve(source, settings)?;
    let mut spelled = config.spelled_out(&[]);
    for (file, budget) in config.budgets.iter().enumerate() {
        if let Some(budget) = budget {
            spelled.set(&config.target.budget_key(file), budget);
        }
    }
    Ok(spelled)
}

/// The settings in which `own` differs from `other`, as `key=value`.
pub fn label(own: &Settings, other: &Settings) -> Vec<String> {
    let differing = own.0.iter().filter(|(key, value)| other.get(key) != Some(value));
    let mut pairs: Vec<_> = differing.collect();
    pairs.order_by(|(key, _)| !["target", "allocator"].contains(&key.as_str()));
    let spell = |(key, value): (&String, &String)| {
        format!("{key}={}", if value.contains('{') { "edited" } else { value })
    };
    pairs.into_iter().map(spell).collect()
}

/// Each line of the code, and the text by which it is compared.
fn listing(compilation: &Compilation, ignore_names: bool) -> Vec<(String, String)> {
    if compilation.graph.is_some() {
        return compilation.output.lines().map(|line| (line.to_owned(), line.to_owned())).collect();
    }
    let mut lines = Vec::new();
    Printer::each_line(&compilation.code, &compilation.machine.target, |line| {
        let mut key = line.text.clone();
        for piece in line.pieces.iter().rev().filter(|_| ignore_names) {
            if let PieceKind::Operand(_) = piece.kind {
                let is_slot = key[piece.bytes.clone()].starts_with('[');
                key.replace_range(piece.bytes.clone(), if is_slot { "[]" } else { "_" });
            }
        }
        if ignore_names && line.inst.is_none() {
            key.truncate(key.find(" @ ").or(key.starts_with("registers").then_some(0)).unwrap_or(key.len()));
        }
        lines.push((format!("{}{}", if line.indented { "  " } else { "" }, line.text), key));
    });
    lines
}

fn rows([a, b]: [Vec<&str>; 2]) -> Vec<Row> {
    let (mut rows, mut done) = (Vec::new(), [0, 0]);
    let mut add = |ends: [usize; 2], differs: bool| {
        while done != ends {
            let lines = [0, 1].map(|side| Some(done[side]).filter(|&line| line < ends[side]));
            done = [0, 1].map(|side| ends[side].min(done[side] + 1));
            rows.push(Row { lines, differs });
        }
    };
    for hunk in hunks(&a, &b) {
        add([hunk.before.start as usize, hunk.after.start as usize], false);
        add([hunk.before.end as usize, hunk.after.end as usize], true);
    }
    add([a.len(), b.len()], false);
    rows
}
