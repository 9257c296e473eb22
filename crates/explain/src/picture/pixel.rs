//! The account of one pixel's two runs.

use regscope_ir::text::spell_bits;
use regscope_ir::{ColourFormat, LANES, Lines, Type};
use regscope_judge::sim::{self, Run};
use regscope_view::picture::{PixelResult, PixelRun};

use super::inputs::spell;
use super::{Picture, lane_differs};

impl Picture<'_> {
    /// Runs the quad of the pixel in this column and row, counted from the top left.
    pub fn pixel(&mut self, [column, row]: [u32; 2], source: &str) -> PixelRun {
        let compilation = self.compilation;
        let [x, y] = [column.min(self.size - 1), self.y_of(row.min(self.size - 1))];
        let lane = (x % 2 + y % 2 * 2) as usize % LANES;
        let runs = self.quad([x - x % 2, y - y % 2]);
        let [expected, actual] = &runs;

        let result = |(index, name): (usize, &String)| {
            let given =
                |run: &Run| if run.discarded[lane] { None } else { Some(run.outputs[lane].get(index)?.bits) };
            let bits = runs.each_ref().map(given);
            let spelled = |bits: u32| match compilation.source.read.fragment.format {
                ColourFormat::Signed if self.colour.contains(&index) => bits.cast_signed().to_string(),
                ColourFormat::Unsigned if self.colour.contains(&index) => bits.to_string(),
                _ if let Some(&ty @ (Type::I32 | Type::F32)) =
                    compilation.source.read.result_types.get(index) =>
                {
                    spell(bits, ty)
                }
                _ if bits == 0 => "0.0".to_owned(),
                _ => spell_bits(bits),
            };
            let values = bits.map(|bits| bits.map_or("none".to_owned(), spelled));
            PixelResult { name: name.clone(), values, differs: bits[0] != bits[1] }
        };
        let stale = actual.stale.iter().map(|stale| {
            (compilation.code.lines[stale.function][stale.inst] as usize, compilation.stale_sentence(stale))
        });
        let inputs = sim::inputs(&compilation.source.read).into_iter().zip(&self.inputs);
        PixelRun {
            inputs: inputs.map(|((name, ty), lanes)| (name, spell(lanes[lane], ty))).collect(),
            results: compilation.source.read.result_names.iter().enumerate().map(result).collect(),
            differs: lane_differs(&runs, lane),
            discarded: runs.each_ref().map(|run| run.discarded[lane]),
            finished: runs.each_ref().map(|run| run.finished),
            instructions: actual.counts.iter().flatten().map(|&count| u64::from(count)).sum(),
            cycles: actual.cycles,
            lines: self.lines_run(expected, source),
            stale: stale.collect(),
        }
    }

    /// A line ran as often as its busiest instruction.
    fn lines_run(&self, run: &Run, source: &str) -> Vec<(usize, u32)> {
        let (lines, mut times) = (Lines::new(source), Vec::new());
        let counted = self.compilation.source.read.instructions().zip(run.counts.iter().flatten());
        for (inst, &count) in counted.filter(|(_, count)| **count > 0) {
            let line = lines.line(inst.span) as usize;
            times.resize(times.len().max(line), 0);
            times[line - 1] = count.max(times[line - 1]);
        }
        times.into_iter().enumerate().filter(|&(_, count)| count > 0).collect()
    }
}
