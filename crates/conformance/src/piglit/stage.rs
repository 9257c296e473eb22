//! One compiled shader, whose final code can be run on many inputs.

use std::collections::{BTreeMap, BTreeSet};

use regscope_core::pipeline::{Compilation, Request};
use regscope_ir::Type;
use regscope_ir::settings::Settings;
use regscope_judge::sim::{self, World};

use super::script::{components, words};
use crate::suite::{describe, verdict};

/// Inputs and uniforms by OpenGL's names, with values as `--in` takes them.
pub type Assignments = BTreeMap<String, String>;
/// By OpenGL's names, in the shader's order.
pub type Results = Vec<(String, u32)>;

const STEPS: u64 = 1_000_000;

pub fn assign(assignments: &mut Assignments, ty: &str, name: &str, values: &[f32]) {
    let names = components(ty, name).unwrap_or_default();
    assignments.extend(names.into_iter().zip(values.iter().map(|value| format!("{:#x}", value.to_bits()))));
}

pub struct Stage {
    compilation: Compilation,
    /// Its inputs and uniforms: OpenGL's name for each, and Regscope's.
    names: BTreeMap<String, String>,
    results: Vec<String>,
    /// The inputs that take the last vertex's value.
    flat: BTreeSet<String>,
}

impl Stage {
    pub fn compile(source: &str, language: &str, stage: &str, target: &str) -> Result<Stage, String> {
        let settings =
            Settings::default().with("language", language).with("stage", stage).with("target", target);
        let compilation = regscope_core::pipeline::compile_program(source, &settings, &Request::default())
            .map_err(|error| format!("{stage} shader, {}", describe(&error, source)))?;
        verdict(&compilation)?;
        let (program, blocks) = (&compilation.source.read, blocks(source));
        // OpenGL names a block's member after the block, and Regscope after the instance.
        let linked = |name: &str| match name
            .split_once('.')
            .and_then(|(stem, rest)| Some((blocks.get(stem)?, rest)))
        {
            Some((block, rest)) => format!("{block}.{rest}"),
            None => name.to_owned(),
        };
        let inputs = sim::inputs(program);
        let names = (inputs.iter().map(|input| &*input.0))
            .chain(sim::uniforms(program).map(|uniform| uniform.0))
            .chain(program.unread_inputs.iter().map(String::as_str));
        let flat_declarations =
            source.split(';').filter(|statement| words(statement).any(|word| word == "flat"));
        let flat_words: BTreeSet<&str> = flat_declarations.flat_map(words).collect();
        let is_flat = |(name, ty): &&(String, Type)| {
            *ty == Type::I32
                || name.split('.').any(|part| part.parse::<u32>().is_err() && flat_words.contains(part))
        };
        Ok(Stage {
            names: names.map(|name| (linked(name), name.to_owned())).collect(),
            results: program.result_names.iter().map(|name| linked(name)).collect(),
            flat: inputs.iter().filter(is_flat).map(|input| linked(&input.0)).collect(),
            compilation,
        })
    }

    /// The values that the shader gives its uniforms. They hold for the other stage too.
    pub fn defaults(&self) -> impl Iterator<Item = (String, String)> {
        self.compilation
            .source
            .read
            .uniform_defaults
            .iter()
            .map(|(name, bits)| (name.clone(), format!("{bits:#x}")))
    }

    pub fn is_flat(&self, input: &str) -> bool {
        self.flat.contains(input)
    }

    /// Nothing, if the shader discards. As in OpenGL, what has not been given a value is 0.
    pub fn run(&self, given: &Assignments) -> Result<Option<Results>, String> {
        let (read, code, machine) =
            (&self.compilation.source.read, &self.compilation.code.program, &self.compilation.machine);
        let assign = |(linked, name): (&String, &String)| {
            (name.clone(), given.get(linked).map_or("0", String::as_str).to_owned())
        };
        let assignments: Vec<(String, String)> = self.names.iter().map(assign).collect();
        let world = World::new(read, |_| true, &assignments, false).map_err(|error| error.message)?;
        let run = sim::run(code, machine, &world, true, STEPS);
        // A discarded lane runs on for its neighbours, and nothing that it does then counts.
        if !run.finished && !run.discarded[0] {
            return Err(format!("the shader runs for more than {STEPS} steps"));
        }
        let values = run.outputs[0].iter().map(|output| output.bits);
        Ok((!run.discarded[0]).then(|| self.results.iter().cloned().zip(values).collect()))
    }
}

/// Each block's name by its instance's, from declarations such as `out Block { … } instance;`.
fn blocks(source: &str) -> BTreeMap<&str, &str> {
    let block = |(open, _): (usize, &str)| {
        let [.., "in" | "out" | "uniform", block] = words(&source[..open]).collect::<Vec<_>>()[..] else {
            return None;
        };
        let after = source[open..].split_once('}')?.1.split(';').next()?;
        if block == "struct" { None } else { Some((words(after).next()?, block)) }
    };
    source.match_indices('{').filter_map(block).collect()
}
