//! What the machine sees of an instruction: its unit, its registers and its cycles.

use smallvec::SmallVec;

use super::{Reg, Target};
use crate::ir::{ArrayInfo, Function, Inst, Mark, Op, Operand, Space, Unit};

/// An array in registers counts as its first register, since any element may be meant.
#[derive(Clone, Debug)]
pub struct Access {
    pub unit: Unit,
    /// Each with its position among the sources.
    pub reads: SmallVec<[(Reg, u8); 4]>,
    pub writes: SmallVec<[Reg; 4]>,
    /// Control passes to another function, so nothing may be outstanding.
    pub leaves: bool,
    /// What it counts towards a delay for earlier instructions.
    pub issue_cycles: u32,
    /// The idle cycles after it.
    pub idle_cycles: u32,
}

impl Access {
    pub fn of(inst: &Inst, function: &Function, target: &Target) -> Access {
        let register = |operand: &Operand| function.vars[operand.var()?].register;
        let position = |index: usize| index.min(u8::MAX.into()) as u8;
        let mut access = Access {
            unit: unit_of(inst, function),
            reads: inst
                .args
                .iter()
                .enumerate()
                .filter_map(|(index, arg)| Some((register(arg)?, position(index))))
                .collect(),
            writes: inst.defs.iter().filter_map(register).collect(),
            leaves: matches!(inst.op, Op::Call(_)) || inst.op == Op::Ret && !function.is_entry(),
            issue_cycles: u32::from(
                inst.op.is_instruction() && (inst.op.jump_target().is_none() || target.nops.jumps_count),
            ),
            idle_cycles: 0,
        };
        match inst.op {
            Op::Load(Space::Array(array)) => {
                access.reads.extend(function.arrays[array].base.map(|base| (base, 1)))
            }
            Op::Store(Space::Array(array)) => access.writes.extend(function.arrays[array].base),
            _ => {}
        }
        for mark in &inst.marks {
            if let Mark::Idle(cycles) | Mark::Repeat(cycles) = mark {
                access.idle_cycles += u32::from(*cycles);
            }
        }
        access
    }
}

/// The unit that runs an instruction of machine code.
pub fn unit_of(inst: &Inst, function: &Function) -> Unit {
    let by_space = |space, global, shared| match space {
        Space::Shared => shared,
        Space::Array(array) if matches!(function.arrays[array], ArrayInfo { base: Some(_), .. }) => {
            Unit::Move
        }
        _ => global,
    };
    match inst.op {
        Op::Mov if inst.defs[0].slot().is_some() => Unit::Store,
        Op::Mov if inst.args[0].slot().is_some() => Unit::Load,
        Op::Mov | Op::Swap => Unit::Move,
        Op::Ret if function.is_entry() => Unit::End,
        Op::Jump(_) | Op::Branch(..) | Op::Ret | Op::Call(_) => Unit::Flow,
        Op::Params | Op::Label(_) | Op::Nop | Op::Wait => Unit::Nop,
        Op::Plain(opcode) | Op::Resource(opcode, _) => opcode.info().unit,
        Op::Load(space) => by_space(space, Unit::Load, Unit::LocalLoad),
        Op::Store(space) => by_space(space, Unit::Store, Unit::LocalStore),
        Op::Atomic(_, space) => by_space(space, Unit::Atomic, Unit::LocalAtomic),
    }
}
