//! Where LLVM kept each value, from what the checker found to be needed where.

use regscope_backend::alloc::{Allocation, Location, Segment, Segments};
use regscope_backend::analysis::Position;
use regscope_ir::order::Order;
use regscope_ir::pairing::{AFTER, Action, BEFORE, Part, Place};
use regscope_ir::{Function, Op, Operand, Origin, Reason, Var};
use regscope_judge::check::{Demands, Stay};
use regscope_readers::mir::Paired;

/// Tells each instruction what it serves and which values it holds.
pub fn annotate(code: &mut Function, paired: Option<&Paired>, demands: Demands) -> Allocation {
    let mut last = 0;
    for (at, inst) in code.body.iter_mut().enumerate() {
        let known = paired.and_then(|paired| paired.origins[at]);
        inst.origin = known.unwrap_or(Origin { inst: last, reason: Reason::Source });
        (last, inst.values) = (inst.origin.inst, vec![None; inst.operand_count()].into());
    }
    let steps = paired.map_or(&[][..], |paired| &paired.pairing.steps);
    let mut name = |at: u32, place: Place, var: Var, is_result: bool| {
        let inst = &mut code.body[at as usize];
        for index in 0..inst.operand_count() {
            let own = match inst.operand(index) {
                Operand::Var(own) => code.vars[own].register.map(Place::Reg),
                other => other.slot().map(Place::Slot),
            };
            // The source's own copy reads another value than it writes.
            let is_moved = inst.op == Op::Mov && (index == 0 || inst.origin.reason != Reason::Source);
            if is_moved || own == Some(place) && is_result == (index < inst.defs.len()) {
                inst.values[index] = Some(var);
            }
        }
    };
    // Between a copy and its counterpart, a value is nowhere for any time.
    let mut stays = demands.stays;
    stays.retain(|stay| stay.moments.start() < stay.moments.end());
    for step in steps {
        if let Action::Read(parts) | Action::Write(parts) = step.action
            && let Part { place: Place::Var(var), .. } = parts[BEFORE]
        {
            name(step.inst, parts[AFTER].place, var, matches!(step.action, Action::Write(_)));
            // A dead result is needed nowhere.
            stays.push(Stay { var, place: parts[AFTER].place, moments: step.moment..=step.moment });
        }
    }
    for (step, var) in demands.carried {
        if let Action::Copy { to, from, .. } = steps[step].action
            && from.place != Place::Undefined
        {
            name(steps[step].inst, to.place, var, true);
        }
    }
    Allocation { locations: segments(&stays), ..Allocation::default() }
}

/// Of the places that have a value at once, a register counts before a slot.
fn segments(stays: &[Stay]) -> Segments {
    let location = |place: Place| match place {
        Place::Reg(reg) => Some(Location::Register(reg)),
        Place::Slot(slot) => Some(Location::Slot(slot)),
        Place::Number(_) | Place::Constant(_) => Some(Location::Constant),
        _ => None,
    };
    let mut changes = Vec::with_capacity(2 * stays.len());
    for Stay { var, place, moments } in stays {
        let ends = [(*moments.start(), true), (moments.end() + 1, false)];
        changes.extend(
            location(*place).into_iter().flat_map(|own| ends.map(|(at, starts)| (*var, at, starts, own))),
        );
    }
    changes.order_by_number(|change| change.1);
    changes.order_by_number(|change| change.0.as_u32());
    let (mut all, mut held) = (Segments::new(), Vec::<(Location, u32)>::new());
    for run in changes.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        for &(_, _, starts, location) in run {
            let at = held.iter().position(|own| own.0 == location).unwrap_or(held.len());
            held.resize(held.len().max(at + 1), (location, 0));
            held[at].1 = if starts { held[at].1 + 1 } else { held[at].1 - 1 };
        }
        held.retain(|own| own.1 > 0);
        let (segments, inst) = (&mut all[run[0].0], run[0].1 as usize / 2);
        let rank = |own: &Location| (matches!(own, Location::Register(_)), *own != Location::Constant);
        let best = held.iter().map(|own| own.0).max_by_key(rank);
        if let Some(location) = best.filter(|&best| segments.last().is_none_or(|last| last.location != best))
        {
            let from = if run[0].1 % 2 == 1 { Position::write(inst) } else { Position::read(inst) };
            segments.push(Segment { from: if segments.is_empty() { 0 } else { from }, location });
        }
    }
    all
}
