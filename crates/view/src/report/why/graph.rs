//! Explains a graph alone, which has no lives, pressure or code to speak of.

use regscope_ir::error::counted;

use super::Writer;
use crate::report::Subject;
use crate::report::subject::{positions, sorted};

impl Writer<'_> {
    pub(super) fn about_graph(&mut self, subject: Option<Subject>) {
        let report = self.report;
        match subject {
            None if report.faults.is_empty() => self.about_coloring(),
            None => self.about_fault(0),
            Some(Subject::Fault(fault)) => self.about_fault(fault),
            Some(Subject::Value(node) | Subject::CodeLine(node)) => self.about_node(node),
            Some(Subject::Register(register)) => {
                self.paragraph().strong(&report.registers[register].name).say(" is the colour of ");
                self.each(&report.held_by(register), Self::value);
            }
            Some(Subject::Edge(a, b)) => self.about_pair(a, b),
            Some(Subject::SourceLine(row) | Subject::Row(row)) => {
                let nodes = sorted(report.rows[row].operands.iter().filter_map(|operand| operand.value));
                self.paragraph().say("On ").strong(report.row_name(row));
                self.say(if nodes.is_empty() { " there is no node." } else { ": " })
                    .each(&nodes, Self::value);
            }
            Some(Subject::Wait(_)) => {}
        }
    }

    fn about_coloring(&mut self) {
        let report = self.report;
        let nodes = counted(report.values.len(), "node");
        let edges = counted(report.edges.as_ref().map_or(0, Vec::len), "edge");
        let budget = report.count_registers(0, report.files[0].budget);
        self.paragraph().say(format!("The graph has {nodes} and {edges}, and the budget is {budget}."));
        let spilled = positions(&report.values, |value| value.spilled());
        if !spilled.is_empty() {
            self.explanation.spilled_file = Some(0);
            self.paragraph().say("Spilled, so that the rest can be coloured: ").each(&spilled, Self::value);
        }
        self.paragraph().say("Point at a node, an edge or a register to have it explained.");
    }

    fn about_node(&mut self, node: usize) {
        let value = &self.report.values[node];
        self.paragraph().strong(&value.name);
        match value.home() {
            Some(register) => {
                self.say(if value.precolored { " is precoloured " } else { " gets " }).register(register)
            }
            None if value.is_open() => self.say(" has no colour yet."),
            None => self.say(" is spilled."),
        };
        if let Some(spill) = &value.spill {
            self.explanation.spilled_file = Some(0);
            self.why_chosen(spill);
        }
        self.neighbours(node);
    }

    fn about_pair(&mut self, a: usize, b: usize) {
        let [conflict, copy] = self.report.edges_between(a, b);
        self.paragraph().value(a).say(" and ").value(b);
        match conflict {
            Some(edge) => self.say(" cannot share a register: their edge is on ").row(edge.row),
            None => self.say(" do not interfere."),
        };
        if let Some(edge) = copy {
            self.paragraph().row(edge.row).say(" joins them with a move. ");
            self.fate_of_copy(a, b);
        }
    }
}
