//! Writes the machine code of a plan.

mod callee_saves;
mod reloads;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::Location;
use super::plan::{Edit, Phase, Plan, Point, Transfer};
use super::slots::constants;
use crate::ir::{Function, Inst, Op, Operand, Reason, Var, VarInfo};
use crate::passes::push_with_edge;
use crate::settings::Options;
use crate::target::Machine;

/// The variables of the result are its registers, which have no names yet.
pub fn machine_code(mut function: Function, plan: &Plan, machine: &Machine, options: &Options) -> Function {
    let constants = if options.remat { constants(&function) } else { SecondaryMap::new() };
    let body = std::mem::replace(
        &mut function.body,
        Vec::with_capacity(plan.locations.len() / 2 + plan.edits.len()),
    );
    function.vars.clear();
    let mut writer =
        Writer { code: function, var_of: vec![None; machine.target.register_count()], constants };
    let (mut locations, mut edits) = (plan.locations.iter(), plan.edits.iter().peekable());
    for (at, mut inst) in body.into_iter().enumerate() {
        let [before, taken, after, fallen] =
            [Phase::Before, Phase::Taken, Phase::After, Phase::Fallen].map(|phase| {
                let here = std::iter::from_fn(|| edits.next_if(|edit| edit.point == Point::new(at, phase)));
                here.map(|edit| writer.edit(edit, &inst)).collect::<Vec<_>>()
            });
        if inst.values.is_empty() {
            inst.values = inst.operands().map(Operand::var).collect();
        }
        for (operand, &location) in inst.operands_mut().zip(locations.by_ref()) {
            *operand = writer.operand(*operand, location);
        }
        writer.code.body.extend(before);
        if inst.op != Op::Mov || inst.defs[0] != inst.args[0] {
            push_with_edge(&mut writer.code, inst, taken);
        }
        writer.code.body.extend(after.into_iter().chain(fallen));
    }
    if options.reuse_reloads {
        reloads::reuse(&mut writer.code);
    }
    callee_saves::insert(&mut writer.code, machine);
    writer.code
}

struct Writer {
    code: Function,
    var_of: Vec<Option<Var>>,
    constants: SecondaryMap<Var, Option<Operand>>,
}

impl Writer {
    fn operand(&mut self, value: Operand, location: Location) -> Operand {
        match location {
            Location::Register(reg) => {
                let info = || VarInfo { register: Some(reg), ..VarInfo::default() };
                Operand::Var(*self.var_of[reg.index()].get_or_insert_with(|| self.code.vars.push(info())))
            }
            Location::Slot(slot) => Operand::Slot(slot),
            Location::Constant => value.var().and_then(|var| self.constants[var]).unwrap_or(value),
        }
    }

    fn edit(&mut self, edit: &Edit, anchor: &Inst) -> Inst {
        let Transfer { value, from, to } = edit.transfer;
        let reason = match (to, from) {
            (Location::Slot(_), _) | (_, Location::Slot(_)) => Reason::Spill,
            (_, Location::Constant) if value.var().is_some() => Reason::Remat,
            _ => edit.reason,
        };
        let (to, from, held) = (self.operand(value, to), self.operand(value, from), value.var());
        let mov = Inst { values: SmallVec::from([held; 2]), ..anchor.companion_mov(to, from, reason) };
        match edit.is_swap {
            true => Inst {
                op: Op::Swap,
                defs: [to, from].into(),
                args: [from, to][..].into(),
                values: [held, None, held, None][..].into(),
                ..mov
            },
            false => mov,
        }
    }
}
