//! Makes a value again after the peak instead of holding it through, where its operands are live there anyway.

use cranelift_entity::SecondaryMap;
use regscope_ir::targets::Machine;
use regscope_ir::{Function, Inst, Operand, Result, Var, VarInfo};

use super::sinking::may_leave_its_block;
use crate::analysis::Flow;
use crate::naming::Namer;

/// A value is made again in this many blocks at most.
const MOST_COPIES: usize = 3;
/// And for this many of its last reads.
const MOST_READS: usize = 16;

pub fn recompute(function: &mut Function, machine: &Machine) -> Result<()> {
    let Flow { cfg, liveness, loops } = Flow::of(function)?;
    let pressure = liveness.pressure(function, &cfg, |_| true);
    let peak = pressure.iter().copied().max().unwrap_or(0);
    let crowded: Vec<usize> = (0..pressure.len()).filter(|&at| pressure[at] == peak).collect();
    let is_crowded_between = |from: usize, to: usize| {
        crowded.get(crowded.partition_point(|&at| at <= from)).is_some_and(|&at| at < to)
    };

    let (mut writes, mut reads) = (SecondaryMap::<Var, u32>::new(), SecondaryMap::<Var, Vec<usize>>::new());
    for (at, inst) in function.body.iter().enumerate() {
        inst.def_vars().for_each(|var| writes[var] += 1);
        inst.arg_vars().for_each(|var| reads[var].push(at));
    }
    let (mut namer, mut copies) =
        (Namer::new(&function.vars, &function.arrays), vec![Vec::<Inst>::new(); function.body.len()]);
    // A value that is made again is no longer live where the liveness says.
    let mut is_remade = SecondaryMap::<Var, bool>::new();
    for def in 0..function.body.len() {
        let inst = function.body[def].clone();
        let &[Operand::Var(var)] = &inst.defs[..] else { continue };
        if !may_leave_its_block(&inst, function, &writes, machine)
            || inst.arg_vars().any(|arg| is_remade[arg])
        {
            continue;
        }
        let is_at_hand = |arg: Var, at: usize| {
            let block = cfg.block_of(at);
            let later = reads[arg].get(reads[arg].partition_point(|&read| read < at));
            later.is_some_and(|&read| read < cfg.blocks[block].end)
                || liveness.bits.is_live_out(arg.as_u32() as usize, block)
        };
        let own = &reads[var];
        let splits = |&first: &usize| {
            let late = || own[first..].chunk_by(|&a, &b| cfg.block_of(a) == cfg.block_of(b));
            is_crowded_between(own[first - 1], own[first])
                && late().nth(MOST_COPIES).is_none()
                && late().all(|reads| {
                    loops.index_of(cfg.block_of(reads[0])) == loops.index_of(cfg.block_of(def))
                        && inst.arg_vars().all(|arg| is_at_hand(arg, reads[0]))
                })
        };
        let Some(first) = (1..own.len())
            .rev()
            .take(MOST_READS)
            .filter(splits)
            .max_by_key(|&first| own[first] - own[first - 1])
        else {
            continue;
        };
        is_remade[var] = true;
        for reads in own[first..].chunk_by(|&a, &b| cfg.block_of(a) == cfg.block_of(b)) {
            let info = &function.vars[var];
            let again = function.vars.push(VarInfo { name: namer.after(&info.name), ..info.clone() });
            copies[reads[0]].push(Inst { defs: [again.into()][..].into(), ..inst.clone() });
            for &at in reads {
                function.body[at]
                    .args
                    .iter_mut()
                    .filter(|arg| **arg == var.into())
                    .for_each(|arg| *arg = again.into());
            }
        }
    }
    let body = std::mem::take(&mut function.body);
    function.body =
        body.into_iter().zip(copies).flat_map(|(inst, copies)| copies.into_iter().chain([inst])).collect();
    Ok(())
}
