//! Registers for life for per-wave values, which are given out before the scan.

use cranelift_entity::SecondaryMap;
use regscope_ir::targets::Machine;
use regscope_ir::{Reg, Var};

use crate::alloc::constraints::Constraints;
use crate::alloc::slots::pack;
use crate::analysis::Intervals;

/// The registers of the uniform file that are left for reloads: the most that an operation reads.
const UNSEATED: usize = 4;

/// Gives the uniform values that outlive a block one register each for life, as far as there are
/// any, since nothing may move them within a divergent region. The machine lacks those registers.
pub fn seat_per_wave_values(constraints: &Constraints) -> (Machine, Vec<(Var, Reg)>) {
    let Constraints { function, flow, .. } = *constraints;
    let mut machine = constraints.machine.clone();
    let Some(class) = machine.target.uniform_class() else { return (machine, Vec::new()) };
    let in_file =
        || function.vars.iter().filter(|(_, info)| machine.file_of(machine.class_of(info)) == class.index());
    if in_file().any(|(_, info)| info.register.is_some() || info.class.is_some()) {
        return (machine, Vec::new());
    }
    let mut outlives_block = SecondaryMap::new();
    flow.liveness.live_in.iter().flatten().for_each(|&var| outlives_block[var] = true);
    // A result that must not share a register with its own old value has to move, so it gets no seat.
    for inst in function.body.iter().filter(|inst| machine.is_early_clobber(inst)) {
        for var in inst.def_vars().filter(|&var| inst.args.contains(&var.into())) {
            outlives_block[var] = false;
        }
    }
    let intervals = Intervals::of(function, flow, |inst| machine.is_early_clobber(inst));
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
