//! Draws a fragment shader twice in the simulator: as it was read, and from the final code.

mod inputs;
mod pixel;

use std::ops::Range;

use regscope_core::pipeline::Compilation;
use regscope_ir::{ColourFormat, Error, LANES, Program, Result};
use regscope_judge::sim::{self, Lanes, Run, Simulator, World};
use regscope_view::picture::{Input, Pixel, STEPS, Setup};

pub use self::inputs::inputs;
use self::inputs::{Ramp, split};

pub struct Picture<'a> {
    compilation: &'a Compilation,
    size: u32,
    simulators: [Simulator<'a>; 2],
    /// The inputs of the last quad, and those among them that vary.
    inputs: Vec<Lanes>,
    ramps: Vec<(usize, Ramp)>,
    /// Which results are red, green and blue.
    colour: Range<usize>,
}

impl<'a> Picture<'a> {
    pub fn new(compilation: &'a Compilation, setup: &Setup) -> Result<Self> {
        let (read, code, machine) =
            (&compilation.source.read, &compilation.code.program, &compilation.machine);
        if !compilation.has_picture() {
            return Err(Error::new("only a fragment shader with a result has a picture"));
        }
        let (mut constants, mut ramps) = (Vec::new(), Vec::new());
        let varyings = sim::inputs(read);
        for (position, Input { name, default, .. }) in inputs(read, setup.size())?.into_iter().enumerate() {
            let text = setup.values.get(&name).unwrap_or(&default);
            match varyings.get(position).and_then(|&(_, ty)| Ramp::read(&name, text, ty)) {
                Some(ramp) => ramps.push((position, ramp?)),
                None => constants.push((name, text.clone())),
            }
        }
        let world = World::new(read, |_| true, &constants, false)?;
        Ok(Picture {
            compilation,
            size: setup.size(),
            inputs: world.inputs.clone(),
            simulators: [(read, false), (code, true)]
                .map(|(program, timed)| Simulator::new(program, machine, world.clone(), timed)),
            ramps,
            colour: colour_results(read),
        })
    }

    /// The pixels of rows `2 * band` and `2 * band + 1`, counted from the top.
    pub fn band(&mut self, band: u32) -> Vec<Pixel> {
        let size = self.size as usize;
        let ys = [0, 1].map(|row| self.y_of((2 * band + row) % self.size));
        let mut pixels = vec![Pixel::default(); 2 * size];
        for x in (0..size).step_by(2) {
            let runs = self.quad([x as u32, ys[0].min(ys[1])]);
            for lane in 0..LANES {
                let row = (lane / 2) ^ (ys[0] as usize % 2);
                pixels[row * size + x + lane % 2] = Pixel {
                    colours: runs.each_ref().map(|run| self.colour_of(run, lane)),
                    differs: lane_differs(&runs, lane),
                    unfinished: runs.iter().any(|run| !run.finished),
                };
            }
        }
        pixels
    }

    fn y_of(&self, row: u32) -> u32 {
        if self.compilation.source.read.fragment.y_runs_down { row } else { self.size - 1 - row }
    }

    fn quad(&mut self, [x, y]: [u32; 2]) -> [Run; 2] {
        for &(position, ramp) in &self.ramps {
            let at = |lane: usize| ramp.at([x + lane as u32 % 2, y + lane as u32 / 2], self.size);
            self.inputs[position] = std::array::from_fn(at);
        }
        self.simulators.each_mut().map(|simulator| simulator.run(&self.inputs, STEPS))
    }

    fn colour_of(&self, run: &Run, lane: usize) -> [u8; 4] {
        let shown = run.outputs[lane].get(self.colour.clone()).filter(|_| !run.discarded[lane]);
        let Some(outputs) = shown else { return [0; 4] };
        // A single result is grey.
        let channel = |index: usize| {
            let output = outputs.get(if outputs.len() == 1 { 0 } else { index });
            output.map_or(0, |output| level(output.bits, self.compilation.source.read.fragment.format))
        };
        [channel(0), channel(1), channel(2), u8::MAX]
    }
}

/// What a render target of eight bits a channel keeps.
fn level(bits: u32, format: ColourFormat) -> u8 {
    match format {
        // The cast clamps, and makes a NaN black.
        ColourFormat::Float => (f32::from_bits(bits) * 255.0 + 0.5) as u8,
        ColourFormat::Signed => bits.cast_signed().clamp(0, 255) as u8,
        ColourFormat::Unsigned => bits.min(255) as u8,
    }
}

/// The first render target's result, or else the first vector of three or four, or else the first result.
fn colour_results(program: &Program) -> Range<usize> {
    let mut end = 0;
    let vectors = program.result_names.chunk_by(|a, b| split(a).0 == split(b).0).map(|vector| {
        end += vector.len();
        (Some(split(&vector[0]).0) == program.fragment.colour.as_deref(), end - vector.len()..end)
    });
    let first = vectors.min_by_key(|(is_colour, results)| (!is_colour, results.len() < 3));
    first.map(|(_, results)| results).unwrap_or_default()
}

fn lane_differs([expected, actual]: &[Run; 2], lane: usize) -> bool {
    let bits = |run: &Run| run.outputs[lane].iter().map(|output| output.bits).collect::<Vec<_>>();
    expected.finished
        && actual.finished
        && (bits(expected) != bits(actual) || expected.effects[lane] != actual.effects[lane])
}
