//! Where split variables change their place: within blocks, and on the edges between them.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::location;
use crate::alloc::round::Round;
use crate::alloc::{Location, Pieces};
use crate::analysis::{Position, Range};
use crate::ir::{Op, Var};

#[derive(Clone, Copy)]
pub struct Transfer {
    pub var: Var,
    pub from: Location,
    pub to: Location,
}

/// The transfers round one instruction, in the order in which they run.
#[derive(Default)]
pub struct Around {
    pub before: Vec<Transfer>,
    /// Stores of values whose registers the instruction overwrites.
    pub evictions: Vec<Transfer>,
    /// On the edge that its jump takes.
    pub taken: Vec<Transfer>,
    /// Stores of its results.
    pub after: Vec<Transfer>,
    /// On the edge to the next block.
    pub fallen: Vec<Transfer>,
}

type Batch = fn(&mut Around) -> &mut Vec<Transfer>;

/// A transfer, the instruction and batch that it belongs to, and how often it runs.
struct Planned(Transfer, usize, Batch, f32);

#[derive(Default)]
pub struct Transfers(FxHashMap<usize, Around>);

impl Transfers {
    pub fn plan(round: &Round, pieces: &Pieces) -> Transfers {
        let mut transfers = Transfers::default();
        if pieces.values().all(|pieces| pieces.len() <= 1) {
            return transfers;
        }
        let mut planned = within_blocks(round, pieces);
        planned.extend(on_edges(round, pieces));
        planned.retain(|Planned(transfer, ..)| transfer.to != Location::Constant);
        store_at_definitions(round, pieces, &mut planned);
        for Planned(transfer, inst, batch, _) in planned {
            batch(transfers.0.entry(inst).or_default()).push(transfer);
        }
        transfers
    }

    pub fn take(&mut self, inst: usize) -> Around {
        self.0.remove(&inst).unwrap_or_default()
    }
}

fn within_blocks(round: &Round, pieces: &Pieces) -> Vec<Planned> {
    let mut planned = Vec::new();
    for (var, pieces) in pieces.iter() {
        for pair in pieces.windows(2) {
            let (position, inst) = (pair[1].from, Position::inst(pair[1].from));
            let block = round.flow.cfg.block_of(inst);
            let is_live = |position: u32| {
                Range::first_overlap(round.intervals.ranges(var), &[Range::at(position)]).is_some()
            };
            if position != Position::read(round.flow.cfg.blocks[block].start)
                && is_live(position - 1)
                && is_live(position)
            {
                let batch: Batch = if position == Position::read(inst) {
                    |around| &mut around.before
                } else {
                    |around| &mut around.evictions
                };
                planned.push(Planned(
                    Transfer { var, from: pair[0].location, to: pair[1].location },
                    inst,
                    batch,
                    round.flow.loops.weight(block),
                ));
            }
        }
    }
    planned
}

/// The paper's resolution phase.
fn on_edges(round: &Round, pieces: &Pieces) -> Vec<Planned> {
    let (flow, body) = (&round.flow, &round.function().body);
    let mut planned = Vec::new();
    for (pred, block) in flow.cfg.blocks.iter().enumerate() {
        let last = block.end - 1;
        for (index, succ) in block.succs.iter().map(|&succ| succ as usize).enumerate() {
            let target = &flow.cfg.blocks[succ];
            let is_taken = body[last].op.jump_target().is_some() && index == block.succs.len() - 1;
            let (inst, batch): (usize, Batch) = match body[last].op {
                // Nothing else leads there, so the code needs no block of its own.
                Op::Branch(..) if is_taken && target.preds.len() == 1 => {
                    let labels =
                        body[target.insts()].iter().take_while(|inst| !inst.op.is_instruction()).count();
                    (target.start + labels - 1, |around| &mut around.after)
                }
                _ if is_taken => (last, |around| &mut around.taken),
                _ => (last, |around| &mut around.fallen),
            };
            let weight = flow.loops.weight(pred).min(flow.loops.weight(succ));
            for &var in flow.liveness.live_in[succ].iter().filter(|&&var| pieces[var].len() > 1) {
                let (from, to) = (
                    location(pieces, var, Position::write(last)),
                    location(pieces, var, Position::read(target.start)),
                );
                planned.extend((from != to).then_some(Planned(
                    Transfer { var, from, to },
                    inst,
                    batch,
                    weight,
                )));
            }
        }
    }
    planned
}

/// A variable with one definition is stored once, right there, unless that would run more often.
fn store_at_definitions(round: &Round, pieces: &Pieces, planned: &mut Vec<Planned>) {
    let mut stores: SecondaryMap<Var, Option<(Location, f32)>> = SecondaryMap::new();
    for Planned(transfer, .., weight) in
        planned.iter().filter(|planned| matches!(planned.0.to, Location::Slot(_)))
    {
        stores[transfer.var].get_or_insert((transfer.to, 0.0)).1 += weight;
    }
    let mut definitions: SecondaryMap<Var, (u32, usize)> = SecondaryMap::new();
    for (at, inst) in round.function().body.iter().enumerate() {
        inst.def_vars().for_each(|var| definitions[var] = (definitions[var].0 + 1, at));
    }
    let mut early = Vec::new();
    for (var, store) in stores.iter_mut().filter(|(_, store)| store.is_some()) {
        let (count, at) = definitions[var];
        let (from, weight) = (
            location(pieces, var, Position::write(at)),
            round.flow.loops.weight(round.flow.cfg.block_of(at)),
        );
        *store = store.filter(|&(to, total)| count == 1 && (weight <= total || from == to));
        early.extend(
            store.map(|(to, _)| Planned(Transfer { var, from, to }, at, |around| &mut around.after, weight)),
        );
    }
    planned.retain(|Planned(transfer, ..)| stores[transfer.var].is_none_or(|(slot, _)| transfer.to != slot));
    planned.extend(early);
}
