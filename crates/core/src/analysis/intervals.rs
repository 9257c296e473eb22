//! Live intervals with holes, over positions in the layout.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::Flow;
use crate::ir::{Function, Inst, Var};

/// Each instruction has three positions: it reads, then a call clobbers, then it writes.
pub struct Position;

impl Position {
    pub fn read(inst: usize) -> u32 {
        inst as u32 * 3
    }

    pub fn clobber(inst: usize) -> u32 {
        Position::read(inst) + 1
    }

    pub fn write(inst: usize) -> u32 {
        Position::read(inst) + 2
    }

    pub fn inst(position: u32) -> usize {
        position as usize / 3
    }
}

/// Positions from `start` up to but not including `end`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Range {
    pub start: u32,
    pub end: u32,
}

impl Range {
    pub fn at(position: u32) -> Range {
        Range { start: position, end: position + 1 }
    }

    pub fn overlaps(self, other: Range) -> bool {
        self.start < other.end && other.start < self.end
    }

    pub fn hull(self, other: Range) -> Range {
        Range { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    pub fn first_inst(self) -> usize {
        Position::inst(self.start)
    }

    pub fn last_inst(self) -> usize {
        Position::inst(self.end - 1)
    }
}

#[derive(Clone, Debug)]
pub struct Intervals {
    ranges: SecondaryMap<Var, SmallVec<[Range; 2]>>,
}

impl Intervals {
    /// The sources of an instruction for which `reads_late` holds live until it has written.
    pub fn of(function: &Function, flow: &Flow, reads_late: impl Fn(&Inst) -> bool) -> Intervals {
        let mut ranges: SecondaryMap<Var, SmallVec<[Range; 2]>> =
            SecondaryMap::with_capacity(function.vars.len());
        // Ranges are gathered last first, so the one that is being extended is at the end.
        let add = |list: &mut SmallVec<[Range; 2]>, range: Range| match list.last_mut() {
            Some(next) if next.start <= range.end => *next = next.hull(range),
            _ => list.push(range),
        };
        for (index, block) in flow.cfg.blocks.iter().enumerate().rev() {
            let start = Position::read(block.start);
            for &var in &flow.liveness.live_out[index] {
                add(&mut ranges[var], Range { start, end: Position::read(block.end) });
            }
            for at in block.insts().rev() {
                let inst = &function.body[at];
                for var in inst.def_vars() {
                    match ranges[var].last_mut() {
                        Some(open) if open.start == start => open.start = Position::write(at),
                        _ => add(&mut ranges[var], Range::at(Position::write(at))),
                    }
                }
                let end = 1 + if reads_late(inst) { Position::write(at) } else { Position::read(at) };
                inst.arg_vars().for_each(|var| add(&mut ranges[var], Range { start, end }));
            }
        }
        ranges.values_mut().for_each(|list| list.reverse());
        Intervals { ranges }
    }

    /// In rising order. Empty for a variable that the code never mentions.
    pub fn ranges(&self, var: Var) -> &[Range] {
        &self.ranges[var]
    }

    /// The interval with its holes filled.
    pub fn hull(&self, var: Var) -> Option<Range> {
        let ranges = self.ranges(var);
        Some(ranges.first()?.hull(*ranges.last()?))
    }

    /// Every hull. Those of the variables that `widens` accepts also cover the outermost loop round
    /// each mention, as in allocators that know no liveness.
    pub fn hulls(
        &self,
        function: &Function,
        flow: &Flow,
        widens: impl Fn(Var) -> bool,
    ) -> SecondaryMap<Var, Option<Range>> {
        let mut hulls = SecondaryMap::with_capacity(function.vars.len());
        function.vars.keys().for_each(|var| hulls[var] = self.hull(var));
        for (index, block) in flow.cfg.blocks.iter().enumerate() {
            let Some(outermost) = flow.loops.outermost(index) else { continue };
            let whole = Range {
                start: Position::read(outermost.insts.start),
                end: Position::read(outermost.insts.end),
            };
            let mentions = function.body[block.insts()]
                .iter()
                .flat_map(Inst::operands)
                .filter_map(|operand| operand.var());
            for var in mentions.filter(|&var| widens(var)) {
                hulls[var] = hulls[var].map(|hull: Range| hull.hull(whole));
            }
        }
        hulls
    }
}

impl Range {
    /// The first position that two lists of rising ranges share.
    pub fn first_overlap(mut a: &[Range], mut b: &[Range]) -> Option<u32> {
        while let (Some(x), Some(y)) = (a.first(), b.first()) {
            if x.overlaps(*y) {
                return Some(x.start.max(y.start));
            }
            // Gallop, since a fixed register's list can be far longer than a value's.
            if x.end <= y.start {
                a = &a[a.partition_point(|range| range.end <= y.start)..];
            } else {
                b = &b[b.partition_point(|range| range.end <= x.start)..];
            }
        }
        None
    }
}
