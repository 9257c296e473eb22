//! Describes a graph alone. Its nodes are the values, the source's lines are the rows, and the final
//! code has a line for each node.

use cranelift_entity::EntityRef;
use regscope_core::Colored;
use regscope_ir::Lines;
use regscope_ir::graph::{self, Assignment};
use regscope_judge::check::FaultKind;
use regscope_view::report::{CodeLine, Edge, Fault, Operand, Place, Spill, Stretch, Value};

use super::Builder;

/// Each word of a line is looked up among its operands.
const MOST_ON_A_LINE: usize = 512;

impl Builder<'_> {
    pub(super) fn add_graph(&mut self, Colored { graph, assignment }: &Colored, source: &str) {
        let (compilation, lines) = (self.compilation, Lines::new(source));
        let target = &compilation.machine.target;
        let row_of = |span| lines.line(span) as usize - 1;
        for (index, (node, &color)) in graph.nodes.iter().zip(&assignment.0).enumerate() {
            let register = color.and_then(|reg| self.register_id(reg));
            let place = register.map_or(Place::Memory, Place::Register);
            self.report.values.push(Value {
                name: node.name.clone(),
                file: color.map_or(0, |reg| target.locate(reg).0),
                precolored: node.register.is_some(),
                cost: Some(node.cost),
                stretches: vec![Stretch { place, from: 0.0, to: 0.0 }],
                ..Value::default()
            });
            let operand = Operand { value: Some(index), register, ..Operand::default() };
            for &span in &node.mentions {
                let operands = &mut self.report.rows[row_of(span)].operands;
                if operands.last() != Some(&operand) && operands.len() < MOST_ON_A_LINE {
                    operands.push(operand);
                }
            }
            self.report.code.push(CodeLine {
                text: format!("{} = {}", node.name, Assignment::place(color, target)),
                number: compilation.is_as_written.then(|| compilation.code_lines[0][index] as usize),
                operands: vec![operand],
                ..CodeLine::default()
            });
        }
        let edge = |edge: &graph::Edge| Edge { values: edge.ends, row: row_of(edge.span) };
        self.report.edges = Some(graph.edges.iter().map(edge).collect());
        self.report.moves = graph.moves.iter().map(edge).collect();
        for spill in &compilation.allocations[0].spills {
            self.report.values[spill.var.index()].spill =
                Some(Spill { cause: spill.cause, round: spill.round, row: None });
        }
        for fault in &compilation.faults {
            let FaultKind::Constraint(message) = &fault.kind else { continue };
            self.report.code[fault.inst].operands[0].faulty = true;
            self.report.faults.push(Fault {
                label: "wrong colour".to_owned(),
                message: format!("{message}."),
                line: Some(fault.inst),
                ..Fault::default()
            });
        }
    }
}
