//! After the scan: repairs each edge with a parallel copy, moves stores, and numbers the slots.

use cranelift_entity::SecondaryMap;
use regscope_ir::order::Order;
use regscope_ir::{Reason, Var};

use super::code::NONE;
use super::registers::Resident;
use super::scan::{Log, Scan};
use crate::alloc::Location;
use crate::alloc::plan::{Move, Phase, Plan, Point};
use crate::alloc::slots::pack;

impl Scan<'_> {
    pub fn finish(mut self) -> (Plan, Log) {
        let cfg = self.code.cfg;
        let (mut moves, mut index_of) = (Vec::new(), vec![NONE; self.places.len()]);
        if self.is_crowded {
            self.confirm_what_headers_keep(&mut index_of);
            self.settle_trials();
        }
        for (pred, block) in cfg.blocks.iter().enumerate() {
            for (index, succ) in block.succs.iter().map(|&succ| succ as usize).enumerate() {
                self.repair(pred, succ, &mut index_of, &mut moves);
                if !moves.is_empty() {
                    self.plan.add_parallel(
                        Point::of_edge(self.code.function, cfg, pred, index),
                        &moves,
                        Reason::Edge,
                    );
                    moves.clear();
                }
            }
        }
        let mut memory = SecondaryMap::new();
        let loops = &self.distances().loops;
        self.plan.store_at_definitions(self.code.function, cfg, |block| loops.weight(block));
        self.number_slots(&mut memory);
        self.plan.sort_edits();
        let is_seated = self.places.iter().map(|place| place.is_seated).collect();
        (self.plan, Log { changes: self.changes, boundaries: self.boundaries, is_seated, memory })
    }

    /// A value that reaches a back edge is as good as read there, if the header holds it.
    fn confirm_what_headers_keep(&mut self, index_of: &mut [u32]) {
        let mut tickets = Vec::new();
        for (pred, block) in self.code.cfg.blocks.iter().enumerate().rev() {
            for &header in block.succs.iter().filter(|&&succ| succ as usize <= pred) {
                let (leaving, entering) =
                    (self.boundaries.at_exit(pred), self.boundaries.at_entry(header as usize));
                self.match_up(entering, leaving, index_of, |before, after| {
                    tickets.extend(after.map(|_| before.on_trial))
                });
                tickets.drain(..).for_each(|ticket| self.boundaries.confirm(ticket));
            }
        }
    }

    fn settle_trials(&mut self) {
        for (resident, operand, at) in std::mem::take(&mut self.tried) {
            let (from, to) = (Location::Register(resident.reg), self.in_memory(resident.var));
            if !self.boundaries.is_kept(&resident) {
                self.plan.locations[operand] = to;
            } else if self.boundaries.is_saved(&resident) && to != Location::Constant {
                self.plan.add(
                    Point::new(at, Phase::After),
                    Scan::move_of(resident.var, from, to),
                    Reason::Spill,
                );
            }
        }
    }

    /// Visits each of `others` with the same variable's entry in `kept`, if it really is kept there.
    /// `index_of` is scratch: for each variable, where it last stood in such a list.
    fn match_up(
        &self,
        kept: &[Resident],
        others: &[Resident],
        index_of: &mut [u32],
        mut visit: impl FnMut(&Resident, Option<&Resident>),
    ) {
        kept.iter().zip(0..).for_each(|(resident, index)| index_of[resident.var as usize] = index);
        for other in others {
            let same = kept.get(index_of[other.var as usize] as usize);
            visit(other, same.filter(|same| same.var == other.var && self.boundaries.is_kept(same)));
        }
    }

    fn repair(&self, pred: usize, succ: usize, index_of: &mut [u32], moves: &mut Vec<Move>) {
        let boundaries = &self.boundaries;
        let (leaving, entering) = (boundaries.at_exit(pred), boundaries.at_entry(succ));
        if std::ptr::eq(leaving, entering) {
            return;
        }
        self.match_up(entering, leaving, index_of, |before, after| {
            let to = self.in_memory(before.var);
            let needs_slot = after.map_or_else(
                || self.code.live.is_live_in(before.var as usize, succ),
                |after| boundaries.is_saved(after),
            );
            if needs_slot
                && boundaries.is_kept(before)
                && !boundaries.is_saved(before)
                && to != Location::Constant
                && !self.places[before.var as usize].is_named
            {
                moves.push(Scan::move_of(before.var, Location::Register(before.reg), to));
            }
        });
        let stores = moves.len();
        self.match_up(leaving, entering, index_of, |after, before| {
            if boundaries.is_kept(after)
                && before.is_none_or(|before| before.reg != after.reg)
                && !self.places[after.var as usize].is_named
            {
                let from = before.map_or(self.in_memory(after.var), |before| Location::Register(before.reg));
                moves.push(Scan::move_of(after.var, from, Location::Register(after.reg)));
            }
        });
        moves[stores..].order_by(|copy| !matches!(copy.from, Location::Register(_)));
    }

    /// Replaces variables' numbers with slots that are used again when their variables have ended.
    fn number_slots(&mut self, memory: &mut SecondaryMap<Var, Option<Location>>) {
        let code = self.code;
        let Plan { locations, edits } = &mut self.plan;
        let in_edits = edits.iter_mut().flat_map(|edit| [&mut edit.copy.from, &mut edit.copy.to]);
        let mut slots: Vec<&mut u32> = locations
            .iter_mut()
            .chain(in_edits)
            .filter_map(|location| if let Location::Slot(var) = location { Some(var) } else { None })
            .collect();
        let mut lives = Vec::new();
        for var in slots
            .iter()
            .map(|var| **var)
            .filter(|&var| memory[Var::from_u32(var)].replace(Location::Constant).is_none())
        {
            let info = &code.vars[var as usize];
            let life = match code.live.stretch(var as usize) {
                Some(blocks) => {
                    (code.cfg.blocks[blocks.start].start as u32, code.cfg.blocks[blocks.end - 1].end as u32)
                }
                None => (info.first_def, 1 + info.last_read.max(info.last_def)),
            };
            lives.push((life.0, life.1, var));
        }
        let mut numbers = vec![0; code.vars.len()];
        pack(lives, |var, slot| {
            (numbers[var as usize], memory[Var::from_u32(var)]) = (slot, Some(Location::Slot(slot)))
        });
        slots.iter_mut().for_each(|slot| **slot = numbers[**slot as usize]);
    }
}
