//! One compiled shader, whose final code can be run on many inputs.

use std::collections::{BTreeMap, BTreeSet};

use regscope_core::ir::Op;
use regscope_core::limits::RUN_STEPS;
use regscope_core::sim::{self, World};
use regscope_core::{Compilation, Request, Settings};

use crate::suite::{describe, verdict};

/// Inputs and uniforms by name, as `--in` takes them.
pub type Assignments = BTreeMap<String, String>;
pub type Results = BTreeMap<String, f32>;

pub struct Stage {
    compilation: Compilation,
    /// Its inputs and uniforms.
    names: BTreeSet<String>,
}

impl Stage {
    pub fn compile(source: &str, language: &str, stage: &str, target: &str) -> Result<Stage, String> {
        let settings =
            Settings::default().with("language", language).with("stage", stage).with("target", target);
        let compilation = regscope_shader::compile_with(source, &settings, &Request::default())
            .map_err(|error| format!("{stage} shader, {}", describe(&error, source)))?;
        verdict(&compilation)?;
        let (program, entry) = (&compilation.read, compilation.read.entry());
        let inputs = entry.params().iter().filter_map(|input| Some(entry.name_of(input.var()?).to_owned()));
        let uniforms = program.instructions().filter_map(|inst| match inst.op {
            Op::Resource(_, symbol) => Some(program.symbols[symbol].clone()),
            _ => None,
        });
        let names = inputs.chain(uniforms).chain(program.unread_inputs.iter().cloned()).collect();
        Ok(Stage { compilation, names })
    }

    /// Nothing, if the shader discards. As in OpenGL, what has not been given a value is 0.
    pub fn run(&self, given: &Assignments) -> Result<Option<Results>, String> {
        let Compilation { read, code, machine, .. } = &self.compilation;
        let assign = |name: &String| (name.clone(), given.get(name).map_or("0", String::as_str).to_owned());
        let has_default = |name: &String| read.uniform_defaults.iter().any(|default| default.0 == *name);
        let names = self.names.iter().filter(|name| given.contains_key(*name) || !has_default(name));
        let assignments: Vec<(String, String)> = names.map(assign).collect();
        let world = World::new(read, |_| true, &assignments, false).map_err(|error| error.message)?;
        let run = sim::run(code, machine, &world, true, RUN_STEPS);
        if !run.finished {
            return Err(format!("the shader runs for more than {RUN_STEPS} steps"));
        }
        let values = run.outputs[0].iter().map(|output| f32::from_bits(output.bits));
        Ok((!run.discarded[0]).then(|| read.result_names.iter().cloned().zip(values).collect()))
    }
}
