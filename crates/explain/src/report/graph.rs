//! Describes a bare graph. Its nodes are the values, the source's lines are the rows, and the final
//! code has a line for each node.

use cranelift_entity::EntityRef;
use regscope_backend::alloc::{Location, Segments};
use regscope_core::pipeline::Coloring;
use regscope_ir::graph::{self, Assignment};
use regscope_ir::order::{Order, SortedSet};
use regscope_ir::{Lines, Reg, Var};
use regscope_view::link;
use regscope_view::report::{CodeLine, Edge, Fault, Operand, Place, Report, Spill, Stretch, Value};

use super::rows::typed_rows;
use super::{MOST_ON_A_SOURCE_LINE, ValueIds, add_registers, figures, problems};

pub fn of_graph(coloring: &Coloring, source: &str) -> Report {
    let registers = SortedSet::from_iter(coloring.assignment.0.iter().flatten().copied()).into_vec();
    Report {
        finished: true,
        warnings: problems(&coloring.warnings, &coloring.config, source),
        figures: figures::of_graph(coloring),
        tries: coloring.allocation.tries.clone(),
        fingerprint: link::fingerprint(&coloring.output),
        output: coloring.output.clone(),
        as_written: coloring.written_lines.is_some(),
        ..drawn(coloring, source, &registers)
    }
}

/// The graph part-way through its colouring. Where `locations` say [`Location::Constant`], nothing is
/// decided yet. `registers` are in rising order.
pub fn partly_colored(
    coloring: &Coloring,
    source: &str,
    locations: &Segments,
    registers: &[Reg],
) -> (Report, ValueIds) {
    let (mut report, mut ids) = (drawn(coloring, source, registers), ValueIds::new());
    let Report { values, rows, code, registers: names, .. } = &mut report;
    for (value, node) in coloring.graph.nodes.iter().enumerate() {
        let var = Var::new(value);
        ids[var] = Some(value);
        let (place, color) = match node.register.map_or(locations[var][0].location, Location::Register) {
            Location::Register(reg) if let Ok(register) = registers.binary_search(&reg) => {
                (Place::Register(register), names[register].name.as_str())
            }
            Location::Slot(_) => (Place::Memory, "spill"),
            _ => (Place::Open, "?"),
        };
        (values[value].stretches[0].place, values[value].spill) = (place, None);
        code[value].text = format!("{} = {color}", node.name);
    }
    let in_source = rows.iter_mut().flat_map(|row| &mut row.operands);
    for operand in in_source.chain(code.iter_mut().flat_map(|line| &mut line.operands)) {
        operand.register = operand.value.and_then(|value| values[value].home());
    }
    (report, ids)
}

/// What the panes draw of the finished colouring.
fn drawn(coloring: &Coloring, source: &str, registers: &[Reg]) -> Report {
    let Coloring { graph, assignment, config, machine, .. } = coloring;
    let (target, lines) = (&machine.target, Lines::new(source));
    let row_of = |span| lines.line(span) as usize - 1;
    let edge = |edge: &graph::Edge| Edge { values: edge.ends, row: row_of(edge.span) };
    let mut report = Report {
        language: config.options.language,
        first_line: config.options.lines_from.number(),
        as_typed: true,
        rows: typed_rows(source),
        edges: Some(graph.edges.iter().map(edge).collect()),
        moves: graph.moves.iter().map(edge).collect(),
        ..Report::default()
    };
    report.moves.order_by(|edge| edge.values);
    add_registers(&mut report, target, &coloring.stats, registers, &|reg| target.register_name(reg));

    for (index, (node, &color)) in graph.nodes.iter().zip(&assignment.0).enumerate() {
        let register = color.and_then(|reg| registers.binary_search(&reg).ok());
        let place = register.map_or(Place::Memory, Place::Register);
        report.values.push(Value {
            name: node.name.clone(),
            file: color.map_or(0, |reg| target.locate(reg).0),
            precolored: node.register.is_some(),
            cost: Some(node.cost),
            stretches: vec![Stretch { place, from: 0.0, to: 0.0 }],
            ..Value::default()
        });
        let operand = Operand { value: Some(index), register, ..Operand::default() };
        for &span in &node.mentions {
            let operands = &mut report.rows[row_of(span)].operands;
            if operands.last() != Some(&operand) && operands.len() < MOST_ON_A_SOURCE_LINE {
                operands.push(operand);
            }
        }
        report.code.push(CodeLine {
            text: format!("{} = {}", node.name, Assignment::place(color, target)),
            number: coloring.written_lines.as_ref().map(|lines| lines[index] as usize),
            operands: vec![operand],
            ..CodeLine::default()
        });
    }
    for spill in &coloring.allocation.spills {
        report.values[spill.var.index()].spill =
            Some(Spill { cause: spill.cause, round: spill.round, row: None });
    }
    for flaw in &coloring.flaws {
        report.code[flaw.node].operands[0].faulty = true;
        report.faults.push(Fault {
            label: "wrong colour".to_owned(),
            message: format!("{}.", flaw.message),
            line: Some(flaw.node),
            ..Fault::default()
        });
    }
    report
}
