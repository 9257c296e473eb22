//! The account of where each value was, which the timeline draws. It has no bearing on the code.
//!
//! It is put together afterwards, in layout order, because the scan goes in another order and does not
//! know yet which tentative registers will be kept.

use cranelift_entity::EntityRef;
use regscope_ir::decision::Cause;
use regscope_ir::order::Order;
use regscope_ir::{Reg, Var};

use super::boundaries::Finder;
use super::ids::InstId;
use super::scan::Scan;
use super::slots::Slots;
use crate::alloc::{Allocation, Location, Segment, Spill};
use crate::analysis::Position;

pub fn describe(scan: &mut Scan, slots: &Slots) -> Allocation {
    let code = scan.code;
    let location_of = |var: Var, reg: Option<Reg>| match reg {
        Some(reg) => Location::Register(reg),
        None => slots[var].map_or(Location::Constant, Location::Slot),
    };
    scan.relocations.order_by_number(|relocation| relocation.at.as_u32());
    let mut relocations = scan.relocations.iter().peekable();
    let (mut allocation, mut finder) = (Allocation::default(), Finder::new(code.vars.len()));
    for block in code.blocks() {
        let start = InstId::new(code.block(block).start);
        let at_entry = finder.index(scan.boundaries.at_entry(block));
        for &var in &code.flow.liveness.live_in[block.index()] {
            if scan.vars[var].is_reserved {
                continue;
            }
            let reg = match at_entry(var) {
                Some(resident) if scan.deferrals.is_kept(resident) => Some(resident.reg),
                _ => code.function.vars[var].register,
            };
            record(&mut allocation, var, start, location_of(var, reg));
        }
        for at in InstId::range(code.block(block).insts()) {
            while let Some(relocation) = relocations.next_if(|relocation| relocation.at == at) {
                record(&mut allocation, relocation.var, at, location_of(relocation.var, relocation.to));
            }
            for (operand, var) in code.defs(at) {
                record(&mut allocation, var, at, scan.plan.locations[operand]);
            }
        }
    }
    allocation
}

/// Starts a segment, unless the variable is there already. Its first outside a register is its spill.
#[inline]
fn record(allocation: &mut Allocation, var: Var, at: InstId, location: Location) {
    let segments = &mut allocation.locations[var];
    if segments.last().is_some_and(|last| last.location == location) {
        return;
    }
    let is_register = |location| matches!(location, Location::Register(_));
    if !is_register(location) && segments.iter().all(|segment| is_register(segment.location)) {
        allocation.spills.push(Spill { var, cause: Cause::NextUse { inst: at.as_u32() }, round: 1 });
    }
    segments.push(Segment { from: Position::read(at.index()), location });
}
