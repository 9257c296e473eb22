//! The debugger: the simulator's run of the final code, stopped after any number of instructions.
//!
//! It keeps no history. A run is deterministic and short, so each [`Snapshot`] runs from the start.

mod difference;
mod holdings;
mod snapshot;

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

pub use self::difference::Divergence;
pub use self::snapshot::{Cell, Snapshot};
use crate::compilation::{Compilation, spell_bits};
use crate::error::{Error, Result};
use crate::ir::Type;
use crate::sim::{self, Issue, LANES, Simulator, World, uniform_address, uniforms};

/// How bits are shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Notation {
    /// As a float where a float operation made them, or where they look like one.
    #[default]
    Auto,
    Integer,
    Float,
    Hex,
}

impl Notation {
    pub const ALL: [Self; 4] = [Self::Auto, Self::Integer, Self::Float, Self::Hex];

    fn spell(self, bits: u32, is_float: bool) -> String {
        match self {
            Self::Auto if !is_float => spell_bits(bits),
            Self::Auto | Self::Float => format!("{:?}", f32::from_bits(bits)),
            Self::Integer => (bits as i32).to_string(),
            Self::Hex => format!("{bits:#010x}"),
        }
    }
}

/// Where the user is in a run. It travels in links, so the step and the lane may be out of range.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Position {
    /// How many instructions have run.
    pub step: usize,
    pub lane: usize,
    pub notation: Notation,
    /// Inputs and uniforms, as typed.
    pub inputs: BTreeMap<String, String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Input {
    pub name: String,
    /// What the lane is given.
    pub value: String,
    /// Why the text that was typed is not used.
    pub problem: Option<String>,
}

/// What is known of a whole run on one set of inputs.
pub struct Debugger {
    world: World,
    problems: BTreeMap<String, String>,
    /// The line of each instruction that ran, in the order of time.
    trail: Vec<u32>,
    finished: bool,
    /// For each lane, what the source calls its results.
    result_names: [Vec<String>; LANES],
    result_types: Vec<Type>,
    divergence: Option<Divergence>,
    /// The comparison with the input program, in words.
    finding: String,
}

impl Debugger {
    /// A name that the program does not read is ignored, since it may come back with the next edit.
    pub fn new(compilation: &Compilation, inputs: &BTreeMap<String, String>) -> Result<Debugger> {
        if compilation.graph.is_some() {
            return Err(Error::new("a graph has no code to run"));
        }
        let Compilation { read, input, machine, config, .. } = compilation;
        let world_with = |assignments: &[(String, String)]| {
            World::of_compile(read, input, machine, config.options.language, assignments)
        };
        let (mut assignments, mut problems) = (Vec::new(), BTreeMap::new());
        for (name, _) in readable(compilation) {
            let Some(text) = inputs.get(&name).filter(|text| !text.trim().is_empty()) else { continue };
            let assignment = [(name.clone(), text.clone())];
            match world_with(&assignment) {
                Ok(_) => assignments.extend(assignment),
                Err(error) => _ = problems.insert(name, error.message),
            }
        }
        Ok(difference::survey(compilation, world_with(&assignments)?, problems))
    }

    fn inputs(&self, compilation: &Compilation, lane: usize) -> Vec<Input> {
        let input = |(position, (name, ty)): (usize, (String, Type))| {
            let given = self.world.inputs.get(position).map(|lanes| lanes[lane]);
            let bits = given.unwrap_or_else(|| self.world.uniform(uniform_address(&name), ty));
            let problem = self.problems.get(&name).cloned();
            Input { value: Notation::Auto.spell(bits, ty == Type::F32), problem, name }
        };
        readable(compilation).into_iter().enumerate().map(input).collect()
    }
}

/// The entry's inputs by position, and then the uniforms.
fn readable(compilation: &Compilation) -> Vec<(String, Type)> {
    let mut names = sim::inputs(&compilation.read);
    let mut seen = FxHashSet::default();
    let uniforms = uniforms(&compilation.read).filter(|uniform| seen.insert(uniform.0));
    names.extend(uniforms.map(|(name, ty, _)| (name.to_owned(), ty)));
    names
}

/// The final code, about to run.
fn started<'a>(compilation: &'a Compilation, world: &World) -> Simulator<'a> {
    let mut simulator = Simulator::new(&compilation.code, &compilation.machine, world.clone(), true);
    simulator.start(&world.inputs);
    simulator
}

fn line_of(compilation: &Compilation, issue: Issue) -> u32 {
    compilation.code_lines[issue.function][issue.inst]
}
