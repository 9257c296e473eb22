//! Compiles two configurations of one program, or two listings, and lines their code up.

pub mod sweep;

use regscope_core::pipeline::{Compiled, Request};
use regscope_ir::order::Order;
use regscope_ir::settings::Settings;
use regscope_ir::text::{PieceKind, Printer};
use regscope_ir::{Lines, Program, Span};
use regscope_view::compare::{Contrast, Row, Side, label, spelled_out};
use regscope_view::report::Problem;

use crate::report::{compile_fitting, hunks, outcome};

/// The first side is always an allocator's work. The second is the request's own code, if it has any.
pub fn contrast(
    sources: [&str; 2],
    settings: [&Settings; 2],
    request: &Request,
    ignore_names: bool,
) -> Contrast {
    // MIR's settings say whether its allocated code counts.
    let is_mir = settings[0].get("language") == Some("mir");
    let requests = [&Request { allocated: request.allocated.filter(|_| is_mir), ..request.clone() }, request];
    let compiled = [0, 1].map(|side| compile_fitting(sources[side], settings[side], requests[side]));
    let spelled = [0, 1].map(|side| match &compiled[side] {
        Ok((compiled, _)) => compiled.settings(),
        Err(_) => spelled_out(sources[side], settings[side]).unwrap_or_else(|_| settings[side].clone()),
    });
    let listings = compiled.each_ref().map(|compiled| {
        compiled.as_ref().map_or_else(|_| Vec::new(), |(compiled, _)| listing(compiled, ignore_names))
    });
    let rows = rows(listings.each_ref().map(|lines| lines.iter().map(|line| line.1.as_str()).collect()));
    let side = |side: usize| {
        let mut label = label(&spelled[side], &spelled[1 - side]);
        let is_llvms = |side: usize| spelled[side].get("reallocate") == Some("off");
        if is_llvms(side) != is_llvms(1 - side) {
            let allocator = format!("allocator={}", spelled[side].get("allocator").unwrap_or_default());
            label = vec![if is_llvms(side) { "LLVM".to_owned() } else { allocator }];
        } else if request.allocated.is_some() && !is_mir {
            label.retain(|pair| !pair.starts_with("allocator="));
            if side == 0 {
                label.insert(0, format!("allocator={}", spelled[0].get("allocator").unwrap_or_default()));
            }
        }
        let outcome = match &compiled[side] {
            Ok((compiled, unforced)) => Ok(outcome(compiled, *unforced)),
            Err(error) => Err(Problem::new(error.clone(), sources[side])),
        };
        let program = compiled[side].as_ref().ok().and_then(|(compiled, _)| compiled.program());
        let numbers = program.map_or_else(Vec::new, |done| {
            let lines = Lines::new(&done.code.output);
            listed(&done.code.program).iter().map(|(start, _)| lines.line(*start)).collect()
        });
        Side { label, outcome, code: listings[side].iter().map(|line| line.0.clone()).collect(), numbers }
    };
    Contrast { sides: [side(0), side(1)], rows }
}

/// Each line of the code, and the text by which it is compared.
fn listing(compiled: &Compiled, ignore_names: bool) -> Vec<(String, String)> {
    let Compiled::Program(program) = compiled else {
        return compiled.output().lines().map(|line| (line.to_owned(), line.to_owned())).collect();
    };
    let (code, mut lines) = (&program.code.program, Vec::new());
    if code.listing.is_some() {
        let line = |text: String| (text.clone(), if ignore_names { without_registers(&text) } else { text });
        return listed(code).into_iter().map(|(_, text)| line(text)).collect();
    }
    Printer::each_line(code, &program.machine.target, |line| {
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

/// A listing's instructions in the order of its text, each with where it starts.
fn listed(code: &Program) -> Vec<(Span, String)> {
    let mut written: Vec<_> = code.instructions().filter(|inst| inst.span.start < inst.span.end).collect();
    written.order_by_number(|inst| inst.span.start);
    written.dedup_by_key(|inst| inst.span.start);
    written
        .into_iter()
        .filter_map(|inst| Some((inst.span, code.listed(inst)?.replace("renamable ", ""))))
        .collect()
}

/// A line of a listing without `v7`, `s[0:3]`, `r1.x`, `%12` and `$eax`, and MIR's flags on them.
fn without_registers(text: &str) -> String {
    let is_register = |word: &str| {
        let number = word.trim_start_matches(['-', '|']).trim_start_matches(['v', 's', 'a', 'h', 'r', '%']);
        number.len() < word.trim_start_matches(['-', '|']).len()
            && number.starts_with(|c: char| c.is_ascii_digit() || c == '[')
    };
    if let Some(block) = text.strip_prefix("bb.") {
        return block.split([' ', '.', ':']).next().unwrap_or(block).to_owned();
    }
    let words = text.split(' ').filter(|word| !["killed", "dead", "undef"].contains(word));
    words
        .map(|word| if is_register(word) || word.starts_with('$') { "_" } else { word })
        .collect::<Vec<_>>()
        .join(" ")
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
