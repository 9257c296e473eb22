//! Where the wave's path differs from a lane's, and so which per-wave registers cannot be trusted.
//!
//! After a branch on anything but per-wave registers, the wave may run other lanes' blocks between
//! any two of a lane's own. So a per-wave register that such a stretch of code writes holds nothing
//! at the stretch's labels and branches, nor where it ends.

use super::Pair;
use crate::ir::{Cond, Inst, Op};
use crate::order::SortedSet;
use crate::target::Reg;
use crate::union_find::UnionFind;

/// The stretches that write per-wave registers, in order.
#[derive(Default)]
pub struct Waves(Vec<(std::ops::Range<usize>, Vec<Reg>)>);

impl Waves {
    pub fn of(pair: &Pair) -> Waves {
        let (body, machine) = (&pair.code.body, pair.machine);
        let per_wave = |reg: &Reg| machine.target.file_of(*reg).per_wave;
        let used: Vec<Reg> =
            pair.code.vars.values().filter_map(|var| var.register).filter(per_wave).collect();
        if used.is_empty() {
            return Waves::default();
        }
        let labels = pair.code.label_positions();
        let may_diverge = |inst: &Inst| match inst.op {
            Op::Branch(test, _) => {
                let is_shared =
                    |&arg: &_| pair.register(arg).map_or(arg.literal().is_some(), |reg| per_wave(&reg));
                matches!(test.cond, Cond::Chance(_)) || !inst.args.iter().all(is_shared)
            }
            _ => false,
        };
        // Each instruction leads to the first from there on at which the lanes are together.
        let mut converged = UnionFind::new(body.len() + 1);
        let mut jumps: Vec<usize> = (0..body.len()).filter(|&at| may_diverge(&body[at])).collect();
        while let Some(at) = jumps.pop() {
            if let Some(target) = body[at].op.jump_target().map(|label| labels[label] as usize) {
                let mut inside = converged.find(target.min(at + 1));
                while inside < target.max(at + 1) {
                    jumps.push(inside);
                    converged.join(inside, inside + 1);
                    inside = converged.find(inside);
                }
            }
        }

        let mut stretches = Vec::new();
        let mut start = 0;
        while start < body.len() {
            let end = converged.find(start);
            let code = &body[start..end];
            let has_call = code.iter().any(|inst| matches!(inst.op, Op::Call(_)));
            let clobbered = used
                .iter()
                .copied()
                .take_while(|_| has_call)
                .filter(|&reg| machine.is_clobbered_by_calls(reg));
            let results = code.iter().flat_map(|inst| &inst.defs).filter_map(|&def| pair.register(def));
            let written: SortedSet<Reg> = results.filter(per_wave).chain(clobbered).collect();
            stretches.extend((!written.is_empty()).then(|| (start..end + 1, written.into_vec())));
            start = end + 1;
        }
        Waves(stretches)
    }

    /// The registers to forget on passing a label or branch.
    pub fn lost_at(&self, inst: usize, is_label: bool) -> &[Reg] {
        let next = self.0.get(self.0.partition_point(|(stretch, _)| stretch.end <= inst));
        let covers = |stretch: &std::ops::Range<usize>| {
            stretch.contains(&inst) && (is_label || inst + 1 < stretch.end)
        };
        next.filter(|(stretch, _)| covers(stretch)).map_or(&[], |(_, registers)| registers)
    }
}
