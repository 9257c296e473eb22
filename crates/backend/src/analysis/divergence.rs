//! Divergent regions: the stretches of the layout that a wave may run with some lanes off.
//!
//! The lanes at the earliest instruction run first. So lanes that part at a branch meet again at
//! the first place that no jump from within the stretch leads past.

use regscope_ir::{Function, Inst, Op};

pub struct Regions {
    inside: Vec<bool>,
}

impl Regions {
    /// A function other than the entry may be called with lanes off, so all of it is divergent.
    pub fn of(function: &Function, diverges: impl Fn(&Inst) -> bool) -> Regions {
        let len = function.body.len();
        let mut inside = vec![!function.is_entry(); len];
        let labels = function.label_positions();
        let stretch = |at: usize| match function.body[at].op.jump_target().map(|label| labels[label] as usize)
        {
            Some(target) if target <= at => target..at + 1,
            Some(target) => at + 1..target,
            None => 0..0,
        };
        let is_seed =
            |at: &usize| matches!(function.body[*at].op, Op::Branch(..)) && diverges(&function.body[*at]);
        let mut pending: Vec<usize> = (0..len).filter(is_seed).collect();
        // Each marked instruction points past itself, so that none is visited twice.
        let mut unmarked = regscope_ir::union_find::UnionFind::new(len + 1);
        while let Some(jump) = pending.pop() {
            let range = stretch(jump);
            let mut at = unmarked.find(range.start);
            while at < range.end {
                inside[at] = true;
                pending.push(at);
                unmarked.join(at, at + 1);
                at = unmarked.find(at);
            }
        }
        Regions { inside }
    }

    pub fn contains(&self, inst: usize) -> bool {
        self.inside[inst]
    }
}
