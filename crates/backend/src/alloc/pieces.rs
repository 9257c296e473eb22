//! Turns the pieces of variables' lives into a plan: the moves where a piece ends within a block,
//! and the resolution of the edges between blocks. They also give the account of where each variable was.

use regscope_ir::decision::Cause;
use regscope_ir::order::Order;
use regscope_ir::{Operand, Reason, Var};

use super::plan::{Phase, Plan, Point, Transfer};
use super::round::Round;
use super::{Location, Piece, Pieces, Spill};
use crate::analysis::{Position, Range};

pub fn plan(round: &Round, pieces: &Pieces) -> Plan {
    let function = round.function();
    let mut plan = Plan::default();
    plan.locations.reserve(3 * function.body.len());
    for (at, inst) in function.body.iter().enumerate() {
        for (operands, position) in
            [(&inst.defs[..], Position::write(at)), (&inst.args[..], Position::read(at))]
        {
            plan.locations.extend(operands.iter().map(|&operand| match operand {
                Operand::Var(var) => location(pieces, var, position),
                _ => operand.slot().map_or(Location::Constant, Location::Slot),
            }));
        }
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
    match &pieces[var][..] {
        [only] => only.location,
        pieces => pieces[pieces.partition_point(|piece| piece.from <= position).saturating_sub(1)].location,
    }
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
    cuts.order_by_number(|cut| cut.0);
    plan.edits.reserve(2 * cuts.len());
    let mut transfers = Vec::new();
    for together in cuts.chunk_by(|a, b| a.0 == b.0) {
        transfers.clear();
        transfers.extend(together.iter().map(|cut| cut.1));
        plan.add_parallel(
            Point::new(Position::inst(together[0].0), Phase::Before),
            &transfers,
            Reason::Split,
        );
    }
}

fn resolve_edges(round: &Round, pieces: &Pieces, plan: &mut Plan) {
    let (flow, mut transfers) = (&*round.flow, Vec::new());
    for (pred, block) in flow.cfg.blocks.iter().enumerate() {
        for (index, succ) in block.succs.iter().map(|&succ| succ as usize).enumerate() {
            let (leaving, entering) =
                (Position::write(block.end - 1), Position::read(flow.cfg.blocks[succ].start));
            let split = flow.liveness.live_in[succ].iter().filter(|&&var| pieces[var].len() > 1);
            transfers.clear();
            transfers.extend(split.filter_map(|&var| {
                transfer(var, location(pieces, var, leaving), location(pieces, var, entering))
            }));
            if !transfers.is_empty() {
                plan.add_parallel(
                    Point::of_edge(round.function(), &flow.cfg, pred, index),
                    &transfers,
                    Reason::Edge,
                );
            }
        }
    }
}

/// The pieces of the original's variables, in its positions. Adds those that splitting spilled.
pub fn homes(round: &Round, pieces: &Pieces, spills: &mut Vec<Spill>) -> Pieces {
    let mut homes = Pieces::with_capacity(round.original.vars.len());
    for var in round.original.vars.keys() {
        let in_memory = round.code.memory.homes[var]
            .map(|home| Piece { from: 0, location: home.slot().map_or(Location::Constant, Location::Slot) });
        let translated = pieces[var]
            .iter()
            .map(|piece| Piece { from: Position::read(round.inst_at(piece.from) as usize), ..*piece });
        homes[var].extend(in_memory.into_iter().chain(translated));
        if let Some(piece) = pieces[var].iter().find(|piece| !matches!(piece.location, Location::Register(_)))
        {
            spills.push(Spill {
                var,
                cause: Cause::NextUse { inst: round.inst_at(piece.from) },
                round: round.number,
            });
        }
    }
    homes
}
