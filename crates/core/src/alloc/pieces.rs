//! Turns the pieces of variables' lives into a plan: the moves where a piece ends within a block,
//! and the resolution of the edges between blocks.

use super::plan::{Phase, Plan, Point, Transfer};
use super::round::Round;
use super::{Location, Pieces};
use crate::analysis::{Position, Range};
use crate::ir::{Operand, Reason, Var};

pub fn plan(round: &Round, pieces: &Pieces) -> Plan {
    let function = round.function();
    let mut plan = Plan::default();
    for (at, inst) in function.body.iter().enumerate() {
        plan.locations.extend(inst.operands().enumerate().map(|(index, operand)| match operand {
            Operand::Var(var) => location(
                pieces,
                var,
                if index < inst.defs.len() { Position::write(at) } else { Position::read(at) },
            ),
            _ => operand.slot().map_or(Location::Constant, Location::Slot),
        }));
    }
    if pieces.values().any(|pieces| pieces.len() > 1) {
        resolve_edges(round, pieces, &mut plan);
        connect_within_blocks(round, pieces, &mut plan);
        plan.store_at_definitions(function, &round.flow.cfg, |block| round.flow.loops.weight(block));
        plan.sort_edits();
    }
    plan
}

fn location(pieces: &Pieces, var: Var, position: u32) -> Location {
    let pieces = &pieces[var];
    pieces[pieces.partition_point(|piece| piece.from <= position).saturating_sub(1)].location
}

fn transfer(var: Var, from: Location, to: Location) -> Option<Transfer> {
    (from != to && to != Location::Constant).then_some(Transfer { value: var.into(), from, to })
}

/// A piece that starts in the middle of an instruction is in memory, and is stored just before it.
fn connect_within_blocks(round: &Round, pieces: &Pieces, plan: &mut Plan) {
    let cfg = &round.flow.cfg;
    let mut cuts: Vec<(u32, Transfer)> = Vec::new();
    for (var, pieces) in pieces.iter() {
        let is_live = |position: u32| {
            Range::first_overlap(round.intervals.ranges(var), &[Range::at(position)]).is_some()
        };
        for pair in pieces.windows(2) {
            let position = pair[1].from;
            let block_start = Position::read(cfg.blocks[cfg.block_of(Position::inst(position))].start);
            if position != block_start && is_live(position - 1) && is_live(position) {
                cuts.extend(
                    transfer(var, pair[0].location, pair[1].location).map(|transfer| (position, transfer)),
                );
            }
        }
    }
    cuts.sort_by_key(|cut| cut.0);
    for together in cuts.chunk_by(|a, b| a.0 == b.0) {
        let transfers: Vec<Transfer> = together.iter().map(|cut| cut.1).collect();
        plan.add_parallel(
            Point::new(Position::inst(together[0].0), Phase::Before),
            &transfers,
            Reason::Split,
        );
    }
}

fn resolve_edges(round: &Round, pieces: &Pieces, plan: &mut Plan) {
    let flow = &round.flow;
    for (pred, block) in flow.cfg.blocks.iter().enumerate() {
        for (index, succ) in block.succs.iter().map(|&succ| succ as usize).enumerate() {
            let (leaving, entering) =
                (Position::write(block.end - 1), Position::read(flow.cfg.blocks[succ].start));
            let split = flow.liveness.live_in[succ].iter().filter(|&&var| pieces[var].len() > 1);
            let transfers: Vec<Transfer> = split
                .filter_map(|&var| {
                    transfer(var, location(pieces, var, leaving), location(pieces, var, entering))
                })
                .collect();
            plan.add_parallel(
                Point::of_edge(round.function(), &flow.cfg, pred, index),
                &transfers,
                Reason::Edge,
            );
        }
    }
}
