//! Prints what one of Regscope's allocators made of a function, in the words of its MIR.

use std::fmt::Write;

use cranelift_entity::EntityRef;
use regscope_ir::pairing::{Part, Place};
use regscope_ir::{Function, Inst, Label, Op, Operand, Reason, Span};
use rustc_hash::FxHashMap;

use super::lower::{Item, Lowered};
use super::processor::{Processor, sigilled};
use super::syntax::{self, Kind};

struct Printer<'a> {
    text: &'a str,
    source: &'a Lowered<'a>,
    code: &'a Function,
    processor: &'a Processor<'a>,
    names: &'a FxHashMap<Part, &'a str>,
}

/// Appends the function to `output`, and gives each instruction its text there as its span.
pub fn function(
    name: &str,
    text: &str,
    source: &Lowered,
    code: &mut Function,
    processor: &Processor,
    output: &mut String,
) {
    let mut items = vec![None; source.function.body.len()];
    source.blocks.iter().flat_map(|block| &block.items).for_each(|item| items[item.at as usize] = Some(item));
    let names = processor.names();
    let printer = Printer { text, source, code, processor, names: &names };
    let mut spans = Vec::with_capacity(code.body.len());
    for inst in &code.body {
        let item = items[inst.origin.inst as usize].filter(|_| inst.origin.reason == Reason::Source);
        let (indent, line) = match inst.op {
            Op::Params => ("", format!("name: {name}")),
            Op::Label(label) => ("  ", format!("{}:", printer.label(label))),
            _ => ("    ", printer.instruction(inst, item)),
        };
        let start = if line.is_empty() { output.len() - 1 } else { output.len() + indent.len() };
        spans.push(Span::new(start..start + line.len()));
        if !line.is_empty() {
            writeln!(output, "{indent}{line}").expect("a string takes any text");
        }
    }
    code.body.iter_mut().zip(spans).for_each(|(inst, span)| inst.span = span);
}

impl Printer<'_> {
    fn label(&self, label: Label) -> String {
        match &self.code.labels[label] {
            name if name.starts_with("bb.") => name.clone(),
            _ => format!("bb.edge{}", label.index()),
        }
    }

    /// Without a part, it is the whole.
    fn place(&self, operand: Operand, part: Option<Part>) -> String {
        match operand {
            Operand::Var(var) => {
                let reg = self.code.vars[var].register.expect("the code is allocated");
                let name = part.and_then(|part| self.names.get(&Part { place: Place::Reg(reg), ..part }));
                name.map_or_else(|| sigilled(&self.processor.target, reg), |name| format!("${name}"))
            }
            Operand::Slot(slot) => format!("%spill.{slot}"),
            Operand::Int(number) | Operand::Float(number) => self.source.recipes[number as usize].to_owned(),
        }
    }

    fn instruction(&self, inst: &Inst, item: Option<&Item>) -> String {
        let moved = |index: usize| {
            let own = item.and_then(|item| item.as_move.as_ref()?.to.first().copied());
            let value =
                inst.values.first().copied().flatten().and_then(|var| self.source.function.vars.get(var));
            let whole = || self.source.values.get(value?.name.strip_prefix('%')?)?.first().copied();
            self.place(inst.operand(index), own.or_else(whole).filter(|_| inst.op == Op::Mov))
        };
        let is_original = |item: &&Item| {
            std::mem::discriminant(&self.source.function.body[item.at as usize].op)
                == std::mem::discriminant(&inst.op)
        };
        let is_negated = matches!(inst.op, Op::Branch(test, _) if test.negated);
        let line = match (inst.op, item.filter(is_original)) {
            (Op::Mov, _) if inst.args[0].literal().is_some() => format!("{} = {}", moved(0), moved(1)),
            (Op::Mov, _) => format!("{} = COPY {}", moved(0), moved(1)),
            (Op::Swap, _) => format!("SWAP {}, {}", moved(0), moved(1)),
            (_, Some(item)) => self.rewritten(inst, item),
            (Op::Jump(label), None) => format!("JUMP %{}", self.label(label)),
            (Op::Branch(_, label), None) => format!("BRANCH %{}", self.label(label)),
            _ => String::new(),
        };
        if is_negated { format!("NOT {line}") } else { line }
    }

    /// The source's line, with registers for its values.
    fn rewritten(&self, inst: &Inst, item: &Item) -> String {
        let (mut line, mut from) = (String::new(), item.inst.span.start as usize);
        for (operand, parts) in item.inst.operands.iter().zip(&item.parts) {
            let new = match (operand.kind, inst.op.jump_target()) {
                (Kind::Virtual { .. }, _) => self.value(inst, item, operand, parts[0]),
                (Kind::Block(_), Some(label)) => format!("%{}", self.label(label)),
                _ => continue,
            };
            let flags = &self.text[from..operand.span.start as usize];
            line += if operand.is_def { flags.strip_suffix("undef ").unwrap_or(flags) } else { flags };
            line += &new;
            from = operand.whole.end as usize;
        }
        line + &self.text[from..item.inst.span.end as usize]
    }

    fn value(&self, inst: &Inst, item: &Item, operand: &syntax::Operand, part: Part) -> String {
        let original = &self.source.function.body[item.at as usize];
        let is_it = |&index: &usize| original.operand(index).var().map(Place::Var) == Some(part.place);
        let mut places = (0..original.operand_count()).filter(is_it);
        // Any register will do for an `undef` source.
        let index = if operand.is_def { places.next() } else { places.next_back() };
        index.map_or("$noreg".to_owned(), |index| self.place(inst.operand(index), Some(part)))
    }
}
