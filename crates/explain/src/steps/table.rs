//! Fills in the table of live sets.

use regscope_core::pipeline::{Compilation, Compiled};
use regscope_ir::order::Order;
use regscope_ir::text::Printer;
use regscope_ir::{Result, Var};
use regscope_view::steps::{LiveRow, LiveTable};

use crate::report::Scene;

/// What is live before and after each instruction of a function, in rising order.
pub type Sets = Vec<(Vec<Var>, Vec<Var>)>;

/// Of the program as it went into the allocator. A graph's has no rows.
pub fn live_table(compiled: &Compiled, source: &str) -> Result<LiveTable> {
    let Compiled::Program(compilation) = compiled else { return Ok(LiveTable::default()) };
    compilation.source.input.check_stepped()?;
    let scenes = Scene::of_input(compilation, source);
    let rows =
        scenes.iter().enumerate().flat_map(|(index, scene)| solved_table(compilation, index, scene).rows);
    Ok(LiveTable { rows: rows.collect(), ..LiveTable::default() })
}

pub(super) fn solved_table(compilation: &Compilation, function: usize, scene: &Scene) -> LiveTable {
    let sets = scene.flow.liveness.per_instruction(scene.function(), &scene.flow.cfg);
    Points::of(compilation, scene).table(function, scene, &sets)
}

/// A function's instructions as the nodes of a flow graph, which is how a textbook sees them.
pub struct Points {
    /// Their indices. Labels and the inputs are not among them.
    pub insts: Vec<usize>,
    /// These three have an entry for each index of the body.
    pub successors: Vec<Vec<usize>>,
    pub labels: Vec<String>,
    pub texts: Vec<String>,
}

impl Points {
    pub fn of(compilation: &Compilation, scene: &Scene) -> Points {
        let (body, targets) = (&scene.function().body, scene.function().label_positions());
        let insts: Vec<usize> = (0..body.len()).filter(|&at| body[at].op.is_instruction()).collect();
        let first_from = |at: usize| insts.get(insts.partition_point(|&inst| inst < at)).copied();
        let successors = |at: usize| {
            let mut successors: Vec<usize> =
                scene.function().successors(&targets, at).filter_map(first_from).collect();
            successors.dedup();
            successors
        };
        let (mut labels, mut by_line) = (vec![String::new(); body.len()], insts.clone());
        by_line.order_by(|&at| scene.line(at));
        for sharing in by_line.chunk_by(|&a, &b| scene.line(a) == scene.line(b)) {
            for (index, &at) in sharing.iter().enumerate() {
                let part = if sharing.len() > 1 { format!(".{}", index + 1) } else { String::new() };
                labels[at] = format!("{}{part}", scene.line(at));
            }
        }
        let mut texts = vec![String::new(); body.len()];
        Printer::each_line(&scene.program, &compilation.machine.target, |line| {
            line.inst.into_iter().for_each(|at| texts[at].clone_from(&line.text));
        });
        Points { successors: (0..body.len()).map(successors).collect(), insts, labels, texts }
    }

    pub fn table(&self, function: usize, scene: &Scene, sets: &Sets) -> LiveTable {
        let row = |&at: &usize| {
            let inst = &scene.function().body[at];
            LiveRow {
                label: self.labels[at].clone(),
                text: self.texts[at].clone(),
                function,
                row: scene.bands[at].row,
                successors: self.successors[at].iter().map(|&next| self.labels[next].clone()).collect(),
                uses: names(scene, &inst.arg_vars().collect::<Vec<_>>()),
                defs: names(scene, &inst.def_vars().collect::<Vec<_>>()),
                live_in: names(scene, &sets[at].0),
                live_out: names(scene, &sets[at].1),
            }
        };
        LiveTable { rows: self.insts.iter().map(row).collect(), ..LiveTable::default() }
    }
}

/// In alphabetical order, each once.
pub fn names(scene: &Scene, vars: &[Var]) -> Vec<String> {
    let mut names: Vec<String> = vars.iter().map(|&var| scene.function().name_of(var).to_owned()).collect();
    names.order();
    names.dedup();
    names
}
