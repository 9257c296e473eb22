//! Seats for per-wave values before the scan, and the account of where each value was after it.

use cranelift_entity::{EntityRef, SecondaryMap};

use super::scan::Log;
use crate::alloc::constraints::Demands;
use crate::alloc::plan::Plan;
use crate::alloc::slots::pack;
use crate::alloc::{Allocation, Cause, Location, Piece, Spill};
use crate::analysis::{Intervals, Position};
use crate::ir::Var;
use crate::order::Order;
use crate::target::{Machine, Reg};

/// The registers of the uniform file that are left for reloads: the most that an operation reads.
const UNSEATED: usize = 4;

/// Gives the uniform values that outlive a block one register each for life, as far as there are
/// any, since nothing may move them within a divergent region. The machine lacks those registers.
pub fn seat_per_wave_values(demands: &Demands) -> (Machine, Vec<(Var, Reg)>) {
    let Demands { function, flow, .. } = *demands;
    let mut machine = demands.machine.clone();
    let Some(class) = machine.target.uniform_class() else { return (machine, Vec::new()) };
    let in_file =
        || function.vars.iter().filter(|(_, info)| machine.file_of(machine.class_of(info)) == class.index());
    if in_file().any(|(_, info)| info.register.is_some() || info.class.is_some()) {
        return (machine, Vec::new());
    }
    let mut outlives_block = SecondaryMap::new();
    flow.liveness.live_in.iter().flatten().for_each(|&var| outlives_block[var] = true);
    let intervals = Intervals::of(function, flow, |_| false);
    let lives = in_file()
        .filter(|&(var, _)| outlives_block[var])
        .filter_map(|(var, _)| intervals.hull(var).map(|hull| (hull.start, hull.end, var)));
    let (registers, mut seats) = (machine.registers(class), Vec::new());
    pack(lives.collect(), |var, seat| {
        seats.extend(registers.get(UNSEATED + seat as usize).map(|&reg| (var, reg)))
    });
    if let Some(last) = seats.iter().map(|seat| seat.1).max() {
        machine.set_aside(registers[UNSEATED].0..last.0 + 1);
    }
    (machine, seats)
}

pub fn describe(demands: &Demands, plan: &Plan, mut log: Log) -> Allocation {
    let Demands { function, flow, .. } = *demands;
    let mut allocation = Allocation::default();
    let in_memory = |var: Var| log.memory[var].unwrap_or(Location::Constant);
    let mut place = |var: Var, at: usize, location: Location| {
        let pieces = &mut allocation.homes[var];
        if pieces.last().is_none_or(|last| last.location != location) {
            let is_first_spill = !matches!(location, Location::Register(_))
                && pieces.iter().all(|piece| matches!(piece.location, Location::Register(_)));
            allocation.spills.extend(is_first_spill.then_some(Spill {
                var,
                cause: Cause::NextUse { inst: at as u32 },
                round: 1,
            }));
            pieces.push(Piece { from: Position::read(at), location });
        }
    };
    log.changes.order_by_number(|change| change.0);
    let (mut changes, mut locations) = (log.changes.iter().peekable(), plan.locations.iter());
    let mut entering = vec![None; function.vars.len()];
    for (index, block) in flow.cfg.blocks.iter().enumerate() {
        let residents =
            log.boundaries.at_entry(index).iter().filter(|resident| log.boundaries.is_kept(resident));
        residents.for_each(|resident| entering[resident.var as usize] = Some((index, resident.reg)));
        for &var in flow.liveness.live_in[index].iter().filter(|&&var| !log.is_seated[var.index()]) {
            let reg = entering[var.index()]
                .filter(|entry| entry.0 == index)
                .map(|entry| entry.1)
                .or(function.vars[var].register);
            place(var, block.start, reg.map_or(in_memory(var), Location::Register));
        }
        for (at, inst) in block.insts().zip(&function.body[block.insts()]) {
            while let Some(&(_, var, reg)) = changes.next_if(|change| change.0 == at as u32) {
                place(var, at, reg.map_or(in_memory(var), Location::Register));
            }
            for (index, (operand, &location)) in inst.operands().zip(locations.by_ref()).enumerate() {
                operand
                    .var()
                    .filter(|_| index < inst.defs.len())
                    .into_iter()
                    .for_each(|var| place(var, at, location));
            }
        }
    }
    allocation
}
