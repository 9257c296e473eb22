//! Where each value dies, and how many values of the main file are live at once.

use cranelift_entity::{EntityRef, PrimaryMap};
use regscope_ir::Var;

use super::code::Tables;
use super::ids::{BlockId, InstId};
use crate::analysis::{Flow, LiveBits, Loops};

pub struct Pressure {
    pub blocks: PrimaryMap<BlockId, BlockPressure>,
    /// The peak of each loop, with the loops inside it.
    pub loop_peaks: Vec<u32>,
    /// The peak of the whole function.
    pub peak: u32,
}

#[derive(Clone, Copy)]
pub struct BlockPressure {
    pub live_in: u32,
    pub peak: u32,
}

/// Walks each block backwards from what is live at its end. Each of the `calls` takes the registers that are `clobbered`.
pub fn mark_deaths_and_measure(
    tables: &mut Tables,
    flow: &Flow,
    calls: &[usize],
    clobbered: u32,
) -> Pressure {
    let live = &flow.liveness.bits;
    let live_out = count_live_out(tables, live, flow.cfg.blocks.len());
    let mut live_now = LiveNow { live, mentions: vec![None; tables.vars.len()] };
    let mut blocks = PrimaryMap::with_capacity(live_out.len());
    for (range, mut count) in flow.cfg.blocks.iter().zip(live_out) {
        let (block, mut peak) = (blocks.next_key(), count);
        for at in InstId::range(range.insts()).rev() {
            let inst = tables.insts[at];
            // A result needs a register even if nothing reads it.
            let mut results = 0;
            for def in &mut tables.operands[inst.defs()] {
                let var = def.var.unwrap();
                def.dies = !live_now.replace(var, block, false);
                if tables.vars[var].in_main_file {
                    results += 1;
                    count -= u32::from(!def.dies);
                }
            }
            let is_call = clobbered > 0 && calls.binary_search(&at.index()).is_ok();
            peak = peak.max(count + if is_call { clobbered } else { results });
            for arg in &mut tables.operands[inst.args()] {
                if let Some(var) = arg.var.expand() {
                    arg.dies = !live_now.replace(var, block, true);
                    count += u32::from(arg.dies && tables.vars[var].in_main_file);
                }
            }
            peak = peak.max(count);
        }
        blocks.push(BlockPressure { live_in: count, peak });
    }
    let peak = blocks.values().map(|block| block.peak).max().unwrap_or(0);
    Pressure { loop_peaks: loop_peaks(&blocks, &flow.loops), blocks, peak }
}

/// The live set of the backward walk. Filling it at the end of each block would take blocks × variables
/// steps, so it keeps only what the block has changed, and asks the liveness about the rest.
struct LiveNow<'a> {
    live: &'a LiveBits,
    /// For each variable, the block in which the walk last met it, and whether it is live above there.
    mentions: Vec<Option<(BlockId, bool)>>,
}

impl LiveNow<'_> {
    /// Sets whether a variable is live, and returns whether it was.
    #[inline]
    fn replace(&mut self, var: Var, block: BlockId, is_live: bool) -> bool {
        match self.mentions[var.index()].replace((block, is_live)) {
            Some((met_in, was_live)) if met_in == block => was_live,
            _ => self.live.is_live_out(var.index(), block.index()),
        }
    }
}

/// How many values of the main file are live out of each block, counted 64 variables at a time.
fn count_live_out(tables: &Tables, live: &LiveBits, blocks: usize) -> Vec<u32> {
    let mut counts = vec![0; blocks];
    for (vars, words) in live.batches() {
        let mut in_main_file = 0;
        for (bit, &var) in vars.iter().enumerate() {
            in_main_file |= u64::from(tables.vars[Var::from_u32(var)].in_main_file) << bit;
        }
        for (block, [_, live_out]) in words {
            counts[block] += (live_out & in_main_file).count_ones();
        }
    }
    counts
}

fn loop_peaks(blocks: &PrimaryMap<BlockId, BlockPressure>, loops: &Loops) -> Vec<u32> {
    let mut peaks = vec![0; loops.loops.len()];
    for (block, pressure) in blocks {
        if let Some(innermost) = loops.index_of(block.index()) {
            peaks[innermost] = pressure.peak.max(peaks[innermost]);
        }
    }
    // Inner loops come first in the list, so one pass carries a peak all the way out.
    for (inner, nested) in loops.loops.iter().enumerate() {
        if let Some(outer) = nested.parent {
            peaks[outer] = peaks[outer].max(peaks[inner]);
        }
    }
    peaks
}
