//! A way from the instruction that wrote a wrong value to the one that reads it.

use std::collections::VecDeque;

use crate::ir::{Function, Operand};

/// The jumps that are taken on a shortest way on which nothing else writes `place`.
pub fn jumps_between(code: &Function, writer: usize, reader: usize, place: Operand) -> Vec<usize> {
    let labels = code.label_positions();
    let mut came_from = vec![None; code.body.len()];
    let mut pending = VecDeque::from([writer]);
    while let Some(at) = pending.pop_front().filter(|_| came_from[reader].is_none()) {
        let op = code.body[at].op;
        let next = Some(at + 1).filter(|&next| op.falls_through() && next < code.body.len());
        for next in next.into_iter().chain(op.jump_target().map(|label| labels[label] as usize)) {
            if came_from[next].is_none() {
                came_from[next] = Some(at);
                pending.extend(
                    Some(next).filter(|&next| next != writer && !code.body[next].defs.contains(&place)),
                );
            }
        }
    }
    let (mut jumps, mut at) = (Vec::new(), reader);
    while let Some(before) = came_from[at] {
        jumps.extend((at != before + 1).then_some(before));
        if before == writer {
            break;
        }
        at = before;
    }
    jumps.reverse();
    jumps
}
