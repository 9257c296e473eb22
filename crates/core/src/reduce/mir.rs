//! One function of MIR as a single text, in which a line and its counterpart go together.

use regscope_ir::{Lines, Op, Reason, Span};
use rustc_hash::FxHashMap;

use super::draft::Id;
use crate::pipeline::Compilation;

/// The function of the first fault. `None` if the code is not LLVM's.
pub fn lines(source: &str, done: &Compilation) -> Option<Vec<(Id, String)>> {
    let index = done.findings.faults.first()?.function;
    let extents = *done.source.listing.as_ref()?.extents.get(index)?;
    let (before, after) = (&done.source.input.functions[index], &done.code.program.functions[index]);
    let texts = [source, &done.code.output];
    let lines = texts.map(Lines::new);
    let text_of = |side: usize, line: u32| &texts[side][lines[side].span(line, texts[side]).bytes()];
    let range = |side: usize| {
        let Span { start, end } = extents[side];
        lines[side].line(Span { start, end: start })..=lines[side].line(Span { start: end, end })
    };
    let mut twins = FxHashMap::default();
    for inst in
        after.body.iter().skip(1).filter(|inst| inst.origin.reason == Reason::Source && !inst.is_unwritten())
    {
        let pair = [lines[0].line(before.body[inst.origin.inst as usize].span), lines[1].line(inst.span)];
        twins.insert(pair[1], pair[0]);
        let successors = |side: usize| {
            let mut next = (pair[side] + 1..=*range(side).end()).take(2);
            next.find(|&line| matches!(inst.op, Op::Label(_)) && text_of(side, line).contains("successors:"))
        };
        twins.extend(successors(1).zip(successors(0)));
    }
    let name = after.name.map_or("", |name| &done.code.program.symbols[name]);
    let (mut all, first_own) = (Vec::new(), range(0).end() + 1);
    for side in [0, 1] {
        all.push((side as Id, format!("name: {name}\n")));
        for line in range(side) {
            let id = if side == 0 { line } else { twins.get(&line).copied().unwrap_or(first_own + line) };
            let text = regscope_readers::mir::without_slot_index(text_of(side, line).trim());
            let is_head = text.starts_with("name:") || text.starts_with("# Machine code");
            all.extend((!is_head && !text.is_empty()).then(|| (id + 2, format!("{text}\n"))));
        }
    }
    Some(all)
}
