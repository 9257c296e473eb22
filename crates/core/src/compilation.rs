//! Everything that one compile found out. The page and the command line only present it.

use cranelift_entity::EntityRef;
use regscope_backend::alloc::{Allocation, Event};
use regscope_backend::analysis::{Edge, Flow, Interference};
use regscope_backend::hazard::Inserted;
use regscope_ir::decision::Question;
use regscope_ir::order::Order;
use regscope_ir::settings::{Config, Settings};
use regscope_ir::targets::Machine;
use regscope_ir::text::{self, spell_bits};
use regscope_ir::{Error, Program, Result, Stage, Var};
use regscope_judge::check::{Explainer, Fault, FaultKind, Matches};
use regscope_judge::sim::{Difference, ResultTypes, Run, Stale};
use serde::{Deserialize, Serialize};

use crate::Colored;
use crate::stats::Stats;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Ok,
    Wrong,
}

/// Lists with an entry per function follow the order of `input` or `code`, as their comments say.
#[derive(Clone, Debug)]
pub struct Compilation {
    pub config: Config,
    /// The target with the budgets that were used.
    pub machine: Machine,
    pub warnings: Vec<Error>,
    /// Set if the source is a graph alone. The programs then have a variable for each node and no
    /// code, and `code_lines` and `faults` count nodes in place of instructions.
    pub graph: Option<Colored>,
    /// The program as it was read, which gives the meaning that the code must keep.
    pub read: Program,
    /// Names of `read`'s entry that are inputs because they are read before they are written.
    pub undeclared_inputs: Vec<Var>,
    /// Empty unless they were requested.
    pub passes: Vec<regscope_backend::passes::history::Pass>,
    /// The program as it went into the allocator, and for each of its functions the analyses and
    /// the allocation. An allocation is empty where no allocator ran.
    pub input: Program,
    pub flows: Vec<Flow>,
    pub allocations: Vec<Allocation>,
    /// Empty unless a trace was requested.
    pub events: Vec<Event>,
    /// The same for the wait inserter, for each function of `code`.
    pub hazard_events: Vec<Vec<regscope_backend::hazard::Event>>,
    /// With `Request::ask`, the first decision that the `moves` leave open.
    pub question: Option<Question>,
    /// The final code.
    pub code: Program,
    /// Whether the source was machine code already, so that faults refer to `code` on both sides.
    pub is_own_source: bool,
    /// Whether `output` is the very text that was given to be judged.
    pub is_as_written: bool,
    /// The final code as text.
    pub output: String,
    /// For each function of `code`: each instruction's line in `output`, and what the rules added.
    pub code_lines: Vec<Vec<u32>>,
    pub waits: Vec<Vec<Inserted>>,
    pub faults: Vec<Fault>,
    /// For each function of `code`, what the checker took each instruction to stand for.
    pub matches: Vec<Matches>,
    /// The runs of `read` and of `code`.
    pub expected: Run,
    pub actual: Run,
    pub stats: Stats,
}

impl Compilation {
    pub fn verdict(&self) -> Verdict {
        if self.faults.is_empty() && self.difference().is_none() { Verdict::Ok } else { Verdict::Wrong }
    }

    pub fn difference(&self) -> Option<Difference> {
        self.expected.difference(&self.actual)
    }

    /// Whether both runs ended within the step limit.
    pub fn finished(&self) -> bool {
        self.expected.finished && self.actual.finished
    }

    /// Whether it is a fragment shader with a result, of which a picture can be drawn.
    pub fn has_picture(&self) -> bool {
        self.read.stage == Stage::Fragment && !self.read.result_names.is_empty()
    }

    /// Every setting spelled out, as a link holds them.
    pub fn settings(&self) -> Settings {
        self.config.spelled_out(&self.machine.budgets)
    }

    /// The program as it entered the allocator, as text that reads back with `passes=off`.
    pub fn input_text(&self) -> Option<String> {
        let target = &self.machine.target;
        let mut input = self.graph.is_none().then(|| self.input.clone())?;
        // Which values are uniform follows from which inputs are.
        for function in &mut input.functions {
            let params: Vec<Var> = function.body[0].def_vars().collect();
            for var in params {
                let info = &mut function.vars[var];
                if info.uniform && info.register.is_none() {
                    info.class = info.class.or(target.uniform_class());
                }
            }
        }
        Some(text::print(&input, target))
    }

    /// The names that spent time in memory, in the order of their first mention.
    pub fn spilled(&self) -> Vec<&str> {
        let functions = self.input.functions.iter().zip(&self.allocations);
        let names = functions
            .flat_map(|(function, allocation)| allocation.in_memory().map(|var| function.name_of(var)));
        names.collect()
    }

    /// The names that are live before and after each instruction of `input`.
    pub fn live_sets(&self) -> Vec<(Vec<&str>, Vec<&str>)> {
        let sets = self.input.functions.iter().zip(&self.flows).flat_map(|(function, flow)| {
            let names = move |vars: Vec<Var>| {
                let mut names: Vec<&str> = vars.into_iter().map(|var| function.name_of(var)).collect();
                names.order();
                names
            };
            let sets = flow.liveness.per_instruction(function, &flow.cfg).into_iter().zip(&function.body);
            sets.filter(|(_, inst)| inst.op.is_instruction())
                .map(move |((before, after), _)| (names(before), names(after)))
        });
        sets.collect()
    }

    /// The convention by which the allocator in use sees conflicts.
    pub fn interference(&self) -> Interference<'_> {
        Interference::of(&self.config.options, &self.machine)
    }

    /// The interference graph of a function of `input`, before any spilling or coalescing.
    pub fn edges(&self, function: usize) -> Result<Vec<Edge>> {
        if let Some(Colored { graph, .. }) = &self.graph {
            let edge = |[a, b]: [usize; 2]| Edge { a: Var::new(a), b: Var::new(b), inst: 0 };
            return Ok(graph.edges.iter().map(|given| edge(given.ends)).collect());
        }
        self.interference().edges(&self.input.functions[function], &self.flows[function])
    }

    /// The first lane's results of the final code, by the names that the source gives them.
    pub fn outputs(&self) -> Vec<(String, u32)> {
        let name = |index: usize| {
            self.expected.outputs[0]
                .get(index)
                .map_or_else(|| format!("result {index}"), |output| output.name(&self.read))
        };
        self.actual.outputs[0].iter().enumerate().map(|(index, output)| (name(index), output.bits)).collect()
    }

    /// The source that `faults` and `matches` refer to.
    pub fn checked_against(&self) -> &Program {
        if self.is_own_source { &self.code } else { &self.input }
    }

    /// Machine code that leaves a hazard open, with the waits that the rules add to it, if they add any.
    pub fn mended(&self) -> Option<String> {
        let is_hazard = |fault: &Fault| matches!(fault.kind, FaultKind::OpenHazard { .. });
        if !self.is_own_source || !self.faults.iter().any(is_hazard) {
            return None;
        }
        let (mut code, mut added) = (self.code.clone(), 0);
        for function in &mut code.functions {
            added += regscope_backend::hazard::insert(function, &self.config, None).len();
        }
        (added > 0).then(|| regscope_ir::text::print(&code, &self.machine.target))
    }

    /// Whether a stale read is of a register that should not be read at all, which is then the cause to name.
    pub fn is_of_wrong_register(&self, stale: &Stale) -> bool {
        let code = &self.code.functions[stale.function];
        self.faults.iter().any(|fault| {
            (fault.function, fault.inst) == (stale.function, stale.inst)
                && fault.wrong_register(code).is_some_and(|reg| Some(reg) == stale.register)
        })
    }

    /// The line of `output` that a fault is on.
    pub fn line_of(&self, fault: &Fault) -> Option<u32> {
        self.code_lines.get(fault.function)?.get(fault.inst).copied()
    }

    /// A fault as a sentence. Its line numbers are those of `output`.
    pub fn explain(&self, fault: &Fault) -> String {
        let source = self.checked_against();
        Explainer { source, code: &self.code, target: &self.machine.target, lines: &self.code_lines }
            .sentence(fault)
    }

    /// What the simulator saw go wrong, as sentences: the first stale value, and the first result
    /// that differs.
    pub fn simulator_findings(&self) -> Vec<String> {
        let stale = self.actual.stale.iter().find(|stale| !self.is_of_wrong_register(stale));
        let stale = stale.map(|stale| self.stale_sentence(stale));
        stale.into_iter().chain(self.difference_sentence()).collect()
    }

    pub fn stale_sentence(&self, stale: &Stale) -> String {
        let register =
            stale.register.map(|reg| self.code.register_name(reg, &self.machine.target)).unwrap_or_default();
        let line = self.code_lines[stale.function][stale.inst];
        format!(
            "In the run, line {line} did not wait, so {register} was {} instead of {}.",
            spell_bits(stale.seen),
            spell_bits(stale.right)
        )
    }

    /// The first result that differs, as a sentence.
    pub fn difference_sentence(&self) -> Option<String> {
        let in_lane = |lane: usize| if lane == 0 { String::new() } else { format!(" in lane {lane}") };
        self.difference().map(|difference| match difference {
            Difference::Output { lane, index, expected, actual } => {
                let name = self.expected.outputs[lane]
                    .get(index)
                    .map(|output| format!(", `{}`,", output.name(&self.read)))
                    .unwrap_or_default();
                let spell =
                    |bits| ResultTypes::of(&self.read).spell(self.expected.outputs[lane].get(index), bits);
                let [expected, actual] =
                    [expected, actual].map(|bits| bits.map_or("missing".to_owned(), spell));
                format!("Result {}{name} is {actual}{}, and should be {expected}.", index + 1, in_lane(lane))
            }
            Difference::Effects { lane } => {
                format!("The code's stores, calls or discards differ from the source's{}.", in_lane(lane))
            }
        })
    }
}
