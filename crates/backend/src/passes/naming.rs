//! Names for new variables, and renaming to SSA.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use regscope_ir::{Array, ArrayInfo, Function, Operand, Result, Var, VarInfo};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{phi, push_with_edge};
use crate::analysis::{Cfg, Liveness, Ssa, Value};

/// Makes names that are unlike all that it has been given or has made.
pub struct Namer {
    taken: FxHashSet<String>,
    counts: FxHashMap<String, u32>,
}

impl Namer {
    /// Variables and arrays share their names, or the code would not read back.
    pub fn new(vars: &PrimaryMap<Var, VarInfo>, arrays: &PrimaryMap<Array, ArrayInfo>) -> Namer {
        let names = vars.values().map(|var| &var.name).chain(arrays.values().map(|array| &array.name));
        Namer { taken: names.cloned().collect(), counts: FxHashMap::default() }
    }

    /// The name itself if it is free, and otherwise one after it.
    pub fn unique(&mut self, name: &str) -> String {
        if self.taken.insert(name.to_owned()) { name.to_owned() } else { self.after(name) }
    }

    /// `x'2` for `x`, then `x'3`.
    pub fn after(&mut self, name: &str) -> String {
        let stem = name
            .rsplit_once('\'')
            .filter(|(_, number)| number.parse::<u32>().is_ok())
            .map_or(name, |parts| parts.0);
        let count = self.counts.entry(stem.to_owned()).or_insert(1);
        loop {
            *count += 1;
            let fresh = format!("{stem}'{count}");
            if self.taken.insert(fresh.clone()) {
                return fresh;
            }
        }
    }
}

/// Drops the variables that the code no longer mentions.
pub fn compact(function: &mut Function) {
    let old = std::mem::take(&mut function.vars);
    let mut renumbered: SecondaryMap<Var, Option<Var>> = SecondaryMap::with_capacity(old.len());
    for operand in function.body.iter_mut().flat_map(|inst| inst.operands_mut()) {
        if let Operand::Var(var) = operand {
            *var = *renumbered[*var].get_or_insert_with(|| function.vars.push(old[*var].clone()));
        }
    }
}

/// Gives each definition its own name. A phi is a name too, which copies on its edges write.
pub fn rename_to_ssa(function: &mut Function) -> Result<()> {
    let cfg = Cfg::of(function);
    let ssa = Ssa::of(function, &cfg, &Liveness::of(function, &cfg)?);
    let mut names = Names {
        ssa: &ssa,
        namer: Namer::new(&function.vars, &function.arrays),
        vars: SecondaryMap::new(),
        is_used: SecondaryMap::new(),
    };
    let mut body = std::mem::take(&mut function.body).into_iter().enumerate();
    let mut edges_seen = vec![0; cfg.blocks.len()];
    for block in &cfg.blocks {
        for (at, mut inst) in body.by_ref().take(block.insts().len()) {
            for (operand, value) in inst.operands_mut().zip(ssa.operands(at)) {
                *operand = value.map_or(*operand, |value| names.var(function, value).into());
            }
            let mut on_edges = Vec::new();
            for succ in block.succs.iter().filter(|_| at + 1 == block.end).map(|&succ| succ as usize) {
                let mut copy = |phi: &crate::analysis::Phi| {
                    [phi.value, phi.sources[edges_seen[succ]]]
                        .map(|value| Operand::Var(names.var(function, value)))
                };
                let copies: Vec<_> = ssa.phis[succ].iter().map(|phi| copy(phi).into()).collect();
                on_edges.push(phi::parallel_copies(function, &mut names.namer, &copies, |_| inst.span));
                edges_seen[succ] += 1;
            }
            let taken = inst.op.jump_target().and_then(|_| on_edges.pop()).unwrap_or_default();
            push_with_edge(function, inst, taken);
            function.body.extend(on_edges.into_iter().flatten());
        }
    }
    compact(function);
    Ok(())
}

struct Names<'a> {
    ssa: &'a Ssa,
    namer: Namer,
    vars: SecondaryMap<Value, Option<Var>>,
    is_used: SecondaryMap<Var, bool>,
}

impl Names<'_> {
    /// A variable's first value keeps its name, and a named register's values all do.
    fn var(&mut self, function: &mut Function, value: Value) -> Var {
        let var = self.ssa.values[value];
        *self.vars[value].get_or_insert_with(|| {
            match std::mem::replace(&mut self.is_used[var], true) && function.vars[var].register.is_none() {
                true => function.vars.push(VarInfo {
                    name: self.namer.after(function.name_of(var)),
                    ..function.vars[var].clone()
                }),
                false => var,
            }
        })
    }
}
