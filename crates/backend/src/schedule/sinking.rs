//! Moves a computation down to the one block that reads its result, where that lengthens no more lives than it shortens.

use cranelift_entity::SecondaryMap;
use regscope_ir::order::Order;
use regscope_ir::targets::Machine;
use regscope_ir::{Function, Inst, Meaning, Op, Result, Var};

use crate::analysis::{Dominators, Flow};

/// A computation passes fewer blocks than this, which is well within what the checker follows.
const MOST_BLOCKS: usize = 64;

/// The blocks that read a variable.
#[derive(Clone, Copy, Default, PartialEq)]
enum Readers {
    #[default]
    None,
    One(usize),
    Many,
}

/// Whether an instruction may run in another block instead. `writes` counts each variable's definitions.
pub fn may_leave_its_block(
    inst: &Inst,
    function: &Function,
    writes: &SecondaryMap<Var, u32>,
    machine: &Machine,
) -> bool {
    let meaning = inst.op.opcode().map(|opcode| opcode.info().meaning);
    let is_pure = inst.op == Op::Mov || matches!(meaning, Some(Meaning::Pure(_) | Meaning::Uniform));
    // Behind a branch, what the scalar unit could compute may no longer be uniform.
    let is_scalar = || inst.is_scalar() && machine.target.has_per_wave_file();
    let is_single = |var: Var| writes[var] == 1 && !function.vars[var].is_bound();
    is_pure
        && inst.defs.len() == 1
        && inst.marks.is_empty()
        && !is_scalar()
        && inst.def_vars().chain(inst.arg_vars()).all(is_single)
}

pub fn sink(function: &mut Function, machine: &Machine) -> Result<()> {
    let Flow { cfg, liveness, loops } = Flow::of(function)?;
    let dominators = Dominators::of(&cfg);
    let (mut writes, mut unseen) = (SecondaryMap::<Var, u32>::new(), SecondaryMap::<Var, u32>::new());
    for inst in &function.body {
        inst.def_vars().for_each(|var| writes[var] += 1);
        inst.args.iter().filter_map(|arg| arg.var()).for_each(|var| unseen[var] += 1);
    }
    // Backwards, so that a whole chain follows its last link. A phi's reads stay unseen.
    let (mut readers, mut homes) = (SecondaryMap::<Var, Readers>::new(), vec![None; function.body.len()]);
    for (block, range) in cfg.blocks.iter().enumerate().rev() {
        for (at, inst) in range.insts().zip(&function.body[range.insts()]).rev() {
            if let Some(result) = inst.def_vars().next()
                && let Readers::One(home) = readers[result]
                && (block + 1..block + MOST_BLOCKS).contains(&home)
                && unseen[result] == 0
                && may_leave_its_block(inst, function, &writes, machine)
                && loops.index_of(home) == loops.index_of(block)
                && dominators.dominates(block, home)
            {
                let is_there = |var: Var| {
                    readers[var] == Readers::One(home) || liveness.live_in()[home].binary_search(&var).is_ok()
                };
                homes[at] = (inst.arg_vars().filter(|&var| !is_there(var)).count() <= 1).then_some(home);
            }
            let home = Readers::One(homes[at].unwrap_or(block));
            for var in inst.arg_vars() {
                unseen[var] -= 1;
                readers[var] =
                    if [Readers::None, home].contains(&readers[var]) { home } else { Readers::Many };
            }
        }
    }
    // What sinks stands before its new block's first instruction.
    let first = |block: usize| {
        let is_head = |&at: &usize| matches!(function.body[at].op, Op::Label(_) | Op::Phi);
        cfg.blocks[block].start + cfg.blocks[block].insts().take_while(is_head).count()
    };
    let firsts: Vec<usize> = (0..cfg.blocks.len()).map(first).collect();
    let mut body: Vec<(usize, Inst)> = std::mem::take(&mut function.body).into_iter().enumerate().collect();
    body.order_by(|&(at, _)| (homes[at].map_or(at, |home| firsts[home]), at));
    function.body = body.into_iter().map(|placed| placed.1).collect();
    Ok(())
}
