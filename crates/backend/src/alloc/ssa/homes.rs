//! The account of where each value was, which the timeline draws.

use cranelift_entity::EntityRef;
use regscope_ir::Var;
use regscope_ir::decision::Cause;
use regscope_ir::order::Order;

use super::scan::Log;
use crate::alloc::constraints::Constraints;
use crate::alloc::plan::Plan;
use crate::alloc::{Allocation, Location, Segment, Spill};
use crate::analysis::Position;

pub fn describe(constraints: &Constraints, plan: &Plan, mut log: Log) -> Allocation {
    let Constraints { function, flow, .. } = *constraints;
    let mut allocation = Allocation::default();
    let in_memory = |var: Var| log.memory[var].unwrap_or(Location::Constant);
    let mut place = |var: Var, at: usize, location: Location| {
        let segments = &mut allocation.locations[var];
        if segments.last().is_none_or(|last| last.location != location) {
            let is_first_spill = !matches!(location, Location::Register(_))
                && segments.iter().all(|segment| matches!(segment.location, Location::Register(_)));
            allocation.spills.extend(is_first_spill.then_some(Spill {
                var,
                cause: Cause::NextUse { inst: at as u32 },
                round: 1,
            }));
            segments.push(Segment { from: Position::read(at), location });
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
