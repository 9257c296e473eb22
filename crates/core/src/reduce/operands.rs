//! Passes that make instructions simpler, or cut the flow of values between them.

use std::ops::Range;

use regscope_ir::order::{Order, SortedSet};
use regscope_ir::{Cond, Inst, Meaning, Op, Opcode, Operand, Test};
use rustc_hash::FxHashMap;

use super::draft::{Draft, Id, id};
use super::passes::Sites;

/// Each of an instruction's `positions` is a site.
fn choose(draft: &Draft, sites: &mut Sites, positions: fn(&Inst) -> Range<usize>) -> SortedSet<(Id, usize)> {
    sites.among(draft.insts().flat_map(|inst| positions(inst).map(|position| (id(inst), position))))
}

fn each_inst(draft: &mut Draft, edit: &mut dyn FnMut(&mut Inst)) {
    draft.functions().flat_map(|function| &mut function.body).for_each(edit);
}

fn rewrite(draft: &mut Draft, sites: &mut Sites, suits: fn(&Inst) -> bool, edit: fn(&mut Inst)) {
    let chosen = sites.insts(draft, suits);
    each_inst(draft, &mut |inst| {
        if suits(inst) && chosen.contains(&id(inst)) {
            edit(inst);
        }
    });
}

fn replace(inst: &mut Inst, op: Op, args: &[Operand]) {
    (inst.op, inst.args, inst.joined, inst.predicated) = (op, args.into(), 0, false);
}

/// Drops inputs, parameters and the results of calls, and narrows tuples of results.
pub fn drop_results(draft: &mut Draft, sites: &mut Sites) {
    let chosen = choose(draft, sites, |inst| match inst.op {
        Op::Params | Op::Call(_) => 0..inst.defs.len(),
        _ if inst.defines_tuple() => 0..inst.defs.len(),
        _ => 0..0,
    });
    for program in &mut draft.programs {
        let params =
            program.functions.iter().filter_map(|function| Some((function.name?, id(&function.body[0]))));
        let params: FxHashMap<_, _> = params.collect();
        for inst in program.functions.iter_mut().flat_map(|function| &mut function.body) {
            let least = usize::from(inst.defines_tuple());
            for position in (0..inst.defs.len()).rev() {
                if inst.defs.len() > least && chosen.contains(&(id(inst), position)) {
                    inst.defs.remove(position);
                }
            }
            if let Op::Call(callee) = inst.op
                && let Some(&params) = params.get(&callee)
            {
                remove_arguments(inst, &|position| chosen.contains(&(params, position)));
            }
        }
    }
}

/// Drops the program's results and predicates, and narrows tuples of arguments.
pub fn drop_arguments(draft: &mut Draft, sites: &mut Sites) {
    let chosen = choose(draft, sites, |inst| {
        let is_free =
            |opcode: Opcode| opcode.takes_tuples() || matches!(opcode.info().meaning, Meaning::Output);
        let first = match inst.op {
            Op::Ret | Op::Call(_) => 0,
            Op::Store(_) => 3,
            op if op.opcode().is_some_and(is_free) => 0,
            _ => inst.plain_args().len(),
        };
        first..inst.args.len()
    });
    each_inst(draft, &mut |inst| {
        let id = id(inst);
        remove_arguments(inst, &|position| chosen.contains(&(id, position)));
    });
}

fn remove_arguments(inst: &mut Inst, goes: &dyn Fn(usize) -> bool) {
    let (groups, args) = (inst.arg_groups().collect::<Vec<_>>(), std::mem::take(&mut inst.args));
    inst.predicated = inst.predicated && !goes(args.len() - 1);
    inst.joined = 0;
    for group in groups {
        inst.push_tuple(group.filter(|&position| !goes(position)).map(|position| args[position]));
    }
}

/// Drops an instruction, and lets what read its result read one of its arguments.
pub fn bypass(draft: &mut Draft, sites: &mut Sites, argument: usize) {
    let suits = |inst: &Inst| inst.defs.len() == 1 && inst.args.len() > argument;
    let chosen = sites.among(draft.insts().filter(|inst| suits(inst)).map(id));
    for function in draft.functions() {
        let mut stand_ins = FxHashMap::default();
        function.body.retain_mut(|inst| {
            inst.args.iter_mut().for_each(|arg| *arg = *stand_ins.get(arg).unwrap_or(arg));
            inst.defs.iter().for_each(|def| _ = stand_ins.remove(def));
            let goes = suits(inst) && chosen.contains(&id(inst));
            if goes {
                stand_ins.insert(inst.defs[0], inst.args[argument]);
            }
            !goes
        });
    }
}

/// Drops an instruction, and declares its results as inputs. Allocated code needs that spelled out.
pub fn make_inputs(draft: &mut Draft, sites: &mut Sites) {
    let chosen = sites.insts(draft, |inst| inst.op.is_instruction() && !inst.defs.is_empty());
    for function in draft.functions() {
        let gone: Vec<Inst> = function.body.extract_if(.., |inst| chosen.contains(&id(inst))).collect();
        for def in gone.into_iter().flat_map(|inst| inst.defs) {
            if !function.params().contains(&def) {
                function.body[0].defs.push(def);
            }
        }
    }
}

pub fn make_constants(draft: &mut Draft, sites: &mut Sites) {
    // They differ, so that one value can still be mistaken for another.
    let constant = |inst: &mut Inst| replace(inst, Op::Mov, &[Operand::Int(id(inst) % 9 + 1)]);
    rewrite(draft, sites, |inst| inst.defs.len() == 1 && !matches!(inst.op, Op::Params | Op::Mov), constant);
}

pub fn use_literals(draft: &mut Draft, sites: &mut Sites) {
    let chosen = choose(draft, sites, |inst| if inst.op == Op::Swap { 0..0 } else { 0..inst.args.len() });
    for (side, program) in draft.programs.iter_mut().enumerate() {
        for inst in program.functions.iter_mut().flat_map(|function| &mut function.body) {
            let id = id(inst);
            let is_turned = side == 1 && draft.turned.contains(&id);
            for (position, arg) in inst.args.iter_mut().enumerate() {
                if chosen.contains(&(id, if is_turned && position < 2 { 1 - position } else { position })) {
                    *arg = Operand::Int(0);
                }
            }
        }
    }
}

pub fn simplify_to_copies(draft: &mut Draft, sites: &mut Sites) {
    rewrite(
        draft,
        sites,
        |inst| inst.defs.len() == 1 && inst.op != Op::Mov && inst.arg_vars().next().is_some(),
        |inst| {
            let first: Vec<Operand> = inst.arg_vars().take(1).map(Operand::Var).collect();
            replace(inst, Op::Mov, &first);
        },
    );
}

/// An operation becomes an addition, and a condition one that reads nothing.
pub fn simplify_opcodes(draft: &mut Draft, sites: &mut Sites) {
    rewrite(
        draft,
        sites,
        |inst| matches!(inst.op, Op::Branch(..)) || inst.defs.len() == 1 && inst.args.len() >= 2,
        |inst| match inst.op {
            Op::Branch(_, label) => replace(inst, Op::Branch(Test::new(Cond::Chance(0)), label), &[]),
            _ => {
                let mut args = inst.args.clone();
                args.order_by(|arg| arg.literal().is_some());
                replace(inst, Op::Plain(Opcode::Add), &args[..2]);
            }
        },
    );
}

pub fn drop_marks(draft: &mut Draft, sites: &mut Sites) {
    each_inst(draft, &mut |inst| inst.marks.retain(|_| !sites.take()));
}
