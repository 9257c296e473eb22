//! How far away a value's next use is. Nothing here is computed unless something must be spilled.

use super::code::{Code, NONE};
use crate::analysis::{Loop, Loops};

/// Leaving a loop counts as this many instructions, so that values unused in it go first.
const LOOP_EXIT: u32 = 1 << 20;

pub struct Distances {
    pub loops: Loops,
    /// Per loop, the most values that are live in it.
    pub loop_peaks: Vec<u32>,
    /// The instructions that read each variable, in rising order, and where each variable's start.
    reads: Vec<u32>,
    starts: Vec<u32>,
}

impl Distances {
    pub fn of(code: &Code) -> Distances {
        let loops = Loops::of(code.cfg);
        let mut loop_peaks = vec![0; loops.loops.len()];
        for (block, &peak) in code.peaks.iter().enumerate() {
            loops
                .index_of(block)
                .into_iter()
                .for_each(|inner| loop_peaks[inner] = peak.max(loop_peaks[inner]));
        }
        for (inner, nested) in loops.loops.iter().enumerate() {
            nested
                .parent
                .into_iter()
                .for_each(|outer| loop_peaks[outer] = loop_peaks[outer].max(loop_peaks[inner]));
        }

        // Room for every mention is quicker to count than room for the reads alone.
        let mut starts = vec![0; code.vars.len() + 1];
        code.operands
            .iter()
            .filter(|operand| operand.var != NONE)
            .for_each(|operand| starts[operand.var as usize + 1] += 1);
        (1..starts.len()).for_each(|var| starts[var] += starts[var - 1]);
        let mut reads = vec![NONE; starts[code.vars.len()] as usize];
        let mut next = starts.clone();
        for at in 0..code.rows.len() - 1 {
            for arg in code.operands[code.args(at)].iter().filter(|arg| arg.var != NONE) {
                reads[next[arg.var as usize] as usize] = at as u32;
                next[arg.var as usize] += 1;
            }
        }
        Distances { loops, loop_peaks, reads, starts }
    }

    fn reads(&self, var: u32) -> &[u32] {
        &self.reads[self.starts[var as usize] as usize..self.starts[var as usize + 1] as usize]
    }

    /// The first instruction from `from` on in the layout that reads a variable, or `NONE`.
    pub fn first_read(&self, var: u32, from: usize) -> u32 {
        let reads = self.reads(var);
        reads.get(reads.partition_point(|&read| read < from as u32)).copied().unwrap_or(NONE)
    }

    /// Where the next use would stand if the code from instruction `from` of `block` were straight.
    pub fn next_use(&self, code: &Code, var: u32, block: usize, from: usize) -> u32 {
        let next = self.first_read(var, from);
        let mut exits = 0u32;
        let around = std::iter::successors(self.loops.innermost(block), |inner| {
            inner.parent.map(|outer| &self.loops.loops[outer])
        });
        for Loop { header, insts, .. } in
            around.take(1000).take_while(|inner| next as usize >= inner.insts.end)
        {
            let again = self.first_read(var, insts.start) as usize;
            if again < insts.end && code.live.is_live_in(var as usize, *header) {
                return exits + (insts.end + again - insts.start) as u32;
            }
            exits += LOOP_EXIT;
        }
        exits + next.min(LOOP_EXIT)
    }
}
