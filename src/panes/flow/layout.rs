//! Stacks the blocks in the order of the code, in rows of one height, with a lane for each jump.

use std::ops::Range;

use regscope_ir::order::Order;
use regscope_view::report::Block;

use crate::panes::lanes::{lane_count, pack};

/// A longer block shows this many instructions at each end, unless all are asked for.
const AT_EACH_END: usize = 2;
/// What the heading "live in" takes of a row, and what a name takes beyond its letters.
const LEAD: usize = 8;
const PADDING: usize = 2;
const MOST_LANES: usize = 5;

#[derive(Debug, PartialEq)]
pub enum Part {
    Heading,
    LiveIn(Range<usize>),
    Line(usize),
    Elided(Range<usize>),
    Gap,
}

pub struct Jump {
    pub from: usize,
    pub to: usize,
    pub lane: usize,
}

#[derive(Default)]
pub struct Layout {
    /// Each row's block, and what it shows of it.
    pub rows: Vec<(usize, Part)>,
    /// Each block's rows, without the gap after it.
    pub extents: Vec<Range<usize>>,
    /// The jumps back, which run on the left, and the jumps forward.
    pub jumps: [Vec<Jump>; 2],
    pub lanes: [usize; 2],
}

impl Layout {
    /// `width` is a block's, in characters.
    pub fn new(blocks: &[Block], width: usize, whole: bool) -> Self {
        let mut layout = Layout::default();
        for (index, block) in blocks.iter().enumerate() {
            let start = layout.rows.len();
            let count = block.lines.len();
            let elided = match whole || count <= 2 * AT_EACH_END + 2 {
                true => count..count,
                false => AT_EACH_END..count - AT_EACH_END,
            };
            let parts = [Part::Heading]
                .into_iter()
                .chain(wrap(&block.live_in, width).into_iter().map(Part::LiveIn))
                .chain((0..elided.start).map(Part::Line))
                .chain((!elided.is_empty()).then(|| Part::Elided(elided.clone())))
                .chain((elided.end..count).map(Part::Line));
            layout.rows.extend(parts.map(|part| (index, part)));
            layout.extents.push(start..layout.rows.len());
            layout.rows.push((index, Part::Gap));
        }
        for (side, forward) in [false, true].into_iter().enumerate() {
            let jumps = blocks.iter().enumerate().filter_map(|(from, block)| Some([from, block.jump?]));
            let mut jumps: Vec<_> = jumps.filter(|[from, to]| (to > from) == forward).collect();
            jumps.order();
            // Packed from the bottom for jumps back, so that an inner loop tends to lie inside.
            let extent = |&[from, to]: &[usize; 2]| match forward {
                true => [2 * from + 1, 2 * to],
                false => [2 * (blocks.len() - from) - 1, 2 * (blocks.len() - to)],
            };
            let lanes = pack(&jumps.iter().map(extent).collect::<Vec<_>>());
            let count = lane_count(&lanes).min(MOST_LANES);
            let jump = |([from, to], lane): ([usize; 2], usize)| Jump { from, to, lane: lane % MOST_LANES };
            layout.jumps[side] = jumps.into_iter().zip(lanes).map(jump).collect();
            layout.lanes[side] = count;
        }
        layout
    }
}

/// Breaks a live-in set into rows.
fn wrap(names: &[String], width: usize) -> Vec<Range<usize>> {
    let (mut rows, mut used) = (Vec::<Range<usize>>::new(), usize::MAX / 2);
    for (index, name) in names.iter().enumerate() {
        let length = name.chars().count() + PADDING;
        used += length;
        match rows.last_mut() {
            Some(row) if used <= width => row.end += 1,
            _ => {
                used = length + if rows.is_empty() { LEAD } else { 0 };
                rows.push(index..index + 1);
            }
        }
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_block_keeps_its_ends_and_its_live_in_set_wraps() {
        let block = Block {
            lines: vec![Default::default(); 9],
            live_in: ["aa", "bb", "cc", "dd"].map(String::from).to_vec(),
            jump: Some(0),
            ..Block::default()
        };
        let layout = Layout::new(&[block], 13, false);
        let parts: Vec<_> = layout.rows.into_iter().map(|row| row.1).collect();
        use Part::*;
        assert_eq!(
            parts,
            [Heading, LiveIn(0..1), LiveIn(1..4), Line(0), Line(1), Elided(2..7), Line(7), Line(8), Gap]
        );
        assert_eq!(layout.lanes, [1, 0]);
    }
}
