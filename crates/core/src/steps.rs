//! An allocator's events as plain sentences.

use crate::Compilation;
use crate::alloc::{Cause, CoalesceTest, Event, Member};
use crate::error::counted;
use crate::ir::Function;
use crate::target::Reg;
use crate::text::Printer;

/// One sentence for each of a traced compilation's events.
pub fn sentences(compilation: &Compilation) -> Vec<String> {
    let mut teller =
        Teller { compilation, function: compilation.input.entry(), names: Vec::new(), widths: Vec::new() };
    compilation.events.iter().map(|event| teller.tell(event)).collect()
}

struct Teller<'a> {
    compilation: &'a Compilation,
    function: &'a Function,
    /// The name and width of each node of the round.
    names: Vec<String>,
    widths: Vec<usize>,
}

impl Teller<'_> {
    fn node_name(&self, members: &[Member]) -> String {
        let name = |member: &Member| {
            let name = member.var.map_or("_", |var| self.function.name_of(var));
            member.inst.map_or(name.to_owned(), |inst| format!("{name}@{inst}"))
        };
        let names = members.iter().map(name).collect::<Vec<_>>().join(", ");
        if members.len() > 1 { format!("({names})") } else { names }
    }

    fn run(&self, node: u32, base: Reg) -> String {
        let name = |reg: Reg| self.compilation.code.register_name(reg, &self.compilation.machine.target);
        match self.widths[node as usize] {
            1 => name(base),
            width => format!("{}..{}", name(base), name(base.plus(width - 1))),
        }
    }

    fn instruction(&self, inst: u32) -> String {
        let Compilation { input, machine, .. } = self.compilation;
        format!(
            "`{}`",
            Printer::instruction_text(
                input,
                &machine.target,
                self.function,
                &self.function.body[inst as usize]
            )
        )
    }

    fn cause(&self, cause: Cause) -> String {
        match cause {
            Cause::EndsLast { inst } => {
                format!("no register is free at {}, and it ends last", self.instruction(inst))
            }
            Cause::Picked { inst } => {
                format!("no register is free at {}, and it was chosen", self.instruction(inst))
            }
            Cause::Evicted { inst } => format!("{} needs its register", self.instruction(inst)),
            Cause::NoRoom { inst } => {
                format!("from {} on, nothing stays free for as long as it lives", self.instruction(inst))
            }
            Cause::NextUse { inst } => {
                format!("no register is free at {}, and its next use is furthest", self.instruction(inst))
            }
            Cause::NoColor { degree, .. } => {
                format!("its {} have taken every colour", counted(degree, "neighbour"))
            }
            Cause::Chosen { degree, cost } => format!(
                "nothing can be simplified, and it is the best to spill, at cost {cost} for degree {degree}"
            ),
        }
    }

    fn tell(&mut self, event: &Event) -> String {
        let name = |node: &u32| &self.names[*node as usize];
        let by = |test: &CoalesceTest| match test {
            CoalesceTest::Aggressive => "they do not interfere",
            CoalesceTest::Briggs => {
                "together they have too few significant neighbours to block them (Briggs)"
            }
            CoalesceTest::George => "each significant neighbour of one is the other's too (George)",
        };
        match event {
            Event::Function(index) => {
                self.function = &self.compilation.input.functions[*index];
                let name =
                    self.function.name.map_or("the entry", |name| &self.compilation.input.symbols[name]);
                format!("Allocate {name}.")
            }
            Event::Round { number, nodes } => {
                self.names = nodes.iter().map(|members| self.node_name(members)).collect();
                self.widths = nodes.iter().map(Vec::len).collect();
                let again = if *number > 1 {
                    ", after rewriting the code; x@n is x's temporary at instruction n"
                } else {
                    ""
                };
                format!("Round {number} has {}{again}.", counted(nodes.len(), "value"))
            }
            Event::Try { registers } => format!("Try {}.", counted(registers, "register")),
            Event::Assign { node, base } => format!("{} gets {}.", name(node), self.run(*node, *base)),
            Event::Expire { node, reg } => {
                format!(
                    "{} has ended: {} is free.",
                    name(node),
                    self.compilation.code.register_name(*reg, &self.compilation.machine.target)
                )
            }
            Event::Absorb { node, into } => {
                format!("{} starts after {} has ended: merge them.", name(node), name(into))
            }
            Event::Split { node, inst } => {
                format!("Split {} before {}.", name(node), self.instruction(*inst))
            }
            Event::Simplify { node, degree, colors } => {
                format!("{} has {}, fewer than {colors}: push it.", name(node), counted(degree, "neighbour"))
            }
            Event::Candidate { node, degree, colors, cost } => {
                format!(
                    "Nothing can be simplified. {} has {} for {colors} colours and costs {cost}: push it, and hope.",
                    name(node),
                    counted(degree, "neighbour")
                )
            }
            Event::Coalesce { node, into, test } => {
                let sentence = format!("Coalesce {} with {}: {}.", name(node), name(into), by(test));
                // A merged node goes by both names, unless that would grow without end.
                if name(into).len() < 40 {
                    self.names[*into as usize] = format!("{}&{}", name(into), name(node));
                }
                sentence
            }
            Event::Fix { node, base, test } => {
                format!("Coalesce {} with {}: {}.", name(node), self.run(*node, *base), by(test))
            }
            Event::Freeze { node } => {
                format!("No copy can be coalesced safely: freeze those of {}.", name(node))
            }
            Event::GiveUp { node, cause } => {
                format!("{} goes without a register: {}.", name(node), self.cause(*cause))
            }
            Event::Detach { node } => format!("Copy the members of {} to and from their tuple.", name(node)),
            Event::Pin { inst } => {
                format!("Fix the registers of the temporaries of {}.", self.instruction(*inst))
            }
        }
    }
}
