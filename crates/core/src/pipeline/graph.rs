//! The way of a graph: read, colour, check.
//!
//! The result is a [`Compilation`] whose one function has a variable for each node and no code, so
//! that whatever follows events or allocations by name works as it does for a program.

use regscope_backend::alloc::{self, Allocation, Trace};
use regscope_backend::analysis::Flow;
use regscope_ir::choice::Choice;
use regscope_ir::error::counted;
use regscope_ir::graph::{Assignment, Graph, Node};
use regscope_ir::order::Order;
use regscope_ir::settings::{Allocator, Config};
use regscope_ir::targets::Machine;
use regscope_ir::{Error, Function, Inst, Lines, Op, Program, Result, Span, VarInfo};
use regscope_judge::check::{Fault, FaultKind, check_coloring};
use regscope_judge::sim::Run;

use crate::chooser::User;
use crate::compilation::Compilation;
use crate::pipeline::Request;
use crate::stats::Stats;

/// A graph and what became of it.
#[derive(Clone, Debug)]
pub struct Colored {
    pub graph: Graph,
    pub assignment: Assignment,
}

pub fn compile(source: &str, config: Config, request: &Request) -> Result<Compilation> {
    let (graph, warnings) = regscope_readers::graph::read(source, &config.target)?;
    let input = as_program(&graph);
    let machine = fit_precolored(&graph, config.machine(&input), &config)?;
    let mut trace = Trace::default();

    let (assignment, allocation, output, lines) = if let Some(text) = request.allocated {
        regscope_ir::limits::check_size(text)?;
        let (assignment, spans) =
            Assignment::read(text, &graph, &config.target).map_err(|error| error.in_allocated_code(text))?;
        let (allocation, lines) = (Allocation::of(&assignment), Lines::new(text));
        (assignment, allocation, text.to_owned(), spans.into_iter().map(|span| lines.line(span)).collect())
    } else {
        require_coloring(config.options.allocator)?;
        let chooser = User::chooser(&input, source, &machine, &config.options, request.ask)?;
        trace = Trace::new(request.trace || request.ask, chooser);
        let (assignment, allocation) = alloc::color_graph(&graph, &machine, &config.options, &mut trace);
        let output = assignment.print(&graph, &config.target);
        (assignment, allocation, output, vec![1; graph.nodes.len()])
    };
    let allocations = vec![allocation];
    let question = trace.finish_choosing(&allocations)?;

    let faults = check_coloring(&assignment, &graph, &machine).into_iter().map(|flaw| Fault {
        function: 0,
        inst: flaw.node,
        operand: None,
        kind: FaultKind::Constraint(flaw.message),
    });
    let flows = vec![Flow::of(input.entry())?];
    let run = Run { finished: true, ..Run::default() };
    let stats = Stats::of_coloring(&assignment.0, assignment.moves_left(&graph), &machine);
    Ok(Compilation {
        faults: faults.collect(),
        matches: Vec::new(),
        graph: Some(Colored { graph, assignment }),
        config,
        machine,
        warnings,
        read: input.clone(),
        undeclared_inputs: Vec::new(),
        passes: Vec::new(),
        code: input.clone(),
        input,
        flows,
        allocations,
        events: trace.events.unwrap_or_default(),
        hazard_events: Vec::new(),
        question,
        is_own_source: false,
        is_as_written: request.allocated.is_some(),
        output,
        code_lines: vec![lines],
        waits: vec![Vec::new()],
        expected: run.clone(),
        actual: run,
        stats,
    })
}

fn as_program(graph: &Graph) -> Program {
    let var = |node: &Node| VarInfo { register: node.register, ..VarInfo::named(&node.name) };
    let function = Function {
        vars: graph.nodes.iter().map(var).collect(),
        body: vec![Inst::new(Op::Params, [], [], Span::default())],
        ..Function::default()
    };
    Program { functions: vec![function], ..Program::default() }
}

fn require_coloring(allocator: Allocator) -> Result<()> {
    if allocator.colors_graphs() {
        return Ok(());
    }
    let message = format!("`{}` needs code; a graph alone takes `color` or `greedy`", allocator.word());
    Err(Error::new(message).remedied_by("allocator", "color"))
}

/// Raises a budget that the user did not set until it holds every precoloured node, and refuses one that they did.
fn fit_precolored(graph: &Graph, mut machine: Machine, config: &Config) -> Result<Machine> {
    let mut precolored: Vec<_> = graph.nodes.iter().filter_map(|node| Some((node.register?, node))).collect();
    precolored.order_by(|&(reg, _)| std::cmp::Reverse(reg));
    for (reg, node) in precolored {
        if machine.in_budget(reg) {
            continue;
        }
        let (file, index) = config.target.locate(reg);
        if let Some(budget) = config.budgets[file] {
            let (name, needed) = (&node.name, counted(index + 1, "register"));
            let message = format!("the precoloured `{name}` needs {needed}, and the budget is {budget}");
            return Err(
                Error::at(node.mentions[0], message).remedied_by(&config.target.budget_key(file), index + 1)
            );
        }
        machine = machine.with_budget(file, index + 1);
    }
    Ok(machine)
}
