//! The `random-shaders` suite: a random shader must give llvmpipe's results as GLSL, as WGSL, as
//! glslang's SPIR-V and after `spirv-opt -O`.
//!
//! Our two judges start from what was read, so only an outside answer can judge the readers.

mod expression;
mod generate;
mod mesa;
mod operators;
mod print;
mod shrink;
mod tools;
mod tree;

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use fastrand::Rng;
use regscope_core::limits::RUN_STEPS;
use regscope_core::sim::{self, LANES, World};
use regscope_core::{Compilation, Request, Settings};

use crate::suite::{Count, Share, describe, verdict};
use generate::INPUTS;
use tools::Tools;
use tree::{COMPONENTS, Shader};

const SHADERS: u32 = 2000;
const QUICK: u32 = 150;
/// The lanes of a quad have different inputs, so they diverge. They share the uniform.
const QUADS: usize = 3;
/// Seeds take these in turn. The two lengths have no common factor, so every pair comes up.
const TARGETS: [&str; 3] = ["adreno", "gfx9", "scoreboard"];
const ENVIRONMENTS: [&str; 4] = ["vulkan1.0", "vulkan1.2", "opengl", "vulkan1.3"];
const FOLDER: &str = "target/random-shaders";

/// The words of [`INPUTS`], the uniform last.
type Input = [[u32; 4]; 4];
/// A shader's result, unless it discards.
type Pixel = Option<[u32; 4]>;

/// A form that does not give llvmpipe's results.
struct Failure {
    form: &'static str,
    extension: &'static str,
    source: String,
    cause: anyhow::Error,
}

pub fn run(share: Share) -> Result<Vec<Count>> {
    let tools = Tools::find()?;
    let seeds = share.seeds(SHADERS, QUICK);
    // Shrinking takes as long as a hundred shaders, so it is for a seed that is run alone.
    let judge = |&seed: &u64| judge(seed, &tools, seeds.len() == 1).map_err(|cause| format!("{cause:#}"));
    Ok(vec![Count::of("random shaders in five forms", &seeds, |seed| format!("seed {seed}"), judge)])
}

/// Saves the forms that fail, beside the GLSL.
fn judge(seed: u64, tools: &Tools, shrinks: bool) -> Result<()> {
    let save = |extension: &str, source: &str| -> Result<String> {
        let path = Path::new(FOLDER).join(format!("{seed}.{extension}"));
        std::fs::create_dir_all(FOLDER).and_then(|()| std::fs::write(&path, source))?;
        Ok(path.display().to_string())
    };
    let mut shader = generate::shader(seed);
    let mut failed = match failures(&shader, seed, tools) {
        Ok(failed) if failed.is_empty() => return Ok(()),
        Ok(failed) => failed,
        Err(cause) => return Err(cause.context(save("frag", &print::glsl(&shader))?)),
    };
    if shrinks {
        let forms = |failed: &[Failure]| failed.iter().map(|failure| failure.form).collect::<Vec<_>>();
        let still_fails =
            |smaller: &Shader| failures(smaller, seed, tools).is_ok_and(|now| forms(&now) == forms(&failed));
        shader = shrink::shrink(shader, still_fails);
        failed = failures(&shader, seed, tools)?;
    }
    save("frag", &print::glsl(&shader))?;
    let mut causes = Vec::new();
    for Failure { form, extension, source, cause } in failed {
        causes.push(format!(
            "{form} on {} ({}): {cause}",
            in_turn(&TARGETS, seed),
            save(extension, &source)?
        ));
    }
    bail!(causes.join("\n    "))
}

fn in_turn(choices: &[&'static str], seed: u64) -> &'static str {
    choices[seed as usize % choices.len()]
}

/// It is an error if an outside tool fails.
fn failures(shader: &Shader, seed: u64, tools: &Tools) -> Result<Vec<Failure>> {
    let (glsl, inputs) = (print::glsl(shader), inputs(seed));
    let [plain, optimised] = tools.spirv(&seed.to_string(), &glsl, in_turn(&ENVIRONMENTS, seed))?;
    let expected = tools.draw(&print::glsl(&mesa::without_deep_continues(shader)), &inputs)?;
    let forms = [
        ("GLSL", "frag", "glsl", glsl),
        ("WGSL", "wgsl", "wgsl", print::wgsl(shader)),
        ("SPIR-V", "spvasm", "spirv", regscope_shader::spirv::disassemble(&plain)?),
        ("optimised SPIR-V", "opt.spvasm", "spirv", regscope_shader::spirv::disassemble(&optimised)?),
    ];
    let settings = Settings::default().with("stage", "fragment").with("target", in_turn(&TARGETS, seed));
    let mut failures = Vec::new();
    for (form, extension, language, source) in forms {
        if let Err(cause) = agrees(&source, &settings.clone().with("language", language), &inputs, &expected)
        {
            failures.push(Failure { form, extension, source, cause });
        }
    }
    Ok(failures)
}

fn inputs(seed: u64) -> Vec<Input> {
    let mut rng = Rng::with_seed(!seed);
    let mut inputs: Vec<Input> = Vec::new();
    for index in 0..QUADS * LANES {
        let mut input = INPUTS.map(|(_, scalar)| [(); 4].map(|()| expression::random_word(&mut rng, scalar)));
        if index % LANES > 0 {
            input[3] = inputs[index - 1][3];
        }
        inputs.push(input);
    }
    inputs
}

/// Whether both judges accept the shader, and its final code gives the expected pixels.
fn agrees(source: &str, settings: &Settings, inputs: &[Input], expected: &[Pixel]) -> Result<()> {
    let compilation = regscope_shader::compile_with(source, settings, &Request::default())
        .map_err(|error| anyhow!(describe(&error, source)))?;
    verdict(&compilation).map_err(|cause| anyhow!(cause))?;
    let mut actual = Vec::new();
    for quad in inputs.chunks(LANES) {
        actual.extend(run_quad(&compilation, quad)?);
    }
    ensure!(actual.len() == expected.len(), "llvmpipe gave {} pixels", expected.len());
    for ((input, actual), expected) in inputs.iter().zip(&actual).zip(expected) {
        let spell = |pixel: &Pixel| pixel.map_or("a discard".to_owned(), |words| format!("{words:?}"));
        let flags = || {
            let read = assignments(&compilation, input).into_iter();
            read.map(|(name, value)| format!(" --in {name}={value}")).collect::<String>()
        };
        ensure!(
            actual == expected,
            "{}, but llvmpipe gives {}, with{}",
            spell(actual),
            spell(expected),
            flags()
        );
    }
    Ok(())
}

/// The inputs and uniforms that the shader reads, as `--in` takes them.
fn assignments(compilation: &Compilation, input: &Input) -> Vec<(String, String)> {
    let mut read: Vec<String> = sim::inputs(&compilation.read).into_iter().map(|input| input.0).collect();
    read.extend(sim::uniforms(&compilation.read).map(|uniform| uniform.0.to_owned()));
    let mut assignments = Vec::new();
    for ((vector, _), words) in INPUTS.iter().zip(input) {
        for (component, word) in COMPONENTS.iter().zip(words) {
            let name = format!("{vector}.{component}");
            if read.contains(&name) {
                assignments.push((name, format!("{word:#x}")));
            }
        }
    }
    assignments
}

fn run_quad(compilation: &Compilation, quad: &[Input]) -> Result<Vec<Pixel>> {
    let world_of = |input| World::new(&compilation.read, |_| false, &assignments(compilation, input), false);
    let mut world = world_of(&quad[0])?;
    for (lane, input) in quad.iter().enumerate() {
        for (lanes, own) in world.inputs.iter_mut().zip(world_of(input)?.inputs) {
            lanes[lane] = own[lane];
        }
    }
    let run = sim::run(&compilation.code, &compilation.machine, &world, true, RUN_STEPS);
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
