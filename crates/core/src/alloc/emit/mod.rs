//! Writes the machine code for the places that an allocator chose.

mod callee_saves;
mod reloads;
mod transfers;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use smallvec::SmallVec;

use self::transfers::{Transfer, Transfers};
use super::round::Round;
use super::slots::constants;
use super::{Location, Pieces};
use crate::analysis::Position;
use crate::ir::{Function, Inst, Op, Operand, Reason, Var, VarInfo};
use crate::parallel_copy::{Step, sequence};
use crate::passes::push_with_edge;
use crate::target::Reg;

/// The variables of the result are its registers, which have no names yet.
pub fn machine_code(mut round: Round, pieces: &Pieces) -> Function {
    let mut transfers = Transfers::plan(&round, pieces);
    let function = round.function();
    let has_constants = pieces.values().flatten().any(|piece| piece.location == Location::Constant);
    let mut writer = Writer {
        code: Function {
            name: function.name,
            vars: PrimaryMap::new(),
            labels: function.labels.clone(),
            arrays: PrimaryMap::new(),
            body: Vec::new(),
        },
        var_of: vec![None; round.machine.target.register_count()],
        constants: if has_constants { constants(function) } else { SecondaryMap::new() },
    };
    writer.code.body.reserve(function.body.len());
    for (at, mut inst) in std::mem::take(&mut round.code.function.body).into_iter().enumerate() {
        let around = transfers.take(at);
        for batch in [&around.before, &around.evictions] {
            let copies = writer.parallel_copy(batch, &inst, Reason::Split);
            writer.code.body.extend(copies);
        }
        let defs = inst.defs.len();
        for (index, operand) in inst.operands_mut().enumerate() {
            if let Operand::Var(var) = *operand {
                let position = if index < defs { Position::write(at) } else { Position::read(at) };
                *operand = writer.operand(var, location(pieces, var, position));
            }
        }
        let taken = writer.parallel_copy(&around.taken, &inst, Reason::Edge);
        let stores = writer.parallel_copy(&around.after, &inst, Reason::Split);
        let fallen = writer.parallel_copy(&around.fallen, &inst, Reason::Edge);
        if inst.op != Op::Mov || inst.defs[0] != inst.args[0] {
            push_with_edge(&mut writer.code, inst, taken);
        }
        writer.code.body.extend(stores.into_iter().chain(fallen));
    }
    if round.options.reuse_reloads {
        reloads::reuse(&mut writer.code);
    }
    callee_saves::insert(&mut writer.code, round.machine);
    writer.code
}

fn location(pieces: &Pieces, var: Var, position: u32) -> Location {
    let pieces = &pieces[var];
    pieces[pieces.partition_point(|piece| piece.from <= position).saturating_sub(1)].location
}

struct Writer {
    code: Function,
    var_of: Vec<Option<Var>>,
    constants: SecondaryMap<Var, Option<Operand>>,
}

impl Writer {
    fn register(&mut self, reg: Reg) -> Operand {
        let info = || VarInfo { register: Some(reg), ..VarInfo::default() };
        Operand::Var(*self.var_of[reg.index()].get_or_insert_with(|| self.code.vars.push(info())))
    }

    fn operand(&mut self, var: Var, location: Location) -> Operand {
        match location {
            Location::Register(reg) => self.register(reg),
            Location::Slot(slot) => Operand::Slot(slot),
            Location::Constant => self.constants[var].unwrap_or(Operand::Int(0)),
        }
    }

    /// The code that makes the transfers as if at once.
    fn parallel_copy(&mut self, transfers: &[Transfer], anchor: &Inst, reason: Reason) -> Vec<Inst> {
        if transfers.is_empty() {
            return Vec::new();
        }
        let copies: Vec<(Operand, Operand)> = transfers
            .iter()
            .map(|transfer| {
                (self.operand(transfer.var, transfer.to), self.operand(transfer.var, transfer.from))
            })
            .collect();
        let instruction = |step: Step| {
            let (Step::Copy(index) | Step::Swap(index)) = step;
            let ((to, from), value) = (copies[index], Some(transfers[index].var));
            let reason = match (to, from) {
                (Operand::Slot(_), _) | (_, Operand::Slot(_)) => Reason::Spill,
                (_, Operand::Var(_)) => reason,
                _ => Reason::Remat,
            };
            let mov = Inst { values: SmallVec::from([value; 2]), ..anchor.companion_mov(to, from, reason) };
            match step {
                Step::Copy(_) => mov,
                Step::Swap(_) => Inst {
                    op: Op::Swap,
                    defs: [to, from].into(),
                    args: [from, to][..].into(),
                    values: [value, None, value, None][..].into(),
                    ..mov
                },
            }
        };
        sequence(&copies).into_iter().map(instruction).collect()
    }
}
