//! Joins an instruction with the one that makes its operand, where nothing else reads that.
//!
//! Neither change alters a bit: the IR's multiply-add rounds twice.

use cranelift_entity::SecondaryMap;
use regscope_ir::tree::Stmt;
use regscope_ir::{Inst, Op, Opcode, Operand, Var};

use super::walk::{inner_blocks, visit_mut};

/// How far back an operand's definition is looked for.
const REACH: usize = 64;

/// How often each variable is written or read.
type Mentions = SecondaryMap<Var, u32>;

pub fn combine(statements: &mut Vec<Stmt>) {
    let mut mentions = Mentions::new();
    let mut count = |operand: &Operand| operand.var().into_iter().for_each(|var| mentions[var] += 1);
    visit_mut(statements, &mut |statement| match statement {
        Stmt::Inst(inst) => inst.defs.iter().chain(&inst.args).for_each(&mut count),
        Stmt::If { args, .. } => args.iter().for_each(&mut count),
        _ => {}
    });
    combine_block(statements, &mentions);
}

fn combine_block(statements: &mut Vec<Stmt>, mentions: &Mentions) {
    for mut statement in std::mem::take(statements) {
        inner_blocks(&mut statement).for_each(|block| combine_block(block, mentions));
        if let Stmt::Inst(inst) = &mut statement {
            if assign_directly(statements, inst, mentions).is_some() {
                continue;
            }
            _ = [1, 0].into_iter().find_map(|arg| fuse_product(statements, inst, arg, mentions));
        }
        statements.push(statement);
    }
}

/// The instructions from an operand's definition on, if that is near and this is its only use.
fn since_definition<'a>(
    earlier: &'a mut [Stmt],
    operand: Operand,
    mentions: &Mentions,
) -> Option<Vec<&'a mut Inst>> {
    operand.var().filter(|&var| mentions[var] == 2)?;
    let mut found = Vec::new();
    for statement in earlier.iter_mut().rev().take(REACH) {
        let Stmt::Inst(inst) = statement else { return None };
        let is_definition = inst.defs.contains(&operand);
        found.push(inst);
        if is_definition {
            found.reverse();
            return Some(found);
        }
    }
    None
}

/// Turns `t = a + b; x = t` into `x = a + b`, so that the result has the variable's name.
fn assign_directly(earlier: &mut [Stmt], copy: &Inst, mentions: &Mentions) -> Option<()> {
    let (to, from) = copy.as_copy().map(|(to, from)| (Operand::Var(to), Operand::Var(from)))?;
    let mut run = since_definition(earlier, from, mentions)?;
    if run[0].defs.contains(&to) || run[1..].iter().any(|inst| inst.operands().any(|operand| operand == to)) {
        return None;
    }
    *run[0].defs.iter_mut().find(|def| **def == from)? = to;
    Some(())
}

/// Turns `t = a * b; x = t + c` into one multiply-add, as every shader compiler does.
fn fuse_product(earlier: &mut Vec<Stmt>, sum: &mut Inst, arg: usize, mentions: &Mentions) -> Option<()> {
    let (multiply, fused) = match (sum.op.opcode()?, arg) {
        (Opcode::Fadd, _) => (Opcode::Fmul, Opcode::Fmad),
        (Opcode::Fsub, 0) => (Opcode::Fmul, Opcode::Fmsub),
        (Opcode::Fsub, _) => (Opcode::Fmul, Opcode::Fnmad),
        (Opcode::Add, _) => (Opcode::Mul, Opcode::Imad),
        _ => return None,
    };
    let run = since_definition(earlier, sum.args[arg], mentions)?;
    let (factors, distance) = (run[0].args.clone(), run.len());
    if run[0].op != Op::Plain(multiply)
        || run.iter().any(|inst| inst.defs.iter().any(|def| factors.contains(def)))
    {
        return None;
    }
    earlier.remove(earlier.len() - distance);
    sum.op = Op::Plain(fused);
    sum.args = factors.into_iter().chain([sum.args[1 - arg]]).collect();
    Some(())
}
