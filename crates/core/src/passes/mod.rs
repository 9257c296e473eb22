//! Passes that rewrite a function outside the allocators. `pipeline` lists their order.

pub mod calls;
pub mod inputs;
pub mod interpolation;
pub mod jumps;
pub mod lower;
mod phi;
pub mod shelter;
pub mod uniform;
pub mod webs;

use crate::ir::{Function, Inst, Op, Reason};

/// Appends `inst` to the function with code on the edge that its jump takes.
///
/// The code stays in line, behind an inverted branch, so that lanes meet where they did before.
pub fn push_with_edge(function: &mut Function, mut inst: Inst, on_edge: Vec<Inst>) {
    match inst.op {
        Op::Branch(test, target) if !on_edge.is_empty() => {
            let skip = function.new_label();
            let tail = [Op::Jump(target), Op::Label(skip)].map(|op| inst.companion(op, Reason::Edge));
            inst.op = Op::Branch(test.inverted(), skip);
            function.body.push(inst);
            function.body.extend(on_edge.into_iter().chain(tail));
        }
        _ => function.body.extend(on_edge.into_iter().chain([inst])),
    }
}

/// Makes names for new variables that are unlike every name that the function had.
pub struct Namer {
    taken: rustc_hash::FxHashSet<String>,
    counts: rustc_hash::FxHashMap<String, u32>,
}

impl Namer {
    pub fn new(function: &Function) -> Namer {
        let primed = function.vars.values().filter(|var| var.name.contains('\''));
        Namer { taken: primed.map(|var| var.name.clone()).collect(), counts: Default::default() }
    }

    /// `x'2`, then `x'3`.
    pub fn after(&mut self, name: &str) -> String {
        let count = self.counts.entry(name.to_owned()).or_insert(1);
        loop {
            *count += 1;
            let fresh = format!("{name}'{count}");
            if !self.taken.contains(&fresh) {
                return fresh;
            }
        }
    }
}
