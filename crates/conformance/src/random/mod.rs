//! The `random-shaders` suite. A random shader must give llvmpipe's results as GLSL, as WGSL, as
//! glslang's SPIR-V and after `spirv-opt -O`. The TGSI that softpipe makes of it must give softpipe's.
//!
//! Our two judges start from what was read, so only an outside answer can judge the readers.

mod compare;
mod expression;
mod forms;
mod generate;
mod mesa;
mod operators;
mod print;
mod shrink;
mod tools;
mod tree;

use std::path::Path;

use anyhow::{Result, bail};
use fastrand::Rng;
use regscope_ir::LANES;

use crate::suite::{Count, Share};
use compare::Form;
use generate::INPUTS;
use tools::{Driver, Tools};
use tree::Shader;

const SHADERS: u32 = 2000;
const QUICK: u32 = 300;
/// The lanes of a quad have different inputs, so they diverge. They share the uniform.
const QUADS: usize = 3;
/// Seeds take these in turn.
const TARGETS: [&str; 3] = ["adreno", "gfx9", "scoreboard"];
const FOLDER: &str = "target/random-shaders";

/// The words of [`INPUTS`], the uniform last.
type Input = [[u32; 4]; 4];
/// A shader's result, unless it discards.
type Pixel = Option<[u32; 4]>;

/// Makes the forms of a seed's shader, and the pixels that they must give for the inputs.
type MakeForms = fn(&Shader, u64, &[Input], &Tools) -> Result<(Vec<Form>, Vec<Pixel>)>;

struct Suite {
    tools: Tools,
    make_forms: MakeForms,
    seeds: Vec<u64>,
}

pub fn run(share: Share) -> Result<Vec<Count>> {
    let suite = |driver, make_forms| {
        anyhow::Ok(Suite { tools: Tools::find(driver)?, make_forms, seeds: share.seeds(SHADERS, QUICK) })
    };
    Ok(vec![
        suite(Driver::Llvmpipe, forms::from_source as MakeForms)?.count("random shaders in five forms"),
        suite(Driver::Softpipe, forms::as_tgsi)?.count("random shaders as softpipe's TGSI"),
    ])
}

impl Suite {
    fn count(&self, title: &str) -> Count {
        let judge = |&seed: &u64| self.judge(seed).map_err(|cause| format!("{cause:#}"));
        Count::of(title, &self.seeds, |seed| format!("seed {seed}"), judge)
    }

    /// Saves the forms that fail, beside the GLSL.
    fn judge(&self, seed: u64) -> Result<()> {
        let save = |extension: &str, source: &str| -> Result<String> {
            let path = Path::new(FOLDER).join(format!("{seed}.{extension}"));
            std::fs::create_dir_all(FOLDER).and_then(|()| std::fs::write(&path, source))?;
            Ok(path.display().to_string())
        };
        let mut shader = generate::shader(seed);
        let mut outcome = self.failures(&shader, seed);
        // Without a whole dump there is no right answer, so another shader takes the place.
        for spare in 1..10 {
            if outcome.as_ref().is_err_and(|cause| cause.is::<forms::NoDump>()) {
                shader = generate::shader(spare << 32 | seed);
                outcome = self.failures(&shader, seed);
            }
        }
        let mut failed = match outcome {
            Ok(failed) if failed.is_empty() => return Ok(()),
            Ok(failed) => failed,
            Err(cause) => return Err(cause.context(save("frag", &print::glsl(&shader))?)),
        };
        // Shrinking takes as long as a hundred shaders, so it is for a seed that is run alone.
        if self.seeds.len() == 1 {
            let titles = |failed: &[(Form, _)]| failed.iter().map(|(form, _)| form.title).collect::<Vec<_>>();
            let still_fails = |smaller: &Shader| {
                self.failures(smaller, seed).is_ok_and(|now| titles(&now) == titles(&failed))
            };
            shader = shrink::shrink(shader, still_fails);
            failed = self.failures(&shader, seed)?;
        }
        save("frag", &print::glsl(&shader))?;
        let mut causes = Vec::new();
        for (Form { title, extension, source, .. }, cause) in failed {
            causes.push(format!(
                "{title} on {} ({}): {cause}",
                in_turn(&TARGETS, seed),
                save(extension, &source)?
            ));
        }
        bail!(causes.join("\n    "))
    }

    /// The forms that disagree with Mesa, and how. It is an error if an outside tool fails.
    fn failures(&self, shader: &Shader, seed: u64) -> Result<Vec<(Form, anyhow::Error)>> {
        let inputs = inputs(seed);
        let (forms, expected) = (self.make_forms)(shader, seed, &inputs, &self.tools)?;
        let mut failures = Vec::new();
        for form in forms {
            if let Err(cause) = compare::agrees(&form, in_turn(&TARGETS, seed), &inputs, &expected) {
                failures.push((form, cause));
            }
        }
        Ok(failures)
    }
}

fn in_turn(choices: &[&'static str], seed: u64) -> &'static str {
    choices[seed as usize % choices.len()]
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
