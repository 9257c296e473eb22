//! Removes what scalarising leaves over: the components that nothing reads.
//!
//! So a load or a sample takes only the channels that are used, and an unused input no register.

use regscope_ir::tree::{Body, Stmt};
use regscope_ir::{Array, Inst, Op, Operand, Space, Var};
use rustc_hash::{FxHashMap, FxHashSet};

use super::walk::{inner_blocks, visit_mut};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Storage {
    Var(Var),
    Array(Array),
}

/// What an instruction writes, unless it has other effects too.
fn only_writes(inst: &Inst) -> Option<Vec<Storage>> {
    match inst.op {
        Op::Store(Space::Array(array)) => Some(vec![Storage::Array(array)]),
        _ => (!inst.has_effect()).then(|| inst.def_vars().map(Storage::Var).collect()),
    }
}

fn reads(inst: &Inst) -> impl Iterator<Item = Storage> {
    let array = if let Op::Load(Space::Array(array)) = inst.op { Some(Storage::Array(array)) } else { None };
    inst.arg_vars().map(Storage::Var).chain(array)
}

/// Everything on which a result, an effect or a branch depends.
fn needed(statements: &mut [Stmt]) -> FxHashSet<Storage> {
    let (mut sources, mut pending) = (FxHashMap::<Storage, Vec<Storage>>::default(), Vec::new());
    visit_mut(statements, &mut |statement| match statement {
        Stmt::Inst(inst) => match only_writes(inst) {
            Some(written) => {
                written.iter().for_each(|&to| sources.entry(to).or_default().extend(reads(inst)))
            }
            None => pending.extend(reads(inst)),
        },
        Stmt::If { args, .. } => pending.extend(args.iter().filter_map(|arg| arg.var()).map(Storage::Var)),
        _ => {}
    });
    let mut needed = FxHashSet::default();
    while let Some(storage) = pending.pop() {
        if needed.insert(storage) {
            pending.extend(sources.remove(&storage).unwrap_or_default());
        }
    }
    needed
}

fn sweep(statements: &mut Vec<Stmt>, needed: &FxHashSet<Storage>) {
    let is_unread = |def: &Operand| def.var().is_some_and(|var| !needed.contains(&Storage::Var(var)));
    statements.retain_mut(|statement| {
        inner_blocks(statement).for_each(|block| sweep(block, needed));
        let Stmt::Inst(inst) = statement else { return true };
        if only_writes(inst).is_some_and(|written| !written.iter().any(|storage| needed.contains(storage))) {
            return false;
        }
        while inst.defs.last().is_some_and(is_unread) {
            inst.defs.pop();
        }
        while let Op::Load(_) = inst.op
            && is_unread(&inst.defs[0])
        {
            inst.defs.remove(0);
            let moved = usize::from(inst.args[0].literal().is_none());
            inst.args[moved] = Operand::Int(inst.args[moved].literal().unwrap_or(0).wrapping_add(1));
        }
        true
    });
}

/// Returns the inputs that it drops.
pub fn prune(body: &mut Body) -> Vec<Var> {
    let needed = needed(&mut body.statements);
    sweep(&mut body.statements, &needed);
    let is_unread = |param: &mut Operand| param.var().is_some_and(|var| !needed.contains(&Storage::Var(var)));
    body.params.extract_if(.., is_unread).filter_map(Operand::var).collect()
}
