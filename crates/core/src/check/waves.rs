//! Where the wave's path differs from a lane's, and so which per-wave registers cannot be trusted.
//!
//! After a branch on anything but per-wave registers, the wave may run other lanes' blocks between
//! any two of a lane's own. So a per-wave register that such a stretch of code writes holds nothing
//! at the stretch's labels and branches, nor where it ends.

use std::collections::BTreeSet;

use super::Pair;
use crate::ir::{Cond, Inst, Op};
use crate::target::Reg;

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
        let mut converged: BTreeSet<usize> = (0..body.len()).collect();
        let mut jumps: Vec<usize> = (0..body.len()).filter(|&at| may_diverge(&body[at])).collect();
        while let Some(at) = jumps.pop() {
            if let Some(target) = body[at].op.jump_target().map(|label| labels[label] as usize) {
                jumps.extend(converged.extract_if(target.min(at + 1)..target.max(at + 1), |_| true));
            }
        }

        let mut stretches = Vec::new();
        let mut start = 0;
        for end in converged.into_iter().chain([body.len()]) {
            let code = &body[start.min(end)..end];
            let mut written: BTreeSet<Reg> = code
                .iter()
                .flat_map(|inst| &inst.defs)
                .filter_map(|&def| pair.register(def))
                .filter(per_wave)
                .collect();
            if code.iter().any(|inst| matches!(inst.op, Op::Call(_))) {
                written.extend(used.iter().filter(|&&reg| machine.is_clobbered_by_calls(reg)));
            }
            stretches.extend((!written.is_empty()).then(|| (start..end + 1, written.into_iter().collect())));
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
