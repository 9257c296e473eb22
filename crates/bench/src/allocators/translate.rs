//! Each side's output in the other's form, so that both checkers and one cost model see all of them.

use regalloc2::{Allocation, Edit, InstOrEdit, Output, PReg, ProgPoint, RegClass, SpillSlot};
use regscope_backend::analysis::Flow;
use regscope_backend::passes::push_with_edge;
use regscope_ir::{Function, Inst, Op, Operand, Reason, Reg, Var, VarInfo};

use crate::allocators::adapter::{Adapted, is_real};

pub fn to_machine_code(
    function: &Function,
    flow: &Flow,
    adapted: &Adapted,
    output: &Output,
    budget: u32,
) -> Function {
    let register = |number: u16| VarInfo { register: Some(Reg(number)), ..VarInfo::default() };
    let mut code =
        Function { vars: (0..budget as u16).map(register).collect(), ..function.with_body(Vec::new()) };
    let operand = |allocation: Allocation| match allocation.as_reg() {
        Some(reg) => Operand::Var(Var::from_u32(reg.hw_enc() as u32)),
        None => Operand::Slot(allocation.index() as u32),
    };
    let translated = |block: usize| {
        let item = |item: InstOrEdit| match item {
            InstOrEdit::Edit(&Edit::Move { from, to }) => {
                Some(function.body[0].companion_mov(operand(to), operand(from), Reason::Split))
            }
            InstOrEdit::Inst(own) => {
                let mut inst = function.body[adapted.insts[own.index()].source?].clone();
                let operands = inst.operands_mut().filter(|operand| operand.var().is_some());
                operands.zip(output.inst_allocs(own)).for_each(|(old, &new)| *old = operand(new));
                Some(inst)
            }
        };
        output
            .block_insts_and_edits(adapted, regalloc2::Block::new(block))
            .filter_map(item)
            .collect::<Vec<Inst>>()
    };
    for (block, (own, splits)) in flow.cfg.blocks.iter().zip(&adapted.block_of) {
        let source = &function.body[block.insts()];
        code.body.extend(source.iter().filter(|inst| matches!(inst.op, Op::Label(_))).cloned());
        code.body.extend(translated(*own));
        code.body.extend(source.last().filter(|last| matches!(last.op, Op::Jump(_))).cloned());
        if let [fallen, taken] = splits[..]
            && let Some(branch) = code.body.pop()
        {
            push_with_edge(&mut code, branch, taken.map(translated).unwrap_or_default());
            code.body.extend(fallen.into_iter().flat_map(translated));
        }
    }
    code
}

/// The copies that follow an instruction, up to the next real one, all become edits right after it.
pub fn to_output(function: &Function, adapted: &Adapted, code: &Function) -> Output {
    let allocation = |operand: Operand| match operand.var().and_then(|var| code.vars[var].register) {
        Some(reg) => Allocation::reg(PReg::new(reg.index(), RegClass::Int)),
        None => Allocation::stack(SpillSlot::new(operand.slot().unwrap_or(0) as usize)),
    };
    let (labels, spare) = (code.label_positions(), Operand::Slot(code.slot_count()));
    let mut output = Output { num_spillslots: code.slot_count() as usize + 1, ..Output::default() };
    let follow = |mut at: usize, point: ProgPoint, edits: &mut Vec<(ProgPoint, Edit)>| {
        let mut copy = |to: Operand, from: Operand| {
            edits.push((point, Edit::Move { from: allocation(from), to: allocation(to) }))
        };
        for _ in 0..code.body.len() {
            let Some(inst) = code.body.get(at).filter(|inst| !is_real(inst.op)) else { break };
            match (inst.op, &inst.defs[..]) {
                (Op::Jump(label), _) => at = labels[label] as usize,
                (Op::Mov, &[to]) => copy(to, inst.args[0]),
                (Op::Swap, &[a, b]) => {
                    [(spare, a), (a, b), (b, spare)].into_iter().for_each(|(to, from)| copy(to, from))
                }
                _ => {}
            }
            at += 1;
        }
    };
    let mut real = code.body.iter().enumerate().filter(|(_, inst)| is_real(inst.op));
    for block in &adapted.blocks {
        for own in block.insts.clone() {
            output.inst_alloc_offsets.push(output.allocs.len() as u32);
            let Some((source, (at, inst))) =
                adapted.insts[own].source.and_then(|source| Some((&function.body[source], real.next()?)))
            else {
                continue;
            };
            let operands =
                source.operands().zip(inst.operands()).filter(|(before, _)| before.var().is_some());
            output.allocs.extend(operands.map(|(_, after)| allocation(after)));
            match (source.op, inst.op) {
                (Op::Branch(before, _), Op::Branch(after, label)) => {
                    let ways = [at + 1, labels[label] as usize];
                    for (way, succ) in block.succs.iter().enumerate() {
                        let first = regalloc2::Inst::new(adapted.blocks[succ.index()].insts.start);
                        follow(
                            ways[way ^ usize::from(before != after)],
                            ProgPoint::before(first),
                            &mut output.edits,
                        );
                    }
                }
                (Op::Ret, _) => {}
                _ => follow(at + 1, ProgPoint::after(regalloc2::Inst::new(own)), &mut output.edits),
            }
        }
    }
    output.edits.sort_by_key(|edit| edit.0);
    output
}
