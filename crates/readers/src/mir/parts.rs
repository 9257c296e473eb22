//! Cuts and pairs the bytes of operands.

use regscope_ir::pairing::{Part, Place};
use smallvec::SmallVec;

/// The bytes of an operand, in their order.
pub type Parts = SmallVec<[Part; 1]>;

pub fn whole(place: Place, bytes: u16) -> Parts {
    [Part { place, start: 0, bytes }].into()
}

pub fn size(parts: &[Part]) -> u16 {
    parts.iter().fold(0, |sum, part| sum.saturating_add(part.bytes))
}

/// As many of these bytes as there are.
pub fn slice(parts: &[Part], start: u16, bytes: u16) -> Parts {
    let (end, mut at) = (start.saturating_add(bytes), 0);
    let cut = |part: &Part| {
        let (first, from, to) = (at, start.max(at), end.min(at + part.bytes));
        at += part.bytes;
        (from < to).then(|| Part { start: part.start + from - first, bytes: to - from, ..*part })
    };
    parts.iter().filter_map(cut).collect()
}

/// Pieces of equal size, as far as both operands reach.
pub fn zip(first: &[Part], second: &[Part]) -> SmallVec<[[Part; 2]; 1]> {
    let (mut pairs, mut at) = (SmallVec::new(), 0);
    while let (Some(&a), Some(&b)) = (slice(first, at, u16::MAX).first(), slice(second, at, u16::MAX).first())
    {
        let bytes = a.bytes.min(b.bytes);
        pairs.push([Part { bytes, ..a }, Part { bytes, ..b }]);
        at += bytes;
    }
    pairs
}

/// What is left of `parts` without the bytes of `taken`.
pub fn without(parts: &[Part], taken: &[Part]) -> Parts {
    taken.iter().fold(Parts::from(parts), |left, taken| {
        let rest = |own: Part| match own.place == taken.place {
            true => [(own.start, own.end().min(taken.start)), (own.start.max(taken.end()), own.end())],
            false => [(own.start, own.end()), (0, 0)],
        };
        let pieces = left.into_iter().flat_map(|own| rest(own).map(|range| (own.place, range)));
        let pieces = pieces.filter(|(_, (start, end))| start < end);
        pieces.map(|(place, (start, end))| Part { place, start, bytes: end - start }).collect()
    })
}

pub fn share_a_place(first: &[Part], second: &[Part]) -> bool {
    first.iter().any(|a| second.iter().any(|b| a.place == b.place))
}
