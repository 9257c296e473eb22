//! Compiles one form of a random shader, runs its final code, and compares that with Mesa's pixels.

use anyhow::{Context, Result, anyhow, ensure};
use regscope_core::pipeline::{Compilation, Request};
use regscope_ir::LANES;
use regscope_ir::limits::RUN_STEPS;
use regscope_ir::settings::Settings;
use regscope_judge::sim::{self, World};

use super::tree::COMPONENTS;
use super::{Input, Pixel};
use crate::suite::{describe, verdict};

pub struct Form {
    pub title: &'static str,
    pub language: &'static str,
    pub extension: &'static str,
    pub source: String,
    /// What it calls the vectors of an [`Input`].
    pub vectors: [String; 4],
}

/// Whether both judges accept the shader, and its final code gives the expected pixels.
pub fn agrees(form: &Form, target: &str, inputs: &[Input], expected: &[Pixel]) -> Result<()> {
    let Form { source, language, vectors, .. } = form;
    let settings =
        Settings::default().with("language", language).with("stage", "fragment").with("target", target);
    let compilation = regscope_core::pipeline::compile_program(source, &settings, &Request::default())
        .map_err(|error| anyhow!(describe(&error, source)))?;
    verdict(&compilation).map_err(|cause| anyhow!(cause))?;
    let mut actual = Vec::new();
    for quad in inputs.chunks(LANES) {
        actual.extend(run_quad(&compilation, vectors, quad)?);
    }
    ensure!(actual.len() == expected.len(), "Mesa gave {} pixels", expected.len());
    for ((input, actual), expected) in inputs.iter().zip(&actual).zip(expected) {
        let spell = |pixel: &Pixel| pixel.map_or("a discard".to_owned(), |words| format!("{words:?}"));
        let flags = || {
            let read = assignments(&compilation, vectors, input).into_iter();
            read.map(|(name, value)| format!(" --in {name}={value}")).collect::<String>()
        };
        ensure!(actual == expected, "{}, but Mesa gives {}, with{}", spell(actual), spell(expected), flags());
    }
    Ok(())
}

/// The inputs and uniforms that the shader reads, as `--in` takes them.
fn assignments(compilation: &Compilation, vectors: &[String; 4], input: &Input) -> Vec<(String, String)> {
    let mut read: Vec<String> =
        sim::inputs(&compilation.source.read).into_iter().map(|input| input.0).collect();
    read.extend(sim::uniforms(&compilation.source.read).map(|uniform| uniform.0.to_owned()));
    let mut assignments = Vec::new();
    for (vector, words) in vectors.iter().zip(input) {
        for (component, word) in COMPONENTS.iter().zip(words) {
            let name = format!("{vector}.{component}");
            if read.contains(&name) {
                assignments.push((name, format!("{word:#x}")));
            }
        }
    }
    assignments
}

fn run_quad(compilation: &Compilation, vectors: &[String; 4], quad: &[Input]) -> Result<Vec<Pixel>> {
    let world_of = |input| {
        World::new(&compilation.source.read, |_| false, &assignments(compilation, vectors, input), false)
    };
    let mut world = world_of(&quad[0])?;
    for (lane, input) in quad.iter().enumerate() {
        for (lanes, own) in world.inputs.iter_mut().zip(world_of(input)?.inputs) {
            lanes[lane] = own[lane];
        }
    }
    let run = sim::run(&compilation.code.program, &compilation.machine, &world, true, RUN_STEPS);
    ensure!(run.finished, "the shader runs for more than {RUN_STEPS} steps");
    let pixel = |lane: usize| {
        if run.discarded[lane] {
            return Ok(None);
        }
        let words: Vec<u32> = run.outputs[lane].iter().map(|output| output.bits).collect();
        words.try_into().ok().map(Some).context("the shader does not give four results")
    };
    (0..LANES).map(pixel).collect()
}
