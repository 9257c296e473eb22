//! Where the wave's path differs from a lane's, and so which per-wave registers cannot be trusted.
//!
//! After a branch on anything but per-wave registers, the wave may run other lanes' blocks between
//! any two of a lane's own. So a per-wave register that such a stretch of code writes holds nothing
//! at the stretch's labels and branches, nor where it ends.

use std::ops::Range;

use regscope_ir::order::SortedSet;
use regscope_ir::union_find::UnionFind;
use regscope_ir::{Function, Op, Reg};

use super::Pair;

/// The stretches of a function that may run while other lanes wait, in order.
#[derive(Default)]
pub struct Divergent(Vec<Range<usize>>);

impl Divergent {
    /// `forks` are the branches at which lanes may part.
    pub fn of(function: &Function, forks: impl Iterator<Item = usize>) -> Divergent {
        let (body, labels) = (&function.body, function.label_positions());
        // Each instruction leads to the first from there on at which the lanes are together.
        let mut converged = UnionFind::new(body.len() + 1);
        let mut jumps: Vec<usize> = forks.collect();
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
        let (mut stretches, mut start) = (Vec::new(), 0);
        while start < body.len() {
            let end = converged.find(start);
            if start < end {
                stretches.push(start..end);
            }
            start = end + 1;
        }
        Divergent(stretches)
    }

    pub fn contains(&self, inst: usize) -> bool {
        let next = self.0.partition_point(|stretch| stretch.end <= inst);
        self.0.get(next).is_some_and(|stretch| stretch.contains(&inst))
    }
}

/// It is empty for code without per-wave registers.
#[derive(Default)]
pub struct Waves {
    divergent: Divergent,
    /// For each stretch, the per-wave registers that it writes.
    written: Vec<Vec<Reg>>,
    labels: Vec<usize>,
}

impl Waves {
    pub fn of(pair: &Pair) -> Waves {
        let (body, machine) = (&pair.code.body, pair.machine);
        let per_wave = |reg: &Reg| machine.target.file_of(*reg).per_wave;
        let used: Vec<Reg> =
            pair.code.vars.values().filter_map(|var| var.register).filter(per_wave).collect();
        if used.is_empty() {
            return Waves::default();
        }
        let forks = (0..body.len()).filter(|&at| machine.target.may_diverge(&body[at], pair.code));
        let divergent = Divergent::of(pair.code, forks);
        let written_in = |stretch: &Range<usize>| {
            let code = &body[stretch.clone()];
            let mut written: Vec<Reg> =
                code.iter().flat_map(|inst| &inst.defs).filter_map(|&def| pair.register(def)).collect();
            if code.iter().any(|inst| matches!(inst.op, Op::Call(_))) {
                written.extend(used.iter().filter(|&&reg| machine.is_clobbered_by_calls(reg)));
            }
            written.into_iter().filter(per_wave).collect::<SortedSet<Reg>>().into_vec()
        };
        Waves {
            written: divergent.0.iter().map(written_in).collect(),
            labels: (0..body.len()).filter(|&at| matches!(body[at].op, Op::Label(_))).collect(),
            divergent,
        }
    }

    /// The registers to forget on passing a label or branch.
    pub fn lost_at(&self, inst: usize, is_label: bool) -> &[Reg] {
        let next = self.divergent.0.partition_point(|stretch| stretch.end < inst);
        match self.divergent.0.get(next) {
            Some(stretch) if stretch.contains(&inst) || is_label && inst == stretch.end => {
                &self.written[next]
            }
            _ => &[],
        }
    }

    /// Whether `reader` may run with lanes that did not run `writer` with one another.
    pub fn may_merge(&self, writer: usize, reader: usize) -> bool {
        let block = |inst: usize| self.labels.partition_point(|&label| label <= inst);
        self.divergent.contains(writer) && (writer >= reader || block(writer) != block(reader))
    }
}
