//! Describes a listing's code, which has one line for each line of its text that holds any.

use regscope_ir::settings::Language;
use regscope_ir::text::mark_text;
use regscope_ir::{Mark, Op, Reason, Span};
use regscope_view::report::{CodeLine, Wait, WaitKind};

use super::Builder;
use super::code::LineIds;
use super::origin::Traced;
use super::rows::Band;
use super::values::ValueIds;

/// A macro can put any number on its line.
const MOST_OPERANDS: usize = 512;

impl Builder<'_> {
    pub(super) fn add_listing(&mut self, ids: &[ValueIds], bands: &[Vec<Band>]) -> LineIds {
        let compilation = self.compilation;
        let (code, text, target) = (&compilation.code, &compilation.code.output, &compilation.machine.target);
        let mut spans: Vec<Option<Span>> =
            vec![None; code.lines.iter().flatten().max().map_or(0, |&last| last as usize)];
        let is_mir = self.report.language == Language::Mir;
        for (inst, &line) in code.program.instructions().zip(code.lines.iter().flatten()) {
            let known = spans[line as usize - 1].unwrap_or(inst.span);
            let whole = Span { start: known.start.min(inst.span.start), end: known.end.max(inst.span.end) };
            spans[line as usize - 1] = Some(whole).filter(|span| span.start < span.end);
        }
        // An instruction without text goes with the line before it.
        let mut index_of = Vec::with_capacity(spans.len());
        for (row, span) in spans.into_iter().enumerate() {
            let line = |span: Span| CodeLine {
                // Nearly every register has this flag, and it says nothing about the allocation.
                text: text[span.bytes()].replace('\t', " ").replace("renamable ", ""),
                number: Some(row + 1),
                row: Some(row),
                ..CodeLine::default()
            };
            self.report.code.extend(span.map(line));
            index_of.push(self.report.code.len().saturating_sub(1));
        }
        let lines: LineIds = code
            .lines
            .iter()
            .map(|lines| lines.iter().map(|&line| index_of[line as usize - 1]).collect())
            .collect();

        for (index, function) in code.program.functions.iter().enumerate() {
            // MIR after allocation has lines of its own.
            for (inst, &line) in function.body.iter().zip(&lines[index]).rev().filter(|_| is_mir) {
                let Some(line) = self.report.code.get_mut(line) else { continue };
                line.row = Some(bands[index][inst.origin.inst as usize].row);
                line.inserted =
                    Some(Traced { inst, original: inst }.reason()).filter(|&reason| reason != Reason::Source);
            }
            for (at, inst) in function.body.iter().enumerate().filter(|(_, inst)| inst.op.is_instruction()) {
                let operands = self.operands(index, at, Some(&ids[index]));
                let Some(line) = self.report.code.get_mut(lines[index][at]) else { continue };
                line.operands.extend(operands.into_iter().take(MOST_OPERANDS - line.operands.len()));
                line.waits_follow |=
                    matches!(inst.op, Op::Wait | Op::Opaque(_)) && target.execution_mask.is_some();
            }
            for written in compilation.written_waits(index) {
                let label = mark_text(Mark::Wait { queue: written.queue, count: written.count }, target);
                let line = lines[index][written.holder as usize];
                // A wait that can be picked takes the place of its text.
                let text = &mut self.report.code[line].text;
                if let Some(at) = text.find(&label) {
                    text.replace_range(at..at + label.len(), "");
                    *text = text.trim_matches([' ', '&', ',']).to_owned();
                }
                let (causes, note) =
                    (self.written_causes(&written, &lines[index]), self.note(index, &written));
                let wait = Wait {
                    line,
                    label,
                    kind: WaitKind::Wait,
                    causes,
                    note,
                    inserted: false,
                    missing: false,
                    for_reuse: false,
                };
                self.report.waits.push(wait);
            }
            self.add_pending(function, &lines[index]);
        }
        lines
    }
}
