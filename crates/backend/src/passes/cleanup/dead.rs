//! Removes dead code and dead writes: whatever no effect depends on, cycles included.

use cranelift_entity::SecondaryMap;
use regscope_ir::{Cond, Function, Op, Result, Space};

use super::{Analyses, remove_unreachable, retain};
use crate::analysis::{Phi, Value};

#[derive(Clone, Copy)]
enum Definition<'a> {
    Inst(usize),
    Phi(&'a Phi),
}

pub fn remove_dead_code(function: &mut Function, analyses: &mut Analyses) -> Result<bool> {
    let mut changed = remove_unreachable(function, analyses);
    let (_, ssa) = analyses.ssa(function)?;
    let body = &function.body;
    let mut definitions: SecondaryMap<Value, Option<Definition>> =
        SecondaryMap::with_capacity(ssa.values.len());
    ssa.phis.iter().flatten().for_each(|phi| definitions[phi.value] = Some(Definition::Phi(phi)));
    let mut is_read = SecondaryMap::new();
    for (at, inst) in body.iter().enumerate() {
        ssa.operands(at)[..inst.defs.len()]
            .iter()
            .flatten()
            .for_each(|&value| definitions[value] = Some(Definition::Inst(at)));
        if let Op::Load(Space::Array(array)) = inst.op {
            is_read[array] = true;
        }
    }
    let is_root = |at: usize| match body[at].op {
        Op::Store(Space::Array(array)) => is_read[array],
        Op::Branch(test, label) if !matches!(test.cond, Cond::Chance(_)) => !body[at + 1..]
            .iter()
            .take_while(|next| !next.op.is_instruction())
            .any(|next| next.op == Op::Label(label)),
        _ => body[at].has_effect(),
    };
    let mut keep: Vec<bool> = (0..body.len()).map(is_root).collect();
    let args = |at: usize| ssa.operands(at)[body[at].defs.len()..].iter().flatten().copied();
    let mut pending: Vec<Value> = (0..body.len()).filter(|&at| keep[at]).flat_map(args).collect();
    let mut is_needed = SecondaryMap::with_capacity(ssa.values.len());
    while let Some(value) = pending.pop() {
        match definitions[value].filter(|_| !std::mem::replace(&mut is_needed[value], true)) {
            Some(Definition::Inst(at)) if !std::mem::replace(&mut keep[at], true) => pending.extend(args(at)),
            Some(Definition::Phi(phi)) => pending.extend(&phi.sources),
            _ => {}
        }
    }
    for (at, inst) in function.body.iter_mut().enumerate() {
        // A fetch or load need not bring its last words if nothing reads them.
        while inst.defines_tuple()
            && !inst.has_effect()
            && ssa.operands(at)[inst.defs.len() - 1].is_some_and(|last| !is_needed[last])
        {
            inst.defs.pop();
            changed = true;
        }
        keep[at] &= inst.as_copy().is_none_or(|(to, from)| to != from);
    }
    changed |= retain(function, keep);
    function.drop_unused_arrays();
    Ok(changed)
}
